//! What one measurement saw.

use crate::link::clock;
use serde_json::json;
use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

#[derive(Default)]
pub struct Samples {
    micros: Vec<u32>,
}

impl Samples {
    pub fn add(&mut self, time: Duration) {
        self.micros.push(time.as_micros() as u32);
    }

    /// By selection, not sorting: the server's CPU clock is running until the figures are printed.
    pub fn percentile_ms(&mut self, share: f64) -> Option<f64> {
        if self.micros.is_empty() {
            return None;
        }
        let rank = (self.micros.len() as f64 * share) as usize;
        let (_, micros, _) = self.micros.select_nth_unstable(rank);
        Some(f64::from(*micros) / 1e3)
    }
}

/// How one tick reached the player and the spectators.
struct Wave {
    first: Duration,
    last: Duration,
    receivers: usize,
}

#[derive(Default)]
pub struct Tally {
    began: Duration,
    /// Answered moves or requests, or delivered ticks.
    pub units: u64,
    /// All that was received.
    pub bytes: usize,
    /// Round trips, or deviations from the tick period.
    samples: Samples,
    waves: HashMap<u64, Wave>,
    pub rounds: u64,
    pub replay: Option<String>,
    /// The first host's.
    pub token: Option<String>,
    pub session: Option<String>,
    pub errors: BTreeMap<String, u64>,
    /// The generator's own working time: near the whole window, it is the ceiling.
    pub busy: Duration,
}

impl Tally {
    pub fn begin() -> Tally {
        println!();
        Tally { began: clock(), ..Tally::default() }
    }

    pub fn count(&mut self, sample: Option<Duration>) {
        self.units += 1;
        if let Some(sample) = sample {
            self.samples.add(sample);
        }
    }

    pub fn deliver(&mut self, diff: u64, at: Duration) {
        let wave = self.waves.entry(diff).or_insert(Wave { first: at, last: at, receivers: 0 });
        *wave = Wave { first: wave.first.min(at), last: wave.last.max(at), receivers: wave.receivers + 1 };
    }

    pub fn end(&mut self, spectators: usize) {
        let seconds = (clock() - self.began).as_secs_f64();
        let whole = self.waves.values().filter(|wave| wave.receivers == 1 + spectators);
        let figures = json!({
            "p50_ms": self.samples.percentile_ms(0.5),
            "p99_ms": self.samples.percentile_ms(0.99),
            "behind_ms": whole.map(|wave| (wave.last - wave.first).as_millis() as u64).max(),
            "seconds": seconds,
            "units": self.units,
            "bytes": self.bytes,
            "rounds": self.rounds,
            "replay": self.replay,
            "token": self.token,
            "session": self.session,
            "errors": self.errors,
            "generator_busy": self.busy.as_secs_f64() / seconds,
        });
        println!("{figures}");
    }
}
