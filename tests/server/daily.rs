//! The daily challenge on one day. `tests/process/daily.rs` goes past midnight.

#[path = "../../bench/daily_trial.rs"]
mod trial;

use crate::rig::{Rig, id};
use crate::support::*;
use gridcade::config::{Config, DAYS_IN_MEMORY};
use gridcade::day::Day;
use gridcade::engine::{Challenge, Dice, Event, Level, Player, Round};
use gridcade::games::{self, GAMES};
use gridcade::ids::Id;
use gridcade::scores::{News, Score, Scores, streak};
use gridcade::session::Roster;
use gridcade::store::{Claim, Location, SessionWrite, Summary, Write};
use jiff::tz::TimeZone;
use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

const SECRET: Id = Id([7; 12]);
const BOARD: &str = "/scores?game=2048&mode=daily";

fn day(date: &str) -> Day {
    date.parse().unwrap()
}

fn challenge(game: &str, day: Day) -> Challenge {
    Challenge::new(games::find(game).unwrap(), day, SECRET).unwrap()
}

async fn refusal(client: &mut Client, message: Value) -> Value {
    client.ask(message, "error").await
}

#[tokio::test]
async fn everyone_gets_the_same_draws_and_one_ranked_round() {
    let server = Server::start().await;
    let today = server.get("/daily").await["date"].clone();
    let mut ada = server.player("Ada").await;

    // Looking at the board, and restarting before a move, use nothing up.
    let lobby = ada.create("2048", " Daily ", json!({})).await;
    assert_has(&lobby, json!({"ranked": true, "date": today, "twist": "…", "remaining_ms": "…"}));
    assert!(!lobby.to_string().contains("seed"));
    assert_has(&ada.ask(json!({"type": "again"}), "snapshot").await, json!({"ranked": true, "state": lobby["state"]}));
    ada.ask(json!({"type": "leave"}), "left").await;
    ada.begin("2048", "daily", json!({})).await;
    assert_eq!(ada.mirror.snapshot["ranked"], true);
    let score = ada.slide_until(20).await["score"].clone();
    let position = ada.mirror.state().clone();

    // A second tab gets the same round, even by its date, so there is no rehearsing.
    let mut tab = server.again(&ada).await;
    let taken_over = tab.create("2048", "daily", json!({"date": today})).await;
    assert_has(&taken_over, json!({"session": ada.session, "ranked": true, "state": position}));
    assert_eq!(ada.expect("left").await["reason"], "replaced");
    assert_has(&server.daily_of(&ada, "").await["challenges"][0], json!({"session": ada.session}));
    for change in [json!({"mode": "classic"}), json!({"game": "snake"}), json!({"options": {"size": 8}})] {
        let mut again = change;
        again["type"] = "again".into();
        assert_eq!(refusal(&mut tab, again).await["code"], "bad_request");
    }

    // Restarting counts the round as it stands, and all that follows is practice.
    let over = tab.ask(json!({"type": "again"}), "over").await;
    let practice = json!({"ranked": false, "unranked": "practice", "date": today, "state": lobby["state"]});
    assert_has(&tab.expect("snapshot").await, practice.clone());
    tab.ask(json!({"type": "leave"}), "left").await;
    assert_has(&tab.create("2048", "daily", json!({})).await, practice);
    tab.play_daily(200).await;

    let mut bob = server.player("Bob").await;
    bob.begin("2048", "daily", json!({})).await;
    bob.slide_until(20).await;
    assert_eq!(*bob.mirror.state(), position);
    bob.slide_until(score.as_u64().unwrap() * 3).await;
    bob.ask(json!({"type": "leave"}), "over").await;
    server.hello(json!({"bot": true})).await.play_daily(20).await;

    let rows = json!([{"player": {"name": "Bob"}}, {"score": score, "replay": over["replay"]}]);
    let board = json!([{"date": today, "period": "day", "sealed": true, "scores": rows}]);
    assert_has(&server.get(BOARD).await["boards"], board);
    assert_eq!(server.get(&format!("{BOARD}&bots=true")).await["boards"][0]["total"], 1);
    let csv = server.request("GET", &format!("{BOARD}&format=csv&limit=all"), &[]).await.text;
    assert!(csv.contains(&format!("2048,daily,{},2,{score},Ada,", today.as_str().unwrap())), "{csv}");

    let own = server.daily_of(&ada, "").await;
    let result = json!({"score": score, "standing": {"rank": 2, "total": 2, "beaten": 0}});
    assert_has(&own, json!({"streak": 1, "challenges": [{"total": 2, "result": result}, {"total": 0}]}));
    let standing = &server.daily_of(&bob, "").await["challenges"][0]["result"]["standing"];
    assert_has(standing, json!({"rank": 1, "beaten": 1}));
    let spread: Vec<usize> = serde_json::from_value(standing["spread"].clone()).unwrap();
    assert_eq!(spread.iter().sum::<usize>(), 2);
    assert_eq!(spread.iter().rposition(|&count| count > 0).unwrap(), standing["band"]);
    // Each game has a first round of its own.
    assert_eq!(tab.create("snake", "daily", json!({})).await["ranked"], true);
}

#[tokio::test]
async fn nobody_else_sees_a_move_of_todays_challenge() {
    let server = Server::start().await;
    let mut ada = server.player("Ada").await;
    let mut eve = server.player("Eve").await;
    for round in ["first", "practice"] {
        ada.begin("2048", "daily", json!({})).await;
        ada.slide_until(8).await;
        for way_in in ["watch", "join"] {
            assert_eq!(refusal(&mut eve, json!({"type": way_in, "session": ada.session})).await["code"], "sealed");
        }
        assert_eq!(server.get("/sessions").await["total"], 0, "{round}");
        server.again(&ada).await.watch(&ada.session).await;

        let replay = ada.ask(json!({"type": "end"}), "over").await["replay"].clone();
        for route in ["", "/moment?at=1", "/progress"] {
            let path = format!("/replays/{}{route}", replay.as_str().unwrap());
            assert_eq!(server.request("GET", &path, &[]).await.json()["code"], "sealed");
            assert_eq!(server.status_for(&eve.token, "GET", &path).await, 403);
            assert_eq!(server.status_for(&ada.token, "GET", &path).await, 200);
        }
        // Not even for Ada: the replay of a rematch is open to all.
        for client in [&mut ada, &mut eve] {
            assert_eq!(refusal(client, json!({"type": "rematch", "replay": replay})).await["code"], "sealed");
        }
    }
    let page = server.get(&format!("/players/{}", ada.id)).await;
    assert_has(&page, json!({"bests": [], "days": [{"sealed": true}], "recent": [{"sealed": true}, {"sealed": true}]}));
}

#[tokio::test]
async fn a_past_day_is_practice_and_other_wishes_are_refused_with_their_cause() {
    let server = Server::start().await;
    let today = day(server.get("/daily").await["date"].as_str().unwrap());
    let mut ada = server.player("Ada").await;
    for (options, cause) in [
        (json!({"date": today.next()}), "has not begun"),
        (json!({"date": "2026-02-30"}), "YYYY-MM-DD"),
        (json!({"seed": "x"}), "unknown option \"seed\"; allowed: date"),
    ] {
        let error =
            refusal(&mut ada, json!({"type": "create", "game": "2048", "mode": "daily", "options": options})).await;
        assert!(error["message"].as_str().unwrap().contains(cause), "{error}");
    }
    let tomorrow = today.next();
    for path in [
        format!("/daily?date={tomorrow}"),
        format!("{BOARD}&date={tomorrow}"),
        format!("/scores?mode=race&date={today}"),
    ] {
        assert_eq!(server.request("GET", &path, &[]).await.status, 400, "{path}");
    }
    ada.create("2048", "classic", json!({})).await;
    assert_eq!(refusal(&mut ada, json!({"type": "again", "mode": "daily"})).await["code"], "bad_request");

    ada.begin("2048", "daily", json!({"date": " ２０２６-1-5 "})).await;
    assert_has(&ada.mirror.snapshot, json!({"ranked": false, "unranked": "practice", "date": "2026-01-05"}));
    ada.slide_until(8).await;
    let replay = ada.ask(json!({"type": "end"}), "over").await["replay"].clone();
    assert_eq!(server.get(&format!("{BOARD}&date=2026-01-05")).await["boards"][0]["total"], 0);
    assert_eq!(server.daily_of(&ada, "").await["streak"], 0);
    let rematch = server.player("Bob").await.ask(json!({"type": "rematch", "replay": replay}), "snapshot").await;
    assert_has(&rematch, json!({"unranked": "rematch"}));
    assert_eq!(server.get("/daily?date=1970-01-01").await["date"], "1970-01-01");
}

#[tokio::test]
async fn a_party_that_happens_to_have_the_first_rounds_code_is_left_alone() {
    let store = Location::Memory.open().await.unwrap();
    store.commit(Arc::new(vec![Write::News(News::DailySecret(SECRET))])).await.unwrap();
    let server = Server::on(store.clone(), Config::default()).await;
    let today = day(server.get("/daily").await["date"].as_str().unwrap());
    let mut host = server.player("Host").await;
    host.create("snake", "arena", json!({})).await;
    let code = host.session.parse().unwrap();
    let Claim::Ours(_, party) = eventually("it is stored", async || {
        Some(store.claim(code).await.unwrap()).filter(|claim| *claim != Claim::Missing)
    })
    .await
    else {
        panic!("there is one node")
    };

    let mut ada = server.player("Ada").await;
    let code_of = |choice| challenge("2048", today).first_round_code(ada.id.parse().unwrap(), choice);
    store.commit(Arc::new(vec![Write::Session(SessionWrite::whole(code_of(0), party))])).await.unwrap();
    let own = json!({"session": code_of(1), "mode": "daily", "ranked": true});
    assert_has(&ada.create("2048", "daily", json!({})).await, own.clone());
    assert_has(&server.again(&ada).await.create("2048", "daily", json!({})).await, own);
}

#[tokio::test]
async fn keep_drops_old_practice_and_leaves_a_days_board_whole() {
    let store = Location::Memory.open().await.unwrap();
    let round = |number, first_of_day| {
        let id = Id([number; 12]);
        let score = Score {
            round: id,
            game: "2048".into(),
            mode: "daily".into(),
            score: 8,
            ranked: first_of_day,
            day: Some(day("1970-01-01")),
            is_daily: true,
            first_of_day,
            ..Score::default()
        };
        let summary = Summary { id, scores: vec![score], ..Summary::default() };
        Write::Round { lease: None, summary: summary.into(), log: vec![0], news: Vec::new() }
    };
    store.commit(Arc::new(vec![round(1, true), round(2, false)])).await.unwrap();
    let keep = Some(Duration::from_hours(24));
    let server = Server::on(store.clone(), Config { keep, ..Config::default() }).await;
    eventually("practice is dropped", async || store.replay(Id([2; 12])).await.unwrap().is_none().then_some(())).await;
    assert!(store.replay(Id([1; 12])).await.unwrap().is_some());
    assert_eq!(server.get(&format!("{BOARD}&date=1970-01-01")).await["boards"][0]["total"], 1);
}

#[test]
fn a_first_round_that_is_not_started_on_its_day_becomes_practice() {
    let monday = day("2027-01-04");
    for (started_on, ranked) in [(monday, true), (monday.next(), false)] {
        let challenge = challenge("snake", monday);
        let mut rig = Rig::open(Roster::hosted_by(id(0), false), challenge.first_round(id(0)), 1);
        rig.step(|step| step.note_date(started_on));
        rig.start();
        assert_has(&rig.snapshot(), json!({"status": "running", "ranked": ranked, "date": monday}));
        assert_eq!(rig.session.round().header.id == challenge.first_round_id(id(0)), ranked);

        // Nobody steers, and the crashes do not end the round.
        let limit = rig.session.round().header.limit_ms.unwrap();
        rig.pass(limit - 1000);
        assert_eq!(rig.status(), "running");
        rig.pass(2000);
        assert_eq!(rig.status(), "over");
    }
}

#[test]
fn a_day_ends_at_midnight_when_the_clocks_change_too() {
    let berlin = "CET-1CEST,M3.5.0,M10.5.0/3";
    // Its clocks go from 23:59 to 01:00.
    let havana = "CST5CDT,M3.2.0/0,M11.1.0/1";
    for (zone, date, hours) in [(berlin, "2027-03-28", 23), (berlin, "2027-10-31", 25), (havana, "2027-03-14", 23)] {
        let mut scores = Scores::new(TimeZone::posix(zone).unwrap(), "2027-01-01T00:00:00Z".parse().unwrap());
        let begins = scores.end_of(day(date).previous());
        let ends = scores.end_of(day(date));
        assert_eq!(ends.duration_since(begins).as_hours(), hours);
        let instant = Duration::from_millis(1);
        for (now, today) in [(begins - instant, day(date).previous()), (begins, day(date)), (ends - instant, day(date))]
        {
            scores.roll(now);
            assert_eq!(scores.today(), today);
        }
    }
}

#[test]
fn memory_holds_today_and_only_a_few_other_days() {
    let scores = Scores::new(TimeZone::UTC, "2027-01-04T12:00:00Z".parse().unwrap());
    let days_ago = |days| Day { number: scores.today().number - days };
    let boards: Vec<_> = (0..365).map(|days| Arc::downgrade(&scores.day_boards(days_ago(days)))).collect();
    assert_eq!(boards.iter().filter(|boards| boards.strong_count() > 0).count(), DAYS_IN_MEMORY);
    assert_eq!(boards[0].strong_count(), 1);
}

#[test]
fn a_streak_lasts_until_a_whole_day_is_missed() {
    let streak_on_day_10 = |numbers: &[i32]| {
        let days: Vec<Day> = numbers.iter().map(|&number| Day { number }).collect();
        streak(&days, Day { number: 10 })
    };
    assert_eq!(streak_on_day_10(&[10, 9, 8, 6]), 3);
    assert_eq!(streak_on_day_10(&[9, 8, 6]), 2);
    assert_eq!(streak_on_day_10(&[8, 7]), 0);
}

#[test]
fn each_day_of_a_year_has_its_own_draws_and_three_to_five_minutes() {
    let first = day("2027-01-01").number;
    let mut seeds = HashSet::new();
    for game in GAMES.iter().filter(|game| game.modes.iter().any(|mode| mode.is_daily())) {
        for number in first..first + 365 {
            let today = challenge(game.name, Day { number });
            let header = today.practice().header(Id::random());
            assert!((180_000..=300_000).contains(&header.limit_ms.unwrap()));
            assert_ne!(today.twist().name, challenge(game.name, today.day.next()).twist().name);
            assert!(seeds.insert(header.seed.clone()));
            let elsewhere = Challenge::new(game, today.day, Id::random()).unwrap();
            assert!(seeds.insert(elsewhere.practice().header(Id::random()).seed));
            Round::open(game, header).unwrap();
        }
    }
}

#[test]
fn a_snake_comes_back_from_a_crash_with_half_its_score() {
    let mut days = (0..).map(|number| challenge("snake", Day { number }));
    let walled = days.find(|challenge| challenge.twist().name == "marathon").unwrap();
    let mut round = Round::open(walled.game, walled.practice().header(Id::random())).unwrap();
    round.apply(0, &Event::Seat(0, Player { id: id(0), bot: false, opponent: None }));
    round.apply(0, &Event::Play);
    while round.game().in_play(0) {
        let advice = round.game().adviser().unwrap().advise(0, Level::Strong, &mut Dice::new(""));
        if let Some(dir) = advice.filter(|_| round.game().outcome(0).score < 7) {
            round.apply(0, &Event::Move { seat: 0, dir, hold: 0 });
        }
        round.apply(0, &Event::Tick);
    }
    assert_eq!(round.game().outcome(0).score, 7);
    for _ in 0..16 {
        round.apply(0, &Event::Tick);
    }
    assert!(round.game().in_play(0));
    assert_eq!(round.game().outcome(0).score, 4);
}

/// `cargo bench --bench daily` does this for a year.
#[test]
fn skill_shows_in_every_twist() {
    let first = day("2027-01-01").number;
    for game in GAMES {
        for number in first..first + game.mode("daily").unwrap().twists.len() as i32 {
            let challenge = challenge(game.name, Day { number });
            let easy = trial::showing(challenge, Level::Easy, 3);
            let strong = trial::showing(challenge, Level::Strong, 1);
            let name = challenge.twist().name;
            assert!(0 < easy.score && easy.score < strong.score, "{name}: {easy:?}, {strong:?}");
            assert!(strong.seconds >= 180, "{name}: {strong:?}");
        }
    }
}
