//! The board: its walls, its food, and which cells snakes cover.

use crate::engine::{Cell, Dice, Dir};
use smallvec::SmallVec;

#[derive(Clone)]
pub struct Field {
    pub size: [u8; 2],
    pub wrap: bool,
    /// This many outer rings are wall.
    pub margin: u8,
    pub food: SmallVec<Cell, 8>,
    /// One bit a cell, row by row.
    covered: SmallVec<u64, 10>,
}

impl Field {
    pub fn new(size: [u8; 2], wrap: bool) -> Field {
        let covered = smallvec::from_elem(0, (usize::from(size[0]) * usize::from(size[1])).div_ceil(64));
        Field { size, wrap, margin: 0, food: SmallVec::new(), covered }
    }

    /// Adds rows and columns to reach `size`; everything stays where it is.
    pub fn grow(&mut self, size: [u8; 2]) {
        let mut grown =
            Field { margin: self.margin, food: std::mem::take(&mut self.food), ..Field::new(size, self.wrap) };
        for cell in self.cells().filter(|&cell| self.is_covered(cell)) {
            grown.cover(cell);
        }
        *self = grown;
    }

    pub fn area(&self) -> usize {
        usize::from(self.size[0]) * usize::from(self.size[1])
    }

    pub fn index(&self, [x, y]: Cell) -> usize {
        usize::from(y) * usize::from(self.size[0]) + usize::from(x)
    }

    pub fn cell(&self, index: usize) -> Cell {
        let width = usize::from(self.size[0]);
        [(index % width) as u8, (index / width) as u8]
    }

    fn cells(&self) -> impl Iterator<Item = Cell> + Clone + use<> {
        let [width, height] = self.size;
        (0..height).flat_map(move |y| (0..width).map(move |x| [x, y]))
    }

    /// How many rings the walls can take while leaving room to turn.
    pub fn rings(&self) -> u8 {
        (self.size[0].min(self.size[1]) - 2) / 2
    }

    /// 0 on the edge of the board.
    pub fn ring(&self, [x, y]: Cell) -> u8 {
        x.min(y).min(self.size[0] - 1 - x).min(self.size[1] - 1 - y)
    }

    /// The next cell in `dir`, or `None` at a wall.
    pub fn ahead(&self, cell: Cell, dir: Dir) -> Option<Cell> {
        let (next, crossed) = dir.step(cell, self.size);
        ((self.wrap || !crossed) && self.ring(next) >= self.margin).then_some(next)
    }

    pub fn is_covered(&self, cell: Cell) -> bool {
        let index = self.index(cell);
        self.covered[index / 64] >> (index % 64) & 1 == 1
    }

    pub fn cover(&mut self, cell: Cell) {
        let index = self.index(cell);
        self.covered[index / 64] |= 1 << (index % 64);
    }

    pub fn release(&mut self, cell: Cell) {
        let index = self.index(cell);
        self.covered[index / 64] &= !(1 << (index % 64));
    }

    pub fn is_free(&self, cell: Cell) -> bool {
        self.ring(cell) >= self.margin && !self.is_covered(cell) && !self.food.contains(&cell)
    }

    pub fn is_full(&self) -> bool {
        self.food.is_empty() && self.cells().all(|cell| !self.is_free(cell))
    }

    /// A free cell, chosen uniformly. Guessing is quick on an open board; counting always ends on a crowded one.
    pub fn pick_free(&self, dice: &mut Dice) -> Option<Cell> {
        let guess = (0..8).map(|_| self.cell(dice.below(self.area()))).find(|&cell| self.is_free(cell));
        guess.or_else(|| dice.pick(self.cells().filter(|&cell| self.is_free(cell))))
    }
}
