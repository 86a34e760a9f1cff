//! The hub's background work, from start to stop: the committer, the node's heartbeat, and the chores.

use super::health::Duty;
use super::news::Follower;
use super::{Command, Found, Hub, committer, erasure, naming, pruning};
use crate::accounts::Account;
use crate::config::{COMMIT_GAP, EXPIRY_SWEEP, NODE_HEARTBEAT, SHUTDOWN_PATIENCE};
use anyhow::{Context, Result};
use jiff::Timestamp;
use std::sync::Arc;
use std::time::Duration;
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
    pub async fn start(hub: Arc<Hub>, address: String, keep: Option<Duration>) -> Result<Upkeep> {
        let follower = Follower::load(&hub).await.context("cannot read the store")?;
        let mut chores = JoinSet::new();
        if hub.is_shared() {
            beat(&hub, &address).await?;
            chores.spawn(keep_beating(hub.clone(), address.clone()));
        }
        chores.spawn(naming::keep_reading(hub.clone()));
        chores.spawn(erasure::keep_sweeping(hub.clone()));
        chores.spawn(keep_expiring(hub.clone()));
        chores.spawn(keep_measuring(hub.clone()));
        if let Some(keep) = keep {
            chores.spawn(pruning::keep_pruning(hub.clone(), keep));
        }
        let committer = tokio::spawn(committer::run(hub.clone(), follower));
        Ok(Upkeep { hub, address, committer, chores })
    }

    /// Stops every session and stores it, ready for the next start or for another node.
    pub async fn stop(mut self) -> Result<()> {
        let hub = &self.hub;
        let store_everything = async {
            hub.stop_sessions().await;
            // A failing store answers at once; ask again until it recovers or the time is up.
            while hub.queue.add_urgently(Vec::new()).await != Ok(true) || hub.queue.backlog() > 0 {
                sleep(COMMIT_GAP).await;
            }
            self.chores.shutdown().await;
            _ = hub.store.heartbeat(&self.address, None).await;
        };
        let stored = timeout(SHUTDOWN_PATIENCE, store_everything).await;
        self.committer.abort();
        _ = self.committer.await;
        stored.context("the store did not take the last writes, which are lost")?;
        // A backup may have been in the way of an erasure's own scrub.
        if self.hub.exclusions.is_anyone_erased() {
            self.hub.store.scrub().await.context("copies of erased names may be left in the store")?;
        }
        Ok(())
    }
}

async fn keep_beating(hub: Arc<Hub>, address: String) {
    loop {
        sleep(NODE_HEARTBEAT).await;
        let lapsed = match beat(&hub, &address).await {
            Ok(lapsed) => lapsed,
            Err(error) => {
                hub.queue.report_failure(Duty::Heartbeat, &format!("{error:#}"));
                continue;
            }
        };
        hub.queue.report_success(Duty::Heartbeat);
        if lapsed {
            tracing::warn!(
                "this node's heartbeat lapsed: it or the store stalled, or another node advertises {address}"
            );
            // A write is how a session finds out that it has been taken over.
            for code in hub.codes() {
                hub.tell(code, Command::Save);
            }
        }
    }
}

/// Returns whether the last heartbeat had lapsed.
async fn beat(hub: &Hub, address: &str) -> Result<bool> {
    let cluster = hub.store.heartbeat(address, Some(hub.directory.export())).await?;
    let (mut nodes, listings): (Vec<String>, _) = cluster.nodes.into_iter().unzip();
    hub.directory.import(listings);
    nodes.sort();
    if *hub.nodes.borrow() != nodes {
        hub.nodes.send_replace(nodes);
    }
    Ok(cluster.lapsed)
}

async fn keep_expiring(hub: Arc<Hub>) {
    loop {
        // The committer reports a failing store.
        let codes = hub.store.expired(Timestamp::now().as_second()).await.unwrap_or_default();
        for code in codes {
            if let Ok(Found::Here(inbox)) = hub.find(code, &Account::default()).await {
                inbox.tell(Command::Expire).await;
            }
        }
        sleep(EXPIRY_SWEEP).await;
    }
}

/// `/metrics` shows the last measurement, so that it answers while the store does not.
async fn keep_measuring(hub: Arc<Hub>) {
    loop {
        if let Ok(bytes) = hub.store.bytes().await {
            hub.metrics.store_bytes.set(bytes as i64);
        }
        sleep(EXPIRY_SWEEP).await;
    }
}
