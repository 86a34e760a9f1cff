//! A session's galleries: one for its spectators, one for its line, and one for each team.

use super::gallery::Gallery;
use super::outbox::Outbox;
use crate::config::MAX_TEAMS;
use crate::engine::{Millis, Seat};
use crate::ids::PlayerId;
use crate::protocol::SharedSnapshot;
use foldhash::HashMap;
use std::sync::Arc;

#[derive(Default)]
pub struct Galleries {
    pub spectators: Gallery,
    line: Gallery,
    teams: [Gallery; MAX_TEAMS],
    /// The connections in the line and the teams, both ways round.
    players: HashMap<usize, PlayerId>,
    outboxes: HashMap<PlayerId, Arc<Outbox>>,
}

impl Galleries {
    /// Adds a player to their team, or else to the line.
    pub fn add_player(&mut self, outbox: Arc<Outbox>, player: PlayerId, team: Option<Seat>) {
        self.players.insert(outbox.key(), player);
        self.outboxes.insert(player, outbox.clone());
        match team {
            Some(team) => self.teams[usize::from(team)].add(outbox),
            None => self.line.add(outbox),
        }
    }

    pub fn remove(&mut self, outbox: &Arc<Outbox>) {
        if let Some(player) = self.players.remove(&outbox.key()) {
            self.outboxes.remove(&player);
        }
        for gallery in self.each() {
            gallery.remove(outbox);
        }
    }

    /// The galleries that have anyone in them.
    pub fn each(&mut self) -> impl Iterator<Item = &mut Gallery> {
        let all = [&mut self.spectators, &mut self.line].into_iter().chain(&mut self.teams);
        all.filter(|gallery| !gallery.is_empty())
    }

    pub fn len(&self) -> usize {
        self.spectators.len() + self.players.len()
    }

    pub fn player_on(&self, outbox: &Arc<Outbox>) -> Option<PlayerId> {
        self.players.get(&outbox.key()).copied()
    }

    pub fn outbox_of(&self, player: PlayerId) -> Option<&Arc<Outbox>> {
        self.outboxes.get(&player)
    }

    pub fn team_of(&self, outbox: &Arc<Outbox>) -> Option<Seat> {
        self.teams.iter().position(|team| team.includes(outbox)).map(|team| team as Seat)
    }

    pub fn push(&mut self, now: Millis, text: &str) {
        for gallery in self.each() {
            gallery.push(now, text);
        }
    }

    pub fn push_snapshot(&mut self, now: Millis, snapshot: &SharedSnapshot) {
        self.spectators.push(now, &snapshot.text_for(None));
        self.line.push(now, &snapshot.text_for(None));
        for (team, gallery) in (0..).zip(&mut self.teams).filter(|(_, gallery)| !gallery.is_empty()) {
            gallery.push(now, &snapshot.text_for_team(team));
        }
    }

    /// Empties them all, with everyone up to date.
    pub fn disperse(self) -> impl Iterator<Item = Arc<Outbox>> {
        [self.spectators, self.line].into_iter().chain(self.teams).flat_map(Gallery::disperse)
    }
}
