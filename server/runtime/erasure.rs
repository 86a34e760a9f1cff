//! Erasing a player, in two steps.
//!
//! First one commit deletes their name and announces the erasure. From then on no node shows or stores anything of
//! theirs. Then a sweep takes what is already stored, in small commits so that no result waits long behind one.

use super::{Command, Hub};
use crate::config::{COMMIT_GAP, COMMIT_PERIOD, ERASURE_PATIENCE, ERASURE_SPREAD, EXPIRY_SWEEP};
use crate::error::{Error, ErrorCode};
use crate::games;
use crate::ids::{PlayerId, RoundId};
use crate::scores::{News, Score};
use crate::store::{Lease, Page, Summary, Write};
use anyhow::{Result, ensure};
use foldhash::HashSet;
use std::sync::Arc;
use tokio::time::{sleep, timeout};

/// The most writes in one of the sweep's commits.
const BATCH: usize = 100;

impl Hub {
    /// Returns once nothing of the player is left. After an error, an erasure that has begun still goes on.
    pub async fn erase(&self, player: PlayerId, also_bar: bool) -> Result<(), Error> {
        let mut changes = self.exclusions.watch();
        let mut writes = vec![Write::Name(player, None)];
        if also_bar {
            writes.push(Write::News(News::Barred(player)));
        }
        writes.push(Write::News(News::Erased(player)));
        self.commit(writes).await?;
        self.sweep_wanted.notify_one();
        match timeout(ERASURE_PATIENCE, changes.wait_for(|()| self.exclusions.is_swept(player))).await {
            Ok(_) => Ok(()),
            Err(_) => Err(ErrorCode::Unavailable.because("the erasure has begun, and will finish by itself")),
        }
    }

    /// Takes an erased player out of this node's memory and sessions.
    pub(super) fn forget_player(&self, player: PlayerId) {
        self.names.set_name(player, None);
        for code in self.names.sessions_showing(player) {
            self.tell(code, Command::Erase(player));
        }
    }

    /// Takes the erased out of writes that were queued before this node heard of them, and out of the results of
    /// rounds that they were erased in the middle of.
    pub(super) fn leave_out_the_erased(&self, writes: &mut Vec<Write>) {
        writes.retain_mut(|write| match write {
            Write::Name(player, Some(_)) => !self.exclusions.is_erased(*player),
            Write::Round { summary, news, .. } => {
                if self.is_erased_solo(summary) {
                    return false;
                }
                self.drop_erased_scores(summary);
                news.retain(|item| !score_in(item).is_some_and(|score| self.exclusions.is_erased(score.player)));
                true
            }
            _ => true,
        });
    }

    fn is_erased_solo(&self, summary: &Summary) -> bool {
        let [score] = summary.scores.as_slice() else { return false };
        self.exclusions.is_erased(score.player) && is_solo(score)
    }

    fn drop_erased_scores(&self, summary: &mut Summary) {
        summary.scores.retain(|score| !self.exclusions.is_erased(score.player));
    }
}

/// By its mode, because a round from format 1 does not say whether a party played it.
fn is_solo(score: &Score) -> bool {
    games::find(&score.game).and_then(|game| game.mode(&score.mode)).is_ok_and(|mode| mode.is_solo())
}

fn score_in(news: &News) -> Option<&Score> {
    match news {
        News::Score(score) => Some(score),
        _ => None,
    }
}

/// The node that was asked sweeps at once. If it dies first, another node or the next start does it; twice is harmless.
pub async fn keep_sweeping(hub: Arc<Hub>) {
    loop {
        let players = hub.exclusions.unswept();
        if !players.is_empty()
            && let Err(error) = sweep(&hub, &players).await
        {
            tracing::warn!("an erasure could not be finished, and will be tried again: {error:#}");
            sleep(COMMIT_PERIOD * 4).await;
            continue;
        }
        _ = timeout(EXPIRY_SWEEP, hub.sweep_wanted.notified()).await;
    }
}

async fn sweep(hub: &Hub, players: &HashSet<PlayerId>) -> Result<()> {
    if !hub.nodes.borrow().is_empty() {
        sleep(ERASURE_SPREAD).await;
    }
    // Before their rounds, which are what tells that they have any scores in the news.
    blank_scores(hub, players).await?;
    for &player in players {
        delete_unfinished(hub, player).await?;
        withdraw_from_rounds(hub, player).await?;
    }
    dismiss_reports(hub, players).await?;
    // Again, because a rename may have been committed before its node heard of the erasure.
    commit_in_batches(hub, players.iter().map(|&player| Write::Name(player, None)).collect()).await?;
    hub.store.scrub().await?;
    commit_in_batches(hub, players.iter().map(|&player| Write::News(News::Swept(player))).collect()).await
}

/// The news has no index, so this reads all of it, once for all the players.
async fn blank_scores(hub: &Hub, players: &HashSet<PlayerId>) -> Result<()> {
    let mut anyone_has_played = false;
    for &player in players {
        anyone_has_played |= !hub.store.rounds_of(player, 1).await?.is_empty();
    }
    if !anyone_has_played {
        return Ok(());
    }
    let mut blanks = Vec::new();
    let mut skip = 0;
    loop {
        let items = hub.store.old_news(skip).await?;
        if items.is_empty() {
            return commit_in_batches(hub, blanks).await;
        }
        for item in items {
            if item.as_ref().and_then(score_in).is_some_and(|score| players.contains(&score.player)) {
                blanks.push(Write::BlankNews { skip });
            }
            skip += 1;
        }
    }
}

async fn delete_unfinished(hub: &Hub, player: PlayerId) -> Result<()> {
    let mut writes = Vec::new();
    let mut page = Page::first(BATCH);
    loop {
        let found = hub.unfinished(player, page).await?;
        for round in found.rows {
            writes.push(Write::Delete(Lease::overriding(round.session)));
            writes.push(Write::News(News::SessionEnded(round.session)));
        }
        page.offset += page.limit;
        if page.offset >= found.total {
            return commit_in_batches(hub, writes).await;
        }
    }
}

async fn dismiss_reports(hub: &Hub, players: &HashSet<PlayerId>) -> Result<()> {
    let reports = hub.store.reports().await?.into_iter().filter(|report| players.contains(&report.player));
    let writes = reports.map(|report| Write::DismissReport { player: report.player, round: report.round });
    commit_in_batches(hub, writes.collect()).await
}

async fn withdraw_from_rounds(hub: &Hub, player: PlayerId) -> Result<()> {
    loop {
        let rounds = hub.store.rounds_of(player, BATCH).await?;
        if rounds.is_empty() {
            return Ok(());
        }
        let writes = rounds.into_iter().map(|(round, summary)| withdrawal(hub, player, round, summary));
        commit_in_batches(hub, writes.collect()).await?;
    }
}

/// Either write takes the round out of the player's history.
fn withdrawal(hub: &Hub, player: PlayerId, round: RoundId, summary: Option<Summary>) -> Write {
    let Some(mut summary) = summary else { return Write::Withdraw { player, round, summary: None } };
    if summary.id == round && hub.is_erased_solo(&summary) && summary.scores[0].player == player {
        return Write::DropRound(summary.into());
    }
    hub.drop_erased_scores(&mut summary);
    Write::Withdraw { player, round, summary: Some(summary.into()) }
}

async fn commit_in_batches(hub: &Hub, writes: Vec<Write>) -> Result<()> {
    for batch in writes.chunks(BATCH) {
        ensure!(hub.queue.add_urgently(batch.to_vec()).await.is_ok(), "the store is failing");
        sleep(COMMIT_GAP).await;
    }
    Ok(())
}
