//! What a task does with each command in its inbox.

use super::{Done, Task};
use crate::config::AUDIENCE_NOTICE_MS;
use crate::engine::Millis;
use crate::error::Error;
use crate::protocol::{ClientMessage, Reason, ServerMessage, Standings};
use crate::runtime::inbox::INBOX_SIZE;
use crate::runtime::{Command, Entry, Exit, Outbox, Role};
use crate::session::Answer;
use std::sync::Arc;
use tokio::sync::oneshot;

impl Task {
    /// Whatever is already in the inbox shares the first command's write.
    pub(super) fn handle_batch(&mut self, now: Millis, first: Command) {
        self.handle(now, first);
        for _ in 1..INBOX_SIZE {
            let free = self.awaiting.is_none() && self.done.is_none() && !self.session.is_closed();
            let Some(command) = free.then(|| self.inbox.try_recv().ok()).flatten() else { break };
            self.handle(now, command);
        }
    }

    fn handle(&mut self, now: Millis, command: Command) {
        match command {
            Command::Message(outbox, message) => self.message(now, &outbox, message),
            Command::Refuse(outbox, error) => self.refuse(&outbox, &error),
            Command::Knock(id, reply) => _ = reply.send(self.session.admits(id)),
            Command::Enter(entry) => self.enter(now, entry),
            Command::Exit(outbox, how, done) => self.exit(now, outbox, how, done),
            Command::Rename(person) => self.session.rename(now, person),
            Command::Silent(outbox) if self.audience.identify(&outbox).flatten().is_some() => {
                self.session.fall_silent(now)
            }
            Command::Standings(reply) => {
                _ = reply.send(Standings { rounds: self.session.party().rounds, standings: self.session.standings() });
            }
            Command::Expire if !self.session.party().anyone_here() => self.session.close(now),
            Command::Expire => _ = self.saver.save(&self.hub, self.session.round(), Some(self.stored_party())),
            Command::Save => _ = self.saver.save_whole(&self.hub, self.session.round(), self.stored_party()),
            Command::Abolish => self.done = Some(Done::Closed),
            Command::Overtaken(epoch) if epoch == self.saver.lease().epoch => self.done = Some(Done::Moved),
            Command::Stop => {
                self.session.interrupt(now);
                self.done = Some(Done::Stopped);
            }
            Command::Silent(_) | Command::Overtaken(_) => {}
        }
        self.carry_out(now);
    }

    fn message(&mut self, now: Millis, outbox: &Arc<Outbox>, message: ClientMessage) {
        let answer = match (self.audience.identify(outbox), message) {
            (None, _) => Err(Error::not_in_session()),
            (Some(_), ClientMessage::Sync(_)) => {
                return self.audience.send_snapshot(outbox, self.session.snapshot(now));
            }
            (Some(from), message) => self.session.command(now, from, message),
        };
        match answer {
            Ok(Answer::Done) => {}
            Ok(Answer::Blocked) => self.audience.send(outbox, &ServerMessage::Blocked.encode()),
            Err(error) => self.refuse(outbox, &error),
        }
    }

    fn refuse(&mut self, outbox: &Arc<Outbox>, error: &Error) {
        self.hub.metrics.refuse(error.code.word());
        self.audience.send(outbox, &ServerMessage::Error(error).encode());
    }

    /// The snapshot is taken in the same step as subscribing, so nothing falls between them.
    fn enter(&mut self, now: Millis, Entry { outbox, player, person, role, whole_states, reply }: Entry) {
        let id = (role != Role::Watch).then_some(player.id);
        if let Some(Err(error)) = id.map(|id| self.session.admits(id)) {
            _ = reply.send(Err(error));
            return;
        }
        self.audience.remove(&outbox);
        if let Some(id) = id {
            self.audience.outbox_of(id).inspect(|older| self.dismiss(older, Reason::Replaced));
            self.session.join(now, player, person, role == Role::Play);
            self.carry_out(now);
        }
        self.audience.add(outbox.clone(), id, whole_states);
        self.recount(now);
        self.audience.send_snapshot(&outbox, self.session.snapshot(now));
        self.save();
        self.audience.flush(now);
        _ = reply.send(Ok(()));
    }

    fn exit(&mut self, now: Millis, outbox: Arc<Outbox>, how: Exit, done: oneshot::Sender<()>) {
        let Some(id) = self.audience.identify(&outbox) else {
            return;
        };
        match id {
            Some(id) if how == Exit::Drop => self.session.disconnect(now, id),
            Some(id) => self.session.leave(now, id),
            None => {}
        }
        if how == Exit::Leave && self.session.is_storing() {
            self.leaver = Some((outbox, done));
            return;
        }
        if how == Exit::Leave {
            self.dismiss(&outbox, Reason::Left);
        } else {
            self.audience.remove(&outbox);
        }
        self.recount(now);
        _ = done.send(());
    }

    pub(super) fn dismiss(&mut self, outbox: &Arc<Outbox>, reason: Reason) {
        self.audience.remove(outbox);
        outbox.send(&ServerMessage::Left { reason });
    }

    fn recount(&mut self, now: Millis) {
        self.session.whole_states = self.audience.wants_whole_states();
        let spectators = self.audience.spectators();
        if std::mem::replace(&mut self.session.spectators, spectators) != spectators {
            self.hub.directory.update(&mut self.listed, self.session.listing());
            self.notice.get_or_insert(now + AUDIENCE_NOTICE_MS);
        }
    }
}
