//! Spectators who all get the same bytes. A write costs far more than the bytes in it, so a large gallery waits a
//! little and gets several frames at once.

use super::outbox::{Outbox, frame};
use crate::config::{GALLERY_HOLD_MS, GALLERY_SLICE, SMALL_AUDIENCE};
use crate::engine::Millis;
use indexmap::IndexMap;
use std::sync::Arc;

/// A feed this long is sent without further waiting.
const FULL_FEED_BYTES: usize = 32 * 1024;

#[derive(Default)]
pub struct Gallery {
    /// Each with the position in the feed up to which it has been written to.
    members: IndexMap<usize, (Arc<Outbox>, usize), foldhash::fast::RandomState>,
    /// The frames from position `start` on, which someone may still need.
    feed: Vec<u8>,
    start: usize,
    /// When the next sweep should begin.
    due: Option<Millis>,
    /// The members that the sweep has yet to reach, and the end of the feed when it began. It runs downward, so
    /// removing a member never moves an unswept one past it.
    sweep: Option<(usize, usize)>,
}

impl Gallery {
    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn add(&mut self, outbox: Arc<Outbox>) {
        self.members.insert(outbox.key(), (outbox, self.start + self.feed.len()));
    }

    pub fn remove(&mut self, outbox: &Arc<Outbox>) -> bool {
        self.catch_up(outbox) && self.members.swap_remove(&outbox.key()).is_some()
    }

    /// Brings one member up to date, so that a message for it alone keeps its place. False if it is not a member.
    pub fn catch_up(&mut self, outbox: &Arc<Outbox>) -> bool {
        self.members.get_index_of(&outbox.key()).map(|index| self.write_to(index)).is_some()
    }

    fn write_to(&mut self, index: usize) {
        let (outbox, position) = &mut self.members[index];
        outbox.flush(&self.feed[*position - self.start..]);
        *position = self.start + self.feed.len();
    }

    pub fn push(&mut self, now: Millis, text: &str) {
        frame(text, &mut self.feed);
        if self.len() <= SMALL_AUDIENCE || self.feed.len() > FULL_FEED_BYTES {
            self.due = Some(now);
        }
        self.due.get_or_insert(now + GALLERY_HOLD_MS.min(self.members.len() as Millis / 5));
    }

    /// When `flush` next has work to do.
    pub fn deadline(&self) -> Option<Millis> {
        self.sweep.map(|_| 0).or(self.due)
    }

    /// Writes to the next slice of members, if it is time.
    pub fn flush(&mut self, now: Millis) {
        if self.sweep.is_none() && self.due.take_if(|due| *due <= now).is_some() {
            self.sweep = Some((self.len(), self.start + self.feed.len()));
        }
        let Some((remaining, end)) = self.sweep else { return };
        let remaining = remaining.min(self.len());
        let next = remaining.saturating_sub(GALLERY_SLICE);
        (next..remaining).for_each(|index| self.write_to(index));
        self.sweep = (next > 0).then_some((next, end));
        if next == 0 {
            self.feed.drain(..end - self.start);
            self.start = end;
        }
    }

    /// Empties the gallery, with everyone up to date.
    pub fn disperse(mut self) -> impl Iterator<Item = Arc<Outbox>> {
        (0..self.len()).for_each(|index| self.write_to(index));
        self.members.into_values().map(|(outbox, _)| outbox)
    }
}
