//! What a store keeps for the operator: an index of names, the names that were reset, and players' reports.

use crate::ids::{PlayerId, RoundId};
use crate::names::Name;
use crate::words::words;

/// A list of players by their names.
#[derive(Clone)]
pub enum NameList {
    Newest,
    /// Those whose names the operator has reset.
    Reset,
    /// Those who have a [`crate::search`] key that begins so, in the keys' order. A player may come more than once.
    Matching(String),
}

/// A player's latest choice of a name. Deleting the name deletes this too.
#[derive(Clone, Default)]
pub struct Naming {
    /// In microseconds since 1970.
    pub at: Option<i64>,
    /// The name, if the operator has reset it.
    pub reset: Option<Name>,
}

words! {
    /// What a report is about.
    Complaint, "reason" { Name = "name", Score = "score" }
}

/// All that has been reported of one row of a leaderboard.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Report {
    pub player: PlayerId,
    pub round: RoundId,
    /// How often the name has been reported, and how often the score.
    pub of_name: u32,
    pub of_score: u32,
    /// The latest time, in microseconds since 1970.
    pub at: i64,
}
