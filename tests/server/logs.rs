//! For every game and mode, under arbitrary play: diffs, logs and replays all agree with the live session.

use crate::rig::*;
use crate::support::*;
use gridcade::config::GALLERY_ROSTER_MS;
use gridcade::engine::{Dir, Event, Phase, Round};
use gridcade::games;
use gridcade::people::Person;
use gridcade::session::{Party, Replay};
use proptest::prelude::*;

#[derive(Clone, Debug)]
enum Step {
    Send(u8, Value),
    Join(u8),
    Drop(u8),
    Leave(u8),
    Rename(u8),
    Pass(u64),
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    // The host, who is also the one solo player, acts most.
    let player = || prop_oneof![Just(0), 0..5u8];
    let commands = vec![
        json!({"type": "pause"}),
        json!({"type": "resume", "countdown": true}),
        json!({"type": "again"}),
        json!({"type": "again", "game": "2048", "mode": "race", "options": {"size": 3, "seconds": 5}}),
        json!({"type": "again", "game": "snake", "mode": "battle", "options": {"width": 9, "seconds": 9}}),
        json!({"type": "again", "game": "snake", "mode": "arena", "options": {"lockstep": true, "seconds": 9}}),
        json!({"type": "again", "game": "snake", "mode": "speedup"}),
        json!({"type": "end"}),
        json!({"type": "add_opponent"}),
        json!({"type": "remove", "player": id(3)}),
        json!({"type": "sit", "play": false}),
        json!({"type": "sit", "play": true}),
        json!({"type": "door", "locked": true}),
        json!({"type": "podium"}),
    ];
    let step = prop_oneof![
        50 => (player(), 0..4usize, prop::option::of(0..20)).prop_map(|(player, dir, tick)| {
            Step::Send(player, json!({"type": "move", "dir": Dir::ALL[dir], "tick": tick}))
        }),
        12 => prop::sample::select(vec!["start", "resume"]).prop_map(|kind| Step::Send(0, json!({"type": kind}))),
        8 => (player(), prop::sample::select(commands)).prop_map(|(player, message)| Step::Send(player, message)),
        8 => player().prop_map(Step::Join),
        2 => player().prop_map(Step::Drop),
        2 => (1..5u8).prop_map(Step::Leave),
        1 => player().prop_map(Step::Rename),
        25 => (0..900u64).prop_map(Step::Pass),
        1 => Just(Step::Pass(61_000)),
    ];
    prop::collection::vec(step, 150)
}

fn fold(log: &[u8]) -> Round {
    let (round, events) = games::reopen(log.to_vec()).unwrap();
    round.fold(events).unwrap()
}

fn state(round: &Round) -> Value {
    serde_json::from_str(round.game().state().get()).unwrap()
}

fn replay(log: &[u8]) -> Vec<Value> {
    let mut replay = Replay::open(log.to_vec()).unwrap();
    replay.show(replay.players().unwrap().into_iter().map(Person::guest).collect());
    std::iter::from_fn(|| replay.step().unwrap()).flatten().map(|text| serde_json::from_str(&text).unwrap()).collect()
}

/// What a message says of the game, whenever it was sent.
fn gist(mut message: Value) -> Option<Value> {
    message.as_object_mut().unwrap().retain(|field, _| !["seq", "ms", "next_ms"].contains(&&**field));
    (message["type"] == "diff" || message["type"] == "over").then_some(message)
}

fn exercise(game: &str, mode: &str, matched: bool, crowded: bool, steps: &[Step]) {
    let setup = setup(game, mode, json!({})).unwrap();
    let (players, matched) = (setup.mode.max_seats.min(3) as u8, matched && !setup.mode.is_solo());
    let mut rig = Rig::open(if matched { Party::matched() } else { Party::hosted_by(id(0), false) }, setup, players);
    rig.session.spectators = if crowded { 1000 } else { 0 };
    let mut here: Vec<bool> = (0..5).map(|player| player < players).collect();
    for step in steps {
        match *step {
            Step::Send(player, ref message) if here[usize::from(player)] => {
                let before = rig.snapshot();
                if rig.attempt(player, message.clone()).is_err() {
                    assert_eq!(rig.snapshot(), before, "a refusal changes nothing");
                }
            }
            Step::Join(player) => here[usize::from(player)] = rig.join(player).is_ok(),
            Step::Drop(player) if std::mem::take(&mut here[usize::from(player)]) => rig.drop(player),
            Step::Leave(player) if std::mem::take(&mut here[usize::from(player)]) => rig.leave(player),
            Step::Rename(player) => {
                rig.act(|session, now| session.rename(now, Person::named(id(player), format!("N{now}"))))
            }
            Step::Pass(time) => rig.pass(time),
            _ => {}
        }
        if rig.session.is_closed() {
            break;
        }
        // A crowd hears of comings and goings a moment later.
        if crowded && !matches!(step, Step::Pass(GALLERY_ROSTER_MS..)) {
            continue;
        }
        let live = rig.snapshot();
        for field in ["seq", "status", "players", "party", "state"]
            .into_iter()
            .filter(|&field| !rig.mirror.snapshot[field].is_null())
        {
            assert_eq!(rig.mirror.snapshot[field], live[field], "{field} after {step:?}");
        }
        let round = rig.session.round();
        let folded = fold(round.log());
        assert_eq!((state(&folded), folded.phase(), folded.clock()), (state(round), round.phase(), round.clock()));
        assert_eq!(folded.log(), round.log());
        assert!(
            round.phase() != Phase::Running || !round.has_clock() || rig.session.deadline().is_some(),
            "a round hangs"
        );
        assert!(matched || !rig.session.party().anyone_here() || live["party"]["host"].is_string(), "nobody is host");
    }
    assert_eq!(rig.all("over").len(), rig.finished.len());
    let replayed: Vec<Value> = rig.finished.iter().flat_map(|log| replay(log)).collect();
    let mut viewer = Mirror::default();
    replayed.iter().for_each(|message| viewer.apply(message));
    let replayed: Vec<_> = replayed.into_iter().filter_map(gist).collect();
    assert_eq!(replayed, rig.heard.into_iter().filter_map(gist).take(replayed.len()).collect::<Vec<_>>());
    assert_eq!(replayed.iter().filter(|message| message["type"] == "over").count(), rig.finished.len());
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn whatever_happens_the_diffs_the_log_and_the_replay_equal_live_play(
        steps in steps(),
        matched in prop::bool::weighted(0.25),
        crowded in prop::bool::weighted(0.25),
    ) {
        every_mode().into_iter().for_each(|(game, mode)| exercise(game, mode, matched, crowded, &steps));
    }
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
        let end = state(&fold(&log));
        for cut in (0..events.len()).take(120) {
            let mut rebuilt = fold(live.log());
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
