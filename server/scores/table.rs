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
        let mut keyed = Vec::new();
        for (period, order) in self.orders.iter_mut().enumerate() {
            let entries = self.bests.values().filter_map(|bests| bests[period].clone());
            keyed.extend(entries.map(|entry| (Reverse(entry.score), entry.at, entry)));
            keyed.sort_unstable();
            *order = keyed.drain(..).map(|(.., entry)| entry).collect();
        }
        self.sorted = true;
    }

    pub(super) fn clear(&mut self, period: Period) {
        for bests in self.bests.values_mut() {
            bests[period as usize] = None;
        }
        self.orders[period as usize].clear();
    }

    /// Enters a score on the board of each period that had begun by then, unless its player has done better there.
    pub(super) fn offer(&mut self, entry: Entry, starts: [i64; 3]) {
        let bests = self.bests.entry(entry.player).or_default();
        let entry = Arc::new(entry);
        for period in 0..Period::ALL.len() {
            let is_better = bests[period].as_ref().is_none_or(|best| entry < *best);
            if entry.at < starts[period] || !is_better {
                continue;
            }
            if let Some(beaten) = bests[period].replace(entry.clone()) {
                self.orders[period].remove(&beaten);
            }
            if self.sorted {
                self.orders[period].insert(entry.clone());
            }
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
