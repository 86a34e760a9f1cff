//! Leaderboards as CSV, written a few rows at a time so that the boards are never held for long.

use super::streaming::{CHUNK_BYTES, Meter};
use crate::accounts::Account;
use crate::engine::{GameKind, Mode};
use crate::error::Error;
use crate::names::Name;
use crate::protocol::Moment;
use crate::runtime::Hub;
use crate::scores::{DayBoards, Entry, Period, Table};
use crate::web::spreadsheet::{self, cell, id_cell};
use axum::body::Body;
use axum::http::HeaderMap;
use axum::response::Response;
use itertools::Itertools;
use std::collections::VecDeque;
use std::sync::Arc;

/// A row takes about 128 bytes.
const CHUNK_ROWS: usize = CHUNK_BYTES / 128;

/// What is left to write of one board.
pub struct Sheet {
    game: &'static GameKind,
    mode: &'static Mode,
    bots: bool,
    /// Where the board is, for a daily challenge.
    day: Option<Arc<DayBoards>>,
    period: Period,
    /// How many rows stand above the next one.
    offset: usize,
    rows_left: usize,
    /// The next rows are those after this one. By offset, a new score above would make a row come twice.
    last: Option<Entry>,
}

impl Sheet {
    pub fn new(table: &Table, day: Option<Arc<DayBoards>>, period: Period, offset: usize, limit: usize) -> Sheet {
        Sheet {
            game: table.game,
            mode: table.mode,
            bots: table.bots,
            day,
            period,
            offset,
            rows_left: limit,
            last: None,
        }
    }

    fn is_of(&self, table: &Table) -> bool {
        table.bots == self.bots && table.game.name == self.game.name && table.mode.name == self.mode.name
    }

    fn next_entries(&self, hub: &Hub) -> Vec<Entry> {
        match &self.day {
            Some(boards) => self.next_entries_in(&boards.tables()),
            None => self.next_entries_in(hub.scores().tables()),
        }
    }

    /// A daily challenge's period is its date.
    fn period_name(&self) -> String {
        self.day.as_ref().map_or(self.period.word().into(), |boards| boards.day.to_string())
    }

    fn next_entries_in(&self, tables: &[Table]) -> Vec<Entry> {
        let Some(table) = tables.iter().find(|table| self.is_of(table)) else { return Vec::new() };
        let board = table.board(self.period);
        let offset = self.last.map_or(self.offset, |last| board.offset_after(&last));
        board.page(offset, self.rows_left.min(CHUNK_ROWS))
    }

    fn take_row(&mut self, entry: Entry, name: &Name, details: &[&str]) -> Vec<String> {
        self.offset += 1;
        self.rows_left -= 1;
        self.last = Some(entry);
        let mut cells = vec![
            self.game.name.into(),
            self.mode.name.into(),
            self.period_name(),
            self.offset.to_string(),
            entry.score.to_string(),
            cell(name),
            id_cell(entry.player),
            Moment::from_micros(entry.at).to_string(),
            id_cell(entry.round),
        ];
        for detail in details {
            let index = self.game.details.iter().position(|name| name == detail);
            cells.push(index.map_or_default(|index| entry.details[index].to_string()));
        }
        cells.push(entry.duration_ms.map_or_default(|ms| ms.to_string()));
        cells
    }
}

struct Export {
    sheets: VecDeque<Sheet>,
    /// Each game's details get columns of their own.
    details: Vec<&'static str>,
}

impl Export {
    fn new(sheets: Vec<Sheet>) -> Export {
        let details = sheets.iter().flat_map(|sheet| sheet.game.details).unique().collect();
        Export { sheets: sheets.into(), details }
    }

    fn file_name(&self) -> String {
        let mut parts = match self.sheets.iter().exactly_one() {
            Ok(sheet) => vec![sheet.game.name.to_string(), sheet.mode.name.into()],
            Err(_) => vec!["scores".into()],
        };
        if let Some(sheet) = self.sheets.front() {
            if sheet.period != Period::All {
                parts.push(sheet.period_name());
            }
            if sheet.bots {
                parts.push("bots".into());
            }
        }
        parts.join("-")
    }

    fn heading(&self) -> Vec<u8> {
        let mut columns = vec!["game", "mode", "period", "rank", "score", "name", "player", "at", "replay"];
        columns.extend(&self.details);
        columns.push("duration_ms");
        spreadsheet::heading(&columns)
    }

    fn next_chunk(&mut self, hub: &Hub) -> Option<Vec<u8>> {
        loop {
            let sheet = self.sheets.front_mut()?;
            let entries = sheet.next_entries(hub);
            if entries.is_empty() {
                self.sheets.pop_front();
                continue;
            }
            let mut rows = Vec::new();
            let players: Vec<_> = entries.iter().map(|entry| entry.player).collect();
            let names = hub.names.names(&players);
            for (entry, name) in entries.into_iter().zip(names) {
                rows.push(sheet.take_row(entry, &name, &self.details));
            }
            return Some(spreadsheet::lines(rows));
        }
    }
}

/// For a page of rows, which gets an ETag as any other page does.
pub fn whole(hub: &Hub, request: &HeaderMap, sheets: Vec<Sheet>) -> Response {
    let mut export = Export::new(sheets);
    let file = export.file_name();
    let mut body = export.heading();
    while let Some(chunk) = export.next_chunk(hub) {
        body.extend(chunk);
    }
    spreadsheet::file(request, &file, body)
}

/// For every row, at the `account`'s pace.
pub fn stream(hub: Arc<Hub>, account: Account, sheets: Vec<Sheet>) -> Result<Response, Error> {
    let export = Export::new(sheets);
    let file = export.file_name();
    let download = Download { heading: Some(export.heading()), export, hub, meter: Meter::holding(account, 0)? };
    let chunks = futures_util::stream::unfold(download, async |mut download| {
        let chunk = download.next_chunk().await?;
        Some((Ok::<_, !>(chunk), download))
    });
    Ok(spreadsheet::streamed_file(&file, Body::from_stream(chunks)))
}

struct Download {
    /// Until it has been sent.
    heading: Option<Vec<u8>>,
    export: Export,
    hub: Arc<Hub>,
    meter: Meter,
}

impl Download {
    async fn next_chunk(&mut self) -> Option<Vec<u8>> {
        if let Some(heading) = self.heading.take() {
            return Some(heading);
        }
        self.meter.give_way().await;
        self.export.next_chunk(&self.hub)
    }
}
