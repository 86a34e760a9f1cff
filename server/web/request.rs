//! Reading a request's values forgivingly.

use crate::error::{Error, ErrorCode};
use crate::store::Page;
use crate::words::{quote, tidy, words};
use axum::extract::{FromRequestParts, Path};
use axum::extract::{path::ErrorKind, rejection::PathRejection};
use axum::http::Uri;
use axum::http::request::Parts;
use serde::de::DeserializeOwned;
use std::ops::RangeInclusive;

/// Far past the end of any list.
pub const MAX_OFFSET: usize = u32::MAX as usize;

/// A query string, with names in any letter case. An empty value is no value, as an HTML form means it.
pub fn query<T: DeserializeOwned>(uri: &Uri) -> Result<T, Error> {
    let mut values = serde_json::Map::new();
    let pairs = form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
    for (name, value) in pairs.filter(|(_, value)| !value.trim().is_empty()) {
        if values.insert(tidy(&name), value.into()).is_some() {
            return Err(Error::bad_request(format!("{} is given twice", quote(&name))));
        }
    }
    serde_path_to_error::deserialize(values).map_err(|error| Error::bad_request(error.to_string()))
}

/// A path's parameters, refused as JSON like everything else.
pub struct Segments<T>(pub T);

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Segments<T> {
    type Rejection = Error;
    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Error> {
        let cause = match Path::from_request_parts(parts, state).await {
            Ok(Path(values)) => return Ok(Segments(values)),
            Err(PathRejection::FailedToDeserializePathParams(failure)) => match failure.into_kind() {
                ErrorKind::DeserializeError { message, .. } => message,
                other => other.to_string(),
            },
            Err(other) => other.body_text(),
        };
        Err(ErrorCode::NotFound.because(cause))
    }
}

/// The values `limit` and `offset`. The limit is `usual` unless given, and may be up to `most`.
pub fn page(limit: &Option<String>, offset: &Option<String>, usual: usize, most: usize) -> Result<Page, Error> {
    Ok(Page {
        limit: number("limit", limit, 1..=most)?.unwrap_or(usual),
        offset: number("offset", offset, 0..=MAX_OFFSET)?.unwrap_or(0),
    })
}

/// `None` if it was not given.
pub fn number(name: &str, typed: &Option<String>, allowed: RangeInclusive<usize>) -> Result<Option<usize>, Error> {
    let Some(typed) = typed else { return Ok(None) };
    match tidy(typed).parse() {
        Ok(number) if allowed.contains(&number) => Ok(Some(number)),
        _ => {
            let (min, max) = allowed.into_inner();
            Err(Error::bad_request(format!("{name} must be a whole number from {min} to {max}, not {}", quote(typed))))
        }
    }
}

words! {
    Format, "format" { Json = "json", Csv = "csv" }
}

words! {
    Flag, "value" { True = "true", False = "false" }
}
