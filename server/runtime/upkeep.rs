//! The hub's background work: committing the journal, hearing news, the node's heartbeat, and expiry.

use super::journal::Batch;
use super::{Command, Found, Hub};
use crate::config::*;
use crate::scores::News;
use crate::store::{NEWS_PAGE, Write};
use anyhow::{Context, Result};
use jiff::Timestamp;
use std::pin::pin;
use std::sync::Arc;
use tokio::task::{JoinHandle, JoinSet};
use tokio::time::{Instant, sleep, sleep_until, timeout};

pub struct Upkeep {
    hub: Arc<Hub>,
    address: String,
    committer: JoinHandle<()>,
    chores: JoinSet<()>,
}

impl Upkeep {
    /// Loads the leaderboards and joins the cluster, if there is one, as the node at `address`.
    pub async fn start(hub: Arc<Hub>, address: String) -> Result<Upkeep> {
        let mut heard = 0;
        hear_news(&hub, &mut heard).await.context("cannot read the store")?;
        hub.scores.write().loaded();
        let mut chores = JoinSet::new();
        if hub.store.node_secret().is_some() {
            beat(&hub, &address).await?;
            chores.spawn(keep_beating(hub.clone(), address.clone()));
        }
        chores.spawn(expire(hub.clone()));
        Ok(Upkeep { committer: tokio::spawn(commit(hub.clone(), heard)), hub, address, chores })
    }

    /// Stops every session and stores it, ready for the next start or for another node.
    pub async fn stop(mut self) -> Result<()> {
        let hub = &self.hub;
        let stored = timeout(SHUTDOWN_PATIENCE, async {
            hub.stop_sessions().await;
            // A failing store answers at once; ask again until it recovers or the time is up.
            while hub.journal.commit(None, []).await != Ok(true) || hub.journal.backlog() > 0 {
                sleep(COMMIT_GAP).await;
            }
            self.chores.shutdown().await;
            _ = hub.store.heartbeat(&self.address, None).await;
        });
        let stored = stored.await.context("the store did not take the last writes, which are lost");
        self.committer.abort();
        _ = self.committer.await;
        stored
    }
}

async fn commit(hub: Arc<Hub>, mut heard: u64) {
    let shared = hub.store.node_secret().is_some();
    let mut period_ends = Instant::now() + JOURNAL_PERIOD;
    loop {
        tokio::select! {
            () = sleep_until(period_ends) => {}
            () = hub.journal.hurry.notified() => {}
        }
        let began = Instant::now();
        let everything = began >= period_ends || hub.is_stopping();
        if everything {
            period_ends = began + JOURNAL_PERIOD;
        }
        let Batch { writes, mut waiting } = hub.journal.take(everything);
        let has_news = |write: &Write| {
            matches!(write, Write::News(_)) || matches!(write, Write::Round { news, .. } if !news.is_empty())
        };
        let mut refused = None;
        // The same batch is tried until it lands, which keeps the writes in order.
        loop {
            let attempt = async {
                if refused.is_none() && !writes.is_empty() {
                    hub.metrics.committing.set(writes.len() as i64);
                    refused = Some(hub.store.commit(writes.clone()).await?);
                    hub.metrics.committing.set(0);
                }
                if shared || writes.iter().any(has_news) { hear_news(&hub, &mut heard).await } else { Ok(()) }
            };
            let mut fail = |cause: &str| {
                if hub.journal.set_failing(true) {
                    tracing::error!("the store is failing; play goes on, and results wait in memory: {cause}");
                }
                waiting.clear();
            };
            let mut attempt = pin!(attempt);
            let outcome = match timeout(STORE_PATIENCE, &mut attempt).await {
                Ok(outcome) => outcome,
                Err(_) => {
                    fail("it does not answer");
                    attempt.await
                }
            };
            let Err(error) = outcome else { break };
            fail(&format!("{error:#}"));
            sleep(JOURNAL_PERIOD).await;
        }
        if hub.journal.set_failing(false) {
            tracing::info!("the store has recovered");
        }
        hub.journal.committed(&writes);
        let refused = refused.unwrap_or_default();
        refused.iter().for_each(|&lease| hub.tell(lease.code, Command::Overtaken(lease.epoch)));
        let busy = waiting.len() > 1;
        for (lease, sender) in waiting {
            _ = sender.send(!lease.is_some_and(|lease| refused.contains(&lease)));
        }
        // A lone bot is answered at once; a crowd of them shares commits.
        if busy || hub.journal.is_awaited() {
            sleep_until(began + COMMIT_GAP).await;
        }
    }
}

/// Every node, the writer included, learns of scores from the store, and so in the same order.
async fn hear_news(hub: &Hub, heard: &mut u64) -> Result<()> {
    loop {
        let page = hub.store.news(*heard).await?;
        let count = page.len();
        *heard += count as u64;
        if count > 0 {
            let mut scores = hub.scores.write();
            scores.roll(Timestamp::now());
            for news in page {
                if let News::SessionEnded(code) = news {
                    hub.tell(code, Command::Abolish);
                }
                scores.apply(news);
            }
        }
        if count < NEWS_PAGE {
            return Ok(());
        }
    }
}

async fn keep_beating(hub: Arc<Hub>, address: String) {
    loop {
        sleep(NODE_HEARTBEAT).await;
        // The committer reports a failing store.
        if let Ok(true) = beat(&hub, &address).await {
            tracing::warn!(
                "this node's heartbeat lapsed: it or the store stalled, or another node advertises {address}"
            );
        }
    }
}

/// Returns whether the last heartbeat had lapsed.
async fn beat(hub: &Hub, address: &str) -> Result<bool> {
    let peers = hub.store.heartbeat(address, Some(hub.directory.export())).await?;
    let (mut nodes, listings): (Vec<String>, _) = peers.nodes.into_iter().unzip();
    hub.directory.import(listings);
    if peers.lapsed {
        // A write is how a session finds out that it has been taken over.
        hub.codes().into_iter().for_each(|code| hub.tell(code, Command::Save));
    }
    nodes.sort();
    hub.nodes.send_if_modified(|known| std::mem::replace(known, nodes) != *known);
    Ok(peers.lapsed)
}

async fn expire(hub: Arc<Hub>) {
    loop {
        for code in hub.store.expired(Timestamp::now().as_second()).await.unwrap_or_default() {
            if let Ok(Found::Here(mut inbox)) = hub.find(code).await {
                inbox.tell(Command::Expire).await;
            }
        }
        sleep(EXPIRY_SWEEP).await;
    }
}
