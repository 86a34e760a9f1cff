//! A session under a fake clock, with a spectator who sees all that it says.

use crate::support::*;
use gridcade::engine::{Millis, Player, Setup};
use gridcade::error::{Error, ErrorCode};
use gridcade::games::{self, GAMES};
use gridcade::ids::{Code, Id};
use gridcade::people::Person;
use gridcade::protocol::{ClientMessage, ServerMessage};
use gridcade::session::{Effect, Party, Session};
use proptest::test_runner::{Config, RngSeed};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2048), failure_persistence: None, ..Config::default() }
}

pub fn every_mode() -> Vec<(&'static str, &'static str)> {
    GAMES.iter().flat_map(|game| game.modes.iter().map(|mode| (game.name, mode.name))).collect()
}

pub fn setup(game: &str, mode: &str, options: Value) -> Result<Setup, Error> {
    let game = games::find(game)?;
    Setup::new(game, game.mode(mode)?, options.as_object().unwrap())
}

pub fn id(player: u8) -> Id {
    Id([player + 1; 12])
}

pub struct Rig {
    pub session: Session,
    pub now: Millis,
    pub mirror: Mirror,
    pub heard: Vec<Value>,
    /// The log of each round that has finished.
    pub finished: Vec<Vec<u8>>,
}

impl Rig {
    /// Players `0..players` are in it, and 0 is the host.
    pub fn new(game: &str, mode: &str, options: Value, players: u8) -> Rig {
        Rig::open(Party::hosted_by(id(0), false), setup(game, mode, options).unwrap(), players)
    }

    pub fn open(party: Party, setup: Setup, players: u8) -> Rig {
        let mut rig = Rig::around(Session::new(Code::random(), party, setup, Id([42; 12])), 1000);
        (0..players).for_each(|player| rig.join(player).unwrap());
        rig.mirror.apply(&rig.snapshot());
        rig
    }

    fn around(session: Session, now: Millis) -> Rig {
        let mut rig = Rig { session, now, mirror: Mirror::default(), heard: Vec::new(), finished: Vec::new() };
        rig.mirror.apply(&rig.snapshot());
        rig
    }

    /// The session as a new process would find it.
    pub fn restarted(&self) -> Rig {
        let (party, log) = (serde_json::to_string(self.session.party()).unwrap(), self.session.round().log().to_vec());
        let mut session = Session::restore(5, self.session.code, &party, log, Id([43; 12])).unwrap();
        session.meet((0..64).map(|player| Person::named(id(player), format!("P{player}"))).collect());
        Rig::around(session, 5)
    }

    pub fn snapshot(&self) -> Value {
        serde_json::from_str(&ServerMessage::Snapshot(&self.session.snapshot(self.now)).encode()).unwrap()
    }

    pub fn status(&self) -> &'static str {
        self.session.status().word()
    }

    pub fn all(&self, kind: &str) -> Vec<&Value> {
        self.heard.iter().filter(|message| message["type"] == kind).collect()
    }

    pub fn join(&mut self, player: u8) -> Result<(), ErrorCode> {
        self.session.admits(id(player)).map_err(|error| error.code)?;
        let person = Person::named(id(player), format!("P{player}"));
        let player = Player { id: id(player), bot: false, opponent: None };
        self.act(|session, now| session.join(now, player, person, true));
        Ok(())
    }

    pub fn drop(&mut self, player: u8) {
        self.act(|session, now| session.disconnect(now, id(player)));
    }

    pub fn leave(&mut self, player: u8) {
        self.act(|session, now| session.leave(now, id(player)));
    }

    /// A message, or just its type.
    pub fn attempt(&mut self, player: u8, message: impl Into<Value>) -> Result<(), ErrorCode> {
        let message = message.into();
        let message = if message.is_string() { json!({"type": message}) } else { message };
        let message = ClientMessage::parse(&message.to_string()).unwrap();
        self.act(|session, now| session.command(now, Some(id(player)), message)).map(drop).map_err(|error| error.code)
    }

    #[track_caller]
    pub fn send(&mut self, player: u8, message: impl Into<Value>) {
        self.attempt(player, message).unwrap();
    }

    #[track_caller]
    pub fn steer(&mut self, player: u8, dir: &str) {
        self.send(player, json!({"type": "move", "dir": dir}));
    }

    /// Starts the round, and waits out any countdown.
    pub fn start(&mut self) {
        self.send(0, "start");
        if self.status() == "countdown" {
            self.pass(3000);
        }
    }

    /// Jumps from deadline to deadline.
    pub fn pass(&mut self, time: Millis) {
        let end = self.now + time;
        while let Some(at) = self.session.deadline().filter(|&at| at <= end) {
            self.now = self.now.max(at);
            self.act(Session::wake);
        }
        self.now = end;
    }

    pub fn act<T>(&mut self, action: impl FnOnce(&mut Session, Millis) -> T) -> T {
        let result = action(&mut self.session, self.now);
        while let Some(effect) = self.session.next_effect() {
            let text = match effect {
                Effect::Broadcast(text) | Effect::Diff { text, .. } => text,
                Effect::Snapshot(state) | Effect::Resync(state) => ServerMessage::Snapshot(&state).encode(),
                Effect::Evict(_) => continue,
                Effect::Ask(question) => {
                    self.session.advise(self.now, question.think());
                    continue;
                }
                Effect::Finish => {
                    self.finished.push(self.session.round().log().to_vec());
                    self.session.stored(self.now, true);
                    continue;
                }
            };
            self.heard.push(serde_json::from_str(&text).unwrap());
            self.mirror.apply(self.heard.last().unwrap());
        }
        result
    }
}
