//! The sending half of a socket. Anyone may write to it without waiting: what the kernel will not take is kept, up
//! to a bound, and the connection's own task sends it later.

use crate::config::{ALL_BACKLOGS_BYTES, BACKLOG_LIMIT_BYTES, TIGHT_BACKLOG_BYTES};
use crate::protocol::ServerMessage;
use parking_lot::Mutex;
use socket2::SockRef;
use std::io::{self, ErrorKind};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::{Context, Poll, Waker};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio_tungstenite::tungstenite::protocol::frame::FrameHeader;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{CloseCode, Data, OpCode};

/// The bytes that the kernel has refused, over every socket of the process.
static ALL_BACKLOGS: AtomicUsize = AtomicUsize::new(0);

/// A close code, and the reason to send with it.
pub type Farewell = (CloseCode, &'static str);

/// Adds a text frame to `out`. A server's frames are not masked, so one copy serves every receiver.
pub fn frame(text: &str, out: &mut Vec<u8>) {
    let header = FrameHeader { opcode: OpCode::Data(Data::Text), ..FrameHeader::default() };
    out.reserve(text.len() + 10);
    header.format(text.len() as u64, out).expect("writing to memory cannot fail");
    out.extend_from_slice(text.as_bytes());
}

pub struct Outbox {
    socket: OwnedWriteHalf,
    unsent: Mutex<Unsent>,
}

#[derive(Default)]
struct Unsent {
    bytes: Vec<u8>,
    /// How many of them the kernel refused at the last write.
    refused: usize,
    closing: Option<Farewell>,
    task: Option<Waker>,
}

fn backlog_limit() -> usize {
    if ALL_BACKLOGS.load(Relaxed) > ALL_BACKLOGS_BYTES { TIGHT_BACKLOG_BYTES } else { BACKLOG_LIMIT_BYTES }
}

impl Drop for Unsent {
    fn drop(&mut self) {
        ALL_BACKLOGS.fetch_sub(self.refused, Relaxed);
    }
}

impl Unsent {
    fn is_stuck(&self) -> bool {
        self.refused > 0
    }

    fn close(&mut self, farewell: Farewell) {
        self.closing.get_or_insert(farewell);
        self.task.iter().for_each(Waker::wake_by_ref);
    }

    fn accepts(&mut self) -> bool {
        if self.is_stuck() && self.bytes.len() > backlog_limit() {
            self.close((CloseCode::Policy, "too far behind in reading"));
        }
        self.closing.is_none()
    }
}

impl Outbox {
    /// Tells outboxes apart while they live.
    pub fn key(self: &Arc<Outbox>) -> usize {
        Arc::as_ptr(self).addr()
    }

    /// Keeps a message for the next flush, so that several share one write.
    pub fn queue(&self, text: &str) {
        let mut unsent = self.unsent.lock();
        if unsent.accepts() {
            frame(text, &mut unsent.bytes);
        }
    }

    pub fn send(&self, message: &ServerMessage) {
        self.queue(&message.encode());
        self.flush(&[]);
    }

    /// Writes what is queued, and then `frames`.
    pub fn flush(&self, frames: &[u8]) {
        let mut unsent = self.unsent.lock();
        let frames = if unsent.accepts() { frames } else { &[] };
        self.write(&mut unsent, frames);
    }

    fn write(&self, unsent: &mut Unsent, frames: &[u8]) {
        if unsent.bytes.is_empty() {
            let written = self.try_write(unsent, frames);
            unsent.bytes.extend_from_slice(&frames[written..]);
        } else {
            let mut bytes = std::mem::take(&mut unsent.bytes);
            bytes.extend_from_slice(frames);
            bytes.drain(..self.try_write(unsent, &bytes));
            // An idle socket keeps no buffer.
            if !bytes.is_empty() {
                unsent.bytes = bytes;
            }
        }
        let (before, now) = (unsent.refused, unsent.bytes.len());
        if before != now {
            unsent.refused = now;
            ALL_BACKLOGS.fetch_add(now.wrapping_sub(before), Relaxed);
        }
        if (before == 0) != (now == 0) {
            unsent.task.iter().for_each(Waker::wake_by_ref);
        }
    }

    /// Returns how many of the bytes are done with.
    fn try_write(&self, unsent: &mut Unsent, bytes: &[u8]) -> usize {
        let written = match bytes {
            [] => Ok(0),
            // tokio's record of whether there is room lies in cold memory, and matters only once there is none.
            _ if unsent.is_stuck() => self.socket.try_write(bytes),
            _ => SockRef::from(self.socket.as_ref()).send(bytes),
        };
        match written {
            Ok(written) => written,
            Err(error) if error.kind() == ErrorKind::WouldBlock => 0,
            Err(_) => {
                unsent.close((CloseCode::Away, "the socket failed"));
                bytes.len()
            }
        }
    }

    /// Asks the connection's task to close the socket. No message is accepted from here on.
    pub fn close(&self, farewell: Farewell) {
        self.unsent.lock().close(farewell);
    }

    /// Ends the stream after what has been written.
    pub fn shut_down(&self) {
        _ = SockRef::from(self.socket.as_ref()).shutdown(std::net::Shutdown::Write);
    }

    /// For the connection's task: sends the backlog as room appears, and reports on what is left.
    pub fn poll_backlog(&self, context: &mut Context) -> Backlog {
        let mut unsent = self.unsent.lock();
        if !unsent.task.as_ref().is_some_and(|task| task.will_wake(context.waker())) {
            unsent.task = Some(context.waker().clone());
        }
        while unsent.is_stuck() && self.socket.as_ref().poll_write_ready(context).is_ready() {
            self.write(&mut unsent, &[]);
        }
        let congested = unsent.is_stuck() && unsent.bytes.len() > backlog_limit() / 2;
        Backlog { closing: unsent.closing, congested, empty: !unsent.is_stuck() }
    }
}

pub struct Backlog {
    pub closing: Option<Farewell>,
    pub congested: bool,
    pub empty: bool,
}

/// The socket as tungstenite sees it. Its pongs and close frames go through the same outbox as everything else.
pub struct Transport {
    reader: OwnedReadHalf,
    pub outbox: Arc<Outbox>,
}

impl Transport {
    pub fn new(stream: TcpStream) -> Transport {
        let (reader, socket) = stream.into_split();
        Transport { reader, outbox: Arc::new(Outbox { socket, unsent: Mutex::default() }) }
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
        self.outbox.write(&mut self.outbox.unsent.lock(), frames);
        Poll::Ready(Ok(frames.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
