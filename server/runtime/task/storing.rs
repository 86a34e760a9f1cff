//! What a task gives the queue, and when it waits for the store.

use super::{Done, Task};
use crate::config::STORE_PATIENCE;
use crate::engine::Millis;
use crate::protocol::Reason;
use crate::runtime::record;
use crate::store::Write;

#[derive(PartialEq)]
pub enum Awaited {
    Results,
    Release,
}

impl Task {
    pub(super) fn whole(&self, release: bool) -> Write {
        Write::Session { lease: self.slot.lease, record: record::of_session(&self.session), release }
    }

    pub(super) fn await_store(&mut self, now: Millis, awaited: Awaited, results: Option<Write>) {
        let receipt = self.hub.queue.commit(Some((&self.slot, self.whole(awaited == Awaited::Release))), results);
        self.saved = self.session.round().log().len();
        self.awaiting = Some((awaited, receipt, now + STORE_PATIENCE.as_millis() as Millis));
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
        let changed = self.session.take_changed();
        let log = self.session.round().log();
        if changed {
            self.hub.queue.replace(&self.slot, self.whole(false));
            self.hub.directory.update(&mut self.listed, self.session.listing());
        } else if log.len() > self.saved {
            self.hub.queue.append(&self.slot, self.saved, &log[self.saved..]);
        }
        self.saved = log.len();
    }
}
