//! Those who have joined a party and are not among its members. There may be many thousands.
//!
//! In most modes they wait for a seat, in order of arrival. In a crowd they are dealt into teams instead.

use crate::config::{MAX_TEAMS, MIN_DROPPED_IN_LINE};
use crate::engine::Seat;
use crate::ids::PlayerId;
use crate::people::Person;
use foldhash::HashMap;
use itertools::Itertools;

#[derive(Default)]
pub struct Line {
    people: HashMap<PlayerId, InLine>,
    last_ticket: u64,
    connected: usize,
    most_connected: usize,
    /// How many teams there are: none, unless the mode is a crowd.
    teams: u8,
    /// The connected people in each.
    team_sizes: [usize; MAX_TEAMS],
}

pub struct InLine {
    /// Known once they have connected to this process.
    pub person: Option<Person>,
    pub bot: bool,
    pub team: Option<Seat>,
    /// The lower ticket is the further ahead.
    ticket: u64,
    is_connected: bool,
    /// The place that they were last told.
    told_place: usize,
}

impl InLine {
    /// Here, and waiting for a seat.
    pub fn is_waiting(&self) -> bool {
        self.is_connected && self.team.is_none()
    }
}

impl Line {
    pub fn get(&self, id: PlayerId) -> Option<&InLine> {
        self.people.get(&id)
    }

    pub fn includes(&self, id: PlayerId) -> bool {
        self.people.contains_key(&id)
    }

    pub fn is_empty(&self) -> bool {
        self.people.is_empty()
    }

    pub fn connected(&self) -> usize {
        self.connected
    }

    /// How many are connected and waiting for a seat.
    pub fn waiting(&self) -> usize {
        if self.teams == 0 { self.connected } else { 0 }
    }

    pub fn team_sizes(&self) -> &[usize] {
        &self.team_sizes[..usize::from(self.teams)]
    }

    /// Everyone, from the front.
    pub fn in_order(&self) -> impl Iterator<Item = (PlayerId, &InLine)> {
        self.people.iter().map(|(&id, entry)| (id, entry)).sorted_unstable_by_key(|(_, entry)| entry.ticket)
    }

    fn connected_in_order(&self) -> Vec<PlayerId> {
        self.in_order().filter(|(_, entry)| entry.is_connected).map(|(id, _)| id).collect()
    }

    /// Puts someone at the back, not yet connected.
    pub fn add(&mut self, id: PlayerId, person: Option<Person>, bot: bool, team: Option<Seat>) {
        self.last_ticket += 1;
        let entry = InLine { person, bot, team, ticket: self.last_ticket, is_connected: false, told_place: 0 };
        self.people.insert(id, entry);
    }

    /// A newcomer goes to the back, and into the smallest team. Someone who comes back keeps their place and team.
    pub fn join(&mut self, person: Person, bot: bool) {
        let id = person.id();
        if !self.includes(id) {
            self.forget_the_dropped_if_too_many();
            self.add(id, None, bot, None);
        }
        self.disconnect(id);
        let smallest_team = self.smallest_team(None);
        let entry = self.people.get_mut(&id).expect("they were just added");
        entry.person = Some(person);
        entry.bot |= bot;
        entry.team = entry.team.or(smallest_team);
        entry.is_connected = true;
        if let Some(team) = entry.team {
            self.team_sizes[usize::from(team)] += 1;
        }
        self.connected += 1;
        self.most_connected = self.most_connected.max(self.connected);
    }

    fn forget_the_dropped_if_too_many(&mut self) {
        if self.people.len() - self.connected > self.most_connected.max(MIN_DROPPED_IN_LINE) {
            self.people.retain(|_, entry| entry.is_connected);
        }
    }

    pub fn disconnect(&mut self, id: PlayerId) {
        let Some(entry) = self.people.get_mut(&id).filter(|entry| entry.is_connected) else { return };
        entry.is_connected = false;
        self.connected -= 1;
        if let Some(team) = entry.team {
            self.team_sizes[usize::from(team)] -= 1;
        }
    }

    pub fn remove(&mut self, id: PlayerId) -> Option<InLine> {
        self.disconnect(id);
        self.people.remove(&id)
    }

    /// Takes out up to `count` connected people from the front.
    pub fn take_first(&mut self, count: usize) -> Vec<(PlayerId, InLine)> {
        if count == 0 || self.connected == 0 {
            return Vec::new();
        }
        let first = self.connected_in_order().into_iter().take(count);
        first.filter_map(|id| Some((id, self.remove(id)?))).collect()
    }

    /// Counted from 1 among those who are connected. `None` for anyone who is not waiting for a seat.
    pub fn place_of(&self, id: PlayerId) -> Option<usize> {
        let ticket = self.get(id).filter(|_| self.teams == 0)?.ticket;
        if ticket == self.last_ticket {
            return Some(self.connected);
        }
        Some(self.people.values().filter(|entry| entry.is_connected && entry.ticket <= ticket).count())
    }

    /// The places that have changed since this was last called.
    pub fn take_new_places(&mut self) -> Vec<(PlayerId, usize)> {
        if self.waiting() == 0 {
            return Vec::new();
        }
        let mut places: Vec<_> = self.connected_in_order().into_iter().zip(1..).collect();
        places.retain(|(id, place)| {
            self.people.get_mut(id).is_some_and(|entry| std::mem::replace(&mut entry.told_place, *place) != *place)
        });
        places
    }

    /// Makes so many teams, even to within one, moving as few people as it can. Returns the connected who moved.
    pub fn deal(&mut self, teams: u8) -> Vec<PlayerId> {
        self.teams = teams;
        self.team_sizes = [0; MAX_TEAMS];
        let even_share = self.connected.checked_div(usize::from(teams)).unwrap_or(0);
        let mut unplaced = Vec::new();
        for id in self.connected_in_order() {
            match self.people[&id].team {
                Some(team) if team < teams && self.team_sizes[usize::from(team)] < even_share => {
                    self.team_sizes[usize::from(team)] += 1;
                }
                team => unplaced.push((id, team)),
            }
        }
        let mut moved = Vec::new();
        for (id, last_team) in unplaced {
            let team = self.smallest_team(last_team);
            if let Some(team) = team {
                self.team_sizes[usize::from(team)] += 1;
            }
            if team != last_team {
                self.people.get_mut(&id).expect("they are in line").team = team;
                moved.push(id);
            }
        }
        // Those who have dropped, and whose team is no more, are dealt in when they come back.
        for entry in self.people.values_mut() {
            entry.team = entry.team.filter(|&team| team < teams);
        }
        moved
    }

    fn smallest_team(&self, preferred: Option<Seat>) -> Option<Seat> {
        (0..self.teams).min_by_key(|&team| (self.team_sizes[usize::from(team)], Some(team) != preferred))
    }
}
