//! What a session shows of itself, and telling everyone when that changes.

use super::party::{Member, points};
use super::{Effect, Session};
use crate::engine::{Change, Millis, Phase, Player, Round, Seat};
use crate::ids::PlayerId;
use crate::names::Name;
use crate::protocol::*;
use serde_json::value::RawValue;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

/// A round as a spectator sees it, with no session around it.
pub(super) fn round_snapshot(round: &Round, seq: u64, players: Vec<SeatView>) -> Snapshot {
    Snapshot {
        session: None,
        game: round.kind.name,
        mode: round.header.mode.clone(),
        seat: None,
        seq,
        status: status(round.phase()),
        ranked: round.header.ranked,
        options: RawValue::from_string(round.header.options.clone()).unwrap_or_default(),
        players,
        party: None,
        spectators: 0,
        clocks: round_clocks(round, round.clock()),
        ending: None,
        state: round.game().state(),
    }
}

pub(super) fn round_clocks(round: &Round, clock: Millis) -> Clocks {
    let limit = round.header.limit_ms.filter(|_| round.phase() != Phase::Over);
    Clocks { remaining_ms: limit.map(|limit| limit.saturating_sub(clock)), ..Clocks::default() }
}

/// A round that is over looks as if it were running until `over` is sent.
pub(super) fn status(phase: Phase) -> Status {
    match phase {
        Phase::Waiting => Status::Waiting,
        Phase::Running | Phase::Over => Status::Running,
        Phase::Paused => Status::Paused,
    }
}

pub(super) fn seated(round: &Round, name: impl Fn(PlayerId) -> Name) -> Vec<SeatView> {
    let rows = round.sitters().iter().map(|sitter| {
        let Player { id, bot, opponent } = sitter.player;
        SeatView { seat: sitter.seat, id, name: name(id), connected: !sitter.left, bot, opponent, left: sitter.left }
    });
    rows.collect()
}

pub(super) fn ending(round: &Round, stored: bool) -> Ending {
    let placings = round.placings();
    let results = placings.iter().map(|placing| SeatResult {
        seat: placing.sitter.seat,
        score: placing.outcome.score,
        place: placing.place,
        details: Details(round.kind.details, placing.outcome.details),
        points: (!round.header.solo).then(|| points(placing.place, &placings)),
    });
    Ending { results: results.collect(), stored, replay: stored.then_some(round.header.id) }
}

pub(super) fn digest(view: &impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(view)
}

fn is_news(told: &mut u64, view: &impl Hash) -> bool {
    std::mem::replace(told, digest(view)) != *told
}

impl Session {
    pub fn status(&self) -> Status {
        match self.round.phase() {
            _ if self.timers.countdown.is_some() => Status::Countdown,
            Phase::Over if !self.storing && self.party.finished => Status::Over,
            phase => status(phase),
        }
    }

    pub fn snapshot(&self, now: Millis) -> Snapshot {
        let status = self.status();
        Snapshot {
            session: Some(self.code),
            status,
            party: Some(self.party_view()),
            spectators: self.spectators,
            clocks: self.clocks(now),
            ending: (status == Status::Over).then(|| ending(&self.round, !self.party.unstored)),
            ..round_snapshot(&self.round, self.seq, self.players())
        }
    }

    /// `None` for a private session, and for one with nobody in it.
    pub fn listing(&self) -> Option<Listing> {
        (!self.party.private && self.party.anyone_here()).then(|| Listing {
            session: self.code,
            game: self.round.header.game.clone(),
            mode: self.round.header.mode.clone(),
            status: self.status(),
            players: self.players().into_iter().filter(|player| !player.left).collect(),
            spectators: self.spectators,
            matched: self.party.matched,
            open: !self.party.locked && !self.is_full() && (self.setup.mode.late_entry || !self.round.in_progress()),
        })
    }

    pub(super) fn clocks(&self, now: Millis) -> Clocks {
        let until = |timer: Option<Millis>| timer.map(|at| at.saturating_sub(now));
        let (countdown_ms, next_ms) = (until(self.timers.countdown), until(self.timers.next));
        Clocks { countdown_ms, next_ms, ..round_clocks(&self.round, self.clock(now)) }
    }

    pub(super) fn players(&self) -> Vec<SeatView> {
        let mut players = seated(&self.round, |id| self.name(id));
        self.mark_presence(&mut players);
        players
    }

    /// A finished round no longer changes, so the party has the last word on who is here.
    fn mark_presence(&self, players: &mut [SeatView]) {
        for player in players {
            let member = self.party.member(player.id);
            player.left |= !member.is_some_and(Member::wants_seat);
            player.connected = member.is_some_and(Member::is_connected);
        }
    }

    pub(super) fn party_view(&self) -> PartyView {
        let party = &self.party;
        let unseated = |member: &&Member| {
            !member.away && (!member.play || self.round.sitter_of(member.player.id).is_none_or(|sitter| sitter.left))
        };
        let bench = party.members.iter().filter(unseated);
        PartyView {
            host: party.host,
            solo: self.round.header.solo,
            matched: party.matched,
            private: party.private,
            locked: party.locked,
            podium: party.podium,
            bench: bench.map(|m| Benched { id: m.player.id, name: self.name(m.player.id), play: m.play }).collect(),
            rounds: party.rounds,
            standings: self.standings(),
        }
    }

    pub fn standings(&self) -> Vec<Standing> {
        let rows = self.party.standings.iter().map(|row| {
            let super::party::Standing { id, place, points, wins, bot, opponent } = *row;
            Standing { id, name: self.name(id), place, points, wins, bot, opponent }
        });
        rows.collect()
    }

    pub(super) fn tell_status(&mut self, now: Millis) {
        let (status, clocks) = (self.status(), self.clocks(now));
        self.changed = true;
        self.broadcast(|seq| ServerMessage::Status { seq, status, clocks });
    }

    /// Tells whatever differs from what everyone last heard.
    pub(super) fn tell_changes(&mut self, now: Millis) {
        self.timers.roster = None;
        let (players, party) = (self.players(), self.party_view());
        if is_news(&mut self.told.0, &players) {
            self.broadcast(|seq| ServerMessage::Players { seq, players: &players });
        }
        if !self.storing && is_news(&mut self.told.1, &party) {
            self.broadcast(|seq| ServerMessage::Party { seq, party: &party });
        }
        if std::mem::take(&mut self.reseated) {
            self.effects.push_back(Effect::Snapshot(self.snapshot(now).into()));
        }
    }

    /// Before a diff or a result, which may name a seat that nobody has been told of yet.
    pub(super) fn tell_seats(&mut self, now: Millis) {
        if self.reseated {
            self.tell_changes(now);
        }
    }

    pub(super) fn tell_change(&mut self, now: Millis, change: Change, mover: Option<Seat>) {
        let Change::Diff { json, resync } = change else { return };
        self.seq += 1;
        let mover = mover.and_then(|seat| self.round.sitter(seat)).map(|sitter| sitter.player.id);
        let whole = self.whole_states.then(|| self.snapshot(now).into());
        self.effects.push_back(Effect::Diff { text: ServerMessage::encode_diff(self.seq, &json), whole, mover });
        if resync {
            self.effects.push_back(Effect::Resync(self.snapshot(now).into()));
        }
    }
}
