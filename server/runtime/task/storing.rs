//! What a task gives the queue, and when it waits for the store.

use super::{Done, Task};
use crate::config::STORE_PATIENCE;
use crate::engine::Millis;
use crate::protocol::Reason;
use crate::runtime::saver::StoredParty;

#[derive(PartialEq)]
pub enum Awaited {
    Results,
    Release,
}

impl Task {
    pub(super) fn stored_party(&self) -> StoredParty {
        let party = self.session.party();
        StoredParty { json: serde_json::to_string(party).expect("a party is plain data"), matched: party.matched }
    }

    pub(super) fn await_store(&mut self, now: Millis, awaited: Awaited) {
        let party = self.stored_party();
        let saving = match awaited {
            Awaited::Results => self.saver.store_results(&self.hub, self.session.round(), party),
            Awaited::Release => self.saver.release(&self.hub, self.session.round(), party),
        };
        self.awaiting = Some((awaited, saving.receipt, now + STORE_PATIENCE.as_millis() as Millis));
    }

    pub(super) fn stored(&mut self, now: Millis, stored: bool) {
        match self.awaiting.take() {
            Some((Awaited::Results, ..)) => {
                self.session.stored(now, stored);
                self.carry_out(now);
                if let Some((outbox, done)) = self.leaver.take() {
                    self.dismiss(&outbox, Reason::Left);
                    _ = done.send(());
                }
            }
            _ if stored => self.done = Some(Done::Moved),
            _ => {}
        }
    }

    pub(super) fn save(&mut self) {
        if self.awaiting.is_some() {
            return;
        }
        let mut party = None;
        if self.session.take_changed() {
            party = Some(self.stored_party());
            self.hub.directory.update(&mut self.listed, self.session.listing());
        }
        self.saver.save(&self.hub, self.session.round(), party);
    }
}
