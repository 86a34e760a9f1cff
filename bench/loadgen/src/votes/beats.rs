//! When a crowd's beats end, and what their tallies hold.

use anyhow::Result;
use serde::Deserialize;
use std::time::Duration;

/// The server's schedule, as the host's connection shows it.
pub struct Beats {
    pub length: Duration,
    /// When the round began. A message can only be late, so the earliest time that any beat implies is the truest.
    began: Duration,
    pub ended: u32,
}

impl Beats {
    pub fn begin(at: Duration, length: Duration) -> Beats {
        Beats { length, began: at, ended: 0 }
    }

    pub fn end_one(&mut self, heard_at: Duration) {
        self.ended += 1;
        self.began = self.began.min(heard_at - self.length * self.ended);
    }

    /// When so many beats should have ended.
    pub fn end_of(&self, count: u32) -> Duration {
        self.began + self.length * count
    }

    /// How many beats should have ended by then.
    pub fn ended_by(&self, time: Duration) -> u32 {
        time.saturating_sub(self.began).div_duration_f64(self.length) as u32
    }
}

/// The JSON of a `beat`, if that is what this message is. Colyseus puts a few bytes before it.
pub fn beat_in(message: &[u8]) -> Option<&[u8]> {
    const BEGINNING: &[u8] = br#"{"type":"beat""#;
    const MAX_PREFIX: usize = 9;
    let start = message.windows(BEGINNING.len()).take(1 + MAX_PREFIX).position(|bytes| bytes == BEGINNING)?;
    Some(&message[start..])
}

pub fn votes_counted(beat: &[u8]) -> Result<u64> {
    #[derive(Deserialize)]
    struct Beat {
        tallies: Vec<Tally>,
    }
    #[derive(Deserialize)]
    struct Tally {
        up: u64,
        down: u64,
        left: u64,
        right: u64,
    }
    let beat: Beat = serde_json::from_slice(beat)?;
    Ok(beat.tallies.iter().map(|tally| tally.up + tally.down + tally.left + tally.right).sum())
}
