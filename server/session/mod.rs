//! A session's seats and lifecycle: a state machine with no clock, socket or disk.
//!
//! Every method takes the time. What the outside world must do comes back as [`Effect`]s, and
//! [`Session::deadline`] says when to call [`Session::wake`].

mod commands;
mod opponents;
mod party;
mod play;
mod replay;
mod seating;
mod view;

pub use commands::Answer;
pub use opponents::{Advice, Question};
pub use party::Party;
pub use replay::Replay;

use crate::engine::{Dir, Event, Millis, Phase, Round, Seat, Setup};
use crate::games;
use crate::ids::{Code, Id, PlayerId};
use crate::names::{self, Name};
use crate::people::Person;
use crate::protocol::{ServerMessage, Snapshot};
use std::collections::{BTreeMap, VecDeque};

pub enum Effect {
    /// An encoded message for everyone.
    Broadcast(String),
    /// An encoded diff for everyone, or `whole` for those who asked for no diffs.
    /// If it answers a move, only the `mover` is waiting for it.
    Diff { text: String, whole: Option<Box<Snapshot>>, mover: Option<PlayerId> },
    /// For everyone, each with their own seat.
    Snapshot(Box<Snapshot>),
    /// For those who follow diffs: the last one did not say everything.
    Resync(Box<Snapshot>),
    /// The host removed this player.
    Evict(PlayerId),
    /// Work out the built-in opponents' moves, then call [`Session::advise`].
    Ask(Box<Question>),
    /// Store the round's results, then call [`Session::stored`]. Until then, call nothing that changes the session.
    Finish,
}

pub struct Session {
    pub code: Code,
    party: Party,
    /// Everyone whom it may show.
    people: foldhash::HashMap<PlayerId, Person>,
    setup: Setup,
    round: Round,
    /// The secret of the next round; each one is derived from the last.
    secret: Id,
    seq: u64,
    timers: Timers,
    /// When play last resumed, and the round's clock then.
    resumed: (Millis, Millis),
    /// The round is over, and its results are being stored.
    storing: bool,
    /// What to play once they are.
    next_setup: Option<Box<Setup>>,
    /// In lockstep, each seat's moves for the coming ticks.
    answers: BTreeMap<Seat, VecDeque<Option<Dir>>>,
    /// The built-in opponents are thinking; and the round and tick for which they last answered.
    asking: bool,
    advised: Option<(Id, u64)>,
    /// Digests of the players and the party as everyone last heard of them.
    told: (u64, u64),
    /// Seats have changed in a way that only a snapshot tells, and none has been sent yet.
    reseated: bool,
    effects: VecDeque<Effect>,
    /// Something other than the end of the log has changed.
    changed: bool,
    /// Set by the runtime: how many are watching, and whether anyone wants whole states.
    pub spectators: usize,
    pub whole_states: bool,
}

#[derive(Default)]
struct Timers {
    countdown: Option<Millis>,
    tick: Option<Millis>,
    /// The end of a timed round that does not tick.
    limit: Option<Millis>,
    /// The next beat on which built-in opponents may move, in a game that does not tick.
    beat: Option<Millis>,
    /// A matched session's next countdown.
    next: Option<Millis>,
    /// The first moment at which a dropped player loses their seat or their role.
    grace: Option<Millis>,
    /// When to tell a large audience who has come and gone.
    roster: Option<Millis>,
}

impl Session {
    /// A session with nobody in it yet. `secret` must be random.
    pub fn new(code: Code, party: Party, setup: Setup, secret: Id) -> Session {
        let round = Round::open(setup.game, setup.header(secret)).expect("the setup was checked");
        Session::assemble(code, Party { options: setup.options.clone(), ..party }, setup, round, secret)
    }

    /// Rebuilds a stored session, with everyone dropped.
    pub fn restore(now: Millis, code: Code, party: &str, log: Vec<u8>, secret: Id) -> anyhow::Result<Session> {
        let party: Party = serde_json::from_str(party)?;
        let (round, events) = games::reopen(log)?;
        let round = round.fold(events)?;
        let setup =
            Setup { game: round.kind, mode: round.kind.mode(&round.header.mode)?, options: party.options.clone() };
        let mut session = Session::assemble(code, party, setup, round, secret);
        session.resumed = (now, session.round.clock());
        session.interrupt(now);
        session.effects.retain(|effect| matches!(effect, Effect::Finish));
        Ok(session)
    }

    fn assemble(code: Code, party: Party, setup: Setup, round: Round, secret: Id) -> Session {
        Session {
            code,
            party,
            people: Default::default(),
            setup,
            round,
            secret,
            seq: 0,
            timers: Timers::default(),
            resumed: (0, 0),
            storing: false,
            next_setup: None,
            answers: BTreeMap::new(),
            asking: false,
            advised: None,
            told: Default::default(),
            reseated: false,
            effects: VecDeque::new(),
            changed: true,
            spectators: 0,
            whole_states: false,
        }
    }

    pub fn deadline(&self) -> Option<Millis> {
        let Timers { countdown, tick, limit, beat, next, grace, roster } = self.timers;
        [countdown, tick, limit, beat, next, grace, roster].into_iter().flatten().min().filter(|_| !self.storing)
    }

    /// Does the first thing that is due. Call it again while the deadline has passed.
    pub fn wake(&mut self, now: Millis) {
        let due = |timer: &mut Option<Millis>| timer.take_if(|at| *at <= now);
        if let Some(at) = due(&mut self.timers.tick) {
            self.tick(now, at);
        } else if due(&mut self.timers.limit).is_some() {
            self.end(now);
        } else if due(&mut self.timers.countdown).is_some() {
            self.play(now);
        } else if due(&mut self.timers.beat).is_some() {
            self.beat(now);
        } else if due(&mut self.timers.next).is_some() {
            if self.round.phase() == Phase::Over {
                self.next_round(now, self.setup.clone());
            }
            self.count_down(now);
        } else if due(&mut self.timers.grace).is_some() {
            self.settle(now);
        } else if due(&mut self.timers.roster).is_some() {
            self.tell_changes(now);
        }
    }

    pub fn next_effect(&mut self) -> Option<Effect> {
        // An idle session keeps no buffer.
        self.effects.pop_front().or_else(|| std::mem::take(&mut self.effects).pop_front())
    }

    pub fn is_storing(&self) -> bool {
        self.storing
    }

    /// Everyone has left, and the last results have been announced.
    pub fn is_closed(&self) -> bool {
        self.party.closed && !self.storing
    }

    /// Whether the stored record must be replaced, rather than have the log's new bytes added.
    pub fn take_changed(&mut self) -> bool {
        std::mem::take(&mut self.changed)
    }

    pub fn round(&self) -> &Round {
        &self.round
    }

    /// Everyone whom it may show. After `restore`, `meet` must be given them.
    pub fn player_ids(&self) -> Vec<PlayerId> {
        let members = self.party.members.iter().map(|member| member.player.id);
        let seated = self.round.sitters().iter().map(|sitter| sitter.player.id);
        members.chain(seated).chain(self.party.standings.iter().map(|row| row.id)).collect()
    }

    pub fn meet(&mut self, people: Vec<Person>) {
        let needed: foldhash::HashSet<_> = self.player_ids().into_iter().collect();
        self.people.retain(|id, _| needed.contains(id));
        self.people.extend(people.into_iter().map(|person| (person.id(), person)));
    }

    fn name(&self, id: PlayerId) -> Name {
        self.people.get(&id).map_or_else(|| names::guest(id), Person::name)
    }

    pub fn party(&self) -> &Party {
        &self.party
    }

    /// When the next tick is due.
    pub fn next_tick(&self) -> Option<Millis> {
        self.timers.tick
    }

    fn broadcast<'a>(&mut self, message: impl FnOnce(u64) -> ServerMessage<'a>) {
        self.seq += 1;
        self.effects.push_back(Effect::Broadcast(message(self.seq).encode()));
    }

    /// The time on the round's clock.
    fn clock(&self, now: Millis) -> Millis {
        let flowing = self.round.phase() == Phase::Running && self.round.game().tick_ms().is_none();
        if flowing { self.resumed.1 + now.saturating_sub(self.resumed.0) } else { self.round.clock() }
    }

    /// For events that nobody sees until the caller says so.
    fn record(&mut self, now: Millis, event: &Event) {
        self.round.apply(self.clock(now), event);
    }
}
