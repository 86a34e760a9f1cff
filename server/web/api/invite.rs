//! `GET /invite`: a link that other people's devices can open, and its QR code.

use crate::error::Error;
use crate::ids::Code;
use crate::web::admission::Asker;
use crate::web::lan::{LanAddress, in_container, lan_addresses};
use crate::web::{Shared, reply, request, trust};
use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use qrcode::QrCode;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use tokio::sync::Mutex;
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
    /// Which of `addresses` to use. One that the machine no longer has is ignored.
    address: Option<IpAddr>,
}

#[derive(Serialize, JsonSchema)]
pub struct Invite {
    url: String,
    reachable: bool,
    /// Why the link is not reachable.
    obstacle: Option<Obstacle>,
    /// The server's addresses, the likeliest first. Only a caller on its own machine is told them.
    addresses: Vec<LanAddress>,
    qr: Vec<String>,
}

/// Why only this machine can open a link.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Obstacle {
    /// The server was started without `--lan`.
    Local,
    /// The machine is on no network.
    Offline,
    /// The server is in a container, and cannot see the address of the machine around it.
    Container,
}

pub async fn invite(
    State(app): Shared,
    Asker { arrival, .. }: Asker,
    uri: Uri,
    headers: HeaderMap,
) -> Result<Response, Error> {
    let asked: Asked = request::query(&uri)?;
    let page = page_url(asked.page, &headers)?;
    // A connection from a machine to its own address comes from that address.
    let from_this_machine = arrival.from.is_loopback() || Some(arrival.from) == ip_of(&page);
    let from_this_machine = from_this_machine && !headers.contains_key("x-forwarded-for");

    let mut addresses = Vec::new();
    if app.config.public_url.is_none() && (is_local(&page) || from_this_machine) {
        addresses = addresses_for(&page, app.listening.ip()).await;
    }
    let mut url = match choose(&addresses, asked.address, &page) {
        Some(address) => home_page(SocketAddr::new(address, app.listening.port())),
        None => app.config.public_url.clone().unwrap_or(page),
    };
    if let Some(code) = asked.session {
        url.set_fragment(Some(&format!("/join/{}", code.as_str())));
    }
    if !from_this_machine {
        addresses.clear();
    }
    let obstacle = is_local(&url).then(|| obstacle(app.listening.ip()));
    let qr = qr_rows(&url)?;
    Ok(reply::json(&headers, &Invite { url: url.into(), reachable: obstacle.is_none(), obstacle, addresses, qr }))
}

fn page_url(given: Option<String>, headers: &HeaderMap) -> Result<Url, Error> {
    let page = given.unwrap_or_else(|| format!("http://{}/", trust::text(headers, "host").unwrap_or("localhost")));
    match Url::parse(&page) {
        Ok(mut url) if matches!(url.scheme(), "http" | "https") && url.as_str().len() <= MAX_URL_BYTES => {
            url.set_fragment(None);
            Ok(url)
        }
        _ => Err(Error::bad_request(format!("page must be an http or https URL of at most {MAX_URL_BYTES} bytes"))),
    }
}

/// The addresses that could stand in for the page's. There are none for a page that has a name, such as a proxy's.
async fn addresses_for(page: &Url, listening: IpAddr) -> Vec<LanAddress> {
    // Anyone can ask, and each listing takes a thread.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::const_new(());
    let _turn = ONE_AT_A_TIME.lock().await;
    // Windows can take tens of milliseconds to list its adapters.
    let listing = tokio::task::spawn_blocking(move || if in_container() { vec![] } else { lan_addresses(listening) });
    let addresses = listing.await.unwrap_or_default();
    let page_is_here = is_local(page) || addresses.iter().any(|lan| Some(lan.address) == ip_of(page));
    if page_is_here { addresses } else { Vec::new() }
}

/// The address to put in the link, unless the page's own will do.
fn choose(addresses: &[LanAddress], wanted: Option<IpAddr>, page: &Url) -> Option<IpAddr> {
    if addresses.iter().any(|lan| Some(lan.address) == wanted) {
        wanted
    } else if is_local(page) {
        addresses.first().map(|likeliest| likeliest.address)
    } else {
        None
    }
}

fn home_page(address: SocketAddr) -> Url {
    Url::parse(&format!("http://{address}/")).expect("an address and a port make a URL")
}

fn obstacle(listening: IpAddr) -> Obstacle {
    if listening.is_loopback() {
        Obstacle::Local
    } else if in_container() {
        Obstacle::Container
    } else {
        Obstacle::Offline
    }
}

fn ip_of(url: &Url) -> Option<IpAddr> {
    match url.host()? {
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(address.into()),
        Host::Domain(name) if name == "localhost" || name.ends_with(".localhost") => Some(Ipv4Addr::LOCALHOST.into()),
        Host::Domain(_) => None,
    }
}

fn is_local(url: &Url) -> bool {
    ip_of(url).is_some_and(|address| address.is_loopback() || address.is_unspecified())
}

/// Rows of `1` for a dark module and `0` for a light one.
fn qr_rows(url: &Url) -> Result<Vec<String>, Error> {
    let qr =
        QrCode::new(url.as_str()).map_err(|error| Error::bad_request(format!("the link makes no QR code: {error}")))?;
    let picture = qr.render().quiet_zone(false).dark_color('1').light_color('0').build();
    Ok(picture.lines().map(String::from).collect())
}
