//! Opening a SQLite file: ours, whole, of a version that we know, and not in use.

use super::{migration, sql};
use crate::store::{FORMAT, check_format};
use anyhow::{Error, Result, anyhow, bail, ensure};
use rusqlite::{Connection, ErrorCode, OpenFlags};
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;

const APPLICATION_ID: u32 = 0x6772_6964;
/// Checking every page of a larger file would hold up the start; what start-up reads is checked in any case.
const FULL_CHECK_BYTES: u64 = 128 << 20;

/// Returns a connection for writing, and a lock that keeps other servers out while it is held.
pub fn open(path: &Path) -> Result<(Connection, File)> {
    ensure!(!path.is_dir(), "it is a directory; name a file");
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    let length = open_or_create(path)?.metadata()?.len();
    let real_path = path.canonicalize()?;
    // Beside the file, so that SQLite's own locks stay free for a backup.
    let lock = open_or_create(&real_path.with_added_extension("lock"))?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => bail!("another gridcade has it open"),
        other => other?,
    }
    if length > 0 && inspect(path, length)? == 1 {
        migration::from_format_1(&real_path)?;
    }
    let mut db = Connection::open(path)?;
    // Anything less than FULL can lose an announced result in a power cut.
    db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")?;
    prepare(&mut db)?;
    Ok((db, lock))
}

/// For reading and writing, without which Windows will neither lock a file nor sync it.
/// Only its owner may read a new one, because seeds and private codes are in a store.
fn open_or_create(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create(true).truncate(false).open(path)
}

pub fn reader(path: &Path) -> Result<Connection> {
    Ok(Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX)?)
}

/// Tunes a connection for writing, and makes the tables that the store lacks.
pub fn prepare(db: &mut Connection) -> Result<()> {
    // A name that is replaced or erased is overwritten.
    db.pragma_update(None, "secure_delete", true)?;
    db.pragma_update(None, "temp_store", "MEMORY")?;
    // The system caches the file; this need only hold one commit's pages.
    db.pragma_update(None, "cache_size", -512)?;
    db.set_prepared_statement_cache_capacity(48);
    if sql::number(db, "PRAGMA user_version", [])? == 0 {
        let transaction = db.transaction()?;
        transaction.execute_batch(include_str!("schema.sql"))?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", FORMAT)?;
        transaction.commit()?;
    }
    db.execute_batch(include_str!("additions.sql"))?;
    Ok(())
}

/// Returns the store's format, without changing it.
fn inspect(path: &Path, length: u64) -> Result<u32> {
    let db = reader(path)?;
    let is_blank = sql::number(&db, "SELECT count(*) FROM sqlite_schema", [])? == 0;
    let is_ours = sql::number(&db, "PRAGMA application_id", [])? == u64::from(APPLICATION_ID);
    ensure!(is_blank || is_ours, "it is another program's database");
    let format = sql::number(&db, "PRAGMA user_version", [])? as u32;
    check_format(format)?;
    if length <= FULL_CHECK_BYTES {
        let verdict: String = db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        ensure!(verdict == "ok", "it is corrupt ({})", verdict.replace('\n', " "));
    }
    Ok(format)
}

/// Says whether the file or its disk is at fault. Someone who is told "corrupt" may delete a sound store.
pub fn explain(error: Error) -> Error {
    if error.downcast_ref::<io::Error>().is_some_and(|cause| cause.kind() == io::ErrorKind::PermissionDenied) {
        return error.context("the user that runs gridcade must be able to write to it and to its folder");
    }
    let Some(cause) = error.downcast_ref::<rusqlite::Error>() else { return error };
    match cause.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
            anyhow!("it is corrupt, or not a gridcade store ({cause})")
        }
        Some(ErrorCode::ReadOnly | ErrorCode::DiskFull | ErrorCode::SystemIoFailure | ErrorCode::CannotOpen) => {
            anyhow!("its folder takes no writes; see whether the disk is full, read-only or failing ({cause})")
        }
        _ => error,
    }
}

/// Has `fill` write a new file at `draft`, and only then gives it the name `target` and the permissions of `like`.
/// So the target appears whole or not at all. `fill` must close all three files, or Windows will not rename them.
pub fn write_whole(draft: &Path, target: &Path, like: &Path, fill: impl FnOnce() -> Result<()>) -> Result<()> {
    let write = || {
        // This also empties a draft that an interrupted run left behind.
        open_or_create(draft)?.set_len(0)?;
        fill()?;
        let file = open_or_create(draft)?;
        file.set_permissions(fs::metadata(like)?.permissions())?;
        file.sync_all()?;
        drop(file);
        fs::rename(draft, target)?;
        // Makes the new name durable. Not every system can sync a folder.
        if let Some(Ok(folder)) = target.parent().map(File::open) {
            _ = folder.sync_all();
        }
        Ok(())
    };
    let outcome = write();
    if outcome.is_err() {
        _ = fs::remove_file(draft);
    }
    outcome
}
