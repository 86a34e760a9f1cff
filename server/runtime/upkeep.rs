//! The hub's background work, from start to stop: the committer, the node's heartbeat, and expiry.

use super::committer::{commit, hear_news};
use super::{Command, Found, Hub};
use crate::config::{COMMIT_GAP, EXPIRY_SWEEP, NODE_HEARTBEAT, SHUTDOWN_PATIENCE};
use anyhow::{Context, Result};
use jiff::Timestamp;
use std::sync::Arc;
use tokio::task::{JoinHandle, JoinSet};
use tokio::time::{sleep, timeout};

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
            while hub.queue.commit(None, []).await != Ok(true) || hub.queue.backlog() > 0 {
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
    let cluster = hub.store.heartbeat(address, Some(hub.directory.export())).await?;
    let (mut nodes, listings): (Vec<String>, _) = cluster.nodes.into_iter().unzip();
    hub.directory.import(listings);
    if cluster.lapsed {
        // A write is how a session finds out that it has been taken over.
        hub.codes().into_iter().for_each(|code| hub.tell(code, Command::Save));
    }
    nodes.sort();
    hub.nodes.send_if_modified(|known| std::mem::replace(known, nodes) != *known);
    Ok(cluster.lapsed)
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
