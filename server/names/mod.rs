//! Players' names: kept as typed in any script, but visible, bounded and unable to disturb the text around them.

mod abuse;
mod address;
mod aliases;

pub use aliases::Aliases;

use crate::error::{Error, NameFault};
use crate::ids::{Id, PlayerId};
use icu_properties::props::*;
use itertools::Itertools;
use smol_str::{SmolStr, format_smolstr};
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

/// Most names fit in it without an allocation.
pub type Name = SmolStr;

const MAX_CHARACTERS: usize = 24;
/// Room for two dozen family emoji would let one name outweigh a whole snapshot.
const MAX_BYTES: usize = 192;
/// No script stacks more marks than this on one letter; more would spill over other rows.
const MAX_MARKS: usize = 4;

/// Which names the server takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum NameRule {
    /// Whatever a player types
    Any,
    /// Anything but plain abuse and web addresses
    #[default]
    Filtered,
    /// Everyone goes by a name such as Brave Otter
    Generated,
}

impl NameRule {
    /// Whether a player may take this clean name.
    pub fn check(self, name: &str) -> Result<(), Error> {
        match self {
            NameRule::Generated => Err(NameFault::Generated.because("this server gives everyone a generated name")),
            NameRule::Filtered if address::has_web_address(name) => {
                Err(NameFault::WebAddress.because("name looks like a web address; leave out the dot"))
            }
            NameRule::Filtered if abuse::is_abusive(name) => {
                Err(NameFault::Abuse.because("name has a word that this server does not allow; choose another"))
            }
            NameRule::Filtered | NameRule::Any => Ok(()),
        }
    }
}

/// Controls, direction overrides and blanks. Joiners, variation selectors and flag tags stay: words need them.
fn is_unseen(c: char) -> bool {
    let hidden = matches!(GeneralCategory::for_char(c), GeneralCategory::Control | GeneralCategory::Format)
        || DefaultIgnorableCodePoint::for_char(c)
        || matches!(c, '\u{2800}' | '\u{1D159}' | '\u{FFFC}');
    let is_flag_tag = matches!(c, '\u{E0020}'..='\u{E007F}');
    hidden && !(c.is_whitespace() || JoinControl::for_char(c) || VariationSelector::for_char(c) || is_flag_tag)
}

fn is_visible(c: char) -> bool {
    use GeneralCategoryGroup as Group;
    let seen = Group::Letter.union(Group::Number).union(Group::Punctuation).union(Group::Symbol);
    seen.contains(GeneralCategory::for_char(c)) || ExtendedPictographic::for_char(c)
}

/// Leaves out the marks on a letter that go beyond the limit.
fn without_tall_stacks(text: impl Iterator<Item = char>) -> String {
    let mut kept = String::new();
    let mut marks = 0;
    for c in text {
        match GeneralCategory::for_char(c) {
            GeneralCategory::NonspacingMark | GeneralCategory::EnclosingMark => marks += 1,
            // A joiner does not begin a new stack.
            GeneralCategory::Format => {}
            _ => marks = 0,
        }
        if marks <= MAX_MARKS {
            kept.push(c);
        }
    }
    kept
}

pub fn clean(typed: &str) -> Result<Name, Error> {
    let kept = without_tall_stacks(typed.chars().filter(|&c| !is_unseen(c)).nfc());
    let name = kept.split_whitespace().join(" ");
    if !name.chars().any(is_visible) {
        return Err(NameFault::Invisible.because("name needs at least one visible character"));
    }
    if name.len() > MAX_BYTES || name.graphemes(true).count() > MAX_CHARACTERS {
        let limit = format!("name may have at most {MAX_CHARACTERS} characters, in {MAX_BYTES} bytes");
        return Err(NameFault::TooLong.because(limit));
    }
    Ok(name.into())
}

/// The same pleasant name for an id every time.
pub fn generated(id: PlayerId) -> Name {
    const TEAMS: [&str; crate::config::MAX_TEAMS] = ["Red", "Blue", "Green", "Gold"];
    if let Some(&team) = id.team().and_then(|team| TEAMS.get(usize::from(team))) {
        return Name::new_static(team);
    }
    const MOODS: [&str; 32] = [
        "Amber", "Bold", "Brave", "Breezy", "Bright", "Calm", "Cheery", "Clever", "Cosmic", "Cosy", "Dapper", "Eager",
        "Fleet", "Gentle", "Golden", "Happy", "Jolly", "Keen", "Kind", "Lively", "Lucky", "Mellow", "Merry", "Mighty",
        "Nimble", "Plucky", "Quick", "Silver", "Snappy", "Sunny", "Witty", "Zesty",
    ];
    const ANIMALS: [&str; 32] = [
        "Alpaca", "Badger", "Beaver", "Bison", "Crane", "Dolphin", "Falcon", "Finch", "Fox", "Gecko", "Heron", "Ibis",
        "Koala", "Lemur", "Llama", "Lynx", "Marmot", "Moose", "Narwhal", "Newt", "Otter", "Owl", "Panda", "Penguin",
        "Puffin", "Quokka", "Robin", "Seal", "Tapir", "Tiger", "Wombat", "Yak",
    ];
    let Id([.., mood, animal]) = id;
    format_smolstr!("{} {}", MOODS[usize::from(mood) % MOODS.len()], ANIMALS[usize::from(animal) % ANIMALS.len()])
}
