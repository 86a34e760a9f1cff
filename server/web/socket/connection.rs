//! One connection's task: it acts on each message at a fair pace, and closes with the right code.

use super::greeting::Greeting;
use super::whereabouts::Whereabouts;
use crate::config::CLOSING_PATIENCE;
use crate::error::{Error, ErrorCode};
use crate::protocol::{ClientMessage, Ping, ServerMessage};
use crate::runtime::{Alert, Exit, Farewell, Outbox, Reader, Received, Role};
use crate::web::App;
use crate::web::listener::Arrival;
use crate::web::session_handle::slow_down;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_tungstenite::tungstenite::Message;

const MIN_PAUSE_AFTER_MS: u64 = 500;
const MAX_PAUSE_AFTER_MS: u64 = 60_000;

pub struct Connection {
    app: Arc<App>,
    reader: Reader,
    outbox: Arc<Outbox>,
    /// `None` until `hello`.
    greeting: Option<Greeting>,
    whereabouts: Whereabouts,
    /// When `hello` is due, and from then on the next heartbeat.
    check_at: Instant,
    promise: Option<Box<Promise>>,
    /// Holds the connection's place among the server's and its address's.
    _arrival: Arc<Arrival>,
}

/// A ping can promise that the connection will never be silent for long. If it is, the session is told, and may pause.
struct Promise {
    longest_silence: Duration,
    /// `None` once it has been broken, until the next message.
    due: Option<Instant>,
}

impl Connection {
    pub fn new(app: Arc<App>, reader: Reader, outbox: Arc<Outbox>, arrival: Arc<Arrival>) -> Connection {
        app.sockets.put(&outbox, None);
        Connection {
            greeting: None,
            whereabouts: Whereabouts::new(app.clone(), outbox.clone()),
            check_at: Instant::now() + app.config.limits.handshake,
            promise: None,
            _arrival: arrival,
            app,
            reader,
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
                received = self.reader.next(), if !congested && !hello_is_late => match received {
                    Ok(received) => {
                        Box::pin(self.receive(received)).await;
                        Ok(())
                    }
                    Err(farewell) => Err(farewell),
                },
                () = &mut timer => Box::pin(self.check_deadlines()).await,
            };
            if let Err(farewell) = outcome {
                break farewell;
            }
            // Putting a timer off costs less than being woken by it too early.
            if self.next_deadline() != timer.deadline() || timer.is_elapsed() {
                timer.as_mut().reset(self.next_deadline());
            }
        };
        Box::pin(self.close(farewell)).await;
    }

    async fn receive(&mut self, Received { message, wait }: Received) {
        slow_down(&self.app.hub, wait).await;
        let Some(message) = message else { return };
        let outcome = match message {
            Ok(message) => self.act(message).await,
            Err(error) => Err(error),
        };
        if let Err(error) = outcome {
            self.whereabouts.refuse(error).await;
        }
        if let Some(promise) = &mut self.promise {
            promise.due = Some(Instant::now() + promise.longest_silence);
        }
    }

    async fn act(&mut self, message: ClientMessage) -> Result<(), Error> {
        match message {
            ClientMessage::Pulse(_) => return Ok(()),
            ClientMessage::Ping(ping) => return self.answer_ping(*ping),
            _ if message.is_heavy() => Box::pin(self.outbox.account().take_message_turn()).await,
            _ => {}
        }
        let Some(greeting) = &self.greeting else {
            return Box::pin(self.greet(message)).await;
        };
        if message.is_heavy() {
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
            ClientMessage::Move(_) => {
                whereabouts.pass_on(message).await?;
                // This task must see every message of a connection that has promised not to fall silent.
                if self.promise.is_none() {
                    whereabouts.offer(&self.reader);
                }
                Ok(())
            }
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
        if ping.pause_after_ms.is_some_and(|ms| !(MIN_PAUSE_AFTER_MS..=MAX_PAUSE_AFTER_MS).contains(&ms)) {
            let cause = format!("pause_after_ms must be from {MIN_PAUSE_AFTER_MS} to {MAX_PAUSE_AFTER_MS}");
            return Err(Error::bad_request(cause));
        }
        self.promise =
            ping.pause_after_ms.map(|ms| Promise { longest_silence: Duration::from_millis(ms), due: None }.into());
        self.outbox.send(&ServerMessage::Pong { id: ping.id });
        Ok(())
    }

    fn next_deadline(&self) -> Instant {
        let promised_by = self.promise.as_ref().and_then(|promise| promise.due);
        promised_by.map_or(self.check_at, |promised_by| promised_by.min(self.check_at))
    }

    async fn check_deadlines(&mut self) -> Result<(), Farewell> {
        let now = Instant::now();
        if let Some(promise) = &mut self.promise
            && promise.due.take_if(|due| *due <= now).is_some()
        {
            self.whereabouts.fall_silent().await;
        }
        if now < self.check_at {
            return Ok(());
        }
        if self.greeting.is_none() {
            return Err(Farewell::NoHello);
        }
        if !self.reader.take_heard() {
            return Err(Farewell::NoPong);
        }
        self.check_at = now + self.app.config.limits.heartbeat;
        self.reader.send_control(Message::Ping(Default::default()));
        Ok(())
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
        self.reader.send_control(Message::Close(Some(farewell.close_frame())));
        self.outbox.drained().await;
        self.outbox.shut_down();
        // Closing with input unread would reset the connection, and could lose the close frame.
        self.reader.discard_input().await;
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.app.sockets.remove(&self.outbox);
    }
}
