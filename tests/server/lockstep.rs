//! Lockstep under a fake clock: how long a seat is waited for, and what becomes of its late answers.

use crate::rig::*;
use crate::support::*;
use gridcade::engine::Millis;
use gridcade::error::ErrorCode;
use std::collections::VecDeque;

const MOVE_MS: Millis = 100;

/// A running round between two bots.
fn contest(game: &str, mode: &str, mut options: Value) -> Rig {
    options["lockstep"] = true.into();
    options["move_ms"] = MOVE_MS.into();
    options["seed"] = "s".into();
    let mut rig = Rig::new(game, mode, options, 0);
    for player in 0..2 {
        join_as_bot(&mut rig, player);
    }
    rig.start();
    rig
}

fn join_as_bot(rig: &mut Rig, player: usize) {
    let person = rig.people[player].clone();
    rig.step(|step| step.join(person, true, true));
}

fn arena() -> Rig {
    contest("snake", "arena", json!({"wrap": true, "width": 128, "height": 128}))
}

fn tick(rig: &Rig) -> u64 {
    rig.session.round().ticks()
}

fn heading(rig: &Rig, seat: usize) -> String {
    rig.mirror.state()["snakes"][seat]["dir"].as_str().unwrap().into()
}

/// A direction that would show if it were played.
fn a_turn(rig: &Rig, seat: usize) -> &'static str {
    if ["up", "down"].contains(&&*heading(rig, seat)) { "left" } else { "up" }
}

fn go_straight(rig: &mut Rig, player: u8) {
    let dir = heading(rig, player.into());
    rig.send(player, json!({"type": "move", "dir": dir, "tick": tick(rig) + 1}));
}

fn missed(rig: &Rig) -> Vec<u32> {
    rig.session.round().seats().iter().map(|taken| taken.missed).collect()
}

fn next_round(rig: &mut Rig) {
    rig.send(0, "again");
    rig.start();
}

#[test]
fn three_misses_in_a_row_end_the_waiting_until_the_seat_answers_even_in_a_later_round() {
    let mut rig = arena();
    let straight_on = heading(&rig, 1);
    for before in 0..3 {
        go_straight(&mut rig, 0);
        rig.pass(MOVE_MS - 1);
        assert_eq!(tick(&rig), before);
        rig.pass(1);
        assert_eq!(tick(&rig), before + 1);
    }
    go_straight(&mut rig, 0);
    assert_eq!(tick(&rig), 4);
    assert_eq!(heading(&rig, 1), straight_on);

    rig.send(0, "end");
    let results = rig.all("over")[0]["results"].clone();
    assert_has(&results, json!([{"seat": 0, "missed": 0}, {"seat": 1, "missed": 4}]));
    assert_eq!(replay(&rig.finished[0]).last().unwrap()["results"], results);

    next_round(&mut rig);
    go_straight(&mut rig, 0);
    assert_eq!(tick(&rig), 1);
    let straight_on = heading(&rig, 1);
    rig.steer(1, a_turn(&rig, 1));
    go_straight(&mut rig, 0);
    assert_eq!(tick(&rig), 1, "it is waited for again");
    rig.pass(MOVE_MS);
    assert_eq!(heading(&rig, 1), straight_on, "its answer was for the round before");

    rig.restart();
    assert_eq!(missed(&rig), [0, 2]);
}

#[test]
fn a_move_that_names_its_tick_is_played_on_that_tick_or_never() {
    let mut rig = arena();
    let straight_on = heading(&rig, 1);
    let turn = a_turn(&rig, 1);
    for _ in 0..2 {
        go_straight(&mut rig, 0);
        rig.pass(MOVE_MS);
    }
    go_straight(&mut rig, 0);
    for wrong in [1, 40] {
        rig.send(1, json!({"type": "move", "dir": turn, "tick": wrong}));
    }
    assert_eq!(tick(&rig), 2);
    go_straight(&mut rig, 1);
    assert_eq!(tick(&rig), 3);
    assert_eq!(heading(&rig, 1), straight_on);

    // It answers one state twice, as it may when somebody's arrival brings an extra snapshot.
    for _ in 0..2 {
        rig.send(1, json!({"type": "move", "dir": turn, "tick": 4}));
    }
    for _ in 0..2 {
        go_straight(&mut rig, 0);
    }
    assert_eq!(tick(&rig), 4);
    assert_eq!(heading(&rig, 1), turn);
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Habit {
    AnswersEveryState,
    SkipsToTheNewest,
    OverlooksTheStart,
}

/// Seat 1 names no ticks, always turns, and takes `think_ms(n)` over its answer number `n`. It fails if a move is played
/// on the wrong tick, and returns the number of misses in 100 ticks.
fn misses_of(habit: Habit, think_ms: impl Fn(u32) -> Millis) -> u32 {
    struct Thought {
        about_tick: u64,
        done_at: Millis,
    }
    let mut rig = arena();
    let straight_on = heading(&rig, 0);
    for _ in 0..100 {
        rig.steer(0, &straight_on);
    }
    let mut unread = if habit == Habit::OverlooksTheStart { VecDeque::new() } else { VecDeque::from([0]) };
    let mut thought = None;
    let mut answers = 0;
    let mut last_answered = None;
    while tick(&rig) < 100 {
        if habit == Habit::SkipsToTheNewest && unread.len() > 1 {
            unread.drain(..unread.len() - 1);
        }
        if thought.is_none()
            && let Some(about_tick) = unread.pop_front()
        {
            thought = Some(Thought { about_tick, done_at: rig.now + think_ms(answers) });
            answers += 1;
        }
        let tick_before = tick(&rig);
        let heading_before = heading(&rig, 1);
        match thought.take_if(|thought| thought.done_at <= rig.now) {
            Some(done) => {
                last_answered = Some(done.about_tick);
                rig.steer(1, a_turn(&rig, 1));
            }
            None => rig.pass(1),
        }
        unread.extend(tick_before + 1..=tick(&rig));
        if heading(&rig, 1) != heading_before {
            assert_eq!(last_answered, Some(tick_before), "{habit:?}: a move was played on the wrong tick");
        }
    }
    let seat = rig.session.round().seats()[1];
    assert_eq!(seat.move_rate.moves + seat.missed, 100);
    seat.missed
}

#[test]
fn a_late_answer_that_names_no_tick_is_dropped_and_its_bot_gets_back_in_step() {
    let stalls_once = |stall_ms: Millis| move |answer| if answer == 5 { stall_ms } else { 2 };
    for habit in [Habit::AnswersEveryState, Habit::SkipsToTheNewest] {
        assert_eq!(misses_of(habit, |_| MOVE_MS - 1), 0);
        assert_eq!(misses_of(habit, stalls_once(150)), 1);
        for always_ms in [101, 110, 150, 151, 199, 201, 290] {
            assert_eq!(misses_of(habit, |_| always_ms), 100, "{habit:?} at {always_ms} ms");
        }
    }
    assert_eq!(misses_of(Habit::AnswersEveryState, stalls_once(250)), 2);
    // Three are waited for, and then a tick goes by in each millisecond.
    assert_eq!(misses_of(Habit::AnswersEveryState, stalls_once(320)), 23);
    // It takes one more miss to find out that a bot has skipped.
    assert_eq!(misses_of(Habit::SkipsToTheNewest, stalls_once(250)), 3);
    assert_eq!(misses_of(Habit::SkipsToTheNewest, stalls_once(320)), 24);
    assert_eq!(misses_of(Habit::OverlooksTheStart, |_| 2), 2);
}

#[test]
fn a_bot_that_comes_back_or_is_paused_answers_afresh() {
    let mut rig = arena();
    rig.drop(1);
    for _ in 0..5 {
        go_straight(&mut rig, 0);
    }
    assert_eq!(missed(&rig), [0, 5]);
    join_as_bot(&mut rig, 1);
    rig.steer(1, &heading(&rig, 1));
    rig.send(0, "pause");
    rig.send(0, "resume");
    rig.pass(3000);
    let turn = a_turn(&rig, 1);
    rig.steer(1, turn);
    go_straight(&mut rig, 0);
    assert_eq!(heading(&rig, 1), turn);
    assert_eq!(missed(&rig), [0, 5]);
}

#[test]
fn a_lone_bot_is_timed_only_if_it_asks() {
    let mut rig = Rig::new("snake", "classic", json!({"lockstep": true, "move_ms": MOVE_MS}), 1);
    rig.start();
    rig.pass(5 * MOVE_MS);
    assert_eq!(missed(&rig), [5]);
}

fn race(mut options: Value) -> Rig {
    options["board"] = json!([[2, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]]);
    contest("2048", "race", options)
}

fn moves(rig: &Rig) -> Vec<u32> {
    rig.session.round().seats().iter().map(|taken| taken.move_rate.moves).collect()
}

/// Sends the first move that is not blocked.
fn slide(rig: &mut Rig, player: u8) {
    let game = rig.session.round().game();
    let dir = gridcade::engine::Dir::ALL.into_iter().find(|&dir| game.allows(player, dir)).unwrap();
    rig.steer(player, dir.word());
}

#[test]
fn a_race_in_lockstep_has_no_clock_and_plays_all_moves_together_on_the_same_draws() {
    let mut rig = race(json!({"seconds": 1}));
    assert!(rig.snapshot()["remaining_ms"].is_null());
    while rig.status() == "running" {
        let before = moves(&rig);
        slide(&mut rig, 0);
        rig.pass(MOVE_MS - 1);
        assert_eq!(moves(&rig), before, "nobody sees a rival's move, or the next draw, before choosing");
        slide(&mut rig, 1);
    }
    assert!(moves(&rig)[0] > 20);
    let boards = &rig.mirror.state()["boards"];
    assert_eq!(boards[0]["cells"], boards[1]["cells"]);
    assert_has(&rig.all("over")[0]["results"], json!([{"place": 1, "missed": 0}, {"place": 1, "missed": 0}]));
}

#[test]
fn no_bot_holds_a_race_for_ever() {
    // One sends only moves that are blocked.
    let mut rig = race(json!({}));
    let began = rig.now;
    while rig.session.round().game().in_play(0) {
        rig.steer(1, "up");
        slide(&mut rig, 0);
        if missed(&rig)[1] < 3 {
            rig.pass(MOVE_MS);
        }
    }
    assert_eq!(rig.status(), "over");
    assert_eq!(rig.now - began, 3 * MOVE_MS);
    assert_eq!(missed(&rig), [0, moves(&rig)[0]]);

    // What it sends next may be for the board that it had then.
    next_round(&mut rig);
    assert_eq!(rig.attempt(1, json!({"type": "move", "dir": "down"})), Err(ErrorCode::NotRunning));
    slide(&mut rig, 1);
    slide(&mut rig, 0);
    assert_eq!(moves(&rig), [1, 1]);

    // One is late for every other move, which costs it that move, and both could go on for long.
    let mut rig = race(json!({"moves": 10}));
    while rig.status() == "running" {
        slide(&mut rig, 0);
        rig.pass(MOVE_MS);
        slide(&mut rig, 1);
        slide(&mut rig, 0);
    }
    assert_eq!(moves(&rig), [10, 5]);
    assert_eq!(missed(&rig), [0, 5]);
}

#[test]
fn opponents_race_in_lockstep() {
    let mut rig = Rig::new("2048", "race", json!({"lockstep": true, "moves": 30}), 1);
    rig.send(0, json!({"type": "sit", "play": false}));
    rig.send(0, "add_opponent");
    rig.start();
    rig.pass(100);
    assert_has(&rig.all("over")[0]["results"], json!([{"details": {"moves": 30}, "missed": 0}]));
}

#[tokio::test]
async fn every_move_of_a_race_gets_one_answer_in_order_even_if_it_was_sent_ahead() {
    let server = Server::start().await;
    let mut ada = server.player("Ada").await;
    let mut bo = server.player("Bo").await;
    let mut reader = server.hello(json!({"diffs": false})).await;
    let board = json!([[2, 0, 0], [0, 0, 0], [0, 0, 0]]);
    let options = json!({"lockstep": true, "board": board, "seed": "s"});
    ada.create("2048", "race", options).await;
    bo.join(&ada.session).await;
    reader.watch(&ada.session).await;
    ada.say("start").await;
    bo.status("running").await;
    let dirs = ["up", "down", "down", "down", "down", "down", "down", "right"];
    for dir in dirs {
        ada.send(json!({"type": "move", "dir": dir})).await;
    }
    ada.ask(json!({"type": "sync"}), "blocked").await;
    ada.expect("snapshot").await;
    let mut blocked = 0;
    // Bo has the same draws, and waits for each answer.
    for dir in &dirs[1..] {
        let expected = bo.slide(dir).await;
        let answer = ada.until(|message| message["type"] == "blocked" || message["seat"] == 0).await;
        assert_eq!(answer["slides"], expected["slides"]);
        blocked += usize::from(answer["type"] == "blocked");
    }
    assert!(blocked > 0);

    reader.status("running").await;
    let first = reader.until(|message| message["seq"].is_number()).await;
    assert_has(&first, json!({"type": "snapshot"}));
    let second = reader.expect("snapshot").await;
    assert_eq!(second["seq"], first["seq"].as_u64().unwrap() + 2, "one whole state for the two moves of a tick");
}

#[tokio::test]
async fn a_bot_on_whole_states_is_told_why_it_died() {
    let server = Server::start().await;
    let mut bot = Client::connect(server.0, &[]).await.unwrap();
    bot.hello(json!({"bot": true, "diffs": false})).await;
    bot.begin("snake", "classic", json!({"lockstep": true})).await;
    let last = bot.ask(json!({"type": "move", "dir": "up"}), "snapshot").await;
    assert_has(&last["state"]["snakes"], json!([{"body": [], "died": {"cause": "wall"}}]));
}
