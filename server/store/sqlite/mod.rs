//! The default store: one SQLite file, used by one node.

mod file;
mod tails;
mod writer;

pub use file::backup;

use super::*;
use crate::ids::Id;
use foldhash::HashSet;
use rusqlite::{Connection, OptionalExtension, Row, params};
use std::{fs::File, path::Path};
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;
use writer::Writer;

const SESSION_COLUMNS: &str = "SELECT party, log, expires, player, unfinished, code FROM sessions";

pub struct Sqlite {
    /// Reads need not wait for a commit. A store in memory has only the one connection.
    reader: Option<Arc<Mutex<Connection>>>,
    writer: Arc<Mutex<Writer>>,
    /// Every code in use, so that neither a new session nor a wrong code touches the disk.
    codes: parking_lot::Mutex<HashSet<Code>>,
    _lock: Option<File>,
}

impl Sqlite {
    pub fn open(path: &Path) -> Result<Sqlite> {
        let (connection, lock) = file::open(path)?;
        Sqlite::new(connection, Some(file::read_only(path)?), Some(lock))
    }

    pub fn in_memory() -> Result<Sqlite> {
        let mut connection = Connection::open_in_memory()?;
        file::migrate(&mut connection)?;
        Sqlite::new(connection, None, None)
    }

    fn new(connection: Connection, reader: Option<Connection>, _lock: Option<File>) -> Result<Sqlite> {
        let codes =
            rows(&connection, "SELECT code FROM sessions", [], code)?.into_iter().collect::<HashSet<_>>().into();
        let (reader, writer) =
            (reader.map(|reader| Arc::new(reader.into())), Arc::new(Writer::new(connection)?.into()));
        Ok(Sqlite { reader, writer, codes, _lock })
    }

    async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Writer) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut writer = self.writer.clone().lock_owned().await;
        spawn_blocking(move || work(&mut writer)).await?
    }

    async fn read<T: Send + 'static>(&self, work: impl FnOnce(&Connection) -> Result<T> + Send + 'static) -> Result<T> {
        let Some(reader) = self.reader.clone() else { return self.write(|writer| work(&writer.connection)).await };
        let reader = reader.lock_owned().await;
        spawn_blocking(move || work(&reader)).await?
    }
}

fn rows<T>(
    db: &Connection,
    sql: &str,
    values: impl rusqlite::Params,
    read: impl FnMut(&Row) -> Result<T>,
) -> Result<Vec<T>> {
    db.prepare_cached(sql)?.query_and_then(values, read)?.collect()
}

fn code(row: &Row) -> Result<Code> {
    Ok(row.get_ref("code")?.as_str()?.parse()?)
}

fn record(row: &Row) -> Result<Record> {
    let unfinished = row.get::<_, Option<_>>(3)?.map(Id).zip(row.get(4)?);
    Ok(Record { party: row.get(0)?, log: row.get(1)?, expires: row.get(2)?, unfinished })
}

#[async_trait]
impl Store for Sqlite {
    async fn commit(&self, writes: Arc<Vec<Write>>) -> Result<Vec<Lease>> {
        let batch = writes.clone();
        self.write(move |writer| writer.commit(&batch)).await?;
        let mut codes = self.codes.lock();
        for write in writes.iter() {
            match write {
                Write::Session { lease, .. } => _ = codes.insert(lease.code),
                Write::Delete(lease) => _ = codes.remove(&lease.code),
                _ => {}
            }
        }
        Ok(Vec::new())
    }

    async fn reserve(&self, code: Code) -> Result<Option<Lease>> {
        Ok(self.codes.lock().insert(code).then_some(Lease { code, epoch: 1 }))
    }

    async fn claim(&self, code: Code) -> Result<Claim> {
        if !self.codes.lock().contains(&code) {
            return Ok(Claim::Missing);
        }
        let found = self.write(move |writer| {
            let sql = format!("{SESSION_COLUMNS} WHERE code = ?");
            let mut found = rows(&writer.connection, &sql, [code.as_str()], record)?.pop();
            found.iter_mut().for_each(|record| writer.tails.complete(code, &mut record.log));
            Ok(found)
        });
        Ok(found.await?.map_or(Claim::Missing, |record| Claim::Ours(Lease { code, epoch: 1 }, record)))
    }

    async fn expired(&self, now: i64) -> Result<Vec<Code>> {
        self.read(move |db| rows(db, "SELECT code FROM sessions WHERE expires < ? LIMIT 10000", [now], code)).await
    }

    async fn unfinished(&self, player: PlayerId) -> Result<Vec<String>> {
        self.read(move |db| {
            rows(db, "SELECT unfinished FROM sessions WHERE player = ?", [player.0], |row| Ok(row.get(0)?))
        })
        .await
    }

    async fn news(&self, skip: u64) -> Result<Vec<News>> {
        let sql = "SELECT item FROM news WHERE number > ? ORDER BY number LIMIT ?";
        self.read(move |db| rows(db, sql, [skip as i64, NEWS_PAGE as i64], |row| decode(row.get_ref(0)?.as_blob()?)))
            .await
    }

    async fn replay(&self, id: RoundId) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT log FROM rounds WHERE id = ?";
        self.read(move |db| Ok(db.prepare_cached(sql)?.query_row([id.0], |row| row.get(0)).optional()?)).await
    }

    async fn history(&self, player: PlayerId, limit: u32) -> Result<Vec<Score>> {
        let sql =
            "SELECT scores FROM history JOIN rounds ON number = round WHERE player = ? ORDER BY round DESC LIMIT ?";
        self.read(move |db| rows(db, sql, params![player.0, limit], |row| score_of(player, row.get_ref(0)?.as_blob()?)))
            .await
    }

    async fn size(&self) -> Result<u64> {
        let sql =
            "SELECT (SELECT count(*) FROM sessions) + (SELECT count(*) FROM rounds) + (SELECT count(*) FROM news)";
        self.read(move |db| Ok(db.query_row(sql, [], |row| row.get::<_, i64>(0))? as u64)).await
    }

    async fn export(&self, to: mpsc::Sender<Write>) -> Result<()> {
        self.write(Writer::fold_all).await?;
        let send = move |write| Ok(to.blocking_send(write)?);
        self.read(move |db| {
            rows(db, SESSION_COLUMNS, [], |row| {
                send(Write::Session { lease: Lease::overriding(code(row)?), record: record(row)?, release: true })
            })?;
            rows(db, "SELECT id, log, scores FROM rounds ORDER BY number", [], |row| {
                let scores = decode(row.get_ref(2)?.as_blob()?)?;
                send(Write::Round { lease: None, id: Id(row.get(0)?), log: row.get(1)?, scores, news: Vec::new() })
            })
            .map(drop)
        })
        .await
    }
}
