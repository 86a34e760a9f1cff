//! Words as people type them: any letter case, stray spaces, full-width forms.

use crate::error::Error;
use itertools::Itertools;
use serde::de::{self, Deserializer, Visitor};
use std::fmt;
use unicode_normalization::UnicodeNormalization;

/// The clean form of a word, code or id.
pub fn tidy(typed: &str) -> String {
    if typed.bytes().all(|byte| byte.is_ascii_graphic()) {
        return typed.to_ascii_lowercase();
    }
    typed.nfkc().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase).collect()
}

/// The choice that `typed` names, or an error that lists the choices.
pub fn choose<T>(
    what: &str,
    typed: &str,
    choices: impl Iterator<Item = (&'static str, T)> + Clone,
) -> Result<T, Error> {
    let find = |word: &str| choices.clone().find(|(name, _)| *name == word).map(|(_, choice)| choice);
    find(typed).or_else(|| find(&tidy(typed))).ok_or_else(|| {
        let names = choices.clone().map(|(name, _)| name).unique().join(", ");
        Error::bad_request(format!("unknown {what} {}; allowed: {names}", quote(typed)))
    })
}

/// A user's text, escaped and cut short, to show in an error.
pub fn quote(typed: &str) -> String {
    format!("{:?}", typed.chars().take(40).collect::<String>())
}

/// Deserializes a string through `parse`, without copying it.
pub fn parsed<'de, D: Deserializer<'de>, T>(
    from: D,
    expecting: &str,
    parse: fn(&str) -> Result<T, Error>,
) -> Result<T, D::Error> {
    struct Parser<'a, T>(&'a str, fn(&str) -> Result<T, Error>);
    impl<T> Visitor<'_> for Parser<'_, T> {
        type Value = T;
        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str(self.0)
        }
        fn visit_str<E: de::Error>(self, typed: &str) -> Result<T, E> {
            (self.1)(typed).map_err(|error| E::custom(error.message))
        }
    }
    from.deserialize_str(Parser(expecting, parse))
}

/// An enum of words that is written exactly and read forgivingly.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident, $what:literal { $($variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, schemars::JsonSchema)]
        pub enum $name { $(#[serde(rename = $word)] $variant),+ }

        impl $name {
            pub const ALL: [Self; [$($word),+].len()] = [$(Self::$variant),+];

            pub fn word(self) -> &'static str {
                match self { $(Self::$variant => $word),+ }
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                // A binary format holds a word's position, so new words go at the end.
                if !from.is_human_readable() {
                    let word = Self::ALL.get(u32::deserialize(from)? as usize);
                    return word.copied().ok_or_else(|| serde::de::Error::custom(concat!("unknown ", $what)));
                }
                $crate::words::parsed(from, concat!("one of:", $(" ", $word),+), |typed| {
                    $crate::words::choose($what, typed, Self::ALL.into_iter().map(|choice| (choice.word(), choice)))
                })
            }
        }
    };
}
pub(crate) use words;
