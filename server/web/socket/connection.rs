//! One socket's task: reading frames at a fair pace, the heartbeat, and closing with the right code.

use super::LINGER;
use super::visitor::{Link, Visitor};
use crate::accounts::{Account, Cost};
use crate::config::{HEAVY_MESSAGE_COST, LIGHT_MESSAGE_BYTES};
use crate::error::Error;
use crate::protocol::{ClientMessage, ServerMessage};
use crate::runtime::{Farewell, Transport};
use crate::web::App;
use crate::web::listener::Arrival;
use futures_util::{SinkExt, StreamExt};
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;
use tokio::io::AsyncReadExt;
use tokio::time::{Instant, Sleep, sleep, sleep_until, timeout};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::error::ProtocolError;
use tokio_tungstenite::tungstenite::{self, Message};

const PAUSE_AFTER_MS: std::ops::RangeInclusive<u64> = 500..=60_000;
const GONE: Farewell = Farewell::Gone;

pub struct Connection {
    socket: WebSocketStream<Transport>,
    visitor: Visitor,
    /// When `hello` is due, and after it the next heartbeat.
    check_at: Instant,
    /// Anything has come since the last heartbeat.
    heard: bool,
    /// When the client said that it would have spoken again by.
    silent_at: Option<Instant>,
    _arrival: Arc<Arrival>,
}

enum Wake {
    Frame(Message),
    Timer,
    Close(Farewell),
}

impl Connection {
    pub fn new(
        app: Arc<App>,
        socket: WebSocketStream<Transport>,
        _arrival: Arc<Arrival>,
        account: Account,
        forwarded: bool,
    ) -> Connection {
        let outbox = socket.get_ref().outbox.clone();
        let check_at = Instant::now() + app.config.limits.handshake;
        app.sockets.0.lock().insert(outbox.key(), outbox.clone());
        let visitor = Visitor::new(app, outbox, account, forwarded);
        Connection { socket, visitor, check_at, heard: true, silent_at: None, _arrival }
    }

    /// Not an `async fn`, whose future would hold `self` twice. Rare and large steps are boxed for the same reason:
    /// this future is most of what a spectator costs.
    #[expect(clippy::manual_async_fn)]
    pub fn run(mut self) -> impl Future<Output = ()> {
        async move {
            let mut timer = pin!(sleep_until(self.check_at));
            let farewell = loop {
                let outcome = match poll_fn(|context| self.poll(context, timer.as_mut())).await {
                    Wake::Frame(frame) => self.receive(frame).await,
                    Wake::Timer => Box::pin(self.check()).await,
                    Wake::Close(farewell) => Err(farewell),
                };
                if let Err(farewell) = outcome {
                    break farewell;
                }
                let deadline = self.silent_at.map_or(self.check_at, |at| at.min(self.check_at));
                if deadline < timer.deadline() || timer.is_elapsed() {
                    timer.as_mut().reset(deadline);
                }
            };
            Box::pin(self.close(farewell)).await;
        }
    }

    fn poll(&mut self, context: &mut Context, timer: Pin<&mut Sleep>) -> Poll<Wake> {
        if let Link::Remote(upstream) = &mut self.visitor.link {
            upstream.relay(context, &self.visitor.outbox);
        }
        let backlog = self.visitor.outbox.poll_backlog(context);
        if let Some(farewell) = backlog.closing {
            return Poll::Ready(Wake::Close(farewell));
        }
        // After a stall of our own, what has arrived is read before anyone is judged silent.
        let reading = !backlog.congested && (self.visitor.has_said_hello() || !timer.is_elapsed());
        if reading && let Poll::Ready(frame) = self.socket.poll_next_unpin(context) {
            return Poll::Ready(
                frame.map_or(Wake::Close(GONE), |frame| frame.map_or_else(|e| Wake::Close(fault(e)), Wake::Frame)),
            );
        }
        timer.poll(context).map(|()| Wake::Timer)
    }

    async fn receive(&mut self, frame: Message) -> Result<(), Farewell> {
        (self.heard, self.silent_at) = (true, self.silent_at.filter(|_| !frame.is_text()));
        let bytes = frame.len();
        let message = match frame {
            Message::Text(text) => Some(ClientMessage::parse(&text)),
            Message::Binary(_) => return Err(Farewell::NotText),
            Message::Close(_) => return Err(GONE),
            _ => None,
        };
        let light = matches!(message, None | Some(Err(_) | Ok(ClientMessage::Move(_) | ClientMessage::Ping(_))));
        let count = if light { 1 + (bytes / LIGHT_MESSAGE_BYTES) as u32 } else { HEAVY_MESSAGE_COST };
        let wait = self.visitor.account.charge(Cost::Messages(count)).max(self.visitor.outbox.time_over_share());
        if !wait.is_zero() {
            self.visitor.app.hub.metrics.refuse("slowed");
            Box::pin(sleep(wait)).await;
        }
        let Some(message) = message else { return Ok(()) };
        self.visitor.app.hub.metrics.received.inc();
        let message = match message {
            Ok(ClientMessage::Ping(ping)) if ping.pause_after_ms.is_some_and(|ms| !PAUSE_AFTER_MS.contains(&ms)) => {
                Err(Error::bad_request(format!(
                    "pause_after_ms must be from {} to {}",
                    PAUSE_AFTER_MS.start(),
                    PAUSE_AFTER_MS.end()
                )))
            }
            Ok(ClientMessage::Ping(ping)) => {
                self.silent_at = ping.pause_after_ms.map(|ms| Instant::now() + Duration::from_millis(ms));
                self.visitor.outbox.send(&ServerMessage::Pong { id: ping.id });
                return Ok(());
            }
            other => other,
        };
        if let Err(message) = self.visitor.try_pass_on(message) {
            Box::pin(self.visitor.handle(message)).await;
        }
        Ok(())
    }

    async fn check(&mut self) -> Result<(), Farewell> {
        let now = Instant::now();
        if self.silent_at.take_if(|at| *at <= now).is_some() {
            self.visitor.fall_silent().await;
        }
        if self.check_at <= now {
            if !self.visitor.has_said_hello() {
                return Err(Farewell::NoHello);
            }
            if !std::mem::take(&mut self.heard) {
                return Err(Farewell::NoPong);
            }
            self.check_at = now + self.visitor.app.config.limits.heartbeat;
            self.socket.send(Message::Ping(Default::default())).await.map_err(fault)?;
        }
        Ok(())
    }

    async fn close(&mut self, farewell: Farewell) {
        let outbox = self.visitor.outbox.clone();
        if let Some(fault) = farewell.fault() {
            tracing::debug!(?farewell, "closing a socket");
            self.visitor.app.hub.metrics.refuse(fault);
        }
        outbox.close(farewell);
        self.visitor.disconnect().await;
        let parting = async {
            // The send is refused if the client closed first; the flush then sends the answer to that.
            _ = self.socket.send(Message::Close(Some(farewell.close_frame()))).await;
            _ = self.socket.flush().await;
            poll_fn(|context| if outbox.poll_backlog(context).empty { Poll::Ready(()) } else { Poll::Pending }).await;
            outbox.shut_down();
            // Closing with input unread would reset the connection, and could lose the close frame.
            while self.socket.get_mut().read(&mut [0; 1024]).await.is_ok_and(|read| read > 0) {}
        };
        _ = timeout(LINGER, parting).await;
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.visitor.app.sockets.0.lock().remove(&self.visitor.outbox.key());
    }
}

/// tungstenite reports these, but leaves the close frame to us.
fn fault(error: tungstenite::Error) -> Farewell {
    match error {
        tungstenite::Error::Capacity(_) => Farewell::TooLarge,
        tungstenite::Error::Utf8(_) => Farewell::NotUtf8,
        tungstenite::Error::Protocol(ProtocolError::ResetWithoutClosingHandshake) => GONE,
        tungstenite::Error::Protocol(_) => Farewell::BrokenFrame,
        _ => GONE,
    }
}
