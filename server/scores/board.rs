//! One leaderboard: each player's best score, found by rank or by player in logarithmic time.

use super::{Period, Score, Table};
use crate::ids::{Id, PlayerId, RoundId};
use indexset::BTreeSet;
use std::cmp::Ordering;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub score: u64,
    pub at: i64,
    pub player: PlayerId,
    pub round: RoundId,
    pub details: [u64; 2],
    /// Narrower than a score's, so that an entry still fits an allocation of 80 bytes.
    pub duration_ms: Option<u32>,
}

impl Entry {
    pub(super) fn of(score: &Score) -> Entry {
        Entry {
            score: score.score,
            at: score.at,
            player: score.player,
            round: score.round,
            details: score.details,
            duration_ms: score.duration_ms.map(|ms| u32::try_from(ms).unwrap_or(u32::MAX)),
        }
    }
}

impl Ord for Entry {
    /// The higher score first, then the earlier. The id settles results of one round.
    fn cmp(&self, other: &Entry) -> Ordering {
        let by_score = other.score.cmp(&self.score);
        by_score.then(self.at.cmp(&other.at)).then_with(|| self.player.cmp(&other.player))
    }
}

impl PartialOrd for Entry {
    fn partial_cmp(&self, other: &Entry) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A table, as it stands for one period.
#[derive(Clone, Copy)]
pub struct Board<'a> {
    pub(super) table: &'a Table,
    pub(super) period: Period,
}

impl<'a> Board<'a> {
    fn order(self) -> &'a BTreeSet<Arc<Entry>> {
        &self.table.orders[self.period as usize]
    }

    pub fn total(self) -> usize {
        self.order().len()
    }

    pub fn best(self, player: PlayerId) -> Option<&'a Entry> {
        self.table.bests.get(&player)?[self.period as usize].as_deref()
    }

    /// How many entries stand above this player's.
    pub fn position(self, player: PlayerId) -> Option<usize> {
        self.best(player).map(|best| self.position_of(best))
    }

    pub fn position_of(self, entry: &Entry) -> usize {
        self.order().rank(entry)
    }

    /// The offset of whatever follows this entry, even if it has left the board since.
    pub fn offset_after(self, entry: &Entry) -> usize {
        self.position_of(entry) + usize::from(self.order().contains(entry))
    }

    /// The place that this score would take: one more than the number of higher ones.
    pub fn place_of(self, score: u64) -> usize {
        let nobody = Id::default();
        let first_of_equals =
            Entry { score, at: i64::MIN, player: nobody, round: nobody, details: [0; 2], duration_ms: None };
        self.position_of(&first_of_equals) + 1
    }

    /// The offset of a full page with this player as near its middle as can be.
    pub fn offset_around(self, player: PlayerId, limit: usize) -> Option<usize> {
        let centred = self.position(player)?.saturating_sub(limit / 2);
        let last_full_page = self.total().saturating_sub(limit);
        Some(centred.min(last_full_page))
    }

    /// The entries are copied in one tight loop, which lets the processor fetch them from memory together.
    pub fn page(self, offset: usize, limit: usize) -> Vec<Entry> {
        let end = offset.saturating_add(limit).min(self.total());
        self.order().range_idx(offset.min(end)..end).map(|entry| **entry).collect()
    }
}
