//! A rate limit.

use crate::config::Rate;
use crate::error::{Error, ErrorCode};
use std::time::{Duration, Instant};

/// A token bucket, kept as the time at which it will be full again.
pub struct Bucket {
    rate: Rate,
    full_at: Instant,
}

impl Bucket {
    pub fn new(rate: Rate) -> Bucket {
        Bucket { rate, full_at: Instant::now() }
    }

    pub fn is_full(&self, now: Instant) -> bool {
        self.full_at <= now
    }

    fn time_for(&self, tokens: u32) -> Duration {
        Duration::from_secs_f64(f64::from(tokens) / self.rate.per_second)
    }

    /// How long until it holds `cost`.
    fn wait_for(&self, now: Instant, cost: u32) -> Duration {
        (self.full_at.saturating_duration_since(now) + self.time_for(cost))
            .saturating_sub(self.time_for(self.rate.burst))
    }

    /// Takes `cost` on credit, and returns how long the taker should wait.
    pub fn borrow(&mut self, now: Instant, cost: u32) -> Duration {
        let wait = self.wait_for(now, cost);
        self.full_at = self.full_at.max(now) + self.time_for(cost);
        wait
    }

    pub fn check(&self, cost: u32, what: &str) -> Result<(), Error> {
        let Rate { per_second, burst } = self.rate;
        let refusal =
            || format!("too many {what} from this address; the limit is {burst} at once, then {per_second} a second");
        if self.wait_for(Instant::now(), cost).is_zero() {
            Ok(())
        } else {
            Err(ErrorCode::RateLimited.because(refusal()))
        }
    }

    pub fn take(&mut self, cost: u32, what: &str) -> Result<(), Error> {
        self.check(cost, what).map(|()| _ = self.borrow(Instant::now(), cost))
    }
}
