//! The HTTP routes. The router and the OpenAPI document are both made from the lists here.

mod admin;
mod catalog;
mod identity;
mod invite;
mod openapi;
mod operating;
mod players;
mod replays;
mod route;
mod schema;
mod scores;
mod scores_csv;
mod selection;
mod sessions;
mod streaming;

pub use admin::authorize;
pub use identity::identity;
pub use scores::FirstPages;

use super::App;
use crate::protocol::Standings;
use axum::Router;
use route::Route;
use serde_json::{Map, Value};
use std::sync::Arc;

/// Open to other sites under `--allow-origin`.
pub fn reads() -> Vec<Route> {
    vec![
        Route::get("/scores", scores::boards, "The leaderboards")
            .query::<scores::Asked>()
            .json::<scores::Boards>()
            .text("text/csv"),
        Route::get("/sessions", sessions::list, "The public sessions")
            .query::<selection::Selection>()
            .json::<sessions::Sessions>(),
        Route::get("/sessions/{code}/standings", sessions::standings, "A session's standings")
            .query::<sessions::Export>()
            .json::<Standings>()
            .text("text/csv"),
        Route::get("/games", catalog::list, "The games, their modes and their options").json::<catalog::Games>(),
        Route::get("/invite", invite::invite, "A join link and its QR code")
            .query::<invite::Asked>()
            .json::<invite::Invite>(),
        Route::get("/players/{id}", players::profile, "A player's bests and recent games").json::<players::Profile>(),
        Route::get("/me", players::me, "Your unfinished solo rounds")
            .query::<players::Paging>()
            .json::<players::Me>()
            .with_token(),
        Route::get("/replays/{replay}", replays::replay, "A round as a spectator received it")
            .answers("application/json", schema::replay),
        Route::get("/healthz", operating::health, "The server and its store are working").json::<operating::Health>(),
        Route::get("/metrics", operating::metrics, "Metrics for Prometheus").text("text/plain"),
        Route::get("/openapi.json", openapi::document, "This document").json::<Map<String, Value>>(),
        Route::get("/schema.json", schema::document, "The JSON Schema of the socket's messages")
            .json::<Map<String, Value>>(),
    ]
}

/// Served only with `--admin-token`, and only to those who bear it.
pub fn operators() -> Vec<Route> {
    let routes = [
        Route::delete(
            "/admin/players/{id}",
            admin::remove_player,
            "With --admin-token: remove a player from every board and replay",
        ),
        Route::delete("/admin/players/{id}/scores/{replay}", admin::remove_score, "With --admin-token: remove a score"),
        Route::delete("/admin/sessions/{code}", admin::end_session, "With --admin-token: end a session"),
    ];
    routes.map(Route::with_token).into()
}

pub fn router(routes: Vec<Route>) -> Router<Arc<App>> {
    let mut router = Router::new();
    for route in routes {
        router = router.route(route.path, route.handler);
    }
    router
}
