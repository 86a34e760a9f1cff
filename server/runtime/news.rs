//! Following the news. Every node, the writer included, learns of scores from the store, and so in the same order.

use super::{Command, Hub};
use crate::ids::PlayerId;
use crate::scores::News;
use crate::store::{Lane, NEWS_ROWS, Write};
use anyhow::Result;
use jiff::Timestamp;

/// How far this node has read.
pub struct Follower {
    read: u64,
}

impl Follower {
    /// Reads the news from its beginning into the boards, and then the names that they show.
    pub async fn load(hub: &Hub) -> Result<Follower> {
        let mut follower = Follower { read: 0 };
        let mut players = Vec::new();
        // In both loops, the store reads the next page while this one is being taken in.
        let mut items = hub.store.news(0).await?;
        while !items.is_empty() {
            let next = hub.store.news(follower.read + items.len() as u64);
            players.extend(scorers_in(&items));
            items = while_waiting_for(next, || follower.apply(hub, &items)).await?;
        }
        hub.scores.write().loaded();
        hub.names.load_scorers(players);
        // One pass over all names is far quicker than a look-up for each.
        let mut found = hub.store.all_names(Vec::new()).await?;
        while let Some(place) = found.next {
            found = while_waiting_for(hub.store.all_names(place), || hub.names.load_names(found.names)).await?;
        }
        hub.names.load_names(found.names);
        Ok(follower)
    }

    pub async fn catch_up(&mut self, hub: &Hub) -> Result<()> {
        loop {
            let items = hub.store.news(self.read).await?;
            let is_last = items.len() < NEWS_ROWS;
            let scorers = scorers_in(&items);
            let mut renamed = Vec::new();
            for news in items.iter().flatten() {
                match *news {
                    News::Renamed(player) | News::PlayerRemoved(player) => renamed.push(player),
                    // This node may have stalled, and committed a rename after the sweep.
                    News::Erased(player) if hub.is_shared() && hub.names.contains(player) => {
                        hub.queue.add(Write::Name(player, None));
                    }
                    _ => {}
                }
            }
            // Names first, and held until the boards keep them, so that no board shows a wrong one.
            let _held = hub.read_people(Lane::Commits, &scorers).await?;
            read_again(hub, renamed).await?;
            hub.names.keep_for_boards(&scorers);
            self.apply(hub, &items);
            if is_last {
                return Ok(());
            }
        }
    }

    fn apply(&mut self, hub: &Hub, items: &[Option<News>]) {
        if items.is_empty() {
            return;
        }
        let mut scores = hub.scores.write();
        scores.roll(Timestamp::now());
        scores.make_room_for(items);
        for item in items {
            self.read += 1;
            let Some(news) = item else {
                tracing::warn!("item {} of the news is damaged or from a newer gridcade, and is skipped", self.read);
                continue;
            };
            hub.exclusions.apply(news);
            match news {
                News::SessionEnded(code) => hub.tell(*code, Command::Abolish),
                News::Erased(player) | News::Swept(player) => hub.forget_player(*player),
                _ => {}
            }
            scores.apply(news);
        }
    }
}

/// Those whose names the boards need for good. A day's boards hold their own, and only while they are in memory.
fn scorers_in(items: &[Option<News>]) -> Vec<PlayerId> {
    let mut scorers = Vec::new();
    for item in items {
        if let Some(News::Score(score)) = item
            && !score.is_daily
        {
            scorers.push(score.player);
        }
    }
    scorers
}

/// Sends off a request, and does some work before waiting for the answer.
async fn while_waiting_for<T>(request: impl Future<Output = T>, work: impl FnOnce()) -> T {
    let (answer, ()) = tokio::join!(biased; request, async { work() });
    answer
}

/// For those of the players whose names are in memory.
async fn read_again(hub: &Hub, mut players: Vec<PlayerId>) -> Result<()> {
    players.retain(|&player| hub.names.contains(player));
    if players.is_empty() {
        return Ok(());
    }
    let names = hub.store.names(Lane::Commits, &players).await?;
    for (player, name) in players.into_iter().zip(names) {
        if !hub.queue.is_renaming(player) {
            hub.names.set_name(player, name);
            hub.show_new_name(player);
        }
    }
    Ok(())
}
