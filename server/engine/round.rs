//! One round: a game, who sits where, and the log of everything that it accepted.

use super::log::{self, GRAIN_MS, Reader};
use super::{Change, Event, Game, GameKind, Header, MAX_SEATS, Millis, Outcome, Player, Seat};
use crate::config::{MAX_LOG_BYTES, MAX_ROUND_EVENTS};
use crate::error::Error;
use crate::ids::PlayerId;
use std::cmp::Reverse;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    Waiting,
    Running,
    Paused,
    Over,
}

pub struct TakenSeat {
    pub seat: Seat,
    pub player: Player,
    pub left: bool,
    /// Left with no result.
    pub forfeit: bool,
}

pub struct Placing<'a> {
    pub sitter: &'a TakenSeat,
    pub outcome: Outcome,
    pub place: usize,
}

pub struct Round {
    pub kind: &'static GameKind,
    pub header: Header,
    game: Box<dyn Game>,
    /// In order of seat.
    sitters: Vec<TakenSeat>,
    phase: Phase,
    log: Vec<u8>,
    events: u32,
    ticks: u64,
    /// The time of the last event. In a game that ticks, ticks alone move it, so that a seed repeats exactly.
    clock: Millis,
}

impl Round {
    pub fn open(kind: &'static GameKind, header: Header) -> Result<Round, Error> {
        let (game, log) = ((kind.open)(&header)?, log::begin(&header));
        Ok(Round { kind, header, game, sitters: Vec::new(), phase: Phase::Waiting, log, events: 0, ticks: 0, clock: 0 })
    }

    /// Plays the rest of a log through the live rules.
    pub fn fold(mut self, mut reader: Reader) -> anyhow::Result<Round> {
        while let Some((at, event)) = reader.next_event()? {
            self.apply(at, &event);
        }
        Ok(self)
    }

    /// The only way in which a round changes. An event that changes nothing is not logged.
    pub fn apply(&mut self, at: Millis, event: &Event) -> Change {
        let pace = self.game.tick_ms();
        let change = self.play(event);
        if matches!(change, Change::Ignored | Change::Blocked) {
            return change;
        }
        let clock = match (pace, event) {
            (Some(tick_ms), Event::Tick) => self.clock + tick_ms,
            (Some(_), _) => self.clock,
            (None, _) => (at / GRAIN_MS * GRAIN_MS).max(self.clock),
        };
        log::append(&mut self.log, if pace.is_some() { 0 } else { (clock - self.clock) / GRAIN_MS }, event);
        self.clock = clock;
        self.events += 1;
        let out_of_time = self.header.limit_ms.is_some_and(|limit| clock >= limit);
        let out_of_room = self.events >= MAX_ROUND_EVENTS || self.log.len() >= MAX_LOG_BYTES;
        if self.phase != Phase::Waiting && (out_of_time || out_of_room || self.game.is_over()) {
            self.phase = Phase::Over;
        }
        change
    }

    fn play(&mut self, event: &Event) -> Change {
        match (self.phase, event) {
            (Phase::Over, _) => return Change::Ignored,
            (phase, &Event::Move { seat, dir, hold }) => {
                // A game that ticks may take a turn ahead of time, during a countdown.
                let open = phase == Phase::Running || self.game.tick_ms().is_some();
                let seated = self.sitter(seat).is_some_and(|sitter| !sitter.left);
                return if open && seated { self.game.input(seat, dir, hold) } else { Change::Ignored };
            }
            (Phase::Running, Event::Tick) if self.game.tick_ms().is_some() => {
                self.ticks += 1;
                return self.game.tick();
            }
            (_, Event::Seat(seat, player)) if usize::from(*seat) < self.seat_count() => self.seat(*seat, player),
            (_, &Event::Vacate { seat, forfeit }) => {
                let Some(sitter) = self.sitters.iter_mut().find(|sitter| sitter.seat == seat) else {
                    return Change::Ignored;
                };
                (sitter.left, sitter.forfeit) = (true, forfeit);
                self.game.vacate(seat);
            }
            (Phase::Waiting | Phase::Paused, Event::Play) => self.phase = Phase::Running,
            (Phase::Running, Event::Pause) => self.phase = Phase::Paused,
            (_, Event::End) => self.phase = Phase::Over,
            _ => return Change::Ignored,
        }
        Change::Unseen
    }

    fn seat_count(&self) -> usize {
        if self.header.solo { 1 } else { MAX_SEATS }
    }

    fn seat(&mut self, seat: Seat, player: &Player) {
        let new = TakenSeat { seat, player: *player, left: false, forfeit: false };
        match self.sitters.binary_search_by_key(&seat, |sitter| sitter.seat) {
            Ok(index) => {
                let old = std::mem::replace(&mut self.sitters[index], new);
                let returning = old.player.id == player.id;
                if old.left || !returning {
                    self.game.seat(seat, returning);
                }
            }
            Err(index) => {
                self.sitters.reserve_exact(1);
                self.sitters.insert(index, new);
                self.game.seat(seat, false);
            }
        }
    }

    /// The results so far, best first.
    pub fn placings(&self) -> Vec<Placing<'_>> {
        let counted = self.sitters.iter().filter(|sitter| !sitter.forfeit);
        let mut placings: Vec<_> =
            counted.map(|sitter| Placing { sitter, outcome: self.game.outcome(sitter.seat), place: 1 }).collect();
        placings.sort_by_key(|placing| Reverse(placing.outcome.ranking));
        for index in 1..placings.len() {
            let tied = placings[index].outcome.ranking == placings[index - 1].outcome.ranking;
            placings[index].place = if tied { placings[index - 1].place } else { index + 1 };
        }
        placings
    }

    pub fn sitter(&self, seat: Seat) -> Option<&TakenSeat> {
        self.sitters.binary_search_by_key(&seat, |sitter| sitter.seat).ok().map(|index| &self.sitters[index])
    }

    /// Where `player` sits, or sat earlier in this round.
    pub fn sitter_of(&self, player: PlayerId) -> Option<&TakenSeat> {
        self.sitters.iter().find(|sitter| sitter.player.id == player)
    }

    pub fn sitters(&self) -> &[TakenSeat] {
        &self.sitters
    }

    pub fn game(&self) -> &dyn Game {
        &*self.game
    }

    pub fn phase(&self) -> Phase {
        self.phase
    }

    pub fn in_progress(&self) -> bool {
        matches!(self.phase, Phase::Running | Phase::Paused)
    }

    /// Whether anything happens while the players do nothing.
    pub fn has_clock(&self) -> bool {
        self.game.tick_ms().map_or(self.header.limit_ms.is_some(), |_| !self.header.lockstep)
    }

    pub fn clock(&self) -> Millis {
        self.clock
    }

    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    pub fn log(&self) -> &[u8] {
        &self.log
    }
}
