//! `GET /replays/{id}`, rebuilt a chunk at a time as it is read, so that a long one delays nobody.

use crate::accounts::{Account, Cost, Unread};
use crate::error::{Error, ErrorCode};
use crate::ids::{PlayerId, RoundId};
use crate::runtime::unavailable;
use crate::session::Replay;
use crate::store::Lane;
use crate::web::Shared;
use crate::web::request::Segments;
use anyhow::Result;
use axum::Extension;
use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use std::time::Duration;

const CHUNK_BYTES: usize = 8 * 1024;
/// Roughly what one chunk takes to make.
const CHUNK_WORK: Duration = Duration::from_micros(100);
/// Roughly what a replay holds beside its log: the game, and the chunks that wait to be written.
const TELLING_BYTES: usize = 64 * 1024;

pub async fn replay(
    State(app): Shared,
    Extension(account): Extension<Account>,
    Segments(id): Segments<RoundId>,
) -> Result<Response, Error> {
    let hub = &app.hub;
    let missing = || ErrorCode::NotFound.because("no replay has this id");
    let turn = hub.read_turns.wait(&account).await?;
    let bytes = hub.store.replay_bytes(id).await.map_err(unavailable)?.ok_or_else(missing)?;
    let held = pay_for(&account, bytes)?;
    let log = hub.store.replay(id).await.map_err(unavailable)?.ok_or_else(missing)?;
    let (mut replay, players) = open(log).await.map_err(|error| {
        tracing::debug!(replay = %id, "a replay cannot be read: {error:#}");
        ErrorCode::NotFound.because("this replay is damaged")
    })?;
    let removed = match replay.header().party {
        Some(party) => hub.store.removed(party, &players).await.map_err(unavailable)?,
        None => Vec::new(),
    };
    // Those whom the party's host or the operator has removed are not named.
    let is_shown = |player: &PlayerId| !removed.contains(player) && !hub.scores().is_removed(*player);
    let shown: Vec<PlayerId> = players.into_iter().filter(is_shown).collect();
    replay.disqualify(removed);
    if replay.header().solo && shown.is_empty() {
        return Err(missing());
    }
    replay.show(hub.read_people(Lane::Browsing, &shown).await.map_err(unavailable)?);
    drop(turn);

    let teller = Teller { replay, account, _held: held, progress: Progress::NotBegun };
    let chunks = futures_util::stream::try_unfold(teller, async |mut teller| {
        let chunk = teller.next_chunk().await?;
        anyhow::Ok(chunk.map(|chunk| (chunk, teller)))
    });
    Ok(([(header::CONTENT_TYPE, "application/json")], Body::from_stream(chunks)).into_response())
}

/// Charges for reading a log of this size, and for holding it until its replay has been sent.
fn pay_for(account: &Account, bytes: usize) -> Result<Unread, Error> {
    let mut held = Unread::new(account.clone());
    if held.is_scarce() {
        return Err(held.refusal());
    }
    account.spend(Cost::Read(bytes))?;
    held.set(bytes + TELLING_BYTES);
    Ok(held)
}

/// The replay and its players. Finding them in a long log takes milliseconds, which the ticks must not wait for.
async fn open(log: Vec<u8>) -> Result<(Replay, Vec<PlayerId>)> {
    let open = move || {
        let replay = Replay::open(log)?;
        let players = replay.players()?;
        Ok((replay, players))
    };
    tokio::task::spawn_blocking(open).await?
}

struct Teller {
    replay: Replay,
    account: Account,
    _held: Unread,
    progress: Progress,
}

#[derive(PartialEq)]
enum Progress {
    NotBegun,
    Telling,
    Ended,
}

impl Teller {
    async fn next_chunk(&mut self) -> Result<Option<String>> {
        let mut chunk = String::new();
        let mut separator = ",";
        match self.progress {
            Progress::NotBegun => {
                chunk.push_str(r#"{"messages":["#);
                separator = "";
                self.progress = Progress::Telling;
            }
            Progress::Telling => self.give_way().await,
            Progress::Ended => return Ok(None),
        }
        while chunk.len() < CHUNK_BYTES {
            let Some(messages) = self.replay.step()? else {
                chunk.push_str("]}");
                self.progress = Progress::Ended;
                break;
            };
            for message in messages {
                chunk.push_str(separator);
                chunk.push_str(&message);
                separator = ",";
            }
        }
        Ok(Some(chunk))
    }

    /// Pays for the last chunk, and lets other tasks run.
    async fn give_way(&mut self) {
        let for_work = self.account.charge(Cost::Work(CHUNK_WORK));
        let for_output = self.account.charge(Cost::Sent(CHUNK_BYTES));
        let wait = for_work.max(for_output);
        if !wait.is_zero() {
            tokio::time::sleep(wait).await;
        }
        self.account.take_turn().await;
    }
}
