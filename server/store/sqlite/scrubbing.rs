//! Getting the last bytes of deleted names out of the files.
//!
//! With `secure_delete`, SQLite overwrites a deleted row and a freed page, and the bundled version also the copy that a
//! row leaves when it moves to another page. That leaves the earlier versions of pages in the -wal file.

use anyhow::Result;
use rusqlite::Connection;
use std::time::Duration;

/// Results wait meanwhile, and a backup may read for minutes.
const READER_PATIENCE: Duration = Duration::from_millis(50);
/// What rusqlite sets.
const USUAL_PATIENCE: Duration = Duration::from_secs(5);

/// If a backup is reading just now, the file stays as it is until the next call.
pub fn empty_wal(db: &Connection) -> Result<()> {
    db.busy_timeout(READER_PATIENCE)?;
    let outcome = db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()));
    db.busy_timeout(USUAL_PATIENCE)?;
    Ok(outcome?)
}
