//! Shares the store's lane of browsing among addresses.
//!
//! An address has one request at the store at a time, and the store serves those in the order that they came. So
//! however many requests one address makes, another's waits behind only one of them.

use crate::accounts::{Account, AddressKey, Cost};
use crate::config::READ_PATIENCE;
use crate::error::{Error, ErrorCode};
use foldhash::HashMap;
use parking_lot::Mutex;
use std::sync::{Arc, Weak};
use tokio::sync::OwnedMutexGuard;
use tokio::time::timeout;

type Line = tokio::sync::Mutex<()>;

#[derive(Default)]
pub struct ReadTurns {
    lines: Mutex<HashMap<AddressKey, Weak<Line>>>,
}

/// The address's next request waits until this is dropped.
pub struct Turn {
    _first_in_line: OwnedMutexGuard<()>,
}

impl ReadTurns {
    /// Waits for the address's turn, and charges it for a small read.
    pub async fn wait(&self, account: &Account) -> Result<Turn, Error> {
        let line = self.line_of(account.address_key());
        let Ok(first_in_line) = timeout(READ_PATIENCE, line.lock_owned()).await else {
            return Err(ErrorCode::RateLimited.because("too many reads from this address are waiting for the store"));
        };
        // Only now, or a thousand requests made at once would all find the allowance whole.
        account.spend(Cost::Read(0))?;
        Ok(Turn { _first_in_line: first_in_line })
    }

    fn line_of(&self, address: AddressKey) -> Arc<Line> {
        let mut lines = self.lines.lock();
        if let Some(line) = lines.get(&address).and_then(Weak::upgrade) {
            return line;
        }
        // Empty lines are cleared away when the table would otherwise grow.
        if lines.len() == lines.capacity() {
            lines.retain(|_, line| line.strong_count() > 0);
        }
        let line = Arc::default();
        lines.insert(address, Arc::downgrade(&line));
        line
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::accounts::Accounts;
    use futures_util::FutureExt;

    #[tokio::test]
    async fn an_address_waits_only_for_its_own_reads() {
        let accounts = Accounts::new(&Default::default());
        let at = |host| accounts.open([192, 0, 2, host].into());
        let turns = ReadTurns::default();
        let first = turns.wait(&at(1)).await.unwrap();
        assert!(turns.wait(&at(1)).now_or_never().is_none());
        assert!(turns.wait(&at(2)).now_or_never().is_some_and(|turn| turn.is_ok()));
        drop(first);
        assert!(turns.wait(&at(1)).now_or_never().is_some_and(|turn| turn.is_ok()));
    }
}
