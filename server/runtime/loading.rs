//! Rebuilding a stored session.

use super::saver::Saver;
use super::{Hub, unavailable};
use crate::error::Error;
use crate::ids::Id;
use crate::session::Session;
use crate::store::{Lease, Record};
use jiff::Timestamp;

impl Hub {
    /// A session that cannot be rebuilt is kept until it expires, in case another version can read it.
    pub(super) async fn load(&self, lease: Lease, record: Record) -> Result<(Session, Saver), Error> {
        let has_expired = record.document.expires < Timestamp::now().as_second();
        let now = self.now();
        let rebuild = move || {
            let party = &record.document.party;
            let session = Session::restore(now, lease.code, party, record.log.clone(), Id::random())?;
            let saver = Saver::restored(lease, party, &record.log, session.round());
            anyhow::Ok((session, saver))
        };
        let rebuilt = tokio::task::spawn_blocking(rebuild).await.unwrap_or_else(|panic| Err(panic.into()));
        match rebuilt {
            Ok((mut session, saver)) => {
                session.meet(self.people(&session.player_ids()).await);
                Ok((session, saver))
            }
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
}
