//! The HTTP routes. `docs/http.md` describes them for clients.

mod admin;
mod catalog;
mod identity;
mod invite;
mod operating;
mod players;
mod replays;
mod schema;
mod scores;
mod selection;
mod sessions;

pub use admin::admin;
pub use identity::identity;
pub use scores::FirstPages;

use super::App;
use super::reply::json;
use axum::Router;
use axum::http::HeaderMap;
use axum::routing::get;
use std::sync::Arc;

pub fn reads() -> Router<Arc<App>> {
    Router::new()
        .route("/scores", get(scores::boards))
        .route("/sessions", get(sessions::list))
        .route("/sessions/{code}/standings", get(sessions::standings))
        .route("/games", get(catalog::list))
        .route("/invite", get(invite::invite))
        .route("/players/{id}", get(players::profile))
        .route("/me", get(players::me))
        .route("/replays/{id}", get(replays::replay))
        .route("/healthz", get(operating::health))
        .route("/metrics", get(operating::metrics))
        .route("/openapi.json", get(async |headers: HeaderMap| json(&headers, &*schema::OPENAPI)))
        .route("/schema.json", get(async |headers: HeaderMap| json(&headers, &*schema::MESSAGES)))
}
