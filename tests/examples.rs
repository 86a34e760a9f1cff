//! The bots in `examples/`, against a real server. `tests/run` makes the Python that they need.

#[path = "../examples/bot.rs"]
#[expect(dead_code, reason = "its `main`")]
mod bot;
mod support;

use std::process::{Command, Stdio};
use support::*;

/// Runs a Python bot to its end, and returns the score that it printed.
async fn python(script: &str, args: &[&str]) -> Value {
    let mut command = Command::new("tests/.tools/venv/bin/python");
    command.env_clear().arg(script).args(args).stdout(Stdio::piped());
    let mut child = command.spawn().expect("tests/run creates this Python");
    assert!(eventually("the bot ends", async || child.try_wait().unwrap()).await.success());
    let printed = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    printed.strip_prefix("Scored ").unwrap().parse().unwrap()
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
    // Without `/ws`, which the server redirects to.
    let score = python("examples/twenty48.py", &[&format!("ws://{}", server.0)]).await;
    assert_listed_as_a_bot(&server, "2048", "Corner", score).await;
}

#[tokio::test]
async fn the_python_snake_bot_reaches_the_leaderboard() {
    let server = Server::start().await;
    // A ranked round waits for nobody: a busy machine can make the bot miss a turn, and hit a wall with no score.
    let mut score = json!(0);
    for _ in 0..3 {
        if score == 0 {
            score = python("examples/snake.py", &[&format!("ws://{}/ws", server.0), "1"]).await;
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
