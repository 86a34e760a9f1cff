//! A series, and what a party's rounds say of its players.

use super::Standing;
use crate::config::MAX_SERIES_ROUNDS;
use crate::words::words;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct BeginSeries {
    #[schemars(range(min = 1, max = MAX_SERIES_ROUNDS))]
    pub rounds: i64,
    /// The same seed gives the same draws and seats in every round.
    #[schemars(with = "Option<String>")]
    pub seed: Option<Value>,
    /// Clears the standings first.
    pub reset: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct End {
    /// A series goes on with its next round.
    pub round_only: Option<bool>,
}

words! {
    SeriesStatus, "status" { Playing = "playing", Paused = "paused", Finished = "finished" }
}

#[derive(Clone, Copy, Hash, Serialize, Deserialize, JsonSchema)]
pub struct SeriesProgress {
    /// How many the host asked for.
    pub rounds: u32,
    pub played: u32,
    pub status: SeriesStatus,
}

/// A row of the standings with its statistics, which messages leave out to stay small.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct RatedStanding {
    #[serde(flatten)]
    pub standing: Standing,
    pub rating: Rating,
    /// How many rounds they have played.
    pub rounds: u32,
    pub mean_score: f64,
    /// How many moves lockstep made without them.
    pub missed: u64,
}

/// 1000 is average. `low` and `high` are a 95% interval.
#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct Rating {
    pub value: i32,
    pub low: i32,
    pub high: i32,
}
