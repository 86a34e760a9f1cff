//! How a session moves on: from the countdown through play to stored results, passing each event between its parts.

use super::lifecycle::{Lifecycle, Next, Pause};
use super::opponents::{self, Question, Thinking};
use super::pacing::{Advance, Move};
use super::standings::Standings;
use super::timers::Timer;
use super::{Answer, Effect, Session, open_round, seating, view};
use crate::config::{
    ANNOUNCEMENT_HOLD_MS, BUSY_SESSION, COUNTDOWN_MS, MATCH_LOBBY_MS, MATCH_RESULTS_MS, OPPONENT_TURN_MS,
    SMALL_AUDIENCE,
};
use crate::engine::{Change, Event, Millis, Mode, Phase, Round, Setup};
use crate::error::{Error, ErrorCode};
use crate::ids::PlayerId;
use crate::protocol::ServerMessage;

// Starting and pausing.
impl Session {
    pub(super) fn count_down(&mut self, now: Millis) {
        self.timers.stop(Timer::NextRound);
        let ends = if self.is_series_of_programs() { self.roster.bots_back_by(now) } else { now + COUNTDOWN_MS };
        if ends == now {
            return self.play(now);
        }
        self.timers.set(Timer::Countdown, ends);
        self.enter(now, Lifecycle::Countdown);
    }

    pub(super) fn has_enough_players(&self) -> bool {
        self.round.in_progress() || self.round.seats().len() >= self.setup.mode.min_seats
    }

    pub(super) fn expect_players(&self, players: usize) -> Result<(), Error> {
        let Mode { name, min_seats, .. } = self.setup.mode;
        if players < *min_seats {
            return Err(ErrorCode::TooFewPlayers.because(format!("{name} needs at least {min_seats} seated")));
        }
        Ok(())
    }

    /// Begins the round, or goes on with it.
    pub(super) fn play(&mut self, now: Millis) {
        self.timers.stop(Timer::Countdown);
        // Someone may have left during the countdown.
        if !self.has_enough_players() {
            return self.enter(now, Lifecycle::Lobby);
        }
        self.round.apply(self.round.clock(), &Event::Play);
        self.pacing.start(now, &self.round, &mut self.timers);
        self.note_play(now);
        self.enter(now, Lifecycle::Running);
        self.finish_or_go_on(now);
    }

    /// Stops play, or a countdown.
    pub(super) fn pause(&mut self, now: Millis, why: Pause) {
        self.record(now, if why == Pause::ServerStopped { Event::Restart } else { Event::Pause });
        self.stop_play();
        match self.round.phase() {
            Phase::Waiting => self.enter(now, Lifecycle::Lobby),
            Phase::Running | Phase::Paused => self.enter(now, Lifecycle::Paused(why)),
            Phase::Over => self.finish_round(Next::Results),
        }
        self.send_owed_snapshot(now);
    }

    /// Adds an event that no diff tells of. If that makes the round unranked, a snapshot is owed.
    pub(super) fn record(&mut self, now: Millis, event: Event) {
        let unranked = self.round.unranked();
        self.round.apply(self.pacing.clock(now, &self.round), &event);
        self.announcer.owes_snapshot |= self.round.unranked() != unranked;
    }

    /// Nobody is at the controls. A round that could be lost meanwhile pauses until someone is.
    pub(super) fn interrupt(&mut self, now: Millis, why: Pause) {
        let could_be_lost = match self.lifecycle {
            Lifecycle::Countdown => true,
            Lifecycle::Running => !self.round.header.solo || self.pacing.runs_by_itself(&self.round),
            _ => false,
        };
        if could_be_lost {
            self.pause(now, why);
        }
    }

    /// The session has just been read from the store.
    pub(super) fn take_up(&mut self, now: Millis) {
        self.interrupt(now, Pause::ServerStopped);
        if self.lifecycle.is_running() {
            self.pacing.start(now, &self.round, &mut self.timers);
            self.finish_or_go_on(now);
        }
    }

    fn stop_play(&mut self) {
        self.pacing.stop(&self.round);
        self.timers.stop_play();
    }

    fn enter(&mut self, now: Millis, lifecycle: Lifecycle) {
        self.lifecycle = lifecycle;
        self.note_change();
        let seq = self.announcer.next_seq();
        self.announcer.send(&ServerMessage::Status { seq, status: self.status(), clocks: self.clocks(now) });
    }
}

// Playing.
impl Session {
    pub(super) fn take_move(&mut self, now: Millis, turn: Move) -> Result<Answer, Error> {
        if let Err(refusal) = self.expect_moves(now) {
            self.pacing.note_refusal(now, turn.from);
            // A bot cannot know that a tick was the last, and would get an error in every round of a series.
            let is_excused = self.series.is_some() && self.round.game().tick_ms().is_some();
            return if is_excused { Ok(Answer::Done) } else { Err(refusal) };
        }
        self.send_owed_snapshot(now);
        let seat = turn.seat;
        let change = self.pacing.take(now, turn, &mut self.round, &mut self.timers)?;
        if change == Change::Blocked {
            return Ok(Answer::Blocked);
        }
        self.announce_diff(now, change, Some(seat));
        self.finish_round_if_over();
        Ok(Answer::Done)
    }

    fn expect_moves(&self, now: Millis) -> Result<(), Error> {
        let status = match self.lifecycle {
            // A move can get here after the round's time is up, and before the timer has said so.
            Lifecycle::Running if self.timers.time_left(Timer::TimeLimit, now) == Some(0) => "over",
            Lifecycle::Running => return Ok(()),
            Lifecycle::Countdown if self.pacing.takes_early_moves() => return Ok(()),
            _ => self.status().word(),
        };
        Err(ErrorCode::NotRunning.because(format!("a move needs a running round; the status is {status}")))
    }

    pub(super) fn tick(&mut self, now: Millis, due: Millis) {
        if let Some(later) = self.pacing.close(now, &mut self.round, |id| self.roster.is_connected(id)) {
            return self.timers.set(Timer::Tick, later);
        }
        self.send_owed_snapshot(now);
        self.thinking.use_reflexes_if_late(&mut self.round);
        match self.pacing.advance(&mut self.round) {
            Advance::Tick(change) => self.announce_diff(now, change, None),
            Advance::Moves { changes, blocked } => {
                self.thinking = Thinking::Idle;
                self.announce_moves(now, changes, blocked);
            }
            Advance::Beat { tallies, changes } => {
                self.timers.stop(Timer::Tally);
                self.thinking = Thinking::Idle;
                self.announcer.push(Effect::Beat(ServerMessage::Beat { tallies: &tallies }.encode()));
                for change in changes {
                    self.announce_diff(now, change, None);
                }
            }
        }
        self.timers.set(Timer::Tick, self.pacing.next_tick(now, due, &self.round));
        self.finish_or_go_on(now);
    }

    fn is_ready_to_tick(&self) -> bool {
        self.lifecycle.is_running() && self.pacing.is_ready(&self.round, |id| self.roster.is_connected(id))
    }

    /// After a move, which may have been the last one that lockstep was waiting for.
    pub(super) fn tick_if_ready(&mut self, now: Millis) {
        if !self.is_ready_to_tick() {
            return;
        }
        if self.timers.is_held_back(now) {
            self.timers.set(Timer::Tick, now);
        } else {
            self.tick(now, now);
        }
    }

    /// After anything that may have ended the round, or left it waiting for its opponents or for nobody.
    fn finish_or_go_on(&mut self, now: Millis) {
        self.finish_round_if_over();
        if !self.lifecycle.is_running() {
            return;
        }
        if self.is_ready_to_tick() {
            // By the timer, so that a round with nobody to wait for still gives way to other work.
            self.timers.set(Timer::Tick, now + 1);
        }
        if self.round.header.solo {
            return;
        }
        if self.pacing.ticks() {
            let question = self.thinking.ask_for_tick(&self.round);
            self.ask(question);
        } else if self.roster.has_opponents() {
            self.timers.ensure(Timer::Opponents, now + OPPONENT_TURN_MS);
        }
    }

    pub(super) fn ask_opponents_in_turn(&mut self, now: Millis) {
        let question = self.thinking.ask_whose_turn_it_is(now, &self.round);
        self.ask(question);
        self.timers.set(Timer::Opponents, (now + 1).next_multiple_of(OPPONENT_TURN_MS));
    }

    fn ask(&mut self, question: Option<Question>) {
        if let Some(question) = question {
            self.announcer.push(Effect::Ask(question.into()));
        }
    }
}

// Ending a round, and opening the next.
impl Session {
    /// Ends the round if it is in progress, so that it counts. `next` follows as soon as its results are stored.
    pub(super) fn end_round(&mut self, now: Millis, next: Next) {
        if self.round.in_progress() {
            self.record(now, Event::End);
            self.finish_round(next);
        } else {
            self.go_on_to(now, next);
        }
    }

    fn finish_round_if_over(&mut self) {
        let was_in_play = matches!(self.lifecycle, Lifecycle::Countdown | Lifecycle::Running | Lifecycle::Paused(_));
        if was_in_play && self.round.phase() == Phase::Over {
            self.finish_round(Next::Results);
        }
    }

    /// Gives the points, and asks for the results to be stored.
    fn finish_round(&mut self, next: Next) {
        self.stop_play();
        if !self.round.header.solo {
            self.standings.add_round(&self.round);
        }
        if let Some(series) = &mut self.series {
            series.count_round();
        }
        self.lifecycle = Lifecycle::Storing(next);
        self.note_change();
        self.announcer.push(Effect::StoreResults);
    }

    /// The results that [`Effect::StoreResults`] asked for are stored, or else cannot be for now.
    pub fn announce_results(&mut self, now: Millis, stored: bool) {
        let Lifecycle::Storing(next) = &mut self.lifecycle else { return };
        let next = std::mem::replace(next, Next::Results);
        self.send_owed_snapshot(now);
        self.lifecycle = Lifecycle::Over { stored };
        self.leave_results_up(now, stored);
        self.apply_roster(now);
        let seq = self.announcer.next_seq();
        let ending = &view::ending(&self.round, stored);
        self.announcer.send(&ServerMessage::Over { seq, ending, clocks: self.clocks(now) });
        self.go_on_to(now, next);
    }

    fn go_on_to(&mut self, now: Millis, next: Next) {
        match next {
            Next::Results => self.announce_changes(now),
            Next::Round { setup, resets } => {
                if resets {
                    self.standings = Standings::default();
                }
                self.setup = *setup;
                self.open_next_round(now);
            }
            Next::Close => self.lifecycle = Lifecycle::Closed,
        }
    }

    /// A round that is no part of a series.
    fn open_next_round(&mut self, now: Millis) {
        let played = self.round.seats().iter().filter(|_| self.round.phase() == Phase::Over);
        let have_played: Vec<_> = played.map(|taken| taken.player.id).collect();
        self.series = None;
        self.replace_round(&self.setup.clone(), &have_played);
        self.announce_new_round(now);
    }

    /// Nobody sits in the new round until it is announced. Those who `have_played` give way to the line.
    pub(super) fn replace_round(&mut self, setup: &Setup, have_played: &[PlayerId]) {
        self.timers.stop_play();
        self.timers.stop(Timer::NextRound);
        self.round = open_round(setup, self.party_id, &self.roster, &mut self.secrets);
        self.roster.regroup(setup.mode, self.round.header.teams(), have_played);
        self.pacing.go_on_to(&self.round);
        self.lifecycle = Lifecycle::Lobby;
        self.standings.podium = false;
    }

    pub(super) fn announce_new_round(&mut self, now: Millis) {
        self.apply_roster_quietly(now);
        self.announcer.push(Effect::Snapshot(self.snapshot(now).into()));
    }

    /// In a series or a matched session.
    pub(super) fn start_next_round(&mut self, now: Millis) {
        if self.is_in_series() {
            return self.start_next_of_series(now);
        }
        if matches!(self.lifecycle, Lifecycle::Over { .. }) {
            seating::stand_up_the_idle(&self.round, &mut self.roster);
            self.open_next_round(now);
        }
        if self.roster.people_playing() > 0 {
            self.count_down(now);
        }
    }
}

// Following the roster.
impl Session {
    /// Someone came, went, or took another seat or name. Anyone can cause that, and many at once, so a busy session
    /// announces such changes together.
    pub(super) fn roster_changed(&mut self, now: Millis) {
        if !self.roster.is_anyone_here() {
            self.interrupt(now, Pause::Interrupted);
        }
        let is_busy = self.roster.members.len() + self.onlookers() > BUSY_SESSION;
        self.apply_roster_and_announce(now, is_busy);
    }

    /// What the host does is announced at once, unless that means a write to each of a large audience.
    pub(super) fn host_commanded(&mut self, now: Millis) {
        self.apply_roster_and_announce(now, self.onlookers() > SMALL_AUDIENCE);
    }

    /// A hall of 2,000 waits a second, or its lists of players alone could use up its share of output.
    pub(super) fn announcement_gap(&self) -> Millis {
        (self.onlookers() as Millis / 2).clamp(ANNOUNCEMENT_HOLD_MS, 4 * ANNOUNCEMENT_HOLD_MS)
    }

    pub(super) fn onlookers(&self) -> usize {
        self.announcer.spectators + self.roster.line().connected()
    }

    fn apply_roster_and_announce(&mut self, now: Millis, later: bool) {
        // `announce_results` catches up with whatever happens while results are being stored.
        if !self.is_open() {
            return;
        }
        self.apply_roster(now);
        if later {
            self.note_what_is_owed();
            self.timers.ensure(Timer::Announcement, now + self.announcement_gap());
        } else {
            self.announce_changes(now);
        }
    }

    /// For when everyone is about to get a snapshot.
    pub(super) fn apply_roster_quietly(&mut self, now: Millis) {
        self.apply_roster(now);
        self.note_what_is_owed();
        self.announcer.cancel_what_is_owed();
    }

    /// Makes the host, the seats and the standings agree with who is here. A round that loses its players ends.
    fn apply_roster(&mut self, now: Millis) {
        self.note_change();
        let next_grace_ends = self.roster.update(now, self.setup.mode);
        self.timers.set(Timer::Grace, next_grace_ends);
        let regrouped = self.roster.take_regrouped();
        if !regrouped.is_empty() {
            self.announcer.push(Effect::Regroup(regrouped));
            self.recount_heads(now);
        }
        opponents::balance(&mut self.roster, &self.round, self.setup.mode, &mut self.secrets);
        let clock = self.pacing.clock(now, &self.round);
        if self.round.in_progress() && self.timers.is_set(Timer::Seating) {
            seating::vacate(&mut self.round, &self.roster, clock);
        } else {
            self.announcer.owes_snapshot |= seating::update(&mut self.round, &mut self.roster, self.setup.mode, clock);
        }
        self.standings.forget_leavers(&self.roster);
        self.roster.forget_leavers(|id| is_shown(id, &self.round, &self.standings));
        if self.is_in_series() {
            self.schedule_series(now);
        } else {
            self.schedule_next_match(now);
        }
        self.finish_or_go_on(now);
    }

    /// A matched session starts its own rounds, for as long as someone is here to play them.
    fn schedule_next_match(&mut self, now: Millis) {
        let runs = self.roster.is_matched() && self.roster.is_anyone_here() && self.roster.people_playing() > 0;
        match self.lifecycle {
            Lifecycle::Lobby if runs => self.timers.ensure(Timer::NextRound, now + MATCH_LOBBY_MS),
            Lifecycle::Over { .. } if runs => self.timers.ensure(Timer::NextRound, now + MATCH_RESULTS_MS),
            _ => self.timers.stop(Timer::NextRound),
        }
    }
}

/// Whether a screen may still need this player's name.
pub(super) fn is_shown(id: PlayerId, round: &Round, standings: &Standings) -> bool {
    round.seat_of(id).is_some() || standings.includes(id)
}
