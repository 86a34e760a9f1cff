//! What a game is: a pure function of its rules, its seed and its inputs.

mod daily;
mod dice;
mod grid;
pub mod log;
mod ranking;
mod referee;
mod rematch;
mod round;
mod setup;

pub use crate::json::to_json;
pub use daily::{Challenge, DAILY, Daily, Twist};
pub use dice::{Dice, Seed};
pub use grid::{Cell, Dir};
pub use log::{Event, Header, Millis, Player, Voting};
pub use ranking::{Measure, Ranking, SeatPlace};
pub use referee::{Board, MoveRate, Referee, Unranked};
pub use round::{Phase, Placing, Round, TakenSeat};
pub use setup::{GameKind, Mode, OptionKind, OptionSpec, Options, Setup};

use crate::words::words;
use serde::Serialize;

pub type Seat = u8;
pub const MAX_SEATS: usize = 64;

/// One round's rules and state. It reads no clock and iterates no hash map, so that its log rebuilds it.
pub trait Game: Send {
    /// Someone takes `seat`. If `returning`, they held it earlier in this round and keep their score.
    fn seat(&mut self, seat: Seat, returning: bool);

    /// The player in `seat` has gone. The seat stays in the results. No snapshot follows, so `state` must not change
    /// until the next diff says how.
    fn vacate(&mut self, seat: Seat);

    /// A direction from `seat`. A game that ticks should play it no sooner than `hold` ticks after the next.
    fn input(&mut self, seat: Seat, dir: Dir, hold: u8) -> Change;

    /// Whether `dir` is a choice that `seat` can make: in a crowd's vote, or in lockstep if the game does not tick.
    fn allows(&self, _seat: Seat, _dir: Dir) -> bool {
        true
    }

    /// The time until the next tick, or `None` for a game that moves only on input.
    fn tick_ms(&self) -> Option<Millis> {
        None
    }

    fn tick(&mut self) -> Change {
        Change::Ignored
    }

    /// Whether `seat` has anything to steer just now.
    fn in_play(&self, seat: Seat) -> bool;

    fn is_over(&self) -> bool;

    /// Everything that a client needs in order to draw the game and to apply its diffs, as a JSON object.
    fn state(&self) -> String;

    fn outcome(&self, seat: Seat) -> Outcome;

    /// What decides the places, while the round runs and at its end.
    fn ranking(&self, seat: Seat) -> Ranking;

    /// A built-in opponent's view of the position: a copy, without the dice.
    fn adviser(&self) -> Option<Box<dyn Adviser>> {
        None
    }

    /// For an opponent whose advice is late: a turn that saves it from the very next tick, if it needs one.
    fn reflex(&self, _seat: Seat) -> Option<Dir> {
        None
    }
}

/// What an event did to a game.
#[derive(Debug, PartialEq)]
pub enum Change {
    /// Nothing, and nobody is told.
    Ignored,
    /// Nothing, and the mover is told.
    Blocked,
    /// Something that nobody can see yet.
    Unseen,
    Diff {
        /// A JSON object that takes clients to the new state.
        json: String,
        /// The seats whose place has changed. The round fills this in.
        places: Vec<SeatPlace>,
        /// The object does not say everything, so a snapshot must follow.
        resync: bool,
    },
}

impl Change {
    pub fn diff(diff: &impl Serialize, resync: bool) -> Change {
        Change::Diff { json: to_json(diff), places: Vec::new(), resync }
    }
}

/// How one seat has done so far.
pub struct Outcome {
    pub score: u64,
    /// The values of the game's `details`.
    pub details: [u64; 2],
    /// One more number for a contest's results, with its name. It is not kept with the score.
    pub feat: Option<(&'static str, u64)>,
}

words! {
    /// How well a built-in opponent plays.
    Level, "level" { Easy = "easy", Strong = "strong" }
}

/// Chooses built-in opponents' moves, away from the session's task.
pub trait Adviser: Send {
    fn advise(&self, seat: Seat, level: Level, dice: &mut Dice) -> Option<Dir>;
}
