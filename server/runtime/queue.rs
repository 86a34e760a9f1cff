//! The queue between sessions and the store. Sessions never wait to put something in, and all share each commit.

use crate::config::MAX_BACKLOG_BYTES;
use crate::ids::Code;
use crate::store::{Lease, Record, Write};
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use tokio::sync::{Notify, oneshot};

/// Answers `true` once the write is durable and on the leaderboards, and `false` if its lease was refused.
/// No answer means that it is not stored yet.
pub type Receipt = oneshot::Receiver<bool>;

/// One session's next write. Changes merge in it, so a slow store costs no more memory than the sessions do.
pub struct PendingWrite {
    pub lease: Lease,
    pending: Mutex<Option<Write>>,
}

impl PendingWrite {
    pub fn new(lease: Lease) -> Arc<PendingWrite> {
        Arc::new(PendingWrite { lease, pending: Mutex::default() })
    }
}

#[derive(Default)]
pub struct WriteQueue {
    queue: Mutex<Queue>,
    /// Someone is waiting for a receipt.
    pub hurry: Notify,
    failing: AtomicBool,
    deleted: Mutex<foldhash::HashSet<Code>>,
}

#[derive(Default)]
struct Queue {
    /// Finished rounds and news, and roughly their size.
    writes: Vec<Write>,
    bytes: usize,
    /// Slots that can wait for the period to end, and slots that cannot.
    lazy: Vec<Arc<PendingWrite>>,
    urgent: Vec<Arc<PendingWrite>>,
    waiting: Vec<(Option<Lease>, oneshot::Sender<bool>)>,
}

pub struct Batch {
    pub writes: Arc<Vec<Write>>,
    pub waiting: Vec<(Option<Lease>, oneshot::Sender<bool>)>,
}

impl WriteQueue {
    /// Adds `bytes` to a session's log, where they begin at `offset`.
    pub fn append(&self, slot: &Arc<PendingWrite>, offset: usize, bytes: &[u8]) {
        let mut pending = slot.pending.lock();
        match &mut *pending {
            Some(Write::Append { bytes: log, .. } | Write::Session { record: Record { log, .. }, .. }) => {
                log.extend(bytes)
            }
            Some(_) => {}
            None => {
                *pending = Some(Write::Append { lease: slot.lease, offset, bytes: bytes.to_vec() });
                drop(pending);
                self.queue.lock().lazy.push(slot.clone());
            }
        }
    }

    /// Until the store has caught up, `is_deleted` keeps the session from being loaded again.
    pub fn delete(&self, slot: &Arc<PendingWrite>) {
        self.deleted.lock().insert(slot.lease.code);
        self.replace(slot, Write::Delete(slot.lease));
    }

    pub fn is_deleted(&self, code: Code) -> bool {
        self.deleted.lock().contains(&code)
    }

    pub fn committed(&self, writes: &[Write]) {
        let mut deleted = self.deleted.lock();
        for write in writes {
            if let Write::Delete(lease) = write {
                deleted.remove(&lease.code);
            }
        }
    }

    /// Replaces a session, within the period.
    pub fn replace(&self, slot: &Arc<PendingWrite>, write: Write) {
        let fresh = slot.pending.lock().replace(write).is_none();
        if fresh {
            self.queue.lock().lazy.push(slot.clone());
        }
    }

    /// Commits soon, with the session's own write, if there is one, in the same commit as the others.
    pub fn commit(
        &self,
        session: Option<(&Arc<PendingWrite>, Write)>,
        writes: impl IntoIterator<Item = Write>,
    ) -> Receipt {
        let (sender, receipt) = oneshot::channel();
        let mut queue = self.queue.lock();
        let lease = session.map(|(slot, write)| {
            if slot.pending.lock().replace(write).is_none() || !self.is_failing() {
                queue.urgent.push(slot.clone());
            }
            slot.lease
        });
        let kept = writes.into_iter().all(|write| queue.push(write));
        if kept && !self.is_failing() {
            queue.waiting.push((lease, sender));
            self.hurry.notify_one();
        }
        receipt
    }

    /// Commits soon whatever is waiting.
    pub fn flush(&self) -> Receipt {
        let mut queue = self.queue.lock();
        let lazy = std::mem::take(&mut queue.lazy);
        queue.urgent.extend(lazy);
        drop(queue);
        self.commit(None, [])
    }

    /// Commits within the period.
    pub fn add(&self, write: Write) {
        self.queue.lock().push(write);
    }

    /// The next commit. Rounds come before sessions, which may be deleted in it.
    pub fn take(&self, everything: bool) -> Batch {
        let mut queue = self.queue.lock();
        let Queue { mut writes, mut urgent, waiting, lazy, .. } = std::mem::take(&mut *queue);
        if everything {
            urgent.extend(lazy)
        } else {
            queue.lazy = lazy
        }
        writes.reserve(urgent.len());
        writes.extend(urgent.iter().filter_map(|slot| slot.pending.lock().take()));
        Batch { writes: writes.into(), waiting }
    }

    pub fn is_awaited(&self) -> bool {
        !self.queue.lock().waiting.is_empty()
    }

    pub fn is_failing(&self) -> bool {
        self.failing.load(Ordering::Relaxed)
    }

    /// Returns whether that is a change. While the store fails, nobody is kept waiting for it.
    pub fn set_failing(&self, failing: bool) -> bool {
        let mut queue = self.queue.lock();
        if failing {
            queue.waiting.clear();
        }
        self.failing.swap(failing, Ordering::Relaxed) != failing
    }

    /// Writes that wait for a commit.
    pub fn backlog(&self) -> usize {
        let queue = self.queue.lock();
        queue.writes.len() + queue.lazy.len() + queue.urgent.len()
    }
}

impl Queue {
    fn push(&mut self, write: Write) -> bool {
        const OVERHEAD: usize = 512;
        if self.bytes >= MAX_BACKLOG_BYTES {
            return false;
        }
        self.bytes += match &write {
            Write::Round { log, scores, .. } => log.len() + OVERHEAD * (1 + scores.len()),
            _ => OVERHEAD,
        };
        if self.bytes >= MAX_BACKLOG_BYTES {
            tracing::error!("the store's backlog is full; further results will be lost until it recovers");
        }
        self.writes.push(write);
        true
    }
}
