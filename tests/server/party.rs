//! Many real clients in one session.

use crate::support::*;
use futures_util::future::join_all;

#[tokio::test]
async fn sixty_four_clients_from_one_address_play_an_arena_a_battle_and_a_race() {
    let server = Server::start().await;
    let mut host = server.player("Host").await;
    let create = json!({"type": "create", "game": "snake", "mode": "arena", "play": false, "options": {"seconds": 1}});
    assert_has(&host.ask(create, "snapshot").await, json!({"seat": null, "players": [], "party": {"host": host.id}}));
    let session = host.session.clone();
    let mut players = join_all((0..64).map(async |index| {
        let mut player = server.player(&format!("玩家 {index}")).await;
        assert!(player.join(&session).await["seat"].is_u64());
        player
    }))
    .await;

    for (game, mode, options) in [
        ("snake", "arena", json!({"seconds": 1})),
        ("snake", "battle", json!({"seconds": 1})),
        ("2048", "race", json!({"board": [[2, 2, 0], [0, 0, 0], [0, 0, 0]]})),
    ] {
        host.send(json!({"type": "again", "game": game, "mode": mode, "options": options})).await;
        host.say("start").await;
        join_all(players.iter_mut().map(async |player| {
            player.status(if game == "2048" { "running" } else { "countdown" }).await;
            player.send(json!({"type": "move", "dir": "left"})).await;
        }))
        .await;
        if game == "2048" {
            for _ in 0..64 {
                assert_eq!(host.expect("diff").await["score"], 4);
            }
            host.say("end").await;
        }
        let over = host.expect("over").await;
        assert_eq!(over["results"].as_array().unwrap().len(), 64);
        for player in &mut players {
            assert_eq!(player.expect("over").await, over);
            assert_eq!(player.mirror.state(), host.mirror.state());
        }
    }
    let standings = server.get(&format!("/sessions/{}/standings", session.to_lowercase())).await;
    assert_eq!((&standings["rounds"], standings["standings"].as_array().unwrap().len()), (&json!(3), 64));
    let csv = server.request("GET", &format!("/sessions/{session}/standings?format=csv"), &[]).await.text;
    assert!(
        csv.starts_with(
            "\u{FEFF}place,name,points,wins,kind,player,rating,low,high,rounds,mean_score,missed\r\n1,玩家 "
        ) && csv.lines().count() == 65,
        "{csv}"
    );
}

#[tokio::test]
async fn players_who_ask_at_once_share_a_match() {
    let server = Server::start().await;
    let players = join_all((0..10).map(async |_| {
        let mut player = server.hello(json!({})).await;
        player.ask(json!({"type": "match", "game": "Snake"}), "snapshot").await;
        player
    }))
    .await;
    let listed = server.get("/sessions?game=snake&mode=ARENA").await;
    assert_has(
        &listed,
        json!({"total": 1, "sessions": [{"session": players[0].session, "matched": true, "open": true}]}),
    );
    assert_eq!(listed["sessions"][0]["players"].as_array().unwrap().len(), 10);
}

#[tokio::test]
async fn a_crowd_that_asks_at_once_is_all_seated_in_full_sessions() {
    let server = Server::start().await;
    let mut crowd = join_all((0..3 * 64 + 10).map(|_| server.hello(json!({})))).await;
    let asks = crowd.iter_mut().map(|player| player.ask(json!({"type": "match", "game": "snake"}), "snapshot"));
    let mut sizes = std::collections::BTreeMap::<String, usize>::new();
    for snapshot in join_all(asks).await {
        assert!(snapshot["seat"].is_u64(), "{snapshot}");
        *sizes.entry(snapshot["session"].to_string()).or_default() += 1;
    }
    let mut sizes: Vec<usize> = sizes.into_values().collect();
    sizes.sort();
    assert_eq!(sizes, [10, 64, 64, 64]);
}

#[tokio::test]
async fn removal_takes_a_name_out_of_the_standings_the_csv_and_earlier_replays() {
    let server = Server::start().await;
    let (mut host, mut rude) = (server.player("Host").await, server.player("Rude").await);
    host.create("2048", "race", json!({})).await;
    rude.join(&host.session).await;
    host.say("start").await;
    rude.status("running").await;
    rude.slide_until(4).await;
    let over = host.ask(json!({"type": "end"}), "over").await;
    host.ask(json!({"type": "again"}), "snapshot").await;
    rude.ask(json!({"type": "leave"}), "left").await;
    host.send(json!({"type": "remove", "player": rude.id})).await;
    host.until(|message| message["party"]["standings"].as_array().is_some_and(|rows| rows.len() == 1)).await;

    let csv = server.request("GET", &format!("/sessions/{}/standings?format=csv", host.session), &[]).await.text;
    assert!(csv.contains("Host") && !csv.contains("Rude"), "{csv}");
    let replay = eventually("the replay is nameless", async || {
        let replay = server.get(&format!("/replays/{}", over["replay"].as_str().unwrap())).await;
        (!replay.to_string().contains("Rude")).then_some(replay)
    })
    .await;
    assert!(!replay.to_string().contains(&rude.id));
    assert_has(replay["messages"].as_array().unwrap().last().unwrap(), json!({"results": [{"seat": 0, "place": 1}]}));
}

#[tokio::test]
async fn opponents_play_but_stay_off_the_boards_and_a_bot_is_marked() {
    let server = Server::start().await;
    let (mut host, mut bot) = (server.player("Host").await, server.hello(json!({"name": "Bot", "bot": true})).await);
    host.create("2048", "race", json!({})).await;
    host.ask(json!({"type": "add_opponent", "level": "STRONG"}), "snapshot").await;
    assert_has(&bot.join(&host.session).await, json!({"players": [{}, {"opponent": "strong"}, {"bot": true}]}));
    host.say("start").await;
    host.until(|message| message["seat"] == 1 && message["score"].as_u64() > Some(0)).await;
    bot.slide_until(4).await;
    host.ask(json!({"type": "end"}), "over").await;
    assert_has(&server.get("/scores?mode=race").await, json!({"boards": [{"total": 0}]}));
    assert_has(
        &server.get("/scores?mode=race&bots=TRUE").await,
        json!({"boards": [{"scores": [{"player": {"name": "Bot"}}]}]}),
    );

    host.send(json!({"type": "remove", "player": bot.id})).await;
    assert_eq!(bot.expect("left").await["reason"], "removed");
    assert_eq!(bot.ask(json!({"type": "sync"}), "error").await["code"], "not_in_session");
}

#[tokio::test]
async fn an_invite_says_whether_others_can_reach_it() {
    let server = Server::start().await;
    let local = server.get("/invite?session=k7qm2x&page=http://localhost:8080/").await;
    assert_has(&local, json!({"url": "http://localhost:8080/#/join/K7QM2X", "reachable": false}));
    assert!(local["qr"][0].as_str().unwrap().starts_with("11111110"));
    let shared = server.get("/invite?session=K7QM2X&page=http://lan.test/games/").await;
    assert_has(&shared, json!({"url": "http://lan.test/games/#/join/K7QM2X", "reachable": true}));

    let server = Server::with(gridcade::config::Config {
        public_url: "https://example.org/games/".parse().ok(),
        ..Default::default()
    })
    .await;
    assert_has(
        &server.get("/invite?page=http://localhost/").await,
        json!({"url": "https://example.org/games/", "reachable": true}),
    );
}
