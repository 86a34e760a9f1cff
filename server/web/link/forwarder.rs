//! The forwarder's end of a link: it connects to the owner, and hands what comes back to each channel's connection.

use super::batches::{self, NextBatch, Socket};
use super::fanout::Fanout;
use super::messages::{Answer, ChannelId, ToForwarder, ToOwner, VERSION, VERSION_HEADER};
use crate::config::{LINK_CONNECT_PATIENCE, LINK_RETRY_GAP};
use crate::error::{Error, ErrorCode};
use crate::runtime::{Farewell, Outbox};
use crate::web::App;
use crate::web::session_handle::Failure;
use crate::web::trust::NODE_HEADER;
use anyhow::{Context, Result, anyhow};
use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::Duration;
use tokio::net::TcpStream;
use tokio::sync::{Notify, oneshot};
use tokio::time::{sleep, timeout};
use tokio_tungstenite::client_async_with_config;
use tokio_tungstenite::tungstenite::{self, ClientRequestBuilder};
use tracing::Instrument;

/// How often connections that have fallen behind are looked at again.
const CATCH_UP_CHECK: Duration = Duration::from_millis(50);

type Answered = oneshot::Sender<Result<Answer, Failure>>;

/// It can be used at once: messages wait in the batch while its task connects.
#[derive(Default)]
pub struct Link {
    pub outgoing: NextBatch,
    channels: Mutex<Channels>,
    /// Whoever needs both locks takes this one first.
    fanout: Mutex<Fanout>,
    slices_left: Notify,
}

#[derive(Default)]
struct Channels {
    last_id: ChannelId,
    /// Where output goes, for the channels whose connection has entered.
    outboxes: HashMap<ChannelId, Arc<Outbox>>,
    /// Those that wait for an answer. A channel asks one thing at a time.
    asking: HashMap<ChannelId, Answered>,
    /// Those whose connection the owner believes to be behind in reading.
    behind: HashSet<ChannelId>,
    /// Once the link has ended, the answer to everything.
    ended: Option<Failure>,
}

impl Link {
    /// The link to the node at this address. Addresses come from the store, never from a connection.
    pub fn to(app: &Arc<App>, node: String) -> Arc<Link> {
        let mut links = app.links.to_owners.lock();
        if let Some(link) = links.get(&node) {
            return link.clone();
        }
        let link = Arc::new(Link::default());
        links.insert(node.clone(), link.clone());
        let span = tracing::info_span!(parent: None, "link", to = node);
        app.links.tasks.spawn(link.clone().run(app.clone(), node).instrument(span));
        link
    }

    pub fn new_channel(&self) -> ChannelId {
        let mut channels = self.channels.lock();
        channels.last_id += 1;
        channels.last_id
    }

    /// From now on the channel's output goes to this outbox, which is closed if the link ends.
    pub fn deliver_to(&self, channel: ChannelId, outbox: Arc<Outbox>) {
        self.channels.lock().outboxes.insert(channel, outbox);
    }

    /// Sends a message that the owner answers.
    pub async fn ask(&self, channel: ChannelId, message: &ToOwner) -> Result<Answer, Failure> {
        let (answered, answer) = oneshot::channel();
        {
            let mut channels = self.channels.lock();
            if let Some(failure) = &channels.ended {
                return Err(failure.clone());
            }
            channels.asking.insert(channel, answered);
        }
        self.outgoing.add_when_room(message).await;
        answer.await.unwrap_or(Err(Failure::Gone))
    }

    pub fn close_channel(&self, channel: ChannelId) {
        let mut fanout = self.fanout.lock();
        fanout.remove(channel);
        let mut channels = self.channels.lock();
        channels.outboxes.remove(&channel);
        channels.asking.remove(&channel);
        channels.behind.remove(&channel);
        self.outgoing.add(&ToOwner::Close { channel });
    }

    async fn run(self: Arc<Link>, app: Arc<App>, node: String) {
        match connect(&app, &node).await {
            Ok(socket) => {
                tracing::debug!("opened");
                match self.serve(&app, &node, socket).await {
                    Ok(()) => tracing::debug!("closed"),
                    Err(error) => tracing::warn!("lost the link to a node: {error}"),
                }
                app.links.to_owners.lock().remove(&node);
                self.end(Failure::Gone);
            }
            Err(error) => {
                tracing::warn!("cannot link to a node: {error}");
                let cause = "the session's node cannot be reached just now; try again";
                self.end(ErrorCode::Unavailable.because(cause).into());
                // Meanwhile everyone gets the same refusal, without another attempt and another warning.
                sleep(LINK_RETRY_GAP).await;
                app.links.to_owners.lock().remove(&node);
            }
        }
    }

    async fn serve(&self, app: &App, node: &str, socket: Socket) -> Result<()> {
        let exchange = batches::exchange(socket, &self.outgoing, &app.links.stopping, |bytes| {
            let (message, rest) = postcard::take_from_bytes(bytes)?;
            self.receive(message);
            Ok(rest)
        });
        tokio::select! {
            outcome = exchange => outcome,
            () = heartbeat_lapses(app, node) => Err(anyhow!("its heartbeat in the store has lapsed")),
            never = self.report_catching_up() => match never {},
            never = self.write_slices() => match never {},
        }
    }

    /// Nothing here waits: an outbox keeps what a slow reader will not take, or closes that one connection.
    fn receive(&self, message: ToForwarder) {
        match message {
            ToForwarder::Output { channel, frames } => {
                let Some(outbox) = self.outbox_of(channel) else { return };
                outbox.flush(frames);
                if outbox.is_behind() && self.channels.lock().behind.insert(channel) {
                    self.outgoing.add(&ToOwner::Behind { channel, behind: true });
                }
            }
            ToForwarder::Feed { branch, frames } => {
                if self.fanout.lock().feed(branch, frames) {
                    self.slices_left.notify_one();
                }
            }
            ToForwarder::SetBranch { channel, branch } => {
                let mut fanout = self.fanout.lock();
                fanout.remove(channel);
                if let (Some(branch), Some(outbox)) = (branch, self.outbox_of(channel)) {
                    fanout.add(channel, outbox, branch);
                }
            }
            ToForwarder::Answer { channel, answer } => {
                if let Some(answered) = self.channels.lock().asking.remove(&channel) {
                    _ = answered.send(answer);
                }
            }
            ToForwarder::Close { channel, farewell } => {
                let mut channels = self.channels.lock();
                if let Some(outbox) = channels.outboxes.remove(&channel) {
                    outbox.close(farewell);
                }
            }
        }
    }

    fn outbox_of(&self, channel: ChannelId) -> Option<Arc<Outbox>> {
        self.channels.lock().outboxes.get(&channel).cloned()
    }

    /// Finishes the sweeps of large branches. Between slices the link is read, so that players are not kept waiting.
    async fn write_slices(&self) -> ! {
        loop {
            self.slices_left.notified().await;
            while self.fanout.lock().write_slices() {
                tokio::task::yield_now().await;
            }
        }
    }

    async fn report_catching_up(&self) -> ! {
        loop {
            sleep(CATCH_UP_CHECK).await;
            let channels = &mut *self.channels.lock();
            let is_behind =
                |channel: &ChannelId| channels.outboxes.get(channel).is_some_and(|outbox| outbox.is_behind());
            for channel in channels.behind.extract_if(|channel| !is_behind(channel)) {
                self.outgoing.add(&ToOwner::Behind { channel, behind: false });
            }
        }
    }

    /// Every connection that had entered is told to come again, and finds its session wherever that is by then.
    fn end(&self, failure: Failure) {
        self.outgoing.end();
        self.fanout.lock().disperse();
        let mut channels = self.channels.lock();
        for (_, outbox) in channels.outboxes.drain() {
            outbox.close(Farewell::NodeLost);
        }
        for (_, answered) in channels.asking.drain() {
            _ = answered.send(Err(failure.clone()));
        }
        channels.ended = Some(failure);
    }
}

async fn connect(app: &App, node: &str) -> Result<Socket> {
    let request = ClientRequestBuilder::new(format!("ws://{node}/link").parse()?)
        .with_header(NODE_HEADER, app.hub.store.node_secret().unwrap_or_default())
        .with_header(VERSION_HEADER, VERSION);
    let connecting = async {
        let stream = TcpStream::connect(node).await?;
        stream.set_nodelay(true)?;
        client_async_with_config(request, stream, Some(batches::socket_config())).await
    };
    match timeout(LINK_CONNECT_PATIENCE, connecting).await.ok().context("it does not answer")? {
        Ok((socket, _)) => Ok(socket),
        Err(tungstenite::Error::Http(response)) => {
            let body = response.body().as_deref().unwrap_or_default();
            let cause = serde_json::from_slice::<Error>(body).map_or(response.status().to_string(), |why| why.message);
            Err(anyhow!("it refused: {cause}"))
        }
        Err(error) => Err(error.into()),
    }
}

/// A node that cannot reach the store loses its sessions, even though its link still works.
async fn heartbeat_lapses(app: &App, node: &str) {
    let is_listed = |nodes: &Vec<String>| nodes.iter().any(|listed| listed == node);
    let mut nodes = app.hub.nodes.subscribe();
    // A node that has just started may not be in our list yet.
    _ = nodes.wait_for(is_listed).await;
    _ = nodes.wait_for(|nodes| !is_listed(nodes)).await;
}
