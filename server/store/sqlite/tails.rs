//! The ends of sessions' logs: the bytes that are in the journal table, and not yet merged into the logs' parts.

use super::sql;
use crate::ids::Code;
use anyhow::Result;
use rusqlite::{Connection, params};
use std::collections::BTreeMap;

#[derive(Clone)]
pub struct Tail {
    /// Its first row in the journal.
    row: i64,
    /// Where in the log it begins.
    offset: usize,
    bytes: Vec<u8>,
}

impl Tail {
    pub fn complete(&self, log: &mut Vec<u8>) {
        log.truncate(self.offset);
        log.extend(&self.bytes);
    }
}

/// The journal's contents, joined up for each session.
#[derive(Default)]
pub struct Tails {
    /// Not a hash table, whose growth leaves more memory resident.
    by_code: BTreeMap<Code, Tail>,
    /// Oldest first.
    by_row: BTreeMap<i64, Code>,
}

impl Tails {
    /// What an earlier process left. Rows that it had already merged do no harm, as each says where it belongs.
    pub fn read(db: &Connection) -> Result<Tails> {
        let mut tails = Tails::default();
        sql::each_row(db, "SELECT code, rowid, offset, bytes FROM journal ORDER BY rowid", [], |row| {
            let Some(code) = sql::code(row) else { return Ok(()) };
            match row.get::<_, u32>("offset") {
                Ok(offset) => tails.append(row.get(1)?, code, offset as usize, sql::bytes(row, 3)),
                Err(_) => tails.cancel(code),
            }
            Ok(())
        })?;
        Ok(tails)
    }

    pub fn of(&self, code: Code) -> Option<Tail> {
        self.by_code.get(&code).cloned()
    }

    /// Follows a row that has been committed to the journal.
    pub fn append(&mut self, row: i64, code: Code, offset: usize, bytes: &[u8]) {
        match self.by_code.get_mut(&code) {
            Some(tail) if offset > tail.offset => {
                tail.bytes.truncate(offset - tail.offset);
                tail.bytes.extend(bytes);
            }
            _ => {
                self.cancel(code);
                self.by_code.insert(code, Tail { row, offset, bytes: bytes.into() });
                self.by_row.insert(row, code);
            }
        }
    }

    pub fn cancel(&mut self, code: Code) {
        if let Some(tail) = self.by_code.remove(&code) {
            self.by_row.remove(&tail.row);
        }
    }

    /// Makes parts of the oldest `count` tails, and deletes the journal up to the oldest tail that is left.
    pub fn merge(&self, db: &Connection, count: usize) -> Result<()> {
        for code in self.by_row.values().take(count) {
            let tail = &self.by_code[code];
            let offset = tail.offset as i64;
            sql::execute(db, "DELETE FROM log_parts WHERE code = ? AND offset >= ?", params![code.as_str(), offset])?;
            // The operator may have deleted the session while its owner was still writing.
            let insert = "INSERT INTO log_parts SELECT code, ?, ? FROM sessions WHERE code = ?";
            sql::execute(db, insert, params![offset, tail.bytes, code.as_str()])?;
        }
        let oldest_left = self.by_row.keys().nth(count).unwrap_or(&i64::MAX);
        sql::execute(db, "DELETE FROM journal WHERE rowid < ?", [oldest_left])?;
        Ok(())
    }

    /// Once a merge of that many is committed.
    pub fn forget(&mut self, count: usize) {
        for _ in 0..count {
            let Some((_, code)) = self.by_row.pop_first() else { return };
            self.by_code.remove(&code);
        }
    }
}

/// A session's log, without its tail.
pub fn merged_log(db: &Connection, code: Code) -> Result<Vec<u8>> {
    let mut log = Vec::new();
    sql::each_row(db, "SELECT offset, bytes FROM log_parts WHERE code = ? ORDER BY offset", [code.as_str()], |row| {
        log.truncate(row.get::<_, u32>("offset").unwrap_or_default() as usize);
        log.extend(sql::bytes(row, 1));
        Ok(())
    })?;
    Ok(log)
}
