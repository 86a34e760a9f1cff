//! 2048: its modes, and a round of one board per seat.

pub mod board;
mod opponent;
mod twists;

use crate::engine::*;
use crate::error::Error;
use board::{Board, Slide};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

const CLASSIC: &str = r#"{"fours_in_ten":3}"#;

pub static GAME: GameKind = GameKind {
    name: "2048",
    title: "2048",
    about: "Slide the tiles, merge equal ones, and reach 2048.",
    details: ["tile", "moves"],
    modes: &[
        Mode::solo("classic", "Three in ten new tiles are 4s.", CLASSIC),
        Mode::solo("original", "One in ten new tiles is a 4.", r#"{"fours_in_ten":1}"#),
        Mode {
            options: &[OptionSpec::LOCKSTEP, OptionSpec::MOVE_MS, OptionSpec::MOVES],
            ..Mode::party("race", "Everyone gets the same tiles. The highest score wins.", 180, CLASSIC)
        },
        Mode::crowd("Teams vote on each move, and race on the same tiles.", 240, 1500, CLASSIC),
        Mode::daily(twists::TWISTS, CLASSIC),
    ],
    options: &[
        OptionSpec::integer("size", "Cells along each side", *board::SIZES.start() as u64, *board::SIZES.end() as u64),
        OptionSpec::new("board", "Rows of a starting position; sets the size", OptionKind::Grid),
        OptionSpec::integer("score", "Points to start with", 0, MAX_START_SCORE),
        OptionSpec::SECONDS,
        OptionSpec::SEED,
    ],
    open,
    schemas: |schemas| [schemas.subschema_for::<State>(), schemas.subschema_for::<Diff>()],
};

const GOAL: u64 = 2048;
/// More than the longest round from an ordinary board can reach.
const MAX_START_SCORE: u64 = 1_000_000_000;

#[derive(Deserialize)]
struct Rules {
    fours_in_ten: usize,
    size: Option<usize>,
    board: Option<Vec<Vec<u64>>>,
    #[serde(default)]
    score: u64,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "State2048")]
struct State<'a> {
    size: usize,
    boards: Vec<BoardState<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct BoardState<'a> {
    seat: Seat,
    /// Rows, top first.
    cells: Vec<&'a [u64]>,
    score: u64,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Diff2048")]
struct Diff<'a> {
    seat: Seat,
    dir: Dir,
    slides: &'a [Slide],
    /// `[x, y, value]`
    spawn: [u64; 3],
    score: u64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    won: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    finished: bool,
}

/// One seat's game. Each has its own copy of the dice, so that all racers get the same draws.
#[derive(Clone)]
struct Lane {
    seat: Seat,
    board: Board,
    dice: Dice,
    score: u64,
    moves: u64,
    /// The move on which the score was reached: on equal scores, fewer wins.
    scored_on: u64,
    /// The board holds the goal, or more.
    has_won: bool,
    finished: bool,
    left: bool,
}

struct Twenty48 {
    fours_in_ten: usize,
    start: Box<Lane>,
    /// In order of seat.
    lanes: SmallVec<Lane, 1>,
}

impl Twenty48 {
    fn index(&self, seat: Seat) -> Result<usize, usize> {
        self.lanes.binary_search_by_key(&seat, |lane| lane.seat)
    }

    fn lane(&self, seat: Seat) -> &Lane {
        // Every move ranks every seat, and most rounds have no gaps among theirs.
        let without_gaps = self.lanes.get(usize::from(seat)).filter(|lane| lane.seat == seat);
        without_gaps.unwrap_or_else(|| &self.lanes[self.index(seat).expect("a seat in use")])
    }
}

fn open(header: &Header) -> Result<Box<dyn Game>, Error> {
    let rules: Rules = header.rules()?;
    let mut dice = Dice::new(&header.seed);
    let size = rules.size.unwrap_or(4);
    let board = match &rules.board {
        Some(rows) if rules.size.is_some() && size != rows.len() => {
            return Err(Error::bad_request(format!("option size is {size}, but board has {} rows", rows.len())));
        }
        Some(rows) if rows.iter().flatten().all(|&tile| tile == 0) => {
            return Err(Error::bad_request("option board needs at least one tile"));
        }
        Some(rows) => Board::from_rows(rows)?,
        None => {
            let mut board = Board::empty(size)?;
            board.spawn(&mut dice, rules.fours_in_ten);
            board.spawn(&mut dice, rules.fours_in_ten);
            board
        }
    };
    let has_won = board.highest() >= GOAL;
    let start = Lane {
        seat: 0,
        has_won,
        finished: board.is_stuck(),
        board,
        dice,
        score: rules.score,
        moves: 0,
        scored_on: 0,
        left: false,
    };
    Ok(Box::new(Twenty48 { fours_in_ten: rules.fours_in_ten, start: start.into(), lanes: SmallVec::new() }))
}

impl Game for Twenty48 {
    fn seat(&mut self, seat: Seat, returning: bool) {
        let new = Lane { seat, ..Lane::clone(&self.start) };
        match self.index(seat) {
            Ok(index) if returning => self.lanes[index].left = false,
            Ok(index) => self.lanes[index] = new,
            Err(index) => self.lanes.insert(index, new),
        }
    }

    fn vacate(&mut self, seat: Seat) {
        if let Ok(index) = self.index(seat) {
            self.lanes[index].left = true;
        }
    }

    fn input(&mut self, seat: Seat, dir: Dir, _hold: u8) -> Change {
        let Ok(index) = self.index(seat) else { return Change::Ignored };
        let lane = &mut self.lanes[index];
        let (slides, gained) = lane.board.slide(dir);
        if slides.is_empty() {
            return Change::Blocked;
        }
        let spawn = lane.board.spawn(&mut lane.dice, self.fours_in_ten);
        lane.moves += 1;
        if gained > 0 {
            lane.score += gained;
            lane.scored_on = lane.moves;
        }
        lane.finished = lane.board.is_stuck();
        let won = gained >= GOAL && !lane.has_won && lane.board.highest() >= GOAL;
        lane.has_won |= won;
        Change::diff(
            &Diff { seat, dir, slides: &slides, spawn, score: lane.score, won, finished: lane.finished },
            false,
        )
    }

    fn allows(&self, seat: Seat, dir: Dir) -> bool {
        let (slides, _) = self.lane(seat).board.clone().slide(dir);
        !slides.is_empty()
    }

    fn in_play(&self, seat: Seat) -> bool {
        self.index(seat).is_ok_and(|index| !self.lanes[index].finished && !self.lanes[index].left)
    }

    fn is_over(&self) -> bool {
        self.lanes.iter().all(|lane| lane.finished || lane.left)
    }

    fn state(&self) -> String {
        let boards =
            self.lanes.iter().map(|lane| BoardState { seat: lane.seat, cells: lane.board.rows(), score: lane.score });
        to_json(&State { size: self.start.board.size(), boards: boards.collect() })
    }

    fn outcome(&self, seat: Seat) -> Outcome {
        let lane = self.lane(seat);
        Outcome { score: lane.score, details: [lane.board.highest(), lane.moves], feat: None }
    }

    fn ranking(&self, seat: Seat) -> Ranking {
        let lane = self.lane(seat);
        [Measure::Most("score", lane.score), Measure::Least("reached_on_move", lane.scored_on)]
    }

    fn adviser(&self) -> Option<Box<dyn Adviser>> {
        let boards = self.lanes.iter().map(|lane| (lane.seat, lane.board.clone())).collect();
        Some(Box::new(opponent::Opponent { boards, four_odds: self.fours_in_ten as f32 / 10.0 }))
    }
}
