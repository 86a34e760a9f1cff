//! Which rounds are ranked, and on which board, under a fake clock.

use crate::rig::*;
use crate::support::*;
use gridcade::engine::Setup;
use gridcade::session::Roster;

fn pause_and_resume(rig: &mut Rig) {
    rig.send(0, "pause");
    rig.send(0, "resume");
}

fn result(rig: &mut Rig, index: usize) -> Value {
    _ = rig.attempt(0, "end");
    rig.all("over").last().unwrap()["results"][index].clone()
}

#[test]
fn a_sixth_pause_from_any_cause_but_a_restart_makes_a_snake_unranked() {
    let mut rig = Rig::new("snake", "classic", json!({}), 1);
    rig.start();
    rig.steer(0, "down");
    for warned in [true, false] {
        if warned {
            rig.step(|step| step.stop_server());
        }
        rig.restart();
        rig.join(0).unwrap();
        rig.pass(3000);
    }
    assert_has(&rig.snapshot(), json!({"status": "running", "pauses_left": 5}));
    rig.drop(0);
    rig.join(0).unwrap();
    rig.pass(3000);
    rig.step(|step| step.fall_silent());
    rig.send(0, "resume");
    let until = rig.now + 1000;
    rig.step(|step| step.hold_back(until));
    pause_and_resume(&mut rig);
    pause_and_resume(&mut rig);
    assert_has(rig.all("status").last().unwrap(), json!({"pauses_left": 0}));
    assert_eq!(rig.mirror.snapshot["ranked"], true);
    pause_and_resume(&mut rig);
    assert_has(&rig.mirror.snapshot, json!({"status": "running", "ranked": false, "unranked": "pauses"}));
    rig.restart();
    rig.join(0).unwrap();
    assert_eq!(result(&mut rig, 0)["board"], Value::Null);
}

#[test]
fn pausing_again_in_the_countdown_is_no_free_look_at_the_board() {
    let mut rig = Rig::new("snake", "classic", json!({}), 1);
    rig.start();
    for _ in 0..6 {
        assert_eq!(rig.mirror.snapshot["ranked"], true);
        rig.send(0, "pause");
        rig.send(0, json!({"type": "resume", "countdown": true}));
        rig.pass(2900);
    }
    assert_eq!(rig.mirror.snapshot["unranked"], "pauses");
}

#[test]
fn every_thirty_seconds_of_play_earn_a_pause_and_a_round_with_no_clock_needs_none() {
    let mut race = Rig::new("2048", "race", json!({}), 1);
    race.start();
    race.pass(60_000);
    race.send(0, "pause");
    assert_eq!(race.snapshot()["pauses_left"], 6);

    let mut classic = Rig::new("2048", "classic", json!({}), 1);
    classic.start();
    for _ in 0..20 {
        pause_and_resume(&mut classic);
    }
    assert_has(&classic.snapshot(), json!({"ranked": true}));
    assert!(classic.snapshot()["pauses_left"].is_null());
}

/// Plays ranked 2048 well enough to last, waiting as long as `wait` says before each move. Returns its board.
fn board_after(judges_pace: bool, moves: u64, wait: impl Fn(u64) -> u64) -> Value {
    let setup = Setup { judges_pace, ..setup("2048", "classic", json!({})).unwrap() };
    let mut rig = Rig::open(Roster::hosted_by(id(0), false), setup, 1);
    rig.start();
    let mut dice = gridcade::engine::Dice::new("hand");
    for turn in 0..moves {
        rig.pass(wait(turn));
        let adviser = rig.session.round().game().adviser().unwrap();
        let dir = adviser.advise(0, gridcade::engine::Level::Strong, &mut dice).unwrap();
        rig.send(0, json!({"type": "move", "dir": dir}));
    }
    result(&mut rig, 0)["board"].clone()
}

#[test]
fn a_pace_that_no_hand_reaches_goes_on_the_bots_board() {
    assert_eq!(board_after(true, 100, |_| 0), "bots");
    assert_eq!(board_after(true, 100, |_| 38), "bots");
    let waits_first = |turn| if turn == 0 { 3000 } else { 5 };
    assert_eq!(board_after(true, 200, waits_first), "bots");
    let slows_down_after = |turn| if turn < 100 { 5 } else { 500 };
    assert_eq!(board_after(true, 150, slows_down_after), "bots");
    assert_eq!(board_after(false, 100, |_| 0), "people");
}

#[test]
fn a_fast_hand_is_not_taken_for_a_script_even_through_a_stalled_network() {
    assert_eq!(board_after(true, 99, |_| 0), "people");
    assert_eq!(board_after(true, 200, |_| 67), "people");
    for stalls_at in [1, 24, 25, 40] {
        let wait = |turn: u64| match turn.checked_sub(stalls_at) {
            Some(0) => 12_000,
            Some(1..180) => 0,
            _ => 67,
        };
        assert_eq!(board_after(true, 250, wait), "people", "{stalls_at}");
    }
}

#[test]
fn a_party_that_is_private_for_any_part_of_a_round_is_unranked() {
    let mut rig = Rig::open(Roster::hosted_by(id(0), true), setup("2048", "race", json!({})).unwrap(), 2);
    assert_has(&rig.snapshot(), json!({"ranked": false, "unranked": "private"}));
    rig.send(0, json!({"type": "door", "private": false}));
    assert_eq!(rig.mirror.snapshot["ranked"], true);
    rig.start();
    rig.steer(0, "left");
    rig.steer(0, "right");
    rig.send(0, json!({"type": "door", "private": true}));
    rig.send(0, json!({"type": "door", "private": false}));
    assert_has(&rig.mirror.snapshot, json!({"ranked": false, "unranked": "private"}));
    assert_eq!(result(&mut rig, 0)["board"], Value::Null);
}

#[test]
fn whoever_never_steers_in_a_quick_match_gets_no_score_and_gives_up_the_seat() {
    let mut rig = Rig::open(Roster::matched(), setup("2048", "race", json!({})).unwrap(), 2);
    rig.slow = true;
    rig.pass(6000);
    rig.steer(1, "left");
    rig.steer(1, "right");
    rig.pass(180_000);
    rig.stored(true);
    let results = rig.all("over")[0]["results"].as_array().unwrap().clone();
    let board = |seat: u8| results.iter().find(|result| result["seat"] == seat).unwrap()["board"].clone();
    let seat_of = |player| rig.session.round().seat_of(id(player)).unwrap().seat;
    assert_eq!([board(seat_of(0)), board(seat_of(1))], [Value::Null, json!("people")]);
    rig.pass(6000);
    assert_has(&rig.snapshot(), json!({"status": "countdown", "party": {"bench": [{"id": id(0), "play": false}]}}));
    rig.leave(1);
    rig.pass(200_000);
    rig.stored(true);
    rig.pass(60_000);
    assert_eq!(rig.status(), "over", "opponents do not play on alone");
    rig.send(0, json!({"type": "sit", "play": true}));
    rig.pass(9000);
    assert_eq!(rig.status(), "running");
}

#[test]
fn only_a_won_battle_is_listed() {
    let mut rig = Rig::new("snake", "battle", json!({}), 3);
    rig.start();
    for player in 0..3 {
        rig.steer(player, "up");
        rig.steer(player, "left");
    }
    rig.leave(1);
    rig.leave(2);
    rig.pass(140);
    let results = json!([{"seat": 0, "board": "people"}, {"board": null}, {"board": null}]);
    assert_has(rig.all("over")[0], json!({"results": results}));
}

#[test]
fn removing_a_battles_winner_afterwards_promises_the_runner_up_no_listing() {
    let mut rig = Rig::new("snake", "battle", json!({}), 3);
    rig.start();
    for player in 0..3 {
        rig.steer(player, "up");
        rig.steer(player, "left");
    }
    for loser in [2, 0] {
        rig.send(loser, json!({"type": "sit", "play": false}));
        rig.pass(140);
    }
    rig.send(0, json!({"type": "remove", "player": id(1)}));
    assert_has(&rig.mirror.snapshot, json!({"results": [{"seat": 0, "place": 1, "board": null}, {"seat": 2}]}));
}
