//! Losing a node, or Valkey.

use crate::support::{load::*, *};
use crate::{Place, await_sessions};
use redis::Cmd;
use rustix::process::Signal;

/// A running game of 2048 that the store has all of.
async fn stored_game(node: &Process) -> Client {
    let mut ada = node.player("Ada").await;
    ada.begin("2048", "classic", json!({})).await;
    ada.slide_until(20).await;
    node.settle().await;
    ada
}

#[tokio::test]
async fn a_killed_nodes_sessions_carry_on_elsewhere() {
    let valkey = Place::new().await;
    let [mut a, b, c] = valkey.nodes();
    let (mut bob, mut watcher) = (a.player("Bob").await, b.hello(json!({})).await);
    bob.begin("snake", "classic", json!({"wrap": true})).await;
    let ada = stored_game(&a).await;
    watcher.watch(&ada.session).await;
    a.exit(Signal::KILL).await;
    assert_eq!(watcher.close_code().await, 1012);

    // Two nodes are asked at once, and only one of them becomes the owner.
    let (on_b, on_c) = tokio::join!(b.rejoin(&ada), c.rejoin(&ada));
    assert_eq!([on_b.mirror.state(), on_c.mirror.state()], [ada.mirror.state(); 2]);
    assert_eq!(b.metric("sessions").await + c.metric("sessions").await, 1.0);
    let mut bob = b.rejoin(&bob).await;
    assert_eq!(bob.mirror.snapshot["status"], "countdown");
    bob.expect("diff").await;
    await_sessions(&c, 2).await;
}

#[tokio::test]
async fn a_node_that_wakes_cannot_write_over_its_successor() {
    let valkey = Place::new().await;
    let [a, mut b] = valkey.nodes();
    let (mut stale, idle, mut watcher) = (stored_game(&a).await, stored_game(&a).await, b.hello(json!({})).await);
    watcher.watch(&stale.session).await;
    a.signal(Signal::STOP);
    assert_eq!(watcher.close_code().await, 1012);
    let (mut ada, _idle) = (b.rejoin(&stale).await, b.rejoin(&idle).await);
    ada.slide_until(100).await;

    stale.say("end").await;
    a.signal(Signal::CONT);
    for mut client in [stale, idle] {
        assert_eq!(client.close_code().await, 1012);
        assert!(client.received.iter().all(|message| message["stored"] != true));
    }
    eventually("the operator is told", async || a.log().contains("heartbeat lapsed").then_some(())).await;
    assert!(b.exit(Signal::TERM).await.success());
    assert_has(&a.rejoin(&ada).await.mirror.snapshot, json!({"status": "running", "state": ada.mirror.state()}));
    assert_eq!(a.get(&format!("/players/{}", ada.id)).await["recent"], json!([]));
}

#[tokio::test]
async fn an_overtaken_session_announces_no_result() {
    let valkey = Place::new().await;
    let [node] = valkey.nodes();
    let mut ada = stored_game(&node).await;
    valkey.execute(Cmd::hincr(format!("gridcade:session:{}", ada.session), "epoch", 1));
    ada.say("leave").await;
    assert_eq!(ada.close_code().await, 1012);
    assert!(ada.received.iter().all(|message| message["type"] != "over"));
    assert_eq!(node.rejoin(&ada).await.mirror.snapshot["status"], "running");
}

/// Replaces each of two nodes in turn, under load.
async fn replace_nodes(signal: Signal) -> Tally {
    let valkey = Place::new().await;
    let mut nodes = valkey.nodes::<2>();
    let mut load = Load::start(&[*nodes[0], *nodes[1]]);
    load.progress().await;
    for (old, other) in [(0, 1), (1, 0)] {
        load.route(&[*nodes[other]]);
        assert_eq!(nodes[old].exit(signal).await.success(), signal == Signal::TERM);
        [nodes[old]] = valkey.nodes();
        load.route(&[*nodes[0], *nodes[1]]);
        load.progress().await;
    }
    let told = load.stop().await;
    for node in &nodes {
        node.settle().await;
    }
    told.check(&*valkey.open().await, &nodes[1].get(BOARD).await).await
}

#[tokio::test(flavor = "multi_thread")]
async fn a_rolling_restart_under_load_loses_nothing() {
    assert_eq!(replace_nodes(Signal::TERM).await.rewinds, 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn kills_under_load_lose_no_result_and_double_none() {
    replace_nodes(Signal::KILL).await;
}

async fn outlast_valkey(signal: Signal) {
    let mut valkey = Place::new().await;
    let [mut a, b] = valkey.nodes();
    let (mut ada, bob) = (stored_game(&a).await, stored_game(&a).await);
    let mut bob = b.rejoin(&bob).await;
    b.player("Eve").await.earn(1).await;

    valkey.server.as_ref().unwrap().signal(signal);
    a.await_health(503).await;
    b.await_health(503).await;
    let over = ada.ask(json!({"type": "end"}), "over").await;
    assert_eq!((&over["stored"], &over["replay"]), (&json!(false), &Value::Null));
    let refusal = b.player("Zed").await.ask(json!({"type": "create", "game": "2048"}), "error").await;
    assert_has(&refusal, json!({"code": "unavailable", "message": "the store cannot be reached just now; try again"}));
    bob.slide_until(100).await;

    match signal {
        Signal::STOP => valkey.server.as_ref().unwrap().signal(Signal::CONT),
        _ => valkey.start("").await,
    }
    for node in [&a, &b] {
        node.await_health(200).await;
        assert_has(&node.await_scores(2).await, json!([{"score": over["results"][0]["score"]}, "…"]));
    }
    assert!(a.exit(Signal::TERM).await.success());
    assert_eq!(b.rejoin(&bob).await.mirror.state(), bob.mirror.state());
    assert_has(&b.get(&format!("/players/{}", ada.id)).await, json!({"recent": ["…"]}));
}

#[tokio::test]
async fn nodes_outlast_a_valkey_that_is_killed_and_restarted() {
    outlast_valkey(Signal::KILL).await;
}

#[tokio::test]
async fn nodes_outlast_a_valkey_that_freezes() {
    outlast_valkey(Signal::STOP).await;
}
