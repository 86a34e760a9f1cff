//! HTTP and WebSocket: the routes, and what guards them.

mod admission;
mod api;
mod assets;
mod cast;
mod comments;
mod handshake;
mod lan;
mod link;
mod listener;
mod overview;
mod previews;
mod replay_lookup;
mod reply;
mod request;
mod session_handle;
mod socket;
mod spreadsheet;
mod stream;
mod trust;

pub use lan::{in_container, lan_address};
pub use listener::{listen, serve};

use crate::accounts::Accounts;
use crate::config::Config;
use crate::error::{Error, ErrorCode};
use crate::runtime::Hub;
use assets::Assets;
use axum::Router;
use axum::extract::State;
use axum::http::{Method, StatusCode, header};
use axum::middleware::from_fn_with_state;
use axum::routing::get;
use link::Links;
use socket::Sockets;
use std::net::SocketAddr;
use std::sync::Arc;
use tower_http::cors::{AllowOrigin, CorsLayer};

pub struct App {
    hub: Arc<Hub>,
    config: Config,
    listening: SocketAddr,
    assets: Assets,
    accounts: Accounts,
    first_pages: api::FirstPages,
    sockets: Sockets,
    links: Links,
}

type Shared = State<Arc<App>>;

impl App {
    pub(crate) fn new(hub: Arc<Hub>, config: Config, listening: SocketAddr) -> Arc<App> {
        Arc::new(App {
            accounts: Accounts::new(&config.limits),
            assets: Assets::load(),
            first_pages: api::FirstPages::default(),
            sockets: Sockets::default(),
            links: Links::default(),
            hub,
            config,
            listening,
        })
    }

    pub(crate) async fn close_sockets(&self) {
        tokio::join!(self.sockets.close_all(), self.links.close_all());
    }

    /// Never returns.
    pub(crate) async fn close_excluded_sockets(&self) {
        self.sockets.close_the_excluded(&self.hub).await;
    }

    fn router(self: &Arc<App>) -> Router {
        let mut reads = api::router(api::reads());
        if !self.config.allow_origins.is_empty() {
            reads = reads.layer(self.clone().cors());
        }
        let mut router = Router::new()
            .route("/", get(assets::page))
            .route("/assets/{build}/{*path}", get(assets::file))
            .route("/ws", get(socket::upgrade))
            .route("/link", get(link::accept))
            .merge(previews::routes())
            .merge(reads)
            .merge(api::router(api::writes()))
            .merge(api::identity());
        if self.config.admin_token.is_some() {
            let authorize = from_fn_with_state(self.clone(), api::authorize);
            router = router.merge(api::router(api::operators()).route_layer(authorize));
        }
        router.fallback(no_such_route).method_not_allowed_fallback(wrong_method).with_state(self.clone())
    }

    fn cors(self: Arc<App>) -> CorsLayer {
        let origins =
            AllowOrigin::predicate(move |origin, _| origin.to_str().is_ok_and(|origin| self.lists_origin(origin)));
        CorsLayer::new()
            .allow_origin(origins)
            .allow_methods([Method::GET])
            .allow_headers([header::AUTHORIZATION, header::IF_NONE_MATCH])
            .expose_headers([header::ETAG])
    }
}

async fn no_such_route() -> Error {
    ErrorCode::NotFound.because("there is no such route; /openapi.json lists them")
}

async fn wrong_method() -> (StatusCode, Error) {
    (StatusCode::METHOD_NOT_ALLOWED, Error::bad_request("this route does not take that method; see Allow"))
}
