//! The deployments that we describe, run from their own text with real programs. No container is started.

#[path = "../support/mod.rs"]
mod support;

mod compose;
mod proxy;

use std::net::SocketAddr;
use std::path::Path;
use std::process::Command;
use support::{programs::*, *};

/// Replaces something that must be there.
fn swap(text: &str, from: &str, to: impl ToString) -> String {
    assert!(text.contains(from), "no {from} in {text}");
    text.replace(from, &to.to_string())
}

/// Caddy, on one loopback address alone, and asking nobody for a certificate.
async fn caddy(folder: &Path, address: SocketAddr, sites: &str) -> Program {
    let own = format!("{{\nadmin off\nauto_https off\nocsp_stapling off\ndefault_bind {}\n}}\n", address.ip());
    std::fs::write(folder.join("Caddyfile"), own + sites).unwrap();
    let mut command = Command::new("caddy");
    command
        .arg("run")
        .current_dir(folder)
        .envs(["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"].map(|name| (name, folder)));
    Program::serve(&mut command, address).await
}

#[tokio::test]
async fn promtool_accepts_the_metrics() {
    let server = Server::start().await;
    let mut ada = server.player("Ada").await;
    ada.ask(json!({"type": "start"}), "error").await;
    ada.begin("snake", "classic", json!({})).await;
    ada.expect("diff").await;
    let metrics = server.request("GET", "/metrics", &[]).await.text;
    assert!(metrics.contains("gridcade_refusals_total{"), "{metrics}");
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, metrics).unwrap();
    succeeds(Command::new("promtool").args(["check", "metrics"]).stdin(file.reopen().unwrap())).await;
}
