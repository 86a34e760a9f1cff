//! A year of daily challenges, played by the built-in opponents: `cargo bench --bench daily [-- DAYS]`.

mod daily_trial;

use daily_trial::{Showing, median, showing};
use gridcade::day::Day;
use gridcade::engine::{Challenge, Level};
use gridcade::games::GAMES;
use gridcade::ids::Id;
use std::collections::BTreeMap;

/// The easy opponent is erratic, so it gets more.
const EASY_TRIES: u32 = 5;
const STRONG_TRIES: u32 = 1;

struct Trial {
    easy: Showing,
    strong: Showing,
}

fn main() {
    let days = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(365);
    let first: Day = "2027-01-01".parse().expect("a date");
    println!("| Game | Twist | Days | Easy: score | Easy: seconds | Strong: score | Strong: seconds | Strong wins |");
    println!("|---|---|--:|--:|--:|--:|--:|--:|");
    for game in GAMES {
        let mut by_twist: BTreeMap<&str, Vec<Trial>> = BTreeMap::new();
        for number in first.number..first.number + days {
            let Some(challenge) = Challenge::new(game, Day { number }, Id([7; 12])) else { continue };
            let easy = showing(challenge, Level::Easy, EASY_TRIES);
            let strong = showing(challenge, Level::Strong, STRONG_TRIES);
            by_twist.entry(challenge.twist().name).or_default().push(Trial { easy, strong });
        }
        for (twist, trials) in by_twist {
            let figure = |read: fn(&Trial) -> u64| {
                let worst = trials.iter().map(read).min().expect("a day");
                format!("{} ({worst})", median(trials.iter().map(read)))
            };
            println!(
                "| {} | {twist} | {} | {} | {} | {} | {} | {} |",
                game.title,
                trials.len(),
                figure(|trial| trial.easy.score),
                figure(|trial| trial.easy.seconds),
                figure(|trial| trial.strong.score),
                figure(|trial| trial.strong.seconds),
                trials.iter().filter(|trial| trial.strong.score > trial.easy.score).count(),
            );
        }
    }
    println!("\nEach figure is the median day's, and in brackets the worst day's.");
}
