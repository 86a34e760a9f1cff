//! Whether a round is ranked, and which board each of its scores goes on. It all follows from the round's log.

use super::{Millis, Round, Seat, TakenSeat};
use crate::config::{FREE_PAUSES, LONGEST_STALL_MS, PLAY_FOR_A_PAUSE_MS, SCRIPT_MOVES, SCRIPT_MOVES_A_SECOND};
use crate::words::words;

words! {
    /// Why a round goes on no board.
    Unranked, "reason" {
        Options = "options", Private = "private", Pauses = "pauses", Crowd = "crowd", Rematch = "rematch",
        Practice = "practice"
    }
}

words! {
    /// Whose leaderboard a score goes on.
    Board, "board" { People = "people", Bots = "bots" }
}

/// What has happened in a round that bears on its being ranked.
#[derive(Default)]
pub struct Referee {
    pub pauses: u32,
    paused_too_often: bool,
    made_private: bool,
}

impl Referee {
    pub(super) fn count_pause(&mut self, clock: Millis) {
        self.pauses += 1;
        self.paused_too_often |= self.pauses > pauses_allowed(clock);
    }

    pub(super) fn note_made_private(&mut self) {
        self.made_private = true;
    }
}

fn pauses_allowed(clock: Millis) -> u32 {
    FREE_PAUSES + (clock / PLAY_FOR_A_PAUSE_MS) as u32
}

impl Round {
    /// Whether it was played in a private session, for any part of it.
    pub fn is_private(&self) -> bool {
        self.header.private || self.referee.made_private
    }

    /// `None` for a ranked round.
    pub fn unranked(&self) -> Option<Unranked> {
        if self.header.voting.is_some() {
            Some(Unranked::Crowd)
        } else if self.header.original.is_some() {
            Some(Unranked::Rematch)
        } else if self.header.is_practice() {
            Some(Unranked::Practice)
        } else if !self.header.ranked {
            Some(Unranked::Options)
        } else if self.header.refereed && self.is_private() && !self.header.solo {
            Some(Unranked::Private)
        } else if self.counts_pauses() && self.referee.paused_too_often {
            Some(Unranked::Pauses)
        } else {
            None
        }
    }

    /// A pause is time to think, which matters only against a clock.
    fn counts_pauses(&self) -> bool {
        self.header.refereed && (self.header.limit_ms.is_some() || self.game().tick_ms().is_some())
    }

    /// How often it can pause and stay ranked, unless that is no concern.
    pub fn pauses_left(&self) -> Option<u32> {
        let is_at_stake = self.counts_pauses() && self.unranked().is_none();
        is_at_stake.then(|| pauses_allowed(self.clock()).saturating_sub(self.referee.pauses))
    }

    /// How much more play earns a pause, while none is left.
    pub fn next_pause_in(&self, clock: Millis) -> Option<Millis> {
        (self.pauses_left() == Some(0)).then_some(PLAY_FOR_A_PAUSE_MS - clock % PLAY_FOR_A_PAUSE_MS)
    }

    /// The board that this seat's score goes on, if any.
    pub fn board_for(&self, seat: Seat) -> Option<Board> {
        let TakenSeat { player, move_rate, .. } = self.seat(seat)?;
        let winner_only = self.kind.mode(&self.header.mode).is_ok_and(|mode| mode.lists_winner_only);
        let is_listed =
            self.unranked().is_none() && player.is_person() && move_rate.moves > 0 && (!winner_only || self.won(seat));
        let is_bot = player.bot || (self.header.judges_pace && move_rate.is_a_scripts());
        is_listed.then_some(if is_bot { Board::Bots } else { Board::People })
    }

    /// As the round ended. Removing a winner afterwards changes no leaderboard.
    fn won(&self, seat: Seat) -> bool {
        let places = self.rank_those(|taken| !taken.forfeit);
        places.contains(&(seat, 1)) && places.iter().any(|&(_, place)| place > 1)
    }
}

/// How fast a seat has moved.
///
/// Moves are timed in blocks of as many as a hand could at most make in a second. A stalled network delivers a hand's
/// moves in a bunch, so a slow block excuses quick ones after it, for as much time as it took too long.
#[derive(Clone, Copy, Default)]
pub struct MoveRate {
    pub moves: u32,
    /// On the round's clock.
    block_began: Millis,
    excused_ms: Millis,
    quick_blocks_in_a_row: u32,
}

impl MoveRate {
    pub(super) fn starting_at(clock: Millis) -> MoveRate {
        MoveRate { block_began: clock, ..MoveRate::default() }
    }

    pub(super) fn count_move(&mut self, clock: Millis) {
        const SECOND: Millis = 1000;
        self.moves += 1;
        if !self.moves.is_multiple_of(SCRIPT_MOVES_A_SECOND) || self.is_a_scripts() {
            return;
        }
        let took = clock - std::mem::replace(&mut self.block_began, clock);
        if took >= SECOND {
            self.excused_ms = self.excused_ms.max(took - SECOND).min(LONGEST_STALL_MS);
            self.quick_blocks_in_a_row = 0;
        } else if self.excused_ms >= SECOND - took {
            self.excused_ms -= SECOND - took;
        } else {
            self.excused_ms = 0;
            self.quick_blocks_in_a_row += 1;
        }
    }

    fn is_a_scripts(&self) -> bool {
        self.quick_blocks_in_a_row * SCRIPT_MOVES_A_SECOND >= SCRIPT_MOVES
    }
}
