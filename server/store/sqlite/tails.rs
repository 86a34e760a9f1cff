//! The ends of sessions' logs that are in the journal table, and not yet in the sessions' own rows.

use crate::ids::Code;
use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, params};
use std::collections::BTreeMap;

/// A journal row's bytes and their offset in the log. `None` cancels the session's earlier rows.
pub type Append<'a> = Option<(usize, &'a [u8])>;

struct Tail {
    /// Its first row in the journal.
    row: i64,
    offset: usize,
    bytes: Vec<u8>,
}

#[derive(Default)]
pub struct Tails {
    /// Not a hash table, whose growth leaves more memory resident.
    by_code: BTreeMap<Code, Tail>,
    by_row: BTreeMap<i64, Code>,
}

impl Tails {
    /// What an earlier process left. Rows that it had already folded do no harm, as each says where it belongs.
    pub fn read(db: &Connection) -> Result<Tails> {
        let mut tails = Tails::default();
        let mut journal = db.prepare("SELECT rowid, code, offset, bytes FROM journal ORDER BY rowid")?;
        let mut rows = journal.query([])?;
        while let Some(row) = rows.next()? {
            let append = row.get::<_, Option<u32>>(2)?.map(|at| at as usize).zip(row.get_ref(3)?.as_blob_or_null()?);
            tails.note(row.get(0)?, row.get_ref(1)?.as_str()?.parse()?, append);
        }
        Ok(tails)
    }

    /// Follows one committed row.
    pub fn note(&mut self, row: i64, code: Code, append: Append) {
        if let (Some(tail), Some((offset, bytes))) = (self.by_code.get_mut(&code), append)
            && let Some(kept) = offset.checked_sub(tail.offset)
        {
            tail.bytes.truncate(kept);
            return tail.bytes.extend(bytes);
        }
        if let Some(old) = self.by_code.remove(&code) {
            self.by_row.remove(&old.row);
        }
        if let Some((offset, bytes)) = append {
            self.by_code.insert(code, Tail { row, offset, bytes: bytes.into() });
            self.by_row.insert(row, code);
        }
    }

    /// Makes whole the log from a session's row.
    pub fn complete(&self, code: Code, log: &mut Vec<u8>) {
        if let Some(tail) = self.by_code.get(&code) {
            log.truncate(tail.offset);
            log.extend(&tail.bytes);
        }
    }

    /// Writes the oldest tails into their sessions' rows, and deletes the journal up to the oldest that is left.
    pub fn fold(&self, db: &Connection, count: usize) -> Result<()> {
        let mut read = db.prepare_cached("SELECT log FROM sessions WHERE code = ?")?;
        let mut write = db.prepare_cached("UPDATE sessions SET log = ? WHERE code = ?")?;
        for &code in self.by_row.values().take(count) {
            if let Some(mut log) = read.query_row([code.as_str()], |row| row.get(0)).optional()? {
                self.complete(code, &mut log);
                write.execute(params![log, code.as_str()])?;
            }
        }
        let needed = self.by_row.keys().nth(count).unwrap_or(&i64::MAX);
        db.prepare_cached("DELETE FROM journal WHERE rowid < ?")?.execute([needed])?;
        Ok(())
    }

    /// Once a fold of that many is committed.
    pub fn forget(&mut self, count: usize) {
        for (_, code) in std::iter::from_fn(|| self.by_row.pop_first()).take(count) {
            self.by_code.remove(&code);
        }
    }
}
