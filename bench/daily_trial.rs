//! The built-in opponents try a daily challenge, at a person's pace. `daily.rs` and a test both use it.

use gridcade::engine::{Challenge, Dice, Event, Level, Millis, Phase, Player, Round};
use gridcade::ids::Id;

/// How long a move takes in a game that has no ticks.
const MOVE_MS: Millis = 600;

/// The median of several rounds, in each respect.
#[derive(Clone, Copy, Debug)]
pub struct Showing {
    pub score: u64,
    pub seconds: u64,
}

pub fn showing(challenge: Challenge, level: Level, tries: u32) -> Showing {
    let rounds: Vec<Round> = (0..tries).map(|number| play(challenge, level, number)).collect();
    Showing {
        score: median(rounds.iter().map(|round| round.game().outcome(0).score)),
        seconds: median(rounds.iter().map(|round| round.clock() / 1000)),
    }
}

pub fn median(values: impl Iterator<Item = u64>) -> u64 {
    let mut values: Vec<u64> = values.collect();
    values.sort_unstable();
    values[values.len() / 2]
}

/// Each `number` makes the opponent choose differently where it leaves a choice to chance.
fn play(challenge: Challenge, level: Level, number: u32) -> Round {
    let mut round = Round::open(challenge.game, challenge.practice().header(Id::default())).expect("a valid twist");
    round.apply(0, &Event::Seat(0, Player { id: Id::default(), bot: false, opponent: Some(level) }));
    round.apply(0, &Event::Play);
    let mut dice = Dice::new(&format!("{} {number}", challenge.day));
    while round.phase() == Phase::Running {
        let adviser = round.game().adviser().expect("a game with opponents");
        if let Some(dir) = adviser.advise(0, level, &mut dice) {
            round.apply(round.clock() + MOVE_MS, &Event::Move { seat: 0, dir, hold: 0 });
        }
        round.apply(0, &Event::Tick);
    }
    round
}
