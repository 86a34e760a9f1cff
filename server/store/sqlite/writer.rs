//! The one connection that writes.

use super::tails::{Append, Tails};
use crate::ids::Code;
use crate::store::{Write, encode};
use anyhow::Result;
use rusqlite::{Connection, params};

/// Each commit folds a few tails, because folding them all at once would take a core from the ticks for a tenth of
/// a second. The journal so holds about this many rows for each running session.
const WRITES_PER_FOLD: usize = 32;

pub struct Writer {
    pub connection: Connection,
    pub tails: Tails,
    /// Writes that no fold has been done for.
    unpaid: usize,
}

impl Writer {
    pub fn new(connection: Connection) -> Result<Writer> {
        let mut writer = Writer { tails: Tails::read(&connection)?, connection, unpaid: 0 };
        writer.fold_all()?;
        Ok(writer)
    }

    pub fn commit(&mut self, writes: &[Write]) -> Result<()> {
        let owed = self.unpaid + writes.len();
        let (folds, mut journaled) = (owed / WRITES_PER_FOLD, Vec::new());
        let db = self.connection.transaction()?;
        if folds > 0 {
            self.tails.fold(&db, folds)?;
        }
        {
            let mut journal = db.prepare_cached("INSERT INTO journal VALUES (?, ?, ?)")?;
            let mut publish = db.prepare_cached("INSERT INTO news (item) VALUES (?)")?;
            for write in writes {
                if let Some((code, append)) = journal_row(write) {
                    let (offset, bytes) = append.map(|(offset, bytes)| (offset as i64, bytes)).unzip();
                    journal.execute(params![code.as_str(), offset, bytes])?;
                    journaled.push(db.last_insert_rowid());
                }
                match write {
                    Write::Session { lease, record, .. } => {
                        let (player, unfinished) = record.unfinished.as_ref().map(|(id, json)| (id.0, json)).unzip();
                        let row =
                            params![lease.code.as_str(), record.party, record.expires, player, unfinished, record.log];
                        db.prepare_cached("REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?)")?.execute(row)?;
                    }
                    Write::Append { .. } => {}
                    Write::Delete(lease) => {
                        db.prepare_cached("DELETE FROM sessions WHERE code = ?")?.execute([lease.code.as_str()])?;
                    }
                    Write::Round { id, log, scores, news, .. } => {
                        let sql = "INSERT OR IGNORE INTO rounds (id, scores, log) VALUES (?, ?, ?)";
                        if db.prepare_cached(sql)?.execute(params![id.0, encode(scores), log])? == 1 {
                            let number = db.last_insert_rowid();
                            let mut history = db.prepare_cached("INSERT OR IGNORE INTO history VALUES (?, ?)")?;
                            scores
                                .iter()
                                .try_for_each(|score| history.execute(params![score.player.0, number]).map(drop))?;
                            news.iter().try_for_each(|news| publish.execute([encode(news)]).map(drop))?;
                        }
                    }
                    Write::News(news) => _ = publish.execute([encode(news)])?,
                }
            }
        }
        db.commit()?;
        self.unpaid = owed % WRITES_PER_FOLD;
        self.tails.forget(folds);
        for (row, (code, append)) in journaled.into_iter().zip(writes.iter().filter_map(journal_row)) {
            self.tails.note(row, code, append);
        }
        Ok(())
    }

    /// Makes every session's row whole.
    pub fn fold_all(&mut self) -> Result<()> {
        let db = self.connection.transaction()?;
        self.tails.fold(&db, usize::MAX)?;
        db.commit()?;
        self.tails = Tails::default();
        Ok(())
    }
}

fn journal_row(write: &Write) -> Option<(Code, Append<'_>)> {
    match write {
        Write::Append { lease, offset, bytes } => Some((lease.code, Some((*offset, bytes)))),
        Write::Session { lease, .. } | Write::Delete(lease) => Some((lease.code, None)),
        Write::Round { .. } | Write::News(_) => None,
    }
}
