//! What a released version stored opens whole. The files in `tests/golden` are never changed, only added to.

use crate::support::*;
use std::path::Path;

#[tokio::test]
async fn every_golden_store_opens_whole() {
    let folders: Vec<_> =
        std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden")).unwrap().collect();
    assert!(!folders.is_empty());
    for folder in folders {
        let (folder, scratch) = (folder.unwrap().path(), tempfile::tempdir().unwrap());
        let store = scratch.path().join("store.db");
        std::fs::copy(folder.join("store.db"), &store).unwrap();
        let expected: Value = serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
        // Its sessions have long since expired; here they are to be found, not finished.
        rusqlite::Connection::open(&store)
            .unwrap()
            .execute("UPDATE sessions SET expires = expires + 1e10", [])
            .unwrap();
        let server = Server::at(store.to_str().unwrap(), Default::default()).await;
        for (path, answer) in expected["routes"].as_object().unwrap() {
            assert_has(&server.get(path).await, answer.clone());
        }
        for session in expected["sessions"].as_array().unwrap() {
            let mut player = server.hello(json!({"token": session["token"]})).await;
            let snapshot = player.join(session["snapshot"]["session"].as_str().unwrap()).await;
            assert_has(&snapshot, session["snapshot"].clone());
        }
    }
}
