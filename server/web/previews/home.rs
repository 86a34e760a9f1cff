//! The absolute address of the home page, which a chat needs in order to fetch a preview's picture.

use crate::web::listener::Arrival;
use crate::web::{App, trust};
use axum::http::HeaderMap;
use axum::http::uri::Authority;
use url::Url;

/// Without `--public-url` this is the asker's own word, or their proxy's. So it goes only into their own answer.
pub fn address(app: &App, arrival: &Arrival, headers: &HeaderMap) -> Option<Url> {
    if let Some(url) = &app.config.public_url {
        return Some(url.clone());
    }
    let forwarded = |name| if app.is_proxy(arrival.from) { first_value(headers, name) } else { None };
    let scheme = if forwarded("x-forwarded-proto") == Some("https") { "https" } else { "http" };
    let host: Authority = forwarded("x-forwarded-host").or(trust::text(headers, "host"))?.parse().ok()?;
    let prefix = forwarded("x-forwarded-prefix").unwrap_or_default().trim_end_matches('/');
    let mut url = Url::parse(&format!("{scheme}://{host}")).ok()?;
    url.set_path(&format!("{prefix}/"));
    Some(url)
}

/// Each of a chain of proxies may add a value. The first is the one nearest to the asker.
fn first_value<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let first = trust::text(headers, name)?.split(',').next()?;
    Some(first.trim())
}
