//! Rounds from start to finish, under a fake clock.

use crate::rig::*;
use crate::support::*;
use gridcade::error::ErrorCode::*;
use gridcade::session::Roster;

fn endless_snake(options: Value) -> Rig {
    let mut options = options;
    (options["wrap"], options["seed"]) = (true.into(), "s".into());
    Rig::new("snake", "classic", options, 1)
}

#[test]
fn a_solo_snake_waits_then_runs_into_the_wall() {
    let mut rig = Rig::new("snake", "classic", json!({}), 1);
    let snake = json!({"seat": 0, "body": [[2, 0], [1, 0], [0, 0]], "dir": "right", "score": 0});
    assert_has(rig.mirror.state(), json!({"width": 25, "height": 25, "tick": 0, "tick_ms": 200, "snakes": [snake]}));
    assert_eq!(rig.session.deadline(), None);
    assert_eq!(rig.attempt(0, json!({"type": "move", "dir": "down"})), Err(NotRunning));
    rig.start();
    rig.pass(23 * 200 - 1);
    assert_eq!(rig.status(), "running");
    rig.pass(1);
    assert_has(rig.all("diff")[22], json!({"tick": 23, "died": [{"seat": 0, "cause": "wall"}]}));
    assert_eq!((rig.status(), rig.finished.len(), rig.session.deadline()), ("over", 1, None));
}

#[test]
fn late_wake_ups_do_not_add_up() {
    let mut rig = endless_snake(json!({"tick_ms": 100}));
    rig.start();
    let end = rig.now + 60_000;
    while let Some(at) = rig.session.deadline().filter(|&at| at <= end) {
        rig.now = at + at % 37;
        rig.step(|step| step.wake());
    }
    assert_eq!(rig.mirror.state()["tick"], 600);
}

#[test]
fn after_a_stall_a_snake_does_not_sprint() {
    let mut rig = endless_snake(json!({}));
    rig.start();
    rig.now += 5000;
    rig.pass(199);
    assert_eq!(rig.mirror.state()["tick"], 1);
}

#[test]
fn a_pause_stops_the_snake_and_the_clock() {
    let mut rig = endless_snake(json!({"seconds": 2}));
    rig.start();
    rig.pass(1000);
    rig.send(0, "pause");
    rig.pass(60_000);
    assert_has(&rig.snapshot(), json!({"status": "paused", "remaining_ms": 1000, "state": {"tick": 5}}));
    assert_eq!(rig.attempt(0, "start"), Err(WrongStatus));
    rig.send(0, "resume");
    rig.pass(1000);
    assert_has(&rig.snapshot(), json!({"status": "over", "state": {"tick": 10}}));
}

#[test]
fn a_dropped_snake_pauses_and_comes_back_with_a_countdown_in_which_it_can_turn() {
    let mut rig = Rig::new("snake", "classic", json!({}), 1);
    rig.start();
    rig.pass(22 * 200);
    rig.drop(0);
    assert_eq!((rig.status(), rig.session.deadline()), ("paused", None));
    rig.restart();
    rig.join(0).unwrap();
    assert_has(&rig.snapshot(), json!({"status": "countdown", "countdown_ms": 3000, "state": {"tick": 22}}));
    rig.steer(0, "down");
    rig.pass(3200);
    assert_eq!(rig.mirror.state()["snakes"][0]["body"][0], json!([24, 1]));
}

#[test]
fn a_round_that_its_player_paused_stays_paused() {
    let mut rig = endless_snake(json!({}));
    rig.start();
    rig.send(0, "pause");
    rig.drop(0);
    rig.join(0).unwrap();
    assert_eq!(rig.status(), "paused");
}

#[test]
fn again_ends_a_running_round_and_keeps_options_within_a_mode() {
    let mut rig = Rig::new("2048", "classic", json!({"size": 5}), 1);
    rig.start();
    rig.send(0, "again");
    assert_eq!(rig.finished.len(), 1);
    assert_has(&rig.mirror.snapshot, json!({"status": "waiting", "ranked": false, "state": {"size": 5}}));
    assert_eq!(rig.attempt(0, json!({"type": "again", "game": "snake", "options": {"size": 5}})), Err(BadRequest));
    rig.send(0, json!({"type": "again", "game": "snake"}));
    assert_has(&rig.mirror.snapshot, json!({"game": "snake", "mode": "classic", "ranked": true}));
}

#[test]
fn the_seed_is_never_shown_and_each_round_has_its_own() {
    let mut rig = Rig::new("snake", "arena", json!({}), 8);
    let first = rig.mirror.state().clone();
    rig.send(0, "again");
    assert_ne!(*rig.mirror.state(), first);
    rig.send(0, json!({"type": "again", "options": {"seed": "open sesame"}}));
    let seeded = rig.mirror.state().clone();
    rig.send(0, "again");
    assert_eq!(*rig.mirror.state(), seeded);
    assert!(!json!(rig.heard).to_string().contains("sesame"));
}

#[test]
fn lockstep_ticks_when_every_seat_has_answered() {
    let mut rig = Rig::new("snake", "arena", json!({"lockstep": true, "wrap": true, "seed": "s"}), 2);
    rig.start();
    rig.steer(0, "up");
    rig.steer(0, "up");
    rig.pass(5000);
    assert_eq!(rig.mirror.state()["tick"], 0);
    rig.steer(1, "up");
    rig.steer(1, "up");
    assert_eq!(rig.mirror.state()["tick"], 2);
    rig.pass(10_000);
    assert_eq!(rig.mirror.state()["tick"], 3, "an idle seat does not hold the others for ever");

    let mut alone = endless_snake(json!({"lockstep": true}));
    alone.start();
    assert_eq!(alone.session.next_tick(), None);
}

#[test]
fn a_lone_visitor_is_playing_within_ten_seconds_and_rounds_follow_by_themselves() {
    for (game, mode) in [("snake", "arena"), ("snake", "battle"), ("2048", "race")] {
        let mut rig = Rig::open(Roster::matched(), setup(game, mode, json!({"seconds": 5})).unwrap(), 1);
        let opponents = [
            json!({"name": "P0"}),
            json!({"opponent": "strong"}),
            json!({"opponent": "easy"}),
            json!({"opponent": "easy"}),
        ];
        assert_has(&rig.snapshot(), json!({"players": opponents, "party": {"host": null}}));
        assert_eq!(rig.attempt(0, "start"), Err(NotHost));
        rig.pass(6000);
        assert_eq!(rig.status(), "running");
        rig.steer(0, "up");
        rig.steer(0, "left");
        rig.steer(0, "down");
        while rig.status() != "over" {
            rig.pass(10);
        }
        assert!(rig.all("diff").len() > 5, "{mode}");
        rig.join(1).unwrap();
        rig.pass(9000);
        let players = rig.snapshot()["players"].as_array().unwrap().clone();
        let opponents = players.iter().filter(|player| player["opponent"].is_string()).count();
        assert_eq!((rig.status(), players.len(), opponents), ("running", 4, 2), "{mode}");
    }
}

#[test]
fn an_opponent_gives_way_to_a_latecomer_and_gets_no_result() {
    let mut rig = Rig::open(Roster::matched(), setup("snake", "arena", json!({"seconds": 3})).unwrap(), 1);
    rig.pass(6500);
    rig.join(1).unwrap();
    rig.pass(3000);
    let seats: Vec<_> =
        rig.all("over")[0]["results"].as_array().unwrap().iter().map(|result| result["seat"].clone()).collect();
    assert_eq!((seats.len(), seats.contains(&json!(3)), seats.contains(&json!(4))), (4, false, true));
}

#[test]
fn a_battle_ends_with_one_snake_left_inside_its_three_minutes() {
    let mut rig = Rig::new("snake", "battle", json!({"seed": "s"}), 1);
    assert_eq!(rig.attempt(0, "start"), Err(TooFewPlayers));
    (0..3).for_each(|_| rig.send(0, json!({"type": "add_opponent", "level": "strong"})));
    rig.start();
    rig.pass(179_000);
    let alive: Vec<_> =
        rig.mirror.state()["snakes"].as_array().unwrap().iter().filter(|snake| snake["body"] != json!([])).collect();
    assert_eq!(alive.len(), 1);
    assert_has(&rig.all("over")[0]["results"][0], json!({"seat": alive[0]["seat"], "place": 1}));
    assert_has(&rig.all("over")[0]["results"][3], json!({"seat": 0, "place": 4}));
}

#[test]
fn strong_opponents_beat_easy_ones() {
    for (game, mode) in [("snake", "arena"), ("2048", "race")] {
        let mut rig = Rig::new(game, mode, json!({"seed": "s", "seconds": 60}), 1);
        rig.send(0, json!({"type": "sit", "play": false}));
        ["easy", "strong"].into_iter().for_each(|level| rig.send(0, json!({"type": "add_opponent", "level": level})));
        rig.start();
        rig.pass(61_000);
        let results = &rig.all("over")[0]["results"];
        assert_has(results, json!([{"seat": 1, "place": 1}, {"seat": 0, "place": 2}]));
        assert!(results[1]["score"].as_u64() > Some(0), "{results}");
        if game == "2048" {
            assert!((140..=151).contains(&results[0]["details"]["moves"].as_u64().unwrap()), "a human pace: {results}");
        }
    }
}

#[test]
fn strong_racers_do_not_all_play_one_game() {
    let mut rig = Rig::new("2048", "race", json!({"seed": "s"}), 1);
    (0..8).for_each(|_| rig.send(0, json!({"type": "add_opponent", "level": "strong"})));
    rig.start();
    rig.pass(10_000);
    let boards = rig.mirror.state()["boards"].as_array().unwrap().iter().map(|board| board["cells"].to_string());
    assert_eq!(boards.collect::<std::collections::BTreeSet<_>>().len(), 9);
}

#[test]
fn opponents_whose_advice_never_comes_still_turn_from_the_walls() {
    let mut rig = Rig::new("snake", "arena", json!({"seed": "s"}), 1);
    rig.send(0, json!({"type": "sit", "play": false}));
    rig.send(0, json!({"type": "add_opponent", "level": "strong"}));
    rig.slow = true;
    rig.start();
    rig.pass(200 * 140);
    assert_eq!(rig.all("diff").len(), 200);
    assert!(rig.all("diff").iter().all(|diff| diff["died"].is_null()));
}

#[test]
fn a_round_that_is_held_back_is_slowed_and_not_lost() {
    for options in [json!({}), json!({"lockstep": true})] {
        let mut rig = Rig::new("snake", "arena", options, 1);
        rig.send(0, json!({"type": "sit", "play": false}));
        rig.send(0, "add_opponent");
        rig.send(0, "start");
        let until = rig.now + 10_000;
        rig.step(|step| step.hold_back(until));
        rig.pass(9999);
        assert_eq!((rig.status(), rig.all("diff").len()), ("running", 0));
        rig.pass(1);
        assert!(!rig.all("diff").is_empty());
    }
}

#[test]
fn a_session_is_active_only_while_something_moves() {
    let mut rig = Rig::new("2048", "classic", json!({"board": [[2, 0, 0], [0, 0, 0], [0, 0, 0]]}), 1);
    let is_active = |rig: &Rig| rig.session.listing().unwrap().active;
    assert!(!is_active(&rig));
    rig.start();
    rig.pass(9000);
    rig.steer(0, "down");
    rig.pass(9999);
    assert!(is_active(&rig));
    rig.pass(1);
    assert!(!is_active(&rig));
}
