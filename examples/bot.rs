//! Plays a game of 2048 without looking at the board: `cargo run --example bot [URL]`

use anyhow::{Result, bail};
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio_tungstenite::{connect_async, tungstenite::Message};

/// Each is tried only when those before it are blocked, which keeps the big tiles in a corner.
const WAYS: [&str; 4] = ["left", "down", "right", "up"];

#[tokio::main]
async fn main() -> Result<()> {
    let url = std::env::args().nth(1).unwrap_or("ws://127.0.0.1:8080/ws".into());
    println!("Scored {}", play(&url).await?);
    Ok(())
}

pub async fn play(url: &str) -> Result<Value> {
    let (mut socket, _) = connect_async(url).await?;
    let hello = json!({"type": "hello", "name": "Ferris", "bot": true});
    for message in [hello, json!({"type": "create", "game": "2048"}), json!({"type": "start"})] {
        socket.send(message.to_string().into()).await?;
    }
    let mut way = 0;
    while let Some(frame) = socket.next().await {
        let Message::Text(text) = frame? else { continue };
        let message: Value = serde_json::from_str(&text)?;
        way = match message["type"].as_str() {
            Some("status") if message["status"] == "running" => 0,
            Some("diff") if message["finished"] != true => 0,
            Some("blocked") => way + 1,
            Some("over") => return Ok(message["results"][0]["score"].clone()),
            Some("error") => bail!("{}", message["message"]),
            _ => continue,
        };
        socket.send(json!({"type": "move", "dir": WAYS[way]}).to_string().into()).await?;
    }
    bail!("the server closed the socket")
}
