//! Where the store goes, and what stops a server from starting.

use crate::Place;
use crate::support::{programs::*, *};
use rustix::process::Signal;
use std::fs;
use tempfile::TempDir;

#[tokio::test]
async fn the_default_store_is_in_the_data_directory_and_is_named() {
    let home = TempDir::new().unwrap();
    let server = Process::spawn(Process::command().env_remove("GRIDCADE_STORE").env("HOME", home.path()));
    let file = home.path().join(".local/share/gridcade/gridcade.db");
    assert!(server.banner.ends_with(&format!("Store: {}", file.display())), "{}", server.banner);
    assert!(file.is_file());
}

#[tokio::test]
async fn a_store_in_memory_writes_nothing() {
    let home = TempDir::new().unwrap();
    let mut command = Process::command();
    command.env_remove("GRIDCADE_STORE").envs([("HOME", home.path()), ("TMPDIR", home.path())]).current_dir(&home);
    let mut server = Process::spawn(command.args(["--store", "memory"]));
    assert_eq!(server.player("Ada").await.earn(4).await["stored"], true);
    assert!(server.exit(Signal::TERM).await.success());
    assert_eq!(fs::read_dir(&home).unwrap().count(), 0);
}

#[tokio::test]
async fn a_store_may_be_typed_as_other_programs_take_it() {
    let home = TempDir::new().unwrap();
    let file = home.path().join("games.db").display().to_string();
    for (typed, meant) in [("~/games.db", &*file), (" :Memory: ", "Store: memory")] {
        let server = Process::spawn(Process::command().env("HOME", home.path()).args(["--store", typed]));
        assert!(server.banner.contains(meant), "{}", server.banner);
    }
}

#[tokio::test]
async fn a_mistyped_store_makes_no_file_and_shows_no_password() {
    let (folder, nowhere) = (TempDir::new().unwrap(), free_address());
    for (typed, cause) in [
        (format!("{nowhere}"), "redis:// or rediss:// URL"),
        (format!("redis:/:hunter2@{nowhere}"), "redis:// or rediss:// URL"),
        (format!("postgres://me:hunter2@{nowhere}"), "redis:// or rediss:// URL"),
        (format!("redis://:hunter2/3@{nowhere}"), "percent-encoded"),
        (format!("redis://{nowhere}/hunter2@{nowhere}"), "percent-encoded"),
        (format!("redis://hunter2@{nowhere}?pass=hunter2"), "cannot connect"),
        (format!("rediss://:hunter2@{nowhere}"), "cannot connect over TLS"),
        (format!("valkeys://:hunter2@{nowhere}"), "cannot connect over TLS"),
    ] {
        let output = refuses(Process::command().current_dir(&folder).args(["--store", &typed]), cause).await;
        assert!(!output.contains("hunter2"), "{output}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[tokio::test]
async fn blank_variables_are_no_settings() {
    let blanks = ["ADMIN_TOKEN", "PUBLIC_URL", "TRUSTED_PROXY", "NO_LIMITS", "MAX_SESSIONS", "LOG"];
    for blank in ["", " "] {
        let server = Process::spawn(Process::command().envs(blanks.map(|name| (format!("GRIDCADE_{name}"), blank))));
        assert_eq!(server.request("DELETE", "/admin/sessions/K7QM2X", &[]).await.status, 404);
    }
}

#[tokio::test]
async fn an_unknown_time_zone_is_refused() {
    refuses(Process::command().env("TZ", "Asia/Shangai"), r#"TZ is "Asia/Shangai""#).await;
    for known in ["", "UTC", "NZDT-13"] {
        Process::spawn(Process::command().env("TZ", known)).get("/scores").await;
    }
}

#[tokio::test]
async fn a_busy_port_is_refused() {
    let first = Process::start(&[]);
    let cause = format!("cannot listen on {}: Address already in use", first.0);
    refuses(Process::command().args(["--listen", &first.0.to_string()]), &cause).await;
}

#[tokio::test]
async fn an_unwritable_store_is_refused() {
    let place = Place::new().await;
    // Permissions would not stop root.
    fs::write(&place.file, "").unwrap();
    let under_a_file = format!("{}/deeper/store.db", place.file);
    let cause = format!("cannot use the store {under_a_file}: Not a directory");
    refuses(Process::command().args(["--store", &under_a_file]), &cause).await;
    refuses(Process::command().arg("--store").arg(place.folder.path()), "it is a directory").await;
}

async fn used_store() -> Place {
    let place = Place::new().await;
    let mut server = place.serve();
    server.player("Ada").await.earn(4).await;
    assert!(server.exit(Signal::TERM).await.success());
    place
}

async fn refused_untouched(place: &Place, cause: &str) {
    let before = fs::read(&place.file).unwrap();
    assert!(refuses(&mut place.command(), cause).await.contains(&place.file));
    assert!(fs::read(&place.file).unwrap() == before, "the file was changed");
}

fn execute(place: &Place, sql: &str) {
    rusqlite::Connection::open(&place.file).unwrap().execute_batch(sql).unwrap();
}

#[tokio::test]
async fn a_stopped_servers_store_is_one_file() {
    let (place, copy) = (used_store().await, Place::new().await);
    fs::copy(&place.file, &copy.file).unwrap();
    copy.serve().await_scores(1).await;
}

#[tokio::test]
async fn a_store_from_a_newer_version_is_refused() {
    let place = used_store().await;
    execute(&place, "PRAGMA user_version = 1000");
    refused_untouched(&place, "from a newer gridcade").await;
}

#[tokio::test]
async fn a_corrupt_store_is_refused() {
    let whole = fs::read(&used_store().await.file).unwrap();
    let mut overwritten = whole.clone();
    overwritten[4096..8192].fill(0xAB);
    for damaged in [&overwritten, &whole[..whole.len() / 2], b"Dear diary, today I played Snake."] {
        let place = Place::new().await;
        fs::write(&place.file, damaged).unwrap();
        refused_untouched(&place, "corrupt").await;
    }
}

#[tokio::test]
async fn another_programs_database_is_refused() {
    let place = Place::new().await;
    execute(&place, "CREATE TABLE recipes (name TEXT)");
    refused_untouched(&place, "another program's database").await;
}

#[tokio::test]
async fn a_store_in_use_is_refused() {
    let place = used_store().await;
    let first = place.serve();
    refused_untouched(&place, "another gridcade has it open").await;
    assert_eq!(first.player("Bob").await.earn(4).await["stored"], true);
}
