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

/// Seats in order of their places. A round keeps one from diff to diff, since a move seldom changes much of it.
#[derive(Default)]
pub struct Ladder {
    rungs: Vec<Rung>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rung {
    worth: Reverse<[u64; 2]>,
    seat: Seat,
    /// `None` until the first ranking.
    place: Option<u8>,
}

impl Ladder {
    pub fn of(seats: impl Iterator<Item = Seat>) -> Ladder {
        Ladder { rungs: seats.map(|seat| Rung { worth: Reverse([0; 2]), seat, place: None }).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.rungs.is_empty()
    }

    /// Ranks the seats, and returns the places that differ from the last time, the best first.
    pub fn rank(&mut self, ranking_of: impl Fn(Seat) -> Ranking) -> Vec<SeatPlace> {
        for rung in &mut self.rungs {
            rung.worth = Reverse(ranking_of(rung.seat).map(Measure::worth));
        }
        // The stable sort is quick on a list that is nearly in order.
        self.rungs.sort();
        let mut changed = Vec::new();
        let mut place = 1;
        for level in self.rungs.chunk_by_mut(|rung, next| rung.worth == next.worth) {
            for rung in level.iter_mut().filter(|rung| rung.place != Some(place)) {
                rung.place = Some(place);
                changed.push((rung.seat, place));
            }
            place += level.len() as u8;
        }
        changed
    }
}
