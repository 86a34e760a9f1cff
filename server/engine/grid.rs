//! Cells and directions.

use crate::words::words;

/// `[x, y]` from the top left, with `y` growing downward.
pub type Cell = [u8; 2];

words! {
    Dir, "direction" { Up = "up", Down = "down", Left = "left", Right = "right" }
}

impl Dir {
    pub fn opposite(self) -> Dir {
        match self {
            Dir::Up => Dir::Down,
            Dir::Down => Dir::Up,
            Dir::Left => Dir::Right,
            Dir::Right => Dir::Left,
        }
    }

    /// The neighbouring cell, re-entering opposite at an edge, and whether it crossed one.
    pub fn step(self, [x, y]: Cell, [width, height]: [u8; 2]) -> (Cell, bool) {
        let back = |at: u8, size: u8| if at == 0 { size - 1 } else { at - 1 };
        let on = |at: u8, size: u8| if at + 1 == size { 0 } else { at + 1 };
        match self {
            Dir::Up => ([x, back(y, height)], y == 0),
            Dir::Down => ([x, on(y, height)], y + 1 == height),
            Dir::Left => ([back(x, width), y], x == 0),
            Dir::Right => ([on(x, width), y], x + 1 == width),
        }
    }
}
