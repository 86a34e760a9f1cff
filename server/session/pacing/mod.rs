//! When a round advances, and with which moves. It knows seats, and nothing of names or the host.

mod lateness;
mod lockstep;

use super::ballots::Ballots;
use super::timers::{Timer, Timers};
use crate::config::{MAX_HOLD_TICKS, TALLY_MS};
use crate::engine::{Change, Dir, Event, Millis, Phase, Round, Seat};
use crate::error::Error;
use crate::ids::PlayerId;
use crate::protocol::Tally;
use lockstep::Lockstep;

pub enum Pacing {
    /// Each move is played as it arrives, and the round's clock is real time.
    OnInput(Stopwatch),
    /// A timer advances the game, and each tick moves the round's clock.
    Ticking,
    /// The game ticks as soon as every seat has answered.
    Lockstep(Box<Lockstep>),
    /// Moves are votes. On each beat, every seat plays the direction that won.
    Voting(Box<Ballots>),
}

/// What one tick or beat did.
pub enum Advance {
    Tick(Change),
    /// A tick of lockstep, in a game that has no ticks of its own. Each move is in one of the two lists.
    Moves {
        changes: Vec<Change>,
        blocked: Vec<PlayerId>,
    },
    Beat {
        tallies: Vec<Tally>,
        changes: Vec<Change>,
    },
}

/// Time played, which leaves out pauses.
pub struct Stopwatch {
    /// The time on it when it last stopped.
    before: Millis,
    running_since: Option<Millis>,
}

/// What a player asks of the seat that they steer.
pub struct Move {
    pub from: PlayerId,
    pub seat: Seat,
    /// An opponent may choose to do nothing.
    pub dir: Option<Dir>,
    /// Not before the tick with this number. In lockstep, not after it either.
    pub tick: Option<u32>,
}

impl Pacing {
    pub fn of(round: &Round) -> Pacing {
        if let Some(voting) = round.header.voting {
            return Pacing::Voting(Ballots::new(round, voting.beat_ms).into());
        }
        if round.header.lockstep {
            return Pacing::Lockstep(Lockstep::new(round).into());
        }
        match round.game().tick_ms() {
            None => Pacing::OnInput(Stopwatch { before: round.clock(), running_since: None }),
            Some(_) => Pacing::Ticking,
        }
    }

    /// Becomes the pacing of the session's next round.
    pub fn go_on_to(&mut self, round: &Round) {
        let mut next = Pacing::of(round);
        if let (Pacing::Lockstep(next), Pacing::Lockstep(last)) = (&mut next, &mut *self) {
            next.follow(last);
        }
        *self = next;
    }

    /// How long to leave between the results of `round` and the start of the next, so that no move for one is played
    /// in the other.
    pub fn rest_ms(&self, round: &Round) -> Millis {
        let Pacing::Lockstep(lockstep) = self else { return 0 };
        lockstep.rest_ms(round)
    }

    /// A player has joined on a new connection.
    pub fn note_arrival(&mut self, id: PlayerId) {
        if let Pacing::Lockstep(lockstep) = self {
            lockstep.forget(id);
        }
    }

    /// A player's move was refused, because the round is not running.
    pub fn note_refusal(&mut self, now: Millis, from: PlayerId) {
        if let Pacing::Lockstep(lockstep) = self {
            lockstep.note_refusal(now, from);
        }
    }

    /// Whether the game moves in ticks or beats, rather than on each input.
    pub fn ticks(&self) -> bool {
        !matches!(self, Pacing::OnInput(_))
    }

    /// Whether anything happens while the players do nothing.
    pub fn runs_by_itself(&self, round: &Round) -> bool {
        match self {
            Pacing::OnInput(_) => round.header.limit_ms.is_some(),
            Pacing::Ticking | Pacing::Voting(_) => true,
            Pacing::Lockstep(lockstep) => lockstep.has_time_limit(),
        }
    }

    /// A player may set their first turn during the countdown.
    pub fn takes_early_moves(&self) -> bool {
        matches!(self, Pacing::Ticking | Pacing::Voting(_))
    }

    /// The time on the round's clock, which never passes the round's limit.
    pub fn clock(&self, now: Millis, round: &Round) -> Millis {
        match self {
            Pacing::OnInput(stopwatch) => stopwatch.elapsed(now).min(round.header.limit_ms.unwrap_or(Millis::MAX)),
            Pacing::Ticking | Pacing::Lockstep(_) => round.clock(),
            Pacing::Voting(ballots) => ballots.clock,
        }
    }

    /// Play begins, or goes on after a pause.
    pub fn start(&mut self, now: Millis, round: &Round, timers: &mut Timers) {
        match self {
            Pacing::OnInput(stopwatch) => {
                stopwatch.running_since = Some(now);
                let time_left = round.header.limit_ms.map(|limit| limit.saturating_sub(stopwatch.before));
                timers.set(Timer::TimeLimit, time_left.map(|time_left| now + time_left));
            }
            Pacing::Lockstep(lockstep) => {
                lockstep.start(round);
                timers.set(Timer::Tick, lockstep.ask(now));
            }
            _ => timers.set(Timer::Tick, self.next_tick(now, now, round)),
        }
    }

    /// The round has paused or ended.
    pub fn stop(&mut self, round: &Round) {
        match self {
            Pacing::OnInput(stopwatch) => *stopwatch = Stopwatch { before: round.clock(), running_since: None },
            Pacing::Lockstep(lockstep) if round.phase() == Phase::Over => lockstep.finish(round),
            _ => {}
        }
    }

    /// Plays a move, or keeps it for a tick to come.
    pub fn take(&mut self, now: Millis, turn: Move, round: &mut Round, timers: &mut Timers) -> Result<Change, Error> {
        let Move { from, seat, dir, tick } = turn;
        let hold = match self {
            Pacing::OnInput(_) => 0,
            Pacing::Ticking => ticks_to_hold(tick, round)?,
            Pacing::Lockstep(lockstep) => return lockstep.take(now, turn, round),
            Pacing::Voting(ballots) => {
                if let Some(dir) = dir {
                    ballots.vote(from, seat, dir);
                    timers.ensure(Timer::Tally, now + TALLY_MS);
                }
                return Ok(Change::Unseen);
            }
        };
        let Some(dir) = dir else { return Ok(Change::Ignored) };
        Ok(round.apply(self.clock(now, round), &Event::Move { seat, dir, hold }))
    }

    /// Whether the next tick need not wait for its time. `is_connected` tells who can be expected to answer.
    pub fn is_ready(&self, round: &Round, is_connected: impl Fn(PlayerId) -> bool) -> bool {
        let Pacing::Lockstep(lockstep) = self else { return false };
        lockstep.is_ready(round, is_connected)
    }

    /// Comes before each tick, and counts who has missed it. Returns a later time if the tick is not due after all.
    pub fn close(&mut self, now: Millis, round: &mut Round, is_connected: impl Fn(PlayerId) -> bool) -> Option<Millis> {
        let Pacing::Lockstep(lockstep) = self else { return None };
        lockstep.close(now, round, is_connected)
    }

    pub fn advance(&mut self, round: &mut Round) -> Advance {
        match self {
            Pacing::Voting(ballots) => {
                let (tallies, changes) = ballots.end_beat(round);
                return Advance::Beat { tallies, changes };
            }
            Pacing::Lockstep(lockstep) => return lockstep.advance(round),
            Pacing::OnInput(_) | Pacing::Ticking => {}
        }
        Advance::Tick(round.apply(round.clock(), &Event::Tick))
    }

    /// The votes so far in this beat.
    pub fn tallies(&self, round: &Round) -> Vec<Tally> {
        let Pacing::Voting(ballots) = self else { return Vec::new() };
        ballots.tallies(round)
    }

    /// The latest time for the tick after the one that was `due`.
    pub fn next_tick(&mut self, now: Millis, due: Millis, round: &Round) -> Option<Millis> {
        // A small delay is made up, so that the pace holds. Making up a stall would run a snake into a wall.
        let after = |period: Millis| if now - due > period / 2 { now + period } else { due + period };
        match self {
            Pacing::OnInput(_) => None,
            Pacing::Ticking => round.game().tick_ms().map(after),
            Pacing::Voting(ballots) => Some(after(ballots.beat_ms)),
            Pacing::Lockstep(lockstep) => lockstep.ask(now),
        }
    }
}

/// How many ticks after the next one a turn that names `tick` is to be played.
fn ticks_to_hold(tick: Option<u32>, round: &Round) -> Result<u8, Error> {
    let hold = tick.map_or(0, |tick| u64::from(tick).saturating_sub(round.ticks() + 1));
    if hold >= MAX_HOLD_TICKS {
        return Err(Error::bad_request(format!("tick may be at most {MAX_HOLD_TICKS} ahead of the last diff")));
    }
    Ok(hold as u8)
}

impl Stopwatch {
    fn elapsed(&self, now: Millis) -> Millis {
        self.before + self.running_since.map_or(0, |since| now.saturating_sub(since))
    }
}
