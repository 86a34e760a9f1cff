//! Choosing the rows of the operator's lists. None reads more than a page's worth, however many players there are.

use super::changes::check_known;
use super::rows::{AdminRows, Pick, rows};
use crate::accounts::Account;
use crate::config::MAX_MATCHES;
use crate::day::Day;
use crate::error::Error;
use crate::ids::PlayerId;
use crate::runtime::unavailable;
use crate::scores::{Board, Entry, Period, Scores, Table};
use crate::search;
use crate::store::{NameList, Page, Report};
use crate::web::api::selection::Selection;
use crate::web::request::{self, Flag, Segments};
use crate::web::{App, Shared};
use crate::words::words;
use axum::Json;
use axum::extract::State;
use axum::http::Uri;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

const USUAL_ROWS: usize = 25;
const MAX_ROWS: usize = 200;
/// Generated names are in no index, so a search looks for them among this many at the top of each board.
const TOP_SEARCHED: usize = 50;

type Answer = Result<Json<AdminRows>, Error>;

#[derive(Deserialize, JsonSchema)]
pub struct Paging {
    #[schemars(with = "Option<u32>", range(min = 1, max = MAX_ROWS))]
    limit: Option<String>,
    #[schemars(with = "Option<u32>")]
    offset: Option<String>,
}

impl Paging {
    pub fn page(&self) -> Result<Page, Error> {
        request::page(&self.limit, &self.offset, USUAL_ROWS, MAX_ROWS)
    }
}

/// The extra row shows that there is another page.
fn with_one_more(page: Page) -> Page {
    Page { limit: page.limit + 1, ..page }
}

fn part<T>(all: impl IntoIterator<Item = T>, page: Page) -> Vec<T> {
    all.into_iter().skip(page.offset).take(page.limit + 1).collect()
}

/// `picks` may have one more than the page holds.
async fn answer(app: &App, mut picks: Vec<Pick>, page: Page) -> Answer {
    let more = picks.len() > page.limit;
    picks.truncate(page.limit);
    Ok(Json(rows(app, picks, more).await?))
}

words! {
    PlayerList, "list" { Newest = "newest", Reset = "reset", Bots = "bots", Barred = "barred" }
}

#[derive(Deserialize, JsonSchema)]
pub struct PlayersAsked {
    #[serde(flatten)]
    paging: Paging,
    list: Option<PlayerList>,
    /// In place of a list: the start of any word of a name, a player's id, or the link to their page.
    search: Option<String>,
}

pub async fn players(State(app): Shared, uri: Uri) -> Answer {
    let asked: PlayersAsked = request::query(&uri)?;
    let page = asked.paging.page()?;
    let stored = async |list| app.hub.store.list_names(list, with_one_more(page)).await.map_err(unavailable);
    let players = match (&asked.search, asked.list.unwrap_or(PlayerList::Newest)) {
        (Some(typed), _) => part(find(&app, typed).await?, page),
        (None, PlayerList::Newest) => stored(NameList::Newest).await?,
        (None, PlayerList::Reset) => stored(NameList::Reset).await?,
        (None, PlayerList::Barred) => part(app.hub.exclusions.barred(), page),
        (None, PlayerList::Bots) => part(app.hub.scores().moved_to_bots().iter().rev().copied(), page),
    };
    let picks = players.into_iter().map(|player| with_best(&app.hub.scores(), player)).collect();
    answer(&app, picks, page).await
}

/// The player, with whichever of their scores is ranked highest.
fn with_best(scores: &Scores, player: PlayerId) -> Pick {
    let mut highest = usize::MAX;
    let mut pick = Pick { player, ..Pick::default() };
    for table in scores.tables() {
        let board = table.board(Period::All);
        if let Some(best) = board.best(player)
            && board.position_of(best) < highest
        {
            highest = board.position_of(best);
            pick = Pick::of_entry(table, best);
        }
    }
    pick
}

async fn find(app: &App, typed: &str) -> Result<Vec<PlayerId>, Error> {
    let end_of_link = typed.rsplit('/').next().unwrap_or(typed);
    if let Ok(player) = end_of_link.parse() {
        let is_known = check_known(app, player).await.is_ok();
        return Ok(if is_known { vec![player] } else { Vec::new() });
    }
    let key = search::key(typed);
    if key.is_empty() {
        return Ok(Vec::new());
    }
    let mut found = leaders(&app.hub.scores());
    found.retain(|&player| search::matches(&app.hub.names.name(player), &key));
    let indexed = app.hub.store.list_names(NameList::Matching(key), Page::first(MAX_MATCHES));
    found.extend(indexed.await.map_err(unavailable)?);
    Ok(found.into_iter().unique().collect())
}

fn leaders(scores: &Scores) -> Vec<PlayerId> {
    let mut leaders = Vec::new();
    for table in scores.tables() {
        for period in Period::ALL {
            leaders.extend(table.board(period).page(0, TOP_SEARCHED).iter().map(|entry| entry.player));
        }
    }
    leaders
}

#[derive(Deserialize, JsonSchema)]
pub struct ScoresAsked {
    /// The limit and the offset apply to each board.
    #[serde(flatten)]
    selection: Selection,
    period: Option<Period>,
    /// As for `/scores`.
    date: Option<Day>,
    #[schemars(with = "Option<bool>")]
    bots: Option<Flag>,
    /// As for players.
    search: Option<String>,
}

pub async fn top_scores(State(app): Shared, uri: Uri) -> Answer {
    let asked: ScoresAsked = request::query(&uri)?;
    let found = match &asked.search {
        Some(typed) => Some(find(&app, typed).await?),
        None => None,
    };
    let (picks, more) = if asked.selection.asks_for_daily(asked.date)? {
        let day = app.hub.day_boards(app.hub.day_asked(asked.date)?, &Account::default()).await?;
        pick_top_scores(&day.tables(), Period::Day, &asked, found.as_deref())?
    } else {
        pick_top_scores(app.hub.scores().tables(), asked.period.unwrap_or(Period::All), &asked, found.as_deref())?
    };
    Ok(Json(rows(&app, picks, more).await?))
}

/// Also returns whether any board has another page.
fn pick_top_scores(
    tables: &[Table],
    period: Period,
    asked: &ScoresAsked,
    only: Option<&[PlayerId]>,
) -> Result<(Vec<Pick>, bool), Error> {
    let is_wanted = asked.selection.filter()?;
    let Page { offset, limit } = asked.selection.page(USUAL_ROWS)?;
    let bots = asked.bots == Some(Flag::True);
    let mut picks = Vec::new();
    let mut more = false;
    for table in tables.iter().filter(|table| table.bots == bots && is_wanted(table.game.name, table.mode.name)) {
        let board = table.board(period);
        let entries = match only {
            Some(players) => part(bests_in_order(board, players), Page { offset, limit }),
            None => board.page(offset, limit + 1),
        };
        more |= entries.len() > limit;
        for entry in entries.iter().take(limit) {
            picks.push(Pick { rank: Some(board.position_of(entry) + 1), ..Pick::of_entry(table, entry) });
        }
    }
    Ok((picks, more))
}

fn bests_in_order(board: Board, players: &[PlayerId]) -> Vec<Entry> {
    players.iter().filter_map(|&player| board.best(player).copied()).sorted().collect()
}

pub async fn hidden_scores(State(app): Shared, uri: Uri) -> Answer {
    let page = request::query::<Paging>(&uri)?.page()?;
    let hidden = part(app.hub.scores().hidden().iter().rev().copied(), page);
    let picks = hidden.into_iter().map(|(player, round)| Pick { player, round: Some(round), ..Pick::default() });
    answer(&app, picks.collect(), page).await
}

pub async fn history(State(app): Shared, Segments(player): Segments<PlayerId>, uri: Uri) -> Answer {
    let page = request::query::<Paging>(&uri)?.page()?;
    check_known(&app, player).await?;
    let scores = app.hub.store.history(player, with_one_more(page)).await.map_err(unavailable)?;
    let picks = scores.into_iter().map(|score| Pick { player, score: Some(score), ..Pick::default() });
    answer(&app, picks.collect(), page).await
}

pub async fn reports(State(app): Shared, uri: Uri) -> Answer {
    let page = request::query::<Paging>(&uri)?.page()?;
    let mut picks = Vec::new();
    for report in part(open_reports(&app).await?, page) {
        picks.push(Pick { player: report.player, round: Some(report.round), report: Some(report), ..Pick::default() });
    }
    answer(&app, picks, page).await
}

/// Those about an erased player are left out.
pub async fn open_reports(app: &App) -> Result<Vec<Report>, Error> {
    let mut reports = app.hub.store.reports().await.map_err(unavailable)?;
    reports.retain(|report| !app.hub.scores().is_removed(report.player));
    Ok(reports)
}
