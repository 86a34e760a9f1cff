//! What both ends of a link do alike: gather messages into batches, send and read those, and notice silence.

use crate::config::{LINK_BATCH_BYTES, NODE_HEARTBEAT, NODE_LEASE};
use anyhow::{Context as _, Result};
use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use parking_lot::Mutex;
use serde::Serialize;
use std::future::poll_fn;
use std::task::{Context, Poll, Waker};
use tokio::net::TcpStream;
use tokio::sync::Notify;
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_util::sync::CancellationToken;

pub type Socket = WebSocketStream<TcpStream>;

pub fn socket_config() -> WebSocketConfig {
    // tungstenite zeroes its read buffer before every read, and most batches are small.
    WebSocketConfig::default().read_buffer_size(16 * 1024).write_buffer_size(0)
}

/// The messages that wait to be sent. Any task may add to it.
#[derive(Default)]
pub struct NextBatch {
    state: Mutex<State>,
    begun: Notify,
}

#[derive(Default)]
struct State {
    bytes: Vec<u8>,
    /// The tasks that wait for room.
    waiting: Vec<Waker>,
    /// The link has ended, so messages are thrown away and nobody waits.
    ended: bool,
}

impl NextBatch {
    /// Adds a message even if there is no room. It is for tiny ones, of which a channel sends few.
    pub fn add(&self, message: &impl Serialize) {
        self.append(&mut self.state.lock(), message);
    }

    pub fn add_if_room(&self, message: &impl Serialize) -> bool {
        self.add_if_under(LINK_BATCH_BYTES, message)
    }

    pub fn add_if_under(&self, limit: usize, message: &impl Serialize) -> bool {
        let mut state = self.state.lock();
        let has_room = state.bytes.len() < limit;
        if has_room {
            self.append(&mut state, message);
        }
        has_room
    }

    pub async fn add_when_room(&self, message: &impl Serialize) {
        while !self.add_if_room(message) {
            poll_fn(|context| self.poll_room(context)).await;
        }
    }

    pub fn poll_room(&self, context: &mut Context) -> Poll<()> {
        let mut state = self.state.lock();
        if state.bytes.len() < LINK_BATCH_BYTES {
            return Poll::Ready(());
        }
        state.waiting.push(context.waker().clone());
        Poll::Pending
    }

    fn append(&self, state: &mut State, message: &impl Serialize) {
        if state.ended {
            return;
        }
        if state.bytes.is_empty() {
            self.begun.notify_one();
        }
        postcard::to_extend(message, &mut state.bytes).expect("a message is plain data");
    }

    fn take(&self) -> Vec<u8> {
        let mut state = self.state.lock();
        for task in state.waiting.drain(..) {
            task.wake();
        }
        std::mem::take(&mut state.bytes)
    }

    /// Call it when the link has ended, however that came about.
    pub fn end(&self) {
        self.state.lock().ended = true;
        self.take();
    }
}

/// Runs a link until it ends. `receive` deals with the first message in some bytes, and returns the rest.
pub async fn exchange(
    socket: Socket,
    outgoing: &NextBatch,
    stopping: &CancellationToken,
    receive: impl FnMut(&[u8]) -> Result<&[u8]>,
) -> Result<()> {
    let (sink, stream) = socket.split();
    tokio::select! {
        outcome = send_batches(sink, outgoing, stopping) => outcome,
        outcome = read_batches(stream, receive) => outcome,
    }
}

async fn send_batches(
    mut sink: SplitSink<Socket, Message>,
    outgoing: &NextBatch,
    stopping: &CancellationToken,
) -> Result<()> {
    let mut heartbeat = tokio::time::interval(NODE_HEARTBEAT);
    heartbeat.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    let mut stopped = std::pin::pin!(stopping.cancelled());
    loop {
        tokio::select! {
            // Other tasks that are ready to run add their messages first, so a busy node makes few writes.
            () = outgoing.begun.notified() => tokio::task::yield_now().await,
            // An empty batch shows that this node is alive.
            _ = heartbeat.tick() => {}
            () = &mut stopped => break,
        }
        sink.send(Message::binary(outgoing.take())).await?;
    }
    sink.send(Message::binary(outgoing.take())).await?;
    sink.close().await?;
    // The link ends when the other node has read all that, and hangs up.
    std::future::pending().await
}

async fn read_batches(mut stream: SplitStream<Socket>, mut receive: impl FnMut(&[u8]) -> Result<&[u8]>) -> Result<()> {
    loop {
        // A frozen node keeps its sockets open.
        let frame = timeout(NODE_LEASE, stream.next()).await.ok().context("the other node has fallen silent")?;
        let batch = match frame.transpose()? {
            Some(Message::Binary(batch)) => batch,
            Some(Message::Close(_)) | None => {
                // Reading on sends the answer to a close frame.
                _ = timeout(NODE_HEARTBEAT, stream.next()).await;
                return Ok(());
            }
            Some(_) => continue,
        };
        let mut rest = &batch[..];
        while !rest.is_empty() {
            rest = receive(rest)?;
            // A batch can hold thousands of writes, and ticks must not wait for them all.
            tokio::task::consume_budget().await;
        }
    }
}
