//! `GET /invite`: a link that other people's devices can open, and its QR code.

use crate::error::Error;
use crate::ids::Code;
use crate::web::{Shared, lan_address, reply, request, trust};
use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use qrcode::QrCode;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

/// A longer link makes a QR code that is slow to draw and too dense to scan.
const MAX_URL_BYTES: usize = 256;

#[derive(Deserialize, JsonSchema)]
pub struct Asked {
    /// Without it, the link is to the home page.
    session: Option<Code>,
    /// The address at which the caller sees the page.
    #[schemars(extend("format" = "iri"), pattern("^https?://"), length(max = MAX_URL_BYTES))]
    page: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Invite {
    url: String,
    reachable: bool,
    qr: Vec<String>,
}

pub async fn invite(State(app): Shared, uri: Uri, headers: HeaderMap) -> Result<Response, Error> {
    let asked: Asked = request::query(&uri)?;
    let page =
        asked.page.unwrap_or_else(|| format!("http://{}/", trust::text(&headers, "host").unwrap_or("localhost")));
    let page = Url::parse(&page)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https") && url.as_str().len() <= MAX_URL_BYTES);
    let page = page.ok_or_else(|| {
        Error::bad_request(format!("page must be an http or https URL of at most {MAX_URL_BYTES} bytes"))
    })?;
    let lan = || Url::parse(&format!("http://{}/", lan_address(app.listening)?)).ok();
    let mut url = app.config.public_url.clone().or_else(|| is_local(&page).then(lan).flatten()).unwrap_or(page);
    url.set_fragment(asked.session.map(|code| format!("/join/{}", code.as_str())).as_deref());
    let qr =
        QrCode::new(url.as_str()).map_err(|error| Error::bad_request(format!("the link makes no QR code: {error}")))?;
    let modules = qr.to_colors();
    let qr = modules.chunks(qr.width()).map(|row| row.iter().map(|module| module.select('1', '0')).collect());
    Ok(reply::json(&headers, &Invite { reachable: !is_local(&url), url: url.into(), qr: qr.collect() }))
}

fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        None => true,
    }
}
