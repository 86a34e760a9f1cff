//! What the server holds: on anyone, and on the player who asks. And erasing that.

use super::players::{Own, Paging, ROW_BYTES, bearer, read_own};
use crate::accounts::{Account, Cost};
use crate::day::Day;
use crate::engine::{Millis, Seat};
use crate::error::Error;
use crate::games;
use crate::ids::{PartyId, RoundId};
use crate::names::Name;
use crate::protocol::{Details, Identity, Moment, Unfinished};
use crate::runtime::unavailable;
use crate::scores::{Score, Scores};
use crate::web::{Shared, reply, request};
use axum::extract::State;
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::response::Response;
use schemars::JsonSchema;
use serde::Serialize;

const USUAL_ROWS: usize = 200;
/// Roughly what an erasure leaves in the store, and in every node's memory: the id, so that it is never used again.
const ERASURE_BYTES: usize = 200;
const SECONDS_IN_A_DAY: u64 = 24 * 60 * 60;

#[derive(Serialize, JsonSchema)]
pub struct Privacy<'a> {
    /// How to reach the operator, if they have said.
    contact: Option<&'a str>,
    /// After so many days a round is dropped, unless it is someone's best. Null is never.
    keep_days: Option<u64>,
}

pub async fn terms(State(app): Shared, headers: HeaderMap) -> Response {
    let keep_days = app.config.keep.map(|keep| keep.as_secs() / SECONDS_IN_A_DAY);
    reply::json(&headers, &Privacy { contact: app.config.contact.as_deref(), keep_days })
}

#[derive(Serialize, JsonSchema)]
pub struct OwnData<'a> {
    player: Identity,
    /// The name that is stored, even if the server shows only generated ones.
    chosen_name: Option<Name>,
    named_at: Option<Moment>,
    /// A name that the operator has taken away.
    reset_name: Option<Name>,
    barred: bool,
    moved_to_bots: bool,
    /// Both lists are newest first, and paged together.
    games: Vec<OwnGame<'a>>,
    unfinished: Vec<Unfinished>,
    /// The offset of the next page. Null on the last.
    next: Option<usize>,
}

/// All that is stored of one result. The moves are in its replay.
#[derive(Serialize, JsonSchema)]
struct OwnGame<'a> {
    game: &'a str,
    mode: &'a str,
    score: u64,
    at: Moment,
    /// The day of a daily challenge.
    date: Option<Day>,
    replay: RoundId,
    seat: Seat,
    place: Option<u16>,
    details: Details,
    duration_ms: Option<Millis>,
    moves: u32,
    pauses: u32,
    party: Option<PartyId>,
    private: bool,
    ranked: bool,
    bot: bool,
    /// The operator has taken it off the boards.
    hidden: bool,
}

impl<'a> OwnGame<'a> {
    fn of(score: &'a Score, boards: &Scores) -> OwnGame<'a> {
        let detail_names = games::find(&score.game).map_or(["first", "second"], |game| game.details);
        OwnGame {
            game: &score.game,
            mode: &score.mode,
            score: score.score,
            at: Moment::from_micros(score.at),
            date: score.daily(),
            replay: score.round,
            seat: score.seat,
            place: score.place,
            details: Details(detail_names, score.details),
            duration_ms: score.duration_ms,
            moves: score.moves,
            pauses: score.pauses,
            party: score.party,
            private: score.private,
            ranked: score.ranked,
            bot: score.bot,
            hidden: !boards.stands(score),
        }
    }
}

pub async fn own_data(State(app): Shared, account: Account, uri: Uri, headers: HeaderMap) -> Result<Response, Error> {
    let hub = &app.hub;
    let bearer = bearer(&app, &headers)?;
    let page = request::query::<Paging>(&uri)?.page(USUAL_ROWS)?;
    let Own { person, unfinished } = read_own(&app, &account, bearer.id, page).await?;
    let turn = hub.read_turns.wait(&account).await?;
    let history = hub.store.history(bearer.id, page).await.map_err(unavailable)?;
    let naming = hub.store.namings(&[bearer.id]).await.map_err(unavailable)?.remove(0);
    account.charge(Cost::Read(history.len() * ROW_BYTES));
    drop(turn);

    let end = page.offset + page.limit;
    // A damaged score is left out, so only an empty page shows that there are no more.
    let may_be_more = !history.is_empty() || unfinished.total > end;
    let boards = hub.scores();
    let data = OwnData {
        player: Identity { id: bearer.id, name: person.name() },
        chosen_name: person.chosen_name(),
        named_at: naming.at.map(Moment::from_micros),
        reset_name: naming.reset,
        barred: bearer.is_barred,
        moved_to_bots: boards.moved_to_bots().contains(&bearer.id),
        games: history.iter().map(|score| OwnGame::of(score, &boards)).collect(),
        unfinished: unfinished.rows,
        next: may_be_more.then_some(end),
    };
    drop(boards);
    let mut response = reply::json(&headers, &data);
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    Ok(response)
}

pub async fn erase_me(State(app): Shared, account: Account, headers: HeaderMap) -> Result<StatusCode, Error> {
    let player = bearer(&app, &headers)?.id;
    account.spend(Cost::Creation)?;
    account.spend(Cost::Stored(ERASURE_BYTES))?;
    app.hub.erase(player, false).await?;
    Ok(StatusCode::NO_CONTENT)
}
