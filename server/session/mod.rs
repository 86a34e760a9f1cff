//! A session: a state machine with no clock, socket or disk.
//!
//! It is three parts that each own their state: the [`Roster`], the pacing and the lifecycle. Events reach them through
//! a [`Step`]. What the world outside must do comes back as [`Effect`]s, and [`Session::deadline`] says when the next
//! step is due even if nothing happens.

mod announcer;
mod ballots;
mod commands;
mod daily;
mod document;
mod entrants;
mod flow;
mod hosting;
mod lifecycle;
mod line;
mod member;
mod naming;
mod opponents;
mod overview;
mod pacing;
mod rating;
mod replay;
mod roster;
mod rotation;
mod seating;
mod secrets;
mod series;
mod standings;
mod step;
mod telling;
mod timers;
mod view;

pub use announcer::Effect;
pub use document::StoredSession;
pub use opponents::{Advice, Question};
pub use replay::Replay;
pub use roster::{Group, Roster};
pub use step::{Answer, Step};

use crate::access::Access;
use crate::engine::{Millis, Phase, Round, Setup};
use crate::error::Error;
use crate::ids::{Code, Id, PartyId, PlayerId};
use crate::people::Person;
use crate::protocol::{self, Clocks, HeadCount, Listing, PartyView, SharedSnapshot, Snapshot, Status};
use announcer::Announcer;
use document::Document;
use lifecycle::Lifecycle;
use opponents::Thinking;
use pacing::Pacing;
use secrets::Secrets;
use series::Series;
use standings::Standings;
use timers::{Timer, Timers};

pub struct Session {
    code: Code,
    /// Ties this session's stored rounds together. Unlike the code, it opens nothing.
    party_id: PartyId,
    roster: Roster,
    pacing: Pacing,
    lifecycle: Lifecycle,
    /// What the round was opened from, and the next one will be unless the host says otherwise.
    setup: Setup,
    round: Round,
    standings: Standings,
    /// It stays after its last round, until another round is opened.
    series: Option<Box<Series>>,
    thinking: Thinking,
    timers: Timers,
    /// When anything last moved.
    played_at: Millis,
    secrets: Secrets,
    announcer: Announcer,
    changes: Changes,
}

/// What has changed since [`Session::take_changes`] was last called, other than the log.
#[derive(Default)]
pub struct Changes {
    pub document: bool,
    pub listing: bool,
}

impl Session {
    /// A session with nobody in it yet. `secret` must be random.
    pub fn new(code: Code, mut roster: Roster, setup: Setup, secret: Id) -> Session {
        let mut secrets = Secrets::new(secret);
        let party_id = secrets.draw();
        let round = open_round(&setup, party_id, &roster, &mut secrets);
        roster.regroup(setup.mode, round.header.teams(), &[]);
        Session::in_lobby(code, party_id, roster, setup, round, secrets)
    }

    /// Takes up a stored session, with everyone dropped. `people` are those that it asked for.
    pub fn restore(
        now: Millis,
        code: Code,
        stored: StoredSession,
        people: &[Person],
        secret: Id,
    ) -> anyhow::Result<Session> {
        let roster = stored.roster(people);
        let standings = stored.standings();
        let lifecycle = stored.lifecycle();
        let StoredSession { document, mut round } = stored;
        if round.phase() == Phase::Over {
            round.disqualify(&roster.removed);
        }
        let mode = round.kind.mode(&round.header.mode)?;
        let rematch = round.header.original.is_some().then(|| round.header.clone().into());
        let judges_pace = round.header.judges_pace;
        let daily = round.header.daily.clone();
        let setup = Setup { game: round.kind, mode, options: document.options, judges_pace, rematch, daily };
        let mut secrets = Secrets::new(secret);
        let party_id = document.party_id.unwrap_or_else(|| secrets.draw());
        let series = document.series;
        let mut session = Session {
            standings,
            series,
            lifecycle,
            ..Session::in_lobby(code, party_id, roster, setup, round, secrets)
        };
        session.changes = Changes::default();
        session.take_up(now);
        Ok(session)
    }

    fn in_lobby(
        code: Code,
        party_id: PartyId,
        roster: Roster,
        setup: Setup,
        round: Round,
        secrets: Secrets,
    ) -> Session {
        Session {
            code,
            party_id,
            roster,
            pacing: Pacing::of(&round),
            lifecycle: Lifecycle::Lobby,
            setup,
            round,
            standings: Standings::default(),
            series: None,
            thinking: Thinking::Idle,
            timers: Timers::new(),
            played_at: 0,
            secrets,
            announcer: Announcer::default(),
            changes: Changes { document: true, listing: true },
        }
    }

    /// The only way to make something happen. There is none while results are being stored, or after the end.
    pub fn step(&mut self, now: Millis) -> Option<Step<'_>> {
        self.is_open().then(|| Step::new(self, now))
    }

    /// Whether a step can be taken.
    pub fn is_open(&self) -> bool {
        !matches!(self.lifecycle, Lifecycle::Storing(_) | Lifecycle::Closed)
    }

    /// It has one player, and nothing happens in its game but their moves.
    pub fn only_answers_moves(&self) -> bool {
        self.round.header.solo && !matches!(self.pacing, Pacing::Ticking)
    }

    /// When to call [`Step::wake`].
    pub fn deadline(&self) -> Option<Millis> {
        self.timers.earliest().filter(|_| !self.lifecycle.is_storing())
    }

    pub fn next_tick(&self) -> Option<Millis> {
        self.timers.get(Timer::Tick)
    }

    pub fn next_effect(&mut self) -> Option<Effect> {
        self.announcer.pop()
    }

    pub fn take_changes(&mut self) -> Changes {
        std::mem::take(&mut self.changes)
    }

    pub fn code(&self) -> Code {
        self.code
    }

    pub fn party_id(&self) -> PartyId {
        self.party_id
    }

    pub fn round(&self) -> &Round {
        &self.round
    }

    pub fn roster(&self) -> &Roster {
        &self.roster
    }

    pub fn status(&self) -> Status {
        self.lifecycle.status()
    }

    /// Everyone has left, and the last results have been announced.
    pub fn is_closed(&self) -> bool {
        matches!(self.lifecycle, Lifecycle::Closed)
    }

    /// Whether this player may join.
    pub fn admits(&self, id: PlayerId) -> Result<(), Error> {
        self.access_on_its_day(Some(id)).expect_unsealed()?;
        self.roster.admits(id, self.setup.mode)
    }

    /// What to store beside the round's log.
    pub fn document(&self) -> String {
        serde_json::to_string(&Document::of(self)).expect("a document is plain data")
    }

    pub fn standings(&self) -> protocol::Standings {
        let rows = self.standings.with_places().map(|(total, place)| view::rated_standing(total, place, &self.roster));
        protocol::Standings { rounds: self.standings.rounds, series: self.series_progress(), standings: rows.collect() }
    }

    pub fn snapshot(&self, now: Millis) -> SharedSnapshot {
        let ending = match self.lifecycle {
            Lifecycle::Over { stored } => Some(view::ending(&self.round, stored)),
            _ => None,
        };
        let players = view::players(&self.round, &self.roster);
        SharedSnapshot::new(&Snapshot {
            session: Some(self.code),
            party: Some(self.party_view()),
            heads: self.head_count(),
            clocks: self.clocks(now),
            ending,
            ..view::round_snapshot(&self.round, self.announcer.seq, self.status(), players)
        })
    }

    /// `None` for a private session or a daily challenge, and for one with nobody in it.
    pub fn listing(&self) -> Option<Listing> {
        if self.access_on_its_day(None) != Access::Open || !self.roster.is_anyone_here() {
            return None;
        }
        let mut players = view::players(&self.round, &self.roster);
        players.retain(|player| !player.left);
        let seats_newcomers = !self.roster.door.locked && (self.setup.mode.late_entry || !self.round.in_progress());
        let free_seats = if seats_newcomers { self.roster.room(self.setup.mode.max_seats) } else { 0 };
        let active = self.timers.is_set(Timer::Lull) || self.status() == Status::Countdown;
        Some(Listing {
            session: self.code,
            game: self.round.header.game.clone(),
            mode: self.round.header.mode.clone(),
            status: self.status(),
            players,
            spectators: self.announcer.spectators,
            unseated: self.roster.line().connected(),
            matched: self.roster.is_matched(),
            open: free_seats > 0,
            free_seats,
            active,
            close: active && view::is_close(&self.round),
        })
    }

    fn party_view(&self) -> PartyView {
        view::party(&self.round, &self.roster, &self.standings, self.series_progress())
    }

    fn head_count(&self) -> HeadCount {
        let line = self.roster.line();
        HeadCount { spectators: self.announcer.spectators, waiting: line.waiting(), teams: line.team_sizes().to_vec() }
    }

    fn clocks(&self, now: Millis) -> Clocks {
        Clocks {
            countdown_ms: self.timers.time_left(Timer::Countdown, now),
            beat_left_ms: self.round.header.voting.and(self.timers.time_left(Timer::Tick, now)),
            next_ms: self.timers.time_left(Timer::NextRound, now),
            ..view::round_clocks(&self.round, self.pacing.clock(now, &self.round))
        }
    }
}

fn open_round(setup: &Setup, party_id: PartyId, roster: &Roster, secrets: &mut Secrets) -> Round {
    let mut header = setup.header(secrets.draw());
    header.party = (!header.solo).then_some(party_id);
    header.private = roster.door.private;
    Round::open(setup.game, header).expect("the setup was checked")
}
