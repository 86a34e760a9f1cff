//! Threads on which built-in opponents think, at the lowest priority, so that they never delay a tick.

use crate::session::{Advice, Question};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::mpsc::{Sender, channel};
use tokio::sync::oneshot;

type Job = (Box<Question>, oneshot::Sender<Advice>);

/// Urgent questions have a thread of their own. A session asks one at a time, which bounds both queues.
#[derive(Default)]
pub struct Thinkers([OnceLock<Sender<Job>>; 2]);

impl Thinkers {
    pub fn ask(&self, question: Box<Question>) -> oneshot::Receiver<Advice> {
        let (sender, advice) = oneshot::channel();
        _ = self.0[usize::from(question.urgent)].get_or_init(start).send((question, sender));
        advice
    }
}

fn start() -> Sender<Job> {
    let (sender, jobs) = channel::<Job>();
    std::thread::spawn(move || {
        #[cfg(target_os = "linux")]
        let _ = rustix::process::setpriority_process(Some(rustix::thread::gettid()), 19);
        for (question, answer) in jobs {
            if let Ok(advice) = catch_unwind(AssertUnwindSafe(|| question.think())) {
                _ = answer.send(advice);
            }
        }
    });
    sender
}
