//! What every HTTP request goes through: who is asking, whether they may, and what the answer has cost.
//! As axum middleware this would take several more allocations a request.

use super::App;
use super::listener::Arrival;
use crate::accounts::{Account, Cost, Unread};
use crate::config::{KERNEL_SEND_BYTES, OWN_UNREAD_BYTES, REQUEST_BRAKE, REQUEST_WORK};
use crate::error::{Error, ErrorCode};
use axum::Router;
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderValue, Request, header};
use axum::response::{IntoResponse, Response};
use hyper::body::Incoming;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};
use tower_service::Service;

/// Who made a request. A handler can take this, or only the account.
#[derive(Clone)]
pub struct Asker {
    pub account: Account,
    pub arrival: Arc<Arrival>,
}

impl Asker {
    pub fn of(request: &Parts) -> &Asker {
        request.extensions.get().expect("every request is admitted first")
    }
}

impl<S: Sync> FromRequestParts<S> for Asker {
    type Rejection = !;
    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Asker, !> {
        Ok(Asker::of(request).clone())
    }
}

impl<S: Sync> FromRequestParts<S> for Account {
    type Rejection = !;
    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Account, !> {
        Ok(Asker::of(request).account.clone())
    }
}

pub async fn answer(
    app: Arc<App>,
    router: Router,
    arrival: Arc<Arrival>,
    request: Request<Incoming>,
) -> Result<Response, !> {
    let mut response = admit(&app, router, &arrival, request).await.unwrap_or_else(Error::into_response);
    if let Some(code) = response.extensions().get::<ErrorCode>() {
        app.hub.metrics.refuse(code.word());
    }
    if arrival.permit.is_err() {
        response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    response.headers_mut().insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    Ok(response)
}

async fn admit(
    app: &App,
    mut router: Router,
    arrival: &Arc<Arrival>,
    mut request: Request<Incoming>,
) -> Result<Response, Error> {
    let path = request.uri().path();
    if let Err(refusal) = &arrival.permit
        && path != "/healthz"
    {
        return Err(refusal.clone());
    }
    // A flood of requests must not get a sound server restarted, or keep the flooder's neighbours from playing.
    let essential = path == "/healthz" || path == "/ws";
    let account = app.account_of(arrival, request.headers());
    if let Err(refusal) = account.spend(Cost::Requests(1)) {
        Box::pin(tokio::time::sleep(REQUEST_BRAKE)).await;
        if !essential {
            return Err(refusal);
        }
    }
    if !essential && account.is_resting() {
        Box::pin(account.take_turn()).await;
    }
    request.extensions_mut().insert(Asker { account: account.clone(), arrival: arrival.clone() });
    let (Ok(response), work) = timed(router.call(request)).await;
    if work > REQUEST_WORK {
        account.charge(Cost::Requests(work.div_duration_f32(REQUEST_WORK) as usize));
        account.rest_after(work);
    }
    match response.body().size_hint().exact() {
        Some(bytes) if bytes > OWN_UNREAD_BYTES as u64 => Box::pin(hold(response, account, arrival)).await,
        _ => Ok(response),
    }
}

/// Also returns how long the future ran, leaving out its waits.
async fn timed<T>(future: impl Future<Output = T>) -> (T, Duration) {
    let mut future = pin!(future);
    let mut work = Duration::ZERO;
    let output = poll_fn(|context| {
        let began = Instant::now();
        let poll = future.as_mut().poll(context);
        work += began.elapsed();
        poll
    })
    .await;
    (output, work)
}

/// Counts a large answer as unread output until the last of it has been written.
async fn hold(response: Response, account: Account, arrival: &Arc<Arrival>) -> Result<Response, Error> {
    let (head, body) = response.into_parts();
    let bytes = axum::body::to_bytes(body, usize::MAX).await.expect("a body of known size is in memory");
    account.spend(Cost::Sent(bytes.len()))?;
    // A body that is kept for everyone, such as a file of the page, takes no more memory for being unread.
    if !bytes.is_unique() {
        return Ok(Response::from_parts(head, bytes.into()));
    }
    let mut unread = Unread::new(account);
    if unread.is_scarce() {
        if bytes.len() > KERNEL_SEND_BYTES {
            return Err(unread.refusal());
        }
        arrival.must_not_wait.store(true, Relaxed);
    }
    unread.set(bytes.len());
    let held = Held { bytes, _unread: unread, arrival: arrival.clone() };
    Ok(Response::from_parts(head, Body::from(Bytes::from_owner(held))))
}

/// An answer's body, which hyper drops once it is written.
struct Held {
    bytes: Bytes,
    _unread: Unread,
    arrival: Arc<Arrival>,
}

impl AsRef<[u8]> for Held {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.arrival.must_not_wait.store(false, Relaxed);
    }
}
