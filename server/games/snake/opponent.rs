//! The built-in snake: it heads for the nearest food, and the strong one first makes sure of a way out.

use super::{Snake, field::Field};
use crate::engine::{Adviser, Cell, Dice, Dir, Level, Seat};
use std::collections::VecDeque;

/// The ring that is about to close is avoided for this many ticks beforehand.
const WALL_WARNING: u64 = 12;
/// The easy snake fails to steer on one tick in this many.
const EASY_LAPSE: usize = 12;

struct Head {
    seat: Seat,
    cell: Cell,
    dir: Dir,
    length: usize,
}

pub struct Opponent {
    field: Field,
    heads: Vec<Head>,
    /// For each cell, the number of ticks until the body on it has passed.
    clears_in: Vec<u16>,
    /// For each cell. A search would otherwise go through a large arena's list of food at every step.
    has_food: Vec<bool>,
    wall_closing: bool,
}

impl Opponent {
    pub fn new(field: Field, snakes: &[Snake], ticks_to_close: Option<u64>) -> Opponent {
        let mut clears_in = vec![0; field.area()];
        for (ticks, &cell) in snakes.iter().flat_map(|snake| (1..).zip(snake.body.iter().rev())) {
            clears_in[field.index(cell)] = ticks;
        }
        let mut has_food = vec![false; field.area()];
        for &cell in &field.food {
            has_food[field.index(cell)] = true;
        }
        let head = |snake: &Snake| {
            Some(Head { seat: snake.seat, cell: *snake.body.front()?, dir: snake.dir, length: snake.body.len() })
        };
        let wall_closing = ticks_to_close.is_some_and(|ticks| ticks < WALL_WARNING);
        Opponent { field, heads: snakes.iter().filter_map(head).collect(), clears_in, has_food, wall_closing }
    }

    fn is_doomed(&self, cell: Cell) -> bool {
        self.wall_closing && self.field.ring(cell) == self.field.margin
    }

    /// Whether a snake that is no shorter could enter `cell` on the same tick.
    fn is_contested(&self, me: &Head, cell: Cell) -> bool {
        let reaches = |other: &Head| Dir::ALL.iter().any(|&dir| self.field.ahead(other.cell, dir) == Some(cell));
        self.heads.iter().any(|other| other.seat != me.seat && other.length >= me.length && reaches(other))
    }

    /// Spreads out from `start` as bodies move on. Returns the room found, up to `enough`, and the ticks to food.
    fn explore(&self, start: Cell, enough: usize) -> (usize, u16) {
        let mut seen = vec![false; self.field.area()];
        seen[self.field.index(start)] = true;
        let mut frontier = VecDeque::from([(start, 1)]);
        let mut room = 0;
        let mut food = None;
        // Eating holds the tail back for a tick.
        let delay = u16::from(self.has_food[self.field.index(start)]);
        while let Some((cell, ticks)) = frontier.pop_front() {
            room += 1;
            if food.is_none() && self.has_food[self.field.index(cell)] && !self.is_doomed(cell) {
                food = Some(ticks);
            }
            if room >= enough && food.is_some() {
                break;
            }
            for next in Dir::ALL.into_iter().filter_map(|dir| self.field.ahead(cell, dir)) {
                let index = self.field.index(next);
                if !seen[index] && self.clears_in[index] + delay <= ticks + 1 {
                    seen[index] = true;
                    frontier.push_back((next, ticks + 1));
                }
            }
        }
        (room.min(enough), food.unwrap_or(u16::MAX))
    }
}

impl Adviser for Opponent {
    fn advise(&self, seat: Seat, level: Level, dice: &mut Dice) -> Option<Dir> {
        let me = self.heads.iter().find(|head| head.seat == seat)?;
        let open = Dir::ALL.into_iter().filter(|&dir| dir != me.dir.opposite()).filter_map(|dir| {
            self.field
                .ahead(me.cell, dir)
                .filter(|&cell| self.clears_in[self.field.index(cell)] <= 1)
                .map(|cell| (dir, cell))
        });
        let best = match level {
            Level::Easy if dice.below(EASY_LAPSE) == 0 => None,
            Level::Easy => open.min_by_key(|&(dir, [x, y])| {
                let distance = |&[food_x, food_y]: &Cell| u16::from(x.abs_diff(food_x)) + u16::from(y.abs_diff(food_y));
                (self.is_doomed([x, y]), self.field.food.iter().map(distance).min(), dir != me.dir)
            }),
            Level::Strong => open.min_by_key(|&(dir, cell)| {
                let enough = 2 * me.length + 4;
                let (room, food) = self.explore(cell, enough);
                let trapped = room < me.length;
                (trapped, self.is_contested(me, cell), enough - room, self.is_doomed(cell), food, dir != me.dir)
            }),
        };
        best.map(|(dir, _)| dir)
    }
}
