//! A disk that takes no writes, a store that is slow, and records that are damaged.

use crate::Place;
use crate::support::{programs::*, *};
use rustix::process::Signal;
use std::fs;
use std::process::Command;

/// The binary, unable to write more than the first kilobyte or so of any file. Permissions would not stop root.
fn on_a_full_disk(place: &Place, args: &[&str]) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", r#"trap '' XFSZ; ulimit -f 2; exec "$@""#, "sh", env!("CARGO_BIN_EXE_gridcade")]).args(args);
    command.env_clear().env("GRIDCADE_STORE", &place.file).env("GRIDCADE_LISTEN", "127.0.0.1:0");
    command.env("GRIDCADE_LOG", "warn");
    command
}

fn execute(place: &Place, sql: &str) {
    rusqlite::Connection::open(&place.file).unwrap().execute_batch(sql).unwrap();
}

#[tokio::test]
async fn a_sound_store_on_a_disk_that_takes_no_writes_is_not_called_corrupt() {
    let current = Place::new().await;
    let mut server = current.serve();
    server.player("Ada").await.earn(4).await;
    assert!(server.exit(Signal::TERM).await.success());
    let released = Place::new().await;
    fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/golden/format-1/store.db"), &released.file).unwrap();
    for place in [current, released] {
        let output = refuses(&mut on_a_full_disk(&place, &[]), "takes no writes").await;
        assert!(!output.contains("corrupt"), "{output}");
        assert_ne!(place.serve().get("/scores").await["boards"][0]["total"], 0);
    }
}

#[tokio::test]
async fn a_backup_that_fails_leaves_nothing_and_can_be_made_again() {
    let place = Place::new().await;
    let backup = Place::new().await;
    let server = place.serve();
    server.player("Ada").await.earn(4).await;
    refuses(&mut on_a_full_disk(&place, &["backup", &backup.file]), "cannot back up").await;
    assert_eq!(fs::read_dir(&backup.folder).unwrap().count(), 0);
    succeeds(place.command().args(["backup", &backup.file])).await;
    assert_eq!(fs::read_dir(&backup.folder).unwrap().count(), 1);
    backup.serve().await_scores(1).await;
}

#[tokio::test]
async fn damaged_news_and_rounds_cost_only_themselves() {
    let place = Place::new().await;
    let mut server = place.serve();
    let mut ada = server.player("Ada").await;
    ada.earn(4).await;
    execute(
        &place,
        "INSERT INTO news (item) VALUES (x'63'), (7); UPDATE rounds SET summary = x'ff' || zeroblob(11) || x'09'",
    );
    let over = ada.earn(100).await;
    assert_eq!(over["stored"], true);
    for _ in 0..2 {
        assert_has(&server.await_scores(1).await, json!([{"replay": over["replay"]}]));
        assert_has(&server.get(&format!("/players/{}", ada.id)).await["recent"], json!([{"replay": over["replay"]}]));
        assert!(server.exit(Signal::TERM).await.success());
        server = place.serve();
    }
}

#[tokio::test]
async fn a_session_that_cannot_be_loaded_expires_or_is_ended() {
    let place = Place::new().await;
    drop(place.open().await);
    execute(
        &place,
        "INSERT INTO sessions VALUES ('BBBBBB', '?', 1, NULL, NULL), ('CCCCCC', '?', 10000000000, NULL, NULL)",
    );
    let server = place.serve();
    let mut ada = server.player("Ada").await;
    assert_eq!(ada.ask(json!({"type": "join", "session": "CCCCCC"}), "error").await["code"], "unavailable");
    server.remove("sessions/CCCCCC").await;
    let db = rusqlite::Connection::open(&place.file).unwrap();
    let left = || db.query_row("SELECT count(*) FROM sessions", [], |row| row.get::<_, u32>(0)).unwrap();
    eventually("both are deleted", async || (left() == 0).then_some(())).await;
}

#[tokio::test]
async fn pings_are_answered_while_a_result_waits_for_the_store() {
    let place = Place::new().await;
    let server = place.serve();
    let mut ada = server.player("Ada").await;
    ada.begin("2048", "classic", json!({})).await;
    ada.slide_until(4).await;
    let other_program = rusqlite::Connection::open(&place.file).unwrap();
    other_program.execute_batch("BEGIN IMMEDIATE").unwrap();

    // A move offers the session the socket, which it cannot read until the result is stored.
    ada.say("end").await;
    for _ in 0..2 {
        ada.send(json!({"type": "move", "dir": "left"})).await;
        ada.say("ping").await;
        assert_eq!(ada.next().await["type"], "pong");
    }
    drop(other_program);
    ada.expect("over").await;
}
