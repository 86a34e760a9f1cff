//! Rebuilding a stored session.

use super::saver::Saver;
use super::{Hub, unavailable};
use crate::accounts::{Account, Cost};
use crate::error::Error;
use crate::ids::Id;
use crate::session::{Session, StoredSession};
use crate::store::{Lease, Record};
use jiff::Timestamp;
use std::time::Instant;

impl Hub {
    /// A session that cannot be rebuilt is kept until it expires, in case another version can read it.
    pub(super) async fn load(&self, lease: Lease, record: Record, payer: Account) -> Result<(Session, Saver), Error> {
        let has_expired = record.document.expires < Timestamp::now().as_second();
        match self.rebuild(lease, record, payer).await {
            Ok(loaded) => Ok(loaded),
            Err(error) if has_expired => {
                tracing::warn!("a stored session cannot be loaded; it has expired, and is deleted: {error:#}");
                self.queue.delete(lease);
                Err(Error::no_such_session())
            }
            Err(error) => {
                tracing::error!("a stored session cannot be loaded: {error:#}");
                Err(unavailable(error))
            }
        }
    }

    async fn rebuild(&self, lease: Lease, record: Record, payer: Account) -> anyhow::Result<(Session, Saver)> {
        // This also bounds the logs that an address keeps in memory by visiting one stored session after another.
        payer.charge(Cost::Read(record.log.len()));
        let read = move || {
            let began = Instant::now();
            let party = &record.document.party;
            let stored = StoredSession::read(party, record.log.clone());
            payer.charge(Cost::Work(began.elapsed()));
            let stored = stored?;
            let saver = Saver::restored(lease, party, &record.log, stored.round());
            anyhow::Ok((stored, saver))
        };
        let (stored, saver) = tokio::task::spawn_blocking(read).await??;
        let people = self.people(&stored.people()).await;
        let people: Vec<_> = people.iter().map(|person| person.shown_in(lease.code)).collect();
        Ok((Session::restore(self.now(), lease.code, stored, &people, Id::random())?, saver))
    }
}
