//! What a crowd saw.

use crate::tally::Samples;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::time::Duration;

#[derive(Default)]
pub struct Seen {
    pub bytes: usize,
    /// Connections that the server ended or refused.
    pub cut_off: u64,
    /// HTTP statuses and error codes.
    answers: BTreeMap<String, u64>,
    pub rounds: u64,
    pub not_stored: u64,
    pub round_trips: Samples,
    /// From a round's last move to its `over`.
    pub results: Samples,
    /// Of the other snakes.
    pub steps: u64,
    pub turns: u64,
}

impl Seen {
    pub fn answer(&mut self, status_or_code: &str) {
        *self.answers.entry(status_or_code.into()).or_default() += 1;
    }

    /// `inside` is how many are in a session now.
    pub fn figures(mut self, time: Duration, inside: usize) -> Value {
        json!({
            "mb_per_s": self.bytes as f64 / 1e6 / time.as_secs_f64(),
            "inside": inside,
            "cut_off": self.cut_off,
            "answers": self.answers,
            "rounds": self.rounds,
            "not_stored": self.not_stored,
            "ping_p99_ms": self.round_trips.percentile_ms(0.99),
            "over_p99_ms": self.results.percentile_ms(0.99),
            "turning": self.turns as f64 / self.steps.max(1) as f64,
        })
    }
}
