//! The pages that shared links open, as a chat reads them.

use crate::support::recovery::ADMIN_TOKEN;
use crate::support::*;
use gridcade::config::{AddressLimits, Config, Limits, Rate};
use gridcade::ids::Id;
use gridcade::names::{Aliases, generated};
use gridcade::scores::Score;
use gridcade::store::{Location, Store, Summary, Write};
use regex::Regex;
use std::sync::Arc;

const ADA: Id = Id([1; 12]);
const BO: Id = Id([2; 12]);
const PARTY: Id = Id([3; 12]);
const ROUND: Id = Id([4; 12]);

fn all(pattern: &str, page: &Reply) -> Vec<String> {
    Regex::new(pattern)
        .unwrap()
        .captures_iter(&page.text)
        .map(|found| found[1].replace(['\u{2068}', '\u{2069}'], ""))
        .collect()
}

#[track_caller]
fn tag(page: &Reply, name: &str) -> String {
    all(&format!(r#"<meta property="og:{name}" content="([^"]*)">"#), page).pop().expect(&page.text)
}

fn links(page: &Reply) -> Vec<String> {
    all(r#"<a [^>]*href="\.\./([^"]*)""#, page)
}

async fn open(server: &Server, path: &str) -> Reply {
    server.request("GET", path, &[]).await
}

async fn title(server: &Server, query: &str) -> String {
    tag(&open(server, &format!("/r/{ROUND}{query}")).await, "title")
}

/// A store with one round of these scores. Its log is large, and cannot be read.
async fn store_with(scores: Vec<Score>) -> Arc<dyn Store> {
    let party = scores.first().and_then(|score| score.party);
    let summary = Summary { id: ROUND, party, scores, ..Default::default() };
    let round = Write::Round { lease: None, summary: summary.into(), log: vec![0; 1 << 20], news: Vec::new() };
    let store = Location::Memory.open().await.unwrap();
    let writes = vec![round, Write::Name(ADA, Some("Ada".into())), Write::Name(BO, Some("Bo".into()))];
    store.commit(writes.into()).await.unwrap();
    store
}

/// Bo wins an arena, and Ada comes second.
fn arena(private: bool) -> Vec<Score> {
    let game = "snake".into();
    let seat = Score { round: ROUND, game, mode: "arena".into(), party: Some(PARTY), private, ..Score::default() };
    vec![
        Score { player: ADA, score: 7, place: Some(2), ..seat.clone() },
        Score { player: BO, score: 1_002_030, place: Some(1), ..seat },
    ]
}

fn with_operator() -> Config {
    Config { admin_token: Some(ADMIN_TOKEN.into()), ..Config::default() }
}

#[tokio::test]
async fn a_solo_round_says_who_scored_what_until_it_is_hidden_or_erased() {
    let server = Server::with(with_operator()).await;
    let mut ada = server.player(r#""><b>{score}&"#).await;
    let over = ada.earn(4).await;
    let id = over["replay"].as_str().unwrap();
    let path = format!("/r/{id}");
    let page = open(&server, &path).await;
    let score = &over["results"][0]["score"];
    let expected = format!("&quot;&gt;&lt;b&gt;{{score}}&amp; scored {score} in 2048 · Classic");
    assert_eq!(tag(&page, "title"), expected);
    assert!(!page.text.contains("<b>") && !page.text.contains("<script"), "{}", page.text);
    assert_eq!(
        links(&page),
        [format!("#/replay/{id}?player={}", ada.id), format!("#/beat/{id}"), "#/play/2048/classic".into()]
    );
    let mangled = format!("/r/{}).?fbclid=1&player=x", id.to_uppercase());
    assert_eq!(tag(&open(&server, &mangled).await, "title"), expected);

    let never = open(&server, &format!("/r/{ROUND}")).await.text.replace(&ROUND.to_string(), id);
    let says_nothing = async || {
        let page = open(&server, &path).await;
        assert_eq!((page.status, &page.text), (404, &never));
    };
    let row = format!("players/{}/scores/{id}", ada.id);
    server.change("DELETE", &row).await;
    says_nothing().await;
    server.change("PUT", &row).await;
    server.change("DELETE", &format!("players/{}/name", ada.id)).await;
    assert!(tag(&open(&server, &path).await, "title").starts_with(generated(ada.id.parse().unwrap()).as_str()));
    server.request("DELETE", "/me", &[("authorization", &format!("Bearer {}", ada.token))]).await;
    says_nothing().await;
}

#[tokio::test]
async fn a_bot_and_a_round_with_its_own_rules_are_marked() {
    let score = Score { player: ADA, game: "2048".into(), mode: "classic".into(), bot: true, ..Score::default() };
    let server = Server::on(store_with(vec![score]).await, Config::default()).await;
    let page = open(&server, &format!("/r/{ROUND}")).await;
    assert_eq!(tag(&page, "title"), "The bot Ada scored 0 in 2048 · Classic");
    assert!(tag(&page, "description").starts_with("Unranked"));
}

#[tokio::test]
async fn a_daily_leads_to_the_challenge_and_to_its_replay_only_once_its_day_is_over() {
    let daily = async |date: &str| {
        let day = serde_json::from_value(json!(date)).unwrap();
        let score = Score { player: ADA, score: 9, ranked: true, day, is_daily: true, ..Score::default() };
        let store = store_with(vec![Score { game: "snake".into(), mode: "daily".into(), ..score }]).await;
        let server = Server::on(store, Config::default()).await;
        let page = open(&server, &format!("/r/{ROUND}")).await;
        assert_eq!(tag(&page, "title"), format!("Ada scored 9 in Snake · Daily · {date}"));
        links(&page)
    };
    let challenge = "#/play/snake/daily";
    // A day that is sure not to end during the test.
    assert_eq!(daily("2999-01-01").await, [challenge]);
    let replay = format!("#/replay/{ROUND}?player={ADA}");
    assert_eq!(daily("2026-01-01").await, [&replay, &format!("#/beat/{ROUND}"), challenge]);
}

#[tokio::test]
async fn a_partys_round_names_only_those_whom_it_may() {
    let store = store_with(arena(false)).await;
    let server = Server::on(store.clone(), with_operator()).await;
    let adas = format!("?player={ADA}");
    assert_eq!(title(&server, "").await, "Bo scored 1,002,030 in Snake · Arena");
    assert_eq!(title(&server, &adas).await, "Ada scored 7 in Snake · Arena");

    let aliases = Aliases { everyone: false, players: vec![ADA] };
    let writes = vec![Write::Aliases(PARTY, aliases), Write::Removal { party: PARTY, player: BO }];
    store.commit(writes.into()).await.unwrap();
    assert_eq!(title(&server, "").await, format!("{} scored 7 in Snake · Arena", generated(ADA)));
    assert_eq!(title(&server, &format!("?player={BO}")).await, "A round of Snake · Arena");
    server.change("DELETE", &format!("players/{ADA}")).await;
    assert_eq!(title(&server, &adas).await, "A round of Snake · Arena");

    let private = Server::on(store_with(arena(true)).await, Config::default()).await;
    let page = open(&private, &format!("/r/{ROUND}{adas}")).await;
    assert_eq!(tag(&page, "title"), "7 in Snake · Arena");
    assert!(!page.text.contains("Ada") && !page.text.contains("Bo"));
    assert_eq!(links(&page), [format!("#/replay/{ROUND}{adas}"), "#/play/snake".into()]);

    let crowd = Server::on(store_with(Vec::new()).await, Config::default()).await;
    assert_eq!(title(&crowd, "?game=snake").await, "A round of Snake");
    assert_eq!(title(&crowd, "").await, "A round on gridcade");
}

#[tokio::test]
async fn the_preview_is_in_the_sharers_language_and_the_page_in_the_readers() {
    let server = Server::on(store_with(arena(false)).await, Config::default()).await;
    let chinese = "Bo 在 贪吃蛇 · 竞技场 中得了 1,002,030 分";
    let page = server.request("GET", &format!("/r/{ROUND}?lang=ZH"), &[("accept-language", "en-GB,zh;q=0.8")]).await;
    assert_eq!(tag(&page, "title"), chinese);
    assert_eq!(all("<h1>(.*)</h1>", &page), ["Bo scored 1,002,030 in Snake · Arena"]);
    let page = server.request("GET", &format!("/r/{ROUND}?lang=../x"), &[("accept-language", "fr, zh-CN;q=0.8")]).await;
    assert_eq!(all("<h1>(.*)</h1>", &page), [chinese]);
}

#[tokio::test]
async fn a_preview_is_charged_for_the_summary_and_not_for_the_log() {
    let mut limits = AddressLimits::default();
    limits.reads.connection = Rate { per_second: 1.0, burst: 1 };
    limits.reads.address = Rate { per_second: 1.0, burst: 100_000 };
    let limits = Limits { per_address: Some(limits), ..Limits::default() };
    let server = Server::on(store_with(arena(false)).await, Config { limits, ..Config::default() }).await;
    let mut served = 0;
    while served < 100 && open(&server, &format!("/r/{ROUND}")).await.status == 200 {
        served += 1;
    }
    assert!((2..100).contains(&served), "{served} were served");
    assert_eq!(open(&server, &format!("/r/{ADA}")).await.status, 429, "a guess costs as much");
}

#[tokio::test]
async fn an_invite_reads_the_same_whether_or_not_its_code_is_in_use() {
    let server = Server::start().await;
    let mut host = server.player("Ms Okafor").await;
    host.create("2048", "race", json!({})).await;
    let code = &host.session;
    let real = open(&server, &format!("/join/{code}?game=snake")).await;
    let guess = open(&server, "/join/ZZZZZZ?game=snake").await;
    assert_eq!((guess.status, &guess.text.replace("ZZZZZZ", code)), (real.status, &real.text));
    assert_eq!(tag(&real, "title"), "You are invited to play Snake");
    assert_eq!(links(&open(&server, "/watch/k7qm2x.").await), ["#/watch/K7QM2X"]);
    assert_eq!(open(&server, "/join/%22%3E").await.status, 404);
}

#[tokio::test]
async fn the_picture_has_an_absolute_address_that_no_asker_can_set_for_another() {
    let forged = [
        ("host", "forged.test"),
        ("x-forwarded-host", "proxy.test, inner.test"),
        ("x-forwarded-proto", "https"),
        ("x-forwarded-prefix", "/a\"b/"),
    ];
    let public_url = "https://example.org/games/".parse().ok();
    let trusted_proxies = vec!["127.0.0.1/32".parse().unwrap()];
    for (config, home) in [
        (Config::default(), "http://forged.test/"),
        (Config { trusted_proxies: trusted_proxies.clone(), ..Config::default() }, "https://proxy.test/a%22b/"),
        (Config { trusted_proxies, public_url, ..Config::default() }, "https://example.org/games/"),
    ] {
        let server = Server::with(config).await;
        let page = server.request("GET", "/join/K7QM2X?game=2048", &forged).await;
        assert_eq!(tag(&page, "image"), format!("{home}pictures/2048.png"));
        assert_eq!(tag(&page, "url"), format!("{home}join/K7QM2X?game=2048"));
        assert_eq!(page.headers["cache-control"], "no-store");
        assert_eq!(page.text.matches(home).count(), 2, "nothing that a person follows or loads has the address");
        assert!(!open(&server, "/join/K7QM2X").await.text.contains(".test"));
    }

    let server = Server::start().await;
    for game in ["2048", "snake", "unknown"] {
        let picture = tag(&open(&server, &format!("/join/K7QM2X?game={game}")).await, "image");
        let picture = open(&server, picture.strip_prefix(&format!("http://{}", server.0)).unwrap()).await;
        assert!(picture.headers["content-type"] == "image/png" && picture.text.contains("PNG"), "{game}");
    }
}
