//! What a released version stored opens whole.

#[path = "../golden/check.rs"]
mod check;

use crate::support::*;
use gridcade::store::Location;
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

fn copy_of(folder: &Path, scratch: &TempDir) -> PathBuf {
    let store = scratch.path().join("store.db");
    fs::copy(folder.join("store.db"), &store).unwrap();
    // Its sessions have long since expired; here they are to be found, not finished.
    rusqlite::Connection::open(&store).unwrap().execute("UPDATE sessions SET expires = expires + 1e10", []).unwrap();
    store
}

async fn serve(store: &Path) -> Server {
    Server::at(store.to_str().unwrap(), Default::default()).await
}

#[tokio::test]
async fn every_golden_store_opens_whole() {
    for folder in check::folders_with("store.db") {
        let scratch = TempDir::new().unwrap();
        check::answers_as_expected(&*serve(&copy_of(&folder, &scratch)).await, &folder).await;
    }
}

#[tokio::test]
async fn a_rematch_of_a_round_from_the_first_release_has_its_draws() {
    let scratch = TempDir::new().unwrap();
    let server = serve(&copy_of(&check::folder("format-1"), &scratch)).await;
    let mut ada = server.player("Ada").await;
    ada.ask(json!({"type": "rematch", "replay": "969a1dbba93913686141f9ec"}), "snapshot").await;
    ada.say("start").await;
    for (dir, spawn) in [("down", [1, 0, 4]), ("right", [3, 2, 4]), ("up", [2, 1, 4]), ("left", [1, 3, 2])] {
        assert_eq!(ada.slide(dir).await["spawn"], json!(spawn));
    }
}

#[tokio::test]
async fn after_the_migration_each_name_is_in_the_file_once() {
    let scratch = TempDir::new().unwrap();
    let store = copy_of(&check::folder("format-1"), &scratch);
    let count = |name: &str| fs::read(&store).unwrap().windows(name.len()).filter(|at| *at == name.as_bytes()).count();
    let names = ["Zoë", "张伟", "Racer", "Battle", "Stepper"];
    assert!(names.iter().all(|name| count(name) > 1));
    drop(Location::File(store.clone()).open().await.unwrap());
    // A name with no capitals is also its own search key, which the index holds twice.
    assert_eq!(names.map(count), [1, 3, 1, 1, 1]);
    assert_eq!(count("Removed"), 0, "the operator had removed the player of this name");
}

#[tokio::test]
async fn a_migration_that_was_cut_short_starts_again() {
    let folder = check::folder("format-1");
    let scratch = TempDir::new().unwrap();
    let store = copy_of(&folder, &scratch);
    let half_written = store.with_added_extension("migrating");
    fs::write(&half_written, &fs::read(&store).unwrap()[..10_000]).unwrap();
    check::answers_as_expected(&*serve(&store).await, &folder).await;
    assert!(!half_written.exists());
}

#[tokio::test]
async fn the_migration_takes_in_what_a_killed_server_left_and_passes_over_damage() {
    let folder = check::folder("format-1");
    let scratch = TempDir::new().unwrap();
    let live = copy_of(&folder, &scratch);
    let db = rusqlite::Connection::open(&live).unwrap();
    db.execute_batch(
        "PRAGMA journal_mode = WAL;
        CREATE TEMP TABLE last_moves AS SELECT * FROM journal;
        DELETE FROM journal;
        PRAGMA wal_checkpoint;
        INSERT INTO journal SELECT * FROM last_moves;
        INSERT INTO news (item) VALUES (x'ff' || 'Wilhelmina Vex');
        INSERT INTO rounds (id, scores, log) VALUES (zeroblob(12), x'ff', x'01ff' || 'Wilhelmina Vex');
        INSERT INTO sessions VALUES ('BBBBBB', 'Wilhelmina Vex', 1e10, NULL, NULL, x'09ff' || 'Wilhelmina Vex');",
    )
    .unwrap();
    // Copied while it is open, so the last moves are still in the -wal file.
    let elsewhere = TempDir::new().unwrap();
    let killed = elsewhere.path().join("killed.db");
    fs::copy(&live, &killed).unwrap();
    fs::copy(live.with_extension("db-wal"), killed.with_extension("db-wal")).unwrap();
    let server = serve(&killed).await;
    check::answers_as_expected(&server, &folder).await;
    let damaged = server.request("GET", &format!("/replays/{}", "0".repeat(24)), &[]).await;
    assert_has(&damaged.json(), json!({"message": "this replay is damaged"}));
    assert_eq!(erasing::names_in(elsewhere.path()), [""; 0], "nobody could erase a name in a damaged record");
}
