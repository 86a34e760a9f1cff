//! The receiving half of a connection. It turns frames into messages, and charges for them.
//!
//! The connection's own task reads it, and passes each move on to the session. A session that only answers one player's
//! moves borrows the reader instead, so that a move wakes one task. The loan ends at the first frame that is not a
//! move, and the connection's task gets that frame.

use super::prefetch::Piece;
use super::{Command, Farewell, Outbox, Transport};
use crate::accounts::Cost;
use crate::config::{HEAVY_MESSAGE_COST, LIGHT_MESSAGE_BYTES, MAX_MESSAGE_BYTES, READ_BUFFER_BYTES};
use crate::error::Error;
use crate::protocol::ClientMessage;
use parking_lot::Mutex;
use prometheus_client::metrics::counter::Counter;
use std::future::poll_fn;
use std::io::ErrorKind;
use std::sync::Arc;
use std::task::{Context, Poll, Waker, ready};
use std::time::Duration;
use tokio_tungstenite::tungstenite::error::ProtocolError;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

/// What a client puts before a message as short as a move.
const SHORT_HEADER_BYTES: usize = 6;

pub struct Reader(Arc<Mutex<State>>);

struct State {
    /// Without tokio-tungstenite's wrapper, whose two wakers a transport that never waits to write has no use for.
    socket: WebSocket<Transport>,
    is_lent: bool,
    /// The session had no use for it. It is offered again after any message that could change the game.
    was_declined: bool,
    /// What ended the last loan.
    put_back: Option<Box<Result<Received, Farewell>>>,
    /// Something has come since `take_heard` was last called.
    heard: bool,
    /// The last read brought more or less than one short frame, so another message may be in the buffer.
    has_more: bool,
    messages_received: Counter,
}

/// One frame that has been charged for.
pub struct Received {
    /// `None` for a ping or pong frame, which tungstenite answers itself.
    pub message: Option<Result<ClientMessage, Error>>,
    /// How long to hold it back, because the connection is over its share of messages or of output.
    pub wait: Duration,
}

impl Reader {
    /// `unread` is what has already been taken from the transport.
    pub fn new(transport: Transport, unread: Vec<u8>, messages_received: Counter) -> Reader {
        let config = WebSocketConfig::default()
            .read_buffer_size(READ_BUFFER_BYTES)
            .write_buffer_size(0)
            .max_message_size(Some(MAX_MESSAGE_BYTES))
            .max_frame_size(Some(MAX_MESSAGE_BYTES));
        let socket = WebSocket::from_partially_read(transport, unread, Role::Server, Some(config));
        let state = State {
            socket,
            is_lent: false,
            was_declined: false,
            put_back: None,
            heard: true,
            has_more: false,
            messages_received,
        };
        Reader(Arc::new(Mutex::new(state)))
    }

    /// For the connection's task, which its outbox wakes when a loan ends.
    pub fn next(&self) -> impl Future<Output = Result<Received, Farewell>> {
        poll_fn(|context| {
            let mut state = self.0.lock();
            if state.is_lent {
                return Poll::Pending;
            }
            match state.put_back.take() {
                Some(received) => Poll::Ready(*received),
                None => state.poll_next(context),
            }
        })
    }

    /// `None` if the session would only give it back.
    pub fn lend(&self) -> Option<Loan> {
        let mut state = self.0.lock();
        if state.is_lent || state.was_declined {
            return None;
        }
        state.is_lent = true;
        Some(Loan(self.0.clone()))
    }

    pub fn take_heard(&self) -> bool {
        std::mem::take(&mut self.0.lock().heard)
    }

    /// Sends a ping or a close frame. A transport takes every byte at once, so there is nothing to wait for.
    pub fn send_control(&self, frame: Message) {
        let socket = &mut self.0.lock().socket;
        // The send is refused if the other end closed first; the flush then sends the answer to that.
        _ = socket.send(frame);
        _ = socket.flush();
    }

    /// Reads and discards until the other end closes.
    pub fn discard_input(&self) -> impl Future<Output = ()> {
        poll_fn(|context| self.0.lock().socket.get_mut().poll_discard(context))
    }
}

impl State {
    fn outbox(&self) -> &Arc<Outbox> {
        &self.socket.get_ref().outbox
    }

    fn poll_next(&mut self, context: &mut Context) -> Poll<Result<Received, Farewell>> {
        self.socket.get_mut().set_reading_task(context.waker());
        let frame = match self.socket.read() {
            Err(tungstenite::Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => return Poll::Pending,
            outcome => outcome.map_err(farewell_for)?,
        };
        let bytes_read = self.socket.get_mut().take_bytes_read();
        self.heard = true;
        self.has_more = bytes_read != SHORT_HEADER_BYTES + frame.len();
        let message = match frame {
            Message::Text(text) => {
                self.messages_received.inc();
                Some(ClientMessage::parse(&text))
            }
            Message::Ping(_) | Message::Pong(_) | Message::Frame(_) => None,
            Message::Binary(_) => return Poll::Ready(Err(Farewell::NotText)),
            Message::Close(_) => return Poll::Ready(Err(Farewell::Gone)),
        };
        let is_heavy = matches!(&message, Some(Ok(message)) if message.is_heavy());
        if is_heavy {
            self.was_declined = false;
        }
        let padding = (bytes_read / LIGHT_MESSAGE_BYTES) as u32;
        let cost = Cost::Messages(padding + if is_heavy { HEAVY_MESSAGE_COST } else { 1 });
        let wait = self.outbox().account().charge(cost).max(self.outbox().time_over_share());
        Poll::Ready(Ok(Received { message, wait }))
    }
}

/// A reader in a session's hands. Dropping this gives it back.
pub struct Loan(Arc<Mutex<State>>);

impl Loan {
    /// `None` means that the loan must end: something else has come, or a move that a limit holds back.
    pub fn poll_move(&self, context: &mut Context) -> Poll<Option<Command>> {
        let mut state = self.0.lock();
        if state.put_back.is_some() {
            return Poll::Ready(None);
        }
        let received = ready!(state.poll_next(context));
        let outbox = state.outbox();
        let is_free = !outbox.is_behind() && outbox.account().wait_for(Cost::Stored(0)).is_zero();
        match received {
            Ok(Received { message: Some(Ok(turn @ ClientMessage::Move(_))), wait: Duration::ZERO }) if is_free => {
                Poll::Ready(Some(Command::Message(outbox.clone(), turn)))
            }
            other => {
                state.put_back = Some(other.into());
                Poll::Ready(None)
            }
        }
    }

    /// A move that has already come. It sets no waker, so `poll_move` must follow before the task sleeps.
    pub fn try_move(&self) -> Option<Command> {
        if !self.0.lock().has_more {
            return None;
        }
        let Poll::Ready(command) = self.poll_move(&mut Context::from_waker(Waker::noop())) else { return None };
        command
    }

    pub fn memory(&self) -> Piece {
        Piece::of(&*self.0)
    }

    pub fn decline(self) {
        self.0.lock().was_declined = true;
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        let mut state = self.0.lock();
        state.is_lent = false;
        state.outbox().wake_task();
    }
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
