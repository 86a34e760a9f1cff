//! What the server sends.

use super::SeriesProgress;
use crate::day::Day;
use crate::engine::{Board, Dir, Level, Millis, Options, Outcome, Ranking, Seat, SeatPlace, Unranked};
use crate::error::Error;
use crate::ids::{Code, PlayerId, RoundId};
use crate::json::{self, to_json};
use crate::names::Name;
use crate::words::words;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::NumBuffer;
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
        /// The seats whose place has changed.
        #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
        places: &'a [SeatPlace],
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
        #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
        places: &'a [SeatPlace],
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
        #[serde(flatten)]
        heads: &'a HeadCount,
    },
    /// Your place among those who wait for a seat, from 1.
    Line {
        place: usize,
    },
    /// How a crowd's votes stand in this beat.
    Votes {
        tallies: &'a [Tally],
    },
    /// How they stood at its end. The diffs of the moves follow.
    Beat {
        tallies: &'a [Tally],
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
        let mut text = to_json(self);
        if let ServerMessage::Snapshot(snapshot) = self {
            json::add_fields(&mut text, &[("options", &snapshot.options), ("state", &snapshot.state)]);
        }
        text
    }

    /// A [`ServerMessage::Diff`] with the fields of the game's JSON object. Every move and tick makes one, and going
    /// through serde would take a tenth of a move's instructions.
    pub fn encode_diff(seq: u64, places: &[SeatPlace], diff: &str) -> String {
        let mut digits = NumBuffer::new();
        let seq = seq.format_into(&mut digits);
        let places = if places.is_empty() { String::new() } else { format!(r#","places":{}"#, to_json(&places)) };
        let comma = if diff == "{}" { "" } else { "," };
        [r#"{"type":"diff","seq":"#, seq, &places, comma, &diff[1..]].concat()
    }
}

words! {
    Status, "status" { Waiting = "waiting", Countdown = "countdown", Running = "running", Paused = "paused", Over = "over" }
}

words! {
    /// Why a connection is no longer in a session.
    Reason, "reason" { Left = "left", Replaced = "replaced", Removed = "removed", Closed = "closed", Crashed = "crashed" }
}

#[derive(Clone, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Identity {
    pub id: PlayerId,
    pub name: Name,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct HeadCount {
    pub spectators: usize,
    /// How many are in line for a seat.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub waiting: usize,
    /// In a crowd, how many are in each team.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub teams: Vec<usize>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// The votes for one seat.
#[derive(Serialize, JsonSchema)]
pub struct Tally {
    pub seat: Seat,
    pub up: u32,
    pub down: u32,
    pub left: u32,
    pub right: u32,
    /// At the end of a beat: the direction that won, unless none could be played.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub played: Option<Dir>,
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
    /// Time until a crowd's beat ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub beat_left_ms: Option<Millis>,
    /// How often a ranked round with a clock can still pause, and stay ranked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pauses_left: Option<u32>,
    /// While that is 0, how much more play earns another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_pause_ms: Option<Millis>,
}

#[derive(Serialize, JsonSchema)]
pub struct Snapshot {
    // It comes first, where `SharedSnapshot` can change it.
    pub seat: Option<Seat>,
    /// In a crowd, the seat that you vote for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub team: Option<Seat>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<Code>,
    pub game: &'static str,
    pub mode: String,
    pub seq: u64,
    pub status: Status,
    pub ranked: bool,
    /// Why not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unranked: Option<Unranked>,
    /// In a daily challenge: its day, and the name of that day's twist.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<Day>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub twist: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rematch: Option<RematchView>,
    pub players: Vec<SeatView>,
    /// Each seat's place, the best first, in a mode for several players.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub places: Vec<SeatPlace>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub party: Option<PartyView>,
    #[serde(flatten)]
    pub heads: HeadCount,
    /// The length of a crowd's beat.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub beat_ms: Option<Millis>,
    #[serde(flatten)]
    pub clocks: Clocks,
    #[serde(flatten)]
    pub ending: Option<Ending>,
    // These two are JSON already, and `encode` adds them. Making a `RawValue` would read each again, to check it.
    #[serde(skip_serializing)]
    #[schemars(!skip_serializing, with = "Options")]
    pub options: String,
    /// Its fields belong to the game.
    #[serde(skip_serializing)]
    #[schemars(!skip_serializing, with = "Options")]
    pub state: String,
}

/// A solo round on the rules and draws of a stored one.
#[derive(Serialize, JsonSchema)]
pub struct RematchView {
    /// That round's replay.
    pub original: RoundId,
    /// How many moves or ticks this one has had. Each diff is one more.
    pub step: u64,
}

/// A snapshot that is encoded once for all who get it, although each player is told their own seat.
pub struct SharedSnapshot {
    for_spectators: String,
    seats: Vec<(PlayerId, Seat)>,
}

impl SharedSnapshot {
    pub fn new(snapshot: &Snapshot) -> SharedSnapshot {
        let seated = snapshot.players.iter().filter(|player| !player.left);
        SharedSnapshot {
            for_spectators: ServerMessage::Snapshot(snapshot).encode(),
            seats: seated.map(|player| (player.id, player.seat)).collect(),
        }
    }

    pub fn text_for(&self, player: Option<PlayerId>) -> Cow<'_, str> {
        match self.seats.iter().find(|&&(id, _)| Some(id) == player) {
            Some((_, seat)) => self.with_seat(seat.format_into(&mut NumBuffer::new())),
            None => Cow::Borrowed(&self.for_spectators),
        }
    }

    pub fn text_for_team(&self, team: Seat) -> Cow<'_, str> {
        self.with_seat(&format!(r#"null,"team":{team}"#))
    }

    fn with_seat(&self, seat: &str) -> Cow<'_, str> {
        const BEFORE_SEAT: &str = r#"{"type":"snapshot","seat":"#;
        let after_seat = &self.for_spectators[BEFORE_SEAT.len() + "null".len()..];
        [BEFORE_SEAT, seat, after_seat].concat().into()
    }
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
    /// A crowd steers it.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub team: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub left: bool,
    /// Out of the places and the results: removed by the host, or an opponent that gave way to a person.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub removed: bool,
}

#[derive(Hash, Serialize, JsonSchema)]
pub struct PartyView {
    pub host: Option<PlayerId>,
    /// Whoever opened the session. Any other host is standing in for them.
    pub founder: Option<PlayerId>,
    pub solo: bool,
    pub matched: bool,
    pub private: bool,
    pub locked: bool,
    /// Screens should not show the code.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub hide_code: bool,
    /// Everyone goes by a generated name here.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub generated_names: bool,
    /// Those who go by a generated name here because the host has reset theirs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reset_names: Vec<PlayerId>,
    pub podium: bool,
    pub bench: Vec<Benched>,
    /// The last few who have left or been away for long, so that the host can still remove them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gone: Vec<Identity>,
    /// The series that is under way, or has just finished.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub series: Option<SeriesProgress>,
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
    /// A crowd steers it.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub team: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Ending {
    pub results: Vec<SeatResult>,
    pub stored: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay: Option<RoundId>,
    /// The round ran to its time limit.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub time_up: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct SeatResult {
    pub seat: Seat,
    pub score: u64,
    pub place: usize,
    pub details: ResultDetails,
    /// The leaderboard that the score is for, if any.
    pub board: Option<Board>,
    /// What decided the place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ranking: Option<Ranking>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub points: Option<usize>,
    /// In lockstep, how many ticks went by without its move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missed: Option<u32>,
}

/// A score's details, and any feat of a contest.
#[derive(Serialize, JsonSchema)]
#[schemars(with = "BTreeMap<String, u64>")]
pub struct ResultDetails {
    #[serde(flatten)]
    details: Details,
    #[serde(flatten)]
    feats: BTreeMap<&'static str, u64>,
}

impl ResultDetails {
    pub fn new(names: [&'static str; 2], outcome: &Outcome) -> ResultDetails {
        ResultDetails { details: Details(names, outcome.details), feats: outcome.feat.into_iter().collect() }
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_diff_is_encoded_as_its_type_says_with_the_games_fields_after() {
        for places in [&[][..], &[(3, 1), (0, 2)]] {
            let mut expected = ServerMessage::Diff { seq: u64::MAX, places }.encode();
            assert_eq!(ServerMessage::encode_diff(u64::MAX, places, "{}"), expected);
            json::add_fields(&mut expected, &[("tick", "7")]);
            assert_eq!(ServerMessage::encode_diff(u64::MAX, places, r#"{"tick":7}"#), expected);
        }
    }
}
