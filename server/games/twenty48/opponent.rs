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
        rated.max_by(|(_, worth), (_, other)| worth.total_cmp(other)).map(|(dir, _)| dir)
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
        let mut after = board.clone();
        let mut moved = false;
        after.slide_with(dir, |_| moved = true);
        moved.then_some((dir, after))
    })
}

/// The worth of all its rows and columns.
fn order(board: &Board) -> f32 {
    let size = board.size();
    let mut worth = 0;
    for line in 0..size {
        worth += order_of_line((0..size).map(|step| board.tiles[line * size + step]));
        worth += order_of_line((0..size).map(|step| board.tiles[step * size + line]));
    }
    worth as f32
}

/// Rewards empty cells and pairs; punishes a line that both rises and falls, and large tiles left unmerged.
fn order_of_line(tiles: impl Iterator<Item = u64>) -> i64 {
    const EMPTY_CELL: i64 = 40;
    const PAIR: i64 = 60;
    const DISORDER: i64 = 6;
    let mut worth = 0;
    let mut rise = 0;
    let mut fall = 0;
    let mut last_weight = None;
    let mut last_rank = 0;
    for tile in tiles {
        // For a power of two this is `ilog2`, and quicker.
        let rank = i64::from(tile.max(1).trailing_zeros());
        let weight = rank.pow(3);
        let change = weight - last_weight.unwrap_or(weight);
        last_weight = Some(weight);
        rise += change.max(0);
        fall -= change.min(0);
        if rank == 0 {
            worth += EMPTY_CELL;
            continue;
        }
        if rank == last_rank {
            worth += PAIR;
        }
        worth -= weight;
        last_rank = rank;
    }
    worth - DISORDER * rise.min(fall)
}
