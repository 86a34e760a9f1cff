//! What erasure must do, on one node or across two.

use super::{Address, Client, Value, assert_has, eventually, json, recovery::ADMIN_TOKEN};
use gridcade::ids::{Id, PlayerId};
use gridcade::scores::{News, Score};
use gridcade::store::{Page, Store, Summary, Write};
use std::path::Path;

/// The names that the erased player has had, in order.
pub const NAMES: [&str; 3] = ["Quixotic Zebedee", "张三丰的徒弟", "Wilhelmina Vex"];

/// The operator's search keeps words of names, in lower case.
const PARTS: [&str; 4] = ["quixotic", "zebedee", "徒弟", "wilhelmina"];

impl Address {
    /// The status of a request that bears a token.
    pub async fn status_for(&self, token: &str, method: &str, path: &str) -> u16 {
        self.request(method, path, &[("authorization", &format!("Bearer {token}"))]).await.status
    }

    pub async fn get_with(&self, token: &str, path: &str) -> Value {
        self.request("GET", path, &[("authorization", &format!("Bearer {token}"))]).await.json()
    }

    async fn refusal_of(&self, client: &Client) -> Value {
        let mut again = Client::connect(self.0, &[]).await.unwrap();
        again.ask(json!({"type": "hello", "token": client.token, "name": "Rude"}), "error").await["code"].take()
    }
}

/// The parts of [`NAMES`] that are in any file under a folder, in any letter case.
pub fn names_in(folder: &Path) -> Vec<String> {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            found.extend(names_in(&path));
            continue;
        }
        // Valkey may have deleted it since it was listed.
        let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap_or_default()).to_lowercase();
        for name in PARTS.iter().filter(|part| text.contains(*part)) {
            found.push(format!("{name} in {}", path.display()));
        }
    }
    found
}

fn replay_path(over: &Value) -> String {
    format!("/replays/{}", over["replay"].as_str().unwrap())
}

async fn race(host: &mut Client) -> Value {
    host.say("start").await;
    host.status("running").await;
    host.slide_until(4).await;
    host.ask(json!({"type": "end"}), "over").await
}

/// A player with something of every kind on `home` asks `other` to erase them. The two may be one server.
pub async fn a_player_erases_themselves(home: &Address, other: &Address) {
    let mut eve = home.player(NAMES[0]).await;
    let solo = eve.earn(4).await;
    for name in &NAMES[1..] {
        eve.ask(json!({"type": "rename", "name": name}), "welcome").await;
        home.settle().await;
    }
    let mut playing = home.again(&eve).await;
    playing.begin("2048", "classic", json!({})).await;
    playing.slide_until(4).await;
    let mut ada = other.player("Ada").await;
    ada.create("2048", "race", json!({})).await;
    eve.join(&ada.session).await;
    let shared = race(&mut ada).await;
    // This round is under way when she is erased.
    ada.say("again").await;
    ada.say("start").await;
    ada.status("running").await;

    let data = home.get_with(&eve.token, "/me/data").await;
    assert_has(&data, json!({"chosen_name": NAMES[2], "unfinished": [{"session": playing.session}]}));
    let standings = format!("/sessions/{}/standings", ada.session);
    let answers = ["/scores", "/scores?format=csv", "/sessions", &standings, &format!("{standings}?format=csv")];
    let rounds = format!("/sessions/{}/rounds", ada.session);
    let of_rounds = [replay_path(&shared), format!("{rounds}?format=csv"), rounds];
    let answers = [answers.map(String::from).as_slice(), &of_rounds].concat();
    for path in &answers {
        for node in [home, other] {
            let is_named = async || node.request("GET", path, &[]).await.text.contains(NAMES[2]).then_some(());
            eventually(path, is_named).await;
        }
    }

    assert_eq!(other.status_for(&eve.token, "DELETE", "/me").await, 204);
    for node in [home, other] {
        for path in &answers {
            let reply = node.request("GET", path, &[]).await;
            assert!(reply.status == 200 && !reply.text.contains(NAMES[2]), "{path}: {}", reply.text);
        }
        for gone in
            [replay_path(&solo), format!("/players/{}", eve.id), format!("/sessions/{}/standings", playing.session)]
        {
            assert_eq!(node.request("GET", &gone, &[]).await.status, 404, "{gone}");
        }
    }
    assert_has(&home.get(&standings).await["standings"], json!([{"name": "Ada"}]));
    assert!(!ada.sync().await.to_string().contains(NAMES[2]));
    assert_eq!([eve.close_code().await, playing.close_code().await], [4410; 2]);
    let interrupted = ada.ask(json!({"type": "end"}), "over").await;
    assert_has(&home.get(&standings).await["standings"], json!([{"name": "Ada"}]));

    // The token goes on, and a new name does not find its way to the old seats.
    let mut fresh = home.hello(json!({"token": eve.token, "name": "Newborn"})).await;
    assert!(fresh.token == eve.token && fresh.id != eve.id);
    assert_has(&home.get_with(&eve.token, "/me/data").await, json!({"games": [], "unfinished": [], "next": null}));
    fresh.earn(4).await;
    assert_has(&other.await_scores(1).await, json!([{"player": {"id": fresh.id, "name": "Newborn"}}]));
    for over in [shared, interrupted] {
        let replay = other.get(&replay_path(&over)).await.to_string();
        assert!(replay.contains("Ada") && !replay.contains("Newborn") && !replay.contains(&eve.id), "{replay}");
    }
    assert_eq!(other.get(&format!("/players/{}", ada.id)).await["bests"][0]["mode"], "race");
}

/// A player is connected to `home`, and the operator asks `other`. Returns the player, who ends up erased and barred.
pub async fn the_operator_bars_and_erases(home: &Address, other: &Address) -> Client {
    let mut eve = home.player(NAMES[0]).await;
    eve.earn(4).await;
    let bar = format!("/admin/players/{}/bar", eve.id);
    assert_eq!(other.status_for(ADMIN_TOKEN, "PUT", &bar).await, 204);
    assert_eq!(eve.close_code().await, 1008);
    assert_eq!(home.refusal_of(&eve).await, "barred");
    let listed = json!({"rows": [{"player": {"id": eve.id, "name": NAMES[0]}, "barred": true}]});
    assert_has(&home.get_with(ADMIN_TOKEN, "/admin/players?list=barred").await, listed);

    assert_eq!(home.status_for(ADMIN_TOKEN, "DELETE", &bar).await, 204);
    let mut back = home.again(&eve).await;
    assert_has(&back.received[0]["player"], json!({"id": eve.id, "name": NAMES[0]}));

    // A name that has been reset is still held, and so is downloaded and erased.
    home.remove(&format!("players/{}/name", eve.id)).await;
    assert_eq!(home.get_with(&eve.token, "/me/data").await["reset_name"], NAMES[0]);
    for _twice in 0..2 {
        other.remove(&format!("players/{}", eve.id)).await;
    }
    assert_eq!(back.close_code().await, 1008);
    // Erasing oneself is no way out of a bar.
    assert_eq!(home.status_for(&eve.token, "DELETE", "/me").await, 204);
    for node in [home, other] {
        assert_eq!(node.refusal_of(&eve).await, "barred");
        assert_has(&node.get_with(ADMIN_TOKEN, "/admin/players?list=barred").await["rows"], json!([]));
    }
    eve
}

/// Stores ranked rounds of one player. Every tenth is a race against `rival`.
pub async fn store_rounds(store: &dyn Store, player: PlayerId, rival: PlayerId, count: u64) {
    let mut writes = vec![Write::Name(player, Some(NAMES[0].into()))];
    for number in 0..count {
        let round = Id::random();
        let is_race = number % 10 == 0;
        let mode = if is_race { "race" } else { "classic" }.into();
        let own =
            Score { round, player, game: "2048".into(), mode, ranked: true, score: 4 + number, ..Score::default() };
        let mut scores = vec![own.clone()];
        if is_race {
            scores.push(Score { player: rival, seat: 1, ..own });
        }
        let news = scores.iter().cloned().map(Box::new).map(News::Score).collect();
        let summary = Summary { id: round, scores, ..Default::default() };
        writes.push(Write::Round { lease: None, summary: summary.into(), log: vec![2; 200], news });
    }
    store.commit(writes.into()).await.unwrap();
}

/// After [`store_rounds`] and an erasure, the store has the rival's `races` and no other score.
pub async fn assert_only_the_rival_is_left(store: &dyn Store, player: PlayerId, rival: PlayerId, races: usize) {
    assert_eq!(store.rounds_of(player, 1).await.unwrap(), []);
    assert_eq!(store.history(rival, Page::first(10_000)).await.unwrap().len(), races);
    let rounds = store.rounds(0, 10_000).await.unwrap();
    let scorers: Vec<_> =
        rounds.into_iter().flat_map(|(_, summary)| summary.unwrap().scores).map(|score| score.player).collect();
    assert_eq!(scorers, vec![rival; races]);
    let mut in_the_news = Vec::new();
    for item in store.news(0).await.unwrap() {
        if let News::Score(score) = item.unwrap() {
            in_the_news.push(score.player);
        }
    }
    assert_eq!(in_the_news, scorers);
}
