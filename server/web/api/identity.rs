//! A copy of the page's token in a cookie. Safari erases what a script has stored after a week without a visit, but
//! keeps a cookie that the server set.
//!
//! Only the page itself can use these routes. Each needs the `Gridcade-Page` header, which a browser lets another
//! origin send only with leave through CORS, and they are outside CORS whatever `--allow-origin` says.

use crate::error::{Error, ErrorCode};
use crate::ids::Token;
use crate::protocol::Identity;
use crate::runtime::Bearer;
use crate::web::{App, Shared, trust};
use axum::extract::{FromRequestParts, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde::Serialize;
use sha2::{Digest, Sha256};
use std::sync::Arc;
use url::Url;

/// The longest that browsers keep a cookie: 400 days.
const LIFETIME_SECONDS: u32 = 400 * 24 * 60 * 60;

pub fn identity() -> Router<Arc<App>> {
    Router::new().route("/identity/token", get(recover).put(keep).delete(forget))
}

#[derive(Serialize)]
struct Recovered {
    token: String,
    player: Identity,
}

async fn recover(State(app): Shared, cookie: Cookie, headers: HeaderMap) -> Response {
    let uncached = [(header::CACHE_CONTROL, "no-store")];
    let Some(token) = cookie.read(&headers) else {
        return (StatusCode::NO_CONTENT, uncached).into_response();
    };
    let Ok(Bearer { id, .. }) = app.hub.exclusions.bearer(&token) else {
        return (StatusCode::NO_CONTENT, uncached).into_response();
    };
    let player = Identity { id, name: app.hub.person(id).await.name() };
    (uncached, Json(Recovered { token: token.reveal(), player })).into_response()
}

async fn keep(cookie: Cookie, headers: HeaderMap) -> Result<Response, Error> {
    let Some(token) = trust::bearer(&headers) else {
        return Err(ErrorCode::BadToken.because("send Authorization: Bearer TOKEN"));
    };
    let token: Token = token.parse()?;
    Ok(cookie.set(&token.reveal(), LIFETIME_SECONDS))
}

async fn forget(cookie: Cookie) -> Response {
    cookie.set("", 0)
}

/// The cookie of the page that is asking.
struct Cookie {
    name: String,
    secure: bool,
    /// For a frame that is denied storage. The browser keeps one for each site around the frame, apart from the
    /// player's own.
    partitioned: bool,
}

impl Cookie {
    /// A browser shares a host's cookies among its ports, so each page's address has a name of its own.
    fn of(page: &Url) -> Cookie {
        let address = format!("{}{}", page.origin().ascii_serialization(), page.path());
        let hash = const_hex::encode(&Sha256::digest(address)[..6]);
        let secure = page.scheme() == "https";
        // No other subdomain can set a cookie with this prefix, which browsers allow on HTTPS only.
        let prefix = if secure { "__Host-" } else { "" };
        let partitioned = page.query() == Some("partitioned");
        let suffix = if partitioned { "-framed" } else { "" };
        Cookie { name: format!("{prefix}gridcade-{hash}{suffix}"), secure, partitioned }
    }

    fn read(&self, headers: &HeaderMap) -> Option<Token> {
        let mut values = Vec::new();
        for line in headers.get_all(header::COOKIE) {
            for pair in String::from_utf8_lossy(line.as_bytes()).split(';') {
                if let Some((name, value)) = pair.trim().split_once('=')
                    && name == self.name
                {
                    values.push(value.to_owned());
                }
            }
        }
        // We set one at most. Of two, one was planted, and nothing says which.
        let [value] = values.as_slice() else { return None };
        value.parse().ok()
    }

    fn set(&self, value: &str, seconds: u32) -> Response {
        // `__Host-` demands `Path=/`. With no path, the browser sends the cookie only to `identity/` under the page's
        // own prefix, whatever a proxy has made that.
        let path = if self.secure { "; Path=/" } else { "" };
        // `Partitioned` demands `Secure`, which a browser allows on localhost too.
        let secure = if self.secure || self.partitioned { "; Secure" } else { "" };
        let sites = if self.partitioned { "SameSite=None; Partitioned" } else { "SameSite=Strict" };
        let cookie = format!("{}={value}; Max-Age={seconds}; HttpOnly; {sites}{secure}{path}", self.name);
        (StatusCode::NO_CONTENT, [(header::SET_COOKIE, cookie)]).into_response()
    }
}

impl<S: Sync> FromRequestParts<S> for Cookie {
    type Rejection = Error;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Cookie, Error> {
        let address = trust::text(&request.headers, "gridcade-page").unwrap_or_default();
        let Ok(page) = Url::parse(address) else {
            return Err(ErrorCode::Forbidden.because("only the page may ask this, with its address in Gridcade-Page"));
        };
        // This holds even behind a proxy that answers CORS for every route.
        if let Some(origin) = request.headers.get(header::ORIGIN)
            && *origin != page.origin().ascii_serialization()
        {
            return Err(ErrorCode::Forbidden.because("Gridcade-Page is not on the origin that is asking"));
        }
        Ok(Cookie::of(&page))
    }
}
