//! How strong each player is, and how sure that is. It takes a few running sums, however many rounds there have been.
//!
//! A rating is chess's linear performance rating: the mean, over a player's rounds, of the table's strength plus
//! [`SPREAD`] times the share of the table that they beat, less a half. The interval is that of a mean.

use crate::protocol::Rating;
use serde::{Deserialize, Serialize};

/// The rating of an average player.
const AVERAGE: f64 = 1000.0;
/// With this, winning every duel puts a player 400 above the loser, as in chess.
const SPREAD: f64 = 800.0;
/// 95% of a normal distribution lies within so many standard deviations.
const DEVIATIONS: f64 = 1.96;
/// A short run of equal results is no proof. So the variance is taken as if so many more rounds had been upsets.
const UPSETS: f64 = 2.0;

/// One player's performances so far, each counted from [`AVERAGE`].
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Form {
    rounds: u32,
    mean: f64,
    /// The sum of their squared distances from the mean.
    squares: f64,
    /// The most players at any of their tables.
    largest_table: usize,
}

/// A player at a table, and where they finished.
pub struct Finisher {
    pub form: Form,
    pub place: usize,
}

/// Adds one round to the form of everyone who played it.
pub fn rate(table: &mut [Finisher]) {
    if table.len() < 2 {
        return;
    }
    let margins: Vec<f64> = table.iter().map(|finisher| margin(finisher.place, table)).collect();
    let strength = strength(table, &margins);
    let size = table.len();
    for (finisher, margin) in table.iter_mut().zip(margins) {
        finisher.form.add(strength + margin, size);
    }
}

/// How far above the table's average a place is. A tie counts as half a win.
fn margin(place: usize, table: &[Finisher]) -> f64 {
    let beaten = table.iter().filter(|other| other.place > place).count() as f64;
    let beaten_by = table.iter().filter(|other| other.place < place).count() as f64;
    SPREAD / 2.0 * (beaten - beaten_by) / table.len() as f64
}

/// A table is strong if those at it do worse than they usually do. Whoever has played more has more say, so that a
/// newcomer is measured against those who are known. While the same players meet, it is always 0.
fn strength(table: &[Finisher], margins: &[f64]) -> f64 {
    let mut shortfall = 0.0;
    let mut rounds = 0.0;
    for (Finisher { form, .. }, margin) in table.iter().zip(margins) {
        shortfall += f64::from(form.rounds) * (form.mean - margin);
        rounds += f64::from(form.rounds);
    }
    if rounds == 0.0 { 0.0 } else { shortfall / rounds }
}

impl Form {
    /// Welford's method.
    fn add(&mut self, performance: f64, table_size: usize) {
        let surprise = performance - self.mean;
        self.rounds += 1;
        self.mean += surprise / f64::from(self.rounds);
        self.squares += surprise * (performance - self.mean);
        self.largest_table = self.largest_table.max(table_size);
    }

    pub fn rating(&self) -> Rating {
        let table = self.largest_table.max(2) as f64;
        let first_to_last = SPREAD * (table - 1.0) / table;
        let squares = self.squares + UPSETS * first_to_last.powi(2);
        let doubt = DEVIATIONS * squares.sqrt() / f64::from(self.rounds + 1);
        let value = AVERAGE + self.mean;
        Rating { value: value.round() as i32, low: (value - doubt).floor() as i32, high: (value + doubt).ceil() as i32 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Dice;

    const TOURNAMENTS: usize = 1000;

    /// Players whose result in a round is their skill plus up to 1,000 of luck.
    struct Field {
        skills: Vec<usize>,
        forms: Vec<Form>,
    }

    impl Field {
        fn of(skills: &[usize]) -> Field {
            Field { skills: skills.into(), forms: vec![Form::default(); skills.len()] }
        }

        /// The first `seated` players play so many rounds.
        fn play(&mut self, seated: usize, rounds: usize, dice: &mut Dice) {
            for _ in 0..rounds {
                let results: Vec<usize> = self.skills[..seated].iter().map(|skill| skill + dice.below(1000)).collect();
                let mut table = Vec::new();
                for (&form, result) in self.forms.iter().zip(&results) {
                    table.push(Finisher { form, place: 1 + results.iter().filter(|&other| other > result).count() });
                }
                rate(&mut table);
                for (form, finisher) in self.forms.iter_mut().zip(table) {
                    *form = finisher.form;
                }
            }
        }

        fn covers(&self, player: usize, truth: i32) -> bool {
            let rating = self.forms[player].rating();
            (rating.low..=rating.high).contains(&truth)
        }

        fn is_above(&self, player: usize, other: usize) -> bool {
            self.forms[player].rating().low > self.forms[other].rating().high
        }

        fn overlap(&self, player: usize, other: usize) -> bool {
            !self.is_above(player, other) && !self.is_above(other, player)
        }
    }

    /// In how many of a hundred tournaments something holds. Each stage is so many players for so many rounds.
    fn percent(skills: &[usize], stages: &[(usize, usize)], holds: impl Fn(&Field) -> bool) -> f64 {
        let mut dice = Dice::new("ratings");
        let mut count = 0;
        for _ in 0..TOURNAMENTS {
            let mut field = Field::of(skills);
            for &(seated, rounds) in stages {
                field.play(seated, rounds, &mut dice);
            }
            count += usize::from(holds(&field));
        }
        let percent = 100.0 * count as f64 / TOURNAMENTS as f64;
        println!("{skills:?} {stages:?}: {percent}%");
        percent
    }

    #[test]
    fn the_interval_holds_the_true_rating_about_95_times_in_100() {
        for (players, rounds) in [(2, 100), (4, 100), (12, 100), (4, 400)] {
            let covered = percent(&vec![0; players], &[(players, rounds)], |field| field.covers(0, 1000));
            assert!((93.5..=97.5).contains(&covered), "{players} players, {rounds} rounds: {covered}");
        }
        // A lead of 500 wins seven duels in eight, which is worth 1150. Few rounds must not make it overconfident.
        for rounds in [1, 3, 5, 10, 30, 100] {
            assert!(percent(&[500, 0], &[(2, rounds)], |field| field.covers(0, 1150)) >= 94.0, "{rounds} rounds");
            assert!(percent(&[0, 0], &[(2, rounds)], |field| field.covers(0, 1000)) >= 93.5, "{rounds} rounds");
        }
    }

    #[test]
    fn identical_players_overlap_and_a_better_one_is_told_apart() {
        // Exact intervals of two among four would overlap 98.4 times in 100.
        let overlapping = percent(&[0; 4], &[(4, 100)], |field| field.overlap(0, 1));
        assert!((97.5..=99.7).contains(&overlapping), "{overlapping}");
        // A lead of 250 finishes ahead of a rival 72 times in 100.
        let is_clear = |field: &Field| (1..4).all(|other| field.is_above(0, other));
        assert!(percent(&[250, 0, 0, 0], &[(4, 200)], is_clear) >= 99.0);
        assert!(percent(&[250, 0, 0, 0], &[(4, 5)], is_clear) <= 1.0);
    }

    #[test]
    fn a_latecomer_is_not_blamed_for_the_strong_players_who_came_with_them() {
        let skills = [0, 0, 0, 0, 600, 600, 600];
        for early_rounds in [2, 100] {
            assert!(percent(&skills, &[(3, early_rounds), (7, 100)], |field| field.overlap(0, 3)) >= 95.0);
        }
    }
}
