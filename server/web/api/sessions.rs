//! `GET /sessions`, and one session's standings.

use super::selection::Selection;
use crate::accounts::Account;
use crate::error::Error;
use crate::protocol::{Listing, RatedStanding};
use crate::web::request::{self, Format, Segments};
use crate::web::session_handle::{Failure, SessionHandle};
use crate::web::spreadsheet::{self, cell, id_cell, kind_cell};
use crate::web::{Shared, reply};
use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

const USUAL_SESSIONS: usize = 50;

#[derive(Serialize, JsonSchema)]
pub struct Sessions<'a> {
    total: usize,
    #[schemars(with = "Vec<Listing>")]
    sessions: Vec<&'a RawValue>,
}

pub async fn list(State(app): Shared, uri: Uri, headers: HeaderMap) -> Result<Response, Error> {
    let asked: Selection = request::query(&uri)?;
    let page = asked.page(USUAL_SESSIONS)?;
    Ok(app.hub.directory.read(asked.filter()?, |listings, total| {
        let sessions = listings.skip(page.offset).take(page.limit).map(|listed| listed.json()).collect();
        reply::json(&headers, &Sessions { total, sessions })
    }))
}

#[derive(Deserialize, JsonSchema)]
pub struct Export {
    format: Option<Format>,
}

pub async fn standings(
    State(app): Shared,
    account: Account,
    Segments(code): Segments<String>,
    uri: Uri,
    headers: HeaderMap,
) -> Result<Response, Error> {
    let asked: Export = request::query(&uri)?;
    let code = code.parse()?;
    let mut session = SessionHandle::find(&app, &account, code).await.map_err(Failure::into_error)?;
    let standings = session.standings().await.map_err(Failure::into_error)?;
    if asked.format != Some(Format::Csv) {
        return Ok(reply::json(&headers, &standings));
    }
    let mut body = spreadsheet::heading(&COLUMNS);
    body.extend(spreadsheet::lines(standings.standings.iter().map(cells)));
    Ok(spreadsheet::file(&headers, code.as_str(), body))
}

const COLUMNS: [&str; 12] =
    ["place", "name", "points", "wins", "kind", "player", "rating", "low", "high", "rounds", "mean_score", "missed"];

fn cells(row: &RatedStanding) -> Vec<String> {
    let RatedStanding { standing, rating, .. } = row;
    vec![
        standing.place.to_string(),
        cell(&standing.name),
        standing.points.to_string(),
        standing.wins.to_string(),
        kind_cell(standing.bot, standing.opponent).into(),
        id_cell(standing.id),
        rating.value.to_string(),
        rating.low.to_string(),
        rating.high.to_string(),
        row.rounds.to_string(),
        row.mean_score.to_string(),
        row.missed.to_string(),
    ]
}
