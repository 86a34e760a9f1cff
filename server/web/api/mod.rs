//! The HTTP routes. `docs/http.md` describes them for clients.

mod admin;
mod invite;
mod operating;
mod players;
mod replays;
mod schema;
mod scores;
mod sessions;

pub use admin::admin;
pub use invite::lan_address;

use super::App;
use super::reply::{json, number};
use crate::config::MAX_PAGE;
use crate::engine::GameKind;
use crate::error::Error;
use crate::games::{self, GAMES};
use crate::words::choose;
use axum::Router;
use axum::http::HeaderMap;
use axum::routing::get;
use schemars::JsonSchema;
use serde::Serialize;
use std::sync::Arc;

pub fn reads() -> Router<Arc<App>> {
    Router::new()
        .route("/scores", get(scores::boards))
        .route("/sessions", get(sessions::list))
        .route("/sessions/{code}/standings", get(sessions::standings))
        .route("/games", get(async |headers: HeaderMap| json(&headers, &Games { games: GAMES })))
        .route("/invite", get(invite::invite))
        .route("/players/{id}", get(players::profile))
        .route("/me", get(players::me))
        .route("/replays/{id}", get(replays::replay))
        .route("/healthz", get(operating::health))
        .route("/metrics", get(operating::metrics))
        .route("/openapi.json", get(async |headers: HeaderMap| json(&headers, &*schema::OPENAPI)))
        .route("/schema.json", get(async |headers: HeaderMap| json(&headers, &*schema::MESSAGES)))
}

#[derive(Serialize, JsonSchema)]
struct Games {
    games: &'static [&'static GameKind],
}

/// A test for the game and mode that a query names. A mode without a game is that mode of any game.
fn narrowing(game: &Option<String>, mode: &Option<String>) -> Result<impl Fn(&str, &str) -> bool + use<>, Error> {
    let game = game.as_deref().map(games::find).transpose()?.map(|game| game.name);
    let mode = mode.as_deref().map(|typed| {
        let games = GAMES.iter().filter(|kind| game.is_none_or(|game| game == kind.name));
        let modes: indexmap::IndexSet<_> = games.flat_map(|kind| kind.modes).map(|mode| mode.name).collect();
        choose("mode", typed, modes.iter().map(|&name| (name, name)))
    });
    let mode = mode.transpose()?;
    Ok(move |in_game: &str, in_mode: &str| {
        game.is_none_or(|game| game == in_game) && mode.is_none_or(|mode| mode == in_mode)
    })
}

/// Far past the end of any list.
const MAX_OFFSET: usize = u32::MAX as usize;

fn paging(limit: &Option<String>, usual: usize, offset: &Option<String>) -> Result<(usize, usize), Error> {
    Ok((number("limit", limit, usual, 1..=MAX_PAGE)?, number("offset", offset, 0, 0..=MAX_OFFSET)?))
}
