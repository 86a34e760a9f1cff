//! A consistent copy of a store that a server may be using.

use super::file;
use crate::ids::Id;
use anyhow::{Context, Result, ensure};
use std::path::Path;

pub fn backup(from: &Path, to: &Path) -> Result<()> {
    ensure!(from.exists(), "there is no such store");
    ensure!(!to.exists(), "the copy already exists");
    let to = std::path::absolute(to)?;
    // A name of its own, in case two backups run at once.
    let draft = to.with_added_extension(format!("{}.partial", Id::random()));
    file::write_whole(&draft, &to, from, || {
        let draft = draft.to_str().context("the copy's path is not UTF-8")?;
        file::reader(from)?.execute("VACUUM INTO ?", [draft])?;
        Ok(())
    })
}
