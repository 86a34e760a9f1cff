//! `GET /sessions/{code}/rounds`: a party's finished rounds. They are read from the store, so the session keeps none.

use super::players::ROW_BYTES;
use super::streaming::{CHUNK_BYTES, Meter};
use crate::accounts::{Account, Cost};
use crate::config::MAX_PAGE;
use crate::engine::{Level, Seat};
use crate::error::Error;
use crate::ids::{PartyId, PlayerId, RoundId};
use crate::names::Name;
use crate::protocol::Moment;
use crate::runtime::{Hub, unavailable};
use crate::store::{Page, SeatRecord, Summary};
use crate::web::cast::{self, Cast};
use crate::web::request::{self, Format, MAX_OFFSET, Segments};
use crate::web::session_handle::{Failure, SessionHandle};
use crate::web::spreadsheet::{self, cell, id_cell, kind_cell};
use crate::web::{Shared, reply};
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use futures_util::{StreamExt, stream};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;
use std::ops::Not;
use std::sync::Arc;

const USUAL_ROUNDS: usize = 50;
/// How many rounds a spreadsheet reads from the store at a time.
const CHUNK_ROUNDS: usize = 50;

#[derive(Deserialize, JsonSchema)]
pub struct Asked {
    /// 50 unless given, and in CSV every round.
    #[schemars(with = "Option<u32>", range(min = 1, max = MAX_PAGE))]
    limit: Option<String>,
    #[schemars(with = "Option<u32>", range(max = MAX_OFFSET))]
    offset: Option<String>,
    format: Option<Format>,
}

#[derive(Serialize, JsonSchema)]
pub struct Rounds {
    /// How many there are on all pages.
    total: usize,
    rounds: Vec<PlayedRound>,
}

#[derive(Serialize, JsonSchema)]
struct PlayedRound {
    /// Its position in the list, from 1.
    round: usize,
    game: SmolStr,
    mode: SmolStr,
    at: Moment,
    replay: RoundId,
    /// The best first.
    places: Vec<RoundPlace>,
}

#[derive(Serialize, JsonSchema)]
struct RoundPlace {
    place: usize,
    id: PlayerId,
    name: Name,
    seat: Seat,
    score: u64,
    missed: u32,
    #[serde(default, skip_serializing_if = "Not::not")]
    bot: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    opponent: Option<Level>,
}

pub async fn rounds(
    State(app): Shared,
    account: Account,
    Segments(code): Segments<String>,
    uri: Uri,
    headers: HeaderMap,
) -> Result<Response, Error> {
    let asked: Asked = request::query(&uri)?;
    let is_csv = asked.format == Some(Format::Csv);
    let usual_limit = if is_csv { MAX_OFFSET } else { USUAL_ROUNDS };
    let page = request::page(&asked.limit, &asked.offset, usual_limit, MAX_PAGE)?;
    let code = code.parse()?;
    let mut session = SessionHandle::find(&app, &account, code).await.map_err(Failure::into_error)?;
    let party = session.party_id().await.map_err(Failure::into_error)?;
    let history = History { hub: app.hub.clone(), account, party };
    history.account.expect_no_debt(Cost::Read(0))?;
    if is_csv {
        let body = Download::begin(history, page).await?;
        return Ok(spreadsheet::streamed_file(&format!("{}-rounds", code.as_str()), body));
    }
    Ok(reply::json(&headers, &history.read(page).await?))
}

/// Reads one party's rounds, at an account's cost.
struct History {
    hub: Arc<Hub>,
    account: Account,
    party: PartyId,
}

impl History {
    async fn read(&self, page: Page) -> Result<Rounds, Error> {
        let _turn = self.hub.read_turns.wait(&self.account).await?;
        let found = self.hub.store.party_rounds(self.party, page).await.map_err(unavailable)?;
        let seats: Vec<SeatRecord> = found.rows.iter().flat_map(Summary::seats).collect();
        self.account.charge(Cost::Read(seats.len() * ROW_BYTES));
        let players = seats.iter().map(|seat| seat.player.id).unique().collect();
        let cast = cast::read(&self.hub, Some(self.party), players).await?;
        let numbered = found.rows.into_iter().zip(page.offset + 1..);
        let rounds = numbered.map(|(summary, number)| played_round(number, summary, &cast)).collect();
        Ok(Rounds { total: found.total, rounds })
    }
}

/// The places are those that the round's replay shows.
fn played_round(number: usize, summary: Summary, cast: &Cast) -> PlayedRound {
    let seats = summary.seats();
    let mut places = Vec::new();
    for &SeatRecord { seat, player, place, score, missed } in &seats {
        let Some(person) = cast.shown.iter().find(|person| person.id() == player.id) else { continue };
        let ahead = seats.iter().filter(|other| other.place < place);
        let disqualified_ahead = ahead.filter(|other| cast.disqualified.contains(&other.player.id)).count();
        places.push(RoundPlace {
            place: usize::from(place) - disqualified_ahead,
            id: player.id,
            name: person.name(),
            seat,
            score,
            missed,
            bot: player.bot,
            opponent: player.opponent,
        });
    }
    let Summary { id, game, mode, at, .. } = summary;
    PlayedRound { round: number, game, mode, at: Moment::from_micros(at), replay: id, places }
}

const COLUMNS: [&str; 12] =
    ["round", "place", "name", "score", "missed", "seat", "kind", "player", "game", "mode", "at", "replay"];

/// One line for each place.
fn lines(rounds: &[PlayedRound]) -> Vec<u8> {
    let mut rows = Vec::new();
    for round in rounds {
        for place in &round.places {
            rows.push(vec![
                round.round.to_string(),
                place.place.to_string(),
                cell(&place.name),
                place.score.to_string(),
                place.missed.to_string(),
                place.seat.to_string(),
                kind_cell(place.bot, place.opponent).into(),
                id_cell(place.id),
                round.game.to_string(),
                round.mode.to_string(),
                round.at.to_string(),
                id_cell(round.replay),
            ]);
        }
    }
    spreadsheet::lines(rows)
}

/// A spreadsheet that is written as it is read, at the account's pace.
struct Download {
    history: History,
    meter: Meter,
    next: usize,
    end: usize,
}

impl Download {
    /// It ends with the round that is the last now, or it could follow a series for hours.
    async fn begin(history: History, page: Page) -> Result<Body, Error> {
        let meter = Meter::holding(history.account.clone(), 0)?;
        let total = history.read(Page::first(1)).await?.total;
        let download = Download { history, meter, next: page.offset, end: total.min(page.offset + page.limit) };
        let chunks = stream::try_unfold(download, async |mut download| {
            let chunk = download.next_chunk().await.map_err(|error| error.message)?;
            Ok::<_, String>(chunk.map(|chunk| (chunk, download)))
        });
        Ok(Body::from_stream(stream::iter([Ok(spreadsheet::heading(&COLUMNS))]).chain(chunks)))
    }

    async fn next_chunk(&mut self) -> Result<Option<Vec<u8>>, Error> {
        if self.next >= self.end {
            return Ok(None);
        }
        tokio::time::sleep(self.history.account.wait_for(Cost::Read(0))).await;
        let page = Page { offset: self.next, limit: CHUNK_ROUNDS.min(self.end - self.next) };
        self.next += page.limit;
        let chunk = lines(&self.history.read(page).await?.rounds);
        for _ in 0..chunk.len().div_ceil(CHUNK_BYTES) {
            self.meter.give_way().await;
        }
        Ok(Some(chunk))
    }
}
