//! `GET /replays/{id}`, folded a chunk at a time as the client reads, so that a long one delays nobody.

use crate::accounts::{Account, Cost};
use crate::engine::Player;
use crate::error::{Error, ErrorCode};
use crate::ids::{Id, RoundId};
use crate::runtime::unavailable;
use crate::session::Replay;
use crate::web::request::Segments;
use crate::web::{App, Shared};
use axum::Extension;
use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use std::time::Duration;

const CHUNK_BYTES: usize = 8 * 1024;
const CHUNK_WORK: Duration = Duration::from_micros(100);

pub async fn replay(
    State(app): Shared,
    Extension(account): Extension<Account>,
    Segments(id): Segments<RoundId>,
) -> Result<Response, Error> {
    let missing = || ErrorCode::NotFound.because("no replay has this id");
    account.spend(Cost::Read(0))?;
    let log = app.hub.store.replay(id).await.map_err(unavailable)?.ok_or_else(missing)?;
    account.charge(Cost::Read(log.len()));
    let mut replay = Replay::open(log).map_err(unavailable)?;
    let mut first = String::from(r#"{"messages":["#);
    let more = fill(&app, &mut replay, &mut first, "").map_err(unavailable)?;
    if replay.round().header.solo && replay.round().sitter(0).is_some_and(|sitter| sitter.player.id == NOBODY) {
        return Err(missing());
    }
    let rest = futures_util::stream::try_unfold(more.then_some((app, account, replay)), async |state| {
        let Some((app, account, mut replay)) = state else { return anyhow::Ok(None) };
        match account.charge(Cost::Work(CHUNK_WORK)) {
            wait if wait.is_zero() => tokio::task::yield_now().await,
            wait => tokio::time::sleep(wait).await,
        }
        let mut chunk = String::with_capacity(CHUNK_BYTES + 1024);
        let more = fill(&app, &mut replay, &mut chunk, ",")?;
        Ok(Some((chunk, more.then_some((app, account, replay)))))
    });
    let chunks = futures_util::StreamExt::chain(futures_util::stream::iter([Ok(first)]), rest);
    Ok(([(header::CONTENT_TYPE, "application/json")], Body::from_stream(chunks)).into_response())
}

/// Stands in for a player whom the operator has removed.
const NOBODY: Id = Id([0; 12]);

/// Adds messages to `chunk`, and returns whether any are left.
fn fill(app: &App, replay: &mut Replay, chunk: &mut String, mut separator: &'static str) -> anyhow::Result<bool> {
    let censor = |player: &mut Player| {
        if app.hub.scores().is_removed(player.id) {
            (player.id, player.name) = (NOBODY, "—".into());
        }
    };
    while chunk.len() < CHUNK_BYTES {
        let Some(messages) = replay.step(censor)? else {
            chunk.push_str("]}");
            return Ok(false);
        };
        for message in messages {
            chunk.extend([std::mem::replace(&mut separator, ","), &message]);
        }
    }
    Ok(true)
}
