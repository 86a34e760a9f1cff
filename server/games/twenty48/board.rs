//! One board: sliding, merging and new tiles.

use crate::engine::{Dice, Dir};
use crate::error::Error;
use itertools::Itertools;
use smallvec::SmallVec;
use std::ops::RangeInclusive;

pub const SIZES: RangeInclusive<usize> = 3..=8;
/// Sums of a starting board's tiles must stay exact in JavaScript.
const MAX_START_TILE: u64 = 1 << 40;

/// `[from_x, from_y, to_x, to_y]`
pub type Slide = [u8; 4];

#[derive(Clone, Debug, PartialEq)]
pub struct Board {
    size: usize,
    /// Row by row; 0 is empty.
    pub(super) tiles: SmallVec<u64, 16>,
}

impl Board {
    pub fn empty(size: usize) -> Result<Board, Error> {
        if !SIZES.contains(&size) {
            return Err(Error::bad_request(format!(
                "option board must have {} to {} rows",
                SIZES.start(),
                SIZES.end()
            )));
        }
        Ok(Board { size, tiles: smallvec::from_elem(0, size * size) })
    }

    pub fn from_rows(rows: &[Vec<u64>]) -> Result<Board, Error> {
        let board = Board { tiles: rows.concat().into(), ..Board::empty(rows.len())? };
        if rows.iter().any(|row| row.len() != board.size) {
            return Err(Error::bad_request(format!(
                "option board must be square: each row needs {} cells",
                board.size
            )));
        }
        let is_tile = |value: u64| value.is_power_of_two() && (2..=MAX_START_TILE).contains(&value);
        match board.tiles.iter().find(|&&value| value != 0 && !is_tile(value)) {
            Some(value) => Err(Error::bad_request(format!(
                "option board holds {value}; a cell must be 0 or a power of two from 2 to {MAX_START_TILE}"
            ))),
            None => Ok(board),
        }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn rows(&self) -> Vec<&[u64]> {
        self.tiles.chunks(self.size).collect()
    }

    pub fn highest(&self) -> u64 {
        self.tiles.iter().copied().max().unwrap_or(0)
    }

    /// Returns the tiles that moved, none for a blocked move, and the points gained.
    pub fn slide(&mut self, dir: Dir) -> (SmallVec<Slide, 64>, u64) {
        let mut slides = SmallVec::new();
        let gained = self.slide_with(dir, |slide| slides.push(slide));
        (slides, gained)
    }

    pub(super) fn slide_with(&mut self, dir: Dir, moved: impl FnMut(Slide)) -> u64 {
        let last = self.size - 1;
        match dir {
            Dir::Up => self.slide_lines(|line, depth| (line, depth), moved),
            Dir::Down => self.slide_lines(|line, depth| (line, last - depth), moved),
            Dir::Left => self.slide_lines(|line, depth| (depth, line), moved),
            Dir::Right => self.slide_lines(|line, depth| (last - depth, line), moved),
        }
    }

    /// `cell` gives the `x` and `y` of the cell in a line that is `depth` away from the wall.
    fn slide_lines(&mut self, cell: impl Fn(usize, usize) -> (usize, usize), mut moved: impl FnMut(Slide)) -> u64 {
        let size = self.size;
        let tiles = &mut self.tiles[..];
        let mut gained = 0;
        for line in 0..size {
            let mut filled = 0;
            // The last tile that was placed, unless it has merged already.
            let mut mergeable = 0;
            for depth in 0..size {
                let (x, y) = cell(line, depth);
                let tile = std::mem::take(&mut tiles[y * size + x]);
                if tile == 0 {
                    continue;
                }
                if tile == mergeable {
                    gained += 2 * tile;
                    mergeable = 0;
                } else {
                    filled += 1;
                    mergeable = tile;
                }
                let (to_x, to_y) = cell(line, filled - 1);
                tiles[to_y * size + to_x] += tile;
                if filled - 1 != depth {
                    moved([x, y, to_x, to_y].map(|n| n as u8));
                }
            }
        }
        gained
    }

    /// Puts a new tile on a board that has room, and returns `[x, y, value]`.
    pub fn spawn(&mut self, dice: &mut Dice, fours_in_ten: usize) -> [u64; 3] {
        let index = dice.pick(self.empty_cells()).expect("a move that changed the board left a cell empty");
        self.tiles[index] = if dice.below(10) < fours_in_ten { 4 } else { 2 };
        [(index % self.size) as u64, (index / self.size) as u64, self.tiles[index]]
    }

    pub(super) fn empty_cells(&self) -> impl Iterator<Item = usize> + Clone {
        self.tiles.iter().positions(|&tile| tile == 0)
    }

    pub fn is_stuck(&self) -> bool {
        let pair_across = || self.tiles.chunks(self.size).any(|row| row.windows(2).any(|pair| pair[0] == pair[1]));
        let pair_down = || self.tiles.iter().zip(&self.tiles[self.size..]).any(|(above, below)| above == below);
        !(self.tiles.contains(&0) || pair_across() || pair_down())
    }
}
