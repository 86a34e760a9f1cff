//! A series of rounds, under a fake clock.

mod rounds;

use crate::rig::*;
use crate::support::*;
use gridcade::error::ErrorCode;
use gridcade::session::Roster;
use itertools::Itertools;

/// The host, player 0, stands aside, and players from 1 on are bots. A round is a second long, and nobody steers.
fn tournament(bots: u8) -> Rig {
    let options = json!({"seconds": 1, "tick_ms": 250});
    let mut rig = Rig::open(Roster::hosted_by(id(0), false), setup("snake", "battle", options).unwrap(), 1);
    rig.send(0, json!({"type": "sit", "play": false}));
    for bot in 1..=bots {
        join_as_bot(&mut rig, bot);
    }
    rig
}

fn join_as_bot(rig: &mut Rig, bot: u8) {
    let person = rig.people[usize::from(bot)].clone();
    rig.step(|step| step.join(person, true, true));
}

fn series(rounds: u32) -> Value {
    json!({"type": "series", "rounds": rounds})
}

fn progress(rig: &Rig) -> Value {
    rig.snapshot()["party"]["series"].clone()
}

fn play_until(rig: &mut Rig, rounds: usize) {
    for _ in 0..10_000 {
        if rig.finished.len() >= rounds {
            return;
        }
        rig.pass(250);
    }
    panic!("the series stands at {}", progress(rig));
}

/// The names in order of seat.
fn seated(snapshot: &Value) -> Vec<String> {
    let players = snapshot["players"].as_array().unwrap();
    players.iter().map(|player| player["name"].as_str().unwrap().to_owned()).collect()
}

/// Who sat where in each finished round, and how its board began.
fn openings(rig: &Rig) -> Vec<(Vec<String>, Value)> {
    let firsts = rig.finished.iter().map(|log| replay(log).remove(0));
    firsts.map(|first| (seated(&first), first["state"].clone())).collect()
}

/// The standings as the HTTP route gives them, by name.
fn row(rig: &Rig, name: &str) -> Value {
    let standings = json!(rig.session.standings());
    standings["standings"].as_array().unwrap().iter().find(|row| row["name"] == name).cloned().unwrap_or_default()
}

#[test]
fn bots_play_every_round_with_no_countdown_in_each_seat_by_turns() {
    let mut rig = tournament(4);
    rig.send(0, series(8));
    rig.pass(8000);
    assert_eq!(rig.mirror.snapshot["party"]["series"], json!({"rounds": 8, "played": 8, "status": "finished"}));
    assert!(rig.all("status").iter().all(|message| message["status"] == "running"));
    let openings = openings(&rig);
    for seat in 0..4 {
        let turns = openings.iter().map(|(names, _)| &names[seat]).counts();
        assert_eq!(turns.into_values().collect_vec(), [2; 4]);
    }
    assert!(openings.iter().map(|(_, state)| state.to_string()).all_unique());
    let first = row(&rig, "P1");
    let [low, value, high] = ["low", "value", "high"].map(|field| first["rating"][field].as_i64().unwrap());
    assert!(low < value && value < high, "{first}");
    assert_eq!(first["rounds"], 8);

    rig.steer(1, "up");
    // Nothing follows the last round. An ordinary one then has its countdown, and is no part of the series.
    rig.pass(60_000);
    assert_eq!((rig.finished.len(), rig.status()), (8, "over"));
    rig.send(0, "again");
    rig.send(0, "start");
    assert_eq!((rig.status(), progress(&rig)), ("countdown", Value::Null));
}

#[test]
fn a_seed_repeats_the_series_whatever_the_order_of_arrival_and_across_a_restart() {
    let seeded = |seed: &str| json!({"type": "series", "rounds": 6, "seed": seed});
    let mut first = tournament(3);
    first.send(0, seeded("final"));
    play_until(&mut first, 6);
    assert!(openings(&first).iter().map(|(_, state)| state.to_string()).all_unique());

    // The option does as well as the message's own field.
    let mut second = tournament(0);
    second.send(0, json!({"type": "again", "options": {"seconds": 1, "tick_ms": 250, "seed": " final "}}));
    for bot in [3, 1, 2] {
        join_as_bot(&mut second, bot);
    }
    second.send(0, series(6));
    play_until(&mut second, 2);
    second.pass(250);
    second.restart();
    second.pass(60_000);
    assert_eq!((second.status(), progress(&second)["played"].clone()), ("paused", json!(2)));
    // It goes on as soon as the last bot is back, and not before.
    join_as_bot(&mut second, 2);
    join_as_bot(&mut second, 1);
    second.pass(5000);
    assert_eq!(second.status(), "countdown");
    join_as_bot(&mut second, 3);
    second.pass(0);
    assert_eq!(second.status(), "running");
    play_until(&mut second, 6);
    assert_eq!(openings(&second), openings(&first));
    assert_eq!(row(&second, "P2"), row(&first, "P2"));

    first.send(0, seeded("other"));
    play_until(&mut first, 7);
    assert_ne!(openings(&first)[6].1, openings(&first)[0].1);
}

#[test]
fn people_get_a_countdown_and_time_to_read_the_results() {
    let mut rig = Rig::new("2048", "race", json!({"seconds": 1}), 2);
    rig.send(0, series(5));
    rig.pass(0);
    assert_eq!(rig.status(), "countdown");
    rig.pass(4000);
    assert_eq!(rig.all("over")[0]["next_ms"], 6000);
    rig.pass(5999);
    assert_eq!(rig.status(), "over");
    // A pause leaves the results up, and `start` skips what is left of the wait.
    rig.send(0, "pause");
    rig.pass(60_000);
    assert_eq!((rig.status(), &progress(&rig)["status"]), ("over", &json!("paused")));
    rig.send(0, "resume");
    rig.pass(4000);
    rig.send(0, "start");
    rig.pass(3000);
    rig.send(0, json!({"type": "end", "round_only": true}));
    assert_eq!(progress(&rig), json!({"rounds": 5, "played": 3, "status": "playing"}));
    // Ending it in a countdown counts nothing more.
    rig.pass(7000);
    rig.send(0, "end");
    rig.pass(60_000);
    assert_eq!((rig.status(), progress(&rig)), ("waiting", json!({"rounds": 5, "played": 3, "status": "finished"})));
    rig.start();
    rig.pass(1000);
    assert_eq!((rig.finished.len(), progress(&rig)), (4, Value::Null));
}

#[test]
fn the_host_can_pause_and_end_it_and_pressing_twice_changes_nothing() {
    let mut rig = tournament(1);
    assert_eq!(rig.attempt(0, series(3)), Err(ErrorCode::TooFewPlayers));
    join_as_bot(&mut rig, 2);
    for bad in [series(0), series(10_001), json!({"type": "series", "rounds": 3, "seed": [1]})] {
        assert_eq!(rig.attempt(0, bad), Err(ErrorCode::BadRequest));
    }
    assert_eq!(rig.attempt(1, series(3)), Err(ErrorCode::NotHost));
    assert_eq!(Rig::new("2048", "classic", json!({}), 1).attempt(0, series(3)), Err(ErrorCode::BadRequest));

    rig.send(0, series(10_000));
    assert_eq!(rig.attempt(0, series(3)), Err(ErrorCode::WrongStatus));
    assert_eq!(rig.attempt(0, json!({"type": "again", "mode": "arena"})), Err(ErrorCode::WrongStatus));
    rig.send(0, "pause");
    assert_eq!(rig.attempt(0, "pause"), Err(ErrorCode::WrongStatus));
    rig.restart();
    rig.join(0).unwrap();
    join_as_bot(&mut rig, 1);
    join_as_bot(&mut rig, 2);
    rig.pass(60_000);
    assert_eq!((rig.status(), progress(&rig)), ("paused", json!({"rounds": 10_000, "played": 0, "status": "paused"})));
    rig.send(0, "resume");
    assert_eq!(rig.status(), "running");
    assert_eq!(rig.attempt(0, "resume"), Err(ErrorCode::WrongStatus));
    play_until(&mut rig, 2);
    rig.send(0, "end");
    assert_eq!(rig.attempt(0, "end"), Err(ErrorCode::WrongStatus));
    rig.pass(60_000);
    assert_eq!(progress(&rig), json!({"rounds": 10_000, "played": 3, "status": "finished"}));

    // The points carry over into another series, unless the host clears them.
    rig.send(0, series(1));
    play_until(&mut rig, 4);
    assert_eq!(row(&rig, "P1")["rounds"], 4);
    rig.send(0, json!({"type": "series", "rounds": 1, "reset": true}));
    play_until(&mut rig, 5);
    assert_eq!(row(&rig, "P1")["rounds"], 1);
}

#[test]
fn bots_come_and_go_and_so_does_the_host() {
    let mut rig = tournament(3);
    rig.send(0, series(100));
    rig.pass(250);
    // One that is soon back misses no round.
    rig.drop(3);
    rig.pass(5000);
    assert_eq!((rig.finished.len(), rig.status()), (1, "over"));
    join_as_bot(&mut rig, 3);
    rig.pass(0);
    assert_eq!(seated(&rig.snapshot()).len(), 3);
    // One that stays away sits out, and a newcomer plays from the next round.
    rig.drop(3);
    join_as_bot(&mut rig, 4);
    rig.pass(10_000);
    assert_eq!(seated(&rig.snapshot()).into_iter().sorted().collect_vec(), ["P1", "P2", "P4"]);
    rig.send(0, json!({"type": "remove", "player": id(4)}));
    rig.step(|step| step.erase(id(2)));
    // With too few it waits, and it needs no host to go on.
    rig.leave(0);
    rig.pass(60_000);
    let played = rig.finished.len();
    assert_eq!((played, row(&rig, "P4")), (3, Value::Null));
    join_as_bot(&mut rig, 3);
    play_until(&mut rig, 5);
    assert_eq!((&row(&rig, "P1")["rounds"], &row(&rig, "P3")["rounds"]), (&json!(5), &json!(4)));
}

#[test]
fn a_person_who_joins_bots_in_lockstep_watches_unless_they_ask_for_a_seat() {
    let mut rig = tournament(2);
    rig.send(0, json!({"type": "again", "options": {"lockstep": true, "move_ms": 20, "seconds": 1}}));
    rig.send(0, series(10_000));
    rig.pass(0);
    rig.join(9).unwrap();
    play_until(&mut rig, 3);
    assert_eq!(row(&rig, "P9"), Value::Null);
    let played = rig.finished.len();
    rig.send(9, json!({"type": "sit", "play": true}));
    play_until(&mut rig, played + 2);
    assert!(row(&rig, "P9").is_object());
}

#[test]
fn opponents_play_only_while_someone_is_there_and_slowly_while_the_store_fails() {
    let mut rig = tournament(0);
    rig.send(0, "add_opponent");
    rig.send(0, "add_opponent");
    rig.send(0, series(100));
    play_until(&mut rig, 2);
    rig.watchers(1);
    rig.drop(0);
    rig.pass(60_000);
    assert_eq!((rig.finished.len(), rig.session.deadline()), (2, None));

    rig.join(0).unwrap();
    rig.slow = true;
    rig.pass(1000);
    rig.stored(false);
    assert_eq!(rig.all("over")[2]["next_ms"], 6000);
    // A limit holds back the next round as it does a tick.
    let until = rig.now + 9000;
    rig.step(|step| step.hold_back(until));
    rig.pass(8999);
    assert_eq!(rig.status(), "over");
    rig.pass(1);
    assert_eq!(rig.status(), "running");
}

#[test]
fn with_more_bots_than_seats_all_play_equally_often_and_so_does_the_host() {
    let mut rig = tournament(0);
    join_as_bot(&mut rig, 0);
    rig.send(0, json!({"type": "sit", "play": true}));
    for bot in 1..96 {
        join_as_bot(&mut rig, bot);
    }
    rig.send(0, series(6));
    play_until(&mut rig, 6);
    let standings = rig.session.standings().standings;
    assert_eq!(standings.iter().map(|row| row.rounds).collect_vec(), [4; 96]);
}

#[test]
fn the_document_does_not_grow_with_the_rounds() {
    let mut rig = tournament(4);
    rig.send(0, series(10_000));
    play_until(&mut rig, 10);
    let early = rig.saved.len();
    play_until(&mut rig, 300);
    // Only its numbers get longer.
    assert!(rig.saved.len() < early + 200, "{early}, then {}", rig.saved.len());
}
