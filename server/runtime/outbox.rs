//! The sending half of a socket. Anyone may write to it without waiting: what the kernel will not take is kept, up
//! to a bound, and the connection's own task sends it later. Output is charged here.

use super::Farewell;
use crate::accounts::{Account, Cost, Unread};
use crate::config::OUTPUT_PATIENCE;
use crate::protocol::ServerMessage;
use parking_lot::Mutex;
use socket2::SockRef;
use std::io::{self, ErrorKind};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio_tungstenite::tungstenite::protocol::frame::FrameHeader;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{Data, OpCode};

const MAX_FRAME_HEADER_BYTES: usize = 10;

/// Adds a text frame to `out`. A server's frames are not masked, so one copy serves every receiver.
pub fn frame(text: &str, out: &mut Vec<u8>) {
    let header = FrameHeader { opcode: OpCode::Data(Data::Text), ..FrameHeader::default() };
    out.reserve(text.len() + MAX_FRAME_HEADER_BYTES);
    header.format(text.len() as u64, out).expect("writing to memory cannot fail");
    out.extend_from_slice(text.as_bytes());
}

pub struct Outbox {
    socket: OwnedWriteHalf,
    account: Account,
    state: Mutex<State>,
}

struct State {
    /// The backlog, and then what has been queued since the last write.
    unsent: Vec<u8>,
    /// The bytes that the kernel refused at the last write.
    backlog: Unread,
    /// Set while the connection has been sent more than its share.
    over_share_until: Option<Instant>,
    closing: Option<Farewell>,
    /// The connection's task, which sends the backlog and closes the socket.
    task: Option<Waker>,
}

impl State {
    fn has_backlog(&self) -> bool {
        self.backlog.bytes() > 0
    }

    fn time_over_share(&self) -> Duration {
        self.over_share_until.map_or(Duration::ZERO, |until| until.saturating_duration_since(Instant::now()))
    }

    fn wake_task(&self) {
        if let Some(task) = &self.task {
            task.wake_by_ref();
        }
    }

    fn close(&mut self, farewell: Farewell) {
        self.closing.get_or_insert(farewell);
        self.wake_task();
    }

    /// Whether another message may be added. Diffs cannot be skipped, so a connection that can take no more is closed.
    fn accepts_more(&mut self) -> bool {
        if self.has_backlog() && self.unsent.len() > self.backlog.limit() {
            self.close(Farewell::TooFarBehind);
        } else if self.time_over_share() > OUTPUT_PATIENCE {
            self.close(Farewell::TooMuchOutput);
        }
        self.closing.is_none()
    }
}

impl Outbox {
    /// Tells outboxes apart while they live.
    pub fn key(self: &Arc<Outbox>) -> usize {
        Arc::as_ptr(self).addr()
    }

    pub fn account(&self) -> &Account {
        &self.account
    }

    /// The connection has a backlog or is over its share of output, so whatever can be skipped should be.
    pub fn is_behind(&self) -> bool {
        let state = self.state.lock();
        state.has_backlog() || !state.time_over_share().is_zero()
    }

    /// How long until the connection is within its share of output again.
    pub fn time_over_share(&self) -> Duration {
        self.state.lock().time_over_share()
    }

    /// Keeps a message for the next flush, so that several share one write.
    pub fn queue(&self, text: &str) {
        let mut state = self.state.lock();
        if state.accepts_more() {
            frame(text, &mut state.unsent);
        }
    }

    pub fn send(&self, message: &ServerMessage) {
        self.queue(&message.encode());
        self.flush(&[]);
    }

    /// Writes what is queued, and then `frames`.
    pub fn flush(&self, frames: &[u8]) {
        let mut state = self.state.lock();
        let frames = if state.accepts_more() { frames } else { &[] };
        self.write(&mut state, frames);
    }

    fn write(&self, state: &mut State, frames: &[u8]) {
        self.charge(state, state.unsent.len() - state.backlog.bytes() + frames.len());
        if state.unsent.is_empty() {
            let written = self.try_write(state, frames);
            state.unsent.extend_from_slice(&frames[written..]);
        } else {
            let mut bytes = std::mem::take(&mut state.unsent);
            bytes.extend_from_slice(frames);
            let written = self.try_write(state, &bytes);
            // An idle socket keeps no buffer.
            if written < bytes.len() {
                bytes.drain(..written);
                state.unsent = bytes;
            }
        }
        let had_backlog = state.has_backlog();
        state.backlog.set(state.unsent.len());
        if state.has_backlog() != had_backlog {
            state.wake_task();
        }
    }

    fn charge(&self, state: &mut State, new_bytes: usize) {
        if new_bytes > 0 {
            let wait = self.account.charge(Cost::Sent(new_bytes));
            state.over_share_until = if wait.is_zero() { None } else { Some(Instant::now() + wait) };
        }
    }

    /// Returns how many of the bytes are done with.
    fn try_write(&self, state: &mut State, bytes: &[u8]) -> usize {
        if bytes.is_empty() {
            return 0;
        }
        // Going through tokio is slower, and is needed only to be woken when a full socket has room again.
        let written = if state.has_backlog() {
            self.socket.try_write(bytes)
        } else {
            SockRef::from(self.socket.as_ref()).send(bytes)
        };
        match written {
            Ok(written) => written,
            Err(error) if error.kind() == ErrorKind::WouldBlock => 0,
            Err(_) => {
                state.close(Farewell::WriteFailed);
                bytes.len()
            }
        }
    }

    /// Asks the connection's task to close the socket. No message is accepted from here on.
    pub fn close(&self, farewell: Farewell) {
        self.state.lock().close(farewell);
    }

    /// Ends the stream after what has been written.
    pub fn shut_down(&self) {
        _ = SockRef::from(self.socket.as_ref()).shutdown(std::net::Shutdown::Write);
    }

    /// For the connection's task: sends the backlog as room appears, and reports on what is left.
    pub fn poll_backlog(&self, context: &mut Context) -> Backlog {
        let mut state = self.state.lock();
        if !state.task.as_ref().is_some_and(|task| task.will_wake(context.waker())) {
            state.task = Some(context.waker().clone());
        }
        while state.has_backlog() && self.socket.as_ref().poll_write_ready(context).is_ready() {
            self.write(&mut state, &[]);
        }
        let congested = state.has_backlog() && state.unsent.len() > state.backlog.limit() / 2;
        Backlog { closing: state.closing, congested, empty: !state.has_backlog() }
    }
}

pub struct Backlog {
    pub closing: Option<Farewell>,
    /// Past half of its limit: the connection should not be read from, so that it asks for no more.
    pub congested: bool,
    pub empty: bool,
}

/// The socket as tungstenite sees it. Its pongs and close frames go through the same outbox as everything else.
pub struct Transport {
    reader: OwnedReadHalf,
    pub outbox: Arc<Outbox>,
}

impl Transport {
    pub fn new(stream: TcpStream, account: Account) -> Transport {
        let (reader, socket) = stream.into_split();
        let backlog = Unread::new(account.clone());
        let state = State { unsent: Vec::new(), backlog, over_share_until: None, closing: None, task: None };
        Transport { reader, outbox: Arc::new(Outbox { socket, account, state: Mutex::new(state) }) }
    }
}

impl AsyncRead for Transport {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, into: &mut ReadBuf) -> Poll<io::Result<()>> {
        Pin::new(&mut self.reader).poll_read(context, into)
    }
}

impl AsyncWrite for Transport {
    /// Takes every byte, so that another writer's frame never lands inside one of tungstenite's.
    fn poll_write(self: Pin<&mut Self>, _: &mut Context, frames: &[u8]) -> Poll<io::Result<usize>> {
        self.outbox.write(&mut self.outbox.state.lock(), frames);
        Poll::Ready(Ok(frames.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
