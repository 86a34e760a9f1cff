//! Playing and watching over a real socket.

use crate::support::*;

#[tokio::test]
async fn a_game_is_played_watched_listed_and_scored() {
    let server = Server::start().await;
    let (mut ada, mut watcher) = (server.player("Ada").await, server.hello(json!({})).await);
    ada.begin("2048", "classic", json!({})).await;
    let listed = server.get("/sessions").await;
    assert_has(
        &listed,
        json!({"sessions": [{"session": ada.session, "game": "2048", "status": "running", "players": [{"name": "Ada"}]}]}),
    );
    assert_has(&watcher.watch(&ada.session).await, json!({"seat": null, "spectators": 1}));

    let score = ada.slide_until(u64::MAX).await["score"].clone();
    let over = ada.expect("over").await;
    assert_has(&over, json!({"results": [{"seat": 0, "score": score, "place": 1}], "stored": true}));
    assert_eq!(watcher.expect("over").await, over);
    let followed = watcher.mirror.state().clone();
    assert_eq!(followed, ada.sync().await["state"]);

    let row = json!({"rank": 1, "score": score, "player": {"id": ada.id, "name": "Ada"}, "replay": over["replay"]});
    assert_has(&server.get("/scores?game=2048&mode=classic").await, json!({"boards": [{"total": 1, "scores": [row]}]}));
}
