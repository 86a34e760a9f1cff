//! Names, replays and what is kept.

use crate::support::*;
use gridcade::config::{AddressLimits, Config, Limits, Rate};
use gridcade::engine::{Event, Options, Player, Round, Setup};
use gridcade::ids::Id;
use gridcade::scores::{News, Score};
use gridcade::store::{Location, Page, Store, Summary, Write};
use jiff::Timestamp;
use std::sync::Arc;
use std::time::Duration;

const DAY: Duration = Duration::from_hours(24);

async fn store_with(writes: Vec<Write>) -> Arc<dyn Store> {
    let store = Location::Memory.open().await.unwrap();
    store.commit(writes.into()).await.unwrap();
    store
}

fn finished(summary: Summary, log: Vec<u8>) -> Write {
    let news = summary.scores.iter().cloned().map(Box::new).map(News::Score).collect();
    Write::Round { lease: None, summary: summary.into(), log, news }
}

fn replay_path(over: &Value) -> String {
    format!("/replays/{}", over["replay"].as_str().unwrap())
}

#[tokio::test]
async fn memory_keeps_only_the_names_that_a_board_shows() {
    let store = store_with(Vec::new()).await;
    let mut server = Server::on(store.clone(), Config::default()).await;
    server.player("Ada").await.earn(4).await;
    let mut tokens = Vec::new();
    for number in 0..30 {
        tokens.push(server.player(&format!("Passer-by {number}")).await.token);
    }
    for _ in 0..2 {
        eventually("only Ada is left", async || (server.metric("names").await == 1.0).then_some(())).await;
        assert_has(&server.await_scores(1).await, json!([{"player": {"name": "Ada"}}]));
        assert_eq!(server.hello(json!({"token": tokens[7]})).await.received[0]["player"]["name"], "Passer-by 7");
        server.stop().await;
        server = Server::on(store.clone(), Config::default()).await;
    }
}

#[tokio::test]
async fn a_name_outlasts_its_connection_before_it_is_committed() {
    let server = Server::start().await;
    let mut ada = server.player("Ada").await;
    ada.socket.close(None).await.unwrap();
    ada.close_code().await;
    assert_eq!(server.again(&ada).await.received[0]["player"]["name"], "Ada");
}

#[tokio::test]
async fn a_replay_shows_the_name_that_its_player_has_now() {
    let server = Server::start().await;
    let mut ada = server.player("Ada Lovelace").await;
    let path = replay_path(&ada.earn(4).await);
    ada.ask(json!({"type": "rename", "name": "Grace"}), "welcome").await;
    let replay = server.get(&path).await.to_string();
    assert!(replay.contains("Grace") && !replay.contains("Lovelace"));
}

#[tokio::test]
async fn a_score_keeps_its_duration_place_and_day() {
    let store = store_with(Vec::new()).await;
    let server = Server::on(store.clone(), Config::default()).await;
    let mut ada = server.player("Ada").await;
    let replay = server.get(&replay_path(&ada.earn(20).await)).await;
    let score = store.history(ada.id.parse().unwrap(), Page::first(1)).await.unwrap().remove(0);
    assert_eq!(score.duration_ms, replay["messages"].as_array().unwrap().last().unwrap()["ms"].as_u64());
    assert_eq!(score.place, Some(1));
    let zone = jiff::tz::TimeZone::system();
    let at = Timestamp::from_microsecond(score.at).unwrap();
    let local_seconds = at.as_second() + i64::from(zone.to_offset(at).seconds());
    assert_eq!(score.day, Some(gridcade::day::Day { number: (local_seconds / 86_400) as i32 }));
}

/// A race that the party's players all sat in, and its replay's path.
fn race(party: Id, players: [Id; 2]) -> (Write, String) {
    let game = gridcade::games::find("2048").unwrap();
    let mut header = Setup::new(game, game.mode("race").unwrap(), &Options::new()).unwrap().header(Id::random());
    header.party = Some(party);
    let id = header.id;
    let mut round = Round::open(game, header).unwrap();
    for (seat, id) in (0..).zip(players) {
        round.apply(0, &Event::Seat(seat, Player { id, bot: false, opponent: None }));
    }
    round.apply(0, &Event::Play);
    round.apply(0, &Event::End);
    let summary = Summary { id, party: Some(party), ..Default::default() };
    (finished(summary, round.log().to_vec()), format!("/replays/{id}"))
}

#[tokio::test]
async fn someone_whom_a_host_removed_is_in_none_of_that_partys_replays() {
    let [party, other_party, ada, eve] = [1, 2, 3, 4].map(|byte| Id([byte; 12]));
    let (earlier, earlier_path) = race(party, [ada, eve]);
    let (later, later_path) = race(party, [ada, eve]);
    let (elsewhere, elsewhere_path) = race(other_party, [ada, eve]);
    let removal = Write::Removal { party, player: eve };
    let store = store_with(vec![Write::Name(eve, Some("Eve".into())), earlier, removal, later, elsewhere]).await;
    let server = Server::on(store, Config::default()).await;
    let seats = async |path| server.get(path).await["messages"][0]["players"].take();
    for path in [&earlier_path, &later_path] {
        assert_has(&seats(path).await, json!([{"id": ada}, {"id": Id::default(), "name": "—"}]));
    }
    assert_has(&seats(&elsewhere_path).await, json!([{"id": ada}, {"id": eve, "name": "Eve"}]));
}

#[tokio::test]
async fn requests_made_at_once_read_no_more_replays_than_the_allowance() {
    const LOG_BYTES: usize = 1 << 20;
    let id = Id::random();
    let summary = Summary { id, ..Default::default() };
    // Only reading this log shows that it is damaged.
    let store = store_with(vec![finished(summary, vec![0; LOG_BYTES])]).await;
    let mut limits = AddressLimits::default();
    limits.reads.connection = Rate { per_second: 1.0, burst: 1 };
    limits.reads.address = Rate { per_second: 1.0, burst: 3 * LOG_BYTES as u32 };
    let limits = Limits { per_address: Some(limits), ..Limits::default() };
    let server = Server::on(store, Config { limits, ..Config::default() }).await;
    let path = format!("/replays/{id}");
    let replies = futures_util::future::join_all((0..20).map(|_| server.request("GET", &path, &[]))).await;
    let count = |status| replies.iter().filter(|reply| reply.status == status).count();
    assert!((1..=3).contains(&count(404)), "{} were read", count(404));
    assert_eq!(count(404) + count(429), 20);
}

#[tokio::test]
async fn keep_drops_old_rounds_that_are_nobodys_best_and_nothing_does_by_default() {
    let ada = Id::random();
    let round = |days_ago: u32, score| {
        let id = Id([days_ago as u8; 12]);
        let at = (Timestamp::now() - days_ago * DAY).as_microsecond();
        let game = "2048".into();
        let mode = "classic".into();
        let score = Score { round: id, player: ada, game, mode, ranked: true, score, at, ..Score::default() };
        finished(Summary { id, at, scores: vec![score], ..Default::default() }, vec![0; 100_000])
    };
    let store = store_with(vec![round(50, 100), round(40, 900), round(31, 200), round(29, 300)]).await;
    let recent = async |server: &Server| server.get(&format!("/players/{ada}")).await["recent"].take();

    let server = Server::on(store.clone(), Config::default()).await;
    let measured = async || Some(server.metric("store_bytes").await).filter(|&bytes| bytes > 400_000.0);
    let before = eventually("the store is measured", measured).await;
    assert_eq!(recent(&server).await.as_array().unwrap().len(), 4);
    server.stop().await;

    let server = Server::on(store.clone(), Config { keep: Some(30 * DAY), ..Config::default() }).await;
    let left = async || Some(recent(&server).await).filter(|games| games.as_array().unwrap().len() < 4);
    assert_has(&eventually("rounds are dropped", left).await, json!([{"score": 300}, {"score": 900}]));
    assert_eq!(store.replay(Id([31; 12])).await.unwrap(), None);
    assert!((store.bytes().await.unwrap() as f64) < before - 190_000.0);
}

#[tokio::test]
async fn start_up_reads_every_page_of_news_and_of_names() {
    let players = gridcade::store::BULK_ROWS + 1;
    let mut writes = Vec::new();
    for score in 1..=players as u64 {
        let mut player = Id::default();
        player.0[4..].copy_from_slice(&score.to_be_bytes());
        let game = "2048".into();
        let mode = "classic".into();
        let best = Score { player, game, mode, ranked: true, score, ..Score::default() };
        writes.push(Write::News(News::Score(best.into())));
        writes.push(Write::Name(player, Some(format!("P{score}").into())));
    }
    let server = Server::on(store_with(writes).await, Config::default()).await;
    let rows = server.await_scores(players).await;
    for (row, score) in [(0, players), (1, players - 1)] {
        assert_has(&rows[row], json!({"score": score, "player": {"name": format!("P{score}")}}));
    }
}
