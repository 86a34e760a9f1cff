//! A round from its countdown to its stored results, and on to the next.

use super::{Answer, Effect, Session};
use crate::config::{COUNTDOWN_MS, LOCKSTEP_PATIENCE_MS, MAX_HOLD_TICKS, MAX_LOCKSTEP_AHEAD};
use crate::engine::{Change, Dir, Event, Millis, Phase, Round, Seat, Setup};
use crate::error::{Error, ErrorCode};
use crate::ids::Id;
use crate::protocol::ServerMessage;

impl Session {
    pub(super) fn count_down(&mut self, now: Millis) {
        (self.timers.countdown, self.timers.next) = (Some(now + COUNTDOWN_MS), None);
        self.tell_status(now);
    }

    pub(super) fn has_enough_players(&self) -> bool {
        self.round.phase() != Phase::Waiting || self.round.sitters().len() >= self.setup.mode.min_seats
    }

    /// Starts or resumes play.
    pub(super) fn play(&mut self, now: Millis) {
        self.timers.countdown = None;
        if !self.has_enough_players() {
            return self.tell_status(now);
        }
        self.record(now, &Event::Play);
        (self.resumed, self.party.interrupted) = ((now, self.round.clock()), false);
        match self.round.game().tick_ms() {
            Some(tick_ms) => self.schedule_tick(now + tick_ms, now),
            None => {
                self.timers.limit =
                    self.round.header.limit_ms.map(|limit| now + limit.saturating_sub(self.round.clock()))
            }
        }
        self.tell_status(now);
        self.carry_on(now);
    }

    /// Stops play or a countdown.
    pub(super) fn pause(&mut self, now: Millis, interrupted: bool) {
        self.record(now, &Event::Pause);
        self.party.interrupted = interrupted;
        self.stop_timers();
        self.tell_status(now);
        self.finish_if_over();
    }

    /// Nobody is at the controls. A round that could be lost meanwhile pauses until someone is.
    pub fn interrupt(&mut self, now: Millis) {
        let exposed = self.round.has_clock() || !self.round.header.solo;
        if self.timers.countdown.is_some() || (self.round.phase() == Phase::Running && exposed) {
            self.pause(now, true);
        }
    }

    /// The player has gone silent. Only a solo round pauses for that, until `resume` or `join`.
    pub fn fall_silent(&mut self, now: Millis) {
        if self.round.header.solo {
            self.interrupt(now);
        }
    }

    fn stop_timers(&mut self) {
        let timers = &mut self.timers;
        (timers.countdown, timers.tick, timers.limit, timers.beat) = (None, None, None, None);
    }

    pub(super) fn steer(&mut self, now: Millis, seat: Seat, dir: Dir, tick: Option<u32>) -> Result<Answer, Error> {
        let ticks = self.round.game().tick_ms().is_some();
        let early_turn = ticks && self.timers.countdown.is_some() && !self.round.header.lockstep;
        // A move may reach us before the timer does, but not after the round's time.
        let late = self.timers.limit.is_some_and(|limit| now >= limit);
        if (self.round.phase() != Phase::Running && !early_turn) || late {
            let status = if late { "over" } else { self.status().word() };
            return Err(ErrorCode::NotRunning.because(format!("a move needs a running round; the status is {status}")));
        }
        if self.round.header.lockstep {
            return self.answer(now, seat, Some(dir)).map(|()| Answer::Done);
        }
        let hold = tick.map_or(0, |tick| u64::from(tick).saturating_sub(self.round.ticks() + 1));
        if ticks && hold >= MAX_HOLD_TICKS {
            return Err(Error::bad_request(format!("tick may be at most {MAX_HOLD_TICKS} ahead of the last diff")));
        }
        self.tell_seats(now);
        let change =
            self.round.apply(self.clock(now), &Event::Move { seat, dir, hold: if ticks { hold as u8 } else { 0 } });
        let answer = if change == Change::Blocked { Answer::Blocked } else { Answer::Done };
        self.tell_change(now, change, Some(seat));
        self.finish_if_over();
        Ok(answer)
    }

    /// In lockstep: `seat` has made its choice for one more tick.
    pub(super) fn answer(&mut self, now: Millis, seat: Seat, dir: Option<Dir>) -> Result<(), Error> {
        if self.round.game().in_play(seat) {
            let answers = self.answers.entry(seat).or_default();
            if answers.len() >= MAX_LOCKSTEP_AHEAD {
                return Err(Error::bad_request(format!(
                    "in lockstep a seat may be at most {MAX_LOCKSTEP_AHEAD} moves ahead"
                )));
            }
            answers.push_back(dir);
            if self.all_answered() {
                self.tick(now, now);
            }
        }
        Ok(())
    }

    fn all_answered(&self) -> bool {
        self.round.sitters().iter().all(|sitter| {
            let connected = self.party.member(sitter.player.id).is_some_and(|member| member.is_connected());
            let answered = self.answers.get(&sitter.seat).is_some_and(|answers| !answers.is_empty());
            answered || !self.round.game().in_play(sitter.seat) || !(connected || self.round.header.solo)
        })
    }

    fn schedule_tick(&mut self, at: Millis, now: Millis) {
        self.timers.tick = match self.round.header.lockstep {
            false => Some(at),
            true if self.all_answered() => Some(now + 1),
            true => Some(now + LOCKSTEP_PATIENCE_MS).filter(|_| !self.round.header.solo),
        };
    }

    pub(super) fn tick(&mut self, now: Millis, due: Millis) {
        self.tell_seats(now);
        for (&seat, answers) in &mut self.answers {
            if let Some(Some(dir)) = answers.pop_front() {
                self.round.apply(0, &Event::Move { seat, dir, hold: 0 });
            }
        }
        let change = self.round.apply(0, &Event::Tick);
        self.tell_change(now, change, None);
        // Small delays are made up, so that the pace holds. After a stall, catching up would run a snake into a wall.
        let tick_ms = self.round.game().tick_ms().unwrap_or_default();
        self.schedule_tick(if now - due > tick_ms / 2 { now } else { due } + tick_ms, now);
        self.carry_on(now);
    }

    /// After anything that may have ended the round, or given built-in opponents something to do.
    pub(super) fn carry_on(&mut self, now: Millis) {
        self.finish_if_over();
        if self.round.phase() == Phase::Running {
            self.prompt_opponents(now);
        }
    }

    pub(super) fn end(&mut self, now: Millis) {
        if self.round.in_progress() {
            let limit = self.round.header.limit_ms.unwrap_or(Millis::MAX);
            self.round.apply(self.clock(now).min(limit), &Event::End);
            self.finish_if_over();
        }
    }

    fn finish_if_over(&mut self) {
        if self.round.phase() == Phase::Over && !self.party.finished {
            self.stop_timers();
            self.answers.clear();
            if !self.round.header.solo {
                self.party.award(&self.round.placings());
            }
            (self.storing, self.changed, self.party.finished, self.party.unstored) = (true, true, true, false);
            self.effects.push_back(Effect::Finish);
        }
    }

    /// The results have been stored, or cannot be for now.
    pub fn stored(&mut self, now: Millis, stored: bool) {
        self.tell_seats(now);
        (self.storing, self.party.unstored) = (false, !stored);
        self.arrange(now);
        let (ending, clocks) = (super::view::ending(&self.round, stored), self.clocks(now));
        self.broadcast(|seq| ServerMessage::Over { seq, ending: &ending, clocks });
        match self.next_setup.take() {
            _ if self.party.closed => {}
            Some(setup) => self.next_round(now, *setup),
            None => self.tell_changes(now),
        }
    }

    pub(super) fn next_round(&mut self, now: Millis, setup: Setup) {
        if setup.mode.is_solo() {
            self.party.members.retain(|member| member.is_person() && !member.away);
            self.party.members.iter_mut().for_each(|member| member.play = true);
        }
        // Hashed with a label, because the plain hash of a secret is its round's public id.
        self.secret = Id::derive(&[&b"next"[..], &self.secret.0].concat());
        self.round = Round::open(setup.game, setup.header(self.secret)).expect("the setup was checked");
        (self.party.options, self.party.podium, self.party.interrupted) = (setup.options.clone(), false, false);
        (self.setup, self.party.finished) = (setup, false);
        self.stop_timers();
        self.begin_afresh(now);
        self.effects.push_back(Effect::Snapshot(self.snapshot(now).into()));
    }
}
