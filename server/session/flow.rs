//! How a session moves on: from the countdown through play to stored results, passing each event between its parts.

use super::lifecycle::{Lifecycle, Next, Pause};
use super::opponents::{self, Question, Thinking};
use super::pacing::{Advance, Move, Pacing};
use super::standings::Standings;
use super::timers::Timer;
use super::{Answer, Effect, Session, open_round, seating, view};
use crate::config::{
    ANNOUNCEMENT_HOLD_MS, AUDIENCE_NOTICE_MS, COUNTDOWN_MS, LULL_MS, MATCH_LOBBY_MS, MATCH_RESULTS_MS,
    OPPONENT_BEAT_MS, SMALL_AUDIENCE,
};
use crate::engine::{Change, Event, Millis, Phase, Seat, Setup};
use crate::error::{Error, ErrorCode};
use crate::protocol::ServerMessage;

// Starting and pausing.
impl Session {
    pub(super) fn count_down(&mut self, now: Millis) {
        self.timers.stop(Timer::NextRound);
        self.timers.set(Timer::Countdown, now + COUNTDOWN_MS);
        self.enter(now, Lifecycle::Countdown);
    }

    pub(super) fn has_enough_players(&self) -> bool {
        self.round.in_progress() || self.round.seats().len() >= self.setup.mode.min_seats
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
        self.carry_on(now);
    }

    /// Stops play, or a countdown.
    pub(super) fn pause(&mut self, now: Millis, why: Pause) {
        self.record(now, if why == Pause::Restart { Event::Restart } else { Event::Pause });
        self.stop_play();
        match self.round.phase() {
            Phase::Waiting => self.enter(now, Lifecycle::Lobby),
            Phase::Running | Phase::Paused => self.enter(now, Lifecycle::Paused(why)),
            Phase::Over => self.store_results(Next::Results),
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
        self.interrupt(now, Pause::Restart);
        if self.lifecycle.is_running() {
            self.pacing.start(now, &self.round, &mut self.timers);
            self.carry_on(now);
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
        self.expect_moves(now)?;
        self.send_owed_snapshot(now);
        let seat = turn.seat;
        let change = self.pacing.take(now, turn, &mut self.round, &mut self.timers)?;
        if change == Change::Blocked {
            return Ok(Answer::Blocked);
        }
        self.announce_diff(now, change, Some(seat));
        self.store_results_if_over();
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
        self.send_owed_snapshot(now);
        self.thinking.use_reflexes_if_late(&mut self.round);
        match self.pacing.advance(&mut self.round) {
            Advance::Tick(change) => self.announce_diff(now, change, None),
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
        self.carry_on(now);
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
    fn carry_on(&mut self, now: Millis) {
        self.store_results_if_over();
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
            self.timers.ensure(Timer::Opponents, now + OPPONENT_BEAT_MS);
        }
    }

    pub(super) fn ask_opponents_on_beat(&mut self, now: Millis) {
        let question = self.thinking.ask_for_beat(now, &self.round);
        self.ask(question);
        self.timers.set(Timer::Opponents, (now + 1).next_multiple_of(OPPONENT_BEAT_MS));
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
            self.store_results(next);
        } else {
            self.go_on_to(now, next);
        }
    }

    fn store_results_if_over(&mut self) {
        let was_in_play = matches!(self.lifecycle, Lifecycle::Countdown | Lifecycle::Running | Lifecycle::Paused(_));
        if was_in_play && self.round.phase() == Phase::Over {
            self.store_results(Next::Results);
        }
    }

    fn store_results(&mut self, next: Next) {
        self.stop_play();
        if !self.round.header.solo {
            self.standings.add_round(&self.round.placings());
        }
        self.lifecycle = Lifecycle::Storing(next);
        self.note_change();
        self.announcer.push(Effect::StoreResults);
    }

    /// The results that [`Effect::StoreResults`] asked for are stored, or else cannot be for now.
    pub fn stored(&mut self, now: Millis, stored: bool) {
        let Lifecycle::Storing(next) = &mut self.lifecycle else { return };
        let next = std::mem::replace(next, Next::Results);
        self.send_owed_snapshot(now);
        self.lifecycle = Lifecycle::Over { stored };
        self.arrange(now);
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
                self.open_next_round(now, *setup);
            }
            Next::Close => self.lifecycle = Lifecycle::Closed,
        }
    }

    fn open_next_round(&mut self, now: Millis, setup: Setup) {
        let played = self.round.seats().iter().filter(|_| self.round.phase() == Phase::Over);
        let have_played: Vec<_> = played.map(|taken| taken.player.id).collect();
        self.timers.stop_play();
        self.round = open_round(&setup, self.party, &self.roster, &mut self.secrets);
        self.roster.regroup(setup.mode, self.round.header.teams(), &have_played);
        self.pacing = Pacing::of(&self.round);
        self.setup = setup;
        self.lifecycle = Lifecycle::Lobby;
        self.standings.podium = false;
        self.arrange_unannounced(now);
        self.announcer.push(Effect::Snapshot(self.snapshot(now).into()));
    }

    pub(super) fn start_next_match(&mut self, now: Millis) {
        if matches!(self.lifecycle, Lifecycle::Over { .. }) {
            seating::stand_up_the_idle(&self.round, &mut self.roster);
            self.open_next_round(now, self.setup.clone());
        }
        if self.roster.people_playing() > 0 {
            self.count_down(now);
        }
    }
}

// Following the roster.
impl Session {
    /// Makes the rest of the session agree with the roster, and tells everyone what has changed.
    pub(super) fn settle(&mut self, now: Millis) {
        if self.announcer.spectators + self.roster.line().connected() > SMALL_AUDIENCE {
            self.settle_and_announce_later(now);
        } else if self.arrange(now) {
            self.announce_changes(now);
        }
    }

    pub(super) fn settle_and_announce_later(&mut self, now: Millis) {
        if self.arrange(now) {
            self.observe();
            // A hall of 2,000 waits a second, or its lists of players alone could use up its share of output.
            let hold = (self.announcer.spectators as Millis / 2).clamp(ANNOUNCEMENT_HOLD_MS, 4 * ANNOUNCEMENT_HOLD_MS);
            self.timers.ensure(Timer::Announcement, now + hold);
        }
    }

    /// For when everyone is about to get a snapshot.
    pub(super) fn arrange_unannounced(&mut self, now: Millis) {
        self.arrange(now);
        self.observe();
        self.announcer.cancel_what_is_owed();
    }

    /// Returns false, having done nothing, if the session is storing results or closed. `stored` then catches up.
    fn arrange(&mut self, now: Millis) -> bool {
        if matches!(self.lifecycle, Lifecycle::Storing(_) | Lifecycle::Closed) {
            return false;
        }
        self.note_change();
        self.timers.set(Timer::Grace, self.roster.update(now, self.setup.mode));
        let regrouped = self.roster.take_regrouped();
        if !regrouped.is_empty() {
            self.announcer.push(Effect::Regroup(regrouped));
            self.recount_heads(now);
        }
        opponents::balance(&mut self.roster, &self.round, self.setup.mode, &mut self.secrets);
        let clock = self.pacing.clock(now, &self.round);
        self.announcer.owes_snapshot |= seating::update(&mut self.round, &mut self.roster, self.setup.mode, clock);
        self.standings.forget_leavers(&self.roster);
        self.roster.forget_leavers(|id| self.round.seat_of(id).is_some() || self.standings.includes(id));
        self.schedule_next_match(now);
        self.carry_on(now);
        true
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

// Telling the audience, the store and the live list.
impl Session {
    fn observe(&mut self) {
        let party = view::party(&self.round, &self.roster, &self.standings);
        self.announcer.observe(&view::players(&self.round, &self.roster), &party);
    }

    pub(super) fn announce_changes(&mut self, now: Millis) {
        self.timers.stop(Timer::Announcement);
        let players = view::players(&self.round, &self.roster);
        let party = view::party(&self.round, &self.roster, &self.standings);
        self.announcer.observe(&players, &party);
        self.announcer.send_players_if_owed(&players, &self.round.places());
        // The new standings must not come before the results.
        if !self.lifecycle.is_storing() {
            self.announcer.send_party_if_owed(&party);
        }
        if std::mem::take(&mut self.announcer.owes_snapshot) {
            self.announcer.push(Effect::Snapshot(self.snapshot(now).into()));
        }
    }

    /// Comes before a diff or a result, which may name a seat that nobody has heard of yet.
    pub(super) fn send_owed_snapshot(&mut self, now: Millis) {
        if self.announcer.owes_snapshot {
            self.announce_changes(now);
        }
    }

    fn announce_diff(&mut self, now: Millis, change: Change, mover: Option<Seat>) {
        let Change::Diff { json, places, resync } = change else { return };
        let text = ServerMessage::encode_diff(self.announcer.next_seq(), &places, &json);
        let state = self.announcer.whole_states.then(|| self.snapshot(now).into());
        let mover = mover.and_then(|seat| self.round.seat(seat)).map(|taken| taken.player.id);
        self.announcer.push(Effect::Diff { text, state, mover });
        if resync {
            self.announcer.push(Effect::Resync(self.snapshot(now).into()));
        }
        self.note_play(now);
    }

    pub(super) fn announce_tallies(&mut self) {
        let tallies = self.pacing.tallies(&self.round);
        self.announcer.push(Effect::Tally(ServerMessage::Votes { tallies: &tallies }.encode()));
    }

    /// The numbers who are watching, waiting or in a team have changed. However often that is, it is told once a second.
    pub(super) fn recount_heads(&mut self, now: Millis) {
        self.timers.ensure(Timer::HeadCount, now + AUDIENCE_NOTICE_MS);
    }

    pub(super) fn announce_heads(&mut self) {
        if self.roster.line().waiting() > 0 {
            self.announcer.push(Effect::Places(self.roster.line_mut().take_new_places()));
        }
        self.announcer.send(&ServerMessage::Audience { heads: &self.head_count() });
        self.changes.document |= std::mem::take(&mut self.announcer.line_is_unsaved);
        self.changes.listing = true;
    }

    fn note_change(&mut self) {
        self.changes.document = true;
        self.changes.listing = true;
    }

    fn note_play(&mut self, now: Millis) {
        self.played_at = now;
        if !self.timers.is_set(Timer::Lull) {
            self.timers.set(Timer::Lull, now + LULL_MS);
            self.changes.listing = true;
        }
    }

    pub(super) fn look_for_lull(&mut self, now: Millis) {
        let lull_at = self.played_at + LULL_MS;
        let is_lull = now >= lull_at;
        if !is_lull {
            self.timers.set(Timer::Lull, lull_at);
        }
        // A contest's listing also says how close it is.
        self.changes.listing |= is_lull || !self.round.header.solo;
    }
}
