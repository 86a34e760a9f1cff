//! Playing and watching over a real socket.

use crate::support::*;
use gridcade::config::{Config, Limits};

/// It also takes a test's pace for a person's.
async fn unlimited() -> Server {
    Server::with(Config { limits: Limits { per_address: None, ..Limits::default() }, ..Config::default() }).await
}

#[tokio::test]
async fn a_game_is_played_watched_listed_and_scored() {
    let server = unlimited().await;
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

#[tokio::test]
async fn a_script_that_does_not_own_up_is_listed_among_the_bots() {
    let server = Server::start().await;
    let mut script = server.player("Script").await;
    // Moves that are all sent at once, until a game lasts for a hundred of them.
    let result = loop {
        script.begin("2048", "classic", json!({})).await;
        for dir in ["left", "down", "right", "up"].repeat(40) {
            script.send(json!({"type": "move", "dir": dir})).await;
        }
        script.say("leave").await;
        while script.next().await["type"] != "left" {}
        let over = script.received.iter().rfind(|message| message["type"] == "over").unwrap();
        if over["results"][0]["details"]["moves"].as_u64() >= Some(100) {
            break over["results"][0].clone();
        }
    };
    assert_eq!(result["board"], "bots");
    let listed = json!({"boards": [{"scores": [{"score": result["score"]}]}]});
    assert_has(&server.get("/scores?game=2048&mode=classic&bots=true").await, listed);
}

#[tokio::test]
async fn a_late_spectator_and_a_whole_state_bot_hold_the_players_board() {
    let server = Server::start().await;
    let (mut ada, mut late, mut bot) =
        (server.player("Ada").await, server.player("Late").await, server.hello(json!({"diffs": false})).await);
    ada.begin("snake", "classic", json!({"wrap": true, "lockstep": true, "width": 8, "height": 8, "seed": "s"})).await;
    for tick in 1..=260 {
        ada.ask(json!({"type": "move", "dir": if tick % 200 == 0 { "down" } else { "right" }}), "diff").await;
        if tick == 200 {
            late.watch(&format!(" {} ", ada.session.to_lowercase())).await;
            bot.watch(&ada.session).await;
            assert_eq!(late.ask(json!({"type": "move", "dir": "up"}), "error").await["code"], "not_seated");
        } else if tick > 200 {
            late.expect("diff").await;
            assert_eq!(late.mirror.state(), ada.mirror.state());
            assert_has(
                &bot.until(|message| message["type"] != "audience").await,
                json!({"type": "snapshot", "seq": ada.mirror.snapshot["seq"], "state": ada.mirror.state()}),
            );
        }
    }
    while !ada.received.contains(&json!({"type": "audience", "spectators": 2})) {
        ada.next().await;
    }
}

#[tokio::test]
async fn a_slow_reader_of_whole_states_skips_to_the_newest_and_misses_no_result() {
    const TICKS: usize = 8000;
    let server = unlimited().await;
    let (mut ada, mut slow) = (server.player("Ada").await, server.hello(json!({"diffs": false})).await);
    ada.begin("snake", "classic", json!({"lockstep": true, "wrap": true, "height": 128, "seed": "s"})).await;
    slow.watch(&ada.session).await;
    for hundred in 1..=TICKS / 100 {
        for _ in 0..100 {
            ada.send(json!({"type": "move", "dir": "right"})).await;
        }
        ada.until(|message| message["tick"] == hundred * 100).await;
    }
    slow.until(|message| message["state"]["tick"] == TICKS).await;
    assert!(slow.received.len() < TICKS / 2, "{} states", slow.received.len());
    assert_eq!(ada.ask(json!({"type": "end"}), "over").await, slow.expect("over").await);
}

#[tokio::test]
async fn spectators_hear_how_many_are_watching() {
    let server = Server::start().await;
    let (mut ada, mut first, mut second) =
        (server.player("A").await, server.player("B").await, server.player("C").await);
    ada.create("2048", "classic", json!({})).await;
    first.watch(&ada.session).await;
    second.watch(&ada.session).await;
    first.until(|message| *message == json!({"type": "audience", "spectators": 2})).await;
}

#[tokio::test]
async fn a_session_in_play_is_listed_before_a_lobby_and_a_lobby_before_old_results() {
    let server = Server::start().await;
    let (mut done, mut waiting, mut playing) =
        (server.player("A").await, server.player("B").await, server.player("C").await);
    done.begin("2048", "classic", json!({})).await;
    done.ask(json!({"type": "end"}), "over").await;
    let mut watcher = server.player("D").await;
    watcher.watch(&done.session).await;
    waiting.create("snake", "arena", json!({})).await;
    playing.begin("snake", "classic", json!({"wrap": true, "seed": "s"})).await;
    let sessions = json!([
        {"session": playing.session, "active": true},
        {"session": waiting.session, "active": false, "free_seats": 63},
        {"session": done.session, "active": false},
    ]);
    assert_has(&server.get("/sessions").await, json!({"sessions": sessions}));
}

#[tokio::test]
async fn pipelined_moves_each_get_one_answer_in_order() {
    let server = Server::start().await;
    let mut bot = server.hello(json!({"bot": true})).await;
    bot.begin("2048", "classic", json!({"size": 8})).await;
    let dirs: Vec<_> = ["left", "left", "sideways", "down", "right", "up"].repeat(60);
    for dir in &dirs {
        bot.send(json!({"type": "move", "dir": dir})).await;
    }
    bot.send(json!({"type": "create", "game": "snake"})).await;
    for dir in dirs {
        let answer = bot.next().await;
        assert!(
            if dir == "sideways" {
                answer["type"] == "error"
            } else {
                answer["type"] == "blocked" || answer["dir"] == dir
            },
            "{dir}: {answer}"
        );
    }
    assert_has(&bot.next().await, json!({"type": "snapshot", "game": "snake"}));
}

/// Between moves, a solo board's session holds its player's socket.
#[tokio::test]
async fn a_connection_is_served_and_freed_between_any_two_moves() {
    let server = Server::start().await;
    let mut ada = server.player("Ada").await;
    ada.begin("2048", "classic", json!({"size": 8})).await;
    ada.slide_until(8).await;
    ada.say("pulse").await;
    ada.send(json!({"type": "ping", "id": 1})).await;
    assert_eq!(ada.next().await, json!({"type": "pong", "id": 1}));

    ada.slide_until(16).await;
    let mut other_tab = server.again(&ada).await;
    other_tab.join(&ada.session).await;
    assert_eq!(ada.expect("left").await["reason"], "replaced");
    assert_eq!(ada.ask(json!({"type": "move", "dir": "up"}), "error").await["code"], "not_in_session");
    ada.begin("2048", "classic", json!({})).await;

    other_tab.slide_until(64).await;
    drop(other_tab);
    eventually("the socket is freed", async || (server.metric("sockets").await == 1.0).then_some(())).await;
}

#[tokio::test]
async fn a_crowd_gets_every_message_in_order() {
    let server = Server::start().await;
    let (mut ada, mut crowd) = (server.player("Ada").await, Vec::new());
    ada.begin("2048", "classic", json!({"size": 8})).await;
    for index in 0..330 {
        crowd.push(server.hello(json!({})).await);
        crowd.last_mut().unwrap().watch(&ada.session).await;
        ada.slide(["left", "down", "right", "up"][index % 4]).await;
        if index % 10 == 9 {
            crowd.swap_remove(index / 2);
        }
    }
    ada.ask(json!({"type": "end"}), "over").await;
    for watcher in &mut crowd {
        watcher.expect("over").await;
        assert_eq!(watcher.mirror.state(), ada.mirror.state());
    }
}

#[tokio::test]
async fn a_private_session_is_reached_by_code_alone_and_its_code_shows_nowhere() {
    let server = Server::start().await;
    let (mut ada, mut friend) = (server.player("Ada").await, server.player("Bo").await);
    ada.ask(json!({"type": "create", "game": "2048", "private": true}), "snapshot").await;
    ada.say("start").await;
    ada.slide_until(4).await;
    friend.watch(&ada.session).await;
    assert_eq!(server.get("/sessions").await, json!({"total": 0, "sessions": []}));
    let over = ada.ask(json!({"type": "leave"}), "over").await;
    assert_eq!(friend.expect("left").await["reason"], "closed");
    for path in ["/scores", &format!("/players/{}", ada.id), &format!("/replays/{}", over["replay"].as_str().unwrap())]
    {
        let text = server.get(path).await.to_string();
        assert!(text.contains("Ada") && !text.contains(&ada.session) && !text.contains(&ada.token), "{path}");
    }
    assert_eq!(friend.ask(json!({"type": "watch", "session": ada.session}), "error").await["code"], "no_such_session");
}

#[tokio::test]
async fn a_replay_is_what_the_spectator_received() {
    let server = Server::start().await;
    let (mut ada, mut watcher) = (server.player("Ada").await, server.player("Bo").await);
    ada.create("2048", "classic", json!({})).await;
    watcher.watch(&ada.session).await;
    ada.say("start").await;
    ada.slide_until(u64::MAX).await;
    let over = watcher.expect("over").await;
    let replay = server.get(&format!("/replays/{}", over["replay"].as_str().unwrap())).await;
    let replayed = replay["messages"].as_array().unwrap();
    let received: Vec<_> = watcher.received.iter().filter(|message| message["seq"].is_u64()).collect();
    assert_eq!((replayed.len(), &replayed[0]["state"]), (received.len(), &received[0]["state"]));
    replayed.iter().zip(received).skip(1).for_each(|(replayed, received)| assert_has(replayed, received.clone()));
    assert!(replayed.iter().map(|message| message["ms"].as_u64().unwrap()).is_sorted());
}

#[tokio::test]
async fn sessions_of_every_mode_are_listed_in_one_order() {
    let server = Server::start().await;
    let (mut hosts, mut watchers) = (Vec::new(), Vec::new());
    for (game, mode, audience) in
        [("2048", "classic", 3), ("snake", "arena", 2), ("2048", "classic", 1), ("snake", "classic", 0)]
    {
        let mut host = server.hello(json!({})).await;
        host.create(game, mode, json!({})).await;
        for _ in 0..audience {
            watchers.push(server.hello(json!({})).await);
            watchers.last_mut().unwrap().watch(&host.session).await;
        }
        hosts.push(host);
    }
    for (query, total, listed) in [
        ("", 4, vec![0, 1, 2, 3]),
        ("offset=1&limit=2", 4, vec![1, 2]),
        ("game=snake", 2, vec![1, 3]),
        ("mode=classic", 3, vec![0, 2, 3]),
        ("mode=race", 0, vec![]),
    ] {
        let sessions: Vec<_> = listed.into_iter().map(|host| json!({"session": hosts[host].session})).collect();
        assert_has(&server.get(&format!("/sessions?{query}")).await, json!({"total": total, "sessions": sessions}));
    }
}
