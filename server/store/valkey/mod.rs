//! The store that several nodes share. Valkey runs each script alone, and that is all the coordination there is.
//!
//! | Key, after `gridcade:` | Type | Holds |
//! |---|---|---|
//! | `session:CODE` | hash | `party`, `player`, `unfinished`, `owner` and `epoch` |
//! | `log:CODE` | string | The session's current round |
//! | `expiry` | sorted set | Every session's code, by when it expires |
//! | `resumable:PLAYER` | sorted set | The same, for the player's unfinished rounds |
//! | `round:ID` | hash | A finished round's `summary` and `log` |
//! | `finished`, `last_round` | sorted set, string | Every round's id by its number, and the last number given |
//! | `history:PLAYER`, `party:PARTY` | lists | Rounds' ids: a player's newest first, and a party's oldest first |
//! | `day:DAY`, `days:PLAYER` | hash, sorted set | The scores of a day's first rounds, by id, and the days of a player's |
//! | `removed:PARTY` | set | The players whom the host has removed |
//! | `people` | hash | Each chosen name, by id |
//! | `named`, `name_keys` | sorted set, hash | When each name was chosen, and its search keys |
//! | `name_index` | sorted set | Each search key followed by its player's id |
//! | `reset_names`, `resets` | hash, sorted set | The names that the operator has reset, and when each was chosen |
//! | `reports`, `report_counts` | sorted set, hash | The reported rows by time, and how often for each reason |
//! | `news` | list | The news |
//! | `nodes`, `node:ID` | set, hash | The live nodes, and each one's `address` and `listings` |
//! | `format`, `secret` | strings | The version of these keys, and what nodes show one another |

mod commit;
mod connection;
mod migration;
mod moderation;

use super::*;
use crate::config::{KEEP_OTHER, NODE_LEASE};
use crate::ids::{Id, Token};
use crate::packed;
use anyhow::{Context, bail, ensure};
use connection::Connection;
use redis::{Cmd, InfoDict, Script, cmd};
use std::sync::LazyLock;
use std::time::Instant;
use tokio::sync::Mutex;

static CLAIM: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("claim.lua")));
static HEARTBEAT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("heartbeat.lua")));

pub struct Valkey {
    // One connection for each lane.
    commits: Connection,
    entry: Connection,
    /// Valkey has one thread, so it gets these reads one at a time, and a commit waits behind one at most.
    browsing: Mutex<Connection>,
    /// New for each run of the process.
    node: String,
    secret: String,
    /// When this node's heartbeat last began an unbroken run.
    steady_since: parking_lot::Mutex<Option<Instant>>,
}

/// What `claim.lua` answers.
enum Taken {
    Ours(Lease),
    Elsewhere(String),
    Missing,
    /// A new session's code is in use, or it is too soon to tell whether a session's owner has gone.
    Refused,
}

impl Valkey {
    /// Writes nothing to a store that is already in today's format, so that a full one can be copied out.
    pub async fn open(url: &url::Url) -> Result<Valkey> {
        let commits = Connection::open(url).await?;
        check_settings(&commits).await?;
        let format = first_value(&commits, "gridcade:format", FORMAT.to_string()).await?;
        check_format(format.parse()?)?;
        migration::from_format_1(&commits).await?;
        Ok(Valkey {
            secret: first_value(&commits, "gridcade:secret", Token::random().reveal()).await?,
            commits,
            entry: Connection::open(url).await?,
            browsing: Mutex::new(Connection::open(url).await?),
            node: Id::random().to_string(),
            steady_since: None.into(),
        })
    }

    /// `new_until` is given for a new session: when it expires.
    async fn take(&self, code: Code, new_until: Option<i64>) -> Result<Taken> {
        // After an outage every heartbeat has lapsed. Wait for living owners to renew theirs.
        let may_take = self.steady_since.lock().is_some_and(|since| since.elapsed() > NODE_LEASE / 2);
        let call = CLAIM.arg((&self.node, code.as_str(), may_take, new_until));
        let (verdict, value): (String, String) = self.entry.run_script(&call).await?;
        Ok(match verdict.as_str() {
            "ours" => Taken::Ours(Lease { code, epoch: value.parse()? }),
            "elsewhere" => Taken::Elsewhere(value),
            "missing" => Taken::Missing,
            _ => Taken::Refused,
        })
    }
}

async fn check_settings(valkey: &Connection) -> Result<()> {
    let info: InfoDict = valkey.run(&cmd("INFO")).await?;
    let setting = |name| info.get::<String>(name).unwrap_or_default();
    ensure!(setting("aof_enabled") == "1", "it would not persist our data; set appendonly yes");
    let policy = setting("maxmemory_policy");
    ensure!(policy == "noeviction", "maxmemory-policy {policy} would evict our data; set it to noeviction");
    ensure!(setting("cluster_enabled") != "1", "cluster-enabled yes is not supported; use one primary");
    // Hosted services often hide CONFIG, and do not let the setting be changed either.
    if let Ok((_, fsync)) = valkey.run::<(String, String)>(cmd("CONFIG").arg("GET").arg("appendfsync")).await {
        ensure!(fsync != "no", "appendfsync no would not persist our data; set it to always");
        if fsync != "always" {
            tracing::warn!("with appendfsync {fsync}, a power cut at Valkey loses its last second of results");
        }
    }
    Ok(())
}

/// Sets a key unless another node has, and returns whichever value stands.
async fn first_value(valkey: &Connection, key: &str, value: String) -> Result<String> {
    if !valkey.run::<bool>(&Cmd::exists(key)).await? {
        valkey.run::<()>(&Cmd::set_nx(key, value)).await?;
    }
    valkey.run(&Cmd::get(key)).await
}

async fn any_node_lives(valkey: &Connection) -> Result<bool> {
    let nodes: Vec<String> = valkey.run(&Cmd::smembers("gridcade:nodes")).await?;
    for node in nodes {
        if valkey.run(&Cmd::exists(format!("gridcade:node:{node}"))).await? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// `None` for a session that has never been written.
async fn record(valkey: &Connection, code: Code) -> Result<Option<Record>> {
    let code = code.as_str();
    let session = format!("gridcade:session:{code}");
    let mut reads = redis::pipe();
    // Not a transaction, which a full Valkey refuses. Nobody else writes a session that is being read.
    reads.hget(&session, "party").hget(&session, "player").hget(&session, "unfinished");
    reads.get(format!("gridcade:log:{code}")).zscore("gridcade:expiry", code);
    type Found = (Option<Vec<u8>>, Option<String>, Option<String>, Vec<u8>, Option<f64>);
    let (party, player, json, log, expires): Found = valkey.run_all(&reads).await?;
    let Some(party) = party else { return Ok(None) };
    let player = player.unwrap_or_default().parse().ok();
    let document = Document {
        party: String::from_utf8_lossy(&party).into(),
        expires: expires.unwrap_or_default() as i64,
        unfinished: player.map(|player| Resumable { player, json: json.unwrap_or_default() }),
    };
    Ok(Some(Record { document, log }))
}

/// One field of the hash that each of these names ends. A missing one is empty.
async fn field_of_each(valkey: &Connection, prefix: &str, names: &[String], field: &str) -> Result<Vec<Vec<u8>>> {
    let mut reads = redis::pipe();
    for name in names {
        reads.hget(format!("{prefix}{name}"), field);
    }
    valkey.run_all(&reads).await
}

async fn summaries(valkey: &Connection, ids: &[String]) -> Result<Vec<Option<Summary>>> {
    let stored = field_of_each(valkey, "gridcade:round:", ids, "summary").await?;
    Ok(stored.iter().map(|bytes| packed::decode(bytes).ok()).collect())
}

async fn read_news(valkey: &Connection, skip: u64) -> Result<Vec<Option<News>>> {
    let items: Vec<Vec<u8>> = valkey.slice("gridcade:news", skip as usize, NEWS_ROWS).await?;
    Ok(items.iter().map(|item| packed::decode(item).ok()).collect())
}

async fn read_names(valkey: &Connection, players: &[PlayerId]) -> Result<Vec<Option<Name>>> {
    if players.is_empty() {
        return Ok(Vec::new());
    }
    let names: Vec<Option<Vec<u8>>> = valkey.run(cmd("HMGET").arg("gridcade:people").arg(texts(players))).await?;
    Ok(names.into_iter().map(|name| Some(String::from_utf8_lossy(&name?).into())).collect())
}

fn texts(ids: &[Id]) -> Vec<String> {
    ids.iter().map(Id::to_string).collect()
}

#[async_trait]
impl Store for Valkey {
    async fn commit(&self, writes: Arc<Vec<Write>>) -> Result<Vec<Lease>> {
        let refused: Vec<(String, u64)> = self.commits.run_long_script(&commit::call(&self.node, &writes)).await?;
        let mut leases = Vec::new();
        for (code, epoch) in refused {
            leases.push(Lease { code: code.parse()?, epoch });
        }
        leases.dedup();
        Ok(leases)
    }

    async fn news(&self, skip: u64) -> Result<Vec<Option<News>>> {
        read_news(&self.commits, skip).await
    }

    async fn heartbeat(&self, address: &str, listings: Option<Vec<u8>>) -> Result<Cluster> {
        let life_ms = if listings.is_some() { NODE_LEASE.as_millis() as u64 } else { 0 };
        let call = HEARTBEAT.arg((&self.node, address, listings.unwrap_or_default(), life_ms));
        let answer: Result<(bool, Vec<(String, Vec<u8>)>)> = self.commits.run_script(&call).await;
        let mut steady_since = self.steady_since.lock();
        let last_run = steady_since.take();
        let (lived, nodes) = answer?;
        *steady_since = if lived && last_run.is_some() { last_run } else { Some(Instant::now()) };
        Ok(Cluster { lapsed: !lived, nodes })
    }

    async fn reserve(&self, code: Code) -> Result<Option<Lease>> {
        let expires = jiff::Timestamp::now() + KEEP_OTHER;
        match self.take(code, Some(expires.as_second())).await? {
            Taken::Ours(lease) => Ok(Some(lease)),
            _ => Ok(None),
        }
    }

    async fn claim(&self, code: Code) -> Result<Claim> {
        let lease = match self.take(code, None).await? {
            Taken::Ours(lease) => lease,
            Taken::Elsewhere(address) => return Ok(Claim::Elsewhere(address)),
            Taken::Missing => return Ok(Claim::Missing),
            Taken::Refused => bail!("it is too soon to tell whether the session's node has gone"),
        };
        if let Some(record) = record(&self.entry, code).await? {
            return Ok(Claim::Ours(lease, record));
        }
        // Its node died before the first write.
        self.entry.run_script::<()>(&commit::call(&self.node, &[Write::Delete(lease)])).await?;
        Ok(Claim::Missing)
    }

    async fn names(&self, lane: Lane, players: &[PlayerId]) -> Result<Vec<Option<Name>>> {
        match lane {
            Lane::Commits => read_names(&self.commits, players).await,
            Lane::Entry => read_names(&self.entry, players).await,
            Lane::Browsing => read_names(&*self.browsing.lock().await, players).await,
        }
    }

    async fn all_names(&self, from: Vec<u8>) -> Result<Names> {
        // A scan begins and ends at this cursor.
        const ENDS: &[u8] = b"0";
        let mut scan = cmd("HSCAN");
        scan.arg("gridcade:people").arg(if from.is_empty() { ENDS } else { &from }).arg("COUNT").arg(BULK_ROWS);
        let (cursor, pairs): (Vec<u8>, Vec<(String, Vec<u8>)>) = self.browsing.lock().await.run(&scan).await?;
        let mut names = Vec::new();
        for (player, name) in pairs {
            if let Ok(player) = player.parse() {
                names.push((player, String::from_utf8_lossy(&name).into()));
            }
        }
        Ok(Names { names, next: (cursor != ENDS).then_some(cursor) })
    }

    async fn list_names(&self, list: NameList, page: Page) -> Result<Vec<PlayerId>> {
        moderation::list_names(&*self.browsing.lock().await, &list, page).await
    }

    async fn namings(&self, players: &[PlayerId]) -> Result<Vec<Naming>> {
        moderation::namings(&*self.browsing.lock().await, players).await
    }

    async fn reports(&self) -> Result<Vec<Report>> {
        moderation::reports(&*self.browsing.lock().await).await
    }

    async fn summaries(&self, ids: &[RoundId]) -> Result<Vec<Option<Summary>>> {
        summaries(&*self.browsing.lock().await, &texts(ids)).await
    }

    async fn expired(&self, now: i64) -> Result<Vec<Code>> {
        let oldest = Cmd::zrangebyscore_limit("gridcade:expiry", "-inf", now - 1, 0, BULK_ROWS as isize);
        let codes: Vec<String> = self.browsing.lock().await.run(&oldest).await?;
        Ok(codes.iter().filter_map(|code| code.parse().ok()).collect())
    }

    async fn unfinished(&self, player: PlayerId, page: Page) -> Result<Rows<String>> {
        let valkey = self.browsing.lock().await;
        let key = format!("gridcade:resumable:{player}");
        let last = page.offset + page.limit - 1;
        let mut reads = redis::pipe();
        reads.zcard(&key).zrevrange(&key, page.offset as isize, last as isize);
        let (total, codes): (usize, Vec<String>) = valkey.run_all(&reads).await?;
        let rows = field_of_each(&valkey, "gridcade:session:", &codes, "unfinished").await?;
        Ok(Rows { total, rows: rows.into_iter().filter_map(|json| String::from_utf8(json).ok()).collect() })
    }

    async fn history(&self, player: PlayerId, page: Page) -> Result<Vec<Score>> {
        let valkey = self.browsing.lock().await;
        let ids: Vec<String> = valkey.slice(&format!("gridcade:history:{player}"), page.offset, page.limit).await?;
        let stored = field_of_each(&valkey, "gridcade:round:", &ids, "summary").await?;
        Ok(stored.iter().filter_map(|summary| Summary::score_of(player, summary)).collect())
    }

    async fn day_scores(&self, day: Day) -> Result<Vec<Score>> {
        let read = Cmd::hvals(format!("gridcade:day:{}", day.number));
        let stored: Vec<Vec<u8>> = self.browsing.lock().await.run(&read).await?;
        Ok(stored.iter().filter_map(|score| packed::decode(score).ok()).collect())
    }

    async fn days_played(&self, player: PlayerId) -> Result<Vec<Day>> {
        let read = Cmd::zrevrange(format!("gridcade:days:{player}"), 0, -1);
        let numbers: Vec<i32> = self.browsing.lock().await.run(&read).await?;
        Ok(numbers.into_iter().map(|number| Day { number }).collect())
    }

    async fn rounds_of(&self, player: PlayerId, limit: usize) -> Result<Vec<(RoundId, Option<Summary>)>> {
        let valkey = self.browsing.lock().await;
        let oldest = Cmd::lrange(format!("gridcade:history:{player}"), -(limit as isize), -1);
        let ids: Vec<String> = valkey.run(&oldest).await?;
        let ids: Vec<RoundId> = ids.iter().rev().filter_map(|id| id.parse().ok()).collect();
        let summaries = summaries(&valkey, &texts(&ids)).await?;
        Ok(ids.into_iter().zip(summaries).collect())
    }

    async fn old_news(&self, skip: u64) -> Result<Vec<Option<News>>> {
        read_news(&*self.browsing.lock().await, skip).await
    }

    async fn replay_bytes(&self, id: RoundId) -> Result<Option<usize>> {
        let mut measure = cmd("HSTRLEN");
        measure.arg(format!("gridcade:round:{id}")).arg("log");
        let bytes: usize = self.browsing.lock().await.run(&measure).await?;
        Ok((bytes > 0).then_some(bytes))
    }

    async fn replay(&self, id: RoundId) -> Result<Option<Vec<u8>>> {
        self.browsing.lock().await.run(&Cmd::hget(format!("gridcade:round:{id}"), "log")).await
    }

    async fn removed(&self, party: PartyId, players: &[PlayerId]) -> Result<Vec<PlayerId>> {
        let mut reads = redis::pipe();
        for player in players {
            reads.sismember(format!("gridcade:removed:{party}"), player.to_string());
        }
        let answers: Vec<bool> = self.browsing.lock().await.run_all(&reads).await?;
        let mut removed = Vec::new();
        for (&player, is_removed) in players.iter().zip(answers) {
            if is_removed {
                removed.push(player);
            }
        }
        Ok(removed)
    }

    async fn aliases(&self, party: PartyId) -> Result<Aliases> {
        let read = Cmd::hget("gridcade:aliases", party.to_string());
        match self.browsing.lock().await.run::<Option<Vec<u8>>>(&read).await? {
            Some(stored) => packed::decode(&stored),
            None => Ok(Aliases::default()),
        }
    }

    async fn party_rounds(&self, party: PartyId, page: Page) -> Result<Rows<Summary>> {
        let valkey = self.browsing.lock().await;
        let key = format!("gridcade:party:{party}");
        let total = valkey.run(&Cmd::llen(&key)).await?;
        let ids: Vec<String> = valkey.slice(&key, page.offset, page.limit).await?;
        Ok(Rows { total, rows: summaries(&valkey, &ids).await?.into_iter().flatten().collect() })
    }

    async fn rounds(&self, after: u64, limit: usize) -> Result<Vec<(u64, Option<Summary>)>> {
        let valkey = self.browsing.lock().await;
        let next = Cmd::zrangebyscore_limit_withscores("gridcade:finished", after + 1, "+inf", 0, limit as isize);
        let numbered: Vec<(String, u64)> = valkey.run(&next).await?;
        let (ids, numbers): (Vec<String>, Vec<u64>) = numbered.into_iter().unzip();
        Ok(numbers.into_iter().zip(summaries(&valkey, &ids).await?).collect())
    }

    async fn count(&self) -> Result<u64> {
        let mut reads = redis::pipe();
        reads.zcard("gridcade:expiry").zcard("gridcade:finished").hlen("gridcade:people").llen("gridcade:news");
        let counts: Vec<u64> = self.browsing.lock().await.run_all(&reads).await?;
        Ok(counts.iter().sum())
    }

    async fn bytes(&self) -> Result<u64> {
        let info: InfoDict = self.browsing.lock().await.run(cmd("INFO").arg("memory")).await?;
        info.get("used_memory").context("Valkey does not say how much memory it uses")
    }

    async fn export(&self, to: mpsc::Sender<Write>) -> Result<()> {
        let valkey = self.browsing.lock().await;
        let codes: Vec<String> = valkey.run(&Cmd::zrange("gridcade:expiry", 0, -1)).await?;
        for code in codes.iter().filter_map(|code| code.parse().ok()) {
            if let Some(record) = record(&valkey, code).await? {
                to.send(Write::Session(SessionWrite::whole(code, record))).await?;
            }
        }
        for (party, stored) in valkey.run::<Vec<(String, Vec<u8>)>>(&Cmd::hgetall("gridcade:aliases")).await? {
            to.send(Write::Aliases(party.parse()?, packed::decode(&stored)?)).await?;
        }
        for (player, name) in moderation::reset_names(&valkey).await? {
            to.send(Write::Name(player, Some(name))).await?;
            to.send(Write::ResetName(player)).await?;
        }
        let mut cursor = 0;
        loop {
            let mut scan = cmd("SCAN");
            scan.arg(cursor).arg("MATCH").arg("gridcade:removed:*").arg("COUNT").arg(BULK_ROWS);
            let (next, keys): (u64, Vec<String>) = valkey.run(&scan).await?;
            for key in keys {
                let party = key.trim_start_matches("gridcade:removed:").parse()?;
                for player in valkey.run::<Vec<String>>(&Cmd::smembers(&key)).await? {
                    to.send(Write::Removal { party, player: player.parse()? }).await?;
                }
            }
            if next == 0 {
                return Ok(());
            }
            cursor = next;
        }
    }

    async fn has_nodes(&self) -> Result<bool> {
        any_node_lives(&*self.browsing.lock().await).await
    }

    fn node_secret(&self) -> Option<&str> {
        Some(&self.secret)
    }
}
