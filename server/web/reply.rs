//! Reading a request's values forgivingly, and writing JSON, CSV and errors.

use crate::error::{Error, ErrorCode};
use crate::words::{quote, tidy, words};
use axum::Json;
use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use regex::Regex;
use serde::{Serialize, de::DeserializeOwned};
use std::hash::BuildHasher;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let status = match self.code {
            ErrorCode::BadToken => StatusCode::UNAUTHORIZED,
            ErrorCode::Forbidden => StatusCode::FORBIDDEN,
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

/// A query string, with names in any letter case. An empty value is no value, as an HTML form means it.
pub struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Error;
    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Error> {
        let mut values = serde_json::Map::new();
        let pairs = form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        for (name, value) in pairs.filter(|(_, value)| !value.trim().is_empty()) {
            if values.insert(tidy(&name), value.into()).is_some() {
                return Err(Error::bad_request(format!("{} is given twice", quote(&name))));
            }
        }
        serde_path_to_error::deserialize(values).map(Query).map_err(|error| Error::bad_request(error.to_string()))
    }
}

/// A path's parameters, refused as JSON like everything else.
pub struct Segments<T>(pub T);

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Segments<T> {
    type Rejection = Error;
    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Error> {
        let path = Path::from_request_parts(parts, state).await;
        path.map(|path| Segments(path.0)).map_err(|rejection| ErrorCode::NotFound.because(rejection.body_text()))
    }
}

pub fn number(
    name: &str,
    typed: &Option<String>,
    default: usize,
    allowed: RangeInclusive<usize>,
) -> Result<usize, Error> {
    let Some(typed) = typed else { return Ok(default) };
    tidy(typed).parse().ok().filter(|number| allowed.contains(number)).ok_or_else(|| {
        let (min, max) = allowed.into_inner();
        Error::bad_request(format!("{name} must be a whole number from {min} to {max}, not {}", quote(typed)))
    })
}

words! {
    Format, "format" { Json = "json", Csv = "csv" }
}

words! {
    Flag, "value" { True = "true", False = "false" }
}

/// `response` under an ETag, or an empty 304 if the client has it already.
pub fn tagged(request: &HeaderMap, tag: &str, response: impl IntoResponse) -> Response {
    let tag = format!("W/\"{tag}\"");
    let mut held = request.get_all(header::IF_NONE_MATCH).iter().filter_map(|list| list.to_str().ok());
    if held.any(|list| list.contains(&tag[2..]) || list == "*") {
        return (StatusCode::NOT_MODIFIED, [(header::ETAG, tag)]).into_response();
    }
    ([(header::ETAG, tag)], response).into_response()
}

/// The tag is a hash of the body, so it is the same on every node.
fn fresh(request: &HeaderMap, kind: &'static str, body: Vec<u8>) -> Response {
    let tag = format!("{:x}", foldhash::quality::FixedState::default().hash_one(&body));
    let kind = [(header::CONTENT_TYPE, header::HeaderValue::from_static(kind))];
    ([(header::CACHE_CONTROL, header::HeaderValue::from_static("no-cache"))], tagged(request, &tag, (kind, body)))
        .into_response()
}

pub fn json(request: &HeaderMap, value: &impl Serialize) -> Response {
    let mut body = Vec::with_capacity(4096);
    serde_json::to_writer(&mut body, value).expect("an answer is plain data");
    fresh(request, "application/json", body)
}

/// With a byte-order mark, without which Excel misreads every name that is not ASCII.
pub fn csv(request: &HeaderMap, file: &str, columns: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Response {
    let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::from("\u{FEFF}"));
    writer.write_record(columns).expect("writing to memory cannot fail");
    rows.for_each(|row| writer.write_record(row).expect("each row has every column"));
    let body = writer.into_inner().expect("writing to memory cannot fail");
    let attachment = [(header::CONTENT_DISPOSITION, format!("attachment; filename=\"{file}.csv\""))];
    (attachment, fresh(request, "text/csv; charset=utf-8", body)).into_response()
}

/// Text that a spreadsheet will keep as text. It would run `=1+1`, and convert `007`, `TRUE` or `Mar 1`.
pub fn cell(text: &str) -> String {
    const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let plain = tidy(text);
    let has_digit = plain.contains(|c: char| c.is_ascii_digit());
    let dated = has_digit && MONTHS.iter().any(|month| plain.starts_with(month));
    let numeric = has_digit && !plain.starts_with(char::is_alphabetic);
    let formula = plain.starts_with(['=', '+', '-', '@', '#', '\'']) || plain == "true" || plain == "false";
    // Where the list separator is `;`, a spreadsheet starts a new cell after each one.
    static SPLIT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#";([\s"]*[=+\-@])"#).expect("a valid pattern"));
    let text = SPLIT.replace_all(text, ";'$1").into_owned();
    if dated || numeric || formula { format!("'{text}") } else { text }
}

/// Now and then an id is all digits, or digits around an `e`.
pub fn id_cell(id: crate::ids::Id) -> String {
    let id = id.to_string();
    if id.parse::<f64>().is_ok() { format!("'{id}") } else { id }
}
