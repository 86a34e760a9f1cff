//! What outlives the process. A store keeps bytes; it plays no game and ranks no score.

mod copy;
mod format1;
mod location;
mod moderation;
mod records;
mod sqlite;
mod valkey;

pub use copy::copy;
pub use location::Location;
pub use moderation::{Complaint, NameList, Naming, Report};
pub use records::{Document, Lease, Record, Resumable, SeatRecord, SessionWrite, Summary, Write};

use crate::day::Day;
use crate::ids::{Code, PartyId, PlayerId, RoundId};
use crate::names::{Aliases, Name};
use crate::scores::{News, Score};
use anyhow::Result;
use async_trait::async_trait;
use std::sync::Arc;
use tokio::sync::mpsc;

/// The version of the SQLite schema and of the Valkey keys.
const FORMAT: u32 = 2;
/// The most rows in one answer from [`Store::all_names`] or [`Store::expired`].
pub const BULK_ROWS: usize = 10_000;
/// The most items of news in one answer. So many fit in the processor's cache, and hold up no commit to Valkey for long.
pub const NEWS_ROWS: usize = 2000;

/// A store has one connection for each of these, so that no kind of work waits behind another.
#[derive(Clone, Copy)]
pub enum Lane {
    /// Commits, news and heartbeats: what results wait for.
    Commits,
    /// What `hello`, `create` and `join` wait for.
    Entry,
    /// The HTTP routes, and whatever else can wait.
    Browsing,
}

/// Part of a list.
#[derive(Clone, Copy)]
pub struct Page {
    pub offset: usize,
    pub limit: usize,
}

impl Page {
    pub fn first(limit: usize) -> Page {
        Page { offset: 0, limit }
    }
}

pub struct Rows<T> {
    /// How many there are on all pages.
    pub total: usize,
    pub rows: Vec<T>,
}

/// Some of the store's names, in no order.
pub struct Names {
    pub names: Vec<(PlayerId, Name)>,
    /// Where to go on from, if there may be more.
    pub next: Option<Vec<u8>>,
}

#[derive(Debug, PartialEq)]
pub enum Claim {
    Missing,
    Ours(Lease, Record),
    /// A live node owns it, at this address.
    Elsewhere(String),
}

/// What a node learns from renewing its heartbeat.
pub struct Cluster {
    /// This node's own heartbeat had lapsed, so others may have taken its sessions.
    pub lapsed: bool,
    /// The other live nodes' addresses and listings.
    pub nodes: Vec<(String, Vec<u8>)>,
}

/// A record that cannot be decoded is left out of every list, so that it costs only itself.
#[async_trait]
pub trait Store: Send + Sync {
    // On the lane of commits.

    /// Makes the writes durable, all or none, in order. Returns the leases that were refused.
    async fn commit(&self, writes: Arc<Vec<Write>>) -> Result<Vec<Lease>>;

    /// Up to [`NEWS_ROWS`] items, after the first `skip`. `None` is an item that is damaged, or from a newer version.
    async fn news(&self, skip: u64) -> Result<Vec<Option<News>>>;

    /// Says that this node lives at `address`. `None` for `listings` says that it is going away.
    async fn heartbeat(&self, _address: &str, _listings: Option<Vec<u8>>) -> Result<Cluster> {
        Ok(Cluster { lapsed: false, nodes: Vec::new() })
    }

    /// Overwrites what is left of deleted names, in a store whose files are its own.
    async fn scrub(&self) -> Result<()> {
        Ok(())
    }

    // On the lane of entry.

    /// Takes a code for a new session, unless it is in use.
    async fn reserve(&self, code: Code) -> Result<Option<Lease>>;

    /// Takes over a session that is not in this node's memory.
    async fn claim(&self, code: Code) -> Result<Claim>;

    // On any lane.

    /// The name that each of these players chose, if they did.
    async fn names(&self, lane: Lane, players: &[PlayerId]) -> Result<Vec<Option<Name>>>;

    // On the lane of browsing.

    /// Begin with an empty `from`.
    async fn all_names(&self, from: Vec<u8>) -> Result<Names>;

    async fn list_names(&self, list: NameList, page: Page) -> Result<Vec<PlayerId>>;

    /// One for each of these players.
    async fn namings(&self, players: &[PlayerId]) -> Result<Vec<Naming>>;

    /// All of them, the latest first.
    async fn reports(&self) -> Result<Vec<Report>>;

    /// One for each of these finished rounds.
    async fn summaries(&self, ids: &[RoundId]) -> Result<Vec<Option<Summary>>>;

    async fn summary(&self, id: RoundId) -> Result<Option<Summary>> {
        Ok(self.summaries(&[id]).await?.remove(0))
    }

    /// Some of the sessions whose time ran out before `now`.
    async fn expired(&self, now: i64) -> Result<Vec<Code>>;

    /// The JSON of each of the player's unfinished rounds, newest first.
    async fn unfinished(&self, player: PlayerId, page: Page) -> Result<Rows<String>>;

    /// The player's scores, newest first.
    async fn history(&self, player: PlayerId, page: Page) -> Result<Vec<Score>>;

    /// The scores of everyone's first rounds of this day's challenges, in no order.
    async fn day_scores(&self, day: Day) -> Result<Vec<Score>>;

    /// The days on which the player has had a first round of any challenge, newest first.
    async fn days_played(&self, player: PlayerId) -> Result<Vec<Day>>;

    /// The player's oldest rounds. `None` is a summary that is damaged.
    async fn rounds_of(&self, player: PlayerId, limit: usize) -> Result<Vec<(RoundId, Option<Summary>)>>;

    /// The same as [`Store::news`], but no commit waits for it.
    async fn old_news(&self, skip: u64) -> Result<Vec<Option<News>>>;

    /// The length of a finished round's log, found without reading it.
    async fn replay_bytes(&self, id: RoundId) -> Result<Option<usize>>;

    /// A finished round's log.
    async fn replay(&self, id: RoundId) -> Result<Option<Vec<u8>>>;

    /// Those of `players` whom the party's host has removed.
    async fn removed(&self, party: PartyId, players: &[PlayerId]) -> Result<Vec<PlayerId>>;

    /// Who goes by a generated name in this party.
    async fn aliases(&self, party: PartyId) -> Result<Aliases>;

    /// A party's finished rounds, in order.
    async fn party_rounds(&self, party: PartyId, page: Page) -> Result<Rows<Summary>>;

    /// Up to `limit` finished rounds in order, each with its number, from after the one numbered `after`.
    async fn rounds(&self, after: u64, limit: usize) -> Result<Vec<(u64, Option<Summary>)>>;

    /// How many sessions, rounds, names and items of news it holds.
    async fn count(&self) -> Result<u64>;

    /// The room that it takes: on disk, or in Valkey's memory.
    async fn bytes(&self) -> Result<u64>;

    /// Sends every session, every removal and every party's aliases, as writes for another store.
    async fn export(&self, to: mpsc::Sender<Write>) -> Result<()>;

    /// Whether any node is alive, in a store that several can share.
    async fn has_nodes(&self) -> Result<bool> {
        Ok(false)
    }

    /// What nodes show one another, in a store that several can share.
    fn node_secret(&self) -> Option<&str> {
        None
    }
}

fn check_format(format: u32) -> Result<()> {
    anyhow::ensure!(format <= FORMAT, "it is in format {format}, from a newer gridcade; this one reads up to {FORMAT}");
    Ok(())
}
