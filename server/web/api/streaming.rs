//! What a long answer costs. It is made a chunk at a time as it is read, so that it delays nobody.

use crate::accounts::{Account, Cost, Unread};
use crate::error::Error;
use std::time::Duration;

pub const CHUNK_BYTES: usize = 8 * 1024;
/// Roughly what one chunk takes to make.
const CHUNK_WORK: Duration = Duration::from_micros(100);
/// Roughly what any long answer holds: its own state, and the chunks that wait to be written.
const ANSWER_BYTES: usize = 64 * 1024;

/// Charges an account for one long answer.
pub struct Meter {
    account: Account,
    _held: Unread,
}

impl Meter {
    /// For an answer that keeps so many `bytes` of its own in memory until it has been sent.
    pub fn holding(account: Account, bytes: usize) -> Result<Meter, Error> {
        let mut held = Unread::new(account.clone());
        if held.is_scarce() {
            return Err(held.refusal());
        }
        held.set(bytes + ANSWER_BYTES);
        Ok(Meter { account, _held: held })
    }

    /// Pays for the last chunk, and lets other tasks run.
    pub async fn give_way(&self) {
        let for_work = self.account.charge(Cost::Work(CHUNK_WORK));
        let for_output = self.account.charge(Cost::Sent(CHUNK_BYTES));
        let wait = for_work.max(for_output);
        if !wait.is_zero() {
            tokio::time::sleep(wait).await;
        }
        self.account.take_turn().await;
    }
}
