//! Whom to believe: proxies, other nodes, and the origins of pages.

use super::App;
use super::listener::Arrival;
use crate::accounts::Account;
use crate::error::{Error, ErrorCode};
use crate::words::quote;
use axum::http::{HeaderMap, header};
use std::net::{IpAddr, SocketAddr};
use subtle::ConstantTimeEq;
use url::Url;

/// Carries the store's node secret on a forwarded socket.
pub const NODE_HEADER: &str = "x-gridcade-node";

pub fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    str::from_utf8(headers.get(name)?.as_bytes()).ok()
}

/// Not `headers::Bearer`, which takes only ASCII: an admin token may be in any script.
pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = text(headers, header::AUTHORIZATION.as_str())?.trim().split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

pub fn is_secret(given: Option<&str>, secret: Option<&str>) -> bool {
    let (Some(given), Some(secret)) = (given, secret) else { return false };
    given.as_bytes().ct_eq(secret.as_bytes()).into()
}

/// One entry of `X-Forwarded-For`, to which some proxies add a port.
fn forwarded_address(entry: &str) -> Option<IpAddr> {
    let entry = entry.trim();
    let address = entry.parse().ok().or_else(|| Some(entry.parse::<SocketAddr>().ok()?.ip()))?;
    Some(IpAddr::to_canonical(&address))
}

/// Whether the page was loaded from this value of a `Host` header.
fn is_from_host(page: &Url, host: Option<&str>) -> bool {
    let Some(host) = host else { return false };
    Url::parse(&format!("{}://{host}", page.scheme())).is_ok_and(|home| home.origin() == page.origin())
}

impl App {
    pub(super) fn is_proxy(&self, address: IpAddr) -> bool {
        self.config.trusted_proxies.iter().any(|network| network.contains(&address))
    }

    pub(super) fn is_node(&self, headers: &HeaderMap) -> bool {
        self.hub.is_shared() && is_secret(text(headers, NODE_HEADER), self.hub.store.node_secret())
    }

    /// A node has applied the limits before it forwards.
    pub(super) fn account_of(&self, arrival: &Arrival, headers: &HeaderMap) -> Account {
        if self.is_node(headers) {
            return Account::default();
        }
        if !self.is_proxy(arrival.from) {
            return arrival.account.clone();
        }
        self.accounts.open(self.address_of(arrival, headers))
    }

    /// Behind proxies, this is the last address that a trusted one reports. The asker could have written any before it.
    fn address_of(&self, arrival: &Arrival, headers: &HeaderMap) -> IpAddr {
        let mut address = arrival.from;
        for line in headers.get_all("x-forwarded-for").iter().rev() {
            for entry in line.to_str().unwrap_or_default().rsplit(',') {
                match forwarded_address(entry) {
                    Some(reported) if self.is_proxy(address) => address = reported,
                    _ => return address,
                }
            }
        }
        address
    }

    pub(super) fn lists_origin(&self, origin: &str) -> bool {
        self.config.allow_origins.iter().any(|allowed| allowed == "*" || allowed.eq_ignore_ascii_case(origin))
    }

    /// WebSockets ignore CORS, so without this any site could open sockets from the browsers of its readers.
    pub(super) fn check_origin(&self, arrival: &Arrival, headers: &HeaderMap) -> Result<(), Error> {
        let Some(origin) = headers.get(header::ORIGIN) else { return Ok(()) };
        let origin = origin.to_str().unwrap_or_default();
        let forwarded = text(headers, "x-forwarded-host").filter(|_| self.is_proxy(arrival.from));
        let ours = Url::parse(origin).is_ok_and(|page| {
            is_from_host(&page, text(headers, "host"))
                || is_from_host(&page, forwarded)
                || self.config.public_url.as_ref().is_some_and(|url| url.origin() == page.origin())
        });
        if ours || self.lists_origin(origin) {
            return Ok(());
        }
        let remedy = "set --public-url if that is this server behind a proxy, or --allow-origin if it is another site";
        Err(ErrorCode::Forbidden.because(format!("origin {} is not allowed; {remedy}", quote(origin))))
    }
}
