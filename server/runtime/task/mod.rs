//! One session's task. It gives the session commands and the time, and carries out its effects.

mod bill;
mod commands;
mod storing;

use super::audience::Audience;
use super::inbox::Commands;
use super::prefetch::{self, Piece};
use super::saver::Saver;
use super::{Command, Farewell, Hub, Inbox, Outbox};
use crate::accounts::Cost;
use crate::config::{CATCH_UP_MS, QUESTION_WORK, TICK_GRID_MS};
use crate::engine::Millis;
use crate::error::Error;
use crate::protocol::{Reason, ServerMessage};
use crate::session::{Advice, Effect, Session};
use bill::Bill;
use futures_util::FutureExt;
use futures_util::future::OptionFuture;
use std::ops::ControlFlow::{self, Break, Continue};
use std::panic::AssertUnwindSafe;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::time::Duration;
use storing::{Commit, StoreWait};
use tokio::sync::oneshot;
use tokio::task::{coop::cooperative, yield_now};
use tokio::time::{Sleep, sleep_until};

struct Task {
    hub: Arc<Hub>,
    session: Session,
    commands: Commands,
    audience: Audience,
    saver: Saver,
    bill: Bill,
    /// While the store is awaited, commands stay in the inbox.
    store_wait: Option<Box<StoreWait>>,
    /// The answer to the opponents' last question.
    advice: Option<oneshot::Receiver<Advice>>,
    /// When to leave memory. It is set while the session has no connection.
    unload_at: Option<Millis>,
}

/// What wakes a task.
enum Event {
    Command(Command),
    Commit(Commit),
    Advice(Advice),
    Time,
}

/// How long a task waits if nothing else wakes it.
#[derive(PartialEq)]
enum Wait {
    /// Something is due already, so it only lets other tasks run.
    Briefest,
    UntilAlarm,
    Endless,
}

/// Why a task ends.
#[derive(Clone, Copy, Debug, PartialEq)]
enum End {
    /// The session is no more.
    Closed,
    /// It is in the store, or on another node.
    Moved,
    /// The server is stopping, and will close the connections once the session is stored.
    Stopped,
    Crashed,
}

/// Returns the session's inbox, and the task to spawn.
pub fn new(hub: Arc<Hub>, session: Session, saver: Saver) -> (Inbox, impl Future<Output = ()>) {
    let inbox = Inbox::default();
    let mut task = Task {
        hub,
        bill: Bill::settled(session.round()),
        session,
        commands: Commands::new(inbox.clone()),
        audience: Audience::default(),
        saver,
        store_wait: None,
        advice: None,
        unload_at: None,
    };
    let life = async move {
        let end = AssertUnwindSafe(task.run()).catch_unwind().await;
        task.finish(end.unwrap_or(End::Crashed));
    };
    (inbox, life)
}

impl Task {
    async fn run(&mut self) -> End {
        tracing::debug!(game = self.session.round().kind.name, "a session is in memory");
        let mut alarm = pin!(sleep_until(self.hub.started_at));
        let mut now = self.hub.now();
        // Someone may have been erased while the session was in the store.
        if let Break(end) = self.drop_the_erased(now) {
            return end;
        }
        loop {
            self.charge_players(now);
            self.wait_for_host(now);
            self.carry_out_effects(now);
            if self.session.is_closed() {
                return End::Closed;
            }
            self.save();
            let wait = match self.write_and_plan(now) {
                None => Wait::Endless,
                Some(deadline) if deadline <= now => Wait::Briefest,
                Some(deadline) => {
                    self.set_alarm(alarm.as_mut(), deadline);
                    Wait::UntilAlarm
                }
            };
            // Cooperative, so that the task gives way to others even if its inbox is never empty.
            let event = cooperative(self.next_event(wait, alarm.as_mut())).await;
            now = self.hub.now();
            if let Break(end) = self.handle_event(now, event) {
                return end;
            }
        }
    }

    /// The alarm is kept from one wait to the next, because setting one is costly.
    fn set_alarm(&self, alarm: Pin<&mut Sleep>, deadline: Millis) {
        let at = self.hub.started_at + Duration::from_millis(deadline.next_multiple_of(TICK_GRID_MS));
        if alarm.deadline() != at {
            alarm.reset(at);
        }
    }

    async fn next_event(&mut self, wait: Wait, alarm: Pin<&mut Sleep>) -> Event {
        let prefetch = prefetch::on_waking(self.memory());
        let is_free = self.store_wait.is_none();
        let commit = OptionFuture::from(self.store_wait.as_mut().map(|wait| &mut wait.receipt));
        let advice = OptionFuture::from(self.advice.as_mut());
        tokio::select! {
            biased;
            never = prefetch => never,
            Some(answer) = commit => Event::Commit(Commit::of(answer.ok())),
            Some(advice) = advice, if is_free => Event::Advice(advice.expect("an opponent panicked")),
            command = self.commands.next(), if is_free => Event::Command(command),
            () = alarm, if wait == Wait::UntilAlarm => Event::Time,
            () = yield_now(), if wait == Wait::Briefest => Event::Time,
        }
    }

    /// What a move or a tick goes through, in about that order.
    fn memory(&self) -> [Piece; 8] {
        let round = self.session.round();
        let [inbox, reader] = self.commands.memory();
        let [outbox, socket] = self.audience.players().next().map_or_default(|(_, outbox)| outbox.memory());
        let end_of_log = round.log().last().map_or_default(Piece::of);
        [inbox, reader, Piece::of(self), Piece::of(round.game()), end_of_log, self.saver.memory(), outbox, socket]
    }

    fn handle_event(&mut self, now: Millis, event: Event) -> ControlFlow<End> {
        match event {
            Event::Command(command) => {
                self.handle(now, command)?;
                self.handle_waiting(now)?;
            }
            Event::Commit(commit) => {
                self.end_store_wait(now, commit)?;
                self.handle_waiting(now)?;
            }
            Event::Advice(advice) => {
                self.advice = None;
                if let Some(step) = self.session.step(now) {
                    step.advise(advice);
                }
            }
            Event::Time => {}
        }
        self.keep_time(now)
    }

    /// Does whatever has come due, however the task was woken.
    fn keep_time(&mut self, now: Millis) -> ControlFlow<End> {
        if let Some(wait) = &self.store_wait {
            return if wait.gives_up_at <= now { self.end_store_wait(now, Commit::Delayed) } else { Continue(()) };
        }
        if let Some(due) = self.session.next_tick().filter(|&due| due <= now) {
            self.hub.metrics.lateness.observe((now - due) as f64 / 1000.0);
        }
        if let Some(step) = self.session.step(now) {
            step.wake();
        }
        self.carry_out_effects(now);
        self.unload_if_idle(now);
        Continue(())
    }

    fn carry_out_effects(&mut self, now: Millis) {
        while let Some(effect) = self.session.next_effect() {
            match effect {
                Effect::Message(text) => self.audience.send_to_all(now, &text),
                Effect::Diff { text, state, mover } => self.audience.send_diff(now, &text, state, mover),
                Effect::Blocked(player) => {
                    if let Some(outbox) = self.audience.outbox_of(player) {
                        self.audience.send_to(&outbox, &ServerMessage::Blocked.encode());
                    }
                }
                Effect::Snapshot(snapshot) => self.audience.send_snapshot_to_all(now, &snapshot),
                Effect::Resync(snapshot) => self.audience.resync(now, &snapshot),
                Effect::Tally(text) => self.audience.send_tally(now, &text),
                Effect::Beat(text) => {
                    self.audience.send_to_all(now, &text);
                    self.audience.hurry(now);
                }
                Effect::Regroup(players) => {
                    for (player, group) in players {
                        self.audience.regroup(player, group);
                    }
                }
                Effect::PlacesInLine(places) => {
                    for (player, place) in places {
                        self.audience.send_with_next(player, &ServerMessage::Line { place }.encode());
                    }
                }
                Effect::Remove(player) => self.remove(player),
                Effect::Ask(question) => {
                    let payer = self.bill.payer(&self.audience).cloned().unwrap_or_default();
                    self.advice = Some(self.hub.thinkers.ask(question, payer));
                    let wait = self.bill.share(Cost::Work(QUESTION_WORK), &self.audience);
                    self.hold_back(now, wait);
                }
                Effect::StoreResults => self.store_results(now),
            }
        }
    }

    fn charge_players(&mut self, now: Millis) {
        let wait = self.bill.charge_players(self.session.round(), &self.audience);
        self.hold_back(now, wait);
    }

    /// Bots can play faster than a slow computer reads. Its host would be cut off, and could never pause them.
    fn wait_for_host(&mut self, now: Millis) {
        let host = self.session.roster().host().filter(|_| self.session.is_tournament());
        if host.and_then(|host| self.audience.outbox_of(host)).is_some_and(|outbox| outbox.is_behind()) {
            self.hold_back(now, Duration::from_millis(CATCH_UP_MS));
        }
    }

    fn hold_back(&mut self, now: Millis, wait: Duration) {
        if !wait.is_zero()
            && let Some(step) = self.session.step(now)
        {
            self.hub.metrics.refuse("slowed");
            step.hold_back(now + wait.as_millis() as Millis + 1);
        }
    }

    /// Writes to the connections, and returns when there is next something to do.
    fn write_and_plan(&mut self, now: Millis) -> Option<Millis> {
        let next_write = self.audience.flush(now);
        self.hub.metrics.sent.inc_by(self.audience.take_sent());
        if !self.audience.is_empty() {
            self.unload_at = None;
        } else if self.unload_at.is_none() {
            self.unload_at = Some(now + self.hub.limits.idle.as_millis() as Millis);
        }
        match &self.store_wait {
            Some(wait) => next_write.into_iter().chain([wait.gives_up_at]).min(),
            None => [next_write, self.session.deadline(), self.unload_at].into_iter().flatten().min(),
        }
    }

    fn finish(&mut self, end: End) {
        tracing::debug!(?end, "a session has left memory");
        match end {
            End::Closed => self.saver.delete(&self.hub),
            End::Stopped => self.save_for_next_owner(),
            End::Crashed => {
                self.saver.abandon();
                self.report_crash();
            }
            End::Moved => {}
        }
        self.hub.forget(self.session.code());
        let unhandled = self.commands.close();
        let reason = match end {
            End::Closed => Some(Reason::Closed),
            End::Crashed => Some(Reason::Crashed),
            End::Moved | End::Stopped => None,
        };
        for outbox in self.audience.disperse() {
            outbox.flush(&[]);
            if let Some(reason) = reason {
                outbox.send(&ServerMessage::Left { reason });
            } else if end == End::Moved {
                outbox.close(Farewell::SessionMoved);
            }
        }
        // A bot may be waiting for an answer to each of these. One that is told to come again needs none.
        for command in unhandled {
            if let (Some(_), Command::Message(outbox, _) | Command::Refuse(outbox, _)) = (reason, command) {
                outbox.send(&ServerMessage::Error(&Error::not_in_session()));
            }
        }
    }

    fn report_crash(&self) {
        let round = self.session.round();
        tracing::error!(
            party = %self.session.party_id(),
            game = round.kind.name,
            mode = round.header.mode,
            status = self.session.status().word(),
            seats = round.seats().len(),
            ticks = round.ticks(),
            log_bytes = round.log().len(),
            "a session panicked and was stopped",
        );
    }

    /// Takes a connection out of the session, and tells it why.
    fn dismiss(&mut self, outbox: &Arc<Outbox>, reason: Reason) {
        self.audience.remove(outbox);
        outbox.send(&ServerMessage::Left { reason });
    }
}
