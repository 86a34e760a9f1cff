//! The programs in `examples/`, against a real server. `tests/run` makes the Python that they need.

#[path = "../../examples/bot.rs"]
#[expect(dead_code, reason = "its `main`")]
mod bot;
#[path = "../support/mod.rs"]
mod support;

mod bridge;

use rustix::process::Signal;
use std::process::Command;
use support::programs::{Program, free_address, refuses, succeeds};
use support::*;

fn python(script: &str, args: &[&str]) -> Command {
    let mut command = Command::new("env");
    // Tests that run in the background ignore Ctrl-C, and so would their children.
    command.args(["--ignore-environment", "--default-signal=INT", "PYTHONPATH=examples"]);
    command.arg("tests/.tools/venv/bin/python").arg(script).args(args);
    command
}

/// Runs a Python bot to its end, and returns the score that it printed.
async fn score_of(script: &str, args: &[&str]) -> Value {
    succeeds(&mut python(script, args)).await.strip_prefix("Scored ").unwrap().parse().unwrap()
}

async fn assert_listed_as_a_bot(server: &Server, game: &str, name: &str, score: Value) {
    let board = format!("/scores?game={game}&mode=classic");
    let row = json!({"rank": 1, "score": score, "player": {"name": name}});
    assert_has(&server.get(&format!("{board}&bots=true")).await, json!({"boards": [{"scores": [row]}]}));
    assert_has(&server.get(&board).await, json!({"boards": [{"total": 0}]}));
}

#[tokio::test]
async fn the_python_2048_bot_reaches_the_leaderboard() {
    let server = Server::start().await;
    let score = score_of("examples/twenty48.py", &[&format!("ws://{}", server.0)]).await;
    assert_listed_as_a_bot(&server, "2048", "Corner", score).await;
}

#[tokio::test]
async fn the_python_snake_bot_reaches_the_leaderboard() {
    let server = Server::start().await;
    // A ranked round waits for nobody: a busy machine can make the bot miss a turn, and hit a wall with no score.
    let mut score = json!(0);
    for _ in 0..3 {
        if score == 0 {
            score = score_of("examples/snake.py", &[&format!("ws://{}/ws", server.0), "1"]).await;
        }
    }
    assert_listed_as_a_bot(&server, "snake", "Greedy", score).await;
}

#[tokio::test]
async fn the_rust_bot_reaches_the_leaderboard() {
    let server = Server::start().await;
    let url = format!("ws://{}/ws", server.0);
    let score = tokio::time::timeout(PATIENCE, bot::play(&url)).await.unwrap().unwrap();
    assert_listed_as_a_bot(&server, "2048", "Ferris", score).await;
}

#[tokio::test]
async fn a_wrong_address_or_code_is_named_in_one_line() {
    let server = Server::start().await;
    let address = server.0.to_string();
    let nowhere = free_address().to_string();
    refuses(&mut python("examples/snake.py", &[&nowhere]), &format!("Cannot play at {nowhere}")).await;
    refuses(&mut python("examples/snake.py", &[&address, "--party", "BBBBBB"]), "session").await;
    let mut bridge = python("examples/battlesnake.py", &[&nowhere, "BBBBBB", "--server", &address]);
    refuses(&mut bridge, &format!("No Battlesnake answers at {nowhere}")).await;
}

/// The host takes a seat in the first round, so that the server is sure to stop in the middle of it.
async fn play_a_series_through_a_restart(script: &str, game: &str, mode: &str, options: Value) {
    let folder = tempfile::tempdir().unwrap();
    let store = folder.path().join("store.db");
    let address = free_address().to_string();
    let flags = ["--listen", &address, "--store", store.to_str().unwrap()];
    let mut server = Process::start(&flags);
    let mut host = server.hello(json!({"bot": true})).await;
    host.create(game, mode, options).await;
    let start = |name| Program::start(&mut python(script, &[&address, "--party", &host.session, "--name", name]));
    let mut bots = [start("One"), start("Two")];
    host.until(|message| message["players"].as_array().is_some_and(|players| players.len() == 3)).await;
    host.send(json!({"type": "series", "rounds": 4, "seed": "s"})).await;
    host.status("running").await;
    host.ask(json!({"type": "move", "dir": "down"}), "diff").await;

    server.exit(Signal::TERM).await;
    let server = Process::start(&flags);
    let mut host = server.rejoin(&host).await;
    host.send(json!({"type": "sit", "play": false})).await;
    host.until(|message| message["party"]["series"]["status"] == "finished").await;
    let standings = server.get(&format!("/sessions/{}/standings", host.session)).await;
    for name in ["One", "Two"] {
        let row = standings["standings"].as_array().unwrap().iter().find(|row| row["name"] == name).unwrap();
        assert_has(row, json!({"rounds": 4, "missed": 0}));
        assert!(row["mean_score"].as_f64().unwrap() > 0.0, "{row}");
    }

    bots[0].signal(Signal::INT);
    bots[0].exit(0).await;
    host.until(|message| message["party"]["gone"][0]["name"] == "One").await;
    host.say("close").await;
    assert!(bots[1].exit(0).await.ends_with("Out of the party: closed\n"));
}

#[tokio::test]
async fn the_snake_bot_plays_a_whole_series_through_a_restart() {
    let options = json!({"lockstep": true, "move_ms": 60_000, "seconds": 10});
    play_a_series_through_a_restart("examples/snake.py", "snake", "battle", options).await;
}

#[tokio::test]
async fn the_2048_bot_plays_a_whole_series_through_a_restart() {
    let options = json!({"lockstep": true, "move_ms": 60_000, "board": [[2, 0, 0], [0, 0, 0], [0, 0, 0]]});
    play_a_series_through_a_restart("examples/twenty48.py", "2048", "race", options).await;
}

#[tokio::test]
async fn the_gymnasium_environments_pass_their_checks() {
    let server = Process::start(&["--no-limits"]);
    let printed = succeeds(&mut python("tests/examples/check_environments.py", &[&server.0.to_string()])).await;
    assert!(printed.starts_with("Scored "), "{printed}");
}
