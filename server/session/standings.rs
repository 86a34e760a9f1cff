//! The points that a party's rounds have given.

use super::roster::Roster;
use crate::config::MAX_STANDINGS;
use crate::engine::{Level, Placing, Player};
use crate::ids::PlayerId;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;

#[derive(Default)]
pub struct Standings {
    pub rounds: u32,
    /// The best first.
    pub totals: Vec<Total>,
    /// The host has put the podium on every screen.
    pub podium: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Total {
    pub id: PlayerId,
    #[serde(default)]
    pub bot: bool,
    pub opponent: Option<Level>,
    pub points: usize,
    pub wins: usize,
}

impl Total {
    pub fn player(&self) -> Player {
        Player { id: self.id, bot: self.bot, opponent: self.opponent }
    }

    /// The standings go by points, and then by wins.
    fn ranking(&self) -> (usize, usize) {
        (self.points, self.wins)
    }
}

/// One point for playing, and one for each player beaten. So a room of idle players gains next to nothing.
pub fn points(placing: &Placing, all: &[Placing]) -> usize {
    1 + all.iter().filter(|other| other.place > placing.place).count()
}

impl Standings {
    pub fn add_round(&mut self, placings: &[Placing]) {
        self.rounds += 1;
        for placing in placings {
            let total = self.total_of(placing.player);
            total.bot |= placing.player.bot;
            total.points += points(placing, placings);
            total.wins += usize::from(placing.is_win(placings));
        }
        self.totals.sort_by_key(|total| Reverse(total.ranking()));
    }

    /// Undoes `add_round`, so that the round can be counted again without someone.
    pub fn take_back_round(&mut self, placings: &[Placing]) {
        self.rounds = self.rounds.saturating_sub(1);
        for placing in placings {
            let total = self.total_of(placing.player);
            total.points = total.points.saturating_sub(points(placing, placings));
            total.wins = total.wins.saturating_sub(usize::from(placing.is_win(placings)));
        }
    }

    fn total_of(&mut self, Player { id, bot, opponent }: Player) -> &mut Total {
        if !self.includes(id) {
            self.totals.push(Total { id, bot, opponent, points: 0, wins: 0 });
        }
        self.totals.iter_mut().find(|total| total.id == id).expect("it was just added")
    }

    pub fn includes(&self, id: PlayerId) -> bool {
        self.totals.iter().any(|total| total.id == id)
    }

    /// A party remembers those who left, as far as there is room. A matched session does not.
    pub fn forget_leavers(&mut self, roster: &Roster) {
        let mut kept = 0;
        self.totals.retain(|total| {
            let is_remembered = !roster.is_matched() && !roster.was_removed(total.id) && kept < MAX_STANDINGS;
            let stays = is_remembered || roster.includes(total.id);
            kept += usize::from(stays);
            stays
        });
    }

    /// Each total with its place, which those who are level share.
    pub fn with_places(&self) -> impl Iterator<Item = (&Total, usize)> {
        self.totals.iter().map(|total| {
            let ahead = self.totals.partition_point(|other| other.ranking() > total.ranking());
            (total, ahead + 1)
        })
    }
}
