//! One tick, in stages. Each stage finishes for every snake before the next begins, so seat order decides nothing.

use super::spawn::Traffic;
use super::{Life, Snake, Snakes};
use crate::engine::{Cell, MAX_SEATS, Millis, Seat};
use crate::words::words;
use schemars::JsonSchema;
use serde::Serialize;
use smol_str::SmolStr;

/// A dead snake leaves food on one cell in this many.
const REMAINS_EVERY: usize = 3;
/// Remains stop when the board holds this many times its usual food.
const MAX_FOOD_SURPLUS: usize = 5;

words! {
    Cause, "cause" { Wall = "wall", Itself = "self", Body = "body", Head = "head", Left = "left" }
}

#[derive(Serialize, JsonSchema)]
pub struct Death {
    pub seat: Seat,
    pub cause: Cause,
    /// The snake that was hit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<Seat>,
}

/// A [`Death`] as the state keeps it, for those who take no diffs.
#[derive(Clone, Copy, Serialize, JsonSchema)]
pub struct Fate {
    cause: Cause,
    /// The snake that was hit.
    #[serde(skip_serializing_if = "Option::is_none")]
    by: Option<Seat>,
}

#[derive(Default, Serialize, JsonSchema)]
#[schemars(rename = "DiffSnake")]
pub struct Diff {
    tick: u64,
    /// One letter per seat: `U`, `D`, `L`, `R`, or `.` where nothing moved.
    steps: SmolStr,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    grew: Vec<Seat>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    eaten: Vec<Cell>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    food: Vec<Cell>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub died: Vec<Death>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    spawned: Vec<Snake>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tick_ms: Option<Millis>,
}

impl Snakes {
    pub(super) fn advance(&mut self) -> Diff {
        let pace = self.pace();
        self.tick += 1;
        let mut diff = Diff { tick: self.tick, ..Diff::default() };
        self.move_snakes(pace, &mut diff);
        diff.steps = self.steps();
        self.judge(&mut diff);
        let remains = self.bury(&diff);
        self.close_walls(&mut diff);
        self.scatter(remains, &mut diff);
        self.respawn(&mut diff);
        self.restock(&mut diff.food);
        diff.tick_ms = Some(self.pace()).filter(|&now| now != pace);
        diff
    }

    /// Heads move and eat, and tails follow. A snake that hits a wall has a body but no head on the board.
    fn move_snakes(&mut self, pace: Millis, diff: &mut Diff) {
        for snake in &mut self.snakes {
            let mut die = |cause| diff.died.push(Death { seat: snake.seat, cause, by: None });
            if snake.life != Life::Alive {
                if snake.life == Life::Leaving {
                    die(Cause::Left);
                }
                continue;
            }
            if let Some((dir, _)) = snake.turns.pop_front_if(|&mut (_, due)| due <= self.tick) {
                snake.dir = dir;
            }
            snake.record.alive_ms += pace;
            let head = self.field.ahead(snake.body[0], snake.dir);
            match head {
                Some(head) => snake.body.push_front(head),
                None => die(Cause::Wall),
            }
            if let Some(food) = head.filter(|head| self.field.food.contains(head)) {
                snake.score += 1;
                snake.record.scored_on = self.tick;
                snake.record.longest = snake.record.longest.max(snake.body.len() as u32);
                diff.grew.push(snake.seat);
                if !diff.eaten.contains(&food) {
                    diff.eaten.push(food);
                }
            } else if let Some(tail) = snake.body.pop_back() {
                self.field.release(tail);
            }
        }
        self.field.food.retain(|food| !diff.eaten.contains(food));
    }

    /// Which way each seat has just moved.
    fn steps(&self) -> SmolStr {
        let mut letters = [b'.'; MAX_SEATS];
        for snake in self.snakes.iter().filter(|snake| snake.life == Life::Alive) {
            letters[usize::from(snake.seat)] = b"UDLR"[snake.dir as usize];
        }
        let seats = self.snakes.last().map_or(0, |last| usize::from(last.seat) + 1);
        str::from_utf8(&letters[..seats]).expect("the letters are ASCII").into()
    }

    /// Finds every collision. The field does not hold the new heads yet, so a covered cell is a body.
    fn judge(&self, diff: &mut Diff) {
        // So far the dead are those who have left or hit a wall.
        let stopped = diff.died.len();
        for snake in &self.snakes {
            let moved = |snake: &Snake| {
                snake.life == Life::Alive && diff.died[..stopped].iter().all(|death| death.seat != snake.seat)
            };
            if !moved(snake) {
                continue;
            }
            if self.field.is_covered(snake.body[0]) {
                let death = self.crash_into_body(snake, moved);
                diff.died.push(death);
            } else if let Some(winner) = self.winner_head_on(snake) {
                diff.died.push(Death { seat: snake.seat, cause: Cause::Head, by: Some(winner) });
            }
        }
    }

    fn others(&self, seat: Seat) -> impl Iterator<Item = &Snake> {
        self.snakes.iter().filter(move |other| other.seat != seat)
    }

    /// For a snake whose new head is on a covered cell. Those that have `moved` have a new head too, which is no body.
    fn crash_into_body(&self, snake: &Snake, moved: impl Fn(&Snake) -> bool) -> Death {
        let head = snake.body[0];
        let covers_head = |other: &&Snake| other.body.iter().skip(moved(other).into()).any(|&cell| cell == head);
        let Some(other) = self.others(snake.seat).find(covers_head) else {
            return Death { seat: snake.seat, cause: Cause::Itself, by: None };
        };
        let swapped_cells = moved(other) && other.body[1] == head && other.body[0] == snake.body[1];
        let cause = if swapped_cells { Cause::Head } else { Cause::Body };
        Death { seat: snake.seat, cause, by: Some(other.seat) }
    }

    /// The longest other snake that has entered the same cell, unless it is shorter than this one.
    fn winner_head_on(&self, snake: &Snake) -> Option<Seat> {
        let head = snake.body[0];
        let rivals = self.others(snake.seat).filter(|other| other.body.front() == Some(&head));
        let longest = rivals.max_by_key(|other| (other.body.len(), other.body[1]))?;
        (longest.body.len() >= snake.body.len()).then_some(longest.seat)
    }

    /// Takes the dead off the field and puts the living heads on it. Returns the cells where the dead leave food.
    fn bury(&mut self, diff: &Diff) -> Vec<Cell> {
        let mut remains = Vec::new();
        for death in &diff.died {
            let index = self.index(death.seat).expect("a seat in use");
            let snake = &mut self.snakes[index];
            let fell = [snake.body[0], snake.body[1]];
            // A head that crashed never covered its cell, which may be another snake's.
            let crashed = !matches!(death.cause, Cause::Wall | Cause::Left);
            for (along, cell) in snake.body.drain(..).skip(crashed.into()).enumerate() {
                self.field.release(cell);
                if !self.solo && along % REMAINS_EVERY == REMAINS_EVERY - 1 {
                    remains.push(cell);
                }
            }
            snake.turns.clear();
            snake.died = Some(Fate { cause: death.cause, by: death.by });
            snake.record.died_on = self.tick;
            let due = self.rules.respawn_ticks.map(|wait| self.tick + u64::from(wait));
            snake.record.wait = due.map(|due| Life::Waiting { due, fell });
            snake.life = snake.record.wait.filter(|_| death.cause != Cause::Left).unwrap_or(Life::Out);
            if let Some(Ok(rival)) = death.by.map(|by| self.index(by)) {
                self.snakes[rival].record.takedowns += 1;
            }
        }
        for head in self.snakes.iter().filter_map(|snake| snake.body.front()) {
            self.field.cover(*head);
        }
        remains
    }

    fn close_walls(&mut self, diff: &mut Diff) {
        if self.closes_at().is_some_and(|at| at <= self.tick) {
            self.field.margin += 1;
            let (buried, kept): (Vec<Cell>, Vec<Cell>) =
                self.field.food.iter().partition(|&&food| self.field.ring(food) < self.field.margin);
            self.field.food = kept.into();
            diff.eaten.extend(buried);
        }
    }

    fn scatter(&mut self, mut remains: Vec<Cell>, diff: &mut Diff) {
        remains.sort_unstable();
        for cell in remains {
            if self.field.food.len() < MAX_FOOD_SURPLUS * self.usual_food() && self.field.is_free(cell) {
                self.field.food.push(cell);
                diff.food.push(cell);
            }
        }
    }

    fn respawn(&mut self, diff: &mut Diff) {
        let ready = self.snakes.iter().enumerate().filter_map(|(index, snake)| match snake.life {
            Life::Waiting { due, fell } if due <= self.tick => Some((due, fell, index)),
            _ => None,
        });
        let mut ready: Vec<_> = ready.collect();
        if ready.is_empty() {
            return;
        }
        ready.sort_unstable();
        let mut traffic = Traffic::of(&self.snakes, &self.field);
        for (_, _, index) in ready {
            if !self.spawn(index, &mut traffic) {
                break;
            }
            let snake = &mut self.snakes[index];
            if self.rules.crash_halves {
                snake.score = snake.score.div_ceil(2);
            }
            diff.spawned.push(snake.clone());
        }
    }

    fn usual_food(&self) -> usize {
        let playing = self.snakes.iter().filter(|snake| snake.life != Life::Out).count();
        (playing * usize::from(self.rules.food_per_ten) / 10).clamp(1, self.field.area() / 20)
    }

    pub(super) fn restock(&mut self, added: &mut Vec<Cell>) {
        while self.field.food.len() < self.usual_food()
            && let Some(cell) = self.field.pick_free(&mut self.dice)
        {
            self.field.food.push(cell);
            added.push(cell);
        }
    }
}
