//! Accepting connections. `axum::serve` has no header timeout and no limit on connections, so this does its job.

use super::App;
use super::admission::answer;
use super::stream::Stream;
use crate::accounts::{Account, Permit};
use crate::config::{KERNEL_SEND_BYTES, LISTEN_BACKLOG, MAX_REFUSALS, REFUSAL_PATIENCE};
use crate::error::Error;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use socket2::{Domain, Socket, Type};
use std::future::poll_fn;
use std::io::ErrorKind;
use std::net::{IpAddr, SocketAddr};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::Poll;
use std::time::Duration;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;

/// Bounds the memory that one request's headers can take.
const MAX_HEADER_BYTES: usize = 32 * 1024;
/// A rush of connections is let in this many at a time, with everyone's ticks in between.
const ACCEPTS_PER_PASS: u64 = 8;

/// One connection, as each of its requests sees it.
pub struct Arrival {
    pub from: IpAddr,
    /// A proxy has no limits of its own: each request through it is charged to the address that it reports.
    pub account: Account,
    /// Or why the connection is turned away.
    pub permit: Result<Permit, Error>,
    /// Its answer may not wait in memory: the connection ends unless the kernel takes all of it at once.
    pub must_not_wait: AtomicBool,
}

/// Connections inherit the options set here.
pub fn listen(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
    if address.is_ipv6() {
        // Otherwise `[::]` takes no IPv4 on Windows.
        socket.set_only_v6(false)?;
    }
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
    // With vectored writes hyper copies no body into a buffer of its own, where it could not be counted.
    http.writev(true);
    http.max_buf_size(MAX_HEADER_BYTES);
    http.timer(TokioTimer::new()).header_read_timeout(app.config.limits.handshake);
    for accepted in 1..=u64::MAX {
        if accepted.is_multiple_of(ACCEPTS_PER_PASS) {
            tokio::task::yield_now().await;
        }
        let (stream, from) = accept(&listener).await;
        let account = if app.is_proxy(from) { Account::default() } else { app.accounts.open(from) };
        let permit = app.accounts.admit(account.clone());
        let arrival = Arc::new(Arrival { from, account, permit, must_not_wait: AtomicBool::new(false) });
        let service = service_fn({
            let (app, router, arrival) = (app.clone(), router.clone(), arrival.clone());
            move |request| answer(app.clone(), router.clone(), arrival.clone(), request)
        });
        let connection = http.serve_connection(TokioIo::new(Stream(stream)), service).with_upgrades();
        if arrival.permit.is_ok() {
            tokio::spawn(run(Box::pin(connection), arrival));
        } else if let Ok(refusal) = refusals.clone().try_acquire_owned() {
            tokio::spawn(async move {
                _ = tokio::time::timeout(REFUSAL_PATIENCE, connection).await;
                drop(refusal);
            });
        }
    }
}

async fn accept(listener: &TcpListener) -> (TcpStream, IpAddr) {
    loop {
        match listener.accept().await {
            Ok((stream, from)) => return (stream, from.ip().to_canonical()),
            // This is how macOS and Windows report someone who gave up waiting.
            Err(error) if matches!(error.kind(), ErrorKind::ConnectionAborted | ErrorKind::ConnectionReset) => {}
            Err(error) => {
                tracing::warn!("cannot accept a connection: {error}");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

/// Serves the connection until it ends, or stalls on an answer that may not wait.
fn run(mut connection: Pin<Box<impl Future>>, arrival: Arc<Arrival>) -> impl Future<Output = ()> {
    poll_fn(move |context| {
        let ended = connection.as_mut().poll(context).is_ready();
        if ended || arrival.must_not_wait.load(Relaxed) { Poll::Ready(()) } else { Poll::Pending }
    })
}
