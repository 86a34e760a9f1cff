//! One round: a game, who sits where, and the log of everything that it accepted.

use super::log::{self, GRAIN_MS, Reader};
use super::ranking::Ladder;
use super::{
    Change, Event, Game, GameKind, Header, MAX_SEATS, Millis, MoveRate, Outcome, Player, Referee, Seat, SeatPlace,
};
use crate::config::{MAX_LOG_BYTES, MAX_ROUND_EVENTS};
use crate::error::Error;
use crate::ids::PlayerId;
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    Waiting,
    Running,
    Paused,
    Over,
}

#[derive(Clone, Copy)]
pub struct TakenSeat {
    pub seat: Seat,
    pub player: Player,
    pub left: bool,
    /// The player gets no result and no place.
    pub forfeit: bool,
    /// The same on every screen, but only since the round ended, so its stored scores do not know of it.
    pub disqualified: bool,
    /// The time on the round's clock when the player first sat down.
    pub since: Millis,
    pub move_rate: MoveRate,
    /// How many ticks of lockstep went by without its move.
    pub missed: u32,
}

impl TakenSeat {
    fn has_place(&self) -> bool {
        !self.forfeit && !self.disqualified
    }
}

/// One line of a round's results.
pub struct Placing {
    pub seat: Seat,
    pub player: Player,
    pub outcome: Outcome,
    pub place: usize,
    /// As in [`TakenSeat`].
    pub missed: u32,
}

impl Placing {
    /// A first place is a win only if it beats someone.
    pub fn is_win(&self, all: &[Placing]) -> bool {
        self.place == 1 && all.iter().any(|other| other.place > 1)
    }
}

pub struct Round {
    pub kind: &'static GameKind,
    pub header: Header,
    pub referee: Referee,
    game: Box<dyn Game>,
    /// In order of seat.
    seats: SmallVec<TakenSeat, 1>,
    /// The places after the last diff. It is emptied when the seats change, so the next diff tells all.
    ladder: Ladder,
    phase: Phase,
    log: Vec<u8>,
    events: u32,
    ticks: u64,
    /// The time of the last event. In a game that ticks, ticks alone move it, so that a seed repeats exactly.
    clock: Millis,
}

impl Round {
    pub fn open(kind: &'static GameKind, header: Header) -> Result<Round, Error> {
        Ok(Round {
            kind,
            game: (kind.open)(&header)?,
            log: log::begin(&header),
            header,
            referee: Referee::default(),
            seats: SmallVec::new(),
            ladder: Ladder::default(),
            phase: Phase::Waiting,
            events: 0,
            ticks: 0,
            clock: 0,
        })
    }

    /// Plays the rest of a log through the live rules.
    pub fn rebuild(&mut self, mut events: Reader) -> anyhow::Result<()> {
        while let Some((at, event)) = events.next_event()? {
            self.apply(at, &event);
        }
        Ok(())
    }

    /// The only way in which a game changes. An event that changes nothing is not logged.
    pub fn apply(&mut self, at: Millis, event: &Event) -> Change {
        let tick_ms = self.game.tick_ms();
        let mut change = self.play(event);
        match &mut change {
            Change::Ignored | Change::Blocked => return change,
            Change::Diff { places, .. } if !self.header.solo => *places = self.changed_places(),
            Change::Diff { .. } | Change::Unseen => {}
        }
        match tick_ms {
            Some(tick_ms) => {
                self.clock += if *event == Event::Tick { tick_ms } else { 0 };
                log::append(&mut self.log, 0, event);
            }
            None => {
                let grains = at.saturating_sub(self.clock) / GRAIN_MS;
                self.clock += grains * GRAIN_MS;
                log::append(&mut self.log, grains, event);
            }
        }
        self.events += 1;
        self.tell_referee(event);
        let out_of_room = self.events >= MAX_ROUND_EVENTS || self.log.len() >= MAX_LOG_BYTES;
        if self.phase != Phase::Waiting && (self.is_out_of_time() || out_of_room || self.game.is_over()) {
            self.phase = Phase::Over;
        }
        change
    }

    fn tell_referee(&mut self, event: &Event) {
        match *event {
            Event::Move { seat, .. } => {
                if let Ok(index) = self.index_of(seat) {
                    self.seats[index].move_rate.count_move(self.clock);
                }
            }
            Event::Pause | Event::Slowed => self.referee.count_pause(self.clock),
            Event::MadePrivate => self.referee.note_made_private(),
            _ => {}
        }
    }

    fn play(&mut self, event: &Event) -> Change {
        match (self.phase, event) {
            (Phase::Over, _) => return Change::Ignored,
            (phase, &Event::Move { seat, dir, hold }) => {
                // A game that ticks may take a turn ahead of time, during a countdown.
                let is_open = phase == Phase::Running || self.game.tick_ms().is_some();
                let is_seated = self.seat(seat).is_some_and(|taken| !taken.left);
                return if is_open && is_seated { self.game.input(seat, dir, hold) } else { Change::Ignored };
            }
            (Phase::Running, Event::Tick) if self.game.tick_ms().is_some() => {
                self.ticks += 1;
                return self.game.tick();
            }
            (_, &Event::Seat(seat, player)) if usize::from(seat) < self.seat_count() => self.sit(seat, player),
            (_, &Event::Vacate { seat, forfeit }) => {
                let Ok(index) = self.index_of(seat) else { return Change::Ignored };
                self.seats[index].left = true;
                self.seats[index].forfeit = forfeit;
                self.ladder = Ladder::default();
                self.game.vacate(seat);
            }
            (Phase::Running, &Event::Missed(seat)) => {
                let Ok(index) = self.index_of(seat) else { return Change::Ignored };
                self.seats[index].missed += 1;
            }
            (Phase::Waiting | Phase::Paused, Event::Play) => self.phase = Phase::Running,
            (Phase::Running, Event::Pause | Event::Restart) => self.phase = Phase::Paused,
            // A pause in the countdown after a pause counts too, because the board was in view meanwhile.
            (Phase::Paused, Event::Pause) | (_, Event::Slowed | Event::MadePrivate) => {}
            (_, Event::End) => self.phase = Phase::Over,
            _ => return Change::Ignored,
        }
        Change::Unseen
    }

    fn seat_count(&self) -> usize {
        if self.header.solo { 1 } else { MAX_SEATS }
    }

    fn index_of(&self, seat: Seat) -> Result<usize, usize> {
        self.seats.binary_search_by_key(&seat, |taken| taken.seat)
    }

    fn sit(&mut self, seat: Seat, player: Player) {
        let since = self.clock;
        let newcomer = TakenSeat {
            seat,
            player,
            left: false,
            forfeit: false,
            disqualified: false,
            since,
            move_rate: MoveRate::starting_at(since),
            missed: 0,
        };
        self.ladder = Ladder::default();
        match self.index_of(seat) {
            Ok(index) => {
                let before = self.seats[index];
                let returning = before.player.id == player.id;
                self.seats[index] = if returning {
                    TakenSeat { since: before.since, move_rate: before.move_rate, missed: before.missed, ..newcomer }
                } else {
                    newcomer
                };
                if before.left || !returning {
                    self.game.seat(seat, returning);
                }
            }
            Err(index) => {
                self.seats.insert(index, newcomer);
                self.game.seat(seat, false);
            }
        }
    }

    /// Takes players out of the places and the results. It is not logged, so it can be done after the end.
    pub fn disqualify(&mut self, players: &[PlayerId]) {
        for taken in &mut self.seats {
            taken.disqualified |= players.contains(&taken.player.id);
        }
        self.ladder = Ladder::default();
    }

    /// Where each seat stands, the best first. A solo round has no places.
    pub fn places(&self) -> Vec<SeatPlace> {
        if self.header.solo { Vec::new() } else { self.rank() }
    }

    fn rank(&self) -> Vec<SeatPlace> {
        self.rank_those(TakenSeat::has_place)
    }

    pub(super) fn rank_those(&self, counts: impl Fn(&TakenSeat) -> bool) -> Vec<SeatPlace> {
        self.ladder_of(counts).rank(|seat| self.game.ranking(seat))
    }

    fn ladder_of(&self, counts: impl Fn(&TakenSeat) -> bool) -> Ladder {
        Ladder::of(self.seats.iter().filter(|taken| counts(taken)).map(|taken| taken.seat))
    }

    /// The places that differ from those after the last diff.
    fn changed_places(&mut self) -> Vec<SeatPlace> {
        if self.ladder.is_empty() {
            self.ladder = self.ladder_of(TakenSeat::has_place);
        }
        self.ladder.rank(|seat| self.game.ranking(seat))
    }

    /// The results so far, the best first.
    pub fn placings(&self) -> Vec<Placing> {
        let placings = self.rank().into_iter().filter_map(|(seat, place)| {
            let &TakenSeat { player, missed, .. } = self.seat(seat)?;
            Some(Placing { seat, player, outcome: self.game.outcome(seat), place: place.into(), missed })
        });
        placings.collect()
    }

    pub fn seat(&self, seat: Seat) -> Option<&TakenSeat> {
        self.index_of(seat).ok().map(|index| &self.seats[index])
    }

    /// Where `player` sits, or sat earlier in this round.
    pub fn seat_of(&self, player: PlayerId) -> Option<&TakenSeat> {
        self.seats.iter().find(|taken| taken.player.id == player)
    }

    pub fn seats(&self) -> &[TakenSeat] {
        &self.seats
    }

    pub fn game(&self) -> &dyn Game {
        &*self.game
    }

    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// It has begun, and has not ended.
    pub fn in_progress(&self) -> bool {
        matches!(self.phase, Phase::Running | Phase::Paused)
    }

    pub fn is_out_of_time(&self) -> bool {
        self.header.limit_ms.is_some_and(|limit| self.clock >= limit)
    }

    pub fn clock(&self) -> Millis {
        self.clock
    }

    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// How far a solo round has got: its ticks, or in a game that has none, its moves.
    pub fn solo_steps(&self) -> u64 {
        match self.game.tick_ms() {
            Some(_) => self.ticks,
            None => self.seat(0).map_or(0, |taken| taken.move_rate.moves.into()),
        }
    }

    pub fn log(&self) -> &[u8] {
        &self.log
    }
}
