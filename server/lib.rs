//! gridcade: a multiplayer server for grid games. `docs/architecture.md` is the map of these modules.

mod access;
pub mod accounts;
pub mod config;
pub mod day;
pub mod engine;
pub mod error;
pub mod games;
pub mod ids;
mod json;
pub mod names;
mod packed;
pub mod people;
pub mod protocol;
mod runtime;
pub mod scores;
mod search;
pub mod session;
pub mod store;
pub mod web;
mod words;

use config::Config;
use runtime::{Hub, Upkeep};
use std::net::SocketAddr;
use std::sync::Arc;
use store::Store;
use tokio::net::TcpListener;
use web::App;

/// A server that has loaded its store, and is ready to serve.
pub struct Server {
    listener: TcpListener,
    app: Arc<App>,
    upkeep: Upkeep,
}

impl Server {
    /// `advertise` is where other nodes reach this one, if not at the listener's own address.
    pub async fn new(
        listener: TcpListener,
        store: Arc<dyn Store>,
        config: Config,
        advertise: Option<String>,
    ) -> anyhow::Result<Server> {
        let listening: SocketAddr = listener.local_addr()?;
        let hub = Hub::new(config.limits.clone(), store);
        hub.names.set_rule(config.names);
        let advertise = advertise.unwrap_or_else(|| web::lan_address(listening).unwrap_or(listening).to_string());
        let upkeep = Upkeep::start(hub.clone(), advertise, config.keep).await?;
        Ok(Server { listener, app: App::new(hub, config, listening), upkeep })
    }

    /// Serves until `shutdown`. Then stores everything, and only then tells the sockets to come back.
    pub async fn run(self, shutdown: impl Future<Output = ()>) -> anyhow::Result<()> {
        tokio::select! {
            () = web::serve(self.listener, self.app.clone()) => {}
            () = self.app.close_excluded_sockets() => {}
            () = shutdown => {}
        }
        let stored = self.upkeep.stop().await;
        self.app.close_sockets().await;
        stored
    }
}
