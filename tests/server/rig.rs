//! A session under a fake clock, with a spectator who sees all that it says.

use crate::support::*;
use gridcade::engine::{Millis, Setup};
use gridcade::error::{Error, ErrorCode};
use gridcade::games::{self, GAMES};
use gridcade::ids::{Code, Id};
use gridcade::people::Person;
use gridcade::protocol::ClientMessage;
use gridcade::session::{Advice, Effect, Question, Replay, Roster, Session, Step, StoredSession};
use proptest::test_runner::{Config, RngSeed};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2048), failure_persistence: None, ..Config::default() }
}

/// But for the daily challenge, which takes no options and needs a store's secret.
pub fn every_mode() -> Vec<(&'static str, &'static str)> {
    let modes = GAMES.iter().flat_map(|game| game.modes.iter().map(|mode| (game.name, mode.name)));
    modes.filter(|&(_, mode)| mode != "daily").collect()
}

pub fn setup(game: &str, mode: &str, options: Value) -> Result<Setup, Error> {
    let game = games::find(game)?;
    Setup::new(game, game.mode(mode)?, options.as_object().unwrap())
}

pub fn id(player: u8) -> Id {
    Id([player + 1; 12])
}

/// The messages of a log's replay.
pub fn replay(log: &[u8]) -> Vec<Value> {
    let mut replay = Replay::open(log.to_vec()).unwrap();
    replay.show(replay.players().into_iter().map(Person::guest).collect());
    let texts = std::iter::from_fn(|| replay.step().unwrap()).flatten();
    texts.map(|text| serde_json::from_str(&text).unwrap()).collect()
}

pub fn think(mut question: Question) -> Advice {
    while !question.is_answered() {
        question.think_for_one();
    }
    question.into_advice()
}

pub struct Rig {
    pub session: Session,
    pub now: Millis,
    pub mirror: Mirror,
    pub heard: Vec<Value>,
    /// The log of each round that has finished.
    pub finished: Vec<Vec<u8>>,
    /// By number, each named `P` and that number at first.
    pub people: Vec<Person>,
    /// The store and the opponents answer only when the test says so, and not at once.
    pub slow: bool,
    /// The opponents' questions that have had no answer, the oldest first.
    pub questions: Vec<Question>,
    /// The document as the session last asked for it to be saved.
    pub saved: String,
    restarts: u8,
}

impl Rig {
    /// Players `0..players` are in it, and 0 is the host.
    pub fn new(game: &str, mode: &str, options: Value, players: u8) -> Rig {
        Rig::open(Roster::hosted_by(id(0), false), setup(game, mode, options).unwrap(), players)
    }

    pub fn open(roster: Roster, setup: Setup, players: u8) -> Rig {
        let mut rig = Rig {
            session: Session::new(Code::random(), roster, setup, Id([42; 12])),
            now: 1000,
            mirror: Mirror::default(),
            heard: Vec::new(),
            finished: Vec::new(),
            people: (0..200).map(|player| Person::named(id(player), format!("P{player}"))).collect(),
            slow: false,
            questions: Vec::new(),
            saved: String::new(),
            restarts: 0,
        };
        rig.mirror.apply(&rig.snapshot());
        for player in 0..players {
            rig.join(player).unwrap();
        }
        rig.mirror.apply(&rig.snapshot());
        rig
    }

    /// Replaces the session with what a new process would find after a crash. Everyone has dropped.
    pub fn restart(&mut self) {
        let stored = StoredSession::read(&self.saved, self.session.round().log().to_vec()).unwrap();
        let asked_for = stored.people();
        let people: Vec<_> = self.people.iter().filter(|person| asked_for.contains(&person.id())).cloned().collect();
        self.restarts += 1;
        self.now = 5;
        let secret = Id::derive(&[self.restarts]);
        self.session = Session::restore(self.now, self.session.code(), stored, &people, secret).unwrap();
        self.questions.clear();
        self.carry_out_effects(|_, _| {});
        self.mirror.apply(&self.snapshot());
    }

    pub fn snapshot(&self) -> Value {
        serde_json::from_str(&self.session.snapshot(self.now).text_for(None)).unwrap()
    }

    pub fn status(&self) -> &'static str {
        self.session.status().word()
    }

    pub fn all(&self, kind: &str) -> Vec<&Value> {
        self.heard.iter().filter(|message| message["type"] == kind).collect()
    }

    pub fn join(&mut self, player: u8) -> Result<(), ErrorCode> {
        self.session.admits(id(player)).map_err(|error| error.code)?;
        let person = self.people[usize::from(player)].clone();
        self.step(|step| step.join(person, false, true));
        Ok(())
    }

    pub fn drop(&mut self, player: u8) {
        self.step(|step| step.disconnect(id(player)));
    }

    pub fn leave(&mut self, player: u8) {
        self.step(|step| step.leave(id(player)));
    }

    pub fn watchers(&mut self, spectators: usize) {
        self.step(|step| step.count_audience(spectators, false));
    }

    /// A message, or just its type.
    pub fn attempt(&mut self, player: u8, message: impl Into<Value>) -> Result<(), ErrorCode> {
        let message = message.into();
        let message = if message.is_string() { json!({"type": message}) } else { message };
        let message = ClientMessage::parse(&message.to_string()).unwrap();
        self.step(|step| step.command(id(player), message)).map(drop).map_err(|error| error.code)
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
            self.step(|step| step.wake());
        }
        self.now = end;
    }

    pub fn is_storing(&self) -> bool {
        !self.session.is_closed() && !self.session.is_open()
    }

    /// The store's answer, for a slow rig.
    pub fn stored(&mut self, stored: bool) {
        self.session.announce_results(self.now, stored);
        self.listen();
    }

    #[track_caller]
    pub fn step<T>(&mut self, take: impl FnOnce(Step) -> T) -> T {
        let result = take(self.session.step(self.now).expect("the session is storing, or closed"));
        self.listen();
        result
    }

    fn listen(&mut self) {
        self.carry_out_effects(|rig, text| {
            rig.heard.push(serde_json::from_str(text).unwrap());
            rig.mirror.apply(rig.heard.last().unwrap());
        });
    }

    fn carry_out_effects(&mut self, hear: impl Fn(&mut Rig, &str)) {
        loop {
            match self.session.next_effect() {
                Some(Effect::Message(text) | Effect::Diff { text, .. } | Effect::Tally(text) | Effect::Beat(text)) => {
                    hear(self, &text)
                }
                Some(Effect::Snapshot(state) | Effect::Resync(state)) => hear(self, &state.text_for(None)),
                Some(Effect::Blocked(_) | Effect::Remove(_) | Effect::Regroup(_) | Effect::PlacesInLine(_)) => {}
                Some(Effect::Ask(question)) => self.questions.push(*question),
                Some(Effect::StoreResults) => self.finished.push(self.session.round().log().to_vec()),
                None if self.slow => break,
                None if self.is_storing() => self.session.announce_results(self.now, true),
                None => match (self.questions.pop(), self.session.step(self.now)) {
                    (Some(question), Some(step)) => step.advise(think(question)),
                    _ => break,
                },
            }
        }
        if self.session.take_changes().document {
            self.saved = self.session.document();
        }
    }
}
