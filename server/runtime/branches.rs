//! The part of a gallery whose connections are on other nodes.
//!
//! Each such node has a branch of the gallery. The feed crosses its link once, and that node writes it to the branch's
//! members. Someone who is to get a message of their own is first taken out of their branch. They are then written to
//! through their outbox, which keeps everything in order, until a sweep finds them up to date and puts them back.

use super::feed::Feed;
use super::gallery::Spectator;
use super::outbox::Outbox;
use foldhash::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub type BranchId = u64;

static NEXT_ID: AtomicU64 = AtomicU64::new(0);

/// Carries feeds to another node.
pub trait BranchLink: Send + Sync {
    /// Takes all of the frames, or returns false and takes none.
    fn offer_feed(&self, branch: BranchId, frames: &[u8]) -> bool;
}

#[derive(Default)]
pub struct Branches {
    branches: Vec<Branch>,
    /// Every branch has been sent everything before this position.
    position: usize,
    /// Those who are in no branch just now, by [`Outbox::key`].
    apart: HashMap<usize, Spectator>,
}

struct Branch {
    id: BranchId,
    link: Arc<dyn BranchLink>,
    /// By [`Outbox::key`].
    members: HashMap<usize, Arc<Outbox>>,
}

impl Branches {
    pub fn len(&self) -> usize {
        self.apart.len() + self.branches.iter().map(|branch| branch.members.len()).sum::<usize>()
    }

    pub fn includes(&self, outbox: &Arc<Outbox>) -> bool {
        let key = outbox.key();
        self.branches.iter().any(|branch| branch.members.contains_key(&key)) || self.apart.contains_key(&key)
    }

    pub fn add(&mut self, spectator: Spectator) {
        self.apart.insert(spectator.outbox.key(), spectator);
    }

    pub fn remove(&mut self, outbox: &Arc<Outbox>) -> Option<Spectator> {
        self.set_apart(outbox);
        self.apart.remove(&outbox.key())
    }

    /// From here until the next sweep, all their output goes through their outbox.
    pub fn set_apart(&mut self, outbox: &Arc<Outbox>) -> Option<&mut Spectator> {
        let member = self.branches.iter_mut().find_map(|branch| branch.members.remove(&outbox.key()));
        if let Some(member) = member {
            self.take_back(member);
        }
        self.apart.get_mut(&outbox.key())
    }

    /// Their node sends them all that their branch has had, and no more.
    fn take_back(&mut self, outbox: Arc<Outbox>) {
        if let Some(relay) = outbox.relay() {
            relay.set_branch(None);
        }
        self.add(Spectator { outbox, position: self.position });
    }

    /// Sends everyone the rest of the feed.
    pub fn sweep(&mut self, feed: &Feed) {
        for branch in std::mem::take(&mut self.branches) {
            if !branch.members.is_empty() && branch.link.offer_feed(branch.id, feed.since(self.position)) {
                self.branches.push(branch);
            } else {
                // What a full link refuses waits in each member's outbox, within its own bound.
                self.disband(branch);
            }
        }
        self.position = feed.end();
        for (_, mut spectator) in std::mem::take(&mut self.apart) {
            spectator.catch_up(feed);
            if spectator.outbox.has_sent_everything() {
                self.hand_over(spectator.outbox);
            } else {
                self.add(spectator);
            }
        }
    }

    fn disband(&mut self, branch: Branch) {
        for member in branch.members.into_values() {
            self.take_back(member);
        }
    }

    /// Puts someone who is up to date into their node's branch.
    fn hand_over(&mut self, outbox: Arc<Outbox>) {
        let relay = outbox.relay().expect("only forwarded connections are added");
        let branch = self.branch_on(relay.link());
        relay.set_branch(Some(branch.id));
        branch.members.insert(outbox.key(), outbox);
    }

    fn branch_on(&mut self, link: Arc<dyn BranchLink>) -> &mut Branch {
        let existing = self.branches.iter().position(|branch| Arc::ptr_eq(&branch.link, &link));
        let index = existing.unwrap_or(self.branches.len());
        if existing.is_none() {
            self.branches.push(Branch { id: NEXT_ID.fetch_add(1, Relaxed), link, members: HashMap::default() });
        }
        &mut self.branches[index]
    }

    /// Takes everyone out.
    pub fn disperse(mut self) -> impl Iterator<Item = Spectator> {
        for branch in std::mem::take(&mut self.branches) {
            self.disband(branch);
        }
        self.apart.into_values()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::accounts::Account;
    use crate::engine::Dice;
    use crate::runtime::outbox::frame;
    use crate::runtime::{Gallery, Relay};
    use parking_lot::Mutex;
    use std::sync::atomic::AtomicBool;
    use std::task::{Context, Poll};

    const CONNECTIONS: usize = 5;

    /// Another node, whose link fills when the test says so.
    #[derive(Default)]
    struct Node {
        is_full: AtomicBool,
        seen: Mutex<[Seen; CONNECTIONS]>,
    }

    #[derive(Default)]
    struct Seen {
        branch: Option<BranchId>,
        bytes: Vec<u8>,
    }

    struct Channel {
        node: Arc<Node>,
        index: usize,
    }

    impl BranchLink for Node {
        fn offer_feed(&self, branch: BranchId, frames: &[u8]) -> bool {
            if self.is_full.load(Relaxed) {
                return false;
            }
            for seen in self.seen.lock().iter_mut().filter(|seen| seen.branch == Some(branch)) {
                seen.bytes.extend(frames);
            }
            true
        }
    }

    impl Relay for Channel {
        fn offer(&self, frames: &[u8]) -> bool {
            if self.node.is_full.load(Relaxed) {
                return false;
            }
            self.node.seen.lock()[self.index].bytes.extend(frames);
            true
        }

        fn poll_room(&self, _: &mut Context) -> Poll<()> {
            Poll::Pending
        }

        fn link(&self) -> Arc<dyn BranchLink> {
            self.node.clone()
        }

        fn set_branch(&self, branch: Option<BranchId>) {
            self.node.seen.lock()[self.index].branch = branch;
        }
    }

    #[test]
    fn nothing_is_lost_repeated_or_reordered_however_the_link_fills() {
        let node = Arc::new(Node::default());
        let connect = |index| Outbox::relayed(Channel { node: node.clone(), index }, Account::default());
        let outboxes: [Arc<Outbox>; CONNECTIONS] = std::array::from_fn(connect);
        let mut owed: [Vec<u8>; CONNECTIONS] = Default::default();
        let mut gallery = Gallery::default();
        let mut dice = Dice::new("branches");
        for step in 0..5000 {
            let text = step.to_string();
            let index = dice.below(CONNECTIONS);
            let outbox = &outboxes[index];
            match dice.below(8) {
                0 => node.is_full.store(dice.below(3) == 0, Relaxed),
                1 if gallery.includes(outbox) => gallery.remove(outbox),
                1 | 2 if !gallery.includes(outbox) => gallery.add(outbox.clone()),
                3 => {
                    gallery.catch_up(outbox);
                    outbox.queue(&text);
                    outbox.flush(&[]);
                    frame(&text, &mut owed[index]);
                }
                4 | 5 => _ = gallery.flush(0),
                _ => {
                    gallery.push(0, &text);
                    for index in (0..CONNECTIONS).filter(|&index| gallery.includes(&outboxes[index])) {
                        frame(&text, &mut owed[index]);
                    }
                }
            }
        }
        node.is_full.store(false, Relaxed);
        gallery.disperse();
        for (index, outbox) in outboxes.iter().enumerate() {
            outbox.flush(&[]);
            assert!(node.seen.lock()[index].bytes == owed[index], "connection {index}");
        }
    }
}
