//! A party's people, its host and its standings, under a fake clock.

use crate::rig::*;
use crate::support::*;
use gridcade::error::ErrorCode::*;

fn race(players: u8) -> Rig {
    Rig::new("2048", "race", json!({"board": [[2, 2, 0], [0, 0, 0], [0, 0, 0]], "seed": "s"}), players)
}

fn host(rig: &Rig) -> Value {
    rig.mirror.snapshot["party"]["host"].clone()
}

#[test]
fn only_the_host_runs_the_party() {
    let mut rig = race(2);
    let before = rig.snapshot();
    for kind in ["start", "pause", "resume", "again", "end", "add_opponent", "remove", "door", "podium"] {
        assert_eq!(rig.attempt(1, json!({"type": kind, "player": id(0), "locked": true})), Err(NotHost), "{kind}");
    }
    assert_eq!(rig.snapshot(), before);
}

#[test]
fn points_add_up_across_games_and_survive_a_restart() {
    let mut rig = race(3);
    rig.start();
    rig.steer(2, "left");
    rig.send(0, "end");
    rig.send(0, json!({"type": "again", "game": "snake", "mode": "battle"}));
    rig.start();
    rig.leave(1);
    rig.pass(200);
    rig.send(0, json!({"type": "sit", "play": false}));
    rig.pass(200);
    rig.send(0, "podium");
    let standings = [("P2", 1, 6, 2), ("P0", 2, 3, 0), ("P1", 3, 2, 0)]
        .map(|(name, place, points, wins)| json!({"name": name, "place": place, "points": points, "wins": wins}));
    let party = json!({"rounds": 2, "podium": true, "standings": standings});
    assert_has(&rig.mirror.snapshot["party"], party.clone());
    rig.restart();
    assert_has(&rig.snapshot(), json!({"status": "over", "party": party}));
    rig.join(0).unwrap();
    rig.send(0, json!({"type": "again", "reset": true}));
    assert_has(&rig.mirror.snapshot["party"], json!({"rounds": 0, "podium": false, "standings": []}));
}

#[test]
fn a_removed_player_stays_out_and_a_locked_door_admits_only_members() {
    let mut rig = race(3);
    rig.start();
    rig.steer(1, "left");
    rig.send(0, json!({"type": "remove", "player": id(1)}));
    rig.send(0, json!({"type": "door", "locked": true}));
    rig.restart();
    assert_eq!([0, 1, 2, 3].map(|player| rig.join(player)), [Ok(()), Err(Removed), Ok(()), Err(SessionLocked)]);
    rig.send(0, "end");
    assert_has(rig.all("over")[0], json!({"results": [{"seat": 0}, {"seat": 2}]}));
}

#[test]
fn a_gone_host_is_replaced_and_the_founder_gets_the_role_back() {
    let mut rig = race(3);
    rig.drop(0);
    rig.pass(14_999);
    assert_eq!(host(&rig), json!(id(0)));
    rig.pass(1);
    assert_eq!(host(&rig), json!(id(1)));
    rig.leave(1);
    assert_eq!(host(&rig), json!(id(2)));
    rig.join(0).unwrap();
    assert_eq!(host(&rig), json!(id(0)));
}

#[test]
fn a_sleeping_phone_keeps_its_seat_board_and_score() {
    for sleep in [30_000, 100_000] {
        let mut rig = race(2);
        rig.start();
        rig.steer(1, "left");
        let board = rig.mirror.state()["boards"][1].clone();
        rig.drop(1);
        rig.pass(sleep);
        assert_eq!(rig.mirror.snapshot["players"][1]["left"] == true, sleep > 60_000);
        rig.join(1).unwrap();
        assert_eq!((&rig.mirror.state()["boards"][1], &board["score"]), (&board, &json!(4)));
        rig.steer(1, "down");
    }
}

#[test]
fn a_restart_stops_the_race_clock_until_someone_is_back() {
    let mut rig = race(2);
    rig.start();
    rig.pass(50_000);
    rig.steer(1, "left");
    rig.restart();
    rig.pass(600_000);
    rig.join(1).unwrap();
    rig.pass(3000);
    assert_has(
        &rig.snapshot(),
        json!({"status": "running", "remaining_ms": 130_000, "players": [{"connected": false}, {"connected": true}]}),
    );
}

#[test]
fn a_latecomer_plays_at_once_or_waits_for_the_next_round() {
    for (mode, seated) in [("arena", true), ("battle", false)] {
        let mut rig = Rig::new("snake", mode, json!({}), 2);
        rig.start();
        rig.pass(200);
        rig.join(2).unwrap();
        rig.pass(200);
        assert_eq!(rig.mirror.state()["snakes"][2]["body"][0].is_array(), seated);
        assert_eq!(rig.mirror.snapshot["party"]["bench"][0]["name"] == "P2", !seated);
        assert_eq!(rig.attempt(2, json!({"type": "move", "dir": "up"})).err(), (!seated).then_some(NotSeated));
        rig.send(0, "again");
        assert_has(&rig.mirror.snapshot["players"][2], json!({"seat": 2, "name": "P2"}));
    }
}

#[test]
fn sixty_four_seats_go_to_people_before_opponents() {
    let mut rig = race(63);
    rig.send(0, "add_opponent");
    assert_eq!(rig.attempt(0, "add_opponent"), Err(SessionFull));
    assert_eq!([63, 64].map(|player| rig.join(player)), [Ok(()), Ok(())]);
    rig.pass(250);
    assert_has(&rig.mirror.snapshot["players"][63], json!({"seat": 63, "name": "P63"}));
    assert_eq!(rig.attempt(0, json!({"type": "again", "mode": "classic"})), Err(TooManyPlayers));
    rig.start();
    rig.leave(5);
    rig.pass(250);
    assert_has(&rig.mirror.snapshot["players"][5], json!({"seat": 5, "name": "P64"}));
}

#[test]
fn the_arena_grows_with_its_crowd() {
    let mut rig = Rig::new("snake", "arena", json!({}), 4);
    assert_eq!(rig.mirror.state()["width"], 22);
    rig.start();
    rig.pass(200);
    (4..32).for_each(|player| rig.join(player).unwrap());
    rig.pass(140);
    assert_eq!(rig.mirror.state()["width"], 56);
}

#[test]
fn a_crowd_hears_of_many_arrivals_once_and_before_their_moves() {
    let kinds = |rig: &mut Rig| rig.heard.drain(..).map(|message| message["type"].clone()).collect::<Vec<_>>();
    let mut rig = Rig::new("2048", "race", json!({"board": [[0, 2, 0], [0, 0, 0], [0, 0, 0]]}), 1);
    rig.start();
    rig.watchers(201);
    rig.heard.clear();
    (1..40).for_each(|player| rig.join(player).unwrap());
    rig.pass(250);
    assert_eq!(kinds(&mut rig), ["players", "snapshot"]);
    assert_eq!(rig.mirror.snapshot, rig.snapshot());

    (1..40).for_each(|player| rig.drop(player));
    rig.join(40).unwrap();
    rig.steer(40, "left");
    assert_eq!(kinds(&mut rig), ["players", "snapshot", "diff"]);

    rig.join(41).unwrap();
    rig.send(0, "end");
    assert_eq!(kinds(&mut rig)[..3], ["players", "snapshot", "over"]);

    rig.watchers(200);
    rig.send(0, "podium");
    assert_eq!(kinds(&mut rig), ["party"], "a small audience is told at once");
}

/// The founder has been gone for long enough that player 1 is the host.
fn with_stand_in() -> Rig {
    let mut rig = race(3);
    rig.start();
    rig.send(0, "end");
    rig.send(0, json!({"type": "door", "locked": true, "private": true, "hide_code": true}));
    rig.drop(0);
    rig.pass(16_000);
    assert_has(&rig.mirror.snapshot["party"], json!({"host": id(1), "founder": id(0)}));
    rig
}

#[test]
fn standing_up_and_sitting_down_before_an_audience_is_announced_once() {
    let mut rig = race(3);
    rig.watchers(50);
    rig.heard.clear();
    for play in [false, true].repeat(20) {
        rig.send(1, json!({"type": "sit", "play": play}));
    }
    rig.send(2, json!({"type": "sit", "play": false}));
    rig.pass(250);
    assert_eq!([rig.all("players").len(), rig.all("party").len()], [1, 1]);
    assert_eq!(rig.mirror.snapshot["players"], rig.snapshot()["players"]);
}

#[test]
fn a_stand_in_keeps_rounds_going_and_cannot_take_the_party() {
    let mut rig = with_stand_in();
    rig.leave(2);
    rig.pass(60_000);
    let before = rig.snapshot();
    for seizure in [
        json!({"type": "remove", "player": id(0)}),
        json!({"type": "again", "reset": true}),
        json!({"type": "again", "mode": "classic"}),
        json!({"type": "door", "locked": false}),
        json!({"type": "door", "private": false}),
        json!({"type": "door", "hide_code": false}),
        json!({"type": "close"}),
    ] {
        assert_eq!(rig.attempt(1, seizure.clone()), Err(NotHost), "{seizure}");
    }
    assert_eq!(rig.snapshot(), before);
    for kind in ["again", "add_opponent", "start", "pause"] {
        rig.send(1, kind);
    }
    rig.join(0).unwrap();
    assert_has(&rig.mirror.snapshot["party"], json!({"host": id(0), "locked": true, "rounds": 1}));
}

#[test]
fn the_founder_gets_in_even_when_every_seat_is_taken() {
    let mut rig = race(2);
    rig.leave(0);
    for player in 2..65 {
        rig.join(player).unwrap();
    }
    rig.join(0).unwrap();
    rig.pass(250);
    assert_has(&rig.mirror.snapshot["party"], json!({"host": id(0), "bench": [{"id": id(0), "play": false}]}));
    rig.send(0, "again");
}

#[test]
fn only_its_founder_closes_a_party() {
    let mut rig = race(2);
    rig.start();
    rig.leave(0);
    rig.leave(1);
    assert_eq!((rig.finished.len(), rig.session.is_closed()), (1, false));
    rig.restart();
    rig.join(0).unwrap();
    rig.join(1).unwrap();
    assert_has(&rig.snapshot()["party"], json!({"host": id(0), "rounds": 1}));
    rig.send(0, "again");
    rig.start();
    rig.send(0, "close");
    assert_eq!((rig.all("over").len(), rig.session.is_closed()), (2, true));
}

#[test]
fn removal_takes_a_leader_off_every_screen_at_once() {
    let mut rig = race(3);
    rig.start();
    rig.steer(1, "left");
    assert_eq!(rig.mirror.snapshot["places"], json!([[1, 1], [0, 2], [2, 2]]));
    rig.send(0, json!({"type": "remove", "player": id(1)}));
    let players = json!([{"name": "P0"}, {"name": "—", "removed": true}, {"name": "P2"}]);
    assert_has(&rig.mirror.snapshot, json!({"players": players, "places": [[0, 1], [2, 1]]}));
    rig.send(0, json!({"type": "remove", "player": id(1)}));
}

#[test]
fn removal_after_the_round_counts_it_again_without_them_even_if_they_have_left() {
    let mut rig = race(3);
    rig.start();
    rig.steer(1, "left");
    rig.send(0, "end");
    rig.leave(1);
    assert_has(&rig.mirror.snapshot["party"], json!({"gone": [{"name": "P1"}], "standings": [{"points": 3}, {}, {}]}));
    rig.send(0, json!({"type": "remove", "player": id(1)}));
    let without = json!({
        "results": [{"seat": 0, "place": 1, "points": 1}, {"seat": 2, "place": 1, "points": 1}],
        "party": {"rounds": 1, "standings": [{"name": "P0", "place": 1}, {"name": "P2", "place": 1}]},
    });
    assert_has(&rig.mirror.snapshot, without.clone());
    rig.restart();
    assert_has(&rig.snapshot(), without);
    assert!(!rig.snapshot().to_string().contains("P1"));
    assert_eq!(rig.join(1), Err(Removed));
}

#[test]
fn someone_who_left_the_lobby_and_an_opponent_with_points_can_both_be_removed() {
    let mut rig = race(2);
    rig.leave(1);
    rig.send(0, "add_opponent");
    rig.start();
    rig.send(0, "end");
    let opponent = rig.snapshot()["players"][1].clone();
    for player in [json!(id(1)), opponent["id"].clone()] {
        rig.send(0, json!({"type": "remove", "player": player}));
    }
    assert_eq!(rig.join(1), Err(Removed));
    assert_has(&rig.mirror.snapshot, json!({"results": [{"seat": 0}], "party": {"standings": [{"name": "P0"}]}}));
    assert!(!rig.mirror.snapshot.to_string().contains(opponent["name"].as_str().unwrap()));
}

#[test]
fn end_during_the_countdown_goes_back_to_the_lobby() {
    let mut rig = race(2);
    rig.send(0, "start");
    rig.send(0, "end");
    rig.pass(5000);
    assert_eq!((rig.status(), rig.finished.len()), ("waiting", 0));
}

#[test]
fn coming_and_going_neither_shortens_the_wait_after_a_crash_nor_escapes_one() {
    let body = |rig: &Rig| rig.mirror.state()["snakes"][1]["body"].clone();
    let leave_and_join = |rig: &mut Rig| {
        rig.leave(1);
        rig.join(1).unwrap();
    };
    let sit_out_and_in = |rig: &mut Rig| {
        rig.send(1, json!({"type": "sit", "play": false}));
        rig.send(1, json!({"type": "sit", "play": true}));
    };
    for come_and_go in [leave_and_join, sit_out_and_in] {
        let mut rig = Rig::new("snake", "arena", json!({"seed": "s"}), 2);
        rig.start();
        rig.pass(140);
        let alive = body(&rig);
        come_and_go(&mut rig);
        assert_eq!(body(&rig), alive);
        while body(&rig) != json!([]) {
            rig.pass(140);
        }
        come_and_go(&mut rig);
        rig.pass(13 * 140);
        assert_eq!(body(&rig), json!([]));
        rig.pass(140);
        assert_ne!(body(&rig), json!([]));
    }
}

#[test]
fn a_battle_is_placed_by_survival_while_it_runs_and_its_results_say_so() {
    let mut rig = Rig::new("snake", "battle", json!({"seed": "s"}), 8);
    rig.start();
    rig.pass(30_000);
    let results = rig.all("over")[0]["results"].as_array().unwrap().clone();
    let places: Vec<_> = results.iter().map(|result| json!([result["seat"], result["place"]])).collect();
    assert_eq!(rig.mirror.snapshot["places"], json!(places));
    let first_death = rig.all("diff").into_iter().find(|diff| diff["died"].is_array()).unwrap();
    let survived = json!({"name": "survived_ms", "value": first_death["tick"].as_u64().unwrap() * 140});
    assert_has(&results[7], json!({"ranking": [survived, {"name": "score"}]}));
}

#[test]
fn an_arena_counts_who_took_out_whom() {
    let mut rig = Rig::new("snake", "arena", json!({"seed": "s", "width": 14, "height": 14, "wrap": true}), 8);
    rig.start();
    rig.pass(120_200);
    let deaths: Vec<_> = rig.all("diff").into_iter().filter_map(|diff| diff["died"].as_array()).flatten().collect();
    assert!(deaths.iter().any(|death| death["by"].is_u64()));
    for result in rig.all("over")[0]["results"].as_array().unwrap() {
        let victims = deaths.iter().filter(|death| death["by"] == result["seat"]).count();
        assert_eq!(result["details"]["takedowns"], victims);
    }
}

#[test]
fn a_rush_of_arrivals_is_announced_together() {
    let mut rig = race(17);
    rig.pass(250);
    rig.heard.clear();
    for player in 17..64 {
        rig.join(player).unwrap();
    }
    rig.pass(250);
    assert_eq!((rig.all("players").len(), rig.all("snapshot").len()), (1, 1));
    assert_eq!(rig.mirror.snapshot, rig.snapshot());
}

#[test]
fn changing_seats_before_a_hall_sends_it_one_snapshot_a_second() {
    let mut rig = Rig::new("snake", "arena", json!({"seed": "s"}), 2);
    rig.start();
    rig.watchers(2000);
    rig.heard.clear();
    for _ in 0..50 {
        rig.send(1, json!({"type": "sit", "play": false}));
        rig.send(1, json!({"type": "sit", "play": true}));
        rig.pass(140);
    }
    assert!((5..=8).contains(&rig.all("snapshot").len()), "{}", rig.all("snapshot").len());
    rig.pass(1200);
    assert!(rig.mirror.snapshot["players"][1]["left"].is_null(), "they are seated in the end");
}
