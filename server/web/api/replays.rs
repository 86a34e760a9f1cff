//! `GET /replays/{id}`, and the smaller answers that come from one stored round.

use super::players::asker;
use super::streaming::{CHUNK_BYTES, Meter};
use crate::accounts::{Account, Cost};
use crate::config::MAX_ROUND_EVENTS;
use crate::engine::{MAX_SEATS, Seat};
use crate::error::{Error, ErrorCode};
use crate::ids::RoundId;
use crate::runtime::Hub;
use crate::session::Replay;
use crate::web::replay_lookup::{self, FoundReplay, damaged};
use crate::web::request::{self, Segments};
use crate::web::{Shared, reply};
use anyhow::Result;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, Uri, header};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Deserialize;
use std::time::{Duration, Instant};

/// It is rebuilt a chunk at a time as it is read, so that a long one delays nobody.
pub async fn replay(
    State(app): Shared,
    account: Account,
    Segments(id): Segments<RoundId>,
    headers: HeaderMap,
) -> Result<Response, Error> {
    let FoundReplay { replay, meter } = replay_lookup::find(&app.hub, &account, id, asker(&app, &headers)).await?;
    let teller = Teller { replay, meter, telling: Telling::NotBegun };
    let chunks = futures_util::stream::try_unfold(teller, async |mut teller| {
        let chunk = teller.next_chunk().await?;
        anyhow::Ok(chunk.map(|chunk| (chunk, teller)))
    });
    Ok(([(header::CONTENT_TYPE, "application/json")], Body::from_stream(chunks)).into_response())
}

#[derive(Deserialize, JsonSchema)]
pub struct MomentAsked {
    /// After so many moves or ticks; 0 unless given.
    #[schemars(with = "Option<u32>")]
    at: Option<String>,
    /// As the player in this seat got it, and not a spectator.
    #[schemars(with = "Option<Seat>")]
    seat: Option<String>,
}

pub async fn moment(
    State(app): Shared,
    account: Account,
    Segments(id): Segments<RoundId>,
    uri: Uri,
    headers: HeaderMap,
) -> Result<Response, Error> {
    let asked: MomentAsked = request::query(&uri)?;
    let step = request::number("at", &asked.at, 0..=MAX_ROUND_EVENTS as usize)?.unwrap_or(0) as u64;
    let seat = request::number("seat", &asked.seat, 0..=MAX_SEATS - 1)?.map(|seat| seat as Seat);
    let found = replay_lookup::find(&app.hub, &account, id, asker(&app, &headers)).await?;
    let Some(snapshot) = rebuild(&app.hub, found, account, move |replay| replay.moment(step, seat)).await? else {
        return Err(ErrorCode::NotFound.because(format!("this round ended before move or tick {step}")));
    };
    Ok(reply::Document::new("application/json", snapshot.into()).answer(&headers))
}

pub async fn progress(
    State(app): Shared,
    account: Account,
    Segments(id): Segments<RoundId>,
    headers: HeaderMap,
) -> Result<Response, Error> {
    let found = replay_lookup::find(&app.hub, &account, id, asker(&app, &headers)).await?;
    if !found.replay.header().solo {
        return Err(Error::bad_request("progress is for a solo round; several played this one"));
    }
    let progress = rebuild(&app.hub, found, account, Replay::progress).await?;
    Ok(reply::json(&headers, &progress))
}

/// Runs `work`, which plays the log, away from the ticks and at the account's cost.
async fn rebuild<T: Send + 'static>(
    hub: &Hub,
    found: FoundReplay,
    account: Account,
    work: impl FnOnce(Replay) -> Result<T> + Send + 'static,
) -> Result<T, Error> {
    // One at a time, or many requests made at once would all find the account out of debt.
    let turn = hub.read_turns.wait(&account).await?;
    account.expect_no_debt(Cost::Work(Duration::ZERO))?;
    let charged_work = move || {
        let began = Instant::now();
        let outcome = work(found.replay);
        account.charge(Cost::Work(began.elapsed()));
        drop((found.meter, turn));
        outcome
    };
    let outcome = tokio::task::spawn_blocking(charged_work).await.map_err(|panic| damaged(panic.into()))?;
    outcome.map_err(damaged)
}

struct Teller {
    replay: Replay,
    meter: Meter,
    telling: Telling,
}

#[derive(PartialEq)]
enum Telling {
    NotBegun,
    Begun,
    Ended,
}

impl Teller {
    async fn next_chunk(&mut self) -> Result<Option<String>> {
        let mut chunk = String::new();
        let mut separator = ",";
        match self.telling {
            Telling::NotBegun => {
                chunk.push_str(r#"{"messages":["#);
                separator = "";
                self.telling = Telling::Begun;
            }
            Telling::Begun => self.meter.give_way().await,
            Telling::Ended => return Ok(None),
        }
        while chunk.len() < CHUNK_BYTES {
            let Some(messages) = self.replay.step()? else {
                chunk.push_str("]}");
                self.telling = Telling::Ended;
                break;
            };
            for message in messages {
                chunk.push_str(separator);
                chunk.push_str(&message);
                separator = ",";
            }
        }
        Ok(Some(chunk))
    }
}
