//! Spectators who all get the same bytes. A write costs far more than the bytes in it, so a large gallery waits a
//! little and gets several frames at once.

use super::branches::Branches;
use super::feed::Feed;
use super::outbox::Outbox;
use crate::config::{GALLERY_HOLD_MS, GALLERY_SLICE, SMALL_AUDIENCE, SPECTATORS_PER_MS};
use crate::engine::Millis;
use indexmap::IndexMap;
use std::sync::Arc;

/// A feed this long is sent without further waiting.
const FULL_FEED_BYTES: usize = 32 * 1024;

#[derive(Default)]
pub struct Gallery {
    /// Those on this node, by [`Outbox::key`].
    spectators: IndexMap<usize, Spectator, foldhash::fast::RandomState>,
    /// Those on other nodes.
    branches: Branches,
    feed: Feed,
    /// When the next sweep should begin.
    due: Option<Millis>,
    sweep: Option<Sweep>,
}

pub struct Spectator {
    pub outbox: Arc<Outbox>,
    /// They have been sent everything before this position.
    pub position: usize,
}

impl Spectator {
    pub fn catch_up(&mut self, feed: &Feed) {
        self.outbox.flush(feed.since(self.position));
        self.position = feed.end();
    }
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
        self.spectators.len() + self.branches.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn includes(&self, outbox: &Arc<Outbox>) -> bool {
        self.spectators.contains_key(&outbox.key()) || self.branches.includes(outbox)
    }

    pub fn add(&mut self, outbox: Arc<Outbox>) {
        let spectator = Spectator { outbox, position: self.feed.end() };
        if spectator.outbox.relay().is_some() {
            self.branches.add(spectator);
        } else {
            self.spectators.insert(spectator.outbox.key(), spectator);
        }
    }

    pub fn remove(&mut self, outbox: &Arc<Outbox>) {
        let removed = self.spectators.swap_remove(&outbox.key()).or_else(|| self.branches.remove(outbox));
        if let Some(mut spectator) = removed {
            spectator.catch_up(&self.feed);
        }
        if self.is_empty() {
            *self = Gallery::default();
        }
    }

    /// Brings one spectator up to date, so that a message for them alone keeps its place.
    pub fn catch_up(&mut self, outbox: &Arc<Outbox>) {
        if let Some(spectator) = self.spectators.get_mut(&outbox.key()).or_else(|| self.branches.set_apart(outbox)) {
            spectator.catch_up(&self.feed);
        }
    }

    /// What is queued in this outbox is to go out with the next sweep.
    pub fn include_queued(&mut self, outbox: &Arc<Outbox>) {
        self.branches.set_apart(outbox);
    }

    /// For frames that have already waited, on the owner.
    pub fn push_frames(&mut self, now: Millis, frames: &[u8]) {
        self.feed.push_frames(frames);
        self.due = Some(now);
    }

    pub fn push(&mut self, now: Millis, text: &str) {
        if self.is_empty() {
            return;
        }
        self.feed.push(text);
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
                // Other nodes first, so that they write while this one does.
                self.branches.sweep(&self.feed);
                Sweep { remaining: self.spectators.len(), covers: self.feed.end() }
            }
            None => return self.due,
        };
        let slice_end = sweep.remaining.min(self.spectators.len());
        let remaining = slice_end.saturating_sub(GALLERY_SLICE);
        for index in remaining..slice_end {
            self.spectators[index].catch_up(&self.feed);
        }
        if remaining > 0 {
            self.sweep = Some(Sweep { remaining, ..sweep });
            return Some(now);
        }
        self.feed.forget_before(sweep.covers);
        self.due
    }

    /// Empties the gallery, with everyone up to date.
    pub fn disperse(self) -> Vec<Arc<Outbox>> {
        let mut outboxes = Vec::new();
        for mut spectator in self.spectators.into_values().chain(self.branches.disperse()) {
            spectator.catch_up(&self.feed);
            outboxes.push(spectator.outbox);
        }
        outboxes
    }
}
