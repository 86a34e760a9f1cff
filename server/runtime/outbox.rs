//! The sending half of a connection. Anyone may write to it without waiting: what cannot be sent at once is kept as a
//! backlog, up to a bound, and the connection's own task sends it later. Output is charged here.

use super::prefetch::Piece;
use super::{BranchId, BranchLink, Farewell};
use crate::accounts::{Account, Cost, Unread};
use crate::config::{OUTPUT_PATIENCE, OWN_UNREAD_BYTES};
use crate::protocol::ServerMessage;
use parking_lot::Mutex;
use socket2::SockRef;
use std::future::poll_fn;
use std::io::ErrorKind;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};
use tokio::net::TcpStream;
use tokio::net::tcp::OwnedWriteHalf;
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
    destination: Destination,
    account: Account,
    state: Mutex<State>,
}

enum Destination {
    Socket(OwnedWriteHalf),
    /// The connection is on another node.
    Relay(Box<dyn Relay>),
}

/// Carries output to the node that has the connection.
pub trait Relay: Send + Sync {
    /// Takes all of the frames, or returns false and takes none.
    fn offer(&self, frames: &[u8]) -> bool;
    fn poll_room(&self, context: &mut Context) -> Poll<()>;
    /// It is the same for all the connections of one node.
    fn link(&self) -> Arc<dyn BranchLink>;
    /// Has that node put the connection into a branch of a gallery, or take it out.
    fn set_branch(&self, branch: Option<BranchId>);
}

struct State {
    /// The backlog, and then what has been queued since the last write.
    unsent: Vec<u8>,
    /// The bytes that the destination refused at the last write.
    backlog: Unread,
    /// Set while the connection has been sent more than its share.
    over_share_until: Option<Instant>,
    /// The node that has the connection says that it is behind.
    behind_elsewhere: bool,
    closing: Option<Farewell>,
    /// The connection's task, which sends the backlog and does the closing.
    task: Option<Waker>,
}

/// What the connection's task must act on.
pub enum Alert {
    Closing(Farewell),
    /// Whether the backlog is past half of its limit. While it is, the connection should not be read from, so that it
    /// asks for no more.
    Congested(bool),
}

impl State {
    fn has_backlog(&self) -> bool {
        self.backlog.bytes() > 0
    }

    fn is_congested(&self) -> bool {
        self.has_backlog() && self.unsent.len() > self.backlog.limit() / 2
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

/// For anyone who writes to the connection.
impl Outbox {
    pub(super) fn on_socket(socket: OwnedWriteHalf, account: Account) -> Arc<Outbox> {
        Outbox::new(Destination::Socket(socket), account)
    }

    /// For a connection on another node.
    pub fn relayed(relay: impl Relay + 'static, account: Account) -> Arc<Outbox> {
        Outbox::new(Destination::Relay(Box::new(relay)), account)
    }

    fn new(destination: Destination, account: Account) -> Arc<Outbox> {
        let state = State {
            unsent: Vec::new(),
            backlog: Unread::new(account.clone()),
            over_share_until: None,
            behind_elsewhere: false,
            closing: None,
            task: None,
        };
        Arc::new(Outbox { destination, account, state: Mutex::new(state) })
    }

    /// Tells outboxes apart while they live.
    pub fn key(self: &Arc<Outbox>) -> usize {
        Arc::as_ptr(self).addr()
    }

    pub fn account(&self) -> &Account {
        &self.account
    }

    pub fn memory(&self) -> [Piece; 2] {
        let destination = match &self.destination {
            Destination::Socket(socket) => Piece::of::<TcpStream>(socket.as_ref()),
            Destination::Relay(relay) => Piece::of(&**relay),
        };
        [Piece::of(self), destination]
    }

    /// `None` for a connection on this node.
    pub fn relay(&self) -> Option<&dyn Relay> {
        match &self.destination {
            Destination::Socket(_) => None,
            Destination::Relay(relay) => Some(&**relay),
        }
    }

    /// No message is waiting here, and none has been turned away.
    pub fn has_sent_everything(&self) -> bool {
        let state = self.state.lock();
        state.unsent.is_empty() && state.closing.is_none()
    }

    /// The connection has a backlog or is over its share of output, so whatever can be skipped should be.
    pub fn is_behind(&self) -> bool {
        let state = self.state.lock();
        state.has_backlog() || state.behind_elsewhere || !state.time_over_share().is_zero()
    }

    pub fn set_behind_elsewhere(&self, behind: bool) {
        self.state.lock().behind_elsewhere = behind;
    }

    /// How long until the connection is within its share of output again.
    pub fn time_over_share(&self) -> Duration {
        self.state.lock().time_over_share()
    }

    /// Keeps a message for the next flush, so that several share one write.
    pub fn queue(&self, text: &str) {
        self.add_to_unsent(|unsent| frame(text, unsent));
    }

    pub fn queue_frames(&self, frames: &[u8]) {
        if !frames.is_empty() {
            self.add_to_unsent(|unsent| unsent.extend_from_slice(frames));
        }
    }

    fn add_to_unsent(&self, add: impl FnOnce(&mut Vec<u8>)) {
        let mut state = self.state.lock();
        if state.accepts_more() {
            add(&mut state.unsent);
        }
        // Until it is written it is neither charged nor counted as unread, so only a little may wait.
        if state.unsent.len() - state.backlog.bytes() > OWN_UNREAD_BYTES {
            self.write(&mut state, &[]);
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

    /// For ping, pong and close frames, which are accepted even while the connection is closing.
    pub(super) fn send_control(&self, frames: &[u8]) {
        self.write(&mut self.state.lock(), frames);
    }

    /// Asks the connection's task to close it. No message is accepted from here on.
    pub fn close(&self, farewell: Farewell) {
        self.state.lock().close(farewell);
    }

    /// Has the connection's task look at its reader again.
    pub fn wake_task(&self) {
        self.state.lock().wake_task();
    }

    fn write(&self, state: &mut State, frames: &[u8]) {
        let queued = state.unsent.len() - state.backlog.bytes();
        self.charge(state, queued + frames.len());
        if state.unsent.is_empty() {
            let written = self.try_write(state, frames);
            state.unsent.extend_from_slice(&frames[written..]);
        } else {
            let mut bytes = std::mem::take(&mut state.unsent);
            bytes.extend_from_slice(frames);
            let written = self.try_write(state, &bytes);
            // An idle connection keeps no buffer.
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
        let written = match &self.destination {
            // Going through tokio is slower, and is needed only to be woken when a full socket has room again.
            Destination::Socket(socket) if state.has_backlog() => socket.try_write(bytes),
            Destination::Socket(socket) => SockRef::from(socket.as_ref()).send(bytes),
            Destination::Relay(relay) => Ok(if relay.offer(bytes) { bytes.len() } else { 0 }),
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
}

/// For the connection's own task, and no other. The backlog is sent only while it waits on one of these.
impl Outbox {
    /// Waits until the connection must close, or is no longer as `congested` says.
    pub fn next_alert(&self, congested: bool) -> impl Future<Output = Alert> {
        self.wait_for(move |state| match state.closing {
            Some(farewell) => Some(Alert::Closing(farewell)),
            None if state.is_congested() != congested => Some(Alert::Congested(!congested)),
            None => None,
        })
    }

    /// Waits until the connection must close.
    pub async fn closed(&self) {
        self.wait_for(|state| state.closing).await;
    }

    /// Waits until there is no backlog.
    pub async fn drained(&self) {
        self.wait_for(|state| (!state.has_backlog()).then_some(())).await;
    }

    /// Why the connection must close, if it must.
    pub fn farewell(&self) -> Option<Farewell> {
        self.state.lock().closing
    }

    /// Ends the stream after what has been written.
    pub fn shut_down(&self) {
        if let Destination::Socket(socket) = &self.destination {
            _ = SockRef::from(socket.as_ref()).shutdown(std::net::Shutdown::Write);
        }
    }

    /// Sends the backlog as room appears, until `check` gives something.
    fn wait_for<T>(&self, check: impl Fn(&State) -> Option<T>) -> impl Future<Output = T> {
        poll_fn(move |context| {
            let mut state = self.state.lock();
            if !state.task.as_ref().is_some_and(|task| task.will_wake(context.waker())) {
                state.task = Some(context.waker().clone());
            }
            while state.has_backlog() && self.has_room(context) {
                self.write(&mut state, &[]);
            }
            check(&state).map_or(Poll::Pending, Poll::Ready)
        })
    }

    /// If there is none, the task is woken when there is.
    fn has_room(&self, context: &mut Context) -> bool {
        match &self.destination {
            Destination::Socket(socket) => socket.as_ref().poll_write_ready(context).is_ready(),
            Destination::Relay(relay) => relay.poll_room(context).is_ready(),
        }
    }
}
