//! Bringing names from the store into memory, and taking new ones to it.

use super::{Command, Hub};
use crate::config::{COMMIT_PERIOD, NAME_PATIENCE};
use crate::ids::PlayerId;
use crate::names::Name;
use crate::people::Person;
use crate::scores::News;
use crate::store::{Lane, Write};
use anyhow::Result;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

/// The most names in one read.
const BATCH: usize = 1000;

/// Everyone who waits for a name shares the same reads, so a crowd at one address cannot make a queue of them.
#[derive(Default)]
pub struct NameReader {
    wanted: Notify,
    has_read: Notify,
    /// The last read failed, so nobody waits for the next.
    is_failing: AtomicBool,
}

impl Hub {
    /// These players, in order. If the store is slow or failing, they go by guest names until it answers.
    pub async fn people(&self, ids: &[PlayerId]) -> Vec<Person> {
        let people: Vec<Person> = ids.iter().map(|&id| self.names.hold(id)).collect();
        let all_read = async {
            loop {
                let has_read = self.name_reader.has_read.notified();
                if !people.iter().any(Person::is_unread) {
                    return;
                }
                self.name_reader.wanted.notify_one();
                if self.name_reader.is_failing.load(Relaxed) {
                    return;
                }
                has_read.await;
            }
        };
        _ = timeout(NAME_PATIENCE, all_read).await;
        people
    }

    pub async fn person(&self, id: PlayerId) -> Person {
        self.people(&[id]).await.remove(0)
    }

    /// The same, for those who would rather fail than show a wrong name.
    pub async fn read_people(&self, lane: Lane, ids: &[PlayerId]) -> Result<Vec<Person>> {
        let people: Vec<Person> = ids.iter().map(|&id| self.names.hold(id)).collect();
        let unread: Vec<PlayerId> = people.iter().filter(|person| person.is_unread()).map(Person::id).collect();
        for some in unread.chunks(BATCH) {
            self.read_names(lane, some).await?;
        }
        Ok(people)
    }

    /// For an HTTP route.
    pub async fn read_person(&self, id: PlayerId) -> Result<Person> {
        Ok(self.read_people(Lane::Browsing, &[id]).await?.remove(0))
    }

    async fn read_names(&self, lane: Lane, ids: &[PlayerId]) -> Result<()> {
        let names = self.store.names(lane, ids).await?;
        for (&id, name) in ids.iter().zip(names) {
            self.names.learn(id, name);
            self.show_new_name(id);
        }
        self.name_reader.has_read.notify_waiters();
        Ok(())
    }

    /// Has every session on this node that shows this player look up their name again.
    pub fn show_new_name(&self, player: PlayerId) {
        for code in self.names.sessions_showing(player) {
            self.tell(code, Command::Rename);
        }
    }

    /// Changes the name on this node at once, and on the others after the next commit. Call `show_new_name` next.
    pub fn rename(&self, person: &Person, name: Name) {
        self.queue.rename(person, name);
        if self.is_shared() {
            self.queue.add(Write::News(News::Renamed(person.id())));
        }
    }
}

/// Reads the names that [`Hub::people`] wants, and goes on trying after it has stopped waiting.
pub async fn keep_reading(hub: Arc<Hub>) {
    loop {
        let unread = hub.names.unread(BATCH);
        if unread.is_empty() {
            hub.name_reader.is_failing.store(false, Relaxed);
            hub.name_reader.wanted.notified().await;
            continue;
        }
        let has_failed = hub.read_people(Lane::Entry, &unread).await.is_err();
        hub.name_reader.is_failing.store(has_failed, Relaxed);
        if has_failed {
            hub.name_reader.has_read.notify_waiters();
            sleep(COMMIT_PERIOD).await;
        }
    }
}
