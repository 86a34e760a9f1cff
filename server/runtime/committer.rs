//! The one task that takes the write queue to the store, and brings the store's news back.

use super::health::Duty;
use super::news::Follower;
use super::queue::Batch;
use super::{Command, Hub};
use crate::config::{COMMIT_GAP, COMMIT_PERIOD, STORE_PATIENCE};
use crate::store::{Lease, Write};
use anyhow::Result;
use std::pin::pin;
use std::sync::Arc;
use tokio::time::{Instant, sleep, sleep_until, timeout};

pub async fn run(hub: Arc<Hub>, mut follower: Follower) {
    let mut period_ends = Instant::now() + COMMIT_PERIOD;
    let mut has_unread_news = false;
    loop {
        tokio::select! {
            () = sleep_until(period_ends) => {}
            () = hub.queue.hurry.notified() => {}
        }
        let began = Instant::now();
        let period_is_over = began >= period_ends || hub.is_stopping();
        if period_is_over {
            period_ends = began + COMMIT_PERIOD;
        }
        let mut batch = hub.queue.take(period_is_over);
        hub.leave_out_the_erased(Arc::make_mut(&mut batch.writes));
        let refused = commit(&hub, &mut batch).await;
        hub.queue.committed(&batch);

        // Before the receipts, so that whoever is told a result finds it on the boards.
        if has_unread_news || hub.is_shared() || batch.writes.iter().any(makes_news) {
            has_unread_news = !read_news(&hub, &mut follower, &mut batch).await;
        }
        for lease in &refused {
            hub.tell(lease.code, Command::Overtaken(lease.epoch));
        }
        let is_crowded = batch.waiters.len() > 1;
        for waiter in batch.waiters.drain(..) {
            let was_refused = waiter.lease.is_some_and(|lease| refused.contains(&lease));
            _ = waiter.answer.send(!was_refused);
        }
        drop(batch);
        // A lone bot is answered at once; a crowd of them shares commits.
        if is_crowded || hub.queue.is_awaited() {
            sleep_until(began + COMMIT_GAP).await;
        }
    }
}

/// Tries the same batch until it lands, which keeps the writes in order. Returns the leases that were refused.
async fn commit(hub: &Hub, batch: &mut Batch) -> Vec<Lease> {
    if batch.writes.is_empty() {
        return Vec::new();
    }
    hub.metrics.committing.set(batch.writes.len() as i64);
    loop {
        let attempt = hub.store.commit(batch.writes.clone());
        match watch(hub, batch, attempt).await {
            Ok(refused) => {
                hub.metrics.committing.set(0);
                hub.queue.report_success(Duty::Commits);
                return refused;
            }
            Err(error) => give_up_waiting(hub, batch, &format!("{error:#}")),
        }
        sleep(COMMIT_PERIOD).await;
    }
}

/// Returns whether it was read. If not, commits go on, and the boards catch up later.
async fn read_news(hub: &Hub, follower: &mut Follower, batch: &mut Batch) -> bool {
    let outcome = watch(hub, batch, follower.catch_up(hub)).await;
    match &outcome {
        Ok(()) => hub.queue.report_success(Duty::News),
        Err(error) => hub.queue.report_failure(Duty::News, &format!("{error:#}")),
    }
    // If the read was slow, `watch` reported that it held up the commits. They can go on now.
    hub.queue.report_success(Duty::Commits);
    outcome.is_ok()
}

/// Waits for as long as the work takes, but reports a store that hangs: no commit can be made meanwhile.
async fn watch<T>(hub: &Hub, batch: &mut Batch, work: impl Future<Output = Result<T>>) -> Result<T> {
    let mut work = pin!(work);
    if let Ok(outcome) = timeout(STORE_PATIENCE, &mut work).await {
        return outcome;
    }
    give_up_waiting(hub, batch, "it does not answer");
    work.await
}

fn give_up_waiting(hub: &Hub, batch: &mut Batch, cause: &str) {
    hub.queue.report_failure(Duty::Commits, cause);
    batch.waiters.clear();
}

fn makes_news(write: &Write) -> bool {
    match write {
        Write::News(_) => true,
        Write::Round { news, .. } => !news.is_empty(),
        _ => false,
    }
}
