//! What outlives the process. A store keeps bytes; it knows no game and ranks no score.

mod copy;
mod location;
mod sqlite;
mod valkey;

pub use copy::copy;
pub use location::Location;

use crate::ids::{Code, PlayerId, RoundId};
use crate::scores::{News, Score};
use anyhow::{Context, Result};
use async_trait::async_trait;
use serde::{Serialize, de::DeserializeOwned};
use std::sync::Arc;
use tokio::sync::mpsc;

/// A session as stored.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// JSON.
    pub party: String,
    /// The current round.
    pub log: Vec<u8>,
    /// In seconds since 1970.
    pub expires: i64,
    /// For an unfinished solo round: its player, and the JSON that `GET /me` lists.
    pub unfinished: Option<(PlayerId, String)>,
}

/// The right to write a session. A later claim raises the epoch, and the store then refuses this one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lease {
    pub code: Code,
    pub epoch: u64,
}

impl Lease {
    /// For the operator's writes, which no owner can refuse.
    pub fn overriding(code: Code) -> Lease {
        Lease { code, epoch: 0 }
    }
}

/// Each can be committed twice without harm, because a commit that seems to fail may have landed.
#[derive(Clone, Debug, PartialEq)]
pub enum Write {
    /// With `release`, any node may claim the session at once.
    Session {
        lease: Lease,
        record: Record,
        release: bool,
    },
    Append {
        lease: Lease,
        offset: usize,
        bytes: Vec<u8>,
    },
    Delete(Lease),
    /// A finished round: its replay, its players' histories, and those scores that change a leaderboard.
    Round {
        lease: Option<Lease>,
        id: RoundId,
        log: Vec<u8>,
        scores: Vec<Score>,
        news: Vec<News>,
    },
    News(News),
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

#[async_trait]
pub trait Store: Send + Sync {
    /// Makes the writes durable, all or none, in order. Returns the leases that were refused.
    async fn commit(&self, writes: Arc<Vec<Write>>) -> Result<Vec<Lease>>;

    /// Takes a code for a new session, unless it is in use.
    async fn reserve(&self, code: Code) -> Result<Option<Lease>>;

    /// Takes over a session that is not in this node's memory.
    async fn claim(&self, code: Code) -> Result<Claim>;

    /// Some of the sessions whose time ran out before `now`.
    async fn expired(&self, now: i64) -> Result<Vec<Code>>;

    async fn unfinished(&self, player: PlayerId) -> Result<Vec<String>>;

    /// Up to [`NEWS_PAGE`] items, after the first `skip`.
    async fn news(&self, skip: u64) -> Result<Vec<News>>;

    async fn replay(&self, id: RoundId) -> Result<Option<Vec<u8>>>;

    /// The player's last `limit` scores, newest first.
    async fn history(&self, player: PlayerId, limit: u32) -> Result<Vec<Score>>;

    /// How many sessions, rounds and items of news it holds.
    async fn size(&self) -> Result<u64>;

    /// Sends every session, and every round in order, as writes for another store.
    async fn export(&self, to: mpsc::Sender<Write>) -> Result<()>;

    /// What nodes show one another, in a store that several can share.
    fn node_secret(&self) -> Option<&str> {
        None
    }

    /// Says that this node lives at `address`. `None` for `listings` says that it is going away.
    async fn heartbeat(&self, _address: &str, _listings: Option<Vec<u8>>) -> Result<Cluster> {
        Ok(Cluster { lapsed: false, nodes: Vec::new() })
    }
}

pub const NEWS_PAGE: usize = 10_000;

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("writing to memory cannot fail")
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).context("a stored value is damaged")
}

/// One player's score from among a stored round's.
fn score_of(player: PlayerId, scores: &[u8]) -> Result<Score> {
    decode::<Vec<Score>>(scores)?.into_iter().find(|score| score.player == player).context("a stored round is damaged")
}
