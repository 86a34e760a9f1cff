//! Snake: its modes, its state, and its seats. `tick.rs` has what happens in one tick.

mod field;
mod opponent;
mod spawn;
#[cfg(test)]
mod tests;
mod tick;
mod twists;

use crate::engine::*;
use crate::error::Error;
use field::Field;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use spawn::Traffic;
use std::collections::VecDeque;

const ARENA: &str = r#"{"side":22,"room":100,"pace":140,"food_per_ten":10,"respawn_ticks":14,"fair_return":true}"#;
const BATTLE: &str = r#"{"side":22,"room":100,"pace":140,"food_per_ten":10,"walls_close":[10,75]}"#;
const CROWD: &str = r#"{"side":11,"room":40,"wrap":true,"food_per_ten":30,"respawn_ticks":3,"fair_return":true}"#;
/// A player has one ranked round a day, so a crash does not end it. It must cost more than time, or a long snake
/// would do best to crash on purpose.
const DAILY_RULES: &str = r#"{"side":15,"pace":180,"respawn_ticks":15,"fair_return":true,"crash_halves":true}"#;

pub static GAME: GameKind = GameKind {
    name: "snake",
    title: "Snake",
    about: "Eat, grow, and hit nothing.",
    details: ["length", "seconds"],
    modes: &[
        Mode::solo("classic", "One snake at a steady pace.", r#"{"side":25,"pace":200}"#),
        Mode::solo("speedup", "The longer you grow, the faster you go.", r#"{"side":25}"#),
        Mode::party("arena", "Eat the most before time is up. A crash costs only time.", 120, ARENA),
        Mode {
            min_seats: 2,
            late_entry: false,
            lists_winner_only: true,
            ..Mode::party("battle", "One life, and the walls close in. The last snake alive wins.", 180, BATTLE)
        },
        Mode::crowd("Teams vote on each turn of their snake. The best fed team wins.", 180, 1000, CROWD),
        Mode::daily(twists::TWISTS, DAILY_RULES),
    ],
    options: &[
        OptionSpec::integer("width", "Cells across", *SIDES.start() as u64, *SIDES.end() as u64),
        OptionSpec::integer("height", "Cells down", *SIDES.start() as u64, *SIDES.end() as u64),
        OptionSpec::new("wrap", "Leaving an edge re-enters opposite", OptionKind::Boolean),
        OptionSpec::integer("tick_ms", "Milliseconds per step", 20, 1000),
        OptionSpec::SECONDS,
        OptionSpec::SEED,
        OptionSpec::LOCKSTEP,
        OptionSpec::MOVE_MS,
    ],
    open: |header| Ok(Box::new(Snakes::open(header)?)),
    schemas: |schemas| [schemas.subschema_for::<State>(), schemas.subschema_for::<tick::Diff>()],
};

const SIDES: std::ops::RangeInclusive<u8> = 5..=128;
const START_LENGTH: usize = 3;
const MAX_QUEUED_TURNS: usize = 3;

#[derive(Deserialize)]
struct Rules {
    /// The smallest board. It grows to give each snake `room` cells, unless `width` and `height` fix it.
    side: u8,
    #[serde(default)]
    room: u16,
    width: Option<u8>,
    height: Option<u8>,
    #[serde(default)]
    wrap: bool,
    /// The mode's tick, and the option that overrides it. With neither, length sets the pace.
    pace: Option<u16>,
    tick_ms: Option<u16>,
    /// Pieces of food kept on the board for every ten snakes; there is always one.
    #[serde(default)]
    food_per_ten: u8,
    respawn_ticks: Option<u16>,
    /// Leaving and coming back neither escapes a crash nor shortens the wait after one. Older logs lack this rule.
    #[serde(default)]
    fair_return: bool,
    /// A snake comes back with half its score, rounded up.
    #[serde(default)]
    crash_halves: bool,
    /// The walls start and finish closing at these percentages of the round's time.
    walls_close: Option<[u8; 2]>,
}

#[derive(Clone, Serialize, JsonSchema)]
struct Snake {
    seat: Seat,
    /// Head first; empty while dead.
    body: VecDeque<Cell>,
    dir: Dir,
    score: u64,
    /// Why it is dead.
    #[serde(skip_serializing_if = "Option::is_none")]
    died: Option<tick::Fate>,
    #[serde(skip)]
    life: Life,
    /// Each with the first tick on which it may be played.
    #[serde(skip)]
    turns: VecDeque<(Dir, u64)>,
    #[serde(skip)]
    record: Record,
}

#[derive(Clone, Copy, PartialEq)]
enum Life {
    Alive,
    /// To be removed on the next tick.
    Leaving,
    /// Off the board until tick `due`. Snakes that are due together return in order of where they `fell`, because the
    /// order of seats must decide nothing.
    Waiting {
        due: u64,
        fell: [Cell; 2],
    },
    Out,
}

impl Life {
    /// To be put on the board as soon as there is a place.
    const NEW: Life = Life::Waiting { due: 0, fell: [[0, 0]; 2] };
}

#[derive(Clone, Default)]
struct Record {
    longest: u32,
    alive_ms: Millis,
    scored_on: u64,
    died_on: u64,
    /// How many others have crashed into it.
    takedowns: u32,
    /// Its wait for the next life, kept while its player is away.
    wait: Option<Life>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "StateSnake")]
struct State<'a> {
    width: u8,
    height: u8,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    wrap: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    margin: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    closes_at: Option<u64>,
    /// The dead come back after this many ticks. Without it, they stay out.
    #[serde(skip_serializing_if = "Option::is_none")]
    respawn_ticks: Option<u16>,
    /// They come back with half their score.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    crash_halves: bool,
    tick: u64,
    tick_ms: Millis,
    food: &'a [Cell],
    snakes: &'a [Snake],
}

struct Snakes {
    rules: Rules,
    solo: bool,
    limit_ms: u32,
    dice: Dice,
    field: Field,
    /// In order of seat.
    snakes: SmallVec<Snake, 1>,
    tick: u64,
}

impl Snakes {
    fn open(header: &Header) -> Result<Snakes, Error> {
        let rules: Rules = header.rules()?;
        let size = [rules.width, rules.height].map(|side| side.unwrap_or(rules.side));
        if !size.iter().all(|side| SIDES.contains(side)) || rules.tick_ms.or(rules.pace) == Some(0) {
            return Err(Error::bad_request("the board's size or pace is out of range"));
        }
        let field = Field::new(size, rules.wrap);
        let dice = Dice::new(&header.seed);
        let limit_ms = header.limit_ms.map_or(0, |limit| limit.try_into().unwrap_or(u32::MAX));
        Ok(Snakes { rules, solo: header.solo, limit_ms, dice, field, snakes: SmallVec::new(), tick: 0 })
    }

    fn index(&self, seat: Seat) -> Result<usize, usize> {
        self.snakes.binary_search_by_key(&seat, |snake| snake.seat)
    }

    fn snake(&self, seat: Seat) -> &Snake {
        &self.snakes[self.index(seat).expect("a seat in use")]
    }

    fn pace(&self) -> Millis {
        if let Some(fixed) = self.rules.tick_ms.or(self.rules.pace) {
            return fixed.into();
        }
        // Each cell of length takes 20 ms off a tick of 600 ms, down to 20 ms.
        let length = START_LENGTH as u64 + self.snakes.first().map_or(0, |snake| snake.score);
        30u64.saturating_sub(length).max(1) * 20
    }

    /// The tick after which the walls next close by one ring.
    fn closes_at(&self) -> Option<u64> {
        let [from, until] =
            self.rules.walls_close?.map(|percent| u64::from(self.limit_ms) * u64::from(percent) / 100 / self.pace());
        let rings = u64::from(self.field.rings());
        let margin = u64::from(self.field.margin);
        (margin < rings).then(|| from + until.saturating_sub(from) * margin / rings)
    }

    /// Grows the board to suit the number of snakes. Before the first tick, it also lays everything out afresh.
    fn make_room(&mut self) {
        let side = (self.snakes.len() * usize::from(self.rules.room)).isqrt().min(usize::from(*SIDES.end())) as u8;
        let size = [self.rules.width, self.rules.height].map(|fixed| fixed.unwrap_or(side.max(self.rules.side)));
        if self.tick > 0 {
            return self.field.grow(size);
        }
        self.field = Field::new(size, self.rules.wrap);
        let mut traffic = Traffic::of(&self.snakes, &self.field);
        for index in 0..self.snakes.len() {
            let snake = &mut self.snakes[index];
            traffic.remove(snake, &self.field);
            snake.body.clear();
            snake.turns.clear();
            if matches!(snake.life, Life::Leaving | Life::Out) {
                snake.life = Life::Out;
            } else {
                snake.life = Life::NEW;
                self.spawn(index, &mut traffic);
            }
        }
        self.restock(&mut Vec::new());
    }
}

impl Game for Snakes {
    fn seat(&mut self, seat: Seat, returning: bool) {
        let new = Snake {
            seat,
            body: VecDeque::new(),
            dir: Dir::Right,
            score: 0,
            died: None,
            life: Life::NEW,
            turns: VecDeque::new(),
            record: Record::default(),
        };
        match self.index(seat) {
            Ok(index) if returning && self.rules.fair_return => {
                // It goes on exactly where it was: still on the board, or still waiting.
                let snake = &mut self.snakes[index];
                snake.life = if snake.body.is_empty() { snake.record.wait.unwrap_or(Life::NEW) } else { Life::Alive };
            }
            Ok(index) => {
                let snake = &mut self.snakes[index];
                for cell in snake.body.drain(..) {
                    self.field.release(cell);
                }
                snake.turns.clear();
                if returning { snake.life = Life::NEW } else { *snake = new }
            }
            Err(index) => self.snakes.insert(index, new),
        }
        self.make_room();
    }

    fn vacate(&mut self, seat: Seat) {
        if let Ok(index) = self.index(seat) {
            let snake = &mut self.snakes[index];
            snake.life = if snake.body.is_empty() { Life::Out } else { Life::Leaving };
        }
    }

    fn input(&mut self, seat: Seat, dir: Dir, hold: u8) -> Change {
        let Ok(index) = self.index(seat) else { return Change::Ignored };
        let snake = &mut self.snakes[index];
        let last = snake.turns.back().map_or(snake.dir, |&(dir, _)| dir);
        if snake.life != Life::Alive || snake.turns.len() == MAX_QUEUED_TURNS || [last, last.opposite()].contains(&dir)
        {
            return Change::Ignored;
        }
        snake.turns.push_back((dir, self.tick + 1 + u64::from(hold)));
        Change::Unseen
    }

    /// Going straight on is a choice like any other.
    fn allows(&self, seat: Seat, dir: Dir) -> bool {
        dir != self.snake(seat).dir.opposite()
    }

    fn tick_ms(&self) -> Option<Millis> {
        Some(self.pace())
    }

    fn tick(&mut self) -> Change {
        let margin = self.field.margin;
        let diff = self.advance();
        Change::diff(&diff, self.field.margin != margin)
    }

    fn in_play(&self, seat: Seat) -> bool {
        self.index(seat).is_ok_and(|index| self.snakes[index].life == Life::Alive)
    }

    fn is_over(&self) -> bool {
        let contenders = self.snakes.iter().filter(|snake| snake.life != Life::Out).count();
        let last_one_wins = !self.solo && self.rules.respawn_ticks.is_none();
        contenders <= usize::from(last_one_wins) || self.field.is_full()
    }

    fn state(&self) -> String {
        let [width, height] = self.field.size;
        to_json(&State {
            width,
            height,
            wrap: self.field.wrap,
            margin: self.rules.walls_close.map(|_| self.field.margin),
            closes_at: self.closes_at(),
            respawn_ticks: self.rules.respawn_ticks,
            crash_halves: self.rules.crash_halves,
            tick: self.tick,
            tick_ms: self.pace(),
            food: &self.field.food,
            snakes: &self.snakes,
        })
    }

    fn outcome(&self, seat: Seat) -> Outcome {
        let Snake { score, record, .. } = self.snake(seat);
        let feat = (!self.solo).then_some(("takedowns", record.takedowns.into()));
        Outcome { score: *score, details: [record.longest.into(), record.alive_ms / 1000], feat }
    }

    fn ranking(&self, seat: Seat) -> Ranking {
        let Snake { score, life, record, .. } = self.snake(seat);
        let score = Measure::Most("score", *score);
        if self.rules.respawn_ticks.is_some() {
            return [score, Measure::Least("reached_ms", record.scored_on * self.pace())];
        }
        let survived = match life {
            Life::Alive => Measure::Unbeaten("survived_ms"),
            Life::Leaving => Measure::Most("survived_ms", (self.tick + 1) * self.pace()),
            Life::Waiting { .. } | Life::Out => Measure::Most("survived_ms", record.died_on * self.pace()),
        };
        [survived, score]
    }

    fn reflex(&self, seat: Seat) -> Option<Dir> {
        let snake = self.snake(seat);
        let head = *snake.body.front()?;
        let is_clear = |dir: Dir| self.field.ahead(head, dir).is_some_and(|cell| !self.field.is_covered(cell));
        if is_clear(snake.dir) || !snake.turns.is_empty() {
            return None;
        }
        Dir::ALL.into_iter().find(|&dir| is_clear(dir))
    }

    fn adviser(&self) -> Option<Box<dyn Adviser>> {
        let ticks_to_close = self.closes_at().map(|at| at.saturating_sub(self.tick));
        Some(Box::new(opponent::Opponent::new(self.field.clone(), &self.snakes, ticks_to_close)))
    }
}
