//! Where a store is, as the operator typed it.

use super::Store;
use super::sqlite::{self, Sqlite};
use super::valkey::Valkey;
use anyhow::{Context, Result, bail};
use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use url::{Position, Url};

/// Neither its text nor its errors hold a password.
pub enum Location {
    Memory,
    File(PathBuf),
    Valkey(Url),
}

impl FromStr for Location {
    type Err = anyhow::Error;
    fn from_str(typed: &str) -> Result<Location> {
        let typed = typed.trim();
        if typed.trim_matches(':').eq_ignore_ascii_case("memory") {
            return Ok(Location::Memory);
        }
        let mut parts = Path::new(typed).components();
        let path = match parts.next().context("the store's path is empty")? {
            // A mistyped address must not become a new, empty file. On Windows, `C:` is a prefix and not this.
            Component::Normal(first) if first.to_string_lossy().contains(':') => return valkey_url(typed),
            // No shell expands it in a variable, or after `--store=`.
            Component::Normal(first) if first == "~" => {
                std::env::home_dir().context("there is no home directory for ~")?.join(parts)
            }
            _ => typed.into(),
        };
        Ok(Location::File(std::path::absolute(path)?))
    }
}

fn valkey_url(typed: &str) -> Result<Location> {
    let scheme = typed.split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase());
    if !matches!(scheme.as_deref(), Some("redis" | "rediss" | "valkey" | "valkeys")) {
        bail!("a store is a file's path, `memory`, or a redis:// or rediss:// URL; put ./ before a name with a colon");
    }
    // An @ past the host is the end of a password that was cut short.
    let url = Url::parse(typed).ok().filter(|url| url.has_host() && !url[Position::BeforePath..].contains('@'));
    url.map(Location::Valkey).context(
        "the store's URL is malformed; expected redis://:PASSWORD@HOST:PORT, with the password percent-encoded",
    )
}

impl fmt::Display for Location {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Location::Memory => write!(to, "memory (nothing is written to disk)"),
            Location::File(path) => write!(to, "{}", path.display()),
            Location::Valkey(url) => {
                write!(to, "{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterPath])
            }
        }
    }
}

impl Location {
    pub async fn open(&self) -> Result<Arc<dyn Store>> {
        self.connect().await.with_context(|| format!("cannot use the store {self}"))
    }

    async fn connect(&self) -> Result<Arc<dyn Store>> {
        Ok(match self {
            Location::Memory => Arc::new(Sqlite::in_memory()?),
            Location::File(path) => Arc::new(Sqlite::open(path)?),
            Location::Valkey(url) => Arc::new(Valkey::open(url).await?),
        })
    }

    /// Writes a consistent copy of a store, which a server may be using.
    pub fn back_up(&self, to: &Path) -> Result<()> {
        let Location::File(from) = self else { bail!("backup is for a SQLite file, and the store is {self}") };
        sqlite::backup(from, to).with_context(|| format!("cannot back up {self} to {}", to.display()))
    }
}
