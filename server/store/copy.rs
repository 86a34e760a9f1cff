//! Copying one store into another. The source is only read, so it may be full.

use super::{Store, Write};
use anyhow::{Result, ensure};
use std::sync::Arc;
use tokio::sync::mpsc::{self, Receiver, Sender};

const BATCH: usize = 500;

/// `progress` is told the number of items in each batch that has been committed.
pub async fn copy(from: &dyn Store, to: &dyn Store, progress: impl Fn(u64)) -> Result<()> {
    ensure!(!from.has_nodes().await?, "a server is using the source; stop it first");
    ensure!(!to.has_nodes().await?, "a server is using the destination; stop it first");
    ensure!(to.count().await? == 0, "the destination already holds data; copy into an empty store");
    let (sender, receiver) = mpsc::channel(BATCH);
    tokio::try_join!(read(from, sender), write(receiver, to, progress))?;
    Ok(())
}

async fn read(from: &dyn Store, to: Sender<Write>) -> Result<()> {
    read_news(from, &to).await?;
    read_names(from, &to).await?;
    read_rounds(from, &to).await?;
    for report in from.reports().await? {
        to.send(Write::Report(report)).await?;
    }
    from.export(to).await
}

async fn read_news(from: &dyn Store, to: &Sender<Write>) -> Result<()> {
    let mut skip = 0;
    loop {
        let items = from.news(skip).await?;
        if items.is_empty() {
            return Ok(());
        }
        for item in items {
            skip += 1;
            match item {
                Some(news) => to.send(Write::News(news)).await?,
                None => tracing::warn!("item {skip} of the news cannot be read, and is not copied"),
            }
        }
    }
}

async fn read_names(from: &dyn Store, to: &Sender<Write>) -> Result<()> {
    let mut next = Some(Vec::new());
    while let Some(place) = next {
        let found = from.all_names(place).await?;
        next = found.next;
        for (player, name) in found.names {
            to.send(Write::Name(player, Some(name))).await?;
        }
    }
    Ok(())
}

async fn read_rounds(from: &dyn Store, to: &Sender<Write>) -> Result<()> {
    let mut after = 0;
    loop {
        let rounds = from.rounds(after, BATCH).await?;
        if rounds.is_empty() {
            return Ok(());
        }
        for (number, summary) in rounds {
            after = number;
            if let Some(summary) = summary
                && let Some(log) = from.replay(summary.id).await?
            {
                to.send(Write::Round { lease: None, summary: summary.into(), log, news: Vec::new() }).await?;
            } else {
                tracing::warn!("round {number} cannot be read, and is not copied");
            }
        }
    }
}

async fn write(mut from: Receiver<Write>, to: &dyn Store, progress: impl Fn(u64)) -> Result<()> {
    loop {
        let mut batch = Vec::new();
        let count = from.recv_many(&mut batch, BATCH).await;
        if count == 0 {
            return Ok(());
        }
        to.commit(Arc::new(batch)).await?;
        progress(count as u64);
    }
}
