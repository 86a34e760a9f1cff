//! The operator's routes. Each change is in the store, so it reaches every node and outlasts a restart.

pub mod changes;
pub mod lists;
pub mod nodes;
pub mod rows;

use crate::error::{Error, ErrorCode};
use crate::store::Write;
use crate::web::{App, Shared, trust};
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;

pub async fn authorize(State(app): Shared, request: Request, next: Next) -> Result<Response, Error> {
    if !trust::is_secret(trust::bearer(request.headers()), app.config.admin_token.as_deref()) {
        return Err(ErrorCode::BadToken.because("send Authorization: Bearer and the value of --admin-token"));
    }
    let mut response = next.run(request).await;
    // The answers hold private codes, and names that may yet be erased.
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    Ok(response)
}

pub(super) async fn commit(app: &App, writes: Vec<Write>) -> Result<StatusCode, Error> {
    app.hub.commit(writes).await?;
    Ok(StatusCode::NO_CONTENT)
}
