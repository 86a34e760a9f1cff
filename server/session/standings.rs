//! The points and ratings that a party's rounds have given.

use super::rating::{self, Finisher, Form};
use super::roster::Roster;
use crate::config::MAX_STANDINGS;
use crate::engine::{Level, Placing, Player, Round};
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
    /// The sums from which the means and the rating come. Version 0.1.0 stored none.
    #[serde(default)]
    pub sums: Sums,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Sums {
    pub rounds: u32,
    pub score: u64,
    pub missed: u64,
    pub form: Form,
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
    pub fn add_round(&mut self, round: &Round) {
        self.rounds += 1;
        let mut placings = round.placings();
        self.give_points(&placings);
        for placing in &placings {
            let sums = &mut self.total_of(placing.player).sums;
            sums.rounds += 1;
            sums.missed += u64::from(placing.missed);
            sums.score = sums.score.saturating_add(placing.outcome.score);
        }
        // A part of a round says little of how good a latecomer is.
        placings.retain(|placing| round.seat(placing.seat).is_some_and(|taken| taken.since == 0));
        self.rate(&placings);
    }

    fn rate(&mut self, placings: &[Placing]) {
        let mut table = Vec::new();
        for placing in placings {
            table.push(Finisher { form: self.total_of(placing.player).sums.form, place: placing.place });
        }
        rating::rate(&mut table);
        for (placing, finisher) in placings.iter().zip(table) {
            self.total_of(placing.player).sums.form = finisher.form;
        }
    }

    pub fn give_points(&mut self, placings: &[Placing]) {
        for placing in placings {
            let total = self.total_of(placing.player);
            total.bot |= placing.player.bot;
            total.points += points(placing, placings);
            total.wins += usize::from(placing.is_win(placings));
        }
        self.totals.sort_by_key(|total| Reverse(total.ranking()));
    }

    /// Undoes `give_points`, so that a round can be counted again without someone.
    pub fn take_back_points(&mut self, placings: &[Placing]) {
        for placing in placings {
            let total = self.total_of(placing.player);
            total.points = total.points.saturating_sub(points(placing, placings));
            total.wins = total.wins.saturating_sub(usize::from(placing.is_win(placings)));
        }
    }

    fn total_of(&mut self, Player { id, bot, opponent }: Player) -> &mut Total {
        if !self.includes(id) {
            self.totals.push(Total { id, bot, opponent, points: 0, wins: 0, sums: Sums::default() });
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
