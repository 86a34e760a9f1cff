//! What one measurement of a crowd saw.

use crate::link::clock;
use crate::tally::Samples;
use serde_json::json;
use std::time::Duration;

#[derive(Default)]
pub struct Window {
    began: Duration,
    pub sent: u64,
    /// By the server's own tallies.
    pub counted: u64,
    /// Votes that the generator was too late to send, or had no connection for.
    pub unsent: u64,
    pub bytes: usize,
    /// From the end of a beat to each of its moves reaching each voter.
    pub delays: Samples,
    pub came_back: u64,
    pub changed_team: u64,
    /// When the first connection was lost, and when the last voter was back.
    pub first_loss: Option<Duration>,
    pub last_return: Duration,
    pub busy: Duration,
}

impl Window {
    pub fn begin() -> Window {
        println!();
        Window { began: clock(), ..Window::default() }
    }

    pub fn end(&mut self) {
        let seconds = (clock() - self.began).as_secs_f64();
        let figures = json!({
            "seconds": seconds,
            "units": self.sent,
            "missed": self.sent as i64 - self.counted as i64,
            "unsent": self.unsent,
            "bytes": self.bytes,
            "p50_ms": self.delays.percentile_ms(0.5),
            "p99_ms": self.delays.percentile_ms(0.99),
            "came_back": self.came_back,
            "changed_team": self.changed_team,
            "away_s": self.first_loss.map(|lost| self.last_return.saturating_sub(lost).as_secs_f64()),
            "generator_busy": self.busy.as_secs_f64() / seconds,
        });
        println!("{figures}");
    }
}
