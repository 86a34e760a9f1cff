//! Whether the store works. `/healthz` and the log both say what this does.

use std::sync::atomic::{AtomicU8, Ordering};

/// Each can fail while the others work. A full Valkey refuses heartbeats though it has nothing to commit.
#[derive(Clone, Copy, PartialEq)]
pub enum Duty {
    Commits = 1,
    News = 2,
    Heartbeat = 4,
}

#[derive(Default)]
pub struct Health {
    /// The sum of the duties that are failing.
    failing: AtomicU8,
}

impl Health {
    pub fn is_failing(&self) -> bool {
        self.failing.load(Ordering::Relaxed) != 0
    }

    pub fn is_failing_at(&self, duty: Duty) -> bool {
        self.failing.load(Ordering::Relaxed) & duty as u8 != 0
    }

    pub fn report_failure(&self, duty: Duty, cause: &str) {
        let before = self.failing.fetch_or(duty as u8, Ordering::Relaxed);
        if before == 0 {
            tracing::error!("the store is failing; play goes on, and results wait in memory: {cause}");
        }
    }

    pub fn report_success(&self, duty: Duty) {
        let before = self.failing.fetch_and(!(duty as u8), Ordering::Relaxed);
        if before == duty as u8 {
            tracing::info!("the store has recovered");
        }
    }
}
