//! `GET /scores`.

use super::scores_csv::{self, Sheet};
use super::selection::Selection;
use crate::access::{Access, Secrecy};
use crate::accounts::Account;
use crate::day::Day;
use crate::error::Error;
use crate::ids::{PlayerId, RoundId};
use crate::protocol::{Details, Identity, Moment};
use crate::runtime::unavailable;
use crate::scores::{Board, DayBoards, Period, Table};
use crate::store::{Lane, Page};
use crate::web::reply::Document;
use crate::web::request::{self, Flag, Format};
use crate::web::{App, Shared};
use axum::extract::{Request, State};
use axum::http::HeaderMap;
use axum::response::Response;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::ops::Not;
use std::sync::Arc;

const USUAL_ROWS: usize = 10;
/// More than the page can ask for.
const MAX_FIRST_PAGES: usize = 64;

#[derive(Deserialize, JsonSchema)]
pub struct Asked {
    #[serde(flatten)]
    selection: Selection,
    period: Option<Period>,
    /// Asks for the daily challenge's boards of this day. `mode=daily` alone asks for today's.
    date: Option<Day>,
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
    /// The day of a daily challenge.
    #[serde(skip_serializing_if = "Option::is_none")]
    date: Option<Day>,
    /// It is today's daily challenge, so each replay opens only for its own player.
    #[serde(default, skip_serializing_if = "Not::not")]
    sealed: bool,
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
        let Page { offset, limit } = if asked.format == Some(Format::Csv) && asked.selection.has_no_limit() {
            asked.selection.page_with_no_limit()?
        } else {
            asked.selection.page(USUAL_ROWS)?
        };
        let score = request::number("score", &asked.score, 0..=usize::MAX)?.map(|score| score as u64);
        let is_daily = asked.selection.asks_for_daily(asked.date)?;
        let period = if is_daily { Period::Day } else { asked.period.unwrap_or(Period::All) };
        Ok(View { period, limit, offset, around: asked.around, score })
    }

    fn offset_on(&self, board: Board) -> usize {
        match self.around {
            // Past the end, for a player who is not on this board.
            Some(player) => board.offset_around(player, self.limit).unwrap_or(board.total()),
            None => self.offset,
        }
    }

    fn sheet(&self, table: &Table, day: Option<Arc<DayBoards>>) -> Sheet {
        Sheet::new(table, day, self.period, self.offset_on(table.board(self.period)), self.limit)
    }

    fn is_first_page(&self) -> bool {
        self.limit <= USUAL_ROWS && self.offset == 0 && self.around.is_none() && self.score.is_none()
    }
}

pub async fn boards(State(app): Shared, account: Account, request: Request) -> Result<Response, Error> {
    let query = request.uri().query().unwrap_or_default();
    // Read before the boards, so that a page is never kept under a newer revision than its own.
    let revision = app.hub.scores().revision() + app.hub.names.revision();
    if let Some(document) = app.first_pages.get(query, revision) {
        return Ok(document.answer(request.headers()));
    }
    let asked: Asked = request::query(request.uri())?;
    let view = View::of(&asked)?;
    if asked.selection.asks_for_daily(asked.date)? {
        return Box::pin(daily_boards(&app, account, &asked, &view, request.headers())).await;
    }
    if asked.format == Some(Format::Csv) {
        let sheets = wanted(app.hub.scores().tables(), &asked)?.map(|table| view.sheet(table, None)).collect();
        return export(&app, account, &asked, request.headers(), sheets);
    }
    let boards = wanted(app.hub.scores().tables(), &asked)?.map(|table| page(table, &view, &app)).collect();
    let document = Document::json(&Boards { boards });
    if view.is_first_page() {
        app.first_pages.keep(query, revision, &document);
    }
    Ok(document.answer(request.headers()))
}

async fn daily_boards(
    app: &App,
    account: Account,
    asked: &Asked,
    view: &View,
    headers: &HeaderMap,
) -> Result<Response, Error> {
    let hub = &app.hub;
    let date = hub.day_asked(asked.date)?;
    let day = hub.day_boards(date, &account).await?;
    // A name is in memory only once it is wanted. A score may come while names are being read, so look again.
    loop {
        let unread = unread_players(&day, asked, view)?;
        if unread.is_empty() {
            break;
        }
        let _turn = hub.read_turns.wait(&account).await?;
        day.keep_names(hub.read_people(Lane::Browsing, &unread).await.map_err(unavailable)?);
    }
    if asked.format == Some(Format::Csv) {
        let sheets = wanted(&day.tables(), asked)?.map(|table| view.sheet(table, Some(day.clone()))).collect();
        return export(app, account, asked, headers, sheets);
    }
    let secrecy = Secrecy { player: None, private: false, daily: Some(date) };
    let sealed = secrecy.access(None, hub.today()) == Access::Sealed;
    let dated_page = |table| BoardPage { date: Some(date), sealed, ..page(table, view, app) };
    let tables = day.tables();
    let boards = wanted(&tables, asked)?.map(dated_page).collect();
    Ok(Document::json(&Boards { boards }).answer(headers))
}

fn unread_players(day: &DayBoards, asked: &Asked, view: &View) -> Result<Vec<PlayerId>, Error> {
    let mut players = Vec::new();
    for table in wanted(&day.tables(), asked)? {
        let board = table.board(view.period);
        players.extend(board.page(view.offset_on(board), view.limit).iter().map(|entry| entry.player));
    }
    players.retain(|&player| !day.has_name_of(player));
    Ok(players)
}

fn wanted<'a>(tables: &'a [Table], asked: &Asked) -> Result<impl Iterator<Item = &'a Table> + use<'a>, Error> {
    let is_wanted = asked.selection.filter()?;
    let bots = asked.bots == Some(Flag::True);
    Ok(tables.iter().filter(move |table| table.bots == bots && is_wanted(table.game.name, table.mode.name)))
}

fn export(
    app: &App,
    account: Account,
    asked: &Asked,
    headers: &HeaderMap,
    sheets: Vec<Sheet>,
) -> Result<Response, Error> {
    if asked.selection.has_no_limit() {
        return scores_csv::stream(app.hub.clone(), account, sheets);
    }
    Ok(scores_csv::whole(&app.hub, headers, sheets))
}

fn page(table: &Table, view: &View, app: &App) -> BoardPage {
    let board = table.board(view.period);
    let offset = view.offset_on(board);
    let entries = board.page(offset, view.limit);
    let players: Vec<_> = entries.iter().map(|entry| entry.player).collect();
    let names = app.hub.names.names(&players);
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
        date: None,
        sealed: false,
        total: board.total(),
        place: view.score.map(|score| board.place_of(score)),
        reportable: app.config.admin_token.is_some(),
        scores: rows,
    }
}
