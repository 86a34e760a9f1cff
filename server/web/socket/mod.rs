//! `GET /ws`: the handshake, and the set of open sockets.

mod connection;
mod entering;
mod upstream;
mod visitor;

pub use entering::look_up;
pub use upstream::Upstream;

use super::listener::Arrival;
use super::{Shared, handshake};
use crate::accounts::Account;
use crate::config::{MAX_MESSAGE_BYTES, READ_BUFFER_BYTES};
use crate::error::Error;
use crate::runtime::{Farewell, Outbox, Transport};
use axum::Extension;
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use connection::Connection;
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::Duration;
use tokio::net::TcpStream;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};

/// How long a closing socket gets to take its last bytes.
const LINGER: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Sockets(Mutex<foldhash::HashMap<usize, Arc<Outbox>>>);

impl Sockets {
    pub fn count(&self) -> usize {
        self.0.lock().len()
    }

    pub async fn close_all(&self) {
        let closed = async {
            while self.count() > 0 {
                self.0.lock().values().for_each(|outbox| outbox.close(Farewell::Restarting));
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
        };
        _ = tokio::time::timeout(LINGER, closed).await;
    }
}

/// Not axum's `WebSocketUpgrade`, which hides the TCP stream that sessions write to directly.
pub async fn upgrade(
    State(app): Shared,
    Extension(arrival): Extension<Arc<Arrival>>,
    Extension(account): Extension<Account>,
    mut request: Request,
) -> Result<Response, Error> {
    let response = match handshake::accept(&request) {
        Ok(response) => response,
        Err(refusal) => return Ok(refusal.into_response()),
    };
    let headers = request.headers();
    app.check_origin(&arrival, headers)?;
    let forwarded = app.is_node(headers);
    // Only now is it known whose connection this is, if it came through a proxy or from a node.
    if let Ok(permit) = &arrival.permit
        && (forwarded || app.is_proxy(arrival.from))
    {
        permit.assign(account.clone())?;
    }
    let upgraded = hyper::upgrade::on(&mut request);
    tokio::spawn(async move {
        let Ok(Ok(parts)) = upgraded.await.map(|upgraded| upgraded.downcast::<TokioIo<TcpStream>>()) else { return };
        let config = WebSocketConfig::default().read_buffer_size(READ_BUFFER_BYTES).write_buffer_size(0);
        let config = config.max_message_size(Some(MAX_MESSAGE_BYTES)).max_frame_size(Some(MAX_MESSAGE_BYTES));
        let transport = Transport::new(parts.io.into_inner(), account.clone());
        let socket =
            WebSocketStream::from_partially_read(transport, parts.read_buf.to_vec(), Role::Server, Some(config)).await;
        // A task of its own, so that the handshake's state is not kept for the connection's life.
        tokio::spawn(Connection::new(app, socket, arrival, account, forwarded).run());
    });
    Ok(response)
}
