//! The operator's routes. Each change is news in the store, so it reaches every node and outlasts a restart.

use crate::error::{Error, ErrorCode};
use crate::ids::{Code, PlayerId, RoundId};
use crate::runtime::unavailable;
use crate::scores::News;
use crate::store::{Lease, Write};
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

async fn commit(app: &App, writes: impl IntoIterator<Item = Write>) -> Result<StatusCode, Error> {
    match app.hub.queue.commit(None, writes).await {
        Ok(true) => Ok(StatusCode::NO_CONTENT),
        _ => Err(ErrorCode::Unavailable.because("the store is failing; try again when /healthz is well")),
    }
}

pub async fn remove_player(State(app): Shared, Segments(player): Segments<PlayerId>) -> Result<StatusCode, Error> {
    let has_played = !app.hub.store.history(player, 1).await.map_err(unavailable)?.is_empty();
    if !has_played && app.hub.scores().chosen_name(player).is_none() {
        return Err(ErrorCode::NotFound.because("no player with this id has played here"));
    }
    tracing::info!(%player, "the operator removed a player");
    commit(&app, [Write::News(News::PlayerRemoved(player))]).await
}

pub async fn remove_score(
    State(app): Shared,
    Segments((player, round)): Segments<(PlayerId, RoundId)>,
) -> Result<StatusCode, Error> {
    let history = app.hub.store.history(player, u32::MAX).await.map_err(unavailable)?;
    let removed = history.iter().find(|score| score.round == round);
    let removed = removed.ok_or_else(|| ErrorCode::NotFound.because("this player has no score in that replay"))?;
    // Newest first, a score can be a best of some period only if nothing since has beaten it.
    let mut best = 0;
    let rivals = history
        .iter()
        .filter(|score| (&score.game, &score.mode, score.bot) == (&removed.game, &removed.mode, removed.bot));
    let heirs =
        rivals.filter(|score| score.ranked && score.round != round && app.hub.scores().stands(score)).filter(|score| {
            best = best.max(score.score);
            score.score == best
        });
    let news: Vec<_> =
        std::iter::once(News::ScoreRemoved(player, round)).chain(heirs.cloned().map(News::Score)).collect();
    tracing::info!(%player, replay = %round, "the operator removed a score");
    commit(&app, news.into_iter().map(Write::News)).await
}

pub async fn end_session(State(app): Shared, Segments(code): Segments<Code>) -> Result<StatusCode, Error> {
    app.hub.find(code).await?;
    tracing::info!("the operator ended a session");
    commit(&app, [Write::Delete(Lease::overriding(code)), Write::News(News::SessionEnded(code))]).await
}
