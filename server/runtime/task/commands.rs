//! What a task does with each command in its inbox.

use super::{End, Task};
use crate::engine::Millis;
use crate::error::{Error, ErrorCode};
use crate::ids::PlayerId;
use crate::protocol::{ClientMessage, Reason, ServerMessage};
use crate::runtime::audience::Part;
use crate::runtime::inbox::INBOX_SIZE;
use crate::runtime::{Command, Entry, Exit, Outbox, Role};
use crate::session::{Answer, Group, Step};
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;
use tokio::sync::oneshot;

impl Task {
    /// Handles the commands that are already waiting, so that they share one write. Moves are cheap, and all of them
    /// are taken: a vote that came in time must count in its own beat, and each connection can have one waiting.
    pub(super) fn handle_waiting(&mut self, now: Millis) -> ControlFlow<End> {
        let mut others = 0;
        for _ in 1..INBOX_SIZE + self.audience.len() {
            if others == INBOX_SIZE || !self.session.is_open() {
                break;
            }
            let Some(command) = self.commands.try_next() else { break };
            others += usize::from(!matches!(command, Command::Message(_, ClientMessage::Move(_))));
            self.handle(now, command)?;
        }
        Continue(())
    }

    pub(super) fn handle(&mut self, now: Millis, command: Command) -> ControlFlow<End> {
        match command {
            Command::Message(outbox, message) => {
                if let Err(error) = self.take_message(now, &outbox, message) {
                    self.refuse(&outbox, &error);
                }
            }
            Command::Offer(loan) if self.session.only_answers_moves() => self.commands.begin_loan(loan),
            Command::Offer(loan) => loan.decline(),
            Command::Refuse(outbox, error) => self.refuse(&outbox, &error),
            Command::Knock(id, reply) => _ = reply.send(self.session.admits(id)),
            Command::Enter(entry) => self.enter(now, entry),
            Command::Exit(outbox, how, done) => self.exit(now, outbox, how, done),
            Command::Rename => self.step(now, |step| step.rename()),
            Command::Erase(player) => self.erase(now, player)?,
            Command::Silent(outbox) => {
                if let Some(Part::Player(_)) = self.audience.part_of(&outbox) {
                    self.step(now, |step| step.fall_silent());
                }
            }
            Command::Standings(reply) => _ = reply.send(self.session.standings()),
            Command::Party(reply) => _ = reply.send(self.session.party_id()),
            Command::Describe(key, reply) => _ = reply.send(self.session.overview(&key)),
            Command::Expire if !self.may_outlast_expiry() => self.step(now, |step| step.close()),
            Command::Expire | Command::Save => self.save_whole(),
            Command::Abolish => return Break(End::Closed),
            Command::Overtaken(epoch) if epoch == self.saver.lease().epoch => return Break(End::Moved),
            Command::Overtaken(_) => {}
            Command::Stop => {
                self.step(now, |step| step.stop_server());
                return Break(End::Stopped);
            }
        }
        self.carry_out_effects(now);
        Continue(())
    }

    /// Whoever is here keeps a session alive. A past day's first round ends all the same, or its player could study the
    /// winner's replay for as long as they liked.
    fn may_outlast_expiry(&self) -> bool {
        let is_overdue = self.session.round().first_round_under_way().is_some_and(|day| day < self.hub.today());
        self.session.roster().is_anyone_here() && !is_overdue
    }

    /// Takes a step, unless the session is storing results or closed, and carries out its effects.
    fn step(&mut self, now: Millis, take: impl FnOnce(Step)) {
        if let Some(step) = self.session.step(now) {
            take(step);
        }
        self.carry_out_effects(now);
    }

    fn take_message(&mut self, now: Millis, outbox: &Arc<Outbox>, message: ClientMessage) -> Result<(), Error> {
        let part = self.audience.part_of(outbox).ok_or_else(Error::not_in_session)?;
        if let ClientMessage::Sync(_) = message {
            self.bring_up_to_date(now, outbox, part);
            return Ok(());
        }
        let Part::Player(player) = part else {
            return Err(ErrorCode::NotSeated.because("a spectator cannot affect play; send join"));
        };
        if let ClientMessage::Start(_) | ClientMessage::Series(_) = message {
            outbox.account().may_begin_round()?;
            let today = self.hub.today();
            self.step(now, |step| step.note_date(today));
        }
        let is_about_names = matches!(message, ClientMessage::Names(_) | ClientMessage::ResetName(_));
        let step = self.session.step(now).ok_or_else(Error::not_in_session)?;
        if step.command(player, message)? == Answer::Blocked {
            self.audience.send_to(outbox, &ServerMessage::Blocked.encode());
        }
        if is_about_names {
            self.save_aliases();
        }
        self.bill.charge_sender(self.session.round(), outbox.account());
        Ok(())
    }

    fn refuse(&mut self, outbox: &Arc<Outbox>, error: &Error) {
        self.hub.metrics.refuse(error.code.word());
        self.audience.send_to(outbox, &ServerMessage::Error(error).encode());
    }

    /// The snapshot is taken in the same step as the connection is added, so nothing falls between them.
    fn enter(&mut self, now: Millis, Entry { outbox, person, bot, role, whole_states, reply }: Entry) {
        let part = if role == Role::Watch { Part::Spectator } else { Part::Player(person.id()) };
        let admission = match part {
            Part::Player(id) => self.hub.exclusions.check(id).and_then(|()| self.session.admits(id)),
            Part::Spectator => self.session.access(Some(person.id()), self.hub.today()).expect_unsealed(),
        };
        if let Err(refusal) = admission {
            _ = reply.send(Err(refusal));
            return;
        }
        // It may be here already, as a spectator.
        self.audience.remove(&outbox);
        if let Part::Player(id) = part {
            if let Some(older) = self.audience.outbox_of(id) {
                self.dismiss(&older, Reason::Replaced);
            }
            let person = person.shown_in(self.session.code());
            self.step(now, |step| step.join(person, bot, role == Role::Play));
            self.bill.charge_sender(self.session.round(), outbox.account());
            let group = self.session.roster().group_of(id).unwrap_or(Group::Member);
            self.audience.add_player(outbox.clone(), id, group, whole_states);
        } else {
            self.audience.add_spectator(outbox.clone(), whole_states);
        }
        self.count_audience(now);
        self.bring_up_to_date(now, &outbox, part);
        _ = reply.send(Ok(()));
    }

    fn bring_up_to_date(&mut self, now: Millis, outbox: &Arc<Outbox>, part: Part) {
        self.audience.send_snapshot_to(outbox, &self.session.snapshot(now));
        if let Part::Player(id) = part
            && let Some(place) = self.session.roster().place_in_line(id)
        {
            self.audience.send_to(outbox, &ServerMessage::Line { place }.encode());
        }
    }

    fn exit(&mut self, now: Millis, outbox: Arc<Outbox>, how: Exit, done: oneshot::Sender<()>) {
        let Some(part) = self.audience.part_of(&outbox) else { return };
        if how != Exit::Leave {
            self.audience.remove(&outbox);
        }
        match (part, how) {
            (Part::Player(id), Exit::Drop) => self.step(now, |step| step.disconnect(id)),
            (Part::Player(id), Exit::Leave | Exit::Switch) => self.step(now, |step| step.leave(id)),
            (Part::Spectator, _) => {}
        }
        if how == Exit::Leave {
            // If leaving has ended the round, its results come first.
            if let Some(wait) = &mut self.store_wait {
                wait.leaver = Some((outbox, done));
                return;
            }
            self.dismiss(&outbox, Reason::Left);
        }
        self.count_audience(now);
        _ = done.send(());
    }

    pub(super) fn drop_the_erased(&mut self, now: Millis) -> ControlFlow<End> {
        for player in self.session.roster().everyone() {
            if self.hub.exclusions.is_erased(player) {
                self.erase(now, player)?;
            }
        }
        Continue(())
    }

    /// An erased player's solo session ends with no results. Any other goes on without them.
    fn erase(&mut self, now: Millis, player: PlayerId) -> ControlFlow<End> {
        // Their connection is about to be closed, by its own node.
        if let Some(outbox) = self.audience.outbox_of(player) {
            self.audience.remove(&outbox);
        }
        let round = self.session.round();
        if round.header.solo && round.seat_of(player).is_some() {
            return Break(End::Closed);
        }
        self.step(now, |step| step.erase(player));
        Continue(())
    }

    /// The host has removed a player.
    pub(super) fn remove(&mut self, player: PlayerId) {
        if let Some(outbox) = self.audience.outbox_of(player) {
            self.dismiss(&outbox, Reason::Removed);
        }
        self.save_removal(player);
    }

    pub(super) fn count_audience(&mut self, now: Millis) {
        let spectators = self.audience.spectators();
        let whole_states = self.audience.wants_whole_states();
        self.step(now, |step| step.count_audience(spectators, whole_states));
    }
}
