//! Everything that a session waits for, in one table.

use crate::engine::Millis;

/// Timers that are due together run in this order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Timer {
    /// The next tick of a game that ticks, or the end of a crowd's beat.
    Tick,
    /// The end of a timed round that does not tick.
    TimeLimit,
    Countdown,
    /// The next moment at which opponents may move, in a game that does not tick.
    Opponents,
    /// The next round of a series or a matched session.
    NextRound,
    /// A dropped player is about to lose their seat, or the role of host.
    Grace,
    /// Before a hall, people may sit down in the running round again.
    Seating,
    /// A large session is told who has come and gone.
    Announcement,
    /// Those who watch a crowd are told how its votes stand.
    Tally,
    /// Everyone is told how many are watching, waiting or in each team.
    HeadCount,
    /// The session asks whether anyone is still playing. It is set only while someone has played lately.
    Lull,
}

impl Timer {
    const ALL: [Timer; 11] = [
        Timer::Tick,
        Timer::TimeLimit,
        Timer::Countdown,
        Timer::Opponents,
        Timer::NextRound,
        Timer::Grace,
        Timer::Seating,
        Timer::Announcement,
        Timer::Tally,
        Timer::HeadCount,
        Timer::Lull,
    ];

    /// Those that come again and again, and so make most of a session's work.
    const COSTLY: [Timer; 3] = [Timer::Tick, Timer::Opponents, Timer::NextRound];
}

/// Half the size of an `Option`, and every session has a table of them.
const NEVER: Millis = Millis::MAX;

pub struct Timers {
    due: [Millis; Timer::ALL.len()],
    /// The costly timers wait at least until then.
    held_back_until: Millis,
}

impl Timers {
    pub fn new() -> Timers {
        Timers { due: [NEVER; Timer::ALL.len()], held_back_until: 0 }
    }

    pub fn get(&self, timer: Timer) -> Option<Millis> {
        Some(self.due[timer as usize]).filter(|&at| at != NEVER)
    }

    pub fn is_set(&self, timer: Timer) -> bool {
        self.get(timer).is_some()
    }

    /// `None` stops the timer.
    pub fn set(&mut self, timer: Timer, at: impl Into<Option<Millis>>) {
        let earliest = if Timer::COSTLY.contains(&timer) { self.held_back_until } else { 0 };
        self.due[timer as usize] = at.into().map_or(NEVER, |at| at.max(earliest));
    }

    /// Leaves a timer that is already running as it is.
    pub fn ensure(&mut self, timer: Timer, at: Millis) {
        if !self.is_set(timer) {
            self.set(timer, at);
        }
    }

    pub fn hold_back(&mut self, until: Millis) {
        self.held_back_until = self.held_back_until.max(until);
        for timer in Timer::COSTLY {
            self.set(timer, self.get(timer));
        }
    }

    pub fn is_held_back(&self, now: Millis) -> bool {
        now < self.held_back_until
    }

    pub fn stop(&mut self, timer: Timer) {
        self.set(timer, None);
    }

    /// Stops the timers that belong to a round in play.
    pub fn stop_play(&mut self) {
        for timer in [Timer::Tick, Timer::TimeLimit, Timer::Countdown, Timer::Opponents, Timer::Tally, Timer::Lull] {
            self.stop(timer);
        }
    }

    pub fn time_left(&self, timer: Timer, now: Millis) -> Option<Millis> {
        self.get(timer).map(|at| at.saturating_sub(now))
    }

    pub fn earliest(&self) -> Option<Millis> {
        self.due.into_iter().min().filter(|&at| at != NEVER)
    }

    /// Stops the first timer that is due, and returns it with the time that it was set for.
    pub fn take_due(&mut self, now: Millis) -> Option<(Timer, Millis)> {
        let timer = Timer::ALL.into_iter().find(|&timer| self.due[timer as usize] <= now)?;
        let at = self.get(timer)?;
        self.stop(timer);
        Some((timer, at))
    }
}
