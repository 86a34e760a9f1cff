//! Forwarding: for a session on another node, this node is that node's client on the visitor's behalf.
//!
//! The target comes from the store, and the limits have been applied here, so a client chooses and gains nothing.

use super::visitor::Me;
use crate::config::{READ_BUFFER_BYTES, STORE_PATIENCE};
use crate::engine::Player;
use crate::error::{Error, ErrorCode};
use crate::ids::{Code, Token};
use crate::protocol::{Bare, ClientMessage, Hello, Ping, Standings, Target};
use crate::runtime::{Farewell, Outbox, Role};
use crate::web::App;
use crate::web::trust::NODE_HEADER;
use futures_util::future::BoxFuture;
use futures_util::{FutureExt, SinkExt, StreamExt};
use serde::Deserialize;
use std::task::{Context, Poll};
use std::time::Duration;
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{ClientRequestBuilder, Message, Utf8Bytes};
use tokio_tungstenite::{WebSocketStream, client_async_with_config};

const CONNECT_PATIENCE: Duration = Duration::from_secs(2);

pub struct Upstream {
    pub code: Code,
    socket: WebSocketStream<TcpStream>,
    /// Ends when the node's heartbeat does. A frozen node keeps its sockets open.
    node_lost: BoxFuture<'static, ()>,
    failed: bool,
}

/// Our own encoder puts the type first.
fn is(text: &str, kind: &str) -> bool {
    text.strip_prefix(r#"{"type":""#).and_then(|rest| rest.strip_prefix(kind)).is_some_and(|rest| rest.starts_with('"'))
}

/// This node answers `hello`, `rename` and `ping` itself.
fn is_for_client(text: &str) -> bool {
    !is(text, "welcome") && !is(text, "pong")
}

impl Upstream {
    /// Also returns the snapshot.
    pub async fn enter(
        app: &App,
        node: String,
        me: &Me,
        code: Code,
        role: Role,
    ) -> Result<(Upstream, Utf8Bytes), Error> {
        let entered = timeout(CONNECT_PATIENCE, async {
            let mut upstream = Upstream::connect(app, node, code)
                .await
                .inspect_err(|e| tracing::debug!("cannot forward: {e}"))
                .ok()?;
            let (name, token) =
                (me.person.has_chosen_a_name().then(|| me.person.name().to_string()), Some(me.token.reveal()));
            let hello = Hello { name, token, bot: Some(me.player.bot), diffs: Some(!me.whole_states) };
            let target = Target { session: code.as_str().into() }.into();
            upstream.send(&ClientMessage::Hello(hello.into())).await;
            upstream
                .send(&if role == Role::Watch { ClientMessage::Watch(target) } else { ClientMessage::Join(target) })
                .await;
            upstream.read_until(is_for_client, |_| {}).await.map(|answer| (upstream, answer))
        });
        let unreachable = || ErrorCode::Unavailable.because("the session's node cannot be reached just now; try again");
        match entered.await.ok().flatten().ok_or_else(unreachable)? {
            (_, answer) if is(&answer, "error") => Err(serde_json::from_str(&answer).unwrap_or_else(|_| unreachable())),
            entered => Ok(entered),
        }
    }

    async fn connect(app: &App, node: String, code: Code) -> anyhow::Result<Upstream> {
        let stream = TcpStream::connect(&node).await?;
        stream.set_nodelay(true)?;
        let request = ClientRequestBuilder::new(format!("ws://{node}/ws").parse()?);
        let request = request.with_header(NODE_HEADER, app.hub.store.node_secret().unwrap_or_default());
        let config = WebSocketConfig::default().read_buffer_size(2 * READ_BUFFER_BYTES).write_buffer_size(0);
        let (socket, _) = client_async_with_config(request, stream, Some(config)).await?;
        let mut nodes = app.hub.nodes.subscribe();
        let node_lost = async move {
            // A node that has just started may not be in our list yet.
            _ = nodes.wait_for(|nodes| nodes.contains(&node)).await;
            _ = nodes.wait_for(|nodes| !nodes.contains(&node)).await;
        };
        Ok(Upstream { code, socket, node_lost: node_lost.boxed(), failed: false })
    }

    pub async fn standings(app: &App, node: String, code: Code) -> Result<Standings, Error> {
        #[derive(Deserialize)]
        struct Snapshot {
            party: Standings,
        }
        let token = Token::random();
        let player = Player { id: token.player(), bot: true, opponent: None };
        let (_, snapshot) = Upstream::enter(
            app,
            node,
            &Me { token, player, person: crate::people::Person::guest(player.id), whole_states: false },
            code,
            Role::Watch,
        )
        .await?;
        serde_json::from_str(&snapshot).map(|snapshot: Snapshot| snapshot.party).map_err(|_| Error::no_such_session())
    }

    pub async fn send(&mut self, message: &ClientMessage) {
        let text = serde_json::to_string(message).expect("a message is plain data");
        let sent = timeout(CONNECT_PATIENCE, self.socket.send(text.into())).await;
        self.failed |= !matches!(sent, Ok(Ok(())));
    }

    /// Passes on everything that has arrived, in one write. If the node has gone, the client is told to come again.
    pub fn relay(&mut self, context: &mut Context, outbox: &Outbox) {
        while !self.failed
            && let Poll::Ready(frame) = self.socket.poll_next_unpin(context)
        {
            match frame {
                Some(Ok(Message::Text(text))) if is_for_client(&text) => outbox.queue(&text),
                Some(Ok(Message::Close(_)) | Err(_)) | None => self.failed = true,
                Some(Ok(_)) => {}
            }
        }
        outbox.flush(&[]);
        self.failed = self.failed || self.node_lost.poll_unpin(context).is_ready();
        if self.failed {
            outbox.close(Farewell::NodeLost);
        }
    }

    async fn read_until(&mut self, last: impl Fn(&str) -> bool, mut earlier: impl FnMut(&str)) -> Option<Utf8Bytes> {
        let reading = async {
            loop {
                match self.socket.next().await?.ok()? {
                    Message::Text(text) if last(&text) => return Some(text),
                    Message::Text(text) if is_for_client(&text) => earlier(&text),
                    _ => {}
                }
            }
        };
        let found = timeout(STORE_PATIENCE + CONNECT_PATIENCE, reading).await.ok().flatten();
        self.failed |= found.is_none();
        found
    }

    /// Passes on the answers to everything sent so far. A second `hello` is always refused, and in its turn.
    pub async fn catch_up(&mut self, outbox: &Outbox) {
        self.send(&ClientMessage::Hello(Hello::default().into())).await;
        self.read_until(
            |text| is(text, "error") && text.contains(super::visitor::HELLO_ONCE),
            |text| outbox.queue(text),
        )
        .await;
        outbox.flush(&[]);
    }

    pub async fn leave(mut self, outbox: &Outbox, announce: bool) {
        self.catch_up(outbox).await;
        self.send(&ClientMessage::Leave(Bare {})).await;
        if announce {
            self.catch_up(outbox).await;
        } else {
            self.read_until(|text| is(text, "left") || is(text, "error"), |_| {}).await;
        }
    }

    /// Makes a promise that this side then breaks, so that the owner pauses the round as it would for its own client.
    pub async fn fall_silent(&mut self) {
        self.send(&ClientMessage::Ping(Ping { id: None, pause_after_ms: Some(500) }.into())).await;
    }
}
