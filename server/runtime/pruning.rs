//! `--keep`: dropping old rounds that are nobody's best.

use super::Hub;
use crate::config::{COMMIT_GAP, PRUNING_SWEEP};
use crate::store::Write;
use anyhow::{Result, ensure};
use jiff::Timestamp;
use std::sync::Arc;
use std::time::Duration;
use tokio::time::sleep;

/// Rounds looked at in one read, and so the most that one commit drops. Results wait for that commit.
const BATCH: usize = 100;

pub async fn keep_pruning(hub: Arc<Hub>, keep: Duration) {
    loop {
        let cutoff = Timestamp::now().as_microsecond() - keep.as_micros() as i64;
        match drop_rounds_before(&hub, cutoff).await {
            Ok(0) => {}
            Ok(rounds) => tracing::info!(rounds, "dropped the replays that are older than --keep"),
            Err(error) => tracing::warn!("old replays could not be dropped this time: {error:#}"),
        }
        sleep(PRUNING_SWEEP).await;
    }
}

/// Returns how many it dropped. Rounds are stored in the order that they ended, so it stops at the first young one.
async fn drop_rounds_before(hub: &Hub, cutoff: i64) -> Result<usize> {
    let mut dropped = 0;
    let mut after = 0;
    loop {
        let rounds = hub.store.rounds(after, BATCH).await?;
        let mut is_done = rounds.is_empty();
        let mut drops = Vec::new();
        for (number, summary) in rounds {
            after = number;
            let Some(summary) = summary else { continue };
            if summary.at >= cutoff {
                is_done = true;
            } else if !summary.scores.iter().any(|score| hub.scores().needs(score)) {
                drops.push(Write::DropRound(summary.into()));
            }
        }
        if !drops.is_empty() {
            dropped += drops.len();
            ensure!(hub.queue.add_urgently(drops).await.is_ok(), "the store is failing");
        }
        if is_done {
            return Ok(dropped);
        }
        sleep(COMMIT_GAP).await;
    }
}
