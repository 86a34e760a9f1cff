//! `GET /healthz` and `GET /metrics`.

use crate::error::{Error, ErrorCode};
use crate::web::Shared;
use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub struct Health {
    status: &'static str,
}

pub async fn health(State(app): Shared) -> Result<Json<Health>, Error> {
    if app.hub.queue.is_failing() {
        return Err(ErrorCode::Unavailable.because("the store is failing; play goes on, and results wait in memory"));
    }
    Ok(Json(Health { status: "ok" }))
}

pub async fn metrics(State(app): Shared) -> impl IntoResponse {
    let hub = &app.hub;
    let text = hub.metrics.render(&[
        ("connections", "Open connections, HTTP and WebSocket", app.accounts.connections()),
        ("sockets", "Open WebSockets", app.sockets.count()),
        ("links", "Open links to and from other nodes", app.links.count()),
        ("sessions", "Sessions in memory", hub.session_count()),
        ("names", "Players whose names are in memory", hub.names.count()),
        (
            "store_backlog",
            "Writes that wait for the store",
            hub.queue.backlog() + hub.metrics.committing.get() as usize,
        ),
        ("store_failing", "1 while the store is failing", hub.queue.is_failing().into()),
    ]);
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], text)
}
