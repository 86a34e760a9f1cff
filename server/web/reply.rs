//! Writing answers: errors, and bodies under an ETag.

use crate::error::{Error, ErrorCode};
use axum::Json;
use axum::body::Bytes;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use headers::{ETag, HeaderMapExt, IfNoneMatch};
use serde::Serialize;
use std::hash::BuildHasher;

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let status = match self.code {
            ErrorCode::BadToken => StatusCode::UNAUTHORIZED,
            ErrorCode::Forbidden | ErrorCode::Barred | ErrorCode::Sealed => StatusCode::FORBIDDEN,
            ErrorCode::NoSuchSession | ErrorCode::NotFound => StatusCode::NOT_FOUND,
            ErrorCode::RateLimited => StatusCode::TOO_MANY_REQUESTS,
            ErrorCode::ServerFull | ErrorCode::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::BAD_REQUEST,
        };
        let advice = match status {
            StatusCode::UNAUTHORIZED => Some([(header::WWW_AUTHENTICATE, "Bearer")]),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => Some([(header::RETRY_AFTER, "1")]),
            _ => None,
        };
        (status, advice, axum::Extension(self.code), Json(self)).into_response()
    }
}

pub fn etag(version: impl std::fmt::Display) -> ETag {
    format!("W/\"{version}\"").parse().expect("a version is hex digits")
}

/// `response` under an ETag, or an empty 304 if the asker has it already.
pub fn tagged(request: &HeaderMap, tag: ETag, response: impl IntoResponse) -> Response {
    let unchanged = request.typed_get::<IfNoneMatch>().is_some_and(|held| !held.precondition_passes(&tag));
    let mut response = if unchanged { StatusCode::NOT_MODIFIED.into_response() } else { response.into_response() };
    response.headers_mut().typed_insert(tag);
    response
}

/// A body that can be sent any number of times. Its tag is a hash of it, and so the same on every node.
#[derive(Clone)]
pub struct Document {
    kind: &'static str,
    tag: ETag,
    body: Bytes,
}

impl Document {
    pub fn new(kind: &'static str, body: Vec<u8>) -> Document {
        let hash = foldhash::quality::FixedState::default().hash_one(&body);
        Document { kind, tag: etag(format_args!("{hash:x}")), body: body.into() }
    }

    pub fn json(value: &impl Serialize) -> Document {
        let mut body = Vec::with_capacity(4096);
        serde_json::to_writer(&mut body, value).expect("an answer is plain data");
        Document::new("application/json", body)
    }

    pub fn answer(self, request: &HeaderMap) -> Response {
        let mut response = Response::new(axum::body::Body::from(self.body));
        response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(self.kind));
        let mut response = tagged(request, self.tag, response);
        response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-cache"));
        response
    }
}

pub fn json(request: &HeaderMap, value: &impl Serialize) -> Response {
    Document::json(value).answer(request)
}
