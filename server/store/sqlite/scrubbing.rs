//! Getting the last bytes of deleted names out of the files.
//!
//! With `secure_delete`, SQLite overwrites a deleted row and a freed page. That misses two places: the earlier
//! versions of pages in the -wal file, and the copy that a row can leave behind when it moves to another page.

use anyhow::Result;
use rusqlite::Connection;
use std::time::Duration;

/// Every table that holds a name, or a part of one.
const NAME_TABLES: [&str; 3] = ["people", "namings", "name_keys"];
/// Tables of this many rows are rewritten too quickly to delay a result.
const FEW_ROWS: usize = 5000;
/// Results wait meanwhile, and a backup may read for minutes.
const READER_PATIENCE: Duration = Duration::from_millis(50);
/// What rusqlite sets.
const USUAL_PATIENCE: Duration = Duration::from_secs(5);

pub fn has_few_names(db: &Connection) -> Result<bool> {
    for table in NAME_TABLES {
        if db.prepare(&format!("SELECT 1 FROM {table} LIMIT 1 OFFSET {FEW_ROWS}"))?.exists([])? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Emptying a table overwrites all of its pages and its indexes' pages.
pub fn rewrite_names(db: &mut Connection) -> Result<()> {
    let transaction = db.transaction()?;
    for table in NAME_TABLES {
        transaction.execute_batch(&format!(
            "CREATE TABLE rewriting AS SELECT * FROM {table};
            DELETE FROM {table};
            INSERT INTO {table} SELECT * FROM rewriting;
            DROP TABLE rewriting"
        ))?;
    }
    Ok(transaction.commit()?)
}

/// Returns false if a reader is in the way.
pub fn empty_wal(db: &Connection) -> Result<bool> {
    db.busy_timeout(READER_PATIENCE)?;
    let is_blocked = db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0));
    db.busy_timeout(USUAL_PATIENCE)?;
    Ok(!is_blocked?)
}
