//! What the HTTP routes show that sessions and nodes also handle.

use super::{Identity, RatedStanding, SeatView, SeriesProgress, Status};
use crate::day::Day;
use crate::engine::Options;
use crate::ids::Code;
use jiff::fmt::{StdFmtWrite, temporal::DateTimePrinter};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smol_str::{SmolStr, SmolStrBuilder};

/// A public session, as `GET /sessions` shows it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Listing {
    pub session: Code,
    pub game: String,
    pub mode: String,
    pub status: Status,
    pub players: Vec<SeatView>,
    pub spectators: usize,
    /// How many are in its teams, or in line for a seat.
    pub unseated: usize,
    pub matched: bool,
    /// A newcomer can take a seat now.
    pub open: bool,
    /// How many newcomers can.
    pub free_seats: usize,
    /// It is counting down, or something has moved in the last ten seconds.
    pub active: bool,
    /// It is active, and the runner-up is near the leader.
    pub close: bool,
}

/// Any session that someone is in, as `GET /admin/sessions` shows it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct LiveSession {
    pub session: Code,
    pub game: String,
    pub mode: String,
    pub status: Status,
    pub private: bool,
    /// How many people and bots are in it.
    pub members: usize,
    pub spectators: usize,
    /// The first few members.
    pub players: Vec<Identity>,
}

/// A solo round that `join` continues.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Unfinished {
    pub session: Code,
    pub game: String,
    pub mode: String,
    pub score: u64,
    /// As in a snapshot, so without the seed.
    pub options: Options,
    /// In a daily challenge: its day, and whether this round is practice.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date: Option<Day>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub practice: bool,
    /// Whether it is on the draws of a replay.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub rematch: bool,
    pub at: Moment,
}

/// A time, written to the second in UTC.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[schemars(extend("format" = "date-time"))]
pub struct Moment(#[schemars(with = "String")] jiff::Timestamp);

impl From<jiff::Timestamp> for Moment {
    fn from(at: jiff::Timestamp) -> Moment {
        Moment(at)
    }
}

impl Moment {
    pub fn from_micros(micros: i64) -> Moment {
        Moment(jiff::Timestamp::from_microsecond(micros).unwrap_or_default())
    }

    fn text(self) -> SmolStr {
        const PRINTER: DateTimePrinter = DateTimePrinter::new().precision(Some(0));
        let mut text = SmolStrBuilder::new();
        PRINTER.print_timestamp(&self.0, StdFmtWrite(&mut text)).expect("writing to memory cannot fail");
        text.finish()
    }
}

impl std::fmt::Display for Moment {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.text())
    }
}

impl Serialize for Moment {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&self.text())
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Standings {
    pub rounds: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub series: Option<SeriesProgress>,
    pub standings: Vec<RatedStanding>,
}

/// How a solo round's score grew.
#[derive(Serialize, JsonSchema)]
pub struct Progress {
    pub player: SeatView,
    /// How many moves or ticks the round had.
    pub steps: u64,
    /// `[step, score]` at step 0, and at each step that changed the score.
    pub scores: Vec<[u64; 2]>,
}
