//! `GET /scores`.

use super::{MAX_OFFSET, narrowing, paging};
use crate::config::MAX_PAGE;
use crate::error::Error;
use crate::ids::{PlayerId, RoundId};
use crate::protocol::{Details, Identity, Moment};
use crate::scores::Period;
use crate::web::Shared;
use crate::web::clients::Client;
use crate::web::reply::{self, Flag, Format, Query, cell};
use axum::Extension;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// This many rows cost as much as one request.
const ROWS_PER_REQUEST: usize = 50;

#[derive(Deserialize, JsonSchema)]
pub struct Asked {
    #[schemars(schema_with = "crate::protocol::game_names", default)]
    game: Option<String>,
    #[schemars(schema_with = "super::schema::mode_names", default)]
    mode: Option<String>,
    period: Option<Period>,
    #[schemars(with = "Option<u32>", range(min = 1, max = MAX_PAGE))]
    limit: Option<String>,
    #[schemars(with = "Option<u32>", range(max = MAX_OFFSET))]
    offset: Option<String>,
    /// Centres the page on this player.
    around: Option<PlayerId>,
    #[schemars(with = "Option<bool>")]
    bots: Option<Flag>,
    format: Option<Format>,
}

#[derive(Serialize, JsonSchema)]
pub struct Boards {
    boards: Vec<BoardPage>,
}

#[derive(Serialize, JsonSchema)]
struct BoardPage {
    game: &'static str,
    mode: &'static str,
    period: Period,
    total: usize,
    scores: Vec<Row>,
}

#[derive(Serialize, JsonSchema)]
struct Row {
    rank: usize,
    score: u64,
    player: Identity,
    at: Moment,
    replay: RoundId,
    details: Details,
}

pub async fn boards(
    State(app): Shared,
    Extension(client): Extension<Client>,
    Query(asked): Query<Asked>,
    headers: HeaderMap,
) -> Result<Response, Error> {
    let wanted = narrowing(&asked.game, &asked.mode)?;
    let (limit, offset) = paging(&asked.limit, 10, &asked.offset)?;
    let (period, bots) = (asked.period.unwrap_or(Period::All), asked.bots == Some(Flag::True));
    let scores = app.hub.scores();
    let tables = scores.tables().iter().filter(|table| table.bots == bots && wanted(table.game.name, table.mode.name));
    let rows: usize = tables.clone().map(|table| table.board(period).total().min(limit)).sum();
    client.request((rows / ROWS_PER_REQUEST) as u32)?;
    let boards = tables.map(|table| {
        let board = table.board(period);
        let offset = asked.around.map_or(offset, |player| board.offset_around(player, limit).unwrap_or(board.total()));
        let rows = board.page(offset, limit).map(|(rank, entry)| Row {
            rank,
            score: entry.score,
            player: Identity { id: entry.player, name: scores.name(entry.player) },
            at: Moment::from_micros(entry.at),
            replay: entry.round,
            details: Details(table.game.details, entry.details),
        });
        BoardPage { game: table.game.name, mode: table.mode.name, period, total: board.total(), scores: rows.collect() }
    });
    let boards = boards.collect();
    drop(scores);
    Ok(if asked.format == Some(Format::Csv) {
        csv(&headers, boards)
    } else {
        reply::json(&headers, &Boards { boards })
    })
}

/// Each game's details get columns of their own.
fn csv(headers: &HeaderMap, boards: Vec<BoardPage>) -> Response {
    let kinds = crate::games::GAMES.iter().filter(|kind| boards.iter().any(|board| board.game == kind.name));
    let details: indexmap::IndexSet<_> = kinds.flat_map(|kind| kind.details).collect();
    let mut columns = vec!["game", "mode", "period", "rank", "score", "name", "player", "at", "replay"];
    columns.extend(&details);
    let rows = boards.iter().flat_map(|board| board.scores.iter().map(move |row| (board, row))).map(|(board, row)| {
        let mut cells = Vec::from([board.game, board.mode, board.period.word()].map(String::from));
        cells.extend([row.rank.to_string(), row.score.to_string(), cell(&row.player.name)]);
        cells.extend([reply::id_cell(row.player.id), row.at.to_string(), reply::id_cell(row.replay)]);
        let Details(names, values) = row.details;
        let value = |name| names.iter().position(|own| own == name).map(|index| values[index].to_string());
        cells.extend(details.iter().map(|name| value(name).unwrap_or_default()));
        cells
    });
    reply::csv(headers, "scores", &columns, rows)
}
