//! Stopping, killing, and a disk that fills.

use crate::Place;
use crate::support::{load::*, *};
use rustix::process::Signal;
use std::time::Duration;

#[tokio::test]
async fn solo_games_carry_on_after_either_signal() {
    let place = Place::new().await;
    let mut server = place.serve();
    let (mut ada, mut bob) = (server.player("Ada").await, server.player("Bob").await);
    ada.begin("2048", "classic", json!({})).await;
    bob.begin("snake", "classic", json!({"wrap": true, "tick_ms": 50})).await;
    for (signal, score) in [(Signal::TERM, 20), (Signal::INT, 60)] {
        bob.expect("diff").await;
        ada.slide_until(score).await;
        assert!(server.exit(signal).await.success());
        server = place.serve();
        for (client, status) in [(&mut ada, "running"), (&mut bob, "countdown")] {
            assert_eq!(client.close_code().await, 1012);
            let back = server.rejoin(client).await;
            assert_has(&back.mirror.snapshot, json!({"seat": 0, "status": status, "state": client.mirror.state()}));
            *client = back;
        }
    }
    let score = ada.mirror.state()["boards"][0]["score"].clone();
    ada.ask(json!({"type": "leave"}), "over").await;
    assert_has(&server.await_scores(1).await, json!([{"score": score, "player": {"name": "Ada"}}]));
}

#[tokio::test]
async fn a_party_keeps_its_standings_host_lock_and_bans() {
    let place = Place::new().await;
    let mut server = place.serve();
    let (mut ada, mut bob, mut eve) =
        (server.player("Ada").await, server.player("Bob").await, server.player("Eve").await);
    ada.create("2048", "race", json!({})).await;
    bob.join(&ada.session).await;
    eve.join(&ada.session).await;
    ada.send(json!({"type": "remove", "player": eve.id})).await;
    ada.send(json!({"type": "door", "locked": true})).await;
    ada.say("start").await;
    bob.status("running").await;
    bob.slide_until(4).await;
    ada.ask(json!({"type": "end"}), "over").await;
    ada.ask(json!({"type": "again"}), "snapshot").await;
    let before = ada.sync().await;
    assert_has(
        &before["party"],
        json!({"host": ada.id, "locked": true, "standings": [{"id": bob.id}, {"id": ada.id}]}),
    );

    assert!(server.exit(Signal::TERM).await.success());
    let server = place.serve();
    let (_bob, mut ada) = (server.rejoin(&bob).await, server.rejoin(&ada).await);
    let after = ada.sync().await;
    for field in ["party", "players", "state", "status", "seat"] {
        assert_eq!(after[field], before[field]);
    }
    for (mut outsider, code) in [(server.again(&eve).await, "removed"), (server.player("Zed").await, "session_locked")]
    {
        assert_eq!(outsider.ask(json!({"type": "join", "session": ada.session}), "error").await["code"], code);
    }
}

#[tokio::test]
async fn a_running_round_outlasts_a_kill() {
    let place = Place::new().await;
    let mut server = place.serve();
    let mut ada = server.player("Ada").await;
    ada.begin("2048", "classic", json!({})).await;
    // First the whole session is written, and then only what its log gains.
    for score in [20, 60] {
        ada.slide_until(score).await;
        server.settle().await;
    }
    server.exit(Signal::KILL).await;
    assert_eq!(place.serve().rejoin(&ada).await.mirror.state(), ada.mirror.state());
}

#[tokio::test]
async fn a_snake_that_nobody_steers_outlasts_a_kill() {
    let place = Place::new().await;
    let mut server = place.serve();
    let mut ada = server.player("Ada").await;
    ada.begin("snake", "classic", json!({"wrap": true})).await;
    ada.until(|message| message["tick"] == 10).await;
    server.settle().await;
    server.exit(Signal::KILL).await;
    let tick = place.serve().rejoin(&ada).await.mirror.state()["tick"].as_u64().unwrap();
    // Five ticks are a second of play.
    assert!(tick >= 5, "{tick}");
}

/// `KILLS=100 cargo test --test process kills -- --nocapture` runs more, and prints the tally.
#[tokio::test(flavor = "multi_thread")]
async fn kills_under_load_lose_no_result_and_double_none() {
    let place = Place::new().await;
    let mut server = place.serve();
    let mut load = Load::start(&[*server]);
    load.progress().await;
    for _ in 0..std::env::var("KILLS").map_or(4, |kills| kills.parse().unwrap()) {
        tokio::time::sleep(Duration::from_millis(rand::random_range(0..1000))).await;
        load.route(&[]);
        server.exit(Signal::KILL).await;
        server = place.serve();
        load.route(&[*server]);
        load.progress().await;
    }
    let (told, board) = (load.stop().await, server.get(BOARD).await);
    server.exit(Signal::KILL).await;
    println!("{:?}", told.check(&*place.open().await, &board).await);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn play_goes_on_while_the_disk_is_full_and_results_land_afterwards() {
    use rustix::process::{Resource, Rlimit, getrlimit, prlimit};
    let place = Place::new().await;
    let mut server = place.serve();
    let earlier = server.player("Earlier").await;
    assert!(server.exit(Signal::TERM).await.success());
    server = place.serve();
    let (mut ada, mut bob) = (server.player("Ada").await, server.player("Bob").await);
    bob.begin("2048", "classic", json!({})).await;
    server.settle().await;

    // The store's files are past this size already, and the log is not.
    let usual = getrlimit(Resource::Fsize);
    prlimit(Some(server.pid()), Resource::Fsize, Rlimit { current: Some(8192), ..usual }).unwrap();
    let over = ada.earn(20).await;
    assert_eq!((&over["stored"], &over["replay"]), (&json!(false), &Value::Null));
    server.await_health(503).await;
    programs::refuses(Process::command().args(["health", "--listen", &server.0.to_string()]), "store is failing").await;
    assert!(server.metric("store_backlog").await > 0.0);
    server.await_scores(0).await;
    bob.slide_until(60).await;
    assert_eq!(server.hello(json!({"token": earlier.token})).await.received[0]["player"]["name"], "Earlier");

    prlimit(Some(server.pid()), Resource::Fsize, usual).unwrap();
    server.await_health(200).await;
    server.settle().await;
    assert!(server.log().contains("the store is failing") && server.log().contains("the store has recovered"));
    server.exit(Signal::KILL).await;
    let server = place.serve();
    assert_has(&server.await_scores(1).await, json!([{"score": over["results"][0]["score"]}]));
    assert_eq!(server.rejoin(&bob).await.mirror.state(), bob.mirror.state());
}

#[tokio::test]
async fn a_store_that_hangs_is_reported_and_so_is_a_stop_that_loses_writes() {
    let place = Place::new().await;
    let mut server = place.serve();
    let blocker = rusqlite::Connection::open(&place.file).unwrap();
    blocker.execute_batch("BEGIN IMMEDIATE").unwrap();
    let mut ada = server.player("Ada").await;
    ada.begin("2048", "classic", json!({})).await;
    server.await_health(503).await;
    assert_eq!(server.exit(Signal::TERM).await.code(), Some(1));
    assert_eq!(ada.close_code().await, 1012);
    let log = server.log();
    assert!(log.contains("it does not answer") && log.contains("did not take the last writes"), "{log}");
}
