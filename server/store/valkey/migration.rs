//! From format 1 to today's, in place and in small steps.
//!
//! The first step raises the format, which keeps older nodes out, and sets `gridcade:migrating`, which the last step
//! removes. Every step between can be done twice, so whichever node next finds that key starts again from the top.

use super::connection::Connection;
use super::{any_node_lives, field_of_each, record};
use crate::config::{NODE_HEARTBEAT, NODE_LEASE};
use crate::ids::{Code, Id};
use crate::store::FORMAT;
use crate::store::format1::Converter;
use anyhow::{Result, ensure};
use redis::{Cmd, Script, ToRedisArgs};
use std::sync::LazyLock;
use std::time::Instant;
use tokio::time::sleep;

static STEP: LazyLock<Script> =
    LazyLock::new(|| Script::new(concat!(include_str!("names.lua"), include_str!("migration.lua"))));
/// Records in one step.
const STEP_ROWS: usize = 100;
/// The news is written afresh here, because items leave it.
const NEW_NEWS: &str = "gridcade:migrated_news";

/// Returns once the store is in today's format, whichever node did the work.
pub async fn from_format_1(valkey: &Connection) -> Result<()> {
    let node = Id::random().to_string();
    loop {
        let is_old = valkey.run::<u32>(&Cmd::get("gridcade:format")).await? == 1;
        if is_old {
            wait_for_old_nodes(valkey).await?;
        } else if !valkey.run::<bool>(&Cmd::exists("gridcade:migrating")).await? {
            return Ok(());
        }
        let mut migration = Migration { valkey, node: &node, converter: Converter::default(), commands: Vec::new() };
        migration.add(("SET", "gridcade:format", FORMAT));
        migration.add(("SET", "gridcade:migrating", 1));
        if migration.try_step().await? {
            tracing::info!("moving the store to format {FORMAT}; this is safe to interrupt");
            return migration.run().await;
        }
        sleep(NODE_HEARTBEAT).await;
    }
}

/// A node that was killed a moment ago still looks alive, so this waits for as long as a heartbeat lasts.
async fn wait_for_old_nodes(valkey: &Connection) -> Result<()> {
    let began = Instant::now();
    // Once the format has risen, the live nodes are new ones.
    while any_node_lives(valkey).await? && valkey.run::<u32>(&Cmd::get("gridcade:format")).await? == 1 {
        ensure!(
            began.elapsed() < NODE_LEASE + NODE_HEARTBEAT,
            "a node of gridcade 0.1 is using it; stop every such node, and then start the new ones"
        );
        sleep(NODE_HEARTBEAT).await;
    }
    Ok(())
}

struct Migration<'a> {
    valkey: &'a Connection,
    node: &'a str,
    converter: Converter,
    /// For the next step, each as its words.
    commands: Vec<Vec<Vec<u8>>>,
}

impl Migration<'_> {
    async fn run(&mut self) -> Result<()> {
        self.sessions().await?;
        self.rounds().await?;
        self.news().await?;
        if self.valkey.run(&Cmd::exists(NEW_NEWS)).await? {
            self.add(("RENAME", NEW_NEWS, "gridcade:news"));
        } else {
            self.add(("DEL", "gridcade:news"));
        }
        self.add(("DEL", "gridcade:rounds", "gridcade:migrating", "gridcade:migrator"));
        self.step().await
    }

    async fn sessions(&mut self) -> Result<()> {
        let codes: Vec<String> = self.valkey.run(&Cmd::zrange("gridcade:expiry", 0, -1)).await?;
        for some in codes.chunks(STEP_ROWS) {
            for code in some.iter().filter_map(|code| code.parse().ok()) {
                self.session(code).await?;
            }
            self.step().await?;
        }
        Ok(())
    }

    async fn session(&mut self, code: Code) -> Result<()> {
        let Some(mut record) = record(self.valkey, code).await? else { return Ok(()) };
        let code = code.as_str();
        let old_rows = |player| format!("gridcade:unfinished:{player}");
        // Format 1 kept a player's rows together in one hash.
        if let Some(round) = &mut record.document.unfinished
            && let Some(json) = self.valkey.run(&Cmd::hget(old_rows(round.player), code)).await?
        {
            round.json = json;
        }
        self.converter.session(&mut record);
        let session = format!("gridcade:session:{code}");
        self.add(("HSET", &session, "party", record.document.party));
        self.add(("SET", format!("gridcade:log:{code}"), record.log));
        if let Some(round) = record.document.unfinished {
            self.add(("HSET", &session, "unfinished", round.json));
            self.add(("ZADD", format!("gridcade:resumable:{}", round.player), record.document.expires, code));
            self.add(("HDEL", old_rows(round.player), code));
        }
        Ok(())
    }

    async fn rounds(&mut self) -> Result<()> {
        let mut number = 0;
        loop {
            let ids: Vec<String> = self.valkey.slice("gridcade:rounds", number, STEP_ROWS).await?;
            if ids.is_empty() {
                self.add(("SET", "gridcade:last_round", number));
                return Ok(());
            }
            let all_scores = field_of_each(self.valkey, "gridcade:round:", &ids, "scores").await?;
            let logs = field_of_each(self.valkey, "gridcade:round:", &ids, "log").await?;
            for (id, scores, mut log) in itertools::izip!(ids, all_scores, logs) {
                number += 1;
                // A round that has been converted has no such field.
                if scores.is_empty() {
                    continue;
                }
                let Ok(round) = id.parse() else { continue };
                let summary = self.converter.summary(round, &scores);
                self.converter.log(&mut log);
                let key = format!("gridcade:round:{id}");
                self.add(("HSET", &key, "summary", summary, "log", log));
                self.add(("ZADD", "gridcade:finished", number, id));
                self.add(("HDEL", &key, "scores"));
            }
            self.step().await?;
        }
    }

    async fn news(&mut self) -> Result<()> {
        self.add(("DEL", NEW_NEWS));
        let mut skip = 0;
        loop {
            let items: Vec<Vec<u8>> = self.valkey.slice("gridcade:news", skip, STEP_ROWS).await?;
            for item in &items {
                if let Some(converted) = self.converter.news(item) {
                    self.add(("RPUSH", NEW_NEWS, converted));
                }
            }
            self.step().await?;
            if items.is_empty() {
                return Ok(());
            }
            skip += items.len();
        }
    }

    fn add(&mut self, command: impl ToRedisArgs) {
        self.commands.push(command.to_redis_args());
    }

    async fn step(&mut self) -> Result<()> {
        ensure!(self.try_step().await?, "another node has taken over its migration; start this one again");
        Ok(())
    }

    /// Runs the commands, and stores the names that have been found. False if it is another node's turn.
    async fn try_step(&mut self) -> Result<bool> {
        // Names go first, because the other commands overwrite the records that held them.
        let others = std::mem::take(&mut self.commands);
        for (player, name) in std::mem::take(&mut self.converter.names) {
            self.add(("put_name", super::moderation::name_values(player, name.as_ref())));
        }
        self.commands.extend(others);
        let mut call = STEP.arg((self.node, NODE_LEASE.as_millis() as u64));
        for words in self.commands.drain(..) {
            call.arg(words.len()).arg(words);
        }
        self.valkey.run_long_script(&call).await
    }
}
