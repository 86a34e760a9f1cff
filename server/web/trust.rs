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

pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = text(headers, header::AUTHORIZATION.as_str())?.trim().split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

pub fn is_secret(given: Option<&str>, secret: Option<&str>) -> bool {
    given.zip(secret).is_some_and(|(given, secret)| given.as_bytes().ct_eq(secret.as_bytes()).into())
}

impl App {
    pub(super) fn is_proxy(&self, address: IpAddr) -> bool {
        self.config.trusted_proxies.iter().any(|network| network.contains(&address))
    }

    pub(super) fn is_node(&self, headers: &HeaderMap) -> bool {
        is_secret(text(headers, NODE_HEADER), self.hub.store.node_secret())
    }

    /// A node has applied the limits before it forwards. Behind proxies, the client is the last address that a
    /// trusted one reports: anything before that, the client could have written.
    pub(super) fn account_of(&self, arrival: &Arrival, headers: &HeaderMap) -> Account {
        if self.is_node(headers) {
            return Account::default();
        }
        if !self.is_proxy(arrival.from) {
            return arrival.account.clone();
        }
        let lists = headers.get_all("x-forwarded-for").iter().rev().map(|list| list.to_str().unwrap_or_default());
        let parse = |hop: &str| hop.parse().or_else(|_| hop.parse().map(|with_port: SocketAddr| with_port.ip())).ok();
        let mut hops = lists.flat_map(|list| list.rsplit(',')).map(|hop| parse(hop.trim()));
        let mut address = arrival.from;
        while self.is_proxy(address)
            && let Some(Some(hop)) = hops.next()
        {
            address = IpAddr::to_canonical(&hop);
        }
        self.accounts.open(address)
    }

    pub(super) fn lists_origin(&self, origin: &str) -> bool {
        self.config.allow_origins.iter().any(|allowed| allowed == "*" || allowed.eq_ignore_ascii_case(origin))
    }

    /// WebSockets ignore CORS, so without this any site could open sockets from its visitors' browsers.
    pub(super) fn check_origin(&self, arrival: &Arrival, headers: &HeaderMap) -> Result<(), Error> {
        let Some(origin) = headers.get(header::ORIGIN) else { return Ok(()) };
        let origin = origin.to_str().unwrap_or_default();
        let forwarded = text(headers, "x-forwarded-host").filter(|_| self.is_proxy(arrival.from));
        let ours = Url::parse(origin).is_ok_and(|page| {
            let hosts = [text(headers, "host"), forwarded].into_iter().flatten();
            let mut homes = hosts.filter_map(|host| Url::parse(&format!("{}://{host}", page.scheme())).ok());
            homes.any(|home| home.origin() == page.origin())
                || self.config.public_url.as_ref().is_some_and(|url| url.origin() == page.origin())
        });
        if ours || self.lists_origin(origin) {
            return Ok(());
        }
        let remedy = "set --public-url if that is this server behind a proxy, or --allow-origin if it is another site";
        Err(ErrorCode::Forbidden.because(format!("origin {} is not allowed; {remedy}", quote(origin))))
    }
}
