//! `GET /ws`: turning a request into a connection, and the set of those that are open.

mod connection;
mod daily;
mod greeting;
mod whereabouts;

use super::admission::Asker;
use super::stream::Stream;
use super::{Shared, handshake};
use crate::config::CLOSING_PATIENCE;
use crate::error::Error;
use crate::ids::PlayerId;
use crate::runtime::{Farewell, Hub, Outbox, Reader, Transport, spawn_in};
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use connection::Connection;
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;
use tokio::net::TcpStream;

/// The open connections, so that they can be closed when the server stops or their player is excluded.
#[derive(Default)]
pub struct Sockets {
    open: Mutex<foldhash::HashMap<usize, Open>>,
    /// Numbers them in the log.
    ever_opened: AtomicU64,
}

struct Open {
    outbox: Arc<Outbox>,
    /// Known after `hello`.
    player: Option<PlayerId>,
}

impl Sockets {
    pub fn count(&self) -> usize {
        self.open.lock().len()
    }

    fn put(&self, outbox: &Arc<Outbox>, player: Option<PlayerId>) {
        self.open.lock().insert(outbox.key(), Open { outbox: outbox.clone(), player });
    }

    fn remove(&self, outbox: &Arc<Outbox>) {
        self.open.lock().remove(&outbox.key());
    }

    /// Closes the connections of whoever is barred or erased, for as long as the server runs.
    pub async fn close_the_excluded(&self, hub: &Hub) {
        let mut changes = hub.exclusions.watch();
        while changes.changed().await.is_ok() {
            for open in self.open.lock().values() {
                match open.player {
                    Some(player) if hub.exclusions.is_barred(player) => open.outbox.close(Farewell::Barred),
                    Some(player) if hub.exclusions.is_erased(player) => open.outbox.close(Farewell::Erased),
                    _ => {}
                }
            }
        }
    }

    pub async fn close_all(&self) {
        let closing = async {
            // Again and again, since a handshake that was under way adds one more.
            while self.count() > 0 {
                for open in self.open.lock().values() {
                    open.outbox.close(Farewell::Restarting);
                }
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
        };
        _ = tokio::time::timeout(CLOSING_PATIENCE, closing).await;
    }
}

/// Not axum's `WebSocketUpgrade`, which hides the TCP stream that sessions write to directly.
pub async fn upgrade(
    State(app): Shared,
    Asker { account, arrival }: Asker,
    mut request: Request,
) -> Result<Response, Error> {
    let response = match handshake::accept(&request) {
        Ok(response) => response,
        Err(refusal) => return Ok(refusal.into_response()),
    };
    app.check_origin(&arrival, request.headers())?;
    // Only now is it known whose connection this is, if it came through a proxy.
    if let Ok(permit) = &arrival.permit
        && app.is_proxy(arrival.from)
    {
        permit.assign(account.clone())?;
    }
    let upgrade = hyper::upgrade::on(&mut request);
    tokio::spawn(async move {
        let Some((stream, unread)) = take_stream(upgrade).await else { return };
        let transport = Transport::new(stream, account);
        let outbox = transport.outbox.clone();
        let reader = Reader::new(transport, unread, app.hub.metrics.received.clone());
        let id = app.sockets.ever_opened.fetch_add(1, Relaxed);
        let span = tracing::debug_span!(parent: None, "connection", id, player = tracing::field::Empty);
        let mut connection = Connection::new(app, reader, outbox, arrival);
        // A task of its own, so that the handshake's state is not kept for the connection's life.
        spawn_in(span, async move { connection.run().await });
    });
    Ok(response)
}

/// Once hyper has sent the answer to an upgrade: the stream, and any bytes that it read past the request.
pub async fn take_stream(upgrade: OnUpgrade) -> Option<(TcpStream, Vec<u8>)> {
    let parts = upgrade.await.ok()?.downcast::<TokioIo<Stream>>().ok()?;
    let Stream(stream) = parts.io.into_inner();
    Some((stream, parts.read_buf.to_vec()))
}
