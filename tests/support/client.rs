//! A WebSocket client that follows its session, and checks the numbering of all that it receives.

use super::{Mirror, PATIENCE, Value, json};
use futures_util::{SinkExt, StreamExt};
use std::net::SocketAddr;
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::{self, ClientRequestBuilder, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async_with_config};

pub struct Client {
    pub socket: WebSocketStream<MaybeTlsStream<TcpStream>>,
    pub id: String,
    pub token: String,
    /// The code in the last snapshot.
    pub session: String,
    pub mirror: Mirror,
    /// Everything sent and received so far.
    pub sent: Vec<Value>,
    pub received: Vec<Value>,
}

impl Client {
    pub async fn connect(address: SocketAddr, headers: &[(&str, &str)]) -> Result<Client, tungstenite::Error> {
        let request = ClientRequestBuilder::new(format!("ws://{address}/ws").parse().unwrap());
        let request = headers.iter().fold(request, |request, &(name, value)| request.with_header(name, value));
        let (socket, _) = connect_async_with_config(request, None, true).await?;
        let (id, token, session, mirror, sent, received) = Default::default();
        Ok(Client { socket, id, token, session, mirror, sent, received })
    }

    pub async fn hello(&mut self, mut fields: Value) -> Value {
        fields["type"] = "hello".into();
        self.ask(fields, "welcome").await
    }

    /// A send to a server that has gone shows in the next read.
    pub async fn send(&mut self, message: Value) {
        _ = self.socket.send(message.to_string().into()).await;
        self.sent.push(message);
    }

    /// The next message, or the code with which the socket closed: 1006 if it just dropped.
    pub async fn try_next(&mut self) -> Result<Value, u16> {
        let deadline = tokio::time::Instant::now() + PATIENCE;
        loop {
            let frame = tokio::time::timeout_at(deadline, self.socket.next()).await;
            let message: Value = match frame.unwrap_or_else(|_| panic!("nothing came after {:?}", self.received.last()))
            {
                Some(Ok(Message::Text(text))) => serde_json::from_str(&text).unwrap(),
                Some(Ok(Message::Close(frame))) => return Err(frame.map_or(1005, |frame| frame.code.into())),
                Some(Ok(_)) => continue,
                _ => return Err(1006),
            };
            let text = |field: &Value| field.as_str().unwrap().to_owned();
            if message["type"] == "welcome" {
                (self.id, self.token) = (text(&message["player"]["id"]), text(&message["token"]));
            } else if message["type"] == "snapshot" {
                self.session = text(&message["session"]);
            }
            self.mirror.apply(&message);
            self.received.push(message.clone());
            return Ok(message);
        }
    }

    pub async fn next(&mut self) -> Value {
        self.try_next().await.unwrap_or_else(|code| panic!("the socket closed with {code}"))
    }

    /// Skips to a message that passes `test`. An error on the way fails the test.
    pub async fn until(&mut self, test: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = self.next().await;
            if test(&message) {
                return message;
            }
            assert_ne!(message["type"], "error", "{message}");
        }
    }

    pub async fn expect(&mut self, kind: &str) -> Value {
        self.until(|message| message["type"] == kind).await
    }

    pub async fn status(&mut self, status: &str) -> Value {
        self.until(|message| message["status"] == status).await
    }

    /// Skips to the end of the socket.
    pub async fn close_code(&mut self) -> u16 {
        loop {
            if let Err(code) = self.try_next().await {
                return code;
            }
        }
    }

    pub async fn ask(&mut self, message: Value, answer: &str) -> Value {
        self.send(message).await;
        self.expect(answer).await
    }

    /// Sends a message that is only a type.
    pub async fn say(&mut self, kind: &str) {
        self.send(json!({"type": kind})).await;
    }

    pub async fn create(&mut self, game: &str, mode: &str, options: Value) -> Value {
        self.ask(json!({"type": "create", "game": game, "mode": mode, "options": options}), "snapshot").await
    }

    pub async fn join(&mut self, session: &str) -> Value {
        self.ask(json!({"type": "join", "session": session}), "snapshot").await
    }

    pub async fn watch(&mut self, session: &str) -> Value {
        self.ask(json!({"type": "watch", "session": session}), "snapshot").await
    }

    pub async fn sync(&mut self) -> Value {
        self.ask(json!({"type": "sync"}), "snapshot").await
    }

    /// Creates a round and waits for it to run.
    pub async fn begin(&mut self, game: &str, mode: &str, options: Value) {
        self.create(game, mode, options).await;
        self.say("start").await;
        self.status("running").await;
    }

    /// One 2048 move, and its answer.
    pub async fn slide(&mut self, dir: &str) -> Value {
        self.send(json!({"type": "move", "dir": dir})).await;
        let seat = self.mirror.snapshot["seat"].clone();
        self.until(|message| message["type"] == "blocked" || (message["type"] == "diff" && message["seat"] == seat))
            .await
    }

    /// Plays 2048 until the score is at least `score`, or the board is finished. Returns the last diff.
    pub async fn slide_until(&mut self, score: u64) -> Value {
        for dir in ["left", "down", "right", "up"].into_iter().cycle() {
            let answer = self.slide(dir).await;
            if answer["finished"] == true || answer["score"].as_u64().is_some_and(|reached| reached >= score) {
                return answer;
            }
        }
        unreachable!()
    }

    /// Plays ranked 2048 to at least `score`, leaves, and returns the `over`.
    pub async fn earn(&mut self, score: u64) -> Value {
        self.begin("2048", "classic", json!({})).await;
        self.slide_until(score).await;
        let over = self.ask(json!({"type": "leave"}), "over").await;
        self.expect("left").await;
        over
    }
}
