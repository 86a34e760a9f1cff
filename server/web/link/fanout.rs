//! The forwarder's branches of the owner's galleries. Each is a gallery here, whose feed comes over the link.

use super::messages::ChannelId;
use crate::engine::Millis;
use crate::runtime::{BranchId, Gallery, Outbox};
use foldhash::{HashMap, HashSet};
use std::sync::Arc;

/// The owner has already held a feed back for as long as it should wait, so a branch needs no clock.
const AT_ONCE: Millis = 0;

#[derive(Default)]
pub struct Fanout {
    galleries: HashMap<BranchId, Gallery>,
    members: HashMap<ChannelId, Member>,
    /// The branches that have slices left to write.
    sweeping: HashSet<BranchId>,
}

struct Member {
    branch: BranchId,
    outbox: Arc<Outbox>,
}

impl Fanout {
    pub fn add(&mut self, channel: ChannelId, outbox: Arc<Outbox>, branch: BranchId) {
        self.galleries.entry(branch).or_default().add(outbox.clone());
        self.members.insert(channel, Member { branch, outbox });
    }

    /// Sends the connection all that its branch has had, and takes it out.
    pub fn remove(&mut self, channel: ChannelId) {
        let Some(Member { branch, outbox }) = self.members.remove(&channel) else { return };
        let Some(gallery) = self.galleries.get_mut(&branch) else { return };
        gallery.remove(&outbox);
        if gallery.is_empty() {
            self.galleries.remove(&branch);
        }
    }

    /// Writes the frames to the branch's first slice. Returns whether there are more to write.
    pub fn feed(&mut self, branch: BranchId, frames: &[u8]) -> bool {
        // Its last member may have just gone.
        let Some(gallery) = self.galleries.get_mut(&branch) else { return false };
        gallery.push_frames(AT_ONCE, frames);
        let has_more = gallery.flush(AT_ONCE).is_some();
        if has_more {
            self.sweeping.insert(branch);
        }
        has_more
    }

    /// Writes to one slice of each branch that has any left. Returns whether there are still more.
    pub fn write_slices(&mut self) -> bool {
        self.sweeping
            .retain(|branch| self.galleries.get_mut(branch).and_then(|gallery| gallery.flush(AT_ONCE)).is_some());
        !self.sweeping.is_empty()
    }

    /// Empties every branch, with everyone up to date.
    pub fn disperse(&mut self) {
        let channels: Vec<ChannelId> = self.members.keys().copied().collect();
        for channel in channels {
            self.remove(channel);
        }
    }
}
