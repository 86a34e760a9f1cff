//! Coming back to a game: on a new socket, from the store, and too late.

use crate::support::*;
use gridcade::config::{Config, Limits};
use gridcade::store::{self, Claim, Write};
use std::time::Duration;

fn forgetful() -> Config {
    Config { limits: Limits { idle: Duration::from_millis(50), ..Limits::default() }, ..Config::default() }
}

async fn unfinished(server: &Server, token: &str) -> Value {
    server.request("GET", "/me", &[("authorization", &format!("Bearer {token}"))]).await.json()["unfinished"].clone()
}

#[tokio::test]
async fn the_newer_tab_plays_and_the_older_one_closing_evicts_nobody() {
    let server = Server::start().await;
    let mut older = server.player("Ada").await;
    older.begin("2048", "classic", json!({})).await;
    older.slide_until(8).await;
    let mut newer = server.again(&older).await;
    assert_has(
        &newer.join(&older.session).await,
        json!({"seat": 0, "players": [{"name": "Ada"}], "state": older.mirror.state()}),
    );
    assert_eq!(older.expect("left").await["reason"], "replaced");
    assert_eq!(older.ask(json!({"type": "leave"}), "error").await["code"], "not_in_session");
    drop(older);
    eventually("the old socket is gone", async || (server.metric("sockets").await == 1.0).then_some(())).await;
    newer.slide_until(16).await;
    assert_has(&newer.sync().await, json!({"status": "running", "players": [{"connected": true}]}));
}

#[tokio::test]
async fn a_snake_pauses_when_a_promised_ping_does_not_come() {
    let server = Server::start().await;
    let mut ada = server.player("Ada").await;
    ada.begin("snake", "classic", json!({"wrap": true})).await;
    assert_eq!(ada.ask(json!({"type": "ping", "id": 7, "pause_after_ms": 500}), "pong").await["id"], 7);
    ada.status("paused").await;

    // The promise outlasts other messages, so a connection that dies after a turn is noticed too.
    ada.say("resume").await;
    ada.say("pulse").await;
    ada.send(json!({"type": "move", "dir": "down"})).await;
    ada.status("running").await;
    ada.status("paused").await;
}

#[tokio::test]
async fn an_empty_session_leaves_memory_and_loads_again_on_demand() {
    let server = Server::with(forgetful()).await;
    let mut ada = server.player("Ada").await;
    ada.begin("2048", "original", json!({})).await;
    ada.slide_until(20).await;
    ada.socket.close(None).await.unwrap();
    eventually("it is unloaded", async || (server.metric("sessions").await == 0.0).then_some(())).await;
    assert_has(
        &unfinished(&server, &ada.token).await,
        json!([{"session": ada.session, "game": "2048", "mode": "original"}]),
    );
    let mut back = server.again(&ada).await;
    assert_has(&back.join(&ada.session).await, json!({"seat": 0, "status": "running", "state": ada.mirror.state()}));
    back.ask(json!({"type": "leave"}), "left").await;
    assert_eq!(unfinished(&server, &ada.token).await, json!([]));
}

#[tokio::test]
async fn a_thousand_unused_sessions_give_their_memory_back() {
    let server = Server::with(forgetful()).await;
    for _ in 0..1000 {
        server.hello(json!({})).await.create("snake", "classic", json!({})).await;
    }
    eventually("all are gone", async || {
        (server.metric("sessions").await + server.metric("sockets").await == 0.0).then_some(())
    })
    .await;
}

#[tokio::test]
async fn after_thirty_days_an_unfinished_round_ends_and_its_score_counts() {
    let store = store::Location::Memory.open().await.unwrap();
    let server = Server::on(store.clone(), Config::default()).await;
    let mut ada = server.player("Ada").await;
    ada.begin("2048", "classic", json!({})).await;
    let score = ada.slide_until(20).await["score"].clone();
    server.stop().await;
    assert_eq!(ada.close_code().await, 1012);

    let Claim::Ours(lease, mut record) = store.claim(ada.session.parse().unwrap()).await.unwrap() else {
        panic!("not stored")
    };
    let days = (record.document.expires - jiff::Timestamp::now().as_second()) as f64 / 86_400.0;
    assert_eq!(days.round(), 30.0);
    record.document.expires -= 31 * 86_400;
    store.commit(vec![Write::Session(store::SessionWrite::whole(lease.code, record))].into()).await.unwrap();

    let server = Server::on(store, Config::default()).await;
    let best = async || server.get("/scores").await["boards"][0]["scores"].get(0).cloned();
    assert_has(&eventually("the score counts", best).await, json!({"score": score, "player": {"name": "Ada"}}));
    assert_eq!(unfinished(&server, &ada.token).await, json!([]));
}
