//! How far behind one player is in lockstep. It is kept from round to round.
//!
//! A move need not name its tick, so a late one is known by counting: each missed tick is still owed an answer, and
//! that many moves are dropped. But a bot may skip ticks, and would then be in debt for ever. Only silence tells it from
//! a slow bot, which sends late answers for as long as it owes any. So now and then a tick is held up to listen.

use crate::config::{MISSES_BETWEEN_LISTENING, MISSES_IN_A_ROW};
use crate::engine::Millis;

#[derive(Default)]
pub struct Lateness {
    misses_in_a_row: u32,
    /// How many of its next moves answer ticks that have gone by.
    owed: u32,
    /// When it could begin on the oldest answer that it owes.
    thinking_since: Millis,
    /// The last late answer in the present wait.
    late_answer: Option<LateAnswer>,
    misses_until_listening: u32,
    /// If it says nothing until then, it owes nothing.
    listening_until: Option<Millis>,
}

struct LateAnswer {
    at: Millis,
    took: Millis,
}

impl Lateness {
    pub fn is_waited_for(&self) -> bool {
        self.misses_in_a_row < MISSES_IN_A_ROW
    }

    pub fn has_just_missed(&self) -> bool {
        self.misses_in_a_row > 0
    }

    pub fn owes(&self) -> bool {
        self.owed > 0
    }

    pub fn count_miss(&mut self) {
        self.misses_in_a_row += 1;
    }

    /// It has not answered the state that it was sent at `asked_at`, but may yet.
    pub fn owe(&mut self, asked_at: Millis) {
        if self.owed == 0 {
            self.thinking_since = self.thinking_since.max(asked_at);
        }
        self.owed += 1;
    }

    pub fn answer_late(&mut self, now: Millis) {
        self.misses_in_a_row = 0;
        self.owed = self.owed.saturating_sub(1);
        self.late_answer = Some(LateAnswer { at: now, took: now - self.thinking_since });
        self.thinking_since = now;
        self.listening_until = None;
    }

    /// It has answered the newest state, or said which tick it means, so there is nothing to count.
    pub fn clear(&mut self) {
        *self = Lateness::default();
    }

    /// After a miss. A bot that answered at about the pace of the ticks, or faster, is given two waits to go on.
    pub fn listen_if_in_doubt(&mut self, move_ms: Millis) {
        self.misses_until_listening = self.misses_until_listening.saturating_sub(1);
        let Some(answer) = self.late_answer.take() else { return };
        if answer.took <= move_ms + move_ms / 2 && self.misses_until_listening == 0 {
            self.listening_until = Some(answer.at + 2 * move_ms);
            self.misses_until_listening = MISSES_BETWEEN_LISTENING;
        }
    }

    /// Returns when the listening ends, if it is still going on.
    pub fn listen(&mut self, now: Millis) -> Option<Millis> {
        if self.listening_until.is_some_and(|until| until <= now) {
            self.listening_until = None;
            self.owed = 0;
        }
        self.listening_until
    }
}
