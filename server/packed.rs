//! The compact form of stored records, which lets them grow without a new format.
//!
//! A record is its fields in order, in postcard. To grow one, add a field at its end whose zero byte means "not
//! known": an `Option`, a `bool`, a number or a list. A reader ignores the fields that it does not know, and takes
//! those that are missing as zero. For that it must know where the record ends, so a record that other data follows
//! is stored after its length.

use anyhow::{Context, Result};
use postcard::{DecodeError, DeserializerError, UnexpectedEnd};
use serde::{Serialize, de::DeserializeOwned};

/// Stands in for the fields that an older record lacks.
const MISSING_FIELDS: [u8; 32] = [0; 32];

pub fn encode(record: &impl Serialize) -> Vec<u8> {
    postcard::to_vec(record).expect("writing to memory cannot fail")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let record = match postcard::from_bytes(bytes) {
        Err(DeserializerError::Decode(DecodeError::Pop(UnexpectedEnd))) => {
            postcard::from_bytes(&[bytes, &MISSING_FIELDS].concat())
        }
        outcome => outcome,
    };
    record.context("a stored value is damaged")
}

/// For `#[serde(with)]` on a list of records: each is stored after its length.
pub mod each {
    use serde::de::{DeserializeOwned, Error};
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<T: Serialize, S: Serializer>(records: &[T], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(records.iter().map(super::encode))
    }

    pub fn deserialize<'de, T: DeserializeOwned, D: Deserializer<'de>>(from: D) -> Result<Vec<T>, D::Error> {
        let records = Vec::<&[u8]>::deserialize(from)?;
        records.into_iter().map(|bytes| super::decode(bytes).map_err(Error::custom)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde::Deserialize;

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Older {
        score: u64,
    }

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Newer {
        score: u64,
        team: Option<String>,
        won: bool,
    }

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    #[serde(bound = "T: Serialize + DeserializeOwned")]
    struct List<T> {
        #[serde(with = "each")]
        records: Vec<T>,
        after: u8,
    }

    #[test]
    fn older_and_newer_versions_read_each_others_records() {
        let older = List { records: vec![Older { score: 300 }], after: 7 };
        let newer = List { records: vec![Newer { score: 300, team: Some("red".into()), won: true }], after: 7 };
        let grown = List { records: vec![Newer { score: 300, team: None, won: false }], after: 7 };
        assert_eq!(decode::<List<Older>>(&encode(&newer)).unwrap(), older);
        assert_eq!(decode::<List<Newer>>(&encode(&older)).unwrap(), grown);
    }
}
