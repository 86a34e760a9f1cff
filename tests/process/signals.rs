//! Closing the terminal.

use crate::Place;
use crate::support::*;
use rustix::process::Signal;
use std::process::Command;

/// The server, started through `env` with a setting for SIGHUP, whatever the setting of the tests is.
fn serve_with(place: &Place, wrapper: &[&str]) -> Process {
    let mut command = Command::new("env");
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).arg("--default-signal=HUP").args(wrapper);
    Process::spawn(command.args([env!("CARGO_BIN_EXE_gridcade"), "--listen", "127.0.0.1:0", "--store", &place.file]))
}

#[tokio::test]
async fn closing_the_terminal_saves_the_last_move() {
    let place = Place::new().await;
    let mut server = serve_with(&place, &[]);
    let mut ada = server.player("Ada").await;
    ada.begin("2048", "classic", json!({})).await;
    ada.slide_until(20).await;
    assert!(server.exit(Signal::HUP).await.success());
    assert_eq!(ada.close_code().await, 1012);
    assert_eq!(place.serve().rejoin(&ada).await.mirror.state(), ada.mirror.state());
}

#[tokio::test]
async fn under_nohup_the_server_outlives_its_terminal() {
    let place = Place::new().await;
    let mut server = serve_with(&place, &["nohup"]);
    let mut ada = server.player("Ada").await;
    server.signal(Signal::HUP);
    assert_eq!(ada.earn(20).await["stored"], true);
    server.await_scores(1).await;
    assert!(server.exit(Signal::TERM).await.success());
}
