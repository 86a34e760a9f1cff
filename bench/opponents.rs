//! How well the built-in opponents play, alone and with no clock: `cargo bench --bench opponents`.

use gridcade::engine::{Change, Dice, Event, Level, Phase, Player, Round, Setup};
use gridcade::games;
use gridcade::ids::Id;
use std::time::Instant;

const GAMES: u8 = 100;

/// Plays until the round ends or `limit` moves or ticks have passed. Returns the round and how many did.
fn play(game: &str, level: Level, seed: u8, limit: u32) -> (Round, u32) {
    let game = games::find(game).expect("a registered game");
    let setup = Setup::new(game, &game.modes[0], &Default::default()).expect("no options");
    let mut round = Round::open(game, setup.header(Id([seed; 12]))).expect("a default round");
    round.apply(0, &Event::Seat(0, Player { id: Id([0; 12]), bot: false, opponent: Some(level) }));
    round.apply(0, &Event::Play);
    let (mut dice, mut steps) = (Dice::new(&seed.to_string()), 0);
    while round.phase() == Phase::Running && steps < limit {
        if let Some(dir) = round.game().adviser().and_then(|adviser| adviser.advise(0, level, &mut dice)) {
            assert_ne!(round.apply(0, &Event::Move { seat: 0, dir, hold: 0 }), Change::Blocked);
        }
        round.apply(0, &Event::Tick);
        steps += 1;
    }
    (round, steps)
}

fn main() {
    // The snake's limit is the length of a battle.
    for (game, limit) in [("2048", u32::MAX), ("snake", 1286)] {
        for level in Level::ALL {
            let began = Instant::now();
            let played: Vec<_> = (0..GAMES).map(|seed| play(game, level, seed, limit)).collect();
            let micros = began.elapsed().as_micros() / played.iter().map(|(_, steps)| u128::from(*steps)).sum::<u128>();
            let mut sizes: Vec<u64> = played.iter().map(|(round, _)| round.game().outcome(0).details[0]).collect();
            sizes.sort_unstable();
            let (alive, reached) =
                (played.iter().filter(|(_, steps)| *steps == limit), sizes.iter().filter(|&&tile| tile >= 2048));
            let (detail, median) = (played[0].0.kind.details[0], sizes[sizes.len() / 2]);
            let success = if game == "2048" {
                format!("{} reach 2048", reached.count())
            } else {
                format!("{} last {limit} ticks", alive.count())
            };
            println!(
                "{game} {}: of {GAMES} games {success}; median {detail} {median}; {micros} µs a move",
                level.word()
            );
        }
    }
}
