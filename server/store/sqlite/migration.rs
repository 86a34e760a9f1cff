//! From format 1 to today's.
//!
//! It writes a new file, which then takes the old one's place. So an interruption leaves the old store as it was,
//! and no name lingers in a free page.

use super::tails::Tails;
use super::{file, sql, writer};
use crate::ids::Id;
use crate::store::format1::Converter;
use crate::store::{FORMAT, Record};
use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, params};
use std::collections::BTreeMap;
use std::path::Path;

/// Room for the indexes, whose keys arrive in no order.
const CACHE_KIB: i64 = 64 * 1024;

pub fn from_format_1(path: &Path) -> Result<()> {
    tracing::info!("moving the store to format {FORMAT}; this is safe to interrupt");
    let draft = path.with_added_extension("migrating");
    let migrated = file::write_whole(&draft, path, path, || {
        let old = Connection::open(path)?;
        // This empties and removes the -wal file, which must not be there when the new file takes the name.
        let mode: String = old.query_row("PRAGMA journal_mode = DELETE", [], |row| row.get(0))?;
        ensure!(mode == "delete", "another program has it open");
        let mut new = Connection::open(&draft)?;
        new.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
        file::prepare(&mut new)?;
        new.pragma_update(None, "cache_size", -CACHE_KIB)?;
        let transaction = new.transaction()?;
        convert(&old, &transaction)?;
        transaction.commit()?;
        // If root is doing this, the server's own user must still be able to open the store. Others cannot change it.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, chown};
            let original = path.metadata()?;
            _ = chown(&draft, Some(original.uid()), Some(original.gid()));
        }
        Ok(())
    });
    migrated
        .map_err(file::explain)
        .context("its migration, which needs room for a second copy, failed and changed nothing")
}

fn convert(old: &Connection, new: &Connection) -> Result<()> {
    let mut converter = Converter::default();
    // Every log repeats its players' names. Writing only the last of each, in order of id, is several times quicker.
    let mut names = BTreeMap::new();
    let tails = Tails::read(old)?;
    sql::each_row(old, "SELECT code, log, party, expires, player, unfinished FROM sessions", [], |row| {
        let Some(code) = sql::code(row) else { return Ok(()) };
        let mut record = Record { document: sql::document(row)?, log: sql::bytes(row, 1).to_vec() };
        if let Some(tail) = tails.of(code) {
            tail.complete(&mut record.log);
        }
        converter.session(&mut record);
        writer::put_document(new, code, &record.document)?;
        sql::execute(new, "INSERT INTO log_parts VALUES (?, 0, ?)", params![code.as_str(), record.log])?;
        names.extend(converter.names.drain(..));
        Ok(())
    })?;
    sql::each_row(old, "SELECT scores, log, number, id FROM rounds ORDER BY number", [], |row| {
        let Ok(id) = row.get::<_, Id>("id") else { return Ok(()) };
        let number: i64 = row.get("number")?;
        let summary = converter.summary(id, sql::bytes(row, 0));
        let mut log = sql::bytes(row, 1).to_vec();
        converter.log(&mut log);
        sql::execute(new, "INSERT INTO rounds VALUES (?, ?, NULL, ?, ?)", params![number, id, summary, log])?;
        names.extend(converter.names.drain(..));
        Ok(())
    })?;
    sql::each_row(old, "SELECT player, round FROM history", [], |row| {
        let round: i64 = row.get("round")?;
        sql::execute(new, "INSERT INTO history VALUES (?, ?)", params![sql::bytes(row, 0), round])?;
        Ok(())
    })?;
    sql::each_row(old, "SELECT item FROM news ORDER BY number", [], |row| {
        if let Some(item) = converter.news(sql::bytes(row, 0)) {
            writer::publish(new, &item)?;
        }
        names.extend(converter.names.drain(..));
        Ok(())
    })?;
    for (player, name) in names {
        writer::put_name(new, player, name.as_ref())?;
    }
    Ok(())
}
