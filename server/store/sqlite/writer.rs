//! The one connection that writes.

use crate::ids::Code;
use crate::store::{Write, encode};
use anyhow::Result;
use foldhash::{HashMap, HashSet};
use rusqlite::{Connection, OptionalExtension, params};

/// Folding touches every running session's row, so it should be rare; but a crash leaves it to the next start.
const FOLD_AFTER_ROWS: usize = 200_000;

pub struct Writer {
    pub connection: Connection,
    /// The sessions that may have rows in the journal, and how many rows it has.
    journaled: HashSet<Code>,
    rows: usize,
}

impl Writer {
    pub fn new(connection: Connection) -> Result<Writer> {
        let mut writer = Writer { connection, journaled: HashSet::default(), rows: 0 };
        writer.fold()?;
        Ok(writer)
    }

    pub fn commit(&mut self, writes: &[Write]) -> Result<()> {
        if self.rows > FOLD_AFTER_ROWS {
            self.fold()?;
        }
        let mut cancelled = HashSet::default();
        let db = self.connection.transaction()?;
        {
            let mut journal = db.prepare_cached("INSERT INTO journal VALUES (?, ?, ?)")?;
            let mut publish = db.prepare_cached("INSERT INTO news (item) VALUES (?)")?;
            for write in writes {
                if let Write::Session { lease, .. } | Write::Delete(lease) = write
                    && self.journaled.contains(&lease.code)
                {
                    cancelled.insert(lease.code);
                    self.rows += journal.execute(params![lease.code.as_str(), None::<i64>, None::<&[u8]>])?;
                }
                match write {
                    Write::Session { lease, record, .. } => {
                        let (player, unfinished) = record.unfinished.as_ref().map(|(id, json)| (id.0, json)).unzip();
                        let row =
                            params![lease.code.as_str(), record.party, record.expires, player, unfinished, record.log];
                        db.prepare_cached("REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?)")?.execute(row)?;
                    }
                    Write::Append { lease, offset, bytes } => {
                        self.journaled.insert(lease.code);
                        cancelled.remove(&lease.code);
                        self.rows += journal.execute(params![lease.code.as_str(), *offset as i64, bytes])?;
                    }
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
        cancelled.iter().for_each(|code| _ = self.journaled.remove(code));
        Ok(())
    }

    /// Makes this session's row whole.
    pub fn fold_for(&mut self, code: Code) -> Result<()> {
        if self.journaled.contains(&code) { self.fold() } else { Ok(()) }
    }

    /// Moves the journal's bytes onto the ends of the sessions' logs.
    pub fn fold(&mut self) -> Result<()> {
        let db = self.connection.transaction()?;
        {
            let mut tails: HashMap<String, Vec<(u32, Vec<u8>)>> = HashMap::default();
            let mut journal = db.prepare_cached("SELECT code, offset, bytes FROM journal ORDER BY rowid")?;
            for row in journal.query_map([], |row| <(String, Option<u32>, Option<Vec<u8>>)>::try_from(row))? {
                match row? {
                    (code, Some(offset), Some(bytes)) => tails.entry(code).or_default().push((offset, bytes)),
                    (code, ..) => _ = tails.remove(&code),
                }
            }
            let mut read = db.prepare_cached("SELECT log FROM sessions WHERE code = ?")?;
            let mut write = db.prepare_cached("UPDATE sessions SET log = ? WHERE code = ?")?;
            for (code, chunks) in tails {
                let Some(mut log) = read.query_row([&code], |row| row.get::<_, Vec<u8>>(0)).optional()? else {
                    continue;
                };
                for (offset, bytes) in chunks {
                    log.truncate(offset as usize);
                    log.extend(bytes);
                }
                write.execute(params![log, code])?;
            }
            db.execute("DELETE FROM journal", [])?;
        }
        db.commit()?;
        (self.journaled, self.rows) = (HashSet::default(), 0);
        Ok(())
    }
}
