//! Accepting connections. `axum::serve` has no header timeout and no limit on connections, so this does its job.

use super::App;
use super::clients::Pass;
use crate::config::{KERNEL_SEND_BYTES, LISTEN_BACKLOG, MAX_REFUSALS};
use crate::error::Error;
use axum::http::Request;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use socket2::{Domain, Socket, Type};
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

/// Bounds the memory that one request's headers can take.
const MAX_HEADER_BYTES: usize = 32 * 1024;

/// One connection, as each of its requests sees it.
pub struct Arrival {
    pub from: IpAddr,
    pub pass: Result<Pass, Error>,
}

/// Connections inherit the options set here.
pub fn listen(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
    socket.set_reuse_address(cfg!(unix))?;
    socket.set_tcp_nodelay(true)?;
    socket.set_send_buffer_size(KERNEL_SEND_BYTES)?;
    #[cfg(target_os = "linux")]
    socket.set_tcp_user_timeout(Some(crate::config::KERNEL_STALL_TIMEOUT))?;
    socket.set_nonblocking(true)?;
    socket.bind(&address.into())?;
    socket.listen(LISTEN_BACKLOG)?;
    TcpListener::from_std(socket.into())
}

pub async fn serve(listener: TcpListener, app: Arc<App>) {
    let router = TowerToHyperService::new(app.router());
    let refusals = Arc::new(Semaphore::new(MAX_REFUSALS));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(app.config.limits.handshake).max_buf_size(MAX_HEADER_BYTES);
    loop {
        let (stream, from) = match listener.accept().await {
            Ok(accepted) => accepted,
            Err(error) => {
                tracing::warn!("cannot accept a connection: {error}");
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            }
        };
        let from = from.ip().to_canonical();
        let pass = app.clients.admit(app.clients.at(Some(from).filter(|&from| !app.is_proxy(from))));
        let Ok(refusal) = pass.is_err().then(|| refusals.clone().try_acquire_owned()).transpose() else { continue };
        let (arrival, router) = (Arc::new(Arrival { from, pass }), router.clone());
        let service = service_fn(move |mut request: Request<_>| {
            request.extensions_mut().insert(arrival.clone());
            router.call(request)
        });
        let connection = http.serve_connection(TokioIo::new(stream), service).with_upgrades();
        tokio::spawn(async move {
            _ = connection.await;
            drop(refusal);
        });
    }
}
