//! `GET /scores`.

use super::scores_csv::{self, Sheet};
use super::selection::Selection;
use crate::accounts::Account;
use crate::error::Error;
use crate::ids::{PlayerId, RoundId};
use crate::protocol::{Details, Identity, Moment};
use crate::scores::{Board, Period, Scores, Table};
use crate::web::reply::Document;
use crate::web::request::{self, Flag, Format};
use crate::web::{App, Shared};
use axum::Extension;
use axum::extract::{Request, State};
use axum::response::Response;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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

/// The tops of the boards, which everyone polls, by query.
#[derive(Default)]
pub struct FirstPages {
    by_query: Mutex<foldhash::HashMap<String, FirstPage>>,
}

struct FirstPage {
    /// Of the scores and names that it shows.
    revision: u64,
    document: Document,
}

impl FirstPages {
    fn get(&self, query: &str, revision: u64) -> Option<Document> {
        let pages = self.by_query.lock();
        let page = pages.get(query)?;
        (page.revision == revision).then(|| page.document.clone())
    }

    fn keep(&self, query: &str, revision: u64, document: &Document) {
        let mut pages = self.by_query.lock();
        if pages.len() == MAX_FIRST_PAGES {
            pages.clear();
        }
        pages.insert(query.into(), FirstPage { revision, document: document.clone() });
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
    /// Its rows can be reported to the operator.
    reportable: bool,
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
    /// How long the round was played, without its pauses. Scores from version 0.1.0 have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    duration_ms: Option<u32>,
}

/// What is wanted of each board.
struct View {
    period: Period,
    limit: usize,
    offset: usize,
    around: Option<PlayerId>,
    score: Option<u64>,
}

impl View {
    fn of(asked: &Asked) -> Result<View, Error> {
        let (limit, offset) = if asked.format == Some(Format::Csv) && asked.selection.has_no_limit() {
            (usize::MAX, asked.selection.offset()?)
        } else {
            asked.selection.page(USUAL_ROWS)?
        };
        let score = match asked.score {
            Some(_) => Some(request::number("score", &asked.score, 0, 0..=usize::MAX)? as u64),
            None => None,
        };
        Ok(View { period: asked.period.unwrap_or(Period::All), limit, offset, around: asked.around, score })
    }

    fn offset_on(&self, board: Board) -> usize {
        match self.around {
            // Past the end, for a player who is not on this board.
            Some(player) => board.offset_around(player, self.limit).unwrap_or(board.total()),
            None => self.offset,
        }
    }

    fn is_first_page(&self) -> bool {
        self.limit <= USUAL_ROWS && self.offset == 0 && self.around.is_none() && self.score.is_none()
    }
}

pub async fn boards(
    State(app): Shared,
    Extension(account): Extension<Account>,
    request: Request,
) -> Result<Response, Error> {
    let query = request.uri().query().unwrap_or_default();
    let scores = app.hub.scores();
    let revision = scores.revision() + app.hub.names.revision();
    if let Some(document) = app.first_pages.get(query, revision) {
        return Ok(document.answer(request.headers()));
    }
    let asked: Asked = request::query(request.uri())?;
    let view = View::of(&asked)?;
    let tables = tables(&scores, &asked)?;
    if asked.format == Some(Format::Csv) {
        let sheet =
            |table: &Table| Sheet::new(table, view.period, view.offset_on(table.board(view.period)), view.limit);
        let sheets = tables.map(sheet).collect();
        drop(scores);
        if asked.selection.has_no_limit() {
            return scores_csv::stream(app.hub.clone(), account, sheets);
        }
        return Ok(scores_csv::whole(&app.hub, request.headers(), sheets));
    }
    let boards = tables.map(|table| page(table, &view, &app)).collect();
    drop(scores);
    let document = Document::json(&Boards { boards });
    if view.is_first_page() {
        app.first_pages.keep(query, revision, &document);
    }
    Ok(document.answer(request.headers()))
}

fn tables<'a>(scores: &'a Scores, asked: &Asked) -> Result<impl Iterator<Item = &'a Table>, Error> {
    let is_wanted = asked.selection.filter()?;
    let bots = asked.bots == Some(Flag::True);
    Ok(scores.tables().iter().filter(move |table| table.bots == bots && is_wanted(table.game.name, table.mode.name)))
}

fn page(table: &Table, view: &View, app: &App) -> BoardPage {
    let board = table.board(view.period);
    let offset = view.offset_on(board);
    let entries = board.page(offset, view.limit);
    // Looked up together, so that their memory is fetched at once.
    let names: Vec<_> = entries.iter().map(|entry| app.hub.names.name(entry.player)).collect();
    let mut rows = Vec::with_capacity(entries.len());
    for (entry, name) in entries.iter().zip(names) {
        rows.push(Row {
            rank: offset + rows.len() + 1,
            score: entry.score,
            player: Identity { id: entry.player, name },
            at: Moment::from_micros(entry.at),
            replay: entry.round,
            details: Details(table.game.details, entry.details),
            duration_ms: entry.duration_ms,
        });
    }
    BoardPage {
        game: table.game.name,
        mode: table.mode.name,
        period: view.period,
        total: board.total(),
        place: view.score.map(|score| board.place_of(score)),
        reportable: app.config.admin_token.is_some(),
        scores: rows,
    }
}
