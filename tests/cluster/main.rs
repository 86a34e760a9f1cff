//! Real nodes that share a real `valkey-server`.

#[path = "../support/mod.rs"]
mod support;

#[path = "../process/contract.rs"]
mod contract;
mod crowd;
#[path = "../process/daily.rs"]
mod daily;
mod daily_nodes;
mod erasure;
mod failures;
mod link;
mod migration;
mod service;
mod store;

use gridcade::store::Store;
use std::net::SocketAddr;
use std::process::Command;
use std::sync::Arc;
use support::programs::{Program, free_address};
use support::{Process, eventually, recovery::ADMIN_TOKEN};
use tempfile::TempDir;

/// A Valkey, and the folder that it keeps its data in.
struct Place {
    server: Option<Program>,
    address: SocketAddr,
    folder: TempDir,
}

impl Place {
    async fn new() -> Place {
        let mut place = Place::stopped();
        place.start("").await;
        place
    }

    fn stopped() -> Place {
        Place { server: None, address: free_address(), folder: TempDir::new().unwrap() }
    }

    /// Kills any that is running.
    async fn start(&mut self, settings: &str) {
        self.server = None;
        let (ip, port) = (self.address.ip(), self.address.port());
        let args = format!("--bind {ip} --port {port} --appendonly yes --appendfsync always {settings}");
        let mut command = Command::new("valkey-server");
        command.args(args.split_whitespace()).current_dir(&self.folder);
        self.server = Some(Program::serve(&mut command, self.address).await);
    }

    fn url(&self) -> String {
        format!("redis://{}", self.address)
    }

    fn execute(&self, command: redis::Cmd) {
        command.exec(&mut redis::Client::open(self.url()).unwrap()).unwrap();
    }

    fn command(&self) -> Command {
        let mut command = Process::command();
        command.env("GRIDCADE_LISTEN", free_address().to_string()).env("GRIDCADE_STORE", self.url());
        command.env("GRIDCADE_ADMIN_TOKEN", ADMIN_TOKEN);
        command
    }

    fn nodes<const COUNT: usize>(&self) -> [Process; COUNT] {
        std::array::from_fn(|_| Process::spawn(&mut self.command()))
    }

    async fn open(&self) -> Arc<dyn Store> {
        gridcade::store::Location::Valkey(self.url().parse().unwrap()).open().await.unwrap()
    }
}

/// The live list, once it has this many sessions.
async fn await_sessions(node: &Process, count: usize) -> support::Value {
    eventually("the live list", async || Some(node.get("/sessions").await).filter(|list| list["total"] == count)).await
}
