//! One connection's task: it reads frames at a fair pace, acts on each message, and closes with the right code.

use super::greeting::Greeting;
use super::whereabouts::Whereabouts;
use crate::accounts::Cost;
use crate::config::{CLOSING_PATIENCE, HEAVY_MESSAGE_COST, LIGHT_MESSAGE_BYTES};
use crate::error::{Error, ErrorCode};
use crate::protocol::{ClientMessage, Ping, ServerMessage};
use crate::runtime::{Alert, Exit, Farewell, Outbox, Role, Transport};
use crate::web::App;
use crate::web::listener::Arrival;
use crate::web::session_handle::slow_down;
use futures_util::{SinkExt, StreamExt};
use std::io::ErrorKind;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::error::ProtocolError;
use tokio_tungstenite::tungstenite::{self, Message};

const MIN_PAUSE_AFTER_MS: u64 = 500;
const MAX_PAUSE_AFTER_MS: u64 = 60_000;

pub struct Connection {
    app: Arc<App>,
    socket: WebSocketStream<Transport>,
    outbox: Arc<Outbox>,
    /// `None` until `hello`.
    greeting: Option<Greeting>,
    whereabouts: Whereabouts,
    /// When `hello` is due, and from then on the next heartbeat.
    check_at: Instant,
    heard_since_check: bool,
    /// A ping can promise another message by some time. If none comes, the session is told, and may pause.
    promised_by: Option<Instant>,
    /// Holds the connection's place among the server's and its address's.
    _arrival: Arc<Arrival>,
}

impl Connection {
    pub fn new(app: Arc<App>, socket: WebSocketStream<Transport>, arrival: Arc<Arrival>) -> Connection {
        let outbox = socket.get_ref().outbox.clone();
        app.sockets.put(&outbox, None);
        Connection {
            greeting: None,
            whereabouts: Whereabouts::new(app.clone(), outbox.clone()),
            check_at: Instant::now() + app.config.limits.handshake,
            heard_since_check: true,
            promised_by: None,
            _arrival: arrival,
            app,
            socket,
            outbox,
        }
    }

    /// This future is most of what a spectator costs. Every step is boxed, so that it holds only what waiting takes.
    pub async fn run(&mut self) {
        let mut timer = pin!(sleep_until(self.check_at));
        let mut congested = false;
        let farewell = loop {
            // Otherwise a stream of other messages could put off the deadline for ever.
            let hello_is_late = self.greeting.is_none() && timer.is_elapsed();
            let outcome = tokio::select! {
                // In this order: after a stall of our own, what has arrived is read before anyone is judged silent.
                biased;
                alert = self.outbox.next_alert(congested) => match alert {
                    Alert::Closing(farewell) => Err(farewell),
                    Alert::Congested(now) => {
                        congested = now;
                        Ok(())
                    }
                },
                frame = next_frame(&mut self.socket), if !congested && !hello_is_late => match frame {
                    Ok(frame) => Box::pin(self.receive(frame)).await,
                    Err(farewell) => Err(farewell),
                },
                () = &mut timer => Box::pin(self.check_deadlines()).await,
            };
            if let Err(farewell) = outcome {
                break farewell;
            }
            // A timer that rings early does no harm, and costs less than moving it for every message.
            if self.next_deadline() < timer.deadline() || timer.is_elapsed() {
                timer.as_mut().reset(self.next_deadline());
            }
        };
        Box::pin(self.close(farewell)).await;
    }

    async fn receive(&mut self, frame: Message) -> Result<(), Farewell> {
        self.heard_since_check = true;
        match frame {
            Message::Text(text) => {
                self.promised_by = None;
                let message = ClientMessage::parse(&text);
                let is_light = matches!(message, Err(_) | Ok(ClientMessage::Move(_) | ClientMessage::Ping(_)));
                self.throttle(if is_light { 1 } else { HEAVY_MESSAGE_COST }).await;
                self.app.hub.metrics.received.inc();
                let outcome = match message {
                    Ok(message) => self.act(message).await,
                    Err(error) => Err(error),
                };
                if let Err(error) = outcome {
                    self.whereabouts.refuse(error).await;
                }
                Ok(())
            }
            Message::Binary(_) => Err(Farewell::NotText),
            Message::Close(_) => Err(Farewell::Gone),
            // tungstenite answers a ping frame itself.
            Message::Ping(_) | Message::Pong(_) | Message::Frame(_) => {
                self.throttle(1).await;
                Ok(())
            }
        }
    }

    /// Charges for a message, and holds it back while the connection is over its share of messages or of output.
    async fn throttle(&mut self, cost: u32) {
        let padding = (self.socket.get_mut().take_bytes_read() / LIGHT_MESSAGE_BYTES) as u32;
        let wait = self.outbox.account().charge(Cost::Messages(cost + padding)).max(self.outbox.time_over_share());
        slow_down(&self.app.hub, wait).await;
    }

    async fn act(&mut self, message: ClientMessage) -> Result<(), Error> {
        if let ClientMessage::Ping(ping) = message {
            return self.answer_ping(*ping);
        }
        let Some(greeting) = &self.greeting else {
            return Box::pin(self.greet(message)).await;
        };
        if !matches!(message, ClientMessage::Move(_)) {
            greeting.check(&self.app)?;
        }
        // Entering takes a large future. Boxed apart, it adds nothing to the box that every move is handled in.
        let whereabouts = &mut self.whereabouts;
        match message {
            ClientMessage::Hello(_) => Err(Error::bad_request("hello comes once; send rename to change your name")),
            ClientMessage::Rename(rename) => {
                greeting.rename(&self.app, self.outbox.account(), &rename.name)?;
                greeting.send_welcome(&self.app, &self.outbox);
                self.app.hub.show_new_name(greeting.person.id());
                whereabouts.rename(&greeting.person).await;
                Ok(())
            }
            ClientMessage::Create(create) => Box::pin(whereabouts.create(greeting, *create)).await,
            ClientMessage::Match(wish) => Box::pin(whereabouts.quick_match(greeting, *wish)).await,
            ClientMessage::Rematch(wish) => Box::pin(whereabouts.rematch(greeting, wish.replay)).await,
            ClientMessage::Join(target) => {
                Box::pin(whereabouts.enter(greeting, target.session.parse()?, Role::Play)).await
            }
            ClientMessage::Watch(target) => {
                Box::pin(whereabouts.enter(greeting, target.session.parse()?, Role::Watch)).await
            }
            ClientMessage::Leave(_) => whereabouts.exit(Exit::Leave).await,
            for_the_session => whereabouts.pass_on(for_the_session).await,
        }
    }

    async fn greet(&mut self, message: ClientMessage) -> Result<(), Error> {
        let ClientMessage::Hello(hello) = message else {
            return Err(ErrorCode::HelloFirst.because(r#"the first message must be {"type":"hello"}"#));
        };
        let greeting = Greeting::new(&self.app, self.outbox.account(), *hello).await?;
        self.app.sockets.put(&self.outbox, Some(greeting.person.id()));
        // The player may have been excluded while their name was being read.
        greeting.check(&self.app)?;
        tracing::Span::current().record("player", tracing::field::display(greeting.person.id()));
        greeting.send_welcome(&self.app, &self.outbox);
        self.greeting = Some(greeting);
        Ok(())
    }

    fn answer_ping(&mut self, ping: Ping) -> Result<(), Error> {
        if let Some(ms) = ping.pause_after_ms {
            if !(MIN_PAUSE_AFTER_MS..=MAX_PAUSE_AFTER_MS).contains(&ms) {
                let cause = format!("pause_after_ms must be from {MIN_PAUSE_AFTER_MS} to {MAX_PAUSE_AFTER_MS}");
                return Err(Error::bad_request(cause));
            }
            self.promised_by = Some(Instant::now() + Duration::from_millis(ms));
        }
        self.outbox.send(&ServerMessage::Pong { id: ping.id });
        Ok(())
    }

    fn next_deadline(&self) -> Instant {
        self.promised_by.map_or(self.check_at, |promised_by| promised_by.min(self.check_at))
    }

    async fn check_deadlines(&mut self) -> Result<(), Farewell> {
        let now = Instant::now();
        if self.promised_by.is_some_and(|promised_by| promised_by <= now) {
            self.promised_by = None;
            self.whereabouts.fall_silent().await;
        }
        if now < self.check_at {
            return Ok(());
        }
        if self.greeting.is_none() {
            return Err(Farewell::NoHello);
        }
        if !self.heard_since_check {
            return Err(Farewell::NoPong);
        }
        self.heard_since_check = false;
        self.check_at = now + self.app.config.limits.heartbeat;
        self.socket.send(Message::Ping(Default::default())).await.map_err(farewell_for)
    }

    async fn close(&mut self, farewell: Farewell) {
        tracing::debug!(?farewell, "closing");
        if let Some(fault) = farewell.fault() {
            self.app.hub.metrics.refuse(fault);
        }
        self.outbox.close(farewell);
        _ = self.whereabouts.exit(Exit::Drop).await;
        _ = timeout(CLOSING_PATIENCE, self.send_last_bytes(farewell)).await;
    }

    async fn send_last_bytes(&mut self, farewell: Farewell) {
        // The send is refused if the other end closed first; the flush then sends the answer to that.
        _ = self.socket.send(Message::Close(Some(farewell.close_frame()))).await;
        _ = self.socket.flush().await;
        self.outbox.drained().await;
        self.outbox.shut_down();
        // Closing with input unread would reset the connection, and could lose the close frame.
        self.socket.get_mut().discard_input().await;
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.app.sockets.remove(&self.outbox);
    }
}

async fn next_frame(socket: &mut WebSocketStream<Transport>) -> Result<Message, Farewell> {
    socket.next().await.ok_or(Farewell::Gone)?.map_err(farewell_for)
}

/// tungstenite reports these, but leaves the close frame to us.
fn farewell_for(error: tungstenite::Error) -> Farewell {
    match error {
        tungstenite::Error::Capacity(_) => Farewell::TooLarge,
        tungstenite::Error::Io(error) if error.kind() == ErrorKind::FileTooLarge => Farewell::TooLarge,
        tungstenite::Error::Utf8(_) => Farewell::NotUtf8,
        tungstenite::Error::Protocol(ProtocolError::ResetWithoutClosingHandshake) => Farewell::Gone,
        tungstenite::Error::Protocol(_) => Farewell::BrokenFrame,
        _ => Farewell::Gone,
    }
}
