//! The one task that takes the queue to the store, and brings the store's news back.

use super::queue::Batch;
use super::{Command, Hub};
use crate::config::{COMMIT_GAP, COMMIT_PERIOD, STORE_PATIENCE};
use crate::scores::News;
use crate::store::{NEWS_PAGE, Write};
use anyhow::Result;
use jiff::Timestamp;
use std::pin::pin;
use std::sync::Arc;
use tokio::time::{Instant, sleep, sleep_until, timeout};

pub async fn commit(hub: Arc<Hub>, mut heard: u64) {
    let shared = hub.store.node_secret().is_some();
    let mut period_ends = Instant::now() + COMMIT_PERIOD;
    loop {
        tokio::select! {
            () = sleep_until(period_ends) => {}
            () = hub.queue.hurry.notified() => {}
        }
        let began = Instant::now();
        let everything = began >= period_ends || hub.is_stopping();
        if everything {
            period_ends = began + COMMIT_PERIOD;
        }
        let Batch { writes, mut waiting } = hub.queue.take(everything);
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
                if hub.queue.set_failing(true) {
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
            sleep(COMMIT_PERIOD).await;
        }
        if hub.queue.set_failing(false) {
            tracing::info!("the store has recovered");
        }
        hub.queue.committed(&writes);
        let refused = refused.unwrap_or_default();
        refused.iter().for_each(|&lease| hub.tell(lease.code, Command::Overtaken(lease.epoch)));
        let busy = waiting.len() > 1;
        for (lease, sender) in waiting {
            _ = sender.send(!lease.is_some_and(|lease| refused.contains(&lease)));
        }
        // A lone bot is answered at once; a crowd of them shares commits.
        if busy || hub.queue.is_awaited() {
            sleep_until(began + COMMIT_GAP).await;
        }
    }
}

/// Every node, the writer included, learns of scores from the store, and so in the same order.
pub async fn hear_news(hub: &Hub, heard: &mut u64) -> Result<()> {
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
