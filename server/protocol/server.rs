//! What the server sends.

use crate::engine::{Level, Millis, Options, Seat};
use crate::error::Error;
use crate::ids::{Code, PlayerId, RoundId};
use crate::names::Name;
use crate::words::words;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use std::collections::BTreeMap;
use std::ops::Not;

#[derive(Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ServerMessage<'a> {
    Welcome {
        protocol: u32,
        player: Identity,
        token: String,
        build: &'a str,
    },
    Snapshot(&'a Snapshot),
    /// The game adds its own fields.
    Diff {
        seq: u64,
    },
    Status {
        seq: u64,
        status: Status,
        #[serde(flatten)]
        clocks: Clocks,
    },
    Players {
        seq: u64,
        players: &'a [SeatView],
    },
    Party {
        seq: u64,
        party: &'a PartyView,
    },
    Over {
        seq: u64,
        #[serde(flatten)]
        ending: &'a Ending,
        #[serde(flatten)]
        clocks: Clocks,
    },
    Blocked,
    Audience {
        spectators: usize,
    },
    Left {
        reason: Reason,
    },
    Pong {
        id: Option<serde_json::Number>,
    },
    Error(&'a Error),
}

impl ServerMessage<'_> {
    pub fn encode(&self) -> String {
        serde_json::to_string(self).expect("a message is plain data")
    }

    /// A `diff` message with the fields of the game's JSON object.
    pub fn encode_diff(seq: u64, diff: &str) -> String {
        join_objects(ServerMessage::Diff { seq }.encode(), diff)
    }
}

/// One JSON object with the fields of two, of which the first is not empty.
pub fn join_objects(mut first: String, second: &str) -> String {
    first.pop();
    first.extend([if second == "{}" { "" } else { "," }, &second[1..]]);
    first
}

words! {
    Status, "status" { Waiting = "waiting", Countdown = "countdown", Running = "running", Paused = "paused", Over = "over" }
}

words! {
    /// Why a connection is no longer in a session.
    Reason, "reason" { Left = "left", Replaced = "replaced", Removed = "removed", Closed = "closed", Crashed = "crashed" }
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Identity {
    pub id: PlayerId,
    pub name: Name,
}

// Durations, never times of day: a client's clock may be wrong.
#[derive(Clone, Copy, Default, Serialize, JsonSchema)]
pub struct Clocks {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub countdown_ms: Option<Millis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remaining_ms: Option<Millis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_ms: Option<Millis>,
}

#[derive(Serialize, JsonSchema)]
pub struct Snapshot {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<Code>,
    pub game: &'static str,
    pub mode: String,
    pub seat: Option<Seat>,
    pub seq: u64,
    pub status: Status,
    pub ranked: bool,
    #[schemars(with = "Options")]
    pub options: Box<RawValue>,
    pub players: Vec<SeatView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub party: Option<PartyView>,
    pub spectators: usize,
    #[serde(flatten)]
    pub clocks: Clocks,
    #[serde(flatten)]
    pub ending: Option<Ending>,
    /// Its fields belong to the game.
    #[schemars(with = "Options")]
    pub state: Box<RawValue>,
}

#[derive(Hash, Serialize, Deserialize, JsonSchema)]
pub struct SeatView {
    pub seat: Seat,
    pub id: PlayerId,
    pub name: Name,
    pub connected: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub bot: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opponent: Option<Level>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub left: bool,
}

#[derive(Hash, Serialize, JsonSchema)]
pub struct PartyView {
    pub host: Option<PlayerId>,
    pub solo: bool,
    pub matched: bool,
    pub private: bool,
    pub locked: bool,
    pub podium: bool,
    pub bench: Vec<Benched>,
    pub rounds: u32,
    pub standings: Vec<Standing>,
}

#[derive(Hash, Serialize, JsonSchema)]
pub struct Benched {
    pub id: PlayerId,
    pub name: Name,
    pub play: bool,
}

#[derive(Clone, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Standing {
    pub id: PlayerId,
    pub name: Name,
    pub place: usize,
    pub points: usize,
    pub wins: usize,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub bot: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opponent: Option<Level>,
}

#[derive(Serialize, JsonSchema)]
pub struct Ending {
    pub results: Vec<SeatResult>,
    pub stored: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay: Option<RoundId>,
}

#[derive(Serialize, JsonSchema)]
pub struct SeatResult {
    pub seat: Seat,
    pub score: u64,
    pub place: usize,
    pub details: Details,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub points: Option<usize>,
}

/// What a game adds to a score, by name.
#[derive(Clone, Copy, JsonSchema)]
#[schemars(with = "BTreeMap<String, u64>")]
pub struct Details(pub [&'static str; 2], pub [u64; 2]);

impl Serialize for Details {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(self.0.iter().zip(&self.1))
    }
}
