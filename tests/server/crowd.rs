//! Crowds that steer by vote, and the line of those who wait for a seat.

use crate::rig::*;
use crate::support::*;
use futures_util::future::join_all;
use gridcade::error::ErrorCode::*;
use gridcade::session::Group;

/// A host who takes no seat, and so many voters.
fn crowd(game: &str, options: Value, voters: u8) -> Rig {
    let mut rig = Rig::new(game, "crowd", options, voters + 1);
    rig.send(0, json!({"type": "sit", "play": false}));
    rig
}

fn group(rig: &Rig, player: u8) -> Group {
    rig.session.roster().group_of(id(player)).unwrap()
}

fn played(rig: &Rig) -> Vec<Value> {
    let tallies = rig.all("beat").last().unwrap()["tallies"].as_array().unwrap().clone();
    tallies.iter().map(|tally| tally["played"].clone()).collect()
}

#[test]
fn teams_are_even_and_kept_across_a_drop_and_a_restart() {
    let mut rig = crowd("2048", json!({"teams": 3}), 100);
    assert_has(&rig.snapshot(), json!({"teams": [34, 33, 33], "players": [{"name": "Red", "team": true}, {}, {}]}));
    let teams = |rig: &Rig| (1..=100).map(|player| group(rig, player)).collect::<Vec<_>>();
    let dealt = teams(&rig);
    rig.drop(5);
    rig.pass(120_000);
    rig.join(5).unwrap();
    rig.send(0, json!({"type": "door", "locked": true}));
    rig.restart();
    for player in (0..=100).rev() {
        rig.join(player).unwrap();
    }
    assert_eq!((teams(&rig), rig.join(101)), (dealt, Err(SessionLocked)));

    for player in (1..=100).filter(|&player| group(&rig, player) == Group::Team(0)).collect::<Vec<_>>() {
        rig.leave(player);
    }
    rig.send(0, "again");
    assert_eq!(rig.mirror.snapshot["teams"], json!([22, 22, 22]));
    assert!(!rig.snapshot().to_string().contains("P7"), "a voter's name is in no message");
}

#[test]
fn each_voters_last_vote_counts_and_the_favourite_that_does_something_is_played() {
    let board = json!([[2, 0, 0], [0, 0, 0], [0, 0, 0]]);
    let mut rig = crowd("2048", json!({"teams": 1, "beat_ms": 500, "board": board}), 7);
    rig.start();
    rig.pass(500);
    assert_eq!((played(&rig), rig.all("diff").len()), (vec![Value::Null], 0), "with no votes the board waits");
    for _ in 0..5 {
        rig.steer(1, "right");
    }
    for (voter, dir) in [(2, "right"), (2, "down"), (3, "down"), (4, "up"), (5, "up"), (6, "up"), (7, "up")] {
        rig.steer(voter, dir);
    }
    rig.pass(499);
    let tally = json!({"seat": 0, "up": 4, "down": 2, "left": 0, "right": 1});
    assert_eq!(rig.all("votes"), [&json!({"type": "votes", "tallies": [tally]})]);
    assert!(rig.all("diff").is_empty());
    rig.pass(1);
    assert_eq!(played(&rig), ["down"]);
    assert_has(rig.all("diff")[0], json!({"seat": 0, "dir": "down"}));
    assert_eq!(rig.attempt(0, json!({"type": "move", "dir": "up"})), Err(NotSeated));
}

#[test]
fn a_snake_goes_on_without_votes_and_straight_on_can_win_but_backwards_cannot() {
    let mut rig = crowd("snake", json!({"teams": 1, "beat_ms": 300}), 6);
    rig.start();
    rig.pass(300);
    assert_has(rig.mirror.state(), json!({"tick": 1, "tick_ms": 300}));
    let ahead: gridcade::engine::Dir = serde_json::from_value(rig.mirror.state()["snakes"][0]["dir"].clone()).unwrap();
    let side = if ["up", "down"].contains(&ahead.word()) { "left" } else { "up" };
    for (voters, dir) in [(1..=3, ahead.opposite().word()), (4..=5, ahead.word()), (6..=6, side)] {
        for voter in voters {
            rig.steer(voter, dir);
        }
    }
    rig.pass(300);
    assert_eq!((played(&rig), &rig.mirror.state()["snakes"][0]["dir"]), (vec![json!(ahead)], &json!(ahead)));
}

#[test]
fn a_tie_favours_no_direction() {
    let mut rig = crowd("2048", json!({"teams": 1, "beat_ms": 200, "size": 8, "seconds": 3600}), 4);
    rig.start();
    let mut wins = std::collections::BTreeMap::<String, u32>::new();
    for _ in 0..800 {
        for (voter, dir) in (1..).zip(["up", "down", "left", "right"]) {
            rig.steer(voter, dir);
        }
        rig.pass(200);
        *wins.entry(rig.heard.last().unwrap()["dir"].to_string()).or_default() += 1;
    }
    assert!(wins.len() == 4 && wins.values().all(|wins| (150..250).contains(wins)), "{wins:?}");
}

#[test]
fn the_host_and_an_opponent_move_on_the_beat_and_team_wins_are_tallied() {
    let board = json!([[2, 2, 0], [0, 0, 0], [0, 0, 0]]);
    let mut rig = Rig::new("2048", "crowd", json!({"beat_ms": 1000, "seconds": 1, "board": board}), 3);
    rig.send(0, "add_opponent");
    rig.start();
    rig.steer(0, "down");
    rig.steer(2, "left");
    rig.pass(999);
    assert!(rig.all("diff").is_empty());
    rig.pass(1);
    assert_has(&json!(played(&rig)), json!([null, "left", "down", "…"]));
    assert_eq!(rig.all("diff").len(), 3, "the last beat is played for every seat");
    assert_has(&rig.mirror.snapshot, json!({"status": "over", "ranked": false, "unranked": "crowd"}));
    let standings = rig.mirror.snapshot["party"]["standings"].as_array().unwrap();
    assert_has(&standings[0], json!({"name": "Blue", "team": true, "wins": 1}));
    assert_eq!(rig.attempt(0, json!({"type": "remove", "player": standings[0]["id"]})), Err(BadRequest));
}

#[test]
fn those_in_line_play_before_those_who_have_just_played() {
    let mut rig = Rig::new("2048", "race", json!({}), 150);
    let place = |rig: &Rig, player| rig.session.roster().place_in_line(id(player));
    assert_eq!([63, 64, 149].map(|player| place(&rig, player)), [None, Some(1), Some(86)]);
    rig.send(0, "again");
    assert_eq!(place(&rig, 64), Some(1), "nobody gives way before playing");
    rig.drop(65);
    rig.leave(1);
    assert_eq!((group(&rig, 64), place(&rig, 66)), (Group::Member, Some(1)));
    rig.join(65).unwrap();
    assert_eq!(place(&rig, 65), Some(1));

    let mut have_played = std::collections::BTreeSet::new();
    for _ in 0..3 {
        rig.start();
        rig.send(0, "end");
        have_played.extend(rig.session.round().seats().iter().map(|taken| taken.player.id));
        rig.send(0, "again");
        assert_has(&rig.snapshot(), json!({"waiting": 85, "party": {"host": id(0)}}));
        assert!(rig.snapshot()["party"]["standings"].as_array().unwrap().len() <= 16 + 64);
    }
    assert_eq!(have_played.len(), 149);
    let names: Vec<_> = rig.session.standings().standings.into_iter().map(|row| row.standing.name).collect();
    assert!(names.len() == 149 && names.iter().all(|name| name.starts_with('P') && name.len() < 5));

    rig.send(0, json!({"type": "again", "mode": "crowd"}));
    assert_has(&rig.mirror.snapshot, json!({"teams": [74, 74], "players": [{}, {}, {"id": id(0)}]}));
    rig.send(0, json!({"type": "again", "mode": "race"}));
    assert_eq!((rig.session.round().seats().len(), &rig.mirror.snapshot["waiting"]), (64, &json!(85)));
}

#[tokio::test]
async fn everyone_with_one_code_waits_in_line_and_then_votes() {
    let server = Server::start().await;
    let (mut host, mut projector) = (server.player("Host").await, server.hello(json!({})).await);
    host.ask(json!({"type": "create", "game": "2048", "mode": "race", "play": false}), "snapshot").await;
    projector.watch(&host.session).await;
    let mut guests = join_all((0..70).map(|index| server.hello(json!({"diffs": index != 69})))).await;
    for (index, guest) in guests.iter_mut().enumerate() {
        assert_eq!(guest.join(&host.session).await["seat"].is_null(), index >= 64);
        if index >= 64 {
            assert_eq!(guest.expect("line").await["place"], index - 63);
        }
    }
    guests.remove(0).ask(json!({"type": "leave"}), "left").await;
    guests[63].until(|message| message["seat"].is_u64()).await;
    guests[64].until(|message| *message == json!({"type": "line", "place": 1})).await;

    let options = json!({"beat_ms": 3000, "board": [[0, 2, 0], [0, 0, 0], [0, 0, 0]]});
    host.send(json!({"type": "again", "mode": "crowd", "options": options})).await;
    host.say("start").await;
    let mut sizes = [0, 0];
    for guest in &mut guests {
        let snapshot = guest.until(|message| message["mode"] == "crowd").await;
        assert!(snapshot["seat"].is_null());
        let team = snapshot["team"].as_u64().unwrap() as usize;
        sizes[team] += 1;
        guest.status("countdown").await;
        guest.send(json!({"type": "move", "dir": (["left", "right"][team])})).await;
    }
    assert_eq!(sizes, [35, 34]);
    let tallies = json!([{"seat": 0, "left": 35, "played": "left"}, {"seat": 1, "right": 34, "played": "right"}]);
    assert_has(&projector.expect("beat").await, json!({"tallies": tallies}));
    assert!(projector.received.iter().any(|message| message["type"] == "votes"));
    for guest in &mut guests[..68] {
        guest.until(|message| message["type"] == "diff" && message["seat"] == 1).await;
        assert!(guest.received.iter().all(|message| message["type"] != "votes"));
    }

    let mut back = server.again(&guests[66]).await;
    assert_eq!(back.join(&host.session).await["team"], guests[66].mirror.snapshot["team"]);
    assert_eq!(guests[66].expect("left").await["reason"], "replaced");
    assert_eq!(
        back.ask(json!({"type": "match", "game": "snake", "mode": "crowd"}), "error").await["code"],
        "bad_request"
    );
}
