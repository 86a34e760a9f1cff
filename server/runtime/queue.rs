//! The write queue, between sessions and the store. Nobody waits to put something in, and all share each commit.

use super::health::{Duty, Health};
use crate::config::MAX_BACKLOG_BYTES;
use crate::ids::{Code, PlayerId};
use crate::names::Name;
use crate::people::Person;
use crate::store::{Lease, SessionWrite, Write};
use parking_lot::Mutex;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use tokio::sync::{Notify, oneshot};

/// Answers `true` once the write is durable and on the leaderboards, and `false` if its lease was refused.
/// No answer means that it is not stored yet.
pub type Receipt = oneshot::Receiver<bool>;

/// One session's next write. Changes merge in it, so a slow store costs no more memory than the sessions do.
pub struct PendingWrite {
    pub lease: Lease,
    write: Mutex<Option<SessionWrite>>,
}

impl PendingWrite {
    pub fn new(lease: Lease) -> Arc<PendingWrite> {
        Arc::new(PendingWrite { lease, write: Mutex::default() })
    }

    /// Returns whether nothing was pending, in which case the queue has yet to be told.
    fn merge(&self, change: SessionWrite) -> bool {
        let mut pending = self.write.lock();
        match &mut *pending {
            Some(write) => {
                write.merge(change);
                false
            }
            None => {
                *pending = Some(change);
                true
            }
        }
    }

    /// Adds to the log of a write that is already waiting. False if none is.
    pub fn extend_log(&self, bytes: &[u8]) -> bool {
        let Some(write) = &mut *self.write.lock() else { return false };
        write.bytes.extend_from_slice_copy(bytes);
        true
    }

    pub fn take(&self) -> Option<SessionWrite> {
        self.write.lock().take()
    }
}

#[derive(Default)]
pub struct WriteQueue {
    queue: Mutex<Queue>,
    /// Tells the committer that someone is waiting for a receipt.
    pub hurry: Notify,
    health: Health,
}

/// No hash tables: each size that one grows through leaves the allocator with another half-megabyte page.
#[derive(Default)]
struct Queue {
    /// Everything but sessions, in order, and roughly its size.
    writes: Vec<Write>,
    bytes: usize,
    /// Sessions that can wait for the period to end, and sessions that cannot.
    lazy: Vec<Arc<PendingWrite>>,
    urgent: Vec<Arc<PendingWrite>>,
    /// Sessions to delete when the period ends.
    deletions: Vec<Lease>,
    waiters: Vec<Waiter>,
    /// Those whose new names are in `writes`. Holding them keeps the names in memory until the store has them.
    renamed: BTreeMap<PlayerId, Person>,
    /// Sessions whose deletion is queued or being committed.
    deleted: BTreeSet<Code>,
    /// Players whose unfinished rounds have changed in this period, each with the writes that nobody has hurried.
    unfinished: BTreeMap<PlayerId, Vec<Arc<PendingWrite>>>,
    /// Those of the last period, while its commit is under way.
    unfinished_committing: BTreeSet<PlayerId>,
}

/// Whoever holds a receipt.
pub struct Waiter {
    pub lease: Option<Lease>,
    pub answer: oneshot::Sender<bool>,
}

/// One commit. Give it back to [`WriteQueue::committed`].
pub struct Batch {
    pub writes: Arc<Vec<Write>>,
    pub waiters: Vec<Waiter>,
    _renamed: BTreeMap<PlayerId, Person>,
}

impl WriteQueue {
    /// Queues a change to a session, for the commit that ends the period.
    pub fn add_session(&self, session: &Arc<PendingWrite>, change: SessionWrite) {
        let unfinished = change.document.as_ref().and_then(|document| document.unfinished.as_ref());
        let player = unfinished.map(|round| round.player);
        if session.merge(change) {
            self.queue.lock().lazy.push(session.clone());
        }
        if let Some(player) = player {
            let mut queue = self.queue.lock();
            let sessions = queue.unfinished.entry(player).or_default();
            if !sessions.iter().any(|known| Arc::ptr_eq(known, session)) {
                sessions.push(session.clone());
            }
        }
    }

    /// Queues a change to a session for a commit soon, with its round's results in the same commit.
    pub fn add_session_urgently(
        &self,
        session: &Arc<PendingWrite>,
        change: SessionWrite,
        results: Option<Write>,
    ) -> Receipt {
        let mut queue = self.queue.lock();
        // While commits fail nothing empties the lists, so a session is not put in them twice.
        if session.merge(change) || !self.health.is_failing_at(Duty::Commits) {
            queue.urgent.push(session.clone());
        }
        let kept = results.is_none_or(|write| queue.push(write));
        if kept { self.receipt(&mut queue, Some(session.lease)) } else { unanswered() }
    }

    /// Deletes a session within the period. Until then, `is_deleted` keeps it from being loaded again.
    pub fn delete(&self, lease: Lease) {
        let mut queue = self.queue.lock();
        queue.deleted.insert(lease.code);
        queue.deletions.push(lease);
    }

    pub fn is_deleted(&self, code: Code) -> bool {
        self.queue.lock().deleted.contains(&code)
    }

    /// Queues a write for the commit that ends the period.
    pub fn add(&self, write: Write) {
        self.queue.lock().push(write);
    }

    /// Queues writes, and asks for a commit soon.
    pub fn add_urgently(&self, writes: Vec<Write>) -> Receipt {
        let mut queue = self.queue.lock();
        for write in writes {
            if !queue.push(write) {
                return unanswered();
            }
        }
        self.receipt(&mut queue, None)
    }

    /// Commits a new name within the period.
    pub fn rename(&self, person: &Person, name: Name) {
        let mut queue = self.queue.lock();
        // Under the lock, so that memory and the store agree on which of two names came last.
        person.set_name(Some(name.clone()));
        if queue.push(Write::Name(person.id(), Some(name))) {
            queue.renamed.insert(person.id(), person.clone());
        }
    }

    /// Whether this node has a newer name for the player than the store has.
    pub fn is_renaming(&self, player: PlayerId) -> bool {
        self.queue.lock().renamed.contains_key(&player)
    }

    /// Hurries any changes to a player's unfinished rounds. `None` if the store has them all.
    pub fn commit_unfinished(&self, player: PlayerId) -> Option<Receipt> {
        let mut queue = self.queue.lock();
        if let Some(sessions) = queue.unfinished.get_mut(&player).map(std::mem::take) {
            queue.urgent.extend(sessions);
        } else if !queue.unfinished_committing.contains(&player) {
            return None;
        }
        Some(self.receipt(&mut queue, None))
    }

    /// While commits fail, nobody is kept waiting.
    fn receipt(&self, queue: &mut Queue, lease: Option<Lease>) -> Receipt {
        let (answer, receipt) = oneshot::channel();
        if !self.health.is_failing_at(Duty::Commits) {
            queue.waiters.push(Waiter { lease, answer });
            self.hurry.notify_one();
        }
        receipt
    }

    /// The next commit. With `period_is_over`, it includes what could wait.
    pub fn take(&self, period_is_over: bool) -> Batch {
        let mut guard = self.queue.lock();
        let queue = &mut *guard;
        let mut writes = std::mem::take(&mut queue.writes);
        queue.bytes = 0;
        add_writes(&mut queue.urgent, &mut writes);
        if period_is_over {
            add_writes(&mut queue.lazy, &mut writes);
            queue.unfinished_committing.extend(std::mem::take(&mut queue.unfinished).into_keys());
            // Last, because a round is stored under its session's lease.
            writes.extend(std::mem::take(&mut queue.deletions).into_iter().map(Write::Delete));
        }
        let waiters = std::mem::take(&mut queue.waiters);
        Batch { writes: writes.into(), waiters, _renamed: std::mem::take(&mut queue.renamed) }
    }

    pub fn committed(&self, batch: &Batch) {
        let mut queue = self.queue.lock();
        queue.unfinished_committing = BTreeSet::new();
        for write in batch.writes.iter() {
            if let Write::Delete(lease) = write {
                queue.deleted.remove(&lease.code);
            }
        }
    }

    pub fn is_awaited(&self) -> bool {
        !self.queue.lock().waiters.is_empty()
    }

    /// Whether the store is failing at any of its duties.
    pub fn is_failing(&self) -> bool {
        self.health.is_failing()
    }

    pub fn report_failure(&self, duty: Duty, cause: &str) {
        let mut queue = self.queue.lock();
        self.health.report_failure(duty, cause);
        if duty == Duty::Commits {
            queue.waiters.clear();
        }
    }

    pub fn report_success(&self, duty: Duty) {
        self.health.report_success(duty);
    }

    /// Writes that wait for a commit.
    pub fn backlog(&self) -> usize {
        let queue = self.queue.lock();
        queue.writes.len() + queue.lazy.len() + queue.urgent.len() + queue.deletions.len()
    }
}

/// The list keeps its room, because about as many sessions will write in the next period.
fn add_writes(sessions: &mut Vec<Arc<PendingWrite>>, writes: &mut Vec<Write>) {
    writes.reserve(sessions.len());
    writes.extend(sessions.drain(..).filter_map(|session| session.take()).map(Write::Session));
}

fn unanswered() -> Receipt {
    let (_, receipt) = oneshot::channel();
    receipt
}

impl Queue {
    /// Returns false, and drops the write, if the backlog is full.
    fn push(&mut self, write: Write) -> bool {
        /// Roughly what a write or a score takes in memory.
        const OVERHEAD: usize = 512;
        if self.bytes >= MAX_BACKLOG_BYTES {
            return false;
        }
        self.bytes += match &write {
            Write::Round { log, summary, .. } => log.len() + OVERHEAD * (1 + summary.scores.len()),
            _ => OVERHEAD,
        };
        if self.bytes >= MAX_BACKLOG_BYTES {
            tracing::error!("the store's backlog is full; further results will be lost until it recovers");
        }
        self.writes.push(write);
        true
    }
}
