//! How commands reach a session's task.
//!
//! The task looks into its inbox each time that it wakes, when its memory has gone cold. The libraries' channels spread
//! over several allocations, and tokio's takes 800 bytes before it holds anything. This is one small allocation.
//!
//! Locks are taken in one order: the inbox, then a reader, then its outbox.

use super::Command;
use super::prefetch::Piece;
use super::reader::Loan;
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use tokio::sync::oneshot;

/// Also the most commands that are handled before their answers are written.
pub const INBOX_SIZE: usize = 32;

/// The end that anyone may hold.
#[derive(Clone, Default)]
pub struct Inbox(Arc<Mutex<Queue>>);

#[derive(Default)]
struct Queue {
    commands: VecDeque<Queued>,
    task: Option<Waker>,
    is_closed: bool,
    /// The task is waiting for the store, and would leave a borrowed reader unread.
    refuses_loans: bool,
}

struct Queued {
    command: Command,
    /// Whoever found the inbox full waits until this is dropped.
    _sender: Option<oneshot::Sender<()>>,
}

impl Queue {
    fn push(&mut self, queued: Queued) {
        self.commands.push_back(queued);
        if let Some(task) = self.task.take() {
            task.wake();
        }
    }

    fn pop(&mut self) -> Option<Command> {
        let queued = self.commands.pop_front()?;
        if self.commands.is_empty() {
            // An idle session keeps no buffer.
            self.commands = VecDeque::new();
        }
        Some(queued.command)
    }
}

impl Inbox {
    /// If the inbox is full, this waits until the command has been taken. False if the session has left memory.
    pub async fn tell(&self, command: Command) -> bool {
        let taken = {
            let mut queue = self.0.lock();
            if queue.is_closed {
                return false;
            }
            if queue.commands.len() < INBOX_SIZE {
                queue.push(Queued { command, _sender: None });
                return true;
            }
            let (sender, taken) = oneshot::channel();
            queue.push(Queued { command, _sender: Some(sender) });
            taken
        };
        _ = taken.await;
        true
    }

    /// However full the inbox is.
    pub fn tell_at_once(&self, command: Command) {
        let mut queue = self.0.lock();
        if !queue.is_closed {
            queue.push(Queued { command, _sender: None });
        }
    }

    /// Offers the task a reader. If it can take none just now, the reader goes straight back.
    pub fn offer(&self, loan: Loan) {
        let mut queue = self.0.lock();
        if !queue.is_closed && !queue.refuses_loans {
            queue.push(Queued { command: Command::Offer(loan), _sender: None });
        }
    }

    pub async fn ask<T>(&self, command: impl FnOnce(oneshot::Sender<T>) -> Command) -> Option<T> {
        let (reply, answer) = oneshot::channel();
        self.tell(command(reply)).await;
        answer.await.ok()
    }
}

/// The task's end: the commands in its inbox, and the moves on a socket that it has been lent.
pub struct Commands {
    inbox: Inbox,
    loan: Option<Loan>,
}

impl Commands {
    pub fn new(inbox: Inbox) -> Commands {
        Commands { inbox, loan: None }
    }

    pub fn next(&mut self) -> impl Future<Output = Command> {
        poll_fn(|context| self.poll_next(context))
    }

    /// One that is already waiting.
    pub fn try_next(&mut self) -> Option<Command> {
        match &self.loan {
            Some(loan) => loan.try_move(),
            None => self.inbox.0.lock().pop(),
        }
    }

    fn poll_next(&mut self, context: &mut Context) -> Poll<Command> {
        let mut queue = self.inbox.0.lock();
        if let Some(command) = queue.pop() {
            // Any command ends the loan, since it may take the lender out of the session. Their next move lends again.
            self.loan = None;
            return Poll::Ready(command);
        }
        if queue.task.is_none() {
            queue.task = Some(context.waker().clone());
        }
        drop(queue);
        let Some(loan) = &self.loan else { return Poll::Pending };
        match loan.poll_move(context) {
            Poll::Ready(Some(command)) => return Poll::Ready(command),
            Poll::Ready(None) => self.loan = None,
            Poll::Pending => {}
        }
        Poll::Pending
    }

    pub fn memory(&self) -> [Piece; 2] {
        [Piece::of(&*self.inbox.0), self.loan.as_ref().map_or_default(Loan::memory)]
    }

    /// Takes moves from this socket until anything else comes.
    pub fn begin_loan(&mut self, loan: Loan) {
        self.loan = Some(loan);
    }

    /// Gives back every reader, even one whose offer is still in the inbox, and takes none until `accept_loans`.
    pub fn refuse_loans(&mut self) {
        self.loan = None;
        let mut queue = self.inbox.0.lock();
        queue.refuses_loans = true;
        queue.commands.retain(|queued| !matches!(queued.command, Command::Offer(_)));
    }

    pub fn accept_loans(&mut self) {
        self.inbox.0.lock().refuses_loans = false;
    }

    /// Refuses any more, and returns those that were waiting.
    pub fn close(&mut self) -> Vec<Command> {
        let mut queue = self.inbox.0.lock();
        queue.is_closed = true;
        queue.task = None;
        std::mem::take(&mut queue.commands).into_iter().map(|queued| queued.command).collect()
    }
}

impl Drop for Commands {
    fn drop(&mut self) {
        self.close();
    }
}
