//! The connections in one session, and who is sent what, when.

use super::crowd::Crowd;
use super::peer::Peer;
use crate::config::RIVAL_HOLD_MS;
use crate::engine::Millis;
use crate::ids::PlayerId;
use crate::protocol::{ServerMessage, Snapshot};
use std::sync::Arc;

/// A connection of someone who has joined.
struct Joined {
    peer: Arc<Peer>,
    id: PlayerId,
    /// Wants whole states in place of diffs.
    whole: bool,
    /// When what is queued for it must be written.
    due: Option<Millis>,
}

impl Joined {
    fn queue(&mut self, text: &str, due: Millis) {
        self.peer.queue(text);
        self.due = Some(self.due.map_or(due, |earlier| earlier.min(due)));
    }
}

#[derive(Default)]
pub struct Audience {
    players: Vec<Joined>,
    /// The spectators who follow diffs, and those who want whole states.
    crowds: [Option<Box<Crowd>>; 2],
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
    pub fn add(&mut self, peer: Arc<Peer>, id: Option<PlayerId>, whole: bool) {
        match id {
            Some(id) => {
                self.players.reserve_exact(1);
                self.players.push(Joined { peer, id, whole, due: None });
            }
            None => self.crowds[usize::from(whole)].get_or_insert_default().add(peer),
        }
    }

    /// Sends the connection what it is owed, and forgets it. Returns its player, if it was not a spectator.
    pub fn remove(&mut self, peer: &Arc<Peer>) -> Option<PlayerId> {
        for crowd in &mut self.crowds {
            crowd.take_if(|crowd| crowd.remove(peer) && crowd.len() == 0);
        }
        peer.flush(&[]);
        let index = self.players.iter().position(|joined| Arc::ptr_eq(&joined.peer, peer))?;
        Some(self.players.swap_remove(index).id)
    }

    /// `Some(None)` for a spectator, and `None` for a stranger.
    pub fn identify(&mut self, peer: &Arc<Peer>) -> Option<Option<PlayerId>> {
        match self.players.iter().find(|joined| Arc::ptr_eq(&joined.peer, peer)) {
            Some(joined) => Some(Some(joined.id)),
            None => self.crowds.iter_mut().flatten().any(|crowd| crowd.catch_up(peer)).then_some(None),
        }
    }

    pub fn peer_of(&self, id: PlayerId) -> Option<Arc<Peer>> {
        self.players.iter().find(|joined| joined.id == id).map(|joined| joined.peer.clone())
    }

    pub fn spectators(&self) -> usize {
        self.crowds.iter().flatten().map(|crowd| crowd.len()).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.players.is_empty() && self.spectators() == 0
    }

    pub fn wants_whole_states(&self) -> bool {
        self.crowds[1].is_some() || self.players.iter().any(|joined| joined.whole)
    }

    /// For one connection, which need not be in the session.
    pub fn send(&mut self, peer: &Arc<Peer>, text: &str) {
        self.sent += 1;
        match self.players.iter_mut().find(|joined| Arc::ptr_eq(&joined.peer, peer)) {
            Some(joined) => joined.queue(text, 0),
            None => {
                self.identify(peer);
                peer.queue(text);
                peer.flush(&[]);
            }
        }
    }

    pub fn send_snapshot(&mut self, peer: &Arc<Peer>, mut snapshot: Snapshot) {
        let id = self.identify(peer).flatten();
        self.send(peer, &encode_for(&mut snapshot, id));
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
        if let Some(crowd) = &mut self.crowds[usize::from(whole)] {
            match message {
                Outgoing::Text(text) => crowd.push(now, text),
                Outgoing::Snapshot(snapshot) => crowd.push(now, &encode_for(snapshot, None)),
            }
            self.sent += crowd.len() as u64;
        }
    }

    /// Writes what is due, players first. Returns when to call it again.
    pub fn flush(&mut self, now: Millis) -> Option<Millis> {
        for joined in &mut self.players {
            if joined.due.take_if(|due| *due <= now).is_some() {
                joined.peer.flush(&[]);
            }
        }
        self.crowds.iter_mut().flatten().for_each(|crowd| crowd.flush(now));
        let crowds = self.crowds.iter().flatten().filter_map(|crowd| crowd.deadline());
        self.players.iter().filter_map(|joined| joined.due).chain(crowds).min()
    }

    /// Empties the session.
    pub fn disperse(&mut self) -> impl Iterator<Item = Arc<Peer>> {
        let spectators = std::mem::take(&mut self.crowds).into_iter().flatten().flat_map(|crowd| crowd.disperse());
        self.players.drain(..).map(|joined| joined.peer).chain(spectators)
    }
}

pub enum Outgoing<'a> {
    Text(&'a str),
    Snapshot(&'a mut Snapshot),
}
