//! Built-in opponents: when they are seated, and when they are asked for a move.

use super::party::Member;
use super::{Effect, Session};
use crate::config::{MATCH_SEATS, OPPONENT_BEAT_MS};
use crate::engine::{Adviser, Dice, Dir, Level, Millis, Phase, Player, Seat};
use crate::error::{Error, ErrorCode};
use crate::ids::{Id, RoundId};
use crate::names;

/// A position, and the opponents who are to move in it.
pub struct Question {
    adviser: Box<dyn Adviser>,
    seats: Vec<(Seat, Level)>,
    /// The answer is of no use after the next tick.
    pub urgent: bool,
    asked: (RoundId, u64),
    /// Seeds the opponents' whims. It is public, so they learn nothing of the round's own dice.
    moment: usize,
}

pub struct Advice {
    moves: Vec<(Seat, Option<Dir>)>,
    asked: (RoundId, u64),
}

impl Question {
    /// The slow part.
    pub fn think(self) -> Advice {
        let mut dice = Dice::new(&self.moment.to_string());
        let moves = self.seats.iter().map(|&(seat, level)| (seat, self.adviser.advise(seat, level, &mut dice)));
        Advice { moves: moves.collect(), asked: self.asked }
    }
}

impl Session {
    pub(super) fn add_opponent(&mut self, level: Level) -> Result<(), Error> {
        if self.seats_wanted() >= self.setup.mode.max_seats {
            return Err(ErrorCode::SessionFull.because("every seat is taken"));
        }
        if self.round.game().adviser().is_none() {
            return Err(Error::bad_request("this game has no built-in opponent"));
        }
        // The first id from this secret that nobody here has, under a name that nobody here has.
        let candidates = (0u32..).map(|n| Id::derive(&[&self.secret.0[..], &n.to_le_bytes()].concat()));
        let mut players = candidates.map(|id| Player { id, bot: false, opponent: Some(level) });
        let unused = |player: &Player| {
            self.round.sitter_of(player.id).is_none()
                && self.party.members.iter().all(|m| self.name(m.player.id) != names::guest(player.id))
        };
        let player = players.find(unused).expect("there are more names than seats");
        self.party.members.push(Member::new(player, true));
        Ok(())
    }

    fn seats_wanted(&self) -> usize {
        self.party.members.iter().filter(|member| member.wants_seat()).count()
    }

    /// Opponents give way to people, and make up the numbers in a matched session.
    pub(super) fn balance_opponents(&mut self) {
        let seats = self.setup.mode.max_seats.min(if self.party.matched { MATCH_SEATS } else { usize::MAX });
        // Where a latecomer must wait for the next round, so does the opponent whose seat they get.
        if self.round.in_progress() && !self.setup.mode.late_entry {
            return;
        }
        while self.seats_wanted() > seats
            && let Some(last) = self.party.members.iter().rposition(|member| !member.is_person())
        {
            self.party.members.remove(last);
        }
        while self.party.matched && self.round.phase() == Phase::Waiting && self.seats_wanted() < seats {
            let first = self.party.members.iter().all(Member::is_person);
            if self.add_opponent(if first { Level::Strong } else { Level::Easy }).is_err() {
                break;
            }
        }
    }

    /// In a game that ticks, opponents look at every tick. In others they move on a beat, at a human pace.
    pub(super) fn prompt_opponents(&mut self, now: Millis) {
        if self.round.header.solo {
            return;
        }
        if self.round.game().tick_ms().is_some() {
            self.ask(|_, _| true);
        } else if self.timers.beat.is_none() && !self.party.members.iter().all(Member::is_person) {
            self.timers.beat = Some(now + OPPONENT_BEAT_MS);
        }
    }

    pub(super) fn beat(&mut self, now: Millis) {
        let beat = now / OPPONENT_BEAT_MS;
        self.ask(|seat, level| (beat + u64::from(seat)).is_multiple_of(if level == Level::Strong { 4 } else { 7 }));
        self.timers.beat = Some((beat + 1) * OPPONENT_BEAT_MS);
    }

    fn ask(&mut self, is_due: impl Fn(Seat, Level) -> bool) {
        let game = self.round.game();
        let opponents = self.round.sitters().iter().filter_map(|sitter| Some((sitter.seat, sitter.player.opponent?)));
        let seats: Vec<_> = opponents.filter(|&(seat, level)| game.in_play(seat) && is_due(seat, level)).collect();
        let asked = (self.round.header.id, self.round.ticks());
        let urgent = game.tick_ms().is_some();
        let answered = urgent && self.advised == Some(asked);
        if !(seats.is_empty() || self.asking || answered)
            && let Some(adviser) = game.adviser()
        {
            self.asking = true;
            let moment = if urgent { self.round.ticks() as usize } else { self.round.log().len() };
            self.effects.push_back(Effect::Ask(Question { adviser, seats, urgent, asked, moment }.into()));
        }
    }

    /// Plays the opponents' moves as anyone's are played, unless the game has moved on.
    pub fn advise(&mut self, now: Millis, advice: Advice) {
        self.asking = false;
        for (seat, dir) in advice.moves {
            if self.round.phase() != Phase::Running || advice.asked != (self.round.header.id, self.round.ticks()) {
                break;
            }
            self.advised = Some(advice.asked);
            if self.round.sitter(seat).is_some_and(|sitter| sitter.player.opponent.is_some()) {
                // A refusal means only that the move came too late.
                if self.round.header.lockstep {
                    _ = self.answer(now, seat, dir);
                } else if let Some(dir) = dir {
                    _ = self.steer(now, seat, dir, None);
                }
            }
        }
        if self.round.phase() == Phase::Running {
            self.prompt_opponents(now);
        }
    }
}
