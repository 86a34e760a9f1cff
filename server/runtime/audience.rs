//! The connections in one session, and who is sent what, when.

use super::gallery::Gallery;
use super::outbox::Outbox;
use crate::config::RIVAL_HOLD_MS;
use crate::engine::Millis;
use crate::ids::PlayerId;
use crate::protocol::{ServerMessage, Snapshot};
use std::sync::Arc;

/// A connection of someone who has joined.
struct Joined {
    outbox: Arc<Outbox>,
    id: PlayerId,
    /// Wants whole states in place of diffs.
    whole: bool,
    /// When what is queued for it must be written.
    due: Option<Millis>,
}

impl Joined {
    fn queue(&mut self, text: &str, due: Millis) {
        self.outbox.queue(text);
        self.due = Some(self.due.map_or(due, |earlier| earlier.min(due)));
    }
}

#[derive(Default)]
pub struct Audience {
    players: Vec<Joined>,
    /// The spectators who follow diffs, and those who want whole states.
    galleries: [Option<Box<Gallery>>; 2],
    /// Messages queued since this was last taken.
    pub sent: u64,
}

/// The snapshot with the seat of player `id`, or with none.
fn encode_for(snapshot: &mut Snapshot, id: Option<PlayerId>) -> String {
    snapshot.seat =
        snapshot.players.iter().find(|player| Some(player.id) == id && !player.left).map(|player| player.seat);
    ServerMessage::Snapshot(snapshot).encode()
}

impl Audience {
    pub fn add(&mut self, outbox: Arc<Outbox>, id: Option<PlayerId>, whole: bool) {
        match id {
            Some(id) => {
                self.players.reserve_exact(1);
                self.players.push(Joined { outbox, id, whole, due: None });
            }
            None => self.galleries[usize::from(whole)].get_or_insert_default().add(outbox),
        }
    }

    /// Sends the connection what it is owed, and forgets it. Returns its player, if it was not a spectator.
    pub fn remove(&mut self, outbox: &Arc<Outbox>) -> Option<PlayerId> {
        for gallery in &mut self.galleries {
            gallery.take_if(|gallery| gallery.remove(outbox) && gallery.len() == 0);
        }
        outbox.flush(&[]);
        let index = self.players.iter().position(|joined| Arc::ptr_eq(&joined.outbox, outbox))?;
        Some(self.players.swap_remove(index).id)
    }

    /// `Some(None)` for a spectator, and `None` for a stranger.
    pub fn identify(&mut self, outbox: &Arc<Outbox>) -> Option<Option<PlayerId>> {
        match self.players.iter().find(|joined| Arc::ptr_eq(&joined.outbox, outbox)) {
            Some(joined) => Some(Some(joined.id)),
            None => self.galleries.iter_mut().flatten().any(|gallery| gallery.catch_up(outbox)).then_some(None),
        }
    }

    pub fn outbox_of(&self, id: PlayerId) -> Option<Arc<Outbox>> {
        self.players.iter().find(|joined| joined.id == id).map(|joined| joined.outbox.clone())
    }

    pub fn spectators(&self) -> usize {
        self.galleries.iter().flatten().map(|gallery| gallery.len()).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.players.is_empty() && self.spectators() == 0
    }

    pub fn wants_whole_states(&self) -> bool {
        self.galleries[1].is_some() || self.players.iter().any(|joined| joined.whole)
    }

    /// For one connection, which need not be in the session.
    pub fn send(&mut self, outbox: &Arc<Outbox>, text: &str) {
        self.sent += 1;
        match self.players.iter_mut().find(|joined| Arc::ptr_eq(&joined.outbox, outbox)) {
            Some(joined) => joined.queue(text, 0),
            None => {
                self.identify(outbox);
                outbox.queue(text);
                outbox.flush(&[]);
            }
        }
    }

    pub fn send_snapshot(&mut self, outbox: &Arc<Outbox>, mut snapshot: Snapshot) {
        let id = self.identify(outbox).flatten();
        self.send(outbox, &encode_for(&mut snapshot, id));
    }

    pub fn send_to_players(&mut self, text: &str) {
        self.sent += self.players.len() as u64;
        self.players.iter_mut().for_each(|joined| joined.queue(text, 0));
    }

    /// For those who want whole states, or for those who do not. With a `mover`, the other players can wait.
    pub fn broadcast(&mut self, now: Millis, whole: bool, mover: Option<PlayerId>, mut message: Outgoing) {
        for joined in self.players.iter_mut().filter(|joined| joined.whole == whole) {
            let due = if mover.is_some_and(|mover| mover != joined.id) { now + RIVAL_HOLD_MS } else { 0 };
            match &mut message {
                Outgoing::Text(text) => joined.queue(text, due),
                Outgoing::Snapshot(snapshot) => joined.queue(&encode_for(snapshot, Some(joined.id)), due),
            }
            self.sent += 1;
        }
        if let Some(gallery) = &mut self.galleries[usize::from(whole)] {
            match message {
                Outgoing::Text(text) => gallery.push(now, text),
                Outgoing::Snapshot(snapshot) => gallery.push(now, &encode_for(snapshot, None)),
            }
            self.sent += gallery.len() as u64;
        }
    }

    /// Writes what is due, players first. Returns when to call it again.
    pub fn flush(&mut self, now: Millis) -> Option<Millis> {
        for joined in &mut self.players {
            if joined.due.take_if(|due| *due <= now).is_some() {
                joined.outbox.flush(&[]);
            }
        }
        self.galleries.iter_mut().flatten().for_each(|gallery| gallery.flush(now));
        let galleries = self.galleries.iter().flatten().filter_map(|gallery| gallery.deadline());
        self.players.iter().filter_map(|joined| joined.due).chain(galleries).min()
    }

    /// Empties the session.
    pub fn disperse(&mut self) -> impl Iterator<Item = Arc<Outbox>> {
        let spectators =
            std::mem::take(&mut self.galleries).into_iter().flatten().flat_map(|gallery| gallery.disperse());
        self.players.drain(..).map(|joined| joined.outbox).chain(spectators)
    }
}

pub enum Outgoing<'a> {
    Text(&'a str),
    Snapshot(&'a mut Snapshot),
}
