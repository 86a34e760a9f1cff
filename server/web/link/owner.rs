//! The owner's end of a link: `GET /link`, and handing each channel's requests to its task.

use super::batches::{self, NextBatch, Socket};
use super::forwarded::ForwardedConnection;
use super::messages::{Answer, ChannelId, Request, ToForwarder, ToOwner, VERSION, VERSION_HEADER, WINDOW};
use crate::accounts::Account;
use crate::config::LINK_BATCH_BYTES;
use crate::error::{Error, ErrorCode};
use crate::runtime::{Outbox, spawn_in};
use crate::web::admission::Asker;
use crate::web::socket::take_stream;
use crate::web::{App, Shared, handshake, trust};
use crate::words::quote;
use anyhow::{Result, ensure};
use axum::extract::{self, State};
use axum::response::{IntoResponse, Response};
use foldhash::HashMap;
use futures_channel::mpsc;
use socket2::SockRef;
use std::sync::Arc;
use tokio_tungstenite::tungstenite::protocol::Role;
use tracing::Instrument;

pub async fn accept(
    State(app): Shared,
    Asker { arrival, .. }: Asker,
    mut request: extract::Request,
) -> Result<Response, Error> {
    if !app.is_node(request.headers()) {
        return Err(ErrorCode::Forbidden.because("this route is only for nodes that share this server's store"));
    }
    let theirs = trust::text(request.headers(), VERSION_HEADER).unwrap_or_default();
    if theirs != VERSION {
        return Err(Error::bad_request(format!(
            "this node speaks link version {VERSION}, not {}; run the same gridcade on every node",
            quote(theirs)
        )));
    }
    let response = match handshake::accept(&request) {
        Ok(response) => response,
        Err(refusal) => return Ok(refusal.into_response()),
    };
    let span = tracing::info_span!(parent: None, "link", from = %arrival.from);
    let upgrade = hyper::upgrade::on(&mut request);
    let tasks = app.links.tasks.clone();
    let link = async move {
        let Some((stream, unread)) = take_stream(upgrade).await else { return };
        // The listener's small buffer is meant for one connection's output.
        _ = SockRef::from(&stream).set_send_buffer_size(LINK_BATCH_BYTES);
        let socket = Socket::from_partially_read(stream, unread, Role::Server, Some(batches::socket_config())).await;
        serve(app, socket).await;
        // The link counts as a connection until here.
        drop(arrival);
    };
    tasks.spawn(link.instrument(span));
    Ok(response)
}

async fn serve(app: Arc<App>, socket: Socket) {
    tracing::debug!("opened");
    let outgoing = Arc::new(NextBatch::default());
    let mut channels = Channels { app: app.clone(), outgoing: outgoing.clone(), open: HashMap::default() };
    let exchange = batches::exchange(socket, &outgoing, &app.links.stopping, |bytes| {
        let (message, rest) = postcard::take_from_bytes(bytes)?;
        channels.receive(message)?;
        Ok(rest)
    });
    match exchange.await {
        Ok(()) => tracing::debug!("closed"),
        Err(error) => tracing::warn!("lost the link from a node: {error}"),
    }
    outgoing.end();
}

struct Channels {
    app: Arc<App>,
    outgoing: Arc<NextBatch>,
    open: HashMap<ChannelId, OpenChannel>,
}

/// When this is dropped, the channel's task finishes its requests and drops out of its session.
struct OpenChannel {
    requests: mpsc::Sender<Request>,
    outbox: Arc<Outbox>,
}

impl Channels {
    /// Nothing here waits, so a busy session holds up only its own channels.
    fn receive(&mut self, message: ToOwner) -> Result<()> {
        match message {
            ToOwner::Open { channel, code, address } => {
                let account = address.map_or_else(Account::default, |address| self.app.accounts.open(address));
                let connection = ForwardedConnection::new(self.app.clone(), self.outgoing.clone(), channel, account);
                let (requests, queue) = mpsc::channel(WINDOW);
                self.open.insert(channel, OpenChannel { requests, outbox: connection.outbox.clone() });
                spawn_in(
                    tracing::debug_span!("channel", id = channel),
                    async move { connection.run(code, queue).await },
                );
            }
            ToOwner::Request { channel, request } => {
                if let Some(open) = self.open.get_mut(&channel)
                    && let Err(refusal) = open.requests.try_send(request)
                {
                    ensure!(!refusal.is_full(), "it sent more requests than a channel's window holds");
                }
            }
            ToOwner::Behind { channel, behind } => {
                if let Some(open) = self.open.get(&channel) {
                    open.outbox.set_behind_elsewhere(behind);
                }
            }
            ToOwner::Close { channel } => _ = self.open.remove(&channel),
            ToOwner::Describe { channel, wanted } => {
                let app = self.app.clone();
                let outgoing = self.outgoing.clone();
                tokio::spawn(async move {
                    let json = serde_json::to_string(&app.overview(&wanted).await).expect("an overview is plain data");
                    outgoing.add_when_room(&ToForwarder::Answer { channel, answer: Ok(Answer::Overview(json)) }).await;
                });
            }
        }
        Ok(())
    }
}
