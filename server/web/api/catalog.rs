//! `GET /games`.

use crate::engine::GameKind;
use crate::games::GAMES;
use crate::web::assets::{accepts_gzip, compress};
use crate::web::reply::Document;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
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

/// It is part of the page's first load, and so is compressed like the page's files.
pub async fn list(headers: HeaderMap) -> Response {
    static PLAIN: LazyLock<Document> = LazyLock::new(|| Document::new("application/json", json()));
    static GZIPPED: LazyLock<Document> = LazyLock::new(|| Document::new("application/json", compress(&json()).into()));
    let varies = [(header::VARY, "accept-encoding")];
    if accepts_gzip(&headers) {
        (varies, [(header::CONTENT_ENCODING, "gzip")], GZIPPED.clone().answer(&headers)).into_response()
    } else {
        (varies, PLAIN.clone().answer(&headers)).into_response()
    }
}

fn json() -> Vec<u8> {
    let games = GAMES.iter().map(|&kind| Game { kind, opponents: kind.has_opponents() });
    serde_json::to_vec(&Games { games: games.collect() }).expect("the games are plain data")
}
