//! The boards of one mode, for people or for bots. The three periods share their entries and one index of players.

use super::{Board, Entry, Period, Score};
use crate::engine::{GameKind, Mode};
use crate::games::GAMES;
use crate::ids::PlayerId;
use indexset::BTreeSet;
use std::cmp::Reverse;
use std::sync::Arc;

/// Only its index has spare room, so a large one takes a quarter less memory than a `HashMap`.
type ByPlayer<T> = indexmap::IndexMap<PlayerId, T, foldhash::fast::RandomState>;

pub struct Table {
    pub game: &'static GameKind,
    pub mode: &'static Mode,
    pub bots: bool,
    /// Each player's best, and everyone's in order: one of each for every period.
    pub(super) bests: ByPlayer<[Option<Arc<Entry>>; 3]>,
    pub(super) orders: [BTreeSet<Arc<Entry>>; 3],
    /// The orders are empty until the stored scores are in.
    sorted: bool,
}

impl Table {
    /// Each wanted mode's table for people, followed by its table for bots.
    pub(super) fn for_modes(is_wanted: fn(&Mode) -> bool) -> Vec<Table> {
        let mut tables = Vec::new();
        for game in GAMES {
            for mode in game.modes.iter().filter(|mode| is_wanted(mode)) {
                tables.push(Table::new(game, mode, false));
                tables.push(Table::new(game, mode, true));
            }
        }
        tables
    }

    fn new(game: &'static GameKind, mode: &'static Mode, bots: bool) -> Table {
        Table { game, mode, bots, bests: ByPlayer::default(), orders: Default::default(), sorted: false }
    }

    pub fn board(&self, period: Period) -> Board<'_> {
        Board { table: self, period }
    }

    pub(super) fn is_for_mode_of(&self, score: &Score) -> bool {
        self.game.name == score.game && self.mode.name == score.mode
    }

    pub(super) fn sort(&mut self) {
        // The keys are copied out, so that sorting follows no pointers.
        let mut keyed = Vec::with_capacity(self.bests.len());
        for (period, order) in self.orders.iter_mut().enumerate() {
            let entries = self.bests.values().filter_map(|bests| bests[period].clone());
            keyed.extend(entries.map(|entry| (Reverse(entry.score), entry.at, entry)));
            keyed.sort_unstable();
            *order = collect_in_runs(keyed.drain(..).map(|(.., entry)| entry));
        }
        self.sorted = true;
    }

    pub(super) fn clear(&mut self, period: Period) {
        for bests in self.bests.values_mut() {
            bests[period as usize] = None;
        }
        self.orders[period as usize].clear();
    }

    pub(super) fn make_room(&mut self, player: &PlayerId) {
        if !self.bests.contains_key(player) {
            self.bests.insert(*player, Default::default());
        }
    }

    /// Enters a score on the board of each period that had begun by then, unless its player has done better there.
    pub(super) fn offer(&mut self, entry: Entry, starts: [i64; 3]) {
        let bests = self.bests.entry(entry.player).or_default();
        let is_better: [bool; 3] = std::array::from_fn(|period| {
            entry.at >= starts[period] && bests[period].as_deref().is_none_or(|best| entry < *best)
        });
        let periods = (0..is_better.len()).filter(|&period| is_better[period]);
        // The last share is no clone. Most scores are on one board, and a clone would make start-up wait for memory.
        let shares = std::iter::repeat_n(Arc::new(entry), periods.clone().count());
        for (period, share) in periods.zip(shares) {
            if let Some(beaten) = &bests[period] {
                self.orders[period].remove(beaten);
            }
            if self.sorted {
                self.orders[period].insert(share.clone());
            }
            bests[period] = Some(share);
        }
    }

    /// Removes those of the player's bests that are `chosen`.
    pub(super) fn remove(&mut self, player: PlayerId, chosen: impl Fn(&Entry) -> bool) {
        let Some(bests) = self.bests.get_mut(&player) else { return };
        for (best, order) in bests.iter_mut().zip(&mut self.orders) {
            if let Some(removed) = best.take_if(|best| chosen(best)) {
                order.remove(&removed);
            }
        }
    }
}

/// Sorted entries lie all over memory. Reading a run of them in one tight loop lets the processor fetch them together,
/// where the inserts would wait for each in turn.
fn collect_in_runs(mut sorted: impl Iterator<Item = Arc<Entry>>) -> BTreeSet<Arc<Entry>> {
    const RUN: usize = 256;
    let mut order = BTreeSet::new();
    loop {
        let run: Vec<_> = sorted.by_ref().take(RUN).collect();
        if run.is_empty() {
            return order;
        }
        for entry in &run {
            std::hint::black_box((entry.score, entry.at));
        }
        for entry in run {
            order.insert(entry);
        }
    }
}
