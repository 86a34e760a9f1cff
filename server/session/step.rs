//! Everything that can happen to a session from outside.

use super::lifecycle::{Lifecycle, Next, Pause};
use super::pacing::Move;
use super::timers::Timer;
use super::{Advice, Group, Session, commands, flow};
use crate::day::Day;
use crate::engine::{Event, Millis};
use crate::error::{Error, ErrorCode};
use crate::ids::PlayerId;
use crate::people::Person;
use crate::protocol::ClientMessage;

/// The right to make one thing happen, at one time. Any step may end the round, so each method uses the step up, and
/// [`Session::step`] gives no other until the results are stored.
pub struct Step<'a> {
    session: &'a mut Session,
    now: Millis,
}

#[derive(Debug, PartialEq)]
pub enum Answer {
    Done,
    /// The move changed nothing.
    Blocked,
}

impl Step<'_> {
    pub(super) fn new(session: &mut Session, now: Millis) -> Step<'_> {
        Step { session, now }
    }

    /// A message from someone who has joined. An error means that nothing has changed.
    pub fn command(self, from: PlayerId, message: ClientMessage) -> Result<Answer, Error> {
        let Step { session, now } = self;
        let ClientMessage::Move(turn) = message else {
            commands::carry_out(session, now, from, message)?;
            return Ok(Answer::Done);
        };
        let own_seat = session.round.seat_of(from).filter(|taken| !taken.left).map(|taken| taken.seat);
        let Some(seat) = own_seat.or_else(|| session.roster.line().get(from)?.team) else {
            return Err(ErrorCode::NotSeated.because("you have no seat in this round"));
        };
        let answer = session.take_move(now, Move { from, seat, dir: Some(turn.dir), tick: turn.tick })?;
        session.tick_if_ready(now);
        Ok(answer)
    }

    /// Someone whom the session [admits](Session::admits) arrives or comes back. `plays` matters only on arrival.
    pub fn join(self, person: Person, bot: bool, plays: bool) {
        let Step { session, now } = self;
        let id = person.id();
        let is_first =
            session.roster.members.iter().all(|member| !member.player.is_person()) && session.roster.line().is_empty();
        let was_in_use = session.roster.is_anyone_here();
        let was_member = session.roster.group_of(id) == Some(Group::Member);
        session.announcer.line_is_unsaved |= !session.roster.includes(id);
        session.pacing.note_arrival(id);
        let plays = plays && (bot || !session.is_tournament());
        session.roster.join(person, bot, plays, session.setup.mode);
        if session.roster.line().includes(id) {
            session.recount_heads(now);
            // Thousands may join the line, so that alone must cost next to nothing.
            if was_in_use && !was_member && !session.roster.can_seat_from_line(session.setup.mode) {
                return;
            }
        }
        if is_first && session.announcer.seq == 0 {
            // There is nobody to tell, so the first snapshot has `seq` 0.
            return session.apply_roster_quietly(now);
        }
        // A solo player's old connection may still look open. Their new one needs a countdown all the same.
        if session.round.header.solo {
            session.interrupt(now, Pause::Interrupted);
        }
        session.roster_changed(now);
        if matches!(session.lifecycle, Lifecycle::Paused(Pause::Interrupted | Pause::ServerStopped)) {
            session.count_down(now);
        }
    }

    /// The member's connection has gone. Dropping is not leaving: their seat is kept for a while.
    pub fn disconnect(self, id: PlayerId) {
        let Step { session, now } = self;
        session.roster.disconnect(id);
        if session.roster.line().includes(id) {
            session.recount_heads(now);
            if session.roster.is_anyone_here() {
                return;
            }
        }
        session.roster_changed(now);
    }

    pub fn leave(self, id: PlayerId) {
        let Step { session, now } = self;
        let was_in_line = session.roster.line().includes(id);
        let is_shown = flow::is_shown(id, &session.round, &session.standings);
        session.roster.leave(id, is_shown);
        if was_in_line {
            session.announcer.line_is_unsaved = true;
            session.recount_heads(now);
            if session.roster.is_anyone_here() && session.roster.member(id).is_none() {
                return;
            }
        }
        if session.roster.is_deserted() {
            // A party outlasts its guests, so that its founder can come back to the same code and points.
            let outlasts_them =
                !session.round.header.solo && session.roster.founder.is_some_and(|founder| founder != id);
            session.end_round(now, if outlasts_them { Next::Results } else { Next::Close });
        }
        session.roster_changed(now);
    }

    /// An erased player leaves, and their points go with them.
    pub fn erase(self, id: PlayerId) {
        self.session.standings.totals.retain(|total| total.id != id);
        self.session.note_change();
        self.leave(id);
    }

    /// A member has a new name.
    pub fn rename(self) {
        self.session.roster_changed(self.now);
    }

    /// A player missed a ping that they had promised. Only a solo round pauses for that, until `resume` or `join`.
    pub fn fall_silent(self) {
        if self.session.round.header.solo {
            self.session.interrupt(self.now, Pause::Interrupted);
        }
    }

    /// The round is about to be started. The date matters to a daily challenge.
    pub fn note_date(self, today: Day) {
        self.session.lapse_if_stale(self.now, today);
    }

    /// The server is stopping.
    pub fn stop_server(self) {
        self.session.interrupt(self.now, Pause::ServerStopped);
    }

    /// The session has expired. A round in progress ends, and counts.
    pub fn close(self) {
        self.session.end_round(self.now, Next::Close);
    }

    /// Plays the opponents' moves as anyone's are played, unless the game has moved on.
    pub fn advise(self, advice: Advice) {
        let Step { session, now } = self;
        for (seat, dir) in session.thinking.accept(advice, &session.round) {
            // A person may have taken the seat since the question.
            if let Some(opponent) =
                session.round.seat(seat).map(|taken| taken.player).filter(|player| !player.is_person())
            {
                // A refusal means only that the move came too late.
                _ = session.take_move(now, Move { from: opponent.id, seat, dir, tick: None });
            }
        }
        session.tick_if_ready(now);
    }

    /// The connections have changed: so many are watching, and someone may want a whole state in place of each diff.
    pub fn count_audience(self, spectators: usize, whole_states: bool) {
        let Step { session, now } = self;
        session.announcer.whole_states = whole_states;
        if session.announcer.spectators != spectators {
            session.announcer.spectators = spectators;
            session.changes.listing = true;
            session.recount_heads(now);
        }
    }

    /// Slows the round down: no tick comes, and no opponent is asked for a move, before `until`.
    pub fn hold_back(self, until: Millis) {
        let Step { session, now } = self;
        // Otherwise a player could get slow motion by running up their own account.
        if session.round.pauses_left().is_some() && session.next_tick().is_some_and(|tick| tick < until) {
            session.record(now, Event::Slowed);
            session.send_owed_snapshot(now);
        }
        session.timers.hold_back(until);
    }

    /// Does the first thing that is due, if anything is.
    pub fn wake(self) {
        let Step { session, now } = self;
        let Some((timer, due)) = session.timers.take_due(now) else { return };
        match timer {
            Timer::Tick => session.tick(now, due),
            Timer::TimeLimit => session.end_round(now, Next::Results),
            Timer::Countdown => session.play(now),
            Timer::Opponents => session.ask_opponents_in_turn(now),
            Timer::NextRound => session.start_next_round(now),
            Timer::Grace | Timer::Seating => session.roster_changed(now),
            Timer::Announcement => session.announce_changes(now),
            Timer::Tally => session.announce_tallies(),
            Timer::HeadCount => session.announce_heads(),
            Timer::Lull => session.look_for_lull(now),
        }
    }
}
