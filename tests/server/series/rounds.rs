//! A series over real sockets and SQLite, and what the HTTP routes then say of it.

use crate::support::*;
use itertools::Itertools;
use rustix::process::Signal;

const ROUNDS: usize = 60;

/// Answers every state by going straight on, until the series has played so many rounds.
async fn play(bot: &mut Client, rounds: usize) {
    loop {
        let message = bot.next().await;
        assert_ne!(message["type"], "error", "{message}");
        if message["party"]["series"]["played"].as_u64() >= Some(rounds as u64) {
            return;
        }
        if message["status"] != "running" {
            continue;
        }
        let (seat, state) = (&bot.mirror.snapshot["seat"], bot.mirror.state());
        let own = state["snakes"].as_array().unwrap().iter().find(|snake| snake["seat"] == *seat).unwrap();
        let answer = json!({"type": "move", "dir": own["dir"], "tick": state["tick"].as_u64().unwrap() + 1});
        bot.send(answer).await;
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[tokio::test]
async fn a_series_outlives_a_crash_and_its_rounds_add_up_to_its_standings() {
    let folder = tempfile::tempdir().unwrap();
    let store = folder.path().join("store.db").display().to_string();
    let mut server = Process::start(&["--store", &store]);
    let hello = |name: &str| json!({"name": name, "bot": true, "diffs": false});
    let mut ada = server.hello(hello("=Ada")).await;
    let mut bob = server.hello(hello("Bob")).await;
    ada.create("snake", "battle", json!({"lockstep": true, "width": 9, "height": 9, "seconds": 1})).await;
    let session = ada.session.clone();
    bob.join(&session).await;
    let path = format!("/sessions/{session}/rounds");
    assert_eq!(server.get(&path).await, json!({"total": 0, "rounds": []}));
    ada.send(json!({"type": "add_opponent"})).await;
    ada.send(json!({"type": "series", "rounds": ROUNDS})).await;
    tokio::join!(play(&mut ada, 5), play(&mut bob, 5));

    server.exit(Signal::KILL).await;
    let server = Process::start(&["--store", &store]);
    for bot in [&mut ada, &mut bob] {
        *bot = server.hello(json!({"token": bot.token, "bot": true, "diffs": false})).await;
        bot.join(&session).await;
    }
    tokio::join!(play(&mut ada, ROUNDS), play(&mut bob, ROUNDS));

    let first_page = server.get(&path).await;
    let last_page = server.get(&format!("{path}?offset=50&limit=1000")).await;
    assert_eq!((&first_page["total"], list(&first_page["rounds"]).len()), (&json!(ROUNDS), 50));
    let rounds = [list(&first_page["rounds"]), list(&last_page["rounds"])].concat();
    assert_eq!(rounds.iter().map(|round| round["round"].as_u64().unwrap()).collect_vec(), (1..=60).collect_vec());
    let standings = server.get(&format!("/sessions/{session}/standings")).await;
    assert_has(&standings, json!({"rounds": ROUNDS, "series": {"status": "finished"}, "standings": [{}, {}, {}]}));
    for row in list(&standings["standings"]) {
        let own = rounds.iter().flat_map(|round| list(&round["places"])).filter(|place| place["id"] == row["id"]);
        let scores = own.map(|place| place["score"].as_f64().unwrap()).collect_vec();
        assert_eq!(scores.len(), ROUNDS);
        assert!((scores.iter().sum::<f64>() / 60.0 - row["mean_score"].as_f64().unwrap()).abs() < 0.006, "{row}");
    }
    // The opponent turns from the walls, and the ratings tell it from two bots that do not.
    let [opponent, second, _] = list(&standings["standings"]) else { panic!() };
    assert_eq!(opponent["opponent"], "easy");
    assert!(opponent["rating"]["low"].as_i64() > second["rating"]["high"].as_i64(), "{standings}");

    let csv = server.request("GET", &format!("{path}?format=csv"), &[]).await.text;
    assert!(csv.starts_with("\u{FEFF}round,place,name,score,missed,seat,kind,player,game,mode,at,replay\r\n1,1,"));
    assert_eq!((csv.lines().count(), csv.matches(",'=Ada,").count()), (1 + 3 * ROUNDS, ROUNDS));
    let part = server.request("GET", &format!("{path}?format=csv&offset=58&limit=1"), &[]).await.text;
    assert_eq!(part.lines().skip(1).map(|line| &line[..3]).collect_vec(), ["59,"; 3]);

    // The list follows a removal and generated names, as the replays do.
    ada.send(json!({"type": "names", "generated": true})).await;
    ada.send(json!({"type": "remove", "player": opponent["id"]})).await;
    let is_gone = async || Some(server.get(&path).await).filter(|page| list(&page["rounds"][0]["places"]).len() == 2);
    let page = eventually("the opponent has left the list", is_gone).await;
    assert!(!page.to_string().contains("Bob"));
    for round in &list(&page["rounds"])[..5] {
        let replay = server.get(&format!("/replays/{}", round["replay"].as_str().unwrap())).await;
        let results = &list(&replay["messages"]).last().unwrap()["results"];
        let summary = |rows: &Value| list(rows).iter().map(|row| json!([row["seat"], row["place"]])).collect_vec();
        assert_eq!(summary(&round["places"]), summary(results));
    }
}

#[tokio::test]
async fn missed_moves_are_in_the_rounds_and_the_standings() {
    let server = Server::start().await;
    let mut hung = server.hello(json!({"bot": true})).await;
    hung.create("snake", "battle", json!({"lockstep": true, "move_ms": 20, "seconds": 1})).await;
    hung.send(json!({"type": "add_opponent"})).await;
    hung.send(json!({"type": "series", "rounds": 3})).await;
    hung.until(|message| message["party"]["series"]["status"] == "finished").await;

    let missed_by_bot = |rows: &Value| list(rows).iter().find(|row| row["bot"] == true).unwrap()["missed"].as_u64();
    let rounds = server.get(&format!("/sessions/{}/rounds", hung.session)).await;
    let missed: Option<u64> = list(&rounds["rounds"]).iter().map(|round| missed_by_bot(&round["places"])).sum();
    let standings = server.get(&format!("/sessions/{}/standings", hung.session)).await;
    assert!(missed >= Some(3), "{rounds}");
    assert_eq!(missed_by_bot(&standings["standings"]), missed);
}
