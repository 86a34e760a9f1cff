//! How a crowd's round goes with voters who are noisy and late: `cargo bench --bench crowds`.
//!
//! It plays real sessions under a fake clock, so the figures are the same on any machine.

use gridcade::engine::{Dice, Level, Millis, Mode, Seat, Setup};
use gridcade::games;
use gridcade::ids::{Code, Id};
use gridcade::people::Person;
use gridcade::protocol::{ClientMessage, Status};
use gridcade::session::{Effect, Group, Roster, Session};
use serde_json::{Value, json};

const ROUNDS: u8 = 40;
const HOST: Id = Id([200; 12]);
/// How often a voter who is free takes part in a beat.
const TURNOUT_PERCENT: usize = 70;

#[derive(Clone, Copy)]
struct Trial {
    game: &'static str,
    beat_ms: Millis,
    seconds: u64,
    team_size: u8,
    /// How often a voter of each team chooses as a built-in opponent would. Otherwise they press any direction.
    care_percent: [usize; 2],
    /// In place of the mode's own.
    rules: Option<&'static str>,
}

struct Voter {
    id: Id,
    team: Seat,
    /// A vote that is still on its way. It counts in whichever beat it arrives.
    pending: Option<Vote>,
}

struct Vote {
    arrives: Millis,
    dir: &'static str,
}

#[derive(Default)]
struct Totals {
    /// Each team's beat counts as one.
    beats: u32,
    scoring_beats: u32,
    crashes: usize,
    stuck_boards: u32,
    votes: u32,
    late_votes: u32,
    careful_wins: u32,
}

struct Party {
    session: Session,
    now: Millis,
    voters: Vec<Voter>,
    dice: Dice,
}

impl Party {
    fn open(trial: &Trial, seed: u8) -> Party {
        let game = games::find(trial.game).expect("a registered game");
        let usual = game.mode("crowd").expect("a crowd mode");
        let mode = Box::leak(Box::new(Mode { rules: trial.rules.unwrap_or(usual.rules), ..*usual }));
        let options = json!({"beat_ms": trial.beat_ms, "seconds": trial.seconds, "seed": seed.to_string()});
        let setup = Setup::new(game, mode, options.as_object().unwrap()).expect("valid options");
        let session = Session::new(Code::random(), Roster::hosted_by(HOST, true), setup, Id([seed; 12]));
        let mut party = Party { session, now: 0, voters: Vec::new(), dice: Dice::new(&format!("voters {seed}")) };
        party.join(HOST);
        party.send(HOST, json!({"type": "sit", "play": false}));
        for number in 1..=2 * trial.team_size {
            let id = Id([number; 12]);
            party.join(id);
            let Some(Group::Team(team)) = party.session.roster().group_of(id) else { panic!("not dealt in") };
            party.voters.push(Voter { id, team, pending: None });
        }
        party.send(HOST, json!({"type": "start"}));
        while party.session.status() != Status::Running {
            party.pass(100);
        }
        party
    }

    fn join(&mut self, id: Id) {
        self.session.step(self.now).unwrap().join(Person::guest(id), false, true);
    }

    fn send(&mut self, id: Id, message: Value) {
        let message = ClientMessage::parse(&message.to_string()).unwrap();
        self.session.step(self.now).unwrap().command(id, message).unwrap();
    }

    /// Returns how many snakes crashed meanwhile.
    fn pass(&mut self, time: Millis) -> usize {
        self.now += time;
        while let Some(at) = self.session.deadline().filter(|&at| at <= self.now) {
            let Some(step) = self.session.step(at) else { break };
            step.wake();
        }
        let mut crashes = 0;
        while let Some(effect) = self.session.next_effect() {
            if let Effect::Diff { text, .. } = effect {
                let diff: Value = serde_json::from_str(&text).unwrap();
                crashes += diff["died"].as_array().map_or(0, Vec::len);
            }
        }
        crashes
    }

    /// Everyone who is free looks at the board and makes up their mind.
    fn decide(&mut self, trial: &Trial, totals: &mut Totals) {
        let adviser = self.session.round().game().adviser().expect("a built-in opponent");
        // The easy snake heads for food as a person does. The easy 2048 player is little better than chance.
        let level = if trial.game == "snake" { Level::Easy } else { Level::Strong };
        let advice = [0, 1].map(|team| adviser.advise(team, level, &mut self.dice));
        for voter in &mut self.voters {
            if voter.pending.is_some() || self.dice.below(100) >= TURNOUT_PERCENT {
                continue;
            }
            let dir = if self.dice.below(100) < trial.care_percent[usize::from(voter.team)] {
                let Some(advice) = advice[usize::from(voter.team)] else { continue };
                advice.word()
            } else {
                ["up", "down", "left", "right"][self.dice.below(4)]
            };
            let delay = delay(trial.game, &mut self.dice);
            voter.pending = Some(Vote { arrives: self.now + delay, dir });
            totals.votes += 1;
            totals.late_votes += u32::from(delay >= trial.beat_ms);
        }
    }

    fn deliver_votes(&mut self, beat_ends: Millis) {
        for index in 0..self.voters.len() {
            if let Some(vote) = self.voters[index].pending.take_if(|vote| vote.arrives < beat_ends) {
                self.send(self.voters[index].id, json!({"type": "move", "dir": vote.dir}));
            }
        }
    }

    fn scores(&self) -> [u64; 2] {
        [0, 1].map(|team| self.session.round().game().outcome(team).score)
    }
}

/// From a beat to a vote's arrival: thought, thumb and network. Most are quick, and a few are very slow.
fn delay(game: &str, dice: &mut Dice) -> Millis {
    let slowness = dice.below(1000).pow(2) as Millis;
    match game {
        "snake" => 350 + 1200 * slowness / 1_000_000,
        _ => 500 + 2000 * slowness / 1_000_000,
    }
}

fn play(trial: &Trial, seed: u8, totals: &mut Totals) {
    let mut party = Party::open(trial, seed);
    while party.session.round().in_progress() {
        let before = party.scores();
        party.decide(trial, totals);
        party.deliver_votes(party.now + trial.beat_ms);
        totals.crashes += party.pass(trial.beat_ms);
        for (score, earlier) in party.scores().into_iter().zip(before) {
            totals.beats += 1;
            totals.scoring_beats += u32::from(score > earlier);
        }
    }
    let [careful, careless] = party.scores();
    totals.careful_wins += u32::from(careful > careless);
    for team in [0, 1] {
        totals.stuck_boards += u32::from(trial.game == "2048" && !party.session.round().game().in_play(team));
    }
}

fn report(trial: &Trial) {
    let mut totals = Totals::default();
    for seed in 0..ROUNDS {
        play(trial, seed, &mut totals);
    }
    let Trial { game, beat_ms, seconds, team_size, care_percent, rules } = trial;
    let late = 100 * totals.late_votes / totals.votes;
    let gap = f64::from(totals.beats) * *beat_ms as f64 / 1000.0 / f64::from(totals.scoring_beats);
    let crashes = totals.crashes as f64 / f64::from(2 * ROUNDS);
    println!(
        "{game}, {beat_ms} ms, {seconds} s, teams of {team_size}, care {care_percent:?}, {}: \
         {late}% of votes late; a team scores every {gap:.1} s and crashes {crashes:.1} times; {} boards stuck; \
         the careful team wins {} of {ROUNDS}",
        rules.unwrap_or("usual rules"),
        totals.stuck_boards,
        totals.careful_wins
    );
}

fn main() {
    const LEAN: &str = r#"{"side":11,"room":40,"wrap":true,"food_per_ten":20,"respawn_ticks":3}"#;
    const WALLED: &str = r#"{"side":11,"room":40,"food_per_ten":30,"respawn_ticks":3}"#;
    const ROOMY: &str = r#"{"side":15,"room":40,"wrap":true,"food_per_ten":30,"respawn_ticks":3}"#;
    let snake =
        Trial { game: "snake", beat_ms: 1000, seconds: 180, team_size: 15, care_percent: [70, 50], rules: None };
    let tiles = Trial { game: "2048", beat_ms: 1500, seconds: 240, ..snake };
    let trials = [
        snake,
        Trial { team_size: 3, ..snake },
        Trial { care_percent: [70, 20], ..snake },
        Trial { beat_ms: 500, ..snake },
        Trial { beat_ms: 1500, ..snake },
        Trial { rules: Some(LEAN), ..snake },
        Trial { rules: Some(WALLED), ..snake },
        Trial { rules: Some(ROOMY), ..snake },
        tiles,
        Trial { team_size: 3, ..tiles },
        Trial { care_percent: [70, 20], ..tiles },
        Trial { beat_ms: 1000, ..tiles },
        Trial { beat_ms: 2000, ..tiles },
        Trial { seconds: 360, ..tiles },
        Trial { rules: Some(r#"{"fours_in_ten":3,"size":3}"#), ..tiles },
    ];
    for trial in &trials {
        report(trial);
    }
}
