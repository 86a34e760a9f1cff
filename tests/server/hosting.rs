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
    assert_has(&rig.restarted().snapshot(), json!({"status": "over", "party": party}));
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
    let mut rig = rig.restarted();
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
    let mut rig = rig.restarted();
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
    assert_eq!([63, 64].map(|player| rig.join(player)), [Ok(()), Err(SessionFull)]);
    assert_has(&rig.mirror.snapshot["players"][63], json!({"seat": 63, "name": "P63"}));
    assert_eq!(rig.attempt(0, json!({"type": "again", "mode": "classic"})), Err(TooManyPlayers));
    rig.start();
    rig.leave(5);
    rig.join(64).unwrap();
    assert_has(&rig.mirror.snapshot["players"][5], json!({"seat": 5, "name": "P64"}));
}

#[test]
fn the_arena_grows_with_its_crowd() {
    let mut rig = Rig::new("snake", "arena", json!({}), 4);
    assert_eq!(rig.mirror.state()["width"], 22);
    rig.start();
    rig.pass(200);
    (4..32).for_each(|player| rig.join(player).unwrap());
    assert_eq!(rig.mirror.state()["width"], 56);
}

#[test]
fn a_crowd_hears_of_many_arrivals_once_and_before_their_moves() {
    let kinds = |rig: &mut Rig| rig.heard.drain(..).map(|message| message["type"].clone()).collect::<Vec<_>>();
    let mut rig = Rig::new("2048", "race", json!({"board": [[0, 2, 0], [0, 0, 0], [0, 0, 0]]}), 1);
    rig.start();
    rig.session.spectators = 201;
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

    rig.session.spectators = 200;
    rig.join(1).unwrap();
    assert_eq!(kinds(&mut rig), ["players"], "a small audience is told at once");
}
