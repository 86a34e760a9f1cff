//! `GET /scores`.

use super::selection::Selection;
use crate::accounts::{Account, Cost};
use crate::error::Error;
use crate::ids::{PlayerId, RoundId};
use crate::people::People;
use crate::protocol::{Details, Identity, Moment};
use crate::scores::{Period, Scores};
use crate::web::Shared;
use crate::web::reply::Document;
use crate::web::request::{self, Flag, Format};
use crate::web::spreadsheet::{self, cell, id_cell};
use axum::Extension;
use axum::extract::{Request, State};
use axum::http::HeaderMap;
use axum::response::Response;
use itertools::Itertools;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// This many rows cost as much as one request.
const ROWS_PER_REQUEST: usize = 50;
const USUAL_ROWS: usize = 10;
/// More than the page can ask for.
const MAX_FIRST_PAGES: usize = 64;

#[derive(Deserialize, JsonSchema)]
pub struct Asked {
    #[serde(flatten)]
    selection: Selection,
    period: Option<Period>,
    /// Centres the page on this player.
    around: Option<PlayerId>,
    /// Adds to each board the `place` that this score would take.
    #[schemars(with = "Option<u64>")]
    score: Option<String>,
    #[schemars(with = "Option<bool>")]
    bots: Option<Flag>,
    format: Option<Format>,
}

/// The tops of the boards, which everyone polls: by query, each with the revision of the scores that it shows.
#[derive(Default)]
pub struct FirstPages(Mutex<foldhash::HashMap<String, (u64, Document)>>);

impl FirstPages {
    fn get(&self, query: &str, revision: u64) -> Option<Document> {
        self.0.lock().get(query).filter(|kept| kept.0 == revision).map(|kept| kept.1.clone())
    }

    fn keep(&self, query: &str, revision: u64, page: &Document) {
        let mut pages = self.0.lock();
        if pages.len() == MAX_FIRST_PAGES {
            pages.clear();
        }
        pages.insert(query.into(), (revision, page.clone()));
    }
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
    #[serde(skip_serializing_if = "Option::is_none")]
    place: Option<usize>,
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
    Extension(account): Extension<Account>,
    request: Request,
) -> Result<Response, Error> {
    let (query, scores) = (request.uri().query().unwrap_or_default(), app.hub.scores());
    let revision = scores.revision() + app.hub.names.revision();
    if let Some(page) = app.first_pages.get(query, revision) {
        return Ok(page.answer(request.headers()));
    }
    let asked: Asked = request::query(request.uri())?;
    let (limit, offset) = asked.selection.page(USUAL_ROWS)?;
    let boards = read(&scores, &app.hub.names, &account, &asked, limit, offset)?;
    drop(scores);
    if asked.format == Some(Format::Csv) {
        return Ok(csv(request.headers(), boards));
    }
    let page = Document::json(&Boards { boards });
    if limit <= USUAL_ROWS && offset == 0 && asked.around.is_none() && asked.score.is_none() {
        app.first_pages.keep(query, revision, &page);
    }
    Ok(page.answer(request.headers()))
}

fn read(
    scores: &Scores,
    people: &People,
    account: &Account,
    asked: &Asked,
    limit: usize,
    offset: usize,
) -> Result<Vec<BoardPage>, Error> {
    let wanted = asked.selection.filter()?;
    let (period, bots) = (asked.period.unwrap_or(Period::All), asked.bots == Some(Flag::True));
    let score = request::number("score", &asked.score, 0, 0..=usize::MAX)? as u64;
    let tables = scores.tables().iter().filter(|table| table.bots == bots && wanted(table.game.name, table.mode.name));
    let rows: usize = tables.clone().map(|table| table.board(period).total().min(limit)).sum();
    account.charge(Cost::Requests(rows / ROWS_PER_REQUEST));
    let boards = tables.map(|table| {
        let board = table.board(period);
        let offset = asked.around.map_or(offset, |player| board.offset_around(player, limit).unwrap_or(board.total()));
        let entries = board.page(offset, limit);
        // Looked up together, so that their memory is fetched at once.
        let names = entries.iter().map(|entry| people.name(entry.player)).collect::<Vec<_>>();
        let rows = entries.iter().zip(names).zip(offset + 1..).map(|((entry, name), rank)| Row {
            rank,
            score: entry.score,
            player: Identity { id: entry.player, name },
            at: Moment::from_micros(entry.at),
            replay: entry.round,
            details: Details(table.game.details, entry.details),
        });
        let place = asked.score.is_some().then(|| board.place_of(score));
        BoardPage {
            game: table.game.name,
            mode: table.mode.name,
            period,
            total: board.total(),
            place,
            scores: rows.collect(),
        }
    });
    Ok(boards.collect())
}

/// Each game's details get columns of their own.
fn csv(headers: &HeaderMap, boards: Vec<BoardPage>) -> Response {
    let kinds = crate::games::GAMES.iter().filter(|kind| boards.iter().any(|board| board.game == kind.name));
    let details: Vec<_> = kinds.flat_map(|kind| kind.details).unique().collect();
    let mut columns = vec!["game", "mode", "period", "rank", "score", "name", "player", "at", "replay"];
    columns.extend(&details);
    let rows = boards.iter().flat_map(|board| board.scores.iter().map(move |row| (board, row))).map(|(board, row)| {
        let mut cells = Vec::from([board.game, board.mode, board.period.word()].map(String::from));
        cells.extend([row.rank.to_string(), row.score.to_string(), cell(&row.player.name)]);
        cells.extend([id_cell(row.player.id), row.at.to_string(), id_cell(row.replay)]);
        let Details(names, values) = row.details;
        let value = |name| names.iter().position(|own| own == name).map(|index| values[index].to_string());
        cells.extend(details.iter().map(|name| value(name).unwrap_or_default()));
        cells
    });
    spreadsheet::csv(headers, "scores", &columns, rows)
}
