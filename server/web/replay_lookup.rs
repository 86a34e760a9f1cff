//! Finds a stored round for someone who asks for it. Every use of a replay begins here.

use crate::access::Secrecy;
use crate::accounts::{Account, Cost};
use crate::error::{Error, ErrorCode};
use crate::ids::{PlayerId, RoundId};
use crate::people::Person;
use crate::runtime::{Hub, unavailable};
use crate::session::Replay;
use crate::web::api::Meter;
use crate::web::cast::{self, Cast};

pub struct FoundReplay {
    pub replay: Replay,
    /// Charges the asker for the log's memory, until it is dropped.
    pub meter: Meter,
}

/// With no `asker`, it finds only what anyone may see.
pub async fn find(hub: &Hub, account: &Account, id: RoundId, asker: Option<PlayerId>) -> Result<FoundReplay, Error> {
    let missing = || ErrorCode::NotFound.because("no replay has this id");
    let _turn = hub.read_turns.wait(account).await?;
    let bytes = hub.store.replay_bytes(id).await.map_err(unavailable)?.ok_or_else(missing)?;
    let meter = Meter::holding(account.clone(), bytes)?;
    account.spend(Cost::Read(bytes))?;
    let log = hub.store.replay(id).await.map_err(unavailable)?.ok_or_else(missing)?;
    let mut replay = open(log).await.map_err(damaged)?;
    let Cast { shown, disqualified } = cast::read(hub, replay.header().party, replay.players()).await?;
    replay.disqualify(disqualified);
    if replay.header().solo && shown.is_empty() {
        return Err(missing());
    }
    Secrecy::of_replay(replay.header(), shown.first().map(Person::id)).access(asker, hub.today()).expect_unsealed()?;
    replay.show(shown);
    Ok(FoundReplay { replay, meter })
}

pub fn damaged(cause: anyhow::Error) -> Error {
    tracing::debug!("a replay cannot be read: {cause:#}");
    ErrorCode::NotFound.because("this replay is damaged")
}

/// Reading a long log takes milliseconds, which the ticks must not wait for.
async fn open(log: Vec<u8>) -> anyhow::Result<Replay> {
    tokio::task::spawn_blocking(move || Replay::open(log)).await?
}
