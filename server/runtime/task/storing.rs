//! What a task saves, and when it waits for the store.

use super::{End, Task};
use crate::accounts::Cost;
use crate::config::STORE_PATIENCE;
use crate::engine::Millis;
use crate::ids::PlayerId;
use crate::protocol::Reason;
use crate::runtime::Outbox;
use crate::runtime::queue::Receipt;
use crate::runtime::saver::SessionJson;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;
use tokio::sync::oneshot;

pub struct StoreWait {
    purpose: Purpose,
    pub receipt: Receipt,
    pub gives_up_at: Millis,
    /// A player whose `leave` ended the round. They hear the results first, and then that they have left.
    pub leaver: Option<(Arc<Outbox>, oneshot::Sender<()>)>,
}

enum Purpose {
    /// To announce a round's results.
    Results,
    /// To leave memory.
    Unloading,
}

/// What became of a write that the task waited for.
#[derive(PartialEq)]
pub enum Commit {
    Stored,
    /// The store is failing. The write stays in the queue, unless that is full.
    Delayed,
    /// Another node owns the session now.
    Refused,
}

impl Commit {
    pub fn of(receipts_answer: Option<bool>) -> Commit {
        match receipts_answer {
            Some(true) => Commit::Stored,
            Some(false) => Commit::Refused,
            None => Commit::Delayed,
        }
    }
}

impl Task {
    fn session_json(&self) -> SessionJson {
        SessionJson { json: self.session.document(), matched: self.session.roster().is_matched() }
    }

    /// Gives the write queue and the live list whatever has changed.
    pub(super) fn save(&mut self) {
        // The session must not be written again before its results are.
        if self.store_wait.is_some() {
            return;
        }
        let changes = self.session.take_changes();
        if changes.listing {
            self.hub.directory.update(self.session.code(), self.session.listing());
        }
        let party = changes.document.then(|| self.session_json());
        let added = self.saver.save(&self.hub, self.session.round(), party);
        self.charge_storage(added);
    }

    /// Saves everything again, which also puts off the session's expiry.
    pub(super) fn save_whole(&mut self) {
        self.saver.save_whole(&self.hub, self.session.round(), self.session_json());
    }

    pub(super) fn save_removal(&mut self, player: PlayerId) {
        let added = self.saver.record_removal(&self.hub, self.session.party_id(), player);
        self.charge_storage(added);
    }

    pub(super) fn save_aliases(&mut self) {
        let added = self.saver.record_aliases(&self.hub, self.session.party_id(), self.session.roster().aliases());
        self.charge_storage(added);
    }

    /// The server is stopping, and waits for the whole queue itself.
    pub(super) fn save_for_next_owner(&mut self) {
        self.saver.release(&self.hub, self.session.round(), self.session_json());
    }

    pub(super) fn store_results(&mut self, now: Millis) {
        let saving = self.saver.store_results(&self.hub, self.session.round(), self.session_json());
        self.charge_storage(saving.added_bytes);
        self.await_store(now, Purpose::Results, saving.receipt);
    }

    pub(super) fn unload_if_idle(&mut self, now: Millis) {
        let is_due = self.store_wait.is_none() && self.unload_at.take_if(|at| *at <= now).is_some();
        // While the store is failing, memory holds the only copy.
        if is_due && self.audience.is_empty() && !self.hub.queue.is_failing() {
            let saving = self.saver.release(&self.hub, self.session.round(), self.session_json());
            self.await_store(now, Purpose::Unloading, saving.receipt);
        }
    }

    fn await_store(&mut self, now: Millis, purpose: Purpose, receipt: Receipt) {
        // Meanwhile each connection's own task must read it, or its pings would go unanswered.
        self.commands.refuse_loans();
        let gives_up_at = now + STORE_PATIENCE.as_millis() as Millis;
        self.store_wait = Some(Box::new(StoreWait { purpose, receipt, gives_up_at, leaver: None }));
    }

    pub(super) fn end_store_wait(&mut self, now: Millis, commit: Commit) -> ControlFlow<End> {
        let Some(wait) = self.store_wait.take() else { return Continue(()) };
        self.commands.accept_loans();
        match (wait.purpose, commit) {
            // The round goes on at its new owner, so these results are not to be announced at all.
            (_, Commit::Refused) | (Purpose::Unloading, Commit::Stored) => return Break(End::Moved),
            (Purpose::Unloading, Commit::Delayed) => {}
            (Purpose::Results, commit) => self.session.announce_results(now, commit == Commit::Stored),
        }
        self.carry_out_effects(now);
        if let Some((outbox, done)) = wait.leaver {
            self.dismiss(&outbox, Reason::Left);
            _ = done.send(());
        }
        self.count_audience(now);
        if self.session.is_in_series() {
            // Nobody sends `start` for the next round, so this is where it waits for the last to be paid for.
            let wait = self.bill.share(Cost::Stored(0), &self.audience);
            self.hold_back(now, wait);
        }
        // A round gives points even to someone who was erased in the middle of it.
        self.drop_the_erased(now)
    }

    fn charge_storage(&mut self, bytes: usize) {
        if bytes > 0 {
            self.bill.share(Cost::Stored(bytes), &self.audience);
        }
    }
}
