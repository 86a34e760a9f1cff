//! Accepting connections. `axum::serve` has no header timeout and no limit on connections, so this does its job.

use super::App;
use crate::accounts::{Account, Cost, Permit};
use crate::config::{KERNEL_SEND_BYTES, LISTEN_BACKLOG, MAX_REFUSALS};
use crate::error::{Error, ErrorCode};
use axum::Router;
use axum::http::{HeaderValue, Request, header};
use axum::response::{IntoResponse, Response};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use socket2::{Domain, Socket, Type};
use std::convert::Infallible;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tower_service::Service;

/// Bounds the memory that one request's headers can take.
const MAX_HEADER_BYTES: usize = 32 * 1024;

/// One connection, as each of its requests sees it.
pub struct Arrival {
    pub from: IpAddr,
    /// A proxy has no limits of its own: each request through it is charged to the address that it reports.
    pub account: Account,
    pub permit: Result<Permit, Error>,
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
    let router = app.router();
    let refusals = Arc::new(Semaphore::new(MAX_REFUSALS));
    let mut http = http1::Builder::new();
    // One buffer and a plain write are cheaper than a vectored one for answers this small.
    http.writev(false)
        .timer(TokioTimer::new())
        .header_read_timeout(app.config.limits.handshake)
        .max_buf_size(MAX_HEADER_BYTES);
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
        let account = if app.is_proxy(from) { Account::default() } else { app.accounts.open(from) };
        let permit = app.accounts.admit(account.clone());
        let Ok(refusal) = permit.is_err().then(|| refusals.clone().try_acquire_owned()).transpose() else { continue };
        let (app, router, arrival) = (app.clone(), router.clone(), Arc::new(Arrival { from, account, permit }));
        let service = service_fn(move |request| answer(app.clone(), router.clone(), arrival.clone(), request));
        let connection = http.serve_connection(TokioIo::new(stream), service).with_upgrades();
        tokio::spawn(async move {
            _ = connection.await;
            drop(refusal);
        });
    }
}

/// Works out who is asking and whether they may, and then routes the request. As axum middleware this would cost
/// several more allocations a request.
async fn answer(
    app: Arc<App>,
    mut router: Router,
    arrival: Arc<Arrival>,
    mut request: Request<Incoming>,
) -> Result<Response, Infallible> {
    let turned_away = arrival.permit.is_err();
    let admitted = arrival.permit.as_ref().map_err(Error::clone).and_then(|_| {
        let account = app.account_of(&arrival, request.headers());
        account.spend(Cost::Requests(1)).map(|()| account)
    });
    let mut response = match admitted {
        Ok(account) => {
            request.extensions_mut().insert(account);
            request.extensions_mut().insert(arrival);
            router.call(request).await?
        }
        Err(error) => error.into_response(),
    };
    if let Some(code) = response.extensions().get::<ErrorCode>() {
        app.hub.metrics.refuse(code.word());
    }
    if turned_away {
        response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    response.headers_mut().insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    Ok(response)
}
