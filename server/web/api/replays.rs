//! `GET /replays/{id}`, rebuilt a chunk at a time as it is read, so that a long one delays nobody.

use super::streaming::{CHUNK_BYTES, Meter};
use crate::accounts::{Account, Cost};
use crate::error::{Error, ErrorCode};
use crate::ids::{PlayerId, RoundId};
use crate::names::Aliases;
use crate::people::Person;
use crate::runtime::unavailable;
use crate::session::Replay;
use crate::store::Lane;
use crate::web::Shared;
use crate::web::request::Segments;
use anyhow::Result;
use axum::Extension;
use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};

pub async fn replay(
    State(app): Shared,
    Extension(account): Extension<Account>,
    Segments(id): Segments<RoundId>,
) -> Result<Response, Error> {
    let hub = &app.hub;
    let missing = || ErrorCode::NotFound.because("no replay has this id");
    let turn = hub.read_turns.wait(&account).await?;
    let bytes = hub.store.replay_bytes(id).await.map_err(unavailable)?.ok_or_else(missing)?;
    let meter = Meter::holding(account.clone(), bytes)?;
    account.spend(Cost::Read(bytes))?;
    let log = hub.store.replay(id).await.map_err(unavailable)?.ok_or_else(missing)?;
    let (mut replay, players) = open(log).await.map_err(|error| {
        tracing::debug!(replay = %id, "a replay cannot be read: {error:#}");
        ErrorCode::NotFound.because("this replay is damaged")
    })?;
    let removed = match replay.header().party {
        Some(party) => hub.store.removed(party, &players).await.map_err(unavailable)?,
        None => Vec::new(),
    };
    // Those whom the party's host or the operator has removed are not named.
    let is_shown = |player: &PlayerId| !removed.contains(player) && !hub.scores().is_removed(*player);
    let shown: Vec<PlayerId> = players.into_iter().filter(is_shown).collect();
    replay.disqualify(removed);
    if replay.header().solo && shown.is_empty() {
        return Err(missing());
    }
    let aliases = match replay.header().party {
        Some(party) => hub.store.aliases(party).await.map_err(unavailable)?,
        None => Aliases::default(),
    };
    let (aliased, named): (Vec<PlayerId>, Vec<PlayerId>) = shown.into_iter().partition(|&id| aliases.covers(id));
    let mut people = hub.read_people(Lane::Browsing, &named).await.map_err(unavailable)?;
    people.extend(aliased.into_iter().map(Person::guest));
    replay.show(people);
    drop(turn);

    let teller = Teller { replay, meter, progress: Progress::NotBegun };
    let chunks = futures_util::stream::try_unfold(teller, async |mut teller| {
        let chunk = teller.next_chunk().await?;
        anyhow::Ok(chunk.map(|chunk| (chunk, teller)))
    });
    Ok(([(header::CONTENT_TYPE, "application/json")], Body::from_stream(chunks)).into_response())
}

/// The replay and its players. Finding them in a long log takes milliseconds, which the ticks must not wait for.
async fn open(log: Vec<u8>) -> Result<(Replay, Vec<PlayerId>)> {
    let open = move || {
        let replay = Replay::open(log)?;
        let players = replay.players()?;
        Ok((replay, players))
    };
    tokio::task::spawn_blocking(open).await?
}

struct Teller {
    replay: Replay,
    meter: Meter,
    progress: Progress,
}

#[derive(PartialEq)]
enum Progress {
    NotBegun,
    Telling,
    Ended,
}

impl Teller {
    async fn next_chunk(&mut self) -> Result<Option<String>> {
        let mut chunk = String::new();
        let mut separator = ",";
        match self.progress {
            Progress::NotBegun => {
                chunk.push_str(r#"{"messages":["#);
                separator = "";
                self.progress = Progress::Telling;
            }
            Progress::Telling => self.meter.give_way().await,
            Progress::Ended => return Ok(None),
        }
        while chunk.len() < CHUNK_BYTES {
            let Some(messages) = self.replay.step()? else {
                chunk.push_str("]}");
                self.progress = Progress::Ended;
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
