//! One leaderboard: each player's best score, found by rank or by player in logarithmic time.

use crate::ids::{PlayerId, RoundId};
use foldhash::HashSet;
use indexset::BTreeSet;
use std::borrow::Borrow;
use std::cmp::{Ordering, Reverse};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// Shared by the boards of all three periods.
#[derive(Debug, PartialEq, Eq)]
pub struct Entry {
    pub score: u64,
    pub at: i64,
    pub player: PlayerId,
    pub round: RoundId,
    pub details: [u64; 2],
}

impl Entry {
    /// The higher score first, then the earlier. The id settles results of one round.
    fn key(&self) -> (Reverse<u64>, i64, PlayerId) {
        (Reverse(self.score), self.at, self.player)
    }
}

impl Ord for Entry {
    fn cmp(&self, other: &Entry) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl PartialOrd for Entry {
    fn partial_cmp(&self, other: &Entry) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// An entry looked up by its player: a third of the size of a map's key and value.
#[derive(Eq)]
struct ByPlayer(Arc<Entry>);

impl Borrow<PlayerId> for ByPlayer {
    fn borrow(&self) -> &PlayerId {
        &self.0.player
    }
}

impl PartialEq for ByPlayer {
    fn eq(&self, other: &ByPlayer) -> bool {
        self.0.player == other.0.player
    }
}

impl Hash for ByPlayer {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.player.hash(state);
    }
}

#[derive(Default)]
pub struct Board {
    best: HashSet<ByPlayer>,
    /// `None` until the stored scores are in.
    order: Option<BTreeSet<Arc<Entry>>>,
}

impl Board {
    pub(super) fn sort(&mut self) {
        let mut keyed: Vec<_> = self.best.iter().map(|entry| (entry.0.score, entry.0.at, &entry.0)).collect();
        keyed.sort_unstable_by_key(|&(score, at, entry)| (Reverse(score), at, entry));
        self.order = Some(keyed.into_iter().map(|(.., entry)| entry.clone()).collect());
    }

    pub(super) fn clear(&mut self) {
        *self = Board { best: HashSet::default(), order: self.order.as_ref().map(|_| BTreeSet::new()) };
    }

    pub(super) fn offer(&mut self, entry: &Arc<Entry>) {
        match self.best(entry.player) {
            Some(best) if *best <= **entry => return,
            Some(_) => self.remove(entry.player),
            None => {}
        }
        self.best.insert(ByPlayer(entry.clone()));
        self.order.iter_mut().for_each(|order| _ = order.insert(entry.clone()));
    }

    pub(super) fn remove(&mut self, player: PlayerId) {
        if let (Some(entry), Some(order)) = (self.best.take(&player), &mut self.order) {
            order.remove(&entry.0);
        }
    }

    pub fn total(&self) -> usize {
        self.best.len()
    }

    pub fn best(&self, player: PlayerId) -> Option<&Entry> {
        self.best.get(&player).map(|entry| &*entry.0)
    }

    /// How many entries stand above this player's.
    pub fn position(&self, player: PlayerId) -> Option<usize> {
        Some(self.order.as_ref()?.rank(&self.best.get(&player)?.0))
    }

    /// The offset of a full page with this player as near its middle as can be.
    pub fn offset_around(&self, player: PlayerId, limit: usize) -> Option<usize> {
        Some(self.position(player)?.saturating_sub(limit / 2).min(self.total().saturating_sub(limit)))
    }

    /// Entries with their ranks.
    pub fn page(&self, offset: usize, limit: usize) -> impl Iterator<Item = (usize, &Entry)> {
        let positions = offset..offset.saturating_add(limit).min(self.total());
        positions.filter_map(|position| Some((position + 1, &**self.order.as_ref()?.get_index(position)?)))
    }
}
