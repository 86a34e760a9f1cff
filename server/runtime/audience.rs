//! The connections in one session, and who is sent what, when.

use super::galleries::Galleries;
use super::gallery::Gallery;
use super::outbox::Outbox;
use super::recipient::{AT_ONCE, Recent, Recipient};
use crate::config::{RIVAL_HOLD_MS, STATE_READERS};
use crate::engine::Millis;
use crate::ids::PlayerId;
use crate::protocol::SharedSnapshot;
use crate::session::Group;
use smallvec::SmallVec;
use std::sync::Arc;

#[derive(Default)]
pub struct Audience {
    /// Those who are served one by one: members, and anyone who takes whole states. Players come before spectators.
    recipients: SmallVec<Recipient, 1>,
    recent: Recent,
    /// Everyone else.
    galleries: Option<Box<Galleries>>,
    /// Messages queued since `take_sent` was last called.
    sent: u64,
}

/// What a connection is in the session as.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Player(PlayerId),
    Spectator,
}

impl Audience {
    pub fn add_spectator(&mut self, outbox: Arc<Outbox>, whole_states: bool) {
        if whole_states {
            self.recipients.push(Recipient::new(outbox, None, None, whole_states, &self.recent));
        } else {
            self.galleries.get_or_insert_default().spectators.add(outbox);
        }
    }

    pub fn add_player(&mut self, outbox: Arc<Outbox>, player: PlayerId, group: Group, whole_states: bool) {
        let team = if let Group::Team(team) = group { Some(team) } else { None };
        if group != Group::Member && !whole_states {
            return self.galleries.get_or_insert_default().add_player(outbox, player, team);
        }
        let after_players = self.players().count();
        self.recipients.insert(after_players, Recipient::new(outbox, Some(player), team, whole_states, &self.recent));
    }

    /// Moves a player's connection, if they have one, to where their new group is served.
    pub fn regroup(&mut self, player: PlayerId, group: Group) {
        let Some(outbox) = self.outbox_of(player) else { return };
        let whole_states = self.index_of(&outbox).is_some_and(|index| !self.recipients[index].takes_diffs());
        self.remove(&outbox);
        self.add_player(outbox, player, group, whole_states);
    }

    /// Sends the connection what it is owed, and forgets it.
    pub fn remove(&mut self, outbox: &Arc<Outbox>) {
        if let Some(index) = self.index_of(outbox) {
            self.recipients.remove(index).catch_up(&self.recent);
        } else if let Some(galleries) = &mut self.galleries {
            galleries.remove(outbox);
            if galleries.len() == 0 {
                self.galleries = None;
            }
        }
        outbox.flush(&[]);
    }

    fn index_of(&self, outbox: &Arc<Outbox>) -> Option<usize> {
        self.recipients.iter().position(|recipient| Arc::ptr_eq(&recipient.outbox, outbox))
    }

    /// `None` for a connection that is not in the session.
    pub fn part_of(&self, outbox: &Arc<Outbox>) -> Option<Part> {
        if let Some(index) = self.index_of(outbox) {
            return Some(self.recipients[index].player.map_or(Part::Spectator, Part::Player));
        }
        let galleries = self.galleries.as_ref()?;
        let player = galleries.player_on(outbox).map(Part::Player);
        player.or_else(|| galleries.spectators.includes(outbox).then_some(Part::Spectator))
    }

    /// The players who are served one by one.
    pub fn players(&self) -> impl Iterator<Item = (PlayerId, &Arc<Outbox>)> + Clone {
        self.recipients.iter().map_while(|recipient| Some((recipient.player?, &recipient.outbox)))
    }

    pub fn outbox_of(&self, player: PlayerId) -> Option<Arc<Outbox>> {
        let served_alone = self.players().find(|&(id, _)| id == player).map(|(_, outbox)| outbox);
        served_alone.or_else(|| self.galleries.as_ref()?.outbox_of(player)).cloned()
    }

    pub fn spectators(&self) -> usize {
        let in_gallery = self.galleries.as_ref().map_or(0, |galleries| galleries.spectators.len());
        self.recipients.len() - self.players().count() + in_gallery
    }

    pub fn len(&self) -> usize {
        self.recipients.len() + self.galleries.as_ref().map_or(0, |galleries| galleries.len())
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn each_gallery(&mut self) -> impl Iterator<Item = &mut Gallery> {
        self.galleries.iter_mut().flat_map(|galleries| galleries.each())
    }

    pub fn wants_whole_states(&self) -> bool {
        self.recipients.iter().any(|recipient| !recipient.takes_diffs())
    }

    /// For one connection, which need not be in the session. The message keeps its place among the others.
    pub fn send_to(&mut self, outbox: &Arc<Outbox>, text: &str) {
        self.sent += 1;
        if let Some(index) = self.index_of(outbox) {
            return self.recipients[index].queue(&self.recent, text);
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
            return self.recipients[index].queue_snapshot(&self.recent, snapshot, AT_ONCE);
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
        for recipient in &mut self.recipients {
            if recipient.team.is_none() && !recipient.outbox.is_behind() {
                recipient.queue(&self.recent, text);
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
        for recipient in &mut self.recipients {
            recipient.queue(&self.recent, text);
            self.sent += 1;
        }
        self.send_to_galleries(now, text);
    }

    pub fn send_snapshot_to_all(&mut self, now: Millis, snapshot: &SharedSnapshot) {
        self.send_snapshot_where(now, snapshot, |_| true);
    }

    /// For those who follow diffs. The others have just had this very state.
    pub fn resync(&mut self, now: Millis, snapshot: &SharedSnapshot) {
        self.send_snapshot_where(now, snapshot, Recipient::takes_diffs);
    }

    fn send_snapshot_where(&mut self, now: Millis, snapshot: &SharedSnapshot, needs_it: impl Fn(&Recipient) -> bool) {
        for recipient in self.recipients.iter_mut().filter(|recipient| needs_it(recipient)) {
            recipient.queue_snapshot(&self.recent, snapshot, AT_ONCE);
            self.sent += 1;
        }
        if let Some(galleries) = &mut self.galleries {
            galleries.push_snapshot(now, snapshot);
            self.sent += galleries.len() as u64;
        }
    }

    /// Sends a diff, or the `state` after it to those who take that. A `mover` is owed an answer, and gets it at once.
    pub fn send_diff(&mut self, now: Millis, text: &str, state: Option<Box<SharedSnapshot>>, mover: Option<PlayerId>) {
        let has_many_readers = self.recipients.len() - self.players().count() > STATE_READERS;
        if self.recipients.iter().any(Recipient::takes_diffs) {
            self.recent.diffs.push(text);
        }
        self.recent.state = state;
        for recipient in &mut self.recipients {
            let is_mover = mover.is_some() && recipient.player == mover;
            let is_rival = mover.is_some() && recipient.player.is_some() && !is_mover;
            let due = if is_rival { now + RIVAL_HOLD_MS } else { AT_ONCE };
            let must_skip = || (has_many_readers && recipient.player.is_none()) || recipient.outbox.is_behind();
            match &self.recent.state {
                _ if recipient.takes_diffs() => recipient.owe_diff(&self.recent, due),
                // The state comes with the last diff of those that were played together.
                None => continue,
                Some(state) if is_mover || !must_skip() => recipient.queue_snapshot(&self.recent, state, due),
                Some(_) => {
                    recipient.skip_state(now);
                    continue;
                }
            }
            self.sent += 1;
        }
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
        let is_due = |recipient: &&mut Recipient| recipient.due.is_some_and(|due| due <= now);
        for recipient in self.recipients.iter_mut().filter(is_due).take(most_writes) {
            recipient.write(now, &self.recent);
        }
        let oldest_needed = self.recipients.iter().filter_map(Recipient::position).min();
        self.recent.diffs.forget_before(oldest_needed.unwrap_or(self.recent.diffs.end()));
        let gallery_due = self.each_gallery().filter_map(|gallery| gallery.flush(now)).min();
        self.recipients.iter().filter_map(|recipient| recipient.due).chain(gallery_due).min()
    }

    pub fn take_sent(&mut self) -> u64 {
        std::mem::take(&mut self.sent)
    }

    /// Empties the session.
    pub fn disperse(&mut self) -> impl Iterator<Item = Arc<Outbox>> {
        for recipient in self.recipients.iter_mut().filter(|recipient| recipient.takes_diffs()) {
            recipient.catch_up(&self.recent);
        }
        let galleries = self.galleries.take().into_iter().flat_map(|galleries| galleries.disperse());
        self.recipients.drain(..).map(|recipient| recipient.outbox).chain(galleries)
    }
}
