//! The golden stores, and what a server must answer from each. The folders are never changed, only added to.
//!
//! A folder has `expected.json`, and a SQLite `store.db`, or a `keys.json` of commands that fill a Valkey, or both.

use crate::support::*;
use std::path::{Path, PathBuf};

pub fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden").join(name)
}

pub fn folders_with(file: &str) -> Vec<PathBuf> {
    let all = std::fs::read_dir(folder("")).unwrap().map(|entry| entry.unwrap().path());
    let folders: Vec<_> = all.filter(|folder| folder.join(file).exists()).collect();
    assert!(!folders.is_empty());
    folders
}

pub fn read_json(file: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap()
}

pub async fn answers_as_expected(server: &Address, folder: &Path) {
    let expected = read_json(&folder.join("expected.json"));
    for (path, answer) in expected["routes"].as_object().unwrap() {
        let mut got = server.get(path).await;
        // A game that has been added since has boards of its own, and they are empty.
        if let (Some(boards), Some(old)) = (got["boards"].as_array().cloned(), answer["boards"].as_array()) {
            let is_old = |board: &Value| old.iter().any(|old| old["game"] == board["game"]);
            got["boards"] = boards.into_iter().filter(|board| is_old(board) || board["total"] != 0).collect();
        }
        assert_has(&got, answer.clone());
    }
    for session in expected["sessions"].as_array().unwrap() {
        let snapshot = &session["snapshot"];
        let mut player = server.hello(json!({"token": session["token"]})).await;
        player.session = snapshot["session"].as_str().unwrap().into();
        if snapshot["status"] != "over" {
            let me = server.request("GET", "/me", &[("authorization", &format!("Bearer {}", player.token))]).await;
            let seats = snapshot["state"].get("boards").unwrap_or(&snapshot["state"]["snakes"]);
            let row = json!({"session": player.session, "score": seats[0]["score"], "options": {}});
            assert_has(&me.json()["unfinished"], json!([row]));
        }
        let back = server.rejoin(&player).await;
        assert_has(back.received.last().unwrap(), snapshot.clone());
    }
}
