//! Opening a SQLite file: ours, whole, of a version that we know, and not in use.

use anyhow::{Result, bail, ensure};
use rusqlite::{Connection, OpenFlags};
use rusqlite_migration::{M, Migrations};
use std::fs::{self, File, TryLockError};
use std::path::Path;

/// The format version is the number of migrations applied. Never edit one that has been released.
const MIGRATIONS: &[M] = &[M::up(include_str!("1.sql"))];
const APPLICATION_ID: i64 = 0x6772_6964;
/// Checking every page of a larger file would hold up the start; what start-up reads is checked in any case.
const FULL_CHECK_BYTES: u64 = 128 << 20;

/// Returns a connection for writing, and a lock that keeps other servers out while it is held.
pub fn open(path: &Path) -> Result<(Connection, File)> {
    ensure!(!path.is_dir(), "it is a directory; name a file");
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    // Seeds and private codes are in it.
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let length = options.create(true).append(true).open(path)?.metadata()?.len();
    // Beside the file, so that SQLite's own locks stay free for a backup.
    let lock = options.open(path.canonicalize()?.with_added_extension("lock"))?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => bail!("another gridcade has it open"),
        other => other?,
    }
    if length > 0 {
        inspect(&read_only(path)?, length).map_err(|error| match error.downcast::<rusqlite::Error>() {
            Ok(error) => anyhow::anyhow!("it is corrupt, or not a gridcade store ({error})"),
            Err(error) => error,
        })?;
    }
    let mut connection = Connection::open(path)?;
    // Anything less than FULL can lose an announced result in a power cut.
    connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")?;
    migrate(&mut connection)?;
    Ok((connection, lock))
}

pub fn read_only(path: &Path) -> Result<Connection> {
    Ok(Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX)?)
}

pub fn migrate(connection: &mut Connection) -> Result<()> {
    connection.pragma_update(None, "temp_store", "MEMORY")?;
    // The system caches the file; this need only hold one commit's pages.
    connection.pragma_update(None, "cache_size", -512)?;
    connection.set_prepared_statement_cache_capacity(32);
    Ok(Migrations::from_slice(MIGRATIONS).to_latest(connection)?)
}

fn inspect(connection: &Connection, length: u64) -> Result<()> {
    let number = |sql| connection.query_row(sql, [], |row| row.get::<_, i64>(0));
    let blank = number("SELECT count(*) FROM sqlite_schema")? == 0;
    ensure!(blank || number("PRAGMA application_id")? == APPLICATION_ID, "it is another program's database");
    let (version, known) = (number("PRAGMA user_version")?, MIGRATIONS.len() as i64);
    ensure!(version <= known, "it is in format {version}, from a newer gridcade; this one reads up to {known}");
    if length <= FULL_CHECK_BYTES {
        let verdict: String = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        ensure!(verdict == "ok", "it is corrupt ({})", verdict.replace('\n', " "));
    }
    Ok(())
}

pub fn backup(from: &Path, to: &Path) -> Result<()> {
    ensure!(from.exists(), "there is no such store");
    ensure!(!to.exists(), "the copy already exists");
    let source = read_only(from)?;
    File::create(to)?.set_permissions(fs::metadata(from)?.permissions())?;
    source.execute("VACUUM INTO ?", [to.to_string_lossy()])?;
    Ok(File::open(to)?.sync_all()?)
}
