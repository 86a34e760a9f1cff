//! The store that several nodes share. Valkey runs each script alone, and that is all the coordination there is.

use super::*;
use crate::config::{KEEP_OTHER, NODE_LEASE};
use crate::ids::{Id, Token};
use anyhow::{anyhow, bail, ensure};
use redis::aio::{ConnectionManager, ConnectionManagerConfig};
use redis::io::tcp::TcpSettings;
use redis::{Cmd, FromRedisValue, InfoDict, IntoConnectionInfo, RedisResult, Script, cmd};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

const FORMAT: u32 = 1;
const TIMEOUT: Duration = Duration::from_secs(2);
const EXPORT_PAGE: i64 = 200;

static COMMIT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("commit.lua")));
static CLAIM: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("claim.lua")));
static HEARTBEAT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("heartbeat.lua")));

pub struct Valkey {
    connection: ConnectionManager,
    /// New for each run of the process.
    node: String,
    secret: String,
    /// When this node's heartbeat last began an unbroken run.
    steady_since: parking_lot::Mutex<Option<Instant>>,
}

/// For every request but a commit.
async fn promptly<T>(request: impl Future<Output = RedisResult<T>>) -> Result<T> {
    // The error's text includes its source, which would otherwise be printed twice.
    tokio::time::timeout(TIMEOUT, request).await.context("it does not answer")?.map_err(|error| anyhow!("{error}"))
}

impl Valkey {
    pub async fn open(url: &url::Url) -> Result<Valkey> {
        // The journal and the heartbeat do their own retrying.
        let config = ConnectionManagerConfig::new().set_number_of_retries(0);
        let config = config.set_connection_timeout(Some(TIMEOUT)).set_response_timeout(None);
        // A Valkey whose machine has vanished never closes the connection.
        let probes = socket2::TcpKeepalive::new().with_time(TIMEOUT).with_interval(TIMEOUT);
        let tcp = TcpSettings::default().set_nodelay(true).set_keepalive(probes);
        #[cfg(target_os = "linux")]
        let tcp = tcp.set_user_timeout(NODE_LEASE);
        let client = redis::Client::open(url.as_str().into_connection_info()?.set_tcp_settings(tcp))?;
        let is_tls = matches!(url.scheme(), "rediss" | "valkeys");
        let failure = if is_tls { "cannot connect over TLS" } else { "cannot connect" };
        let connection = promptly(ConnectionManager::new_with_config(client, config)).await.context(failure)?;
        let mut store =
            Valkey { connection, node: Id::random().to_string(), secret: String::new(), steady_since: None.into() };
        store.check_settings().await?;
        let format: u32 = store.first_value("gridcade:format", FORMAT.to_string()).await?.parse()?;
        ensure!(format <= FORMAT, "it is in format {format}, from a newer gridcade; this one reads up to {FORMAT}");
        store.secret = store.first_value("gridcade:secret", Token::random().reveal()).await?;
        Ok(store)
    }

    async fn check_settings(&self) -> Result<()> {
        let info: InfoDict = self.run(&cmd("INFO")).await?;
        let setting = |name| info.get::<String>(name).unwrap_or_default();
        ensure!(setting("aof_enabled") == "1", "it would not persist our data; set appendonly yes");
        let policy = setting("maxmemory_policy");
        ensure!(policy == "noeviction", "maxmemory-policy {policy} would evict our data; set it to noeviction");
        ensure!(setting("cluster_enabled") != "1", "cluster-enabled yes is not supported; use one primary");
        // Hosted services often hide CONFIG, and do not let the setting be changed either.
        if let Ok((_, fsync)) = self.run::<(String, String)>(cmd("CONFIG").arg("GET").arg("appendfsync")).await {
            ensure!(fsync != "no", "appendfsync no would not persist our data; set it to always");
            if fsync != "always" {
                tracing::warn!("with appendfsync {fsync}, a power cut at Valkey loses its last second of results");
            }
        }
        Ok(())
    }

    /// Sets a key unless another node has, and returns whichever value stands.
    async fn first_value(&self, key: &str, value: String) -> Result<String> {
        self.run::<()>(cmd("SETNX").arg(key).arg(value)).await?;
        self.run(cmd("GET").arg(key)).await
    }

    async fn run<T: FromRedisValue>(&self, command: &Cmd) -> Result<T> {
        promptly(command.query_async(&mut self.connection.clone())).await
    }

    async fn take(&self, code: Code, new_until: Option<i64>) -> Result<(String, String)> {
        // After an outage every heartbeat has lapsed. Wait for living owners to renew theirs.
        let may_take = self.steady_since.lock().is_some_and(|since| since.elapsed() > NODE_LEASE / 2);
        let mut call = CLAIM.arg(&self.node);
        promptly(call.arg(code.as_str()).arg(may_take).arg(new_until).invoke_async(&mut self.connection.clone())).await
    }

    async fn record(&self, code: Code) -> Result<Option<Record>> {
        let code = code.as_str();
        let mut reads = redis::pipe();
        reads.atomic().hmget(format!("gridcade:session:{code}"), &["party", "player"]);
        reads.get(format!("gridcade:log:{code}")).zscore("gridcade:expiry", code);
        type Found = ((Option<String>, Option<String>), Vec<u8>, Option<f64>);
        let found: Found = promptly(reads.query_async(&mut self.connection.clone())).await?;
        let ((Some(party), Some(player)), log, Some(expires)) = found else { return Ok(None) };
        let json: Option<String> = self.run(&Cmd::hget(format!("gridcade:unfinished:{player}"), code)).await?;
        Ok(Some(Record { party, log, expires: expires as i64, unfinished: player.parse().ok().zip(json) }))
    }

    /// One field of each of these rounds.
    async fn rounds(&self, ids: &[String], field: &str) -> Result<Vec<Vec<u8>>> {
        let mut reads = redis::pipe();
        ids.iter().for_each(|id| _ = reads.hget(format!("gridcade:round:{id}"), field));
        Ok(if ids.is_empty() { Vec::new() } else { promptly(reads.query_async(&mut self.connection.clone())).await? })
    }

    async fn slice<T: FromRedisValue>(&self, list: &str, skip: i64, count: i64) -> Result<Vec<T>> {
        self.run(cmd("LRANGE").arg(list).arg(skip).arg(skip + count - 1)).await
    }
}

#[async_trait]
impl Store for Valkey {
    async fn commit(&self, writes: Arc<Vec<Write>>) -> Result<Vec<Lease>> {
        let mut call = COMMIT.arg(&self.node);
        for write in writes.iter() {
            let (kind, lease) = match write {
                Write::Session { lease, .. } => ("session", Some(lease)),
                Write::Append { lease, .. } => ("append", Some(lease)),
                Write::Delete(lease) => ("delete", Some(lease)),
                Write::Round { lease, .. } => ("round", lease.as_ref()),
                Write::News(_) => ("news", None),
            };
            call.arg(kind).arg(lease.map_or(("", 0), |lease| (lease.code.as_str(), lease.epoch)));
            match write {
                Write::Session { record, release, .. } => {
                    let unfinished =
                        record.unfinished.as_ref().map(|(player, json)| (player.to_string(), json.as_str()));
                    call.arg((&record.party, &record.log, record.expires))
                        .arg(unfinished.unwrap_or_default())
                        .arg(release)
                }
                Write::Append { offset, bytes, .. } => call.arg(offset).arg(bytes),
                Write::Delete(_) => &mut call,
                Write::Round { id, log, scores, news, .. } => {
                    let players: Vec<_> = scores.iter().map(|score| score.player.to_string()).collect();
                    call.arg((id.to_string(), log, encode(scores))).arg(players.len()).arg(players);
                    call.arg(news.len()).arg(news.iter().map(encode).collect::<Vec<_>>())
                }
                Write::News(news) => call.arg(encode(news)),
            };
        }
        // No timeout: sending a large batch again, to a Valkey that is only slow, would keep it slow for good.
        let refused: Vec<(String, u64)> = call.invoke_async(&mut self.connection.clone()).await?;
        refused.into_iter().map(|(code, epoch)| Ok(Lease { code: code.parse()?, epoch })).collect()
    }

    async fn reserve(&self, code: Code) -> Result<Option<Lease>> {
        let (verdict, epoch) = self.take(code, Some((jiff::Timestamp::now() + KEEP_OTHER).as_second())).await?;
        Ok(if verdict == "ours" { Some(Lease { code, epoch: epoch.parse()? }) } else { None })
    }

    async fn claim(&self, code: Code) -> Result<Claim> {
        let (verdict, value) = self.take(code, None).await?;
        match &*verdict {
            "missing" => Ok(Claim::Missing),
            "elsewhere" => Ok(Claim::Elsewhere(value)),
            "ours" => {
                let lease = Lease { code, epoch: value.parse()? };
                match self.record(code).await? {
                    Some(record) => Ok(Claim::Ours(lease, record)),
                    // Its node died before the first write.
                    None => self.commit(vec![Write::Delete(lease)].into()).await.map(|_| Claim::Missing),
                }
            }
            _ => bail!("it is too soon to tell whether the session's node has gone"),
        }
    }

    async fn expired(&self, now: i64) -> Result<Vec<Code>> {
        let codes: Vec<String> =
            self.run(&Cmd::zrangebyscore_limit("gridcade:expiry", "-inf", now - 1, 0, 10_000)).await?;
        codes.iter().map(|code| Ok(code.parse()?)).collect()
    }

    async fn unfinished(&self, player: PlayerId) -> Result<Vec<String>> {
        self.run(&Cmd::hvals(format!("gridcade:unfinished:{player}"))).await
    }

    async fn news(&self, skip: u64) -> Result<Vec<News>> {
        let items: Vec<Vec<u8>> = self.slice("gridcade:news", skip as i64, NEWS_PAGE as i64).await?;
        items.iter().map(|item| decode(item)).collect()
    }

    async fn replay(&self, id: RoundId) -> Result<Option<Vec<u8>>> {
        self.run(&Cmd::hget(format!("gridcade:round:{id}"), "log")).await
    }

    async fn history(&self, player: PlayerId, limit: u32) -> Result<Vec<Score>> {
        let ids: Vec<String> = self.slice(&format!("gridcade:history:{player}"), 0, limit.into()).await?;
        self.rounds(&ids, "scores").await?.iter().map(|scores| score_of(player, scores)).collect()
    }

    async fn size(&self) -> Result<u64> {
        let mut reads = redis::pipe();
        reads.zcard("gridcade:expiry").llen("gridcade:rounds").llen("gridcade:news");
        Ok(promptly(reads.query_async::<Vec<u64>>(&mut self.connection.clone())).await?.iter().sum())
    }

    async fn export(&self, to: mpsc::Sender<Write>) -> Result<()> {
        for code in self.run::<Vec<String>>(&Cmd::zrange("gridcade:expiry", 0, -1)).await? {
            let code = code.parse()?;
            if let Some(record) = self.record(code).await? {
                to.send(Write::Session { lease: Lease::overriding(code), record, release: true }).await?;
            }
        }
        let mut skip = 0;
        while let ids @ [_, ..] = &self.slice::<String>("gridcade:rounds", skip, EXPORT_PAGE).await?[..] {
            skip += ids.len() as i64;
            let (logs, scores) = (self.rounds(ids, "log").await?, self.rounds(ids, "scores").await?);
            for ((id, log), scores) in ids.iter().zip(logs).zip(scores) {
                to.send(Write::Round { lease: None, id: id.parse()?, log, scores: decode(&scores)?, news: Vec::new() })
                    .await?;
            }
        }
        Ok(())
    }

    fn node_secret(&self) -> Option<&str> {
        Some(&self.secret)
    }

    async fn heartbeat(&self, address: &str, listings: Option<Vec<u8>>) -> Result<Cluster> {
        let life = listings.as_ref().map_or(0, |_| NODE_LEASE.as_millis() as u64);
        let mut call = HEARTBEAT.arg(&self.node);
        call.arg(address).arg(listings.unwrap_or_default()).arg(life);
        let answer = promptly(call.invoke_async::<(bool, Vec<(String, Vec<u8>)>)>(&mut self.connection.clone())).await;
        let mut since = self.steady_since.lock();
        *since = answer.as_ref().ok().map(|&(lived, _)| since.filter(|_| lived).unwrap_or_else(Instant::now));
        let (lived, nodes) = answer?;
        Ok(Cluster { lapsed: !lived, nodes })
    }
}
