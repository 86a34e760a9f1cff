//! `GET /sessions`, and one session's standings.

use super::{MAX_OFFSET, narrowing, paging};
use crate::config::MAX_PAGE;
use crate::error::Error;
use crate::protocol::Listing;
use crate::runtime::{Command, Found};
use crate::web::Shared;
use crate::web::clients::Client;
use crate::web::reply::{self, Format, Query, Segments, cell};
use crate::web::socket::{self, Upstream};
use axum::Extension;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// This many sessions cost as much as one request.
const SESSIONS_PER_REQUEST: usize = 25;

#[derive(Deserialize, JsonSchema)]
pub struct Asked {
    #[schemars(schema_with = "crate::protocol::game_names", default)]
    game: Option<String>,
    #[schemars(schema_with = "super::schema::mode_names", default)]
    mode: Option<String>,
    #[schemars(with = "Option<u32>", range(min = 1, max = MAX_PAGE))]
    limit: Option<String>,
    #[schemars(with = "Option<u32>", range(max = MAX_OFFSET))]
    offset: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Sessions<'a> {
    total: usize,
    sessions: Vec<&'a Listing>,
}

pub async fn list(
    State(app): Shared,
    Extension(client): Extension<Client>,
    Query(asked): Query<Asked>,
    headers: HeaderMap,
) -> Result<Response, Error> {
    let wanted = narrowing(&asked.game, &asked.mode)?;
    let (limit, offset) = paging(&asked.limit, 50, &asked.offset)?;
    app.hub.directory.read(|listings| {
        client.request((limit.min(listings.len()) / SESSIONS_PER_REQUEST) as u32)?;
        let everything = asked.game.is_none() && asked.mode.is_none();
        let found = listings.clone().filter(|listing| everything || wanted(&listing.game, &listing.mode));
        let total = if everything { listings.len() } else { found.clone().count() };
        let sessions = found.skip(offset).take(limit).map(Box::as_ref).collect();
        Ok(reply::json(&headers, &Sessions { total, sessions }))
    })
}

#[derive(Deserialize, JsonSchema)]
pub struct Export {
    format: Option<Format>,
}

pub async fn standings(
    State(app): Shared,
    Extension(client): Extension<Client>,
    Segments(code): Segments<String>,
    Query(asked): Query<Export>,
    headers: HeaderMap,
) -> Result<Response, Error> {
    let code = code.parse()?;
    let standings = match socket::look_up(&app, &client, code).await? {
        Found::Here(inbox) => inbox.ask(Command::Standings).await.ok_or_else(Error::no_such_session)?,
        Found::Elsewhere(node) => Upstream::standings(&app, node, code).await?,
    };
    if asked.format != Some(Format::Csv) {
        return Ok(reply::json(&headers, &standings));
    }
    let rows = standings.standings.iter().map(|row| {
        let kind = row.opponent.map_or(if row.bot { "bot" } else { "person" }, |_| "opponent");
        let [place, points, wins] = [row.place, row.points, row.wins].map(|number| number.to_string());
        vec![place, cell(&row.name), points, wins, kind.into(), reply::id_cell(row.id)]
    });
    Ok(reply::csv(&headers, "standings", &["place", "name", "points", "wins", "kind", "player"], rows))
}
