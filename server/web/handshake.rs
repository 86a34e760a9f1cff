//! Judging a request for a WebSocket.

use crate::error::Error;
use axum::body::Body;
use axum::extract::Request;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;

/// The answer that switches to the WebSocket protocol.
pub fn accept(request: &Request) -> Result<Response, BadHandshake> {
    create_response_with_body(request, Body::empty).map_err(|error| BadHandshake(error.to_string()))
}

/// What is wrong with it.
pub struct BadHandshake(String);

impl IntoResponse for BadHandshake {
    fn into_response(self) -> Response {
        let BadHandshake(cause) = self;
        let needed = "this route needs a WebSocket upgrade, version 13, which a proxy must pass on";
        ([(header::SEC_WEBSOCKET_VERSION, "13")], Error::bad_request(format!("{needed}: {cause}"))).into_response()
    }
}
