//! What can be done with a finished round: a rematch, its progress, and the state at one moment.

use crate::support::*;
use gridcade::config::Config;
use gridcade::store::Location;

async fn rematch(client: &mut Client, replay: &Value) -> Value {
    client.ask(json!({"type": "rematch", "replay": replay}), "snapshot").await
}

fn path(replay: &Value, rest: &str) -> String {
    format!("/replays/{}{rest}", replay.as_str().unwrap())
}

/// What the diffs say, without their numbers.
fn diffs(messages: &[Value]) -> Vec<Value> {
    let mut diffs: Vec<Value> = messages.iter().filter(|message| message["type"] == "diff").cloned().collect();
    for diff in &mut diffs {
        diff["seq"].take();
    }
    diffs
}

#[tokio::test]
async fn a_rematch_has_the_same_draws_through_a_restart_and_never_shows_the_seed() {
    let store = Location::Memory.open().await.unwrap();
    let server = Server::on(store.clone(), Config::default()).await;
    let mut ada = server.player("Ada").await;
    let original = ada.earn(100).await["replay"].clone();
    let opening = server.get(&path(&original, "")).await["messages"][0]["state"].clone();

    let mut bob = server.player("Bob").await;
    let expected = json!({"ranked": false, "unranked": "rematch", "rematch": {"original": original, "step": 0},
        "mode": "classic", "party": {"private": false}, "state": opening});
    assert_has(&rematch(&mut bob, &original).await, expected.clone());
    bob.say("start").await;
    bob.slide_until(100).await;
    assert_eq!(diffs(&bob.received), diffs(&ada.received));

    server.stop().await;
    let server = Server::on(store.clone(), Config::default()).await;
    let mut back = server.again(&bob).await;
    let step = diffs(&bob.received).len();
    assert_has(&back.join(&bob.session).await, json!({"rematch": {"step": step}, "state": bob.mirror.state()}));
    let over = back.ask(json!({"type": "again"}), "over").await;
    assert_has(&over, json!({"results": [{"board": null}]}));
    assert_has(&back.expect("snapshot").await, expected);
    let plain = back.ask(json!({"type": "again", "options": {}}), "snapshot").await;
    assert_eq!(plain["ranked"], true);
    assert_eq!(plain.get("rematch"), None);
    assert_eq!(server.get("/scores?game=2048&mode=classic").await["boards"][0]["total"], 1);

    let mut sent = vec![server.get(&path(&over["replay"], "")).await];
    for rest in ["", "/moment", "/progress"] {
        sent.push(server.get(&path(&original, rest)).await);
    }
    sent.extend(bob.received);
    sent.extend(back.received);
    let log = store.replay(original.as_str().unwrap().parse().unwrap()).await.unwrap().unwrap();
    let seed = gridcade::games::rebuild(log).unwrap().header.seed;
    assert!(!json!(sent).to_string().contains(&seed));
}

#[tokio::test]
async fn a_person_plays_a_bots_lockstep_round_by_the_clock_and_a_private_one_in_private() {
    let server = Server::start().await;
    let mut bot = server.hello(json!({"bot": true})).await;
    bot.begin("snake", "classic", json!({"lockstep": true, "width": 5, "height": 6, "tick_ms": 20})).await;
    let opening = bot.mirror.state().clone();
    bot.send(json!({"type": "door", "private": true})).await;
    let original = bot.ask(json!({"type": "end"}), "over").await["replay"].clone();
    assert_has(&rematch(&mut bot, &original).await, json!({"options": {"lockstep": true}, "state": opening}));

    let mut ada = server.player("Ada").await;
    let snapshot = rematch(&mut ada, &original).await;
    assert_has(&snapshot, json!({"party": {"private": true}, "state": opening}));
    assert_eq!(snapshot["options"], json!({"width": 5, "height": 6, "tick_ms": 20}));
    ada.ask(json!({"type": "start"}), "over").await;
    assert_eq!(ada.sync().await["rematch"]["step"], ada.mirror.state()["tick"]);
}

#[tokio::test]
async fn a_rematch_needs_a_solo_round_that_is_still_there() {
    let server = Server::start().await;
    let mut ada = server.player("Ada").await;
    let erased = ada.earn(4).await["replay"].clone();
    let mut bob = server.player("Bob").await;
    bob.begin("2048", "race", json!({})).await;
    let race = bob.ask(json!({"type": "end"}), "over").await["replay"].clone();
    rematch(&mut bob, &erased).await;
    server.request("DELETE", "/me", &[("authorization", &format!("Bearer {}", ada.token))]).await;

    for (replay, code, cause) in [
        (&race, "bad_request", "solo round"),
        (&erased, "not_found", "no replay"),
        (&json!("soon"), "bad_request", "24 hex digits"),
    ] {
        let error = bob.ask(json!({"type": "rematch", "replay": replay}), "error").await;
        assert_eq!(error["code"], code);
        assert!(error["message"].as_str().unwrap().contains(cause), "{error}");
    }
    for (url, status) in [(path(&race, "/progress"), 400), (path(&erased, "/progress"), 404)] {
        assert_eq!(server.request("GET", &url, &[]).await.status, status, "{url}");
    }
    // The rematch that was already open goes on.
    bob.say("start").await;
    bob.slide_until(4).await;
}

#[tokio::test]
async fn progress_has_each_change_of_score_from_the_starting_one() {
    let server = Server::start().await;
    let mut ada = server.player("Ada").await;
    ada.begin("2048", "classic", json!({"board": [[0, 0, 64], [0, 0, 64], [0, 0, 0]], "score": 500})).await;
    ada.slide("left").await;
    ada.slide("up").await;
    let over = ada.ask(json!({"type": "end"}), "over").await;
    let progress = server.get(&path(&over["replay"], "/progress")).await;
    assert_has(&progress, json!({"player": {"name": "Ada"}, "steps": 2, "scores": [[0, 500], [2, 628]]}));
}

/// A replay belongs to no session, and numbers its messages afresh.
fn without_the_session(mut snapshot: Value) -> Value {
    for field in ["session", "party", "seq"] {
        snapshot.as_object_mut().unwrap().remove(field);
    }
    snapshot
}

#[tokio::test]
async fn each_moment_is_the_snapshot_that_a_bot_on_whole_states_got() {
    let server = Server::start().await;
    let mut host = server.hello(json!({"bot": true})).await;
    host.create("snake", "arena", json!({"width": 9, "height": 9, "tick_ms": 20, "seconds": 1})).await;
    let mut bot = server.hello(json!({"bot": true, "diffs": false})).await;
    bot.join(&host.session).await;
    host.ask(json!({"type": "start"}), "status").await;
    bot.status("running").await;
    let mut got = vec![bot.received.iter().rfind(|message| message["type"] == "snapshot").unwrap().clone()];
    let replay = loop {
        let message = bot.next().await;
        match message["type"].as_str().unwrap() {
            "snapshot" => got.push(message),
            "over" => break message["replay"].clone(),
            _ => {}
        }
        bot.send(json!({"type": "move", "dir": (["up", "left"][got.len() % 2])})).await;
    };

    assert_eq!(got.len(), 51);
    assert!(got.iter().any(|snapshot| snapshot["state"]["snakes"][1]["body"] == json!([])), "the bot never died");
    for (tick, snapshot) in got.into_iter().enumerate() {
        let moment = server.get(&path(&replay, &format!("/moment?at={tick}&seat=1"))).await;
        assert_eq!(without_the_session(moment), without_the_session(snapshot), "tick {tick}");
    }
    assert_eq!(server.get(&path(&replay, "/moment?at=3")).await["seat"], Value::Null);
    let late = server.request("GET", &path(&replay, "/moment?at=51"), &[]).await;
    assert_has(&late.json(), json!({"code": "not_found", "message": "this round ended before move or tick 51"}));
}

#[tokio::test]
async fn a_rematch_is_no_way_to_rehearse_todays_challenge_or_to_use_it_up() {
    let server = Server::start().await;
    let mut ada = server.player("Ada").await;
    // The first round, a practice one, and a past day's.
    for options in [json!({}), json!({}), json!({"date": "2026-01-01"})] {
        let date = ada.create("2048", "daily", options).await["date"].clone();
        let opening = ada.mirror.state().clone();
        ada.say("start").await;
        let replay = ada.ask(json!({"type": "leave"}), "over").await["replay"].clone();
        ada.expect("left").await;
        let mut bob = server.player("Bob").await;
        if date == "2026-01-01" {
            assert_has(&rematch(&mut bob, &replay).await, json!({"unranked": "rematch", "state": opening}));
            bob.say("start").await;
            bob.ask(json!({"type": "again"}), "over").await;
            assert_has(&bob.expect("snapshot").await, json!({"unranked": "rematch", "state": opening}));
            assert_eq!(bob.create("2048", "daily", json!({})).await["ranked"], true);
            continue;
        }
        for client in [&mut ada, &mut bob] {
            assert_eq!(client.ask(json!({"type": "rematch", "replay": replay}), "error").await["code"], "sealed");
        }
        for rest in ["/moment", "/progress"] {
            assert_eq!(server.request("GET", &path(&replay, rest), &[]).await.status, 403, "{rest}");
        }
    }
}
