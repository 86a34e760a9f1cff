//! Spacing out an address's costly requests and messages. Its allowance bounds their sum, but a thousand that arrive
//! together would all run before the next tick of anyone's game.

use crate::config::{COSTLY_REQUEST, REST_PER_WORK};
use parking_lot::Mutex;
use std::time::Duration;
use tokio::time::Instant;

#[derive(Default)]
pub struct Turns {
    resting_until: Mutex<Option<Instant>>,
    /// Lets those who wait through one at a time, in order.
    queue: tokio::sync::Mutex<()>,
}

impl Turns {
    pub fn rest_after(&self, work: Duration) {
        if work >= COSTLY_REQUEST {
            *self.resting_until.lock() = Some(Instant::now() + work * REST_PER_WORK);
        }
    }

    /// True from a costly request until the next turn has been taken.
    pub fn is_resting(&self) -> bool {
        self.resting_until.lock().is_some()
    }

    pub async fn take(&self) {
        let _first_in_line = self.queue.lock().await;
        // Those behind are not runnable meanwhile, so other tasks get to run between any two turns.
        tokio::task::yield_now().await;
        let until = *self.resting_until.lock();
        if let Some(until) = until {
            tokio::time::sleep_until(until).await;
            self.resting_until.lock().take_if(|latest| *latest == until);
        }
    }
}
