//! Tokens, the public ids derived from them, round ids and session codes.

use crate::error::{Error, ErrorCode};
use crate::words::{parsed, quote, tidy};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sha2::{Digest, Sha256};
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::{borrow::Cow, fmt, str::FromStr};

/// 96 bits: hex in JSON, raw in binary formats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Id(pub [u8; 12]);

pub type PlayerId = Id;
/// Also names the round's replay.
pub type RoundId = Id;
/// Random, and never shown. A party's code is a key to it, and is used again once the party has ended.
pub type PartyId = Id;

impl Id {
    pub fn random() -> Id {
        Id(rand::random())
    }

    /// An id that gives nothing away about what it was made from.
    pub fn derive(secret: &[u8]) -> Id {
        let digest = Sha256::digest(secret);
        Id(std::array::from_fn(|i| digest[i]))
    }

    /// Every crowd's teams have the same ids, which no token can be found for.
    pub fn of_team(number: u8) -> Id {
        let mut bytes = [0xee; 12];
        bytes[11] = number;
        Id(bytes)
    }

    /// The number of the team that this is the id of.
    pub fn team(&self) -> Option<u8> {
        let number = self.0[11];
        (*self == Id::of_team(number)).then_some(number)
    }

    /// They are in the same order as the bytes.
    fn numbers(&self) -> (u64, u32) {
        let [front @ .., a, b, c, d] = self.0;
        (u64::from_be_bytes(front), u32::from_be_bytes([a, b, c, d]))
    }

    fn hex(&self) -> const_hex::Buffer<12> {
        let mut digits = const_hex::Buffer::new();
        digits.format(&self.0);
        digits
    }
}

/// As two numbers. Hashed as bytes, an id is read in overlapping halves, and that makes the processor finish each
/// look-up in a large table before it begins the next.
impl Hash for Id {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.numbers().hash(hasher);
    }
}

/// Comparing bytes would call the C library each time.
impl Ord for Id {
    fn cmp(&self, other: &Id) -> Ordering {
        self.numbers().cmp(&other.numbers())
    }
}

impl PartialOrd for Id {
    fn partial_cmp(&self, other: &Id) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.hex().as_str())
    }
}

impl FromStr for Id {
    type Err = Error;
    fn from_str(typed: &str) -> Result<Id, Error> {
        let bytes = const_hex::FromHex::from_hex(typed).or_else(|_| const_hex::FromHex::from_hex(tidy(typed)));
        bytes.map(Id).map_err(|_| Error::bad_request(format!("{} is not an id of 24 hex digits", quote(typed))))
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() { to.serialize_str(self.hex().as_str()) } else { self.0.serialize(to) }
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Id, D::Error> {
        if from.is_human_readable() {
            parsed(from, "an id", str::parse)
        } else {
            Deserialize::deserialize(from).map(Id)
        }
    }
}

impl JsonSchema for Id {
    fn schema_name() -> Cow<'static, str> {
        "Id".into()
    }
    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "pattern": "^[0-9a-f]{24}$"})
    }
}

/// A player's secret. It has no `Debug` or `Display`, so that it cannot slip into a log.
#[derive(Clone, Copy)]
pub struct Token([u8; 16]);

impl Token {
    pub fn random() -> Token {
        Token(rand::random())
    }

    pub fn player(&self) -> PlayerId {
        Id::derive(&self.0)
    }

    /// The token's player once it has been erased so many times. Without the token, nothing links two of them.
    pub fn player_after(&self, erasures: u8) -> PlayerId {
        match erasures {
            0 => self.player(),
            _ => Id::derive(&[self.0.as_slice(), &[erasures]].concat()),
        }
    }

    pub fn reveal(&self) -> String {
        const_hex::encode(self.0)
    }
}

impl FromStr for Token {
    type Err = Error;
    fn from_str(typed: &str) -> Result<Token, Error> {
        let refusal = |_| ErrorCode::BadToken.because("token must be the 32 hex digits that welcome gave");
        const_hex::FromHex::from_hex(tidy(typed)).map(Token).map_err(refusal)
    }
}

/// A session's name. It is the only key to a private session, so it is never logged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, JsonSchema)]
#[schemars(description = "A session's code")]
pub struct Code(#[schemars(with = "String", pattern("^[2-9B-DF-HJKMNP-TV-Z]{6}$"))] [u8; 6]);

impl Code {
    /// Sorts before every real code.
    pub const LEAST: Code = Code([0; 6]);

    /// Nothing that looks like something else (0 O, 1 I L), and no vowels to spell words with.
    const ALPHABET: &[u8] = b"23456789BCDFGHJKMNPQRSTVWXYZ";

    pub fn random() -> Code {
        Code(std::array::from_fn(|_| Code::ALPHABET[rand::random_range(..Code::ALPHABET.len())]))
    }

    /// As hard to guess as a random one, for whoever does not know `id`.
    pub fn from_id(id: Id) -> Code {
        let (pairs, _) = id.0.as_chunks();
        Code(std::array::from_fn(|i| Code::ALPHABET[usize::from(u16::from_le_bytes(pairs[i])) % Code::ALPHABET.len()]))
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).expect("the alphabet is ASCII")
    }
}

impl FromStr for Code {
    type Err = Error;
    fn from_str(typed: &str) -> Result<Code, Error> {
        let letters = tidy(typed).replace('-', "").to_ascii_uppercase().into_bytes();
        let code = letters.try_into().ok().map(Code).filter(|code| code.0.iter().all(|c| Code::ALPHABET.contains(c)));
        code.ok_or_else(|| {
            let hint = "a code has 6 letters and digits, with no vowel, L, 0 or 1";
            ErrorCode::NoSuchSession.because(format!("no session is called {}; {hint}", quote(typed)))
        })
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Code {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Code, D::Error> {
        parsed(from, "a session code", str::parse)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        /// Ties on the boards fall by it, and SQLite gives ids in that order.
        #[test]
        fn ids_are_in_the_order_of_their_bytes(one: [u8; 12], mut other: [u8; 12], shared in 0..=12_usize) {
            other[..shared].copy_from_slice(&one[..shared]);
            assert_eq!(Id(one).cmp(&Id(other)), one.cmp(&other));
        }
    }
}
