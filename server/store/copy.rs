//! Copying one store into another.

use super::{Store, Write};
use anyhow::{Result, ensure};
use std::sync::Arc;
use tokio::sync::mpsc;

const BATCH: usize = 500;

/// `progress` is told the number of items in each batch that has been committed.
pub async fn copy(from: &dyn Store, to: &dyn Store, progress: impl Fn(u64)) -> Result<()> {
    for (store, end) in [(from, "source"), (to, "destination")] {
        ensure!(store.heartbeat("", None).await?.nodes.is_empty(), "a server is using the {end}; stop it first");
    }
    ensure!(to.size().await? == 0, "the destination already holds data; copy into an empty store");
    let (sender, mut receiver) = mpsc::channel(BATCH);
    let read = async move {
        let mut skip = 0;
        while let page @ [_, ..] = &from.news(skip).await?[..] {
            skip += page.len() as u64;
            for news in page {
                sender.send(Write::News(news.clone())).await?;
            }
        }
        from.export(sender).await
    };
    let write = async {
        let mut batch = Vec::new();
        while let count @ 1.. = receiver.recv_many(&mut batch, BATCH).await {
            to.commit(Arc::new(std::mem::take(&mut batch))).await?;
            progress(count as u64);
        }
        Ok(())
    };
    tokio::try_join!(read, write).map(drop)
}
