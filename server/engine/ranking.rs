//! What decides the places in a round.

use super::Seat;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use std::borrow::Cow;
use std::cmp::Reverse;

/// The first measure decides, and the second settles a tie. Seats that are level on both share a place.
pub type Ranking = [Measure; 2];

/// A number with its name, and which way is better.
#[derive(Clone, Copy, Serialize)]
#[serde(into = "Shown")]
pub enum Measure {
    Most(&'static str, u64),
    Least(&'static str, u64),
    /// Better than any number, as a snake that is still alive has outlasted all that are not.
    Unbeaten(&'static str),
}

#[derive(Serialize, JsonSchema)]
struct Shown {
    name: &'static str,
    /// `null` beats any number.
    value: Option<u64>,
}

impl Measure {
    /// The greater is the better.
    fn worth(self) -> u64 {
        match self {
            Measure::Most(_, value) => value,
            Measure::Least(_, value) => (u64::MAX - 1).saturating_sub(value),
            Measure::Unbeaten(_) => u64::MAX,
        }
    }
}

impl From<Measure> for Shown {
    fn from(measure: Measure) -> Shown {
        match measure {
            Measure::Most(name, value) | Measure::Least(name, value) => Shown { name, value: Some(value) },
            Measure::Unbeaten(name) => Shown { name, value: None },
        }
    }
}

impl JsonSchema for Measure {
    fn schema_name() -> Cow<'static, str> {
        "Measure".into()
    }

    fn json_schema(schemas: &mut SchemaGenerator) -> Schema {
        Shown::json_schema(schemas)
    }
}

/// `[seat, place]`
pub type SeatPlace = (Seat, u8);

/// Each seat's place, the best first.
pub fn places(rankings: impl Iterator<Item = (Seat, Ranking)>) -> Vec<SeatPlace> {
    let mut ranked: Vec<_> = rankings.map(|(seat, ranking)| (Reverse(ranking.map(Measure::worth)), seat)).collect();
    ranked.sort_unstable();
    let mut places = Vec::with_capacity(ranked.len());
    for level in ranked.chunk_by(|(worth, _), (other, _)| worth == other) {
        let place = places.len() as u8 + 1;
        places.extend(level.iter().map(|&(_, seat)| (seat, place)));
    }
    places
}
