//! The HTTP routes. The router and the OpenAPI document are both made from the lists here.

mod admin;
mod catalog;
mod daily;
mod identity;
mod invite;
mod openapi;
mod operating;
mod players;
mod privacy;
mod replays;
mod reports;
mod rounds;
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
pub use streaming::Meter;

use super::App;
use crate::protocol::{Progress, Standings};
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
        Route::get("/daily", daily::challenges, "A day's challenges, and with a token how you have done")
            .query::<daily::Asked>()
            .json::<daily::DailyChallenges>(),
        Route::get("/sessions", sessions::list, "The public sessions")
            .query::<selection::Selection>()
            .json::<sessions::Sessions>(),
        Route::get("/sessions/{code}/standings", sessions::standings, "A session's standings")
            .query::<sessions::Export>()
            .json::<Standings>()
            .text("text/csv"),
        Route::get("/sessions/{code}/rounds", rounds::rounds, "A party's finished rounds")
            .query::<rounds::Asked>()
            .json::<rounds::Rounds>()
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
        Route::get("/me/data", privacy::own_data, "All that is stored of you")
            .query::<players::Paging>()
            .json::<privacy::OwnData>()
            .with_token(),
        Route::delete("/me", privacy::erase_me, "Erase your name, scores, solo replays and unfinished rounds")
            .with_token(),
        Route::get("/privacy", privacy::terms, "The operator's contact, and how long rounds are kept")
            .json::<privacy::Privacy>(),
        Route::get("/replays/{replay}", replays::replay, "A round as a spectator received it")
            .answers("application/json", schema::replay),
        Route::get("/replays/{replay}/moment", replays::moment, "The snapshot after one move or tick of a round")
            .query::<replays::MomentAsked>()
            .answers("application/json", schema::snapshot),
        Route::get("/replays/{replay}/progress", replays::progress, "A solo round's score at each move or tick")
            .json::<Progress>(),
        Route::get("/healthz", operating::health, "The server and its store are working").json::<operating::Health>(),
        Route::get("/metrics", operating::metrics, "Metrics for Prometheus").text("text/plain"),
        Route::get("/openapi.json", openapi::document, "This document").json::<Map<String, Value>>(),
        Route::get("/schema.json", schema::document, "The JSON Schema of the socket's messages")
            .json::<Map<String, Value>>(),
    ]
}

/// For this server's own page.
pub fn writes() -> Vec<Route> {
    let report =
        Route::post("/reports/{id}/{replay}", reports::report, "Report a row of a leaderboard to the operator");
    vec![report.query::<reports::Asked>()]
}

/// Served only with `--admin-token`, and only to those who bear it.
pub fn operators() -> Vec<Route> {
    use admin::{changes, lists, nodes, rows::AdminRows};
    let routes = [
        Route::get("/admin/status", nodes::status, "Every node's health and refusals").json::<nodes::AdminStatus>(),
        Route::get("/admin/sessions", nodes::sessions, "The live sessions, private ones too")
            .query::<nodes::SessionsAsked>()
            .json::<nodes::LiveSessions>(),
        Route::get("/admin/players", lists::players, "List or find players")
            .query::<lists::PlayersAsked>()
            .json::<AdminRows>(),
        Route::get("/admin/players/{id}/scores", lists::history, "A player's scores, the newest first")
            .query::<lists::Paging>()
            .json::<AdminRows>(),
        Route::get("/admin/scores", lists::top_scores, "The top scores, with their pace and pauses")
            .query::<lists::ScoresAsked>()
            .json::<AdminRows>(),
        Route::get("/admin/scores/hidden", lists::hidden_scores, "The hidden scores")
            .query::<lists::Paging>()
            .json::<AdminRows>(),
        Route::get("/admin/reports", lists::reports, "What players have reported")
            .query::<lists::Paging>()
            .json::<AdminRows>(),
        Route::delete("/admin/players/{id}", changes::erase_player, "Erase a player, and bar them"),
        Route::put("/admin/players/{id}/bar", changes::bar, "Bar a player"),
        Route::delete("/admin/players/{id}/bar", changes::unbar, "Lift a bar"),
        Route::delete("/admin/players/{id}/name", changes::reset_name, "Reset a player's name"),
        Route::put("/admin/players/{id}/name", changes::restore_name, "Restore a name that was reset"),
        Route::put("/admin/players/{id}/bot", changes::move_to_bots, "Move a player to the bots' boards"),
        Route::delete("/admin/players/{id}/bot", changes::move_back, "Move a player back from the bots' boards"),
        Route::delete("/admin/players/{id}/scores/{replay}", changes::hide_score, "Hide a score"),
        Route::put("/admin/players/{id}/scores/{replay}", changes::restore_score, "Restore a hidden score"),
        Route::delete("/admin/reports/{id}/{replay}", changes::dismiss_report, "Dismiss the reports of a row"),
        Route::delete("/admin/sessions/{code}", changes::end_session, "End a session"),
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
