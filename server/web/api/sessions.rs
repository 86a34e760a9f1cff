//! `GET /sessions`, and one session's standings.

use super::selection::Selection;
use crate::accounts::Account;
use crate::error::Error;
use crate::protocol::Listing;
use crate::web::request::{self, Format, Segments};
use crate::web::session_handle::{Failure, SessionHandle};
use crate::web::spreadsheet::{self, cell, id_cell};
use crate::web::{Shared, reply};
use axum::Extension;
use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const USUAL_SESSIONS: usize = 50;

#[derive(Serialize, JsonSchema)]
pub struct Sessions<'a> {
    total: usize,
    sessions: Vec<&'a Listing>,
}

pub async fn list(State(app): Shared, uri: Uri, headers: HeaderMap) -> Result<Response, Error> {
    let asked: Selection = request::query(&uri)?;
    let (limit, offset) = asked.page(USUAL_SESSIONS)?;
    Ok(app.hub.directory.read(asked.filter()?, |listings, total| {
        let sessions = listings.skip(offset).take(limit).collect();
        reply::json(&headers, &Sessions { total, sessions })
    }))
}

#[derive(Deserialize, JsonSchema)]
pub struct Export {
    format: Option<Format>,
}

pub async fn standings(
    State(app): Shared,
    Extension(account): Extension<Account>,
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
    let rows = standings.standings.iter().map(|row| {
        let kind = match row.opponent {
            Some(_) => "opponent",
            None if row.bot => "bot",
            None => "person",
        };
        let [place, points, wins] = [row.place, row.points, row.wins].map(|number| number.to_string());
        vec![place, cell(&row.name), points, wins, kind.into(), id_cell(row.id)]
    });
    let mut body = spreadsheet::heading(&["place", "name", "points", "wins", "kind", "player"]);
    body.extend(spreadsheet::lines(rows));
    Ok(spreadsheet::file(&headers, code.as_str(), body))
}
