//! A token bucket that can be overdrawn, because most costs are known only after they have been paid.

use crate::config::Rate;

/// A length of time, or the time since an address was first seen.
pub type Seconds = f64;

/// Kept as the time at which it will be full again. A new one is full.
#[derive(Clone, Copy, Default)]
pub struct Bucket {
    full_at: Seconds,
}

impl Bucket {
    pub fn is_full(self, now: Seconds) -> bool {
        self.full_at <= now
    }

    /// How long until it holds this many tokens.
    pub fn wait_for(self, tokens: f64, rate: Rate, now: Seconds) -> Seconds {
        let until_full = (self.full_at - now).max(0.0);
        let spare = f64::from(rate.burst) - tokens;
        (until_full - spare / rate.per_second).max(0.0)
    }

    pub fn take(&mut self, tokens: f64, rate: Rate, now: Seconds) {
        self.full_at = self.full_at.max(now) + tokens / rate.per_second;
    }
}
