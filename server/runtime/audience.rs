//! The connections in one session, and who is sent what, when.

use super::galleries::Galleries;
use super::gallery::Gallery;
use super::outbox::Outbox;
use crate::config::{CATCH_UP_MS, RIVAL_HOLD_MS, STATE_READERS};
use crate::engine::{Millis, Seat};
use crate::ids::PlayerId;
use crate::protocol::SharedSnapshot;
use crate::session::Group;
use smallvec::SmallVec;
use std::sync::Arc;

const AT_ONCE: Millis = 0;

#[derive(Default)]
pub struct Audience {
    /// Those who are served one by one: members, and anyone who takes whole states. Players come before spectators.
    connections: SmallVec<[Connection; 1]>,
    /// Everyone else.
    galleries: Option<Box<Galleries>>,
    /// The state after the last diff, for any connection that has skipped it.
    newest_state: Option<Box<SharedSnapshot>>,
    /// Messages queued since `take_sent` was last called.
    sent: u64,
}

/// What a connection is in the session as.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Player(PlayerId),
    Spectator,
}

struct Connection {
    outbox: Arc<Outbox>,
    player: Option<PlayerId>,
    team: Option<Seat>,
    takes: Takes,
    /// When what is queued for it must be written.
    due: Option<Millis>,
}

#[derive(PartialEq)]
enum Takes {
    Diffs,
    States,
    /// It takes whole states, but has not had the newest: it was behind in reading, or is one of many spectators.
    StatesButSkipped,
}

impl Connection {
    fn queue(&mut self, text: &str, due: Millis) {
        self.outbox.queue(text);
        self.write_by(due);
    }

    fn write_by(&mut self, due: Millis) {
        self.due = Some(self.due.map_or(due, |earlier| earlier.min(due)));
    }

    fn queue_snapshot(&mut self, snapshot: &SharedSnapshot, due: Millis) {
        if self.takes == Takes::StatesButSkipped {
            self.takes = Takes::States;
        }
        let text = self.team.map_or_else(|| snapshot.text_for(self.player), |team| snapshot.text_for_team(team));
        self.queue(&text, due);
    }

    /// Comes before any other message, so that the message follows on from the state.
    fn catch_up(&mut self, newest_state: Option<&SharedSnapshot>) {
        if let (Takes::StatesButSkipped, Some(state)) = (&self.takes, newest_state) {
            self.queue_snapshot(state, AT_ONCE);
        }
    }
}

impl Audience {
    pub fn add_spectator(&mut self, outbox: Arc<Outbox>, whole_states: bool) {
        if whole_states {
            self.connections.push(Connection { outbox, player: None, team: None, takes: Takes::States, due: None });
        } else {
            self.galleries.get_or_insert_default().spectators.add(outbox);
        }
    }

    pub fn add_player(&mut self, outbox: Arc<Outbox>, player: PlayerId, group: Group, whole_states: bool) {
        let team = if let Group::Team(team) = group { Some(team) } else { None };
        if group != Group::Member && !whole_states {
            return self.galleries.get_or_insert_default().add_player(outbox, player, team);
        }
        let takes = if whole_states { Takes::States } else { Takes::Diffs };
        let after_players = self.players().count();
        self.connections.insert(after_players, Connection { outbox, player: Some(player), team, takes, due: None });
    }

    /// Moves a player's connection, if they have one, to where their new group is served.
    pub fn regroup(&mut self, player: PlayerId, group: Group) {
        let Some(outbox) = self.outbox_of(player) else { return };
        let whole_states = self.index_of(&outbox).is_some_and(|index| self.connections[index].takes != Takes::Diffs);
        self.remove(&outbox);
        self.add_player(outbox, player, group, whole_states);
    }

    /// Sends the connection what it is owed, and forgets it.
    pub fn remove(&mut self, outbox: &Arc<Outbox>) {
        if let Some(index) = self.index_of(outbox) {
            self.connections.remove(index).catch_up(self.newest_state.as_deref());
        } else if let Some(galleries) = &mut self.galleries {
            galleries.remove(outbox);
            if galleries.len() == 0 {
                self.galleries = None;
            }
        }
        outbox.flush(&[]);
    }

    fn index_of(&self, outbox: &Arc<Outbox>) -> Option<usize> {
        self.connections.iter().position(|connection| Arc::ptr_eq(&connection.outbox, outbox))
    }

    /// `None` for a connection that is not in the session.
    pub fn part_of(&self, outbox: &Arc<Outbox>) -> Option<Part> {
        if let Some(index) = self.index_of(outbox) {
            return Some(self.connections[index].player.map_or(Part::Spectator, Part::Player));
        }
        let galleries = self.galleries.as_ref()?;
        let player = galleries.player_on(outbox).map(Part::Player);
        player.or_else(|| galleries.spectators.includes(outbox).then_some(Part::Spectator))
    }

    /// The players who are served one by one.
    pub fn players(&self) -> impl Iterator<Item = (PlayerId, &Arc<Outbox>)> + Clone {
        self.connections.iter().map_while(|connection| Some((connection.player?, &connection.outbox)))
    }

    pub fn outbox_of(&self, player: PlayerId) -> Option<Arc<Outbox>> {
        let served_alone = self.players().find(|&(id, _)| id == player).map(|(_, outbox)| outbox);
        served_alone.or_else(|| self.galleries.as_ref()?.outbox_of(player)).cloned()
    }

    pub fn spectators(&self) -> usize {
        let in_gallery = self.galleries.as_ref().map_or(0, |galleries| galleries.spectators.len());
        self.connections.len() - self.players().count() + in_gallery
    }

    pub fn len(&self) -> usize {
        self.connections.len() + self.galleries.as_ref().map_or(0, |galleries| galleries.len())
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn each_gallery(&mut self) -> impl Iterator<Item = &mut Gallery> {
        self.galleries.iter_mut().flat_map(|galleries| galleries.each())
    }

    pub fn wants_whole_states(&self) -> bool {
        self.connections.iter().any(|connection| connection.takes != Takes::Diffs)
    }

    /// For one connection, which need not be in the session. The message keeps its place among the others.
    pub fn send_to(&mut self, outbox: &Arc<Outbox>, text: &str) {
        self.sent += 1;
        if let Some(index) = self.index_of(outbox) {
            let connection = &mut self.connections[index];
            connection.catch_up(self.newest_state.as_deref());
            return connection.queue(text, AT_ONCE);
        }
        for gallery in self.each_gallery() {
            gallery.catch_up(outbox);
        }
        outbox.queue(text);
        outbox.flush(&[]);
    }

    pub fn send_snapshot_to(&mut self, outbox: &Arc<Outbox>, snapshot: &SharedSnapshot) {
        if let Some(index) = self.index_of(outbox) {
            self.sent += 1;
            return self.connections[index].queue_snapshot(snapshot, AT_ONCE);
        }
        match self.galleries.as_ref().and_then(|galleries| galleries.team_of(outbox)) {
            Some(team) => self.send_to(outbox, &snapshot.text_for_team(team)),
            None => self.send_to(outbox, &snapshot.text_for(None)),
        }
    }

    /// For a message that has no place in the order, and can share the player's next write.
    pub fn send_with_next(&mut self, player: PlayerId, text: &str) {
        if let Some(outbox) = self.outbox_of(player) {
            for gallery in self.each_gallery() {
                gallery.include_queued(&outbox);
            }
            outbox.queue(text);
            self.sent += 1;
        }
    }

    /// For everyone but a crowd's voters. Whoever is behind goes without, since the next will soon outdate it.
    pub fn send_tally(&mut self, now: Millis, text: &str) {
        for connection in &mut self.connections {
            if connection.team.is_none() && !connection.outbox.is_behind() {
                connection.queue(text, AT_ONCE);
                self.sent += 1;
            }
        }
        if let Some(galleries) = &mut self.galleries {
            galleries.spectators.push(now, text);
            self.sent += galleries.spectators.len() as u64;
        }
    }

    /// However large the galleries are, they get what has been sent in the next flush.
    pub fn hurry(&mut self, now: Millis) {
        for gallery in self.each_gallery() {
            gallery.hurry(now);
        }
    }

    pub fn send_to_all(&mut self, now: Millis, text: &str) {
        for connection in &mut self.connections {
            connection.catch_up(self.newest_state.as_deref());
            connection.queue(text, AT_ONCE);
            self.sent += 1;
        }
        self.send_to_galleries(now, text);
    }

    pub fn send_snapshot_to_all(&mut self, now: Millis, snapshot: &SharedSnapshot) {
        self.send_snapshot_where(now, snapshot, |_| true);
    }

    /// For those who follow diffs. The others have just had this very state.
    pub fn resync(&mut self, now: Millis, snapshot: &SharedSnapshot) {
        self.send_snapshot_where(now, snapshot, |connection| connection.takes == Takes::Diffs);
    }

    fn send_snapshot_where(&mut self, now: Millis, snapshot: &SharedSnapshot, needs_it: impl Fn(&Connection) -> bool) {
        for connection in self.connections.iter_mut().filter(|connection| needs_it(connection)) {
            connection.queue_snapshot(snapshot, AT_ONCE);
            self.sent += 1;
        }
        if let Some(galleries) = &mut self.galleries {
            galleries.push_snapshot(now, snapshot);
            self.sent += galleries.len() as u64;
        }
    }

    /// Sends a diff, or the `state` after it to those who take that. A `mover` is owed an answer, and gets it at once.
    pub fn send_diff(&mut self, now: Millis, text: &str, state: Option<Box<SharedSnapshot>>, mover: Option<PlayerId>) {
        let has_many_readers = self.connections.len() - self.players().count() > STATE_READERS;
        for connection in &mut self.connections {
            let is_mover = mover.is_some() && connection.player == mover;
            let is_rival = mover.is_some() && connection.player.is_some() && !is_mover;
            let due = if is_rival { now + RIVAL_HOLD_MS } else { AT_ONCE };
            let must_skip = || (has_many_readers && connection.player.is_none()) || connection.outbox.is_behind();
            match state.as_deref() {
                _ if connection.takes == Takes::Diffs => connection.queue(text, due),
                // The state comes with the last diff of those that were played together.
                None => continue,
                Some(state) if is_mover || !must_skip() => connection.queue_snapshot(state, due),
                Some(_) => {
                    connection.takes = Takes::StatesButSkipped;
                    connection.write_by(now + CATCH_UP_MS);
                    continue;
                }
            }
            self.sent += 1;
        }
        self.newest_state = state;
        self.send_to_galleries(now, text);
    }

    fn send_to_galleries(&mut self, now: Millis, text: &str) {
        if let Some(galleries) = &mut self.galleries {
            galleries.push(now, text);
            self.sent += galleries.len() as u64;
        }
    }

    /// Writes what is due, players first. Returns when to call it again.
    pub fn flush(&mut self, now: Millis) -> Option<Millis> {
        // Spectators are written to a few at a time, with the players served in between.
        let most_writes = self.players().count() + STATE_READERS;
        let is_due = |connection: &&mut Connection| connection.due.is_some_and(|due| due <= now);
        for connection in self.connections.iter_mut().filter(is_due).take(most_writes) {
            let must_wait = connection.takes == Takes::StatesButSkipped && connection.outbox.is_behind();
            if !must_wait {
                connection.catch_up(self.newest_state.as_deref());
            }
            connection.outbox.flush(&[]);
            connection.due = must_wait.then_some(now + CATCH_UP_MS);
        }
        let gallery_due = self.each_gallery().filter_map(|gallery| gallery.flush(now)).min();
        self.connections.iter().filter_map(|connection| connection.due).chain(gallery_due).min()
    }

    pub fn take_sent(&mut self) -> u64 {
        std::mem::take(&mut self.sent)
    }

    /// Empties the session.
    pub fn disperse(&mut self) -> impl Iterator<Item = Arc<Outbox>> {
        let galleries = self.galleries.take().into_iter().flat_map(|galleries| galleries.disperse());
        self.connections.drain(..).map(|connection| connection.outbox).chain(galleries)
    }
}
