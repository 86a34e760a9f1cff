//! Several nodes are one service.

use crate::support::*;
use crate::{Place, await_sessions};
use gridcade::config::{AddressLimits, HEAVY_MESSAGE_COST, MAX_MESSAGE_BYTES};
use gridcade::ids::Code;

#[tokio::test]
async fn a_party_is_listed_played_watched_and_scored_across_nodes() {
    let valkey = Place::new().await;
    let [a, b, c] = valkey.nodes();
    let (mut ada, mut bob, mut watcher) = (a.player("Ada").await, b.player("Bob").await, c.hello(json!({})).await);
    ada.create("2048", "race", json!({})).await;
    assert_has(&await_sessions(&b, 1).await, json!({"sessions": [{"session": ada.session}]}));
    assert_has(&bob.join(&ada.session).await, json!({"seat": 1, "players": [{"name": "Ada"}, {"name": "Bob"}]}));
    assert_has(&watcher.watch(&ada.session).await, json!({"seat": null, "spectators": 1}));
    bob.ask(json!({"type": "rename", "name": "Rob"}), "welcome").await;
    ada.until(|message| message["players"][1]["name"] == "Rob").await;
    ada.say("start").await;
    bob.status("running").await;
    bob.slide_until(40).await;

    let over = ada.ask(json!({"type": "end"}), "over").await;
    for client in [&mut bob, &mut watcher] {
        assert_eq!(client.expect("over").await, over);
        assert_eq!(client.mirror.state(), &ada.sync().await["state"]);
    }
    let (replay, standings) =
        (format!("/replays/{}", over["replay"].as_str().unwrap()), format!("/sessions/{}/standings", ada.session));
    let rounds = format!("/sessions/{}/rounds", ada.session);
    assert_has(&c.get(&rounds).await, json!({"total": 1, "rounds": [{"places": [{"id": bob.id}, {"id": ada.id}]}]}));
    for path in [&*replay, &standings, &rounds, "/scores", &format!("/players/{}", bob.id)] {
        eventually(path, async || (c.get(path).await == a.get(path).await).then_some(())).await;
    }
    assert_has(&c.get("/scores?mode=race").await, json!({"boards": [{"scores": [{"player": {"name": "Rob"}}]}]}));
}

#[tokio::test]
async fn a_forwarded_player_gets_answers_in_order_and_can_move_on() {
    let valkey = Place::new().await;
    let [a, b] = valkey.nodes();
    let mut first = a.player("Ada").await;
    first.begin("2048", "classic", json!({"board": [[0, 0, 2], [0, 0, 0], [0, 0, 0]]})).await;
    let mut ada = b.rejoin(&first).await;
    assert_eq!(first.expect("left").await["reason"], "replaced");
    assert_has(&ada.join(&first.session).await, json!({"seat": 0, "status": "running"}));
    for dir in ["up", "sideways", "left"] {
        ada.send(json!({"type": "move", "dir": dir})).await;
    }
    ada.say("leave").await;
    for kind in ["blocked", "error", "diff", "over", "left"] {
        assert_eq!(ada.until(|message| message["type"] != "players").await["type"], kind);
    }
    assert_eq!(ada.earn(4).await["stored"], true);
}

#[tokio::test]
async fn entering_a_session_leaves_one_on_another_node_unless_it_refuses() {
    let valkey = Place::new().await;
    let [a, b] = valkey.nodes();
    let (mut ada, mut eve, mut bob) = (a.player("Ada").await, a.player("Eve").await, b.player("Bob").await);
    ada.create("snake", "arena", json!({})).await;
    eve.create("snake", "arena", json!({})).await;
    eve.ask(json!({"type": "door", "locked": true}), "party").await;
    bob.join(&ada.session).await;
    assert_eq!(bob.ask(json!({"type": "join", "session": eve.session}), "error").await["code"], "session_locked");
    assert_has(&bob.sync().await, json!({"session": ada.session, "seat": 1}));
    bob.create("2048", "classic", json!({})).await;
    ada.until(|message| message["type"] == "players" && message["players"][1].is_null()).await;
}

#[tokio::test]
async fn a_forwarded_snake_pauses_when_its_player_falls_silent() {
    let valkey = Place::new().await;
    let [a, b] = valkey.nodes();
    let mut ada = a.player("Ada").await;
    ada.create("snake", "classic", json!({"wrap": true})).await;
    let mut ada = b.rejoin(&ada).await;
    ada.ask(json!({"type": "start"}), "diff").await;
    ada.ask(json!({"type": "ping", "pause_after_ms": 500}), "pong").await;
    ada.status("paused").await;
}

#[tokio::test]
async fn quick_match_finds_a_session_on_another_node() {
    let valkey = Place::new().await;
    let [a, b] = valkey.nodes();
    let (mut ada, mut bob) = (a.player("Ada").await, b.player("Bob").await);
    let wish = json!({"type": "match", "game": "snake", "mode": "arena"});
    ada.ask(wish.clone(), "snapshot").await;
    await_sessions(&b, 1).await;
    assert_eq!(bob.ask(wish, "snapshot").await["session"], ada.session);
}

#[tokio::test]
async fn removals_on_one_node_reach_the_others() {
    let valkey = Place::new().await;
    let [a, b] = valkey.nodes();
    let (mut ada, mut eve) = (a.player("Ada").await, a.player("Eve").await);
    let replay = ada.earn(4).await["replay"].take();
    eve.earn(4).await;
    eve.begin("2048", "classic", json!({})).await;
    a.settle().await;
    b.await_scores(2).await;

    b.remove(&format!("players/{}/scores/{}", ada.id, replay.as_str().unwrap())).await;
    assert_has(&a.await_scores(1).await, json!([{"player": {"id": eve.id}}]));
    b.remove(&format!("sessions/{}", eve.session)).await;
    assert_eq!(eve.expect("left").await["reason"], "closed");
    await_sessions(&b, 0).await;
}

#[tokio::test]
async fn forwarding_is_no_way_round_the_limits() {
    let valkey = Place::new().await;
    let ([a, b], limits) = (valkey.nodes(), AddressLimits::default());
    let mut ada = a.player("Ada").await;
    ada.create("2048", "race", json!({})).await;
    // Saying that it is a node earns a client nothing.
    let mut eve = Client::connect(b.0, &[("x-gridcade-node", "a guess")]).await.unwrap();
    eve.hello(json!({})).await;
    eve.join(&ada.session).await;

    let slowed = async || b.metric(r#"refusals_total{cause="slowed"}"#).await > 0.0;
    let burst = limits.top_speed.burst / HEAVY_MESSAGE_COST;
    eventually("the client is slowed", async || {
        for _ in 0..burst {
            eve.say("sync").await;
        }
        eve.ask(json!({"type": "ping"}), "pong").await;
        slowed().await.then_some(())
    })
    .await;
    eventually("guesses run out", async || {
        for _ in 0..limits.wrong_codes.burst {
            let path = format!("/sessions/{}/standings", Code::random().as_str());
            if b.request("GET", &path, &[("x-gridcade-node", "a guess")]).await.status == 429 {
                return Some(());
            }
        }
        None
    })
    .await;
    eve.send(json!({"type": "sync", "padding": " ".repeat(MAX_MESSAGE_BYTES)})).await;
    assert_eq!(eve.close_code().await, 1009);
}

#[tokio::test]
async fn a_rename_a_reset_and_a_refusal_cross_between_nodes() {
    let valkey = Place::new().await;
    let [a, b] = valkey.nodes();
    let mut host = a.player("Host").await;
    let mut ada = b.player("Ada").await;
    host.create("2048", "race", json!({})).await;
    ada.join(&host.session).await;
    assert_eq!(ada.ask(json!({"type": "rename", "name": "a.com"}), "error").await["fault"], "web_address");
    // From a connection that is in no session, so only the news can tell the owner.
    b.hello(json!({"token": ada.token, "name": "Grace"})).await;
    host.until(|message| message["players"][1]["name"] == "Grace").await;

    host.send(json!({"type": "reset_name", "player": ada.id})).await;
    host.say("start").await;
    ada.status("running").await;
    let over = host.ask(json!({"type": "end"}), "over").await;
    let replay = b.get(&format!("/replays/{}", over["replay"].as_str().unwrap())).await.to_string();
    assert!(replay.contains("Host") && replay.contains(&ada.id) && !replay.contains("Grace"), "{replay}");
}

#[tokio::test]
async fn the_operator_works_on_any_node() {
    let valkey = Place::new().await;
    let [a, b] = valkey.nodes();
    operator::names_are_found_reset_and_restored(&a, &b).await;
    operator::scores_are_hidden_moved_and_reported(&a, &b).await;
    operator::a_private_party_is_listed_and_ended(&a, &b).await;
    assert_has(&b.admin("GET", "status").await.json(), json!({"nodes": [{}, {}], "silent_nodes": []}));
    operator::only_the_latest_reports_are_kept(&*valkey.open().await).await;
}
