//! `GET /games`.

use crate::engine::GameKind;
use crate::games::GAMES;
use crate::web::reply::Document;
use axum::http::HeaderMap;
use axum::response::Response;
use schemars::JsonSchema;
use serde::Serialize;
use std::sync::LazyLock;

#[derive(Serialize, JsonSchema)]
pub struct Games {
    games: Vec<Game>,
}

#[derive(Serialize, JsonSchema)]
struct Game {
    #[serde(flatten)]
    kind: &'static GameKind,
    /// It has built-in opponents.
    opponents: bool,
}

pub async fn list(headers: HeaderMap) -> Response {
    static LIST: LazyLock<Document> = LazyLock::new(|| {
        let games = GAMES.iter().map(|&kind| Game { kind, opponents: kind.has_opponents() });
        Document::json(&Games { games: games.collect() })
    });
    LIST.clone().answer(&headers)
}
