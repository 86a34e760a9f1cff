//! Spectators who all get the same bytes. A write costs far more than the bytes in it, so a large gallery waits a
//! little and gets several frames at once.

use super::outbox::{Outbox, frame};
use crate::config::{GALLERY_HOLD_MS, GALLERY_SLICE, SMALL_AUDIENCE, SPECTATORS_PER_MS};
use crate::engine::Millis;
use indexmap::IndexMap;
use std::sync::Arc;

/// A feed this long is sent without further waiting.
const FULL_FEED_BYTES: usize = 32 * 1024;

/// A position is a count of all the bytes that have ever been in the feed.
#[derive(Default)]
pub struct Gallery {
    /// By [`Outbox::key`].
    spectators: IndexMap<usize, Spectator, foldhash::fast::RandomState>,
    /// The frames that someone may still need.
    feed: Vec<u8>,
    /// The position of the feed's first byte.
    start: usize,
    /// When the next sweep should begin.
    due: Option<Millis>,
    sweep: Option<Sweep>,
}

struct Spectator {
    outbox: Arc<Outbox>,
    /// They have been sent everything before this position.
    position: usize,
}

/// One round of writing to everybody, a slice at a time. It runs from the last spectator to the first, so that
/// removing one never moves another out of its way.
struct Sweep {
    /// The spectators at indexes below this have yet to be written to.
    remaining: usize,
    /// When it is done, nobody needs anything before this position.
    covers: usize,
}

impl Gallery {
    pub fn len(&self) -> usize {
        self.spectators.len()
    }

    fn end(&self) -> usize {
        self.start + self.feed.len()
    }

    pub fn includes(&self, outbox: &Arc<Outbox>) -> bool {
        self.spectators.contains_key(&outbox.key())
    }

    pub fn add(&mut self, outbox: Arc<Outbox>) {
        self.spectators.insert(outbox.key(), Spectator { outbox, position: self.end() });
    }

    pub fn remove(&mut self, outbox: &Arc<Outbox>) {
        self.catch_up(outbox);
        self.spectators.swap_remove(&outbox.key());
        if self.spectators.is_empty() {
            *self = Gallery::default();
        }
    }

    /// Brings one spectator up to date, so that a message for them alone keeps its place.
    pub fn catch_up(&mut self, outbox: &Arc<Outbox>) {
        if let Some(index) = self.spectators.get_index_of(&outbox.key()) {
            self.write_to(index);
        }
    }

    fn write_to(&mut self, index: usize) {
        let end = self.end();
        let spectator = &mut self.spectators[index];
        spectator.outbox.flush(&self.feed[spectator.position - self.start..]);
        spectator.position = end;
    }

    pub fn push(&mut self, now: Millis, text: &str) {
        if self.spectators.is_empty() {
            return;
        }
        frame(text, &mut self.feed);
        if self.len() <= SMALL_AUDIENCE || self.feed.len() > FULL_FEED_BYTES {
            self.due = Some(now);
        } else if self.due.is_none() {
            self.due = Some(now + GALLERY_HOLD_MS.min(self.len() as Millis / SPECTATORS_PER_MS));
        }
    }

    /// What is in the feed is not to wait for more.
    pub fn hurry(&mut self, now: Millis) {
        self.due = self.due.and(Some(now));
    }

    /// Writes to the next slice of spectators, if it is time. Returns when to call it again.
    pub fn flush(&mut self, now: Millis) -> Option<Millis> {
        let sweep = match self.sweep.take() {
            Some(sweep) => sweep,
            None if self.due.is_some_and(|due| due <= now) => {
                self.due = None;
                Sweep { remaining: self.len(), covers: self.end() }
            }
            None => return self.due,
        };
        let slice_end = sweep.remaining.min(self.len());
        let remaining = slice_end.saturating_sub(GALLERY_SLICE);
        for index in remaining..slice_end {
            self.write_to(index);
        }
        if remaining > 0 {
            self.sweep = Some(Sweep { remaining, ..sweep });
            return Some(now);
        }
        self.feed.drain(..sweep.covers - self.start);
        self.start = sweep.covers;
        self.due
    }

    /// Empties the gallery, with everyone up to date.
    pub fn disperse(mut self) -> impl Iterator<Item = Arc<Outbox>> {
        for index in 0..self.len() {
            self.write_to(index);
        }
        self.spectators.into_values().map(|spectator| spectator.outbox)
    }
}
