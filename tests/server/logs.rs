//! Logs: rebuilt from any point, small, bounded, and safe to read when damaged.

use crate::rig::*;
use crate::support::*;
use gridcade::engine::{Dir, Event, Phase, Round};
use gridcade::games;
use gridcade::session::Replay;

fn rebuild(log: &[u8]) -> Round {
    games::rebuild(log.to_vec()).unwrap()
}

fn state(round: &Round) -> Value {
    serde_json::from_str(&round.game().state()).unwrap()
}

/// A whole round of a mode, played by its own built-in adviser where it has one.
fn sample_round(game: &str, mode: &str) -> Rig {
    let solo = setup(game, mode, json!({})).unwrap().mode.is_solo();
    let mut rig = Rig::new(game, mode, json!({}), if solo { 1 } else { 2 });
    _ = rig.attempt(0, json!({"type": "add_opponent", "level": "strong"}));
    rig.start();
    let mut dice = gridcade::engine::Dice::new("dice");
    for beat in 0..250 {
        let adviser = rig.session.round().game().adviser();
        let dir = adviser.and_then(|adviser| adviser.advise(0, gridcade::engine::Level::Strong, &mut dice));
        _ = rig.attempt(0, json!({"type": "move", "dir": dir.unwrap_or(Dir::ALL[beat % 4])}));
        rig.pass(140);
        if beat == 50 && rig.attempt(0, "pause").is_ok() {
            _ = rig.join(2);
            rig.send(0, "resume");
        }
    }
    _ = rig.attempt(0, "end");
    rig
}

#[test]
fn a_round_cut_anywhere_and_rebuilt_plays_on_to_the_same_end() {
    for (game, mode) in every_mode() {
        let log = sample_round(game, mode).finished.remove(0);
        let (mut live, mut reader) = games::reopen(log.clone()).unwrap();
        let events: Vec<(u64, Event)> = std::iter::from_fn(|| reader.next_event().unwrap()).collect();
        let end = state(&rebuild(&log));
        for cut in (0..events.len()).take(120) {
            let mut rebuilt = rebuild(live.log());
            events[cut..].iter().for_each(|(at, event)| _ = rebuilt.apply(*at, event));
            assert_eq!((rebuilt.log(), state(&rebuilt)), (&log[..], end.clone()), "{game} {mode} cut at {cut}");
            live.apply(events[cut].0, &events[cut].1);
        }
    }
}

#[test]
fn a_thousand_thoughtful_moves_fit_in_well_under_three_kibibytes() {
    let mut rig = Rig::new("2048", "classic", json!({"size": 8}), 1);
    rig.start();
    for dir in ["left", "down", "right", "up"].into_iter().cycle().take(1100) {
        rig.pass(5000);
        rig.steer(0, dir);
        if rig.all("diff").len() == 1000 {
            break;
        }
    }
    rig.send(0, "end");
    assert_eq!(rig.all("diff").len(), 1000);
    assert!(rig.finished[0].len() < 2300, "{}", rig.finished[0].len());
    assert_eq!(replay(&rig.finished[0]).last().unwrap()["ms"], rig.now - 1000);
}

#[test]
fn a_round_that_reaches_the_longest_allowed_ends_and_counts() {
    let setup = setup("snake", "classic", json!({"wrap": true, "height": 128, "seed": "s"})).unwrap();
    let mut round = Round::open(setup.game, setup.header(id(0))).unwrap();
    let player = gridcade::engine::Player { id: id(0), bot: false, opponent: None };
    [Event::Seat(0, player), Event::Play].iter().for_each(|event| _ = round.apply(0, event));
    while round.phase() == Phase::Running {
        round.apply(0, &Event::Tick);
    }
    assert_eq!((round.ticks(), round.placings().len()), (499_998, 1));
}

#[test]
fn a_damaged_log_is_refused_or_read_and_never_panics() {
    for (game, mode) in every_mode() {
        // The header, the seats and the first moves; the rest is more of the same.
        let mut log = sample_round(game, mode).finished.remove(0);
        log.truncate(300);
        let mut refused = 0;
        for (at, bit) in (0..log.len()).flat_map(|at| [(at, 0x04), (at, 0x80)]) {
            let mut damaged = log.clone();
            damaged[at] ^= bit;
            let told = Replay::open(damaged).and_then(|mut replay| {
                while replay.step()?.is_some() {}
                Ok(())
            });
            refused += usize::from(told.is_err());
        }
        assert!(refused > 0, "{game} {mode}");
    }
}
