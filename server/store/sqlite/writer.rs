//! The one connection that writes.

use super::moderation;
use super::sql::execute;
use super::tails::Tails;
use crate::ids::{Code, PlayerId, RoundId};
use crate::names::Name;
use crate::packed;
use crate::scores::News;
use crate::store::{Document, Summary, Write};
use anyhow::Result;
use parking_lot::Mutex;
use rusqlite::{Connection, params};
use std::sync::Arc;

/// One tail is merged for this many writes, because merging them all at once would take a core from the ticks for a
/// tenth of a second. The journal so holds about this many rows for each running session.
const WRITES_PER_MERGE: usize = 32;

pub struct Writer {
    pub db: Connection,
    pub tails: Arc<Mutex<Tails>>,
    writes_since_merge: usize,
    /// For each write of a commit, the row in which it added to a log. The list keeps its room for the next commit.
    appended: Vec<Option<i64>>,
}

impl Writer {
    /// Merges whatever the last process left in the journal.
    pub fn new(mut db: Connection) -> Result<Writer> {
        let transaction = db.transaction()?;
        Tails::read(&transaction)?.merge(&transaction, usize::MAX)?;
        transaction.commit()?;
        Ok(Writer { db, tails: Arc::default(), writes_since_merge: 0, appended: Vec::new() })
    }

    pub fn commit(&mut self, writes: &[Write]) -> Result<()> {
        let unmerged = self.writes_since_merge + writes.len();
        let merges = unmerged / WRITES_PER_MERGE;
        let transaction = self.db.transaction()?;
        if merges > 0 {
            self.tails.lock().merge(&transaction, merges)?;
        }
        self.appended.clear();
        for write in writes {
            self.appended.push(apply(&transaction, write)?);
        }
        transaction.commit()?;

        self.writes_since_merge = unmerged % WRITES_PER_MERGE;
        // The tails follow the journal only once the commit has succeeded.
        let mut tails = self.tails.lock();
        tails.forget(merges);
        for (write, &row) in writes.iter().zip(&self.appended) {
            match (write, row) {
                (Write::Session(write), Some(row)) => tails.append(row, write.lease.code, write.offset, &write.bytes),
                (Write::Delete(lease), _) => tails.cancel(lease.code),
                _ => {}
            }
        }
        Ok(())
    }
}

/// Returns the journal's new row, if the write adds to a session's log.
fn apply(db: &Connection, write: &Write) -> Result<Option<i64>> {
    match write {
        Write::Session(write) => {
            let code = write.lease.code;
            if let Some(document) = &write.document {
                put_document(db, code, document)?;
            }
            if !write.bytes.is_empty() {
                let values = params![code.as_str(), write.offset as i64, write.bytes.as_slice()];
                execute(db, "INSERT INTO journal VALUES (?, ?, ?)", values)?;
                return Ok(Some(db.last_insert_rowid()));
            }
        }
        Write::Delete(lease) => {
            let code = [lease.code.as_str()];
            execute(db, "DELETE FROM sessions WHERE code = ?", code)?;
            execute(db, "DELETE FROM log_parts WHERE code = ?", code)?;
            execute(db, "INSERT INTO journal VALUES (?, NULL, NULL)", code)?;
        }
        Write::Round { summary, log, news, .. } => add_round(db, summary, log, news)?,
        Write::DropRound(summary) => {
            for score in &summary.scores {
                drop_from_history(db, score.player, summary.id)?;
            }
            if let Some((day, _)) = summary.first_of_day() {
                execute(db, "DELETE FROM first_rounds WHERE day = ? AND round = ?", params![day.number, summary.id])?;
            }
            execute(db, "DELETE FROM rounds WHERE id = ?", [summary.id])?;
        }
        Write::Withdraw { player, round, summary } => {
            drop_from_history(db, *player, *round)?;
            if let Some(summary) = summary {
                execute(db, "UPDATE rounds SET summary = ? WHERE id = ?", params![packed::encode(summary), round])?;
            }
        }
        Write::BlankNews { skip } => {
            let values = params![packed::encode(&News::Blank), *skip as i64];
            execute(db, "UPDATE news SET item = ? WHERE number = ? + 1", values)?;
        }
        Write::Name(player, name) => put_name(db, *player, name.as_ref())?,
        Write::ResetName(player) => moderation::reset_name(db, *player)?,
        Write::RestoreName(player) => moderation::restore_name(db, *player)?,
        Write::Report(report) => moderation::add_report(db, report)?,
        Write::DismissReport { player, round } => {
            execute(db, "DELETE FROM reports WHERE player = ? AND round = ?", [player, round])?;
        }
        Write::Removal { party, player } => {
            execute(db, "INSERT OR IGNORE INTO removals VALUES (?, ?)", [party, player])?;
        }
        Write::Aliases(party, aliases) => {
            execute(db, "INSERT OR REPLACE INTO aliases VALUES (?, ?)", params![party, packed::encode(aliases)])?;
        }
        Write::News(news) => publish(db, &packed::encode(news))?,
    }
    Ok(None)
}

pub fn put_document(db: &Connection, code: Code, document: &Document) -> Result<()> {
    let player = document.unfinished.as_ref().map(|round| round.player);
    let json = document.unfinished.as_ref().map(|round| &round.json);
    let values = params![code.as_str(), document.party, document.expires, player, json];
    // REPLACE would move the row, and so write a page of every index.
    let upsert = "INSERT INTO sessions VALUES (?1, ?2, ?3, ?4, ?5)
        ON CONFLICT DO UPDATE SET party = ?2, expires = ?3, player = ?4, unfinished = ?5";
    execute(db, upsert, values)?;
    Ok(())
}

fn add_round(db: &Connection, summary: &Summary, log: &[u8], news: &[News]) -> Result<()> {
    let insert = "INSERT OR IGNORE INTO rounds (id, party, summary, log) VALUES (?, ?, ?, ?)";
    let is_new = execute(db, insert, params![summary.id, summary.party, packed::encode(summary), log])? == 1;
    if !is_new {
        return Ok(());
    }
    let number = db.last_insert_rowid();
    for score in &summary.scores {
        execute(db, "INSERT OR IGNORE INTO history VALUES (?, ?)", params![score.player, number])?;
    }
    if let Some((day, score)) = summary.first_of_day() {
        let values = params![day.number, summary.id, score.player, packed::encode(score)];
        execute(db, "REPLACE INTO first_rounds VALUES (?, ?, ?, ?)", values)?;
    }
    for item in news {
        publish(db, &packed::encode(item))?;
    }
    Ok(())
}

fn drop_from_history(db: &Connection, player: PlayerId, round: RoundId) -> Result<()> {
    let delete = "DELETE FROM history WHERE player = ? AND round = (SELECT number FROM rounds WHERE id = ?)";
    execute(db, delete, [player, round])?;
    Ok(())
}

pub fn put_name(db: &Connection, player: PlayerId, name: Option<&Name>) -> Result<()> {
    match name {
        Some(name) => execute(db, "REPLACE INTO people VALUES (?, ?)", params![player, name.as_str()])?,
        None => execute(db, "DELETE FROM people WHERE id = ?", [player])?,
    };
    moderation::index_name(db, player, name)
}

pub fn publish(db: &Connection, item: &[u8]) -> Result<()> {
    execute(db, "INSERT INTO news (item) VALUES (?)", [item])?;
    Ok(())
}
