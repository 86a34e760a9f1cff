//! A connection that its session serves by itself, and not in a gallery: what it is owed, and by when.

use super::feed::Feed;
use super::outbox::Outbox;
use crate::config::{CATCH_UP_MS, OWN_UNREAD_BYTES};
use crate::engine::{Millis, Seat};
use crate::ids::PlayerId;
use crate::protocol::SharedSnapshot;
use std::sync::Arc;

pub const AT_ONCE: Millis = 0;

/// The play that recipients may not have been given yet. Keeping it once for all of them means that a racer's move
/// touches no rival's outbox.
#[derive(Default)]
pub struct Recent {
    pub diffs: Feed,
    /// The state after the last diff.
    pub state: Option<Box<SharedSnapshot>>,
}

pub struct Recipient {
    pub outbox: Arc<Outbox>,
    pub player: Option<PlayerId>,
    pub team: Option<Seat>,
    takes: Takes,
    /// When what it is owed must be written.
    pub due: Option<Millis>,
}

#[derive(PartialEq)]
enum Takes {
    /// It has been given those before this position in the feed.
    Diffs {
        position: usize,
    },
    States,
    /// It takes whole states, but has not had the newest: it was behind in reading, or is one of many spectators.
    StatesButSkipped,
}

impl Recipient {
    pub fn new(
        outbox: Arc<Outbox>,
        player: Option<PlayerId>,
        team: Option<Seat>,
        whole_states: bool,
        recent: &Recent,
    ) -> Recipient {
        let takes = if whole_states { Takes::States } else { Takes::Diffs { position: recent.diffs.end() } };
        Recipient { outbox, player, team, takes, due: None }
    }

    /// Where it is in the feed, if it takes diffs.
    pub fn position(&self) -> Option<usize> {
        if let Takes::Diffs { position } = self.takes { Some(position) } else { None }
    }

    pub fn takes_diffs(&self) -> bool {
        self.position().is_some()
    }

    /// The message follows on from the play before it.
    pub fn queue(&mut self, recent: &Recent, text: &str) {
        self.catch_up(recent);
        self.outbox.queue(text);
        self.write_by(AT_ONCE);
    }

    pub fn queue_snapshot(&mut self, recent: &Recent, snapshot: &SharedSnapshot, due: Millis) {
        self.outbox.queue_frames(self.takes.owed_diffs(recent));
        if self.takes == Takes::StatesButSkipped {
            self.takes = Takes::States;
        }
        let text = self.team.map_or_else(|| snapshot.text_for(self.player), |team| snapshot.text_for_team(team));
        self.outbox.queue(&text);
        self.write_by(due);
    }

    /// There is a new diff in the feed.
    pub fn owe_diff(&mut self, recent: &Recent, due: Millis) {
        // Until it is written it is neither charged nor counted as unread, so only a little may wait.
        if self.position().is_some_and(|position| recent.diffs.end() - position > OWN_UNREAD_BYTES) {
            self.outbox.flush(self.takes.owed_diffs(recent));
        }
        self.write_by(due);
    }

    pub fn skip_state(&mut self, now: Millis) {
        self.takes = Takes::StatesButSkipped;
        self.write_by(now + CATCH_UP_MS);
    }

    /// Queues the play that it has not been given.
    pub fn catch_up(&mut self, recent: &Recent) {
        match (&self.takes, &recent.state) {
            (Takes::StatesButSkipped, Some(state)) => self.queue_snapshot(recent, state, AT_ONCE),
            _ => self.outbox.queue_frames(self.takes.owed_diffs(recent)),
        }
    }

    /// Writes what it is owed, except a state that it is still too far behind for.
    pub fn write(&mut self, now: Millis, recent: &Recent) {
        let has_skipped = self.takes == Takes::StatesButSkipped;
        let must_wait = has_skipped && self.outbox.is_behind();
        if has_skipped && !must_wait {
            self.catch_up(recent);
        }
        self.outbox.flush(self.takes.owed_diffs(recent));
        self.due = must_wait.then_some(now + CATCH_UP_MS);
    }

    fn write_by(&mut self, due: Millis) {
        self.due = Some(self.due.map_or(due, |earlier| earlier.min(due)));
    }
}

impl Takes {
    /// The frames of the diffs that are owed, which the caller must pass on.
    fn owed_diffs<'a>(&mut self, recent: &'a Recent) -> &'a [u8] {
        let Takes::Diffs { position } = self else { return &[] };
        recent.diffs.since(std::mem::replace(position, recent.diffs.end()))
    }
}
