//! HTTP and WebSocket: the routes, and what guards them.

mod api;
mod assets;
mod handshake;
mod lan;
mod listener;
mod reply;
mod request;
mod socket;
mod spreadsheet;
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
use axum::routing::get;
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
}

type Shared = State<Arc<App>>;

impl App {
    pub(crate) fn new(hub: Arc<Hub>, config: Config, listening: SocketAddr) -> Arc<App> {
        let accounts = Accounts::new(&config.limits);
        let (first_pages, sockets) = Default::default();
        Arc::new(App { hub, config, listening, assets: Assets::load(), accounts, first_pages, sockets })
    }

    pub(crate) async fn close_sockets(&self) {
        self.sockets.close_all().await;
    }

    fn router(self: &Arc<App>) -> Router {
        let mut reads = api::reads();
        if !self.config.allow_origins.is_empty() {
            let app = self.clone();
            let origins =
                AllowOrigin::predicate(move |origin, _| origin.to_str().is_ok_and(|origin| app.lists_origin(origin)));
            let cors = CorsLayer::new().allow_origin(origins).allow_methods([Method::GET]);
            reads = reads.layer(
                cors.allow_headers([header::AUTHORIZATION, header::IF_NONE_MATCH]).expose_headers([header::ETAG]),
            );
        }
        Router::new()
            .route("/", get(assets::page))
            .route("/assets/{build}/{*path}", get(assets::file))
            .route("/ws", get(socket::upgrade))
            .merge(reads)
            .merge(api::identity())
            .merge(self.config.admin_token.as_ref().map(|_| api::admin(self)).unwrap_or_default())
            .fallback(async || ErrorCode::NotFound.because("there is no such route; /openapi.json lists them"))
            .method_not_allowed_fallback(async || {
                (StatusCode::METHOD_NOT_ALLOWED, Error::bad_request("this route does not take that method; see Allow"))
            })
            .with_state(self.clone())
    }
}
