//! The built-in 2048 player: expectimax over a measure of how orderly the board is.

use super::board::Board;
use crate::engine::{Adviser, Dice, Dir, Level, Seat};
use std::collections::BTreeMap;

/// Until this tile, moves are made at random. Racers get the same tiles, and would otherwise all play one game.
const OPENING_ENDS: u64 = 16;
const LOST: f32 = -1e6;
/// With this few empty cells one bad tile can end the game, and looking a move further is cheap.
const CRAMPED: usize = 3;

pub struct Opponent {
    pub boards: BTreeMap<Seat, Board>,
    pub four_odds: f32,
}

impl Adviser for Opponent {
    fn advise(&self, seat: Seat, level: Level, dice: &mut Dice) -> Option<Dir> {
        let board = self.boards.get(&seat)?;
        if board.highest() < OPENING_ENDS || (level == Level::Easy && dice.below(4) == 0) {
            return dice.pick(moves(board)).map(|(dir, _)| dir);
        }
        let depth = match level {
            Level::Easy => 0,
            Level::Strong if board.size() <= 4 && board.empty_cells().count() <= CRAMPED => 2,
            Level::Strong => 1,
        };
        let rated = moves(board).map(|(dir, after)| (dir, self.expect(after, depth)));
        rated.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(dir, _)| dir)
    }
}

impl Opponent {
    /// The worth of a board that awaits its new tile, with best play for `depth` more moves.
    fn expect(&self, mut board: Board, depth: u8) -> f32 {
        if depth == 0 {
            return order(&board);
        }
        let empty: Vec<usize> = board.empty_cells().collect();
        let mut total = 0.0;
        for &cell in &empty {
            for (tile, odds) in [(2, 1.0 - self.four_odds), (4, self.four_odds)] {
                board.tiles[cell] = tile;
                total += odds * moves(&board).map(|(_, after)| self.expect(after, depth - 1)).fold(LOST, f32::max);
            }
            board.tiles[cell] = 0;
        }
        total / empty.len() as f32
    }
}

fn moves(board: &Board) -> impl Iterator<Item = (Dir, Board)> + Clone {
    Dir::ALL.into_iter().filter_map(|dir| {
        let (mut after, mut moved) = (board.clone(), false);
        after.slide_with(dir, |_| moved = true);
        moved.then_some((dir, after))
    })
}

/// Rewards empty cells and pairs; punishes lines that rise and fall, and large tiles left unmerged.
fn order(board: &Board) -> f32 {
    let size = board.size();
    let line = |first: usize, stride: usize| {
        let (mut worth, mut rise, mut fall) = (0, 0, 0);
        let (mut last_weight, mut last_rank) = (None, 0);
        for tile in (0..size).map(|step| board.tiles[first + step * stride]) {
            let rank = i64::from(tile.max(1).ilog2());
            let weight = rank.pow(3);
            let change = weight - last_weight.replace(weight).unwrap_or(weight);
            (rise, fall) = (rise + change.max(0), fall - change.min(0));
            if rank == 0 {
                worth += 40;
            } else {
                worth += if rank == last_rank { 60 } else { 0 } - weight;
                last_rank = rank;
            }
        }
        worth - 6 * rise.min(fall)
    };
    (0..size).map(|index| line(index * size, 1) + line(index, size)).sum::<i64>() as f32
}
