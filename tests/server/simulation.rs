//! A seeded simulation of every game and mode. People come, go, drop and command, the process restarts, and the store
//! and the opponents answer late or not at all. What must always hold is checked after every step.

use crate::rig::*;
use crate::support::*;
use gridcade::config::{ANNOUNCEMENT_HOLD_MS, SMALL_AUDIENCE};
use gridcade::engine::{Dir, Phase, Round};
use gridcade::games;
use gridcade::session::Roster;
use proptest::prelude::*;
use std::collections::BTreeSet;

const PLAYERS: u8 = 5;

#[derive(Clone, Debug)]
enum Action {
    Send(u8, Value),
    /// From whoever is the host just then.
    Host(Value),
    /// The host removes whoever sits in this seat.
    Remove(usize),
    Join(u8),
    Drop(u8),
    Leave(u8),
    Rename(u8),
    Watch(usize),
    Pass(u64),
    /// The store says whether it took the results.
    Stored(bool),
    /// The newest question is answered, or else the oldest.
    Advise {
        newest: bool,
    },
    HoldBack(u64),
    /// Everyone's connection goes. Without `warning`, it is a crash.
    Restart {
        warning: bool,
    },
}

fn actions() -> impl Strategy<Value = Vec<Action>> {
    // The founder, who is also the one solo player, acts most.
    let player = || prop_oneof![Just(0), 0..PLAYERS];
    let commands = prop::sample::select(vec![
        json!({"type": "pause"}),
        json!({"type": "resume", "countdown": true}),
        json!({"type": "again"}),
        json!({"type": "again", "reset": true}),
        json!({"type": "again", "game": "2048", "mode": "race", "options": {"size": 3, "seconds": 5}}),
        json!({"type": "again", "game": "snake", "mode": "battle", "options": {"width": 9, "seconds": 9}}),
        json!({"type": "again", "game": "snake", "mode": "arena", "options": {"lockstep": true, "seconds": 9}}),
        json!({"type": "again", "game": "snake", "mode": "speedup"}),
        json!({"type": "again", "mode": "crowd", "options": {"beat_ms": 300, "seconds": 6, "teams": 3}}),
        json!({"type": "series", "rounds": 2}),
        json!({"type": "series", "rounds": 9, "seed": "one", "reset": true}),
        json!({"type": "end"}),
        json!({"type": "end", "round_only": true}),
        json!({"type": "add_opponent"}),
        json!({"type": "add_opponent"}),
        json!({"type": "sit", "play": false}),
        json!({"type": "sit", "play": true}),
        json!({"type": "door", "locked": true, "private": true}),
        json!({"type": "door", "locked": false}),
        json!({"type": "podium"}),
    ]);
    let action = prop_oneof![
        90 => (player(), 0..4usize, prop::option::of(0..20)).prop_map(|(player, dir, tick)| {
            Action::Send(player, json!({"type": "move", "dir": Dir::ALL[dir], "tick": tick}))
        }),
        24 => prop::sample::select(vec!["start", "resume"]).prop_map(|kind| Action::Host(json!({"type": kind}))),
        14 => commands.clone().prop_map(Action::Host),
        6 => (player(), commands).prop_map(|(player, message)| Action::Send(player, message)),
        2 => (0..6usize).prop_map(Action::Remove),
        24 => player().prop_map(Action::Join),
        4 => player().prop_map(Action::Drop),
        4 => (0..PLAYERS).prop_map(Action::Leave),
        2 => player().prop_map(Action::Rename),
        2 => prop::sample::select(vec![0, 3, 500]).prop_map(Action::Watch),
        50 => (0..900u64).prop_map(Action::Pass),
        3 => prop::sample::select(vec![16_000, 61_000]).prop_map(Action::Pass),
        24 => prop::bool::weighted(0.7).prop_map(Action::Stored),
        20 => prop::bool::weighted(0.7).prop_map(|newest| Action::Advise { newest }),
        1 => (0..3000u64).prop_map(Action::HoldBack),
        3 => any::<bool>().prop_map(|warning| Action::Restart { warning }),
    ];
    prop::collection::vec(action, 250)
}

struct World {
    rig: Rig,
    connected: BTreeSet<u8>,
    removed: BTreeSet<String>,
    /// Until then, a large audience may not have heard who has come and gone.
    announced_by: u64,
    /// Rounds that ended and were then cut off by a crash, so that nobody heard their `over`.
    unannounced: usize,
    /// The dangerous states that it has been in.
    reached: BTreeSet<&'static str>,
}

impl World {
    fn new(game: &str, mode: &str, matched: bool) -> World {
        let setup = setup(game, mode, json!({})).unwrap();
        let players = setup.mode.max_seats.min(3) as u8;
        let roster = if matched && players > 1 && !setup.mode.is_crowd() {
            Roster::matched()
        } else {
            Roster::hosted_by(id(0), false)
        };
        let mut rig = Rig::open(roster, setup, players);
        rig.slow = true;
        let (removed, reached) = (BTreeSet::new(), BTreeSet::new());
        World { rig, connected: (0..players).collect(), removed, announced_by: 0, unannounced: 0, reached }
    }

    fn note(&mut self, state: &'static str) {
        self.reached.insert(state);
    }

    fn host(&self) -> Option<u8> {
        self.connected.iter().copied().find(|&player| self.rig.session.roster().host() == Some(id(player)))
    }

    fn act(&mut self, action: &Action) {
        if self.rig.is_storing() {
            return self.act_while_storing(action);
        }
        match *action {
            Action::Send(player, ref message) if self.connected.contains(&player) => _ = self.send(player, message),
            Action::Host(ref message) => _ = self.host().map(|host| self.send(host, message)),
            Action::Remove(seat) => self.remove(seat),
            Action::Join(player) if self.rig.join(player).is_ok() => _ = self.connected.insert(player),
            Action::Drop(player) if self.connected.remove(&player) => self.rig.drop(player),
            Action::Leave(player) if self.connected.remove(&player) => self.rig.leave(player),
            Action::Rename(player) if self.connected.contains(&player) => {
                self.rig.people[usize::from(player)].set_name(Some(format!("N{}", self.rig.now).into()));
                self.rig.step(|step| step.rename());
            }
            Action::Watch(spectators) => self.rig.watchers(spectators),
            Action::Pass(time) => self.rig.pass(time),
            Action::Advise { newest } if !self.rig.questions.is_empty() => self.advise(newest),
            Action::HoldBack(time) => {
                let until = self.rig.now + time;
                self.rig.step(|step| step.hold_back(until));
            }
            Action::Restart { warning } => self.restart(warning),
            _ => {}
        }
    }

    /// The task leaves commands in its inbox meanwhile, so only these can happen.
    fn act_while_storing(&mut self, action: &Action) {
        let heard = self.rig.heard.len();
        match *action {
            Action::Pass(time) => {
                self.rig.pass(time);
                assert_eq!(self.rig.heard.len(), heard, "nothing is said while results are being stored");
                self.note("time passed while storing");
            }
            Action::Stored(stored) => {
                self.rig.stored(stored);
                let over = self.rig.heard[heard..].iter().find(|message| message["type"] == "over").unwrap();
                assert_eq!((&over["stored"], over["replay"].is_string()), (&json!(stored), stored));
                self.note(if stored { "stored" } else { "the store failed" });
                self.announced_by = self.rig.now + ANNOUNCEMENT_HOLD_MS;
            }
            Action::Restart { .. } => {
                let finished = self.rig.finished.len();
                self.restart(false);
                assert_eq!(self.rig.finished.len(), finished, "a round is stored once");
                self.unannounced += 1;
                self.note("crashed while storing");
            }
            _ => {}
        }
    }

    fn send(&mut self, player: u8, message: &Value) -> bool {
        let before = self.rig.snapshot();
        let accepted = self.rig.attempt(player, message.clone()).is_ok();
        let after = self.rig.snapshot();
        if !accepted {
            assert_eq!(after, before, "a refusal changes nothing");
        } else if player != 0 {
            let (before, after) = (&before["party"], &after["party"]);
            assert!(after["rounds"].as_u64() >= before["rounds"].as_u64(), "a guest cleared the standings");
            assert!(after["locked"] == true || before["locked"] == false, "a guest unlocked the door");
        }
        accepted
    }

    fn remove(&mut self, seat: usize) {
        let player = self.rig.snapshot()["players"][seat]["id"].clone();
        let (Some(host), Some(hex)) = (self.host(), player.as_str()) else { return };
        if self.send(host, &json!({"type": "remove", "player": player})) {
            self.connected.retain(|&connected| json!(id(connected)) != player);
            self.removed.insert(hex.into());
            self.note("removed");
        }
    }

    fn advise(&mut self, newest: bool) {
        let is_outdated = !newest && self.rig.questions.len() > 1;
        let question = if newest { self.rig.questions.pop().unwrap() } else { self.rig.questions.remove(0) };
        let log = self.rig.session.round().log().to_vec();
        self.rig.step(|step| step.advise(think(question)));
        if is_outdated {
            assert_eq!(self.rig.session.round().log(), log, "late advice was played");
            self.note("late advice");
        }
    }

    fn restart(&mut self, warning: bool) {
        if warning {
            self.rig.step(|step| step.stop_server());
            if self.rig.is_storing() {
                self.rig.stored(true);
            }
        }
        let before = self.rig.snapshot();
        self.rig.restart();
        self.connected.clear();
        self.announced_by = 0;
        let after = self.rig.snapshot();
        assert_eq!(after["state"], before["state"]);
        for field in ["founder", "locked", "private", "rounds", "standings"] {
            assert_eq!(after["party"][field], before["party"][field], "{field} after a restart");
        }
        self.note(if self.rig.session.round().in_progress() { "restarted in play" } else { "restarted" });
    }

    fn check(&mut self, action: &Action) {
        let live = self.rig.snapshot();
        if live["spectators"].as_u64() > Some(SMALL_AUDIENCE as u64) && !matches!(action, Action::Pass(_)) {
            self.announced_by = self.rig.now + ANNOUNCEMENT_HOLD_MS;
        }
        if self.rig.is_storing() {
            assert_eq!(self.rig.session.deadline(), None);
        } else {
            self.check_roster(&live);
            if self.rig.now >= self.announced_by {
                for field in ["seq", "status", "players", "places", "party", "state"] {
                    assert_eq!(self.rig.mirror.snapshot[field], live[field], "{field} after {action:?}");
                }
            }
        }
        let announced = self.rig.finished.len() - self.unannounced - usize::from(self.rig.is_storing());
        assert_eq!(self.rig.all("over").len(), announced, "each round is announced once, after it is stored");
        self.check_round();
    }

    fn check_roster(&self, live: &Value) {
        let session = &self.rig.session;
        if !session.roster().is_matched() {
            assert!(session.admits(id(0)).is_ok(), "the founder is locked out");
            // A crowd has no stand-in.
            let needs_host = !self.connected.is_empty() && live["mode"] != "crowd";
            assert!(!needs_host || live["party"]["host"].is_string(), "nobody is host");
            assert!(!self.connected.contains(&0) || self.host() == Some(0), "the founder is here, and is not host");
        }
        let text = live.to_string();
        assert!(self.removed.iter().all(|id| !text.contains(id)), "a removed player is shown: {text}");
        let seats = session.round().seats();
        assert_eq!(seats.iter().map(|taken| taken.player.id).collect::<BTreeSet<_>>().len(), seats.len());
        if let (Some(results), Some(places)) = (live["results"].as_array(), live["places"].as_array()) {
            let placed: Vec<_> = results.iter().map(|result| json!([result["seat"], result["place"]])).collect();
            assert_eq!(&placed, places, "the live places are the results'");
        }
        let round = session.round();
        let moves_by_itself = round.game().tick_ms().is_some() && !(round.header.lockstep && round.header.solo);
        if round.phase() == Phase::Running {
            assert!(!moves_by_itself || session.next_tick().is_some(), "a round hangs");
            assert!(!moves_by_itself || !self.connected.is_empty(), "a round runs with nobody here");
        }
    }

    fn check_round(&self) {
        let summary = |round: &Round| (round.game().state(), round.phase(), round.clock());
        let round = self.rig.session.round();
        let rebuilt = games::rebuild(round.log().to_vec()).unwrap();
        assert_eq!((summary(&rebuilt), rebuilt.log()), (summary(round), round.log()));
    }

    /// Every finished round's replay can be followed, and has the diffs that the spectator heard.
    fn check_replays(&self) {
        let diffs = |messages: &[Value]| {
            let mut diffs: Vec<_> = messages.iter().filter(|message| message["type"] == "diff").cloned().collect();
            for diff in &mut diffs {
                diff.as_object_mut().unwrap().retain(|field, _| field != "seq" && field != "ms");
            }
            diffs
        };
        let mut replayed = Vec::new();
        for log in &self.rig.finished {
            let messages = replay(log);
            let mut viewer = Mirror::default();
            for message in &messages {
                viewer.apply(message);
            }
            assert_eq!(messages.last().unwrap()["type"], "over");
            replayed.extend(diffs(&messages));
        }
        assert_eq!(replayed, diffs(&self.rig.heard)[..replayed.len()]);
    }
}

#[test]
fn whatever_happens_every_screen_the_log_and_the_replay_agree_with_the_session() {
    let reached = std::cell::RefCell::new(BTreeSet::new());
    let cases = (actions(), prop::bool::weighted(0.25));
    let outcome = proptest::test_runner::TestRunner::new(seeded(24)).run(&cases, |(actions, matched)| {
        for (game, mode) in every_mode() {
            let mut world = World::new(game, mode, matched);
            for action in &actions {
                world.act(action);
                if world.rig.session.is_closed() {
                    break;
                }
                world.check(action);
            }
            world.check_replays();
            reached.borrow_mut().extend(world.reached);
        }
        Ok(())
    });
    outcome.unwrap();
    let dangers = [
        "crashed while storing",
        "late advice",
        "removed",
        "restarted",
        "restarted in play",
        "stored",
        "the store failed",
        "time passed while storing",
    ];
    assert_eq!(reached.into_inner(), BTreeSet::from(dangers));
}
