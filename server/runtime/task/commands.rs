//! What a task does with each command in its inbox.

use super::{Done, Task};
use crate::config::AUDIENCE_NOTICE_MS;
use crate::engine::Millis;
use crate::error::Error;
use crate::protocol::{ClientMessage, Reason, ServerMessage, Standings};
use crate::runtime::inbox::INBOX_SIZE;
use crate::runtime::{Command, Entry, Exit, Peer, Role};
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
            Command::Message(peer, message) => self.message(now, &peer, message),
            Command::Refuse(peer, error) => self.refuse(&peer, &error),
            Command::Knock(id, reply) => _ = reply.send(self.session.admits(id)),
            Command::Enter(entry) => self.enter(now, entry),
            Command::Exit(peer, how, done) => self.exit(now, peer, how, done),
            Command::Rename(player) => self.session.rename(now, player.id, player.name),
            Command::Silent(peer) if self.audience.identify(&peer).flatten().is_some() => self.session.fall_silent(now),
            Command::Standings(reply) => {
                let party = self.session.party();
                _ = reply.send(Standings { rounds: party.rounds, standings: party.standings.clone() });
            }
            Command::Expire if !self.session.party().anyone_here() => self.session.close(now),
            Command::Expire | Command::Save => self.hub.journal.replace(&self.slot, self.whole(false)),
            Command::Abolish => self.done = Some(Done::Closed),
            Command::Overtaken(epoch) if epoch == self.slot.lease.epoch => self.done = Some(Done::Moved),
            Command::Stop => {
                self.session.interrupt(now);
                self.done = Some(Done::Stopped);
            }
            Command::Silent(_) | Command::Overtaken(_) => {}
        }
        self.carry_out(now);
    }

    fn message(&mut self, now: Millis, peer: &Arc<Peer>, message: ClientMessage) {
        let answer = match (self.audience.identify(peer), message) {
            (None, _) => Err(Error::not_in_session()),
            (Some(_), ClientMessage::Sync(_)) => return self.audience.send_snapshot(peer, self.session.snapshot(now)),
            (Some(from), message) => self.session.command(now, from, message),
        };
        match answer {
            Ok(Answer::Done) => {}
            Ok(Answer::Blocked) => self.audience.send(peer, &ServerMessage::Blocked.encode()),
            Err(error) => self.refuse(peer, &error),
        }
    }

    fn refuse(&mut self, peer: &Arc<Peer>, error: &Error) {
        self.hub.metrics.refuse(error.code.word());
        self.audience.send(peer, &ServerMessage::Error(error).encode());
    }

    /// The snapshot is taken in the same step as subscribing, so nothing falls between them.
    fn enter(&mut self, now: Millis, Entry { peer, player, role, whole_states, reply }: Entry) {
        let id = (role != Role::Watch).then_some(player.id);
        if let Some(Err(error)) = id.map(|id| self.session.admits(id)) {
            _ = reply.send(Err(error));
            return;
        }
        self.audience.remove(&peer);
        if let Some(id) = id {
            self.audience.peer_of(id).inspect(|older| self.dismiss(older, Reason::Replaced));
            self.session.join(now, player, role == Role::Play);
            self.carry_out(now);
        }
        self.audience.add(peer.clone(), id, whole_states);
        self.recount(now);
        self.audience.send_snapshot(&peer, self.session.snapshot(now));
        self.save();
        self.audience.flush(now);
        _ = reply.send(Ok(()));
    }

    fn exit(&mut self, now: Millis, peer: Arc<Peer>, how: Exit, done: oneshot::Sender<()>) {
        let Some(id) = self.audience.identify(&peer) else {
            return;
        };
        match id {
            Some(id) if how == Exit::Drop => self.session.disconnect(now, id),
            Some(id) => self.session.leave(now, id),
            None => {}
        }
        if how == Exit::Leave && self.session.is_storing() {
            self.leaver = Some((peer, done));
            return;
        }
        if how == Exit::Leave {
            self.dismiss(&peer, Reason::Left);
        } else {
            self.audience.remove(&peer);
        }
        self.recount(now);
        _ = done.send(());
    }

    pub(super) fn dismiss(&mut self, peer: &Arc<Peer>, reason: Reason) {
        self.audience.remove(peer);
        peer.send(&ServerMessage::Left { reason });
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
