//! A server in the test's own process, or as a process of its own. Neither touches the user's store.

use super::{Client, PATIENCE, Value, json};
use gridcade::config::Config;
use gridcade::store::Store;
use reqwest::header::HeaderMap;
use rustix::process::{Pid, Signal, kill_process};
use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::ops::Deref;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use tempfile::NamedTempFile;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

#[derive(Clone, Copy)]
pub struct Address(pub SocketAddr);

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Reply {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("not JSON: {}", self.text))
    }
}

impl Address {
    pub async fn request(&self, method: &str, path: &str, headers: &[(&str, &str)]) -> Reply {
        let client = reqwest::Client::builder().no_proxy().timeout(PATIENCE).build().unwrap();
        let request = client.request(method.parse().unwrap(), format!("http://{}{path}", self.0));
        let response = headers
            .iter()
            .fold(request, |request, &(name, value)| request.header(name, value.as_bytes()))
            .send()
            .await
            .unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Reply { status, headers, text: String::from_utf8_lossy(&response.bytes().await.unwrap()).into() }
    }

    /// The JSON of a route that must answer 200.
    pub async fn get(&self, path: &str) -> Value {
        let reply = self.request("GET", path, &[]).await;
        assert_eq!(reply.status, 200, "{path}: {}", reply.text);
        reply.json()
    }

    /// A client that has said `hello` with these fields.
    pub async fn hello(&self, fields: Value) -> Client {
        let mut client = Client::connect(self.0, &[]).await.unwrap();
        client.hello(fields).await;
        client
    }

    pub async fn player(&self, name: &str) -> Client {
        self.hello(json!({"name": name})).await
    }

    /// The same player on a new connection.
    pub async fn again(&self, client: &Client) -> Client {
        self.hello(json!({"token": client.token})).await
    }

    /// One series of `/metrics`, such as `sessions`.
    pub async fn metric(&self, series: &str) -> f64 {
        let text = self.request("GET", "/metrics", &[]).await.text;
        text.lines().find_map(|line| line.strip_prefix(&format!("gridcade_{series} "))?.parse().ok()).unwrap_or(0.0)
    }
}

pub struct Server {
    address: Address,
    shutdown: oneshot::Sender<()>,
    task: JoinHandle<anyhow::Result<()>>,
}

impl Server {
    pub async fn start() -> Server {
        Server::with(Config::default()).await
    }

    pub async fn with(config: Config) -> Server {
        Server::at("memory", config).await
    }

    pub async fn at(store: &str, config: Config) -> Server {
        Server::on(store.parse::<gridcade::store::Location>().unwrap().open().await.unwrap(), config).await
    }

    pub async fn on(store: Arc<dyn Store>, config: Config) -> Server {
        let listener = gridcade::web::listen(([127, 0, 0, 1], 0).into()).unwrap();
        let address = Address(listener.local_addr().unwrap());
        let (shutdown, stopped) = oneshot::channel();
        let server = gridcade::Server::new(listener, store, config, None).await.unwrap();
        Server { address, shutdown, task: tokio::spawn(server.run(async { _ = stopped.await })) }
    }

    pub async fn stop(self) {
        drop(self.shutdown);
        self.task.await.unwrap().unwrap();
    }
}

impl Deref for Server {
    type Target = Address;
    fn deref(&self) -> &Address {
        &self.address
    }
}

/// Killed when dropped.
pub struct Process {
    address: Address,
    child: Child,
    log: NamedTempFile,
    /// The first two lines printed.
    pub banner: String,
}

impl Process {
    /// The binary, with none of the user's settings, on a free port and with no store on disk.
    pub fn command() -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gridcade"));
        command.env_clear().env("GRIDCADE_LISTEN", "127.0.0.1:0").env("GRIDCADE_STORE", "memory");
        command
    }

    pub fn start(args: &[&str]) -> Process {
        Process::spawn(Process::command().args(args))
    }

    pub fn spawn(command: &mut Command) -> Process {
        let log = NamedTempFile::new().unwrap();
        let mut child = command.stdout(Stdio::piped()).stderr(log.reopen().unwrap()).spawn().unwrap();
        let lines: Vec<_> = BufReader::new(child.stdout.take().unwrap()).lines().take(2).map(Result::unwrap).collect();
        let address = lines.first().and_then(|line| line.split("http://").nth(1)?.parse().ok());
        let address = address.unwrap_or_else(|| panic!("it did not start: {}", std::fs::read_to_string(&log).unwrap()));
        Process { address: Address(address), child, log, banner: lines.join("\n") }
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).unwrap();
    }

    pub async fn exit(&mut self, signal: Signal) -> ExitStatus {
        self.signal(signal);
        super::eventually("the process exits", async || self.child.try_wait().unwrap()).await
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }
}

impl Deref for Process {
    type Target = Address;
    fn deref(&self) -> &Address {
        &self.address
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
