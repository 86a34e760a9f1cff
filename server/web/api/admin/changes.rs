//! What the operator can change, and change back. Doing one twice is the same as doing it once.

use super::commit;
use crate::accounts::Account;
use crate::config::MAX_PAGE;
use crate::error::{Error, ErrorCode};
use crate::ids::{Code, PlayerId, RoundId};
use crate::runtime::unavailable;
use crate::scores::{News, Score};
use crate::store::{Lease, Page, Write};
use crate::web::api::players::find_player;
use crate::web::request::Segments;
use crate::web::{App, Shared};
use axum::extract::State;
use axum::http::StatusCode;
use foldhash::HashMap;

type Done = Result<StatusCode, Error>;

/// The one change that cannot be undone.
pub async fn erase_player(State(app): Shared, Segments(player): Segments<PlayerId>) -> Done {
    if !is_here_or_excluded(&app, player).await? {
        check_known(&app, player).await?;
    }
    tracing::info!(%player, "the operator erased a player");
    app.hub.erase(player, true).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// For any id, because a guest who is playing on another node may have nothing in the store.
pub async fn bar(State(app): Shared, Segments(player): Segments<PlayerId>) -> Done {
    tracing::info!(%player, "the operator barred a player");
    commit(&app, vec![Write::News(News::Barred(player))]).await
}

pub async fn unbar(State(app): Shared, Segments(player): Segments<PlayerId>) -> Done {
    tracing::info!(%player, "the operator lifted a bar");
    commit(&app, vec![Write::News(News::Unbarred(player))]).await
}

pub async fn reset_name(State(app): Shared, Segments(player): Segments<PlayerId>) -> Done {
    check_known(&app, player).await?;
    tracing::info!(%player, "the operator reset a name");
    commit(&app, vec![Write::ResetName(player), Write::News(News::Renamed(player))]).await
}

pub async fn restore_name(State(app): Shared, Segments(player): Segments<PlayerId>) -> Done {
    check_known(&app, player).await?;
    tracing::info!(%player, "the operator restored a name");
    commit(&app, vec![Write::RestoreName(player), Write::News(News::Renamed(player))]).await
}

pub async fn move_to_bots(State(app): Shared, Segments(player): Segments<PlayerId>) -> Done {
    check_known(&app, player).await?;
    tracing::info!(%player, "the operator moved a player to the bots' boards");
    commit(&app, vec![Write::News(News::MovedToBots(player))]).await
}

pub async fn move_back(State(app): Shared, Segments(player): Segments<PlayerId>) -> Done {
    check_known(&app, player).await?;
    if !app.hub.scores().moved_to_bots().contains(&player) {
        return Ok(StatusCode::NO_CONTENT);
    }
    let mut history = whole_history(&app, player).await?;
    history.retain(|score| app.hub.scores().stands(score));
    tracing::info!(%player, "the operator moved a player back from the bots' boards");
    commit(&app, with_bests(News::MovedBack(player), history)).await
}

pub async fn hide_score(State(app): Shared, Segments((player, round)): Segments<(PlayerId, RoundId)>) -> Done {
    let hidden = find_score(&app, player, round).await?;
    let mut others = whole_history(&app, player).await?;
    others.retain(|score| {
        let is_same_mode = score.game == hidden.game && score.mode == hidden.mode;
        is_same_mode && score.round != round && app.hub.scores().stands(score)
    });
    tracing::info!(%player, replay = %round, "the operator hid a score");
    commit(&app, with_bests(News::ScoreRemoved(player, round), others)).await
}

pub async fn restore_score(State(app): Shared, Segments((player, round)): Segments<(PlayerId, RoundId)>) -> Done {
    let score = find_score(&app, player, round).await?;
    tracing::info!(%player, replay = %round, "the operator restored a score");
    commit(&app, with_bests(News::ScoreRestored(player, round), vec![score])).await
}

pub async fn dismiss_report(State(app): Shared, Segments((player, round)): Segments<(PlayerId, RoundId)>) -> Done {
    commit(&app, vec![Write::DismissReport { player, round }]).await
}

pub async fn end_session(State(app): Shared, Segments(code): Segments<Code>) -> Done {
    // A session that cannot be loaded can be ended all the same.
    if let Err(error) = app.hub.find(code, &Account::default()).await
        && error.code == ErrorCode::NoSuchSession
    {
        return Err(error);
    }
    tracing::info!("the operator ended a session");
    commit(&app, vec![Write::Delete(Lease::overriding(code)), Write::News(News::SessionEnded(code))]).await
}

/// Someone whose name was reset may have nothing else in the store.
pub async fn check_known(app: &App, player: PlayerId) -> Result<(), Error> {
    let naming = app.hub.store.namings(&[player]).await.map_err(unavailable)?.remove(0);
    if naming.at.is_none() {
        find_player(app, player, 1).await?;
    }
    Ok(())
}

/// Whether a player who may have no name and no score is known all the same.
async fn is_here_or_excluded(app: &App, player: PlayerId) -> Result<bool, Error> {
    let hub = &app.hub;
    if hub.names.contains(player) || hub.exclusions.check(player).is_err() {
        return Ok(true);
    }
    Ok(hub.store.unfinished(player, Page::first(1)).await.map_err(unavailable)?.total > 0)
}

async fn find_score(app: &App, player: PlayerId, round: RoundId) -> Result<Score, Error> {
    let summary = app.hub.store.summary(round).await.map_err(unavailable)?;
    let score = summary.and_then(|summary| summary.scores.into_iter().find(|score| score.player == player));
    score.ok_or_else(|| ErrorCode::NotFound.because("this player has no score in that replay"))
}

/// The change, and then as news each of these scores that may be a best after it.
fn with_bests(change: News, newest_first: Vec<Score>) -> Vec<Write> {
    let mut writes = vec![Write::News(change)];
    // A score can be a best of some period only if nothing since has beaten it.
    let mut best_since = HashMap::default();
    for score in newest_first {
        let best = best_since.entry((score.game.clone(), score.mode.clone(), score.bot)).or_insert(0);
        if score.ranked && score.score >= *best {
            *best = score.score;
            writes.push(Write::News(News::Score(score.into())));
        }
    }
    writes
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
