//! Putting snakes on the board, out of harm's way.

use super::field::Field;
use super::{Life, START_LENGTH, Snake, Snakes};
use crate::engine::{Cell, Dir};

/// A new snake keeps out of this many cells ahead of every other head.
const HEAD_ROOM: usize = 3;
/// The free cells that a new snake wants ahead of it, if the board is long enough.
const RUNWAY: usize = 6;
/// Places tried for one snake in one tick; on a crowded board it waits and tries again.
const SPAWN_TRIES: usize = 64;

/// For each cell, how many snakes are about to reach it.
pub struct Traffic(Vec<u8>);

impl Traffic {
    pub fn of(snakes: &[Snake], field: &Field) -> Traffic {
        let mut traffic = Traffic(vec![0; field.area()]);
        for snake in snakes {
            traffic.add(snake, field);
        }
        traffic
    }

    fn add(&mut self, snake: &Snake, field: &Field) {
        for cell in path(snake, field) {
            self.0[field.index(cell)] += 1;
        }
    }

    pub fn remove(&mut self, snake: &Snake, field: &Field) {
        for cell in path(snake, field) {
            self.0[field.index(cell)] -= 1;
        }
    }

    fn is_clear(&self, cell: Cell, field: &Field) -> bool {
        self.0[field.index(cell)] == 0 && !field.is_covered(cell)
    }
}

/// Empty for a snake that is not on the board.
fn path(snake: &Snake, field: &Field) -> impl Iterator<Item = Cell> {
    let first = snake.body.front().and_then(|&head| field.ahead(head, snake.dir));
    std::iter::successors(first, |&cell| field.ahead(cell, snake.dir)).take(HEAD_ROOM)
}

impl Snakes {
    /// Puts a snake on the board, if there is a safe place for it.
    pub(super) fn spawn(&mut self, index: usize, traffic: &mut Traffic) -> bool {
        let place = if self.solo { Some(([[2, 0], [1, 0], [0, 0]], Dir::Right)) } else { self.find_place(traffic) };
        let Some((body, dir)) = place else { return false };
        for cell in body {
            self.field.cover(cell);
        }
        let snake = &mut self.snakes[index];
        snake.body.extend(body);
        snake.dir = dir;
        snake.life = Life::Alive;
        snake.died = None;
        snake.record.longest = snake.record.longest.max(START_LENGTH as u32);
        traffic.add(snake, &self.field);
        true
    }

    /// A body, head first, and its direction.
    fn find_place(&mut self, traffic: &Traffic) -> Option<([Cell; START_LENGTH], Dir)> {
        let field = &self.field;
        let longest_line = usize::from(field.size[0].max(field.size[1]));
        let needed = (START_LENGTH + RUNWAY).min(longest_line);
        (0..SPAWN_TRIES).find_map(|_| {
            let tail = field.cell(self.dice.below(field.area()));
            let dir = Dir::ALL[self.dice.below(4)];
            let mut line = [tail; START_LENGTH + RUNWAY];
            for along in 1..needed {
                // On a board that wraps, a line can come round to its own start.
                line[along] = field.ahead(line[along - 1], dir).filter(|&cell| cell != tail)?;
            }
            let body = [line[2], line[1], line[0]];
            let is_safe = line.iter().all(|&cell| traffic.is_clear(cell, field));
            (is_safe && body.iter().all(|&cell| field.is_free(cell))).then_some((body, dir))
        })
    }
}
