//! The operator's routes. Each change is news in the store, so it reaches every node and outlasts a restart.

use super::players::find_player;
use crate::accounts::Account;
use crate::config::MAX_PAGE;
use crate::error::{Error, ErrorCode};
use crate::ids::{Code, PlayerId, RoundId};
use crate::runtime::unavailable;
use crate::scores::{News, Score};
use crate::store::{Lease, Page, Write};
use crate::web::request::Segments;
use crate::web::{App, Shared, trust};
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::Response;

pub async fn authorize(State(app): Shared, request: Request, next: Next) -> Result<Response, Error> {
    if !trust::is_secret(trust::bearer(request.headers()), app.config.admin_token.as_deref()) {
        return Err(ErrorCode::BadToken.because("send Authorization: Bearer and the value of --admin-token"));
    }
    Ok(next.run(request).await)
}

async fn commit(app: &App, writes: Vec<Write>) -> Result<StatusCode, Error> {
    match app.hub.queue.commit(writes).await {
        Ok(true) => Ok(StatusCode::NO_CONTENT),
        _ => Err(ErrorCode::Unavailable.because("the store is failing; try again when /healthz is well")),
    }
}

pub async fn remove_player(State(app): Shared, Segments(player): Segments<PlayerId>) -> Result<StatusCode, Error> {
    find_player(&app, player, 1).await?;
    tracing::info!(%player, "the operator removed a player");
    commit(&app, vec![Write::Name(player, None), Write::News(News::PlayerRemoved(player))]).await
}

pub async fn remove_score(
    State(app): Shared,
    Segments((player, round)): Segments<(PlayerId, RoundId)>,
) -> Result<StatusCode, Error> {
    let history = whole_history(&app, player).await?;
    let Some(removed) = history.iter().find(|score| score.round == round) else {
        return Err(ErrorCode::NotFound.because("this player has no score in that replay"));
    };
    let mut writes = vec![Write::News(News::ScoreRemoved(player, round))];
    // Newest first, a score can be a best of some period only if nothing since has beaten it.
    let mut best_since = 0;
    for score in &history {
        let is_same_board = score.game == removed.game && score.mode == removed.mode && score.bot == removed.bot;
        let counts = score.ranked && score.round != round && app.hub.scores().stands(score);
        if is_same_board && counts && score.score >= best_since {
            best_since = score.score;
            writes.push(Write::News(News::Score(score.clone())));
        }
    }
    tracing::info!(%player, replay = %round, "the operator removed a score");
    commit(&app, writes).await
}

/// A page at a time, so that others' reads get their turns.
async fn whole_history(app: &App, player: PlayerId) -> Result<Vec<Score>, Error> {
    let mut history = Vec::new();
    let mut page = Page::first(MAX_PAGE);
    loop {
        let scores = app.hub.store.history(player, page).await.map_err(unavailable)?;
        if scores.is_empty() {
            return Ok(history);
        }
        history.extend(scores);
        page.offset += page.limit;
    }
}

pub async fn end_session(State(app): Shared, Segments(code): Segments<Code>) -> Result<StatusCode, Error> {
    // A session that cannot be loaded can be ended all the same.
    if let Err(error) = app.hub.find(code, &Account::default()).await
        && error.code == ErrorCode::NoSuchSession
    {
        return Err(error);
    }
    tracing::info!("the operator ended a session");
    commit(&app, vec![Write::Delete(Lease::overriding(code)), Write::News(News::SessionEnded(code))]).await
}
