//! One session's task. It feeds the session commands and the time, and carries out the effects.

mod commands;
mod storing;

use super::audience::{Audience, Outgoing};
use super::directory::Key;
use super::queue::Receipt;
use super::saver::Saver;
use super::{Command, Farewell, Hub, Inbox, Outbox};
use crate::config::TICK_GRID_MS;
use crate::engine::Millis;
use crate::error::Error;
use crate::protocol::{Reason, ServerMessage};
use crate::session::{Advice, Effect, Session};
use futures_channel::mpsc;
use futures_util::{FutureExt, StreamExt};
use std::future::poll_fn;
use std::panic::AssertUnwindSafe;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;
use storing::Awaited;
use tokio::sync::oneshot;
use tokio::task::coop::cooperative;
use tokio::time::{Sleep, sleep_until};

struct Task {
    hub: Arc<Hub>,
    session: Session,
    inbox: mpsc::Receiver<Command>,
    audience: Audience,
    saver: Saver,
    listed: Option<Key>,
    /// While the store is awaited, until the time given, commands wait their turn.
    awaiting: Option<(Awaited, Receipt, Millis)>,
    advice: Option<oneshot::Receiver<Advice>>,
    /// A player who has left, and is to hear the results first.
    leaver: Option<(Arc<Outbox>, oneshot::Sender<()>)>,
    /// When to tell the players of a change in spectators, and when to leave memory.
    notice: Option<Millis>,
    unload: Option<Millis>,
    done: Option<Done>,
}

enum Done {
    /// The session is no more.
    Closed,
    /// It is in the store, or on another node.
    Moved,
    /// It is in the store, and the server will close the sockets once that is durable.
    Stopped,
    Crashed,
}

enum Wake {
    Command(Command),
    Stored(bool),
    Advice(Advice),
    Time,
}

pub fn new(hub: Arc<Hub>, session: Session, saver: Saver) -> (Inbox, impl Future<Output = ()>) {
    let (sender, inbox) = Inbox::new();
    let (audience, listed, awaiting, advice, leaver, notice, unload, done) = Default::default();
    let mut task =
        Task { hub, session, inbox, audience, saver, listed, awaiting, advice, leaver, notice, unload, done };
    let life = async move {
        let done = AssertUnwindSafe(task.run()).catch_unwind().await;
        task.finish(done.unwrap_or(Done::Crashed));
    };
    (sender, life)
}

impl Task {
    async fn run(&mut self) -> Done {
        let mut timer = pin!(sleep_until(self.hub.epoch));
        let (mut alarm, mut now) = (None, self.hub.now());
        loop {
            self.carry_out(now);
            let deadline = self.attend(now);
            if let Some(done) = self.done.take() {
                return done;
            }
            let behind = deadline.is_some_and(|at| at <= now);
            if behind {
                tokio::task::yield_now().await;
            } else if let Some(at) = deadline.filter(|_| deadline != alarm) {
                timer.as_mut().reset(self.hub.epoch + Duration::from_millis(at.next_multiple_of(TICK_GRID_MS)));
                alarm = deadline;
            }
            let wake = poll_fn(|context| match self.poll(context, deadline.map(|_| timer.as_mut())) {
                Poll::Pending if behind => Poll::Ready(Wake::Time),
                wake => wake,
            });
            // Gives way to other tasks now and then, even if the inbox is never empty.
            let wake = cooperative(wake).await;
            now = self.hub.now();
            match wake {
                Wake::Command(command) => self.handle_batch(now, command),
                Wake::Stored(stored) => self.stored(now, stored),
                Wake::Advice(advice) => self.session.advise(now, advice),
                Wake::Time => alarm = None,
            }
            self.keep_time(now);
        }
    }

    fn poll(&mut self, context: &mut std::task::Context, timer: Option<Pin<&mut Sleep>>) -> Poll<Wake> {
        if let Some((_, receipt, _)) = &mut self.awaiting {
            if let Poll::Ready(stored) = receipt.poll_unpin(context) {
                return Poll::Ready(match stored {
                    // The round goes on at its new owner, so these results are not to be announced at all.
                    Ok(false) => Wake::Command(Command::Overtaken(self.saver.lease().epoch)),
                    _ => Wake::Stored(stored.is_ok()),
                });
            }
        } else if let Some(Poll::Ready(advice)) = self.advice.as_mut().map(|advice| advice.poll_unpin(context)) {
            self.advice = None;
            return Poll::Ready(Wake::Advice(advice.expect("a built-in opponent panicked")));
        } else if let Poll::Ready(command) = self.inbox.poll_next_unpin(context) {
            return Poll::Ready(Wake::Command(command.unwrap_or(Command::Stop)));
        }
        timer.map_or(Poll::Pending, |timer| timer.poll(context).map(|()| Wake::Time))
    }

    fn carry_out(&mut self, now: Millis) {
        while let Some(effect) = self.session.next_effect() {
            let audience = &mut self.audience;
            match effect {
                Effect::Broadcast(text) => {
                    [false, true]
                        .into_iter()
                        .for_each(|whole| audience.broadcast(now, whole, None, Outgoing::Text(&text)));
                }
                Effect::Diff { text, whole, mover } => {
                    audience.broadcast(now, false, mover, Outgoing::Text(&text));
                    whole
                        .into_iter()
                        .for_each(|mut state| audience.broadcast(now, true, mover, Outgoing::Snapshot(&mut state)));
                }
                Effect::Snapshot(mut state) => {
                    [false, true]
                        .into_iter()
                        .for_each(|whole| audience.broadcast(now, whole, None, Outgoing::Snapshot(&mut state)));
                }
                Effect::Resync(mut state) => audience.broadcast(now, false, None, Outgoing::Snapshot(&mut state)),
                Effect::Evict(id) => _ = audience.outbox_of(id).inspect(|outbox| self.dismiss(outbox, Reason::Removed)),
                Effect::Ask(question) => self.advice = Some(self.hub.thinkers.ask(question)),
                Effect::Finish => self.await_store(now, Awaited::Results),
            }
        }
    }

    fn keep_time(&mut self, now: Millis) {
        if self.awaiting.as_ref().is_some_and(|&(.., patience)| patience <= now) {
            self.stored(now, false);
        }
        if self.session.deadline().is_some_and(|at| at <= now) && self.done.is_none() {
            if let Some(due) = self.session.next_tick().filter(|&due| due <= now) {
                self.hub.metrics.lateness.observe((now - due) as f64 / 1000.0);
            }
            self.session.wake(now);
        }
        if self.notice.take_if(|at| *at <= now).is_some() {
            self.audience.send_to_players(&ServerMessage::Audience { spectators: self.session.spectators }.encode());
        }
        // Until the store has it, memory holds the only copy.
        if self.unload.take_if(|at| *at <= now).is_some() && self.audience.is_empty() && !self.hub.queue.is_failing() {
            self.await_store(now, Awaited::Release);
        }
    }

    /// Journals, writes to the sockets, and returns when there is next something to do.
    fn attend(&mut self, now: Millis) -> Option<Millis> {
        if self.session.is_closed() {
            self.done = Some(Done::Closed);
        } else {
            self.save();
        }
        let flush = self.audience.flush(now);
        self.hub.metrics.sent.inc_by(std::mem::take(&mut self.audience.sent));
        let idle = self.audience.is_empty() && self.awaiting.is_none();
        self.unload = idle.then(|| self.unload.unwrap_or(now + self.hub.limits.idle.as_millis() as Millis));
        let patience = self.awaiting.as_ref().map(|&(.., patience)| patience);
        [flush, self.session.deadline(), patience, self.notice, self.unload].into_iter().flatten().min()
    }

    fn finish(&mut self, done: Done) {
        let lease = self.saver.lease();
        match done {
            Done::Closed => self.saver.delete(&self.hub),
            Done::Stopped => _ = self.saver.release(&self.hub, self.session.round(), self.stored_party()),
            Done::Crashed => {
                self.saver.abandon();
                tracing::error!(game = self.session.round().kind.name, "a session panicked and was stopped")
            }
            Done::Moved => {}
        }
        self.hub.directory.update(&mut self.listed, None);
        self.hub.forget(lease.code);
        self.inbox.close();
        for outbox in self.audience.disperse() {
            outbox.flush(&[]);
            match done {
                Done::Closed => outbox.send(&ServerMessage::Left { reason: Reason::Closed }),
                Done::Crashed => outbox.send(&ServerMessage::Left { reason: Reason::Crashed }),
                Done::Moved => outbox.close(Farewell::SessionMoved),
                Done::Stopped => {}
            }
        }
        // Every move is owed an answer.
        while let Ok(command) = self.inbox.try_recv() {
            if let (Command::Message(outbox, _) | Command::Refuse(outbox, _), Done::Closed | Done::Crashed) =
                (command, &done)
            {
                outbox.send(&ServerMessage::Error(&Error::not_in_session()));
            }
        }
    }
}
