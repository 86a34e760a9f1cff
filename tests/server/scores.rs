//! The leaderboards, in memory and over HTTP.

use crate::rig::{id, seeded};
use crate::support::*;
use gridcade::scores::{News, Period, Score, Scores};
use gridcade::store::{self, Write};
use jiff::tz::{TimeZone, offset};
use jiff::{SignedDuration, Timestamp};
use proptest::prelude::*;
use std::cmp::Reverse;
use std::collections::HashSet;

fn score(player: u8, score: u64, at: Timestamp) -> News {
    let game = "2048".into();
    let mode = "classic".into();
    let at = at.as_microsecond();
    News::Score(Box::new(Score {
        round: id(player),
        seat: 0,
        player: id(player),
        game,
        mode,
        bot: false,
        ranked: true,
        score,
        at,
        details: [8, 9],
        ..Score::default()
    }))
}

async fn server_with(news: impl Iterator<Item = News>) -> Server {
    server_after(news.map(Write::News).collect()).await
}

async fn server_after(writes: Vec<Write>) -> Server {
    let store = store::Location::Memory.open().await.unwrap();
    store.commit(writes.into()).await.unwrap();
    Server::on(store, Default::default()).await
}

/// Twenty-five equal scores. Players with higher ids got theirs earlier.
async fn tied() -> Server {
    server_with((0..25).map(|player| score(player, 100, Timestamp::from_second(1000 - i64::from(player)).unwrap())))
        .await
}

async fn column(server: &Server, query: &str, pointer: &str) -> Vec<Value> {
    let page = server.get(&format!("/scores?game=2048&mode=classic&{query}")).await;
    page["boards"][0]["scores"].as_array().unwrap().iter().map(|row| row.pointer(pointer).unwrap().clone()).collect()
}

#[tokio::test]
async fn equal_scores_page_in_a_stable_order_with_the_earlier_first() {
    let server = tied().await;
    let all: Vec<_> = (0..25).rev().map(|player| json!(id(player))).collect();
    for offset in [0, 10, 20, 10, 0, 25] {
        assert_eq!(column(&server, &format!("offset={offset}"), "/player/id").await, all[offset..25.min(offset + 10)]);
    }
    let row = json!({"rank": 1, "score": 100, "at": "1970-01-01T00:16:16Z", "details": {"tile": 8, "moves": 9}});
    let boards = server.get("/scores?GAME=2048&Mode=%20Classic&period=ALL&limit=1&around=").await;
    assert_has(
        &boards,
        json!({"boards": [{"game": "2048", "mode": "classic", "period": "all", "total": 25, "scores": [row]}]}),
    );
    let ranked_modes = crate::rig::every_mode().into_iter().filter(|&(_, mode)| mode != "crowd");
    assert_eq!(server.get("/scores").await["boards"].as_array().unwrap().len(), ranked_modes.count());
}

#[tokio::test]
async fn a_page_around_a_player_is_full_and_includes_them() {
    let server = tied().await;
    for (rank, first) in [(1, 1), (2, 1), (13, 8), (25, 16)] {
        let ranks = column(&server, &format!("around={}", id(25 - rank)), "/rank").await;
        assert_eq!(ranks, (first..first + 10).collect::<Vec<_>>(), "around rank {rank}");
    }
    assert_eq!(column(&server, &format!("around={}", id(99)), "/rank").await, Vec::<Value>::new());
}

#[tokio::test]
async fn a_scores_place_counts_only_the_higher_ones() {
    let points = [300, 200, 200, 100];
    let server = server_with((0..4).map(|player| score(player, points[player as usize], Timestamp::UNIX_EPOCH))).await;
    for (points, place) in [(301, 1), (300, 1), (200, 2), (199, 4), (0, 5)] {
        let boards = server.get(&format!("/scores?game=2048&score={points}")).await;
        assert_has(&boards["boards"], json!([{"place": place}, {"place": 1}, {"place": 1}]));
    }
    assert_eq!(server.get("/scores").await["boards"][0].get("place"), None);
    assert_eq!(server.request("GET", "/scores?score=-1", &[]).await.status, 400);
}

#[tokio::test]
async fn unfinished_rounds_are_listed_at_once_and_in_pages() {
    let server = Server::start().await;
    let ada = server.player("Ada").await;
    let bearer = format!("Bearer {}", ada.token);
    let me = async |query: &str| server.request("GET", &format!("/me?{query}"), &[("authorization", &bearer)]).await;
    for total in 1..=3 {
        let mut tab = server.again(&ada).await;
        tab.begin("2048", "classic", json!({"size": 5, "seed": "secret"})).await;
        let score = tab.slide_until(8).await["score"].clone();
        tab.ask(json!({"type": "pause"}), "status").await;
        let answer = me("").await.json();
        let row = answer["unfinished"].as_array().unwrap().iter().find(|row| row["session"] == *tab.session).unwrap();
        assert_eq!((&answer["total"], &row["score"], &row["options"]), (&json!(total), &score, &json!({"size": 5})));
    }
    let all = me("").await.json()["unfinished"].clone();
    assert_has(&me("limit=1&offset=1").await.json(), json!({"total": 3, "unfinished": [all[1]]}));
    assert_has(&me("offset=3").await.json(), json!({"total": 3, "unfinished": []}));
    assert_eq!(me("limit=0").await.status, 400);
}

#[test]
fn periods_follow_the_servers_zone_whenever_it_started() {
    let at = |time: &str| format!("2027-01-{time}+13:00").parse::<Timestamp>().unwrap();
    let news = [
        score(0, 900, at("03T23:59:59")),
        score(0, 500, at("04T00:00:00")),
        score(0, 100, at("05T00:00:01")),
        score(0, 100, at("05T09:00:00")),
    ];
    let load = |now| {
        let mut scores = Scores::new(TimeZone::fixed(offset(13)), now);
        news.iter().for_each(|news| scores.apply(news));
        scores.loaded();
        scores
    };
    let bests = |scores: &Scores| {
        Period::ALL.map(|period| scores.tables()[0].board(period).page(0, 10).first().map(|entry| entry.score))
    };
    let mut scores = load(at("05T23:59:59"));
    assert_eq!(bests(&scores), [Some(900), Some(500), Some(100)]);
    assert_eq!(scores.tables()[0].board(Period::Day).best(id(0)).unwrap().at, at("05T00:00:01").as_microsecond());
    for (now, expected) in [("06T00:00:00", [Some(900), Some(500), None]), ("11T00:00:00", [Some(900), None, None])] {
        let revision = scores.revision();
        scores.roll(at(now));
        assert!(scores.revision() > revision, "yesterday's first page must not be served again");
        assert_eq!((bests(&scores), bests(&load(at(now)))), (expected, expected), "{now}");
    }
}

#[tokio::test]
async fn a_board_holds_only_each_players_best_ranked_score() {
    let server = Server::start().await;
    let mut ada = server.player("Ada").await;
    let best = ada.earn(100).await["results"][0]["score"].clone();
    ada.earn(4).await;
    ada.begin("2048", "classic", json!({"board": [[512, 512, 0], [0, 0, 0], [0, 0, 0]]})).await;
    ada.slide("left").await;
    ada.begin("2048", "original", json!({})).await;
    ada.ask(json!({"type": "leave"}), "left").await;
    let boards = json!([{"scores": [{"score": best}]}, {"total": 0}, {"total": 0}]);
    assert_has(&server.get("/scores?game=2048").await["boards"], boards);
    let recent =
        json!([{"score": 0, "mode": "original"}, {"score": 1024, "ranked": false}, {"ranked": true}, {"score": best}]);
    let profile =
        json!({"player": {"name": "Ada"}, "bests": [{"score": best, "rank": 1, "total": 1}], "recent": recent});
    assert_has(&server.get(&format!("/players/{}", ada.id)).await, profile);
}

#[tokio::test]
async fn polling_is_a_304_until_the_page_changes() {
    let server = Server::start().await;
    let tag = server.request("GET", "/scores", &[]).await.headers["etag"].to_str().unwrap().to_owned();
    let poll = async || server.request("GET", "/scores", &[("if-none-match", &tag)]).await;
    assert_eq!((poll().await.status, poll().await.text), (304, String::new()));
    let mut ada = server.player("Ada").await;
    ada.earn(4).await;
    assert_eq!(poll().await.status, 200);
    ada.ask(json!({"type": "rename", "name": "Grace"}), "welcome").await;
    assert!(poll().await.text.contains("Grace"));
}

proptest! {
    #![proptest_config(seeded(64))]

    /// Results come before the boards are sorted and after, as they do at start-up.
    #[test]
    fn every_board_equals_a_plain_sort_of_its_bests(
        results in prop::collection::vec((0..12u8, 1..6u64, 0..10i64), 60),
        stored in 0..60usize,
    ) {
        // A Wednesday, so that the week began two days ago.
        let now: Timestamp = "2027-01-06T12:00Z".parse().unwrap();
        let at = |days_ago: i64| now - SignedDuration::from_hours(24 * days_ago);
        let mut scores = Scores::new(TimeZone::UTC, now);
        for (index, &(player, points, days_ago)) in results.iter().enumerate() {
            if index == stored {
                scores.loaded();
            }
            scores.apply(&score(player, points, at(days_ago)));
        }
        scores.apply(&News::PlayerRemoved(id(0)));
        for (period, oldest) in [(Period::All, 9), (Period::Week, 2), (Period::Day, 0)] {
            let mut bests: Vec<_> = results.iter().filter(|result| result.0 != 0 && result.2 <= oldest).collect();
            bests.sort_by_key(|&&(player, points, days_ago)| (Reverse((points, days_ago)), player));
            let mut seen = HashSet::new();
            bests.retain(|result| seen.insert(result.0));
            let board = scores.tables()[0].board(period);
            let listed: Vec<_> = board.page(0, 99).iter().map(|entry| (entry.player, entry.score)).collect();
            assert_eq!(listed, bests.iter().map(|result| (id(result.0), result.1)).collect::<Vec<_>>());
            assert!(listed.iter().enumerate().all(|(index, row)| board.position(row.0) == Some(index)));
        }
    }
}

#[tokio::test]
async fn in_a_spreadsheet_names_stay_text() {
    let cases = [
        ("Zoë 张", "Zoë 张"),
        ("a,\"b\"", "a,\"b\""),
        ("=1+1", "'=1+1"),
        ("＝cmd|x", "'＝cmd|x"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("-x", "'-x"),
        ("007", "'007"),
        ("1/2", "'1/2"),
        ("Mar 1", "'Mar 1"),
        ("TRUE", "'TRUE"),
        ("a;=1+1", "a;'=1+1"),
        ("a;b; \"@c", "a;b;' \"@c"),
    ];
    let writes = (0..).zip(cases).flat_map(|(player, (name, _))| {
        [
            Write::Name(id(player), Some(name.into())),
            Write::News(score(player, 100 - u64::from(player), Timestamp::UNIX_EPOCH)),
        ]
    });
    let server = server_after(writes.collect()).await;
    let reply = server.request("GET", "/scores?format=CSV&limit=20&game=2048", &[]).await;
    assert!(
        reply.text.starts_with("\u{FEFF}game,mode,period,rank,score,name,player,at,replay,tile,moves,duration_ms\r\n")
    );
    let every_game = server.request("GET", "/scores?format=csv", &[]).await.text;
    let details: Vec<_> = every_game.lines().next().unwrap().split(',').skip(9).collect();
    let registered: indexmap::IndexSet<_> = gridcade::games::GAMES.iter().flat_map(|game| game.details).collect();
    assert_eq!(details, Vec::from_iter(registered.into_iter().chain(["duration_ms"])));
    let names: Vec<_> =
        csv::Reader::from_reader(reply.text.as_bytes()).records().map(|row| row.unwrap()[5].to_owned()).collect();
    assert_eq!(names, cases.map(|(_, cell)| cell));
}

#[tokio::test]
async fn an_export_has_every_row_once_and_a_name() {
    const PLAYERS: u64 = 1500;
    let news = (1..=PLAYERS).map(|points| {
        let News::Score(first) = score(0, points, Timestamp::UNIX_EPOCH) else { unreachable!() };
        let duration_ms = (points > 1).then_some(points * 1000);
        News::Score(Box::new(Score { player: gridcade::ids::Id::random(), duration_ms, ..*first }))
    });
    let server = server_with(news).await;
    let board = "/scores?game=2048&mode=classic";
    assert_eq!(server.get(board).await["boards"][0]["scores"][0]["duration_ms"], PLAYERS * 1000);
    let export = async |query: &str| server.request("GET", &format!("{board}&format=csv{query}"), &[]).await;

    let all = export("&limit=ALL").await;
    assert_eq!(all.headers["content-disposition"], r#"attachment; filename="gridcade-2048-classic.csv""#);
    let rows: Vec<_> = csv::Reader::from_reader(all.text.as_bytes()).records().map(Result::unwrap).collect();
    let ranks_and_scores: Vec<(u64, u64)> =
        rows.iter().map(|row| (row[3].parse().unwrap(), row[4].parse().unwrap())).collect();
    assert_eq!(ranks_and_scores, Vec::from_iter((1..=PLAYERS).map(|rank| (rank, PLAYERS + 1 - rank))));
    assert_eq!([&rows[0][11], &rows[1499][11]], ["1500000", ""]);
    for (query, rows) in [("", 10), ("&limit=1000", 1000), ("&limit=all&offset=1400", 100)] {
        assert_eq!(export(query).await.text.lines().count(), 1 + rows, "{query}");
    }
    assert_eq!(server.request("GET", "/scores?limit=all", &[]).await.status, 400);
}

#[test]
fn an_export_goes_on_from_its_last_row_while_the_board_changes() {
    let now = Timestamp::now();
    let mut scores = Scores::new(TimeZone::UTC, now);
    scores.loaded();
    for player in 1..=3 {
        scores.apply(&score(player, 10 * u64::from(player), now));
    }
    let written = scores.tables()[0].board(Period::All).page(1, 1)[0];
    let next = |scores: &Scores| {
        let board = scores.tables()[0].board(Period::All);
        board.page(board.offset_after(&written), 1)[0].player
    };
    scores.apply(&score(4, 40, now));
    assert_eq!(next(&scores), id(1));
    scores.apply(&News::PlayerRemoved(written.player));
    assert_eq!(next(&scores), id(1));
}
