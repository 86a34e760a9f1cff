//! The default store: one SQLite file, used by one node.

mod backup;
mod file;
mod migration;
mod moderation;
mod scrubbing;
mod sql;
mod tails;
mod writer;

pub use backup::backup;

use super::*;
use crate::ids::Id;
use crate::packed;
use foldhash::HashSet;
use rusqlite::{Connection, Row, params};
use sql::{first_row, many_rows, rows};
use std::{fs::File, path::Path};
use tails::Tails;
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;
use writer::Writer;

pub struct Sqlite {
    // One connection for each lane. The writer is closed last, which leaves the store as one file.
    entry: Arc<Mutex<Connection>>,
    browsing: Arc<Mutex<Connection>>,
    writer: Arc<Mutex<Writer>>,
    tails: Arc<parking_lot::Mutex<Tails>>,
    /// Every code in use, so that neither a new session nor a wrong code touches the disk.
    codes: parking_lot::Mutex<HashSet<Code>>,
    /// `None` for a store in memory.
    lock: Option<File>,
}

impl Sqlite {
    pub fn open(path: &Path) -> Result<Sqlite> {
        let opened = file::open(path).and_then(|(db, lock)| Sqlite::new(db, || file::reader(path), Some(lock)));
        opened.map_err(file::explain)
    }

    pub fn in_memory() -> Result<Sqlite> {
        let name = format!("file:{}?mode=memory&cache=shared", Id::random());
        let mut db = Connection::open(&name)?;
        file::prepare(&mut db)?;
        let reader = || {
            let reader = Connection::open(&name)?;
            // Otherwise a read would lock its tables against the writer.
            reader.pragma_update(None, "read_uncommitted", true)?;
            Ok(reader)
        };
        Sqlite::new(db, reader, None)
    }

    fn new(db: Connection, reader: impl Fn() -> Result<Connection>, lock: Option<File>) -> Result<Sqlite> {
        let codes = rows(&db, "SELECT code FROM sessions", [], |row| Ok(sql::code(row)))?;
        let writer = Writer::new(db)?;
        Ok(Sqlite {
            entry: Arc::new(Mutex::new(reader()?)),
            browsing: Arc::new(Mutex::new(reader()?)),
            tails: writer.tails.clone(),
            writer: Arc::new(Mutex::new(writer)),
            codes: parking_lot::Mutex::new(codes.into_iter().flatten().collect()),
            lock,
        })
    }

    async fn read<T: Send + 'static>(
        &self,
        lane: Lane,
        work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        match lane {
            Lane::Commits => in_turn(&self.writer, |writer| work(&writer.db)).await,
            Lane::Entry => in_turn(&self.entry, |db| work(db)).await,
            Lane::Browsing => in_turn(&self.browsing, |db| work(db)).await,
        }
    }

    async fn browse<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.read(Lane::Browsing, work).await
    }
}

/// Waits for the connection, and then works on a thread that may block.
async fn in_turn<C: Send + 'static, T: Send + 'static>(
    connection: &Arc<Mutex<C>>,
    work: impl FnOnce(&mut C) -> Result<T> + Send + 'static,
) -> Result<T> {
    let mut connection = connection.clone().lock_owned().await;
    spawn_blocking(move || work(&mut connection)).await?
}

fn record(db: &Connection, tails: &parking_lot::Mutex<Tails>, code: Code) -> Result<Option<Record>> {
    // The tail is taken first. If it is merged meanwhile, it is laid over the same bytes.
    let tail = tails.lock().of(code);
    let query = "SELECT party, expires, player, unfinished FROM sessions WHERE code = ?";
    let Some(document) = first_row(db, query, [code.as_str()], sql::document)? else { return Ok(None) };
    let mut log = tails::merged_log(db, code)?;
    if let Some(tail) = tail {
        tail.complete(&mut log);
    }
    Ok(Some(Record { document, log }))
}

fn read_news(db: &Connection, skip: u64) -> Result<Vec<Option<News>>> {
    let query = "SELECT item FROM news WHERE number > ? ORDER BY number LIMIT ?";
    many_rows(db, query, [skip as i64, NEWS_ROWS as i64], NEWS_ROWS, unpack)
}

/// The first column of a row, if it can be decoded.
fn unpack<T: serde::de::DeserializeOwned>(row: &Row) -> Result<Option<T>> {
    Ok(packed::decode(sql::bytes(row, 0)).ok())
}

#[async_trait]
impl Store for Sqlite {
    async fn commit(&self, writes: Arc<Vec<Write>>) -> Result<Vec<Lease>> {
        let batch = writes.clone();
        in_turn(&self.writer, move |writer| writer.commit(&batch)).await?;
        let mut codes = self.codes.lock();
        for write in writes.iter() {
            match write {
                Write::Session(session) if session.document.is_some() => {
                    codes.insert(session.lease.code);
                }
                Write::Delete(lease) => {
                    codes.remove(&lease.code);
                }
                _ => {}
            }
        }
        Ok(Vec::new())
    }

    async fn news(&self, skip: u64) -> Result<Vec<Option<News>>> {
        self.read(Lane::Commits, move |db| read_news(db, skip)).await
    }

    async fn scrub(&self) -> Result<()> {
        if self.lock.is_none() {
            return Ok(());
        }
        in_turn(&self.writer, |writer| scrubbing::empty_wal(&writer.db)).await
    }

    async fn reserve(&self, code: Code) -> Result<Option<Lease>> {
        let is_free = self.codes.lock().insert(code);
        Ok(is_free.then_some(Lease { code, epoch: 1 }))
    }

    async fn claim(&self, code: Code) -> Result<Claim> {
        if !self.codes.lock().contains(&code) {
            return Ok(Claim::Missing);
        }
        let tails = self.tails.clone();
        match self.read(Lane::Entry, move |db| record(db, &tails, code)).await? {
            Some(record) => Ok(Claim::Ours(Lease { code, epoch: 1 }, record)),
            None => Ok(Claim::Missing),
        }
    }

    async fn names(&self, lane: Lane, players: &[PlayerId]) -> Result<Vec<Option<Name>>> {
        let query = "SELECT name FROM people WHERE id = ?";
        let players = players.to_vec();
        self.read(lane, move |db| {
            players.iter().map(|player| first_row(db, query, [player], |row| Ok(sql::text(row, 0).into()))).collect()
        })
        .await
    }

    async fn all_names(&self, from: Vec<u8>) -> Result<Names> {
        let query = "SELECT id, name FROM people WHERE id > ? AND length(id) = 12 ORDER BY id LIMIT ?";
        let read = |row: &Row| Ok((row.get::<_, Id>(0)?, Name::from(sql::text(row, 1))));
        let names =
            self.browse(move |db| many_rows(db, query, params![from, BULK_ROWS as i64], BULK_ROWS, read)).await?;
        let next = names.last().map(|(Id(last), _)| last.to_vec());
        Ok(Names { names, next })
    }

    async fn list_names(&self, list: NameList, page: Page) -> Result<Vec<PlayerId>> {
        self.browse(move |db| moderation::list_names(db, &list, page)).await
    }

    async fn namings(&self, players: &[PlayerId]) -> Result<Vec<Naming>> {
        let players = players.to_vec();
        self.browse(move |db| players.into_iter().map(|player| moderation::naming(db, player)).collect()).await
    }

    async fn reports(&self) -> Result<Vec<Report>> {
        self.browse(moderation::reports).await
    }

    async fn summaries(&self, ids: &[RoundId]) -> Result<Vec<Option<Summary>>> {
        let query = "SELECT summary FROM rounds WHERE id = ?";
        let ids = ids.to_vec();
        self.browse(move |db| ids.iter().map(|id| Ok(first_row(db, query, [id], unpack)?.flatten())).collect()).await
    }

    async fn expired(&self, now: i64) -> Result<Vec<Code>> {
        let query = "SELECT code FROM sessions WHERE expires < ? LIMIT ?";
        let codes = self.browse(move |db| rows(db, query, [now, BULK_ROWS as i64], |row| Ok(sql::code(row)))).await?;
        Ok(codes.into_iter().flatten().collect())
    }

    async fn unfinished(&self, player: PlayerId, page: Page) -> Result<Rows<String>> {
        self.browse(move |db| {
            let total = sql::number(db, "SELECT count(*) FROM sessions WHERE player = ?", [player])? as usize;
            let query = "SELECT unfinished FROM sessions WHERE player = ?
                ORDER BY expires DESC, code DESC LIMIT ? OFFSET ?";
            let values = params![player, page.limit as i64, page.offset as i64];
            Ok(Rows { total, rows: rows(db, query, values, |row| Ok(sql::text(row, 0).into()))? })
        })
        .await
    }

    async fn history(&self, player: PlayerId, page: Page) -> Result<Vec<Score>> {
        self.browse(move |db| {
            let query = "SELECT summary FROM history JOIN rounds ON number = round WHERE player = ?
                ORDER BY round DESC LIMIT ? OFFSET ?";
            let values = params![player, page.limit as i64, page.offset as i64];
            let scores = rows(db, query, values, |row| Ok(Summary::score_of(player, sql::bytes(row, 0))))?;
            Ok(scores.into_iter().flatten().collect())
        })
        .await
    }

    async fn day_scores(&self, day: Day) -> Result<Vec<Score>> {
        let query = "SELECT score FROM first_rounds WHERE day = ?";
        let scores = self.browse(move |db| rows(db, query, [day.number], unpack)).await?;
        Ok(scores.into_iter().flatten().collect())
    }

    async fn days_played(&self, player: PlayerId) -> Result<Vec<Day>> {
        let query = "SELECT DISTINCT day FROM first_rounds WHERE player = ? ORDER BY day DESC";
        self.browse(move |db| rows(db, query, [player], |row| Ok(Day { number: row.get(0)? }))).await
    }

    async fn rounds_of(&self, player: PlayerId, limit: usize) -> Result<Vec<(RoundId, Option<Summary>)>> {
        let query = "SELECT summary, id FROM history JOIN rounds ON number = round
            WHERE player = ? AND typeof(id) = 'blob' AND length(id) = 12 ORDER BY round LIMIT ?";
        let read = |row: &Row| Ok((row.get(1)?, unpack(row)?));
        self.browse(move |db| rows(db, query, params![player, limit as i64], read)).await
    }

    async fn old_news(&self, skip: u64) -> Result<Vec<Option<News>>> {
        self.browse(move |db| read_news(db, skip)).await
    }

    async fn replay_bytes(&self, id: RoundId) -> Result<Option<usize>> {
        let query = "SELECT length(log) FROM rounds WHERE id = ?";
        self.browse(move |db| first_row(db, query, [id], |row| Ok(row.get::<_, i64>(0)? as usize))).await
    }

    async fn replay(&self, id: RoundId) -> Result<Option<Vec<u8>>> {
        let query = "SELECT log FROM rounds WHERE id = ?";
        self.browse(move |db| first_row(db, query, [id], |row| Ok(sql::bytes(row, 0).to_vec()))).await
    }

    async fn removed(&self, party: PartyId, players: &[PlayerId]) -> Result<Vec<PlayerId>> {
        let query = "SELECT 1 FROM removals WHERE party = ? AND player = ?";
        let players = players.to_vec();
        self.browse(move |db| {
            let mut removed = Vec::new();
            for player in players {
                if db.prepare_cached(query)?.exists([party, player])? {
                    removed.push(player);
                }
            }
            Ok(removed)
        })
        .await
    }

    async fn aliases(&self, party: PartyId) -> Result<Aliases> {
        self.browse(move |db| {
            let query = "SELECT aliases FROM aliases WHERE party = ?";
            let found = first_row(db, query, [party], |row| packed::decode(sql::bytes(row, 0)))?;
            Ok(found.unwrap_or_default())
        })
        .await
    }

    async fn party_rounds(&self, party: PartyId, page: Page) -> Result<Rows<Summary>> {
        self.browse(move |db| {
            let total = sql::number(db, "SELECT count(*) FROM rounds WHERE party = ?", [party])? as usize;
            let query = "SELECT summary FROM rounds WHERE party = ? ORDER BY number LIMIT ? OFFSET ?";
            let summaries = rows(db, query, params![party, page.limit as i64, page.offset as i64], unpack)?;
            Ok(Rows { total, rows: summaries.into_iter().flatten().collect() })
        })
        .await
    }

    async fn rounds(&self, after: u64, limit: usize) -> Result<Vec<(u64, Option<Summary>)>> {
        let query = "SELECT summary, number FROM rounds WHERE number > ? ORDER BY number LIMIT ?";
        let read = |row: &Row| Ok((row.get::<_, i64>(1)? as u64, unpack(row)?));
        self.browse(move |db| rows(db, query, [after as i64, limit as i64], read)).await
    }

    async fn count(&self) -> Result<u64> {
        let query = "SELECT (SELECT count(*) FROM sessions) + (SELECT count(*) FROM rounds)
            + (SELECT count(*) FROM people) + (SELECT count(*) FROM news)";
        self.browse(move |db| sql::number(db, query, [])).await
    }

    async fn bytes(&self) -> Result<u64> {
        self.browse(|db| {
            let pages = sql::number(db, "PRAGMA page_count", [])?;
            let free_pages = sql::number(db, "PRAGMA freelist_count", [])?;
            Ok(pages.saturating_sub(free_pages) * sql::number(db, "PRAGMA page_size", [])?)
        })
        .await
    }

    async fn export(&self, to: mpsc::Sender<Write>) -> Result<()> {
        let codes: Vec<Code> = self.codes.lock().iter().copied().collect();
        let tails = self.tails.clone();
        self.browse(move |db| {
            for code in codes {
                if let Some(record) = record(db, &tails, code)? {
                    to.blocking_send(Write::Session(SessionWrite::whole(code, record)))?;
                }
            }
            sql::each_row(db, "SELECT party, aliases FROM aliases", [], |row| {
                Ok(to.blocking_send(Write::Aliases(row.get(0)?, packed::decode(sql::bytes(row, 1))?))?)
            })?;
            sql::each_row(db, "SELECT player, reset FROM namings WHERE reset IS NOT NULL", [], |row| {
                to.blocking_send(Write::Name(row.get(0)?, Some(sql::text(row, 1).into())))?;
                Ok(to.blocking_send(Write::ResetName(row.get(0)?))?)
            })?;
            sql::each_row(db, "SELECT party, player FROM removals", [], |row| {
                Ok(to.blocking_send(Write::Removal { party: row.get(0)?, player: row.get(1)? })?)
            })
        })
        .await
    }
}
