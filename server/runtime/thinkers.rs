//! The threads on which opponents think: one for each core, at the lowest priority, so that they never delay a tick.
//!
//! Addresses share them equally by the time that they use, and an address's sessions take turns. A turn is one
//! opponent's move, so a small question never waits for the whole of a large one.

use crate::accounts::{Account, AddressKey, Cost};
use crate::session::{Advice, Question};
use parking_lot::{Condvar, Mutex};
use std::collections::{BTreeMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Once};
use std::time::Duration;
use tokio::sync::oneshot;

pub struct Thinkers {
    shared: Arc<Shared>,
    /// A server on which nobody plays against an opponent has no such threads.
    started: Once,
}

#[derive(Default)]
struct Shared {
    queue: Mutex<FairQueue<AddressKey, Job>>,
    has_work: Condvar,
}

struct Job {
    question: Box<Question>,
    payer: Account,
    answer: oneshot::Sender<Advice>,
}

impl Default for Thinkers {
    fn default() -> Thinkers {
        Thinkers { shared: Arc::default(), started: Once::new() }
    }
}

impl Thinkers {
    /// Dropping the receiver withdraws the question. It gives an error if an opponent panics.
    pub fn ask(&self, question: Box<Question>, payer: Account) -> oneshot::Receiver<Advice> {
        self.started.call_once(|| {
            for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
                let shared = self.shared.clone();
                std::thread::spawn(move || think_for_ever(&shared));
            }
        });
        let (answer, advice) = oneshot::channel();
        let mut queue = self.shared.queue.lock();
        // Here too, because on a busy machine these threads may not run for a long time.
        queue.discard_oldest(&payer.address_key(), |job| job.answer.is_closed());
        queue.push(payer.address_key(), Job { question, payer, answer });
        self.shared.has_work.notify_one();
        advice
    }
}

fn think_for_ever(shared: &Shared) {
    lower_priority();
    loop {
        let mut job = shared.next_job();
        let began = thread_time();
        if catch_unwind(AssertUnwindSafe(|| job.question.think_for_one())).is_err() {
            continue;
        }
        let spent = thread_time().saturating_sub(began);
        job.payer.charge(Cost::Work(spent));
        let address = job.payer.address_key();
        let mut queue = shared.queue.lock();
        queue.spend(address, spent);
        if job.question.is_answered() {
            drop(queue);
            _ = job.answer.send(job.question.into_advice());
        } else {
            queue.push(address, job);
        }
    }
}

impl Shared {
    /// Waits for a question that is still wanted.
    fn next_job(&self) -> Job {
        let mut queue = self.queue.lock();
        loop {
            match queue.pop() {
                Some(job) if job.answer.is_closed() => {}
                Some(job) => return job,
                None => self.has_work.wait(&mut queue),
            }
        }
    }
}

#[cfg(target_os = "linux")]
fn lower_priority() {
    const LOWEST: i32 = 19;
    _ = rustix::process::setpriority_process(Some(rustix::thread::gettid()), LOWEST);
}

/// The CPU time that this thread has had. At the lowest priority, time on the clock would be mostly waiting.
#[cfg(target_os = "linux")]
fn thread_time() -> Duration {
    rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

#[cfg(not(target_os = "linux"))]
fn lower_priority() {}

#[cfg(not(target_os = "linux"))]
fn thread_time() -> Duration {
    static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed()
}

/// Serves whichever key has used the least time, and each key's items in order.
struct FairQueue<K, T> {
    lanes: BTreeMap<K, Lane<T>>,
    /// The time used by the lane that was last served. A new lane starts from it, so idling earns no credit.
    level: Duration,
}

struct Lane<T> {
    used: Duration,
    items: VecDeque<T>,
}

impl<K, T> Default for FairQueue<K, T> {
    fn default() -> Self {
        FairQueue { lanes: BTreeMap::new(), level: Duration::ZERO }
    }
}

impl<K: Ord, T> FairQueue<K, T> {
    fn lane(&mut self, key: K) -> &mut Lane<T> {
        self.lanes.entry(key).or_insert(Lane { used: self.level, items: VecDeque::new() })
    }

    fn push(&mut self, key: K, item: T) {
        self.lane(key).items.push_back(item);
    }

    fn spend(&mut self, key: K, time: Duration) {
        self.lane(key).used += time;
    }

    fn discard_oldest(&mut self, key: &K, is_stale: impl Fn(&T) -> bool) {
        if let Some(lane) = self.lanes.get_mut(key) {
            while lane.items.pop_front_if(|item| is_stale(item)).is_some() {}
        }
    }

    fn pop(&mut self) -> Option<T> {
        self.lanes.retain(|_, lane| !lane.items.is_empty());
        let lane = self.lanes.values_mut().min_by_key(|lane| lane.used)?;
        self.level = lane.used;
        lane.items.pop_front()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_with_cheap_questions_does_not_wait_behind_one_with_many_dear_ones() {
        let mut queue = FairQueue::default();
        for _ in 0..100 {
            queue.push("greedy", ("greedy", 1000));
        }
        let serve = |queue: &mut FairQueue<_, _>| {
            let (address, micros) = queue.pop().unwrap();
            queue.spend(address, Duration::from_micros(micros));
            address
        };
        for _ in 0..50 {
            serve(&mut queue);
        }
        for _ in 0..15 {
            queue.push("honest", ("honest", 100));
        }
        let served: Vec<_> = (0..17).map(|_| serve(&mut queue)).collect();
        let greedy_turns = served.iter().filter(|&&address| address == "greedy").count();
        assert_eq!((served[0], greedy_turns), ("honest", 2), "{served:?}");
    }
}
