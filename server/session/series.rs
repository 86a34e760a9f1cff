//! A series: rounds that follow one another with no word from the host.

use super::lifecycle::Lifecycle;
use super::standings::Standings;
use super::timers::Timer;
use super::{Session, rotation};
use crate::config::{MAX_SERIES_ROUNDS, SERIES_RESULTS_MS};
use crate::engine::{Millis, Setup};
use crate::error::{Error, ErrorCode};
use crate::ids::Id;
use crate::protocol::{BeginSeries, SeriesProgress, SeriesStatus, Status};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Series {
    #[serde(flatten)]
    progress: SeriesProgress,
    /// If it is set, every round's draws and seats follow from it.
    seed: Option<String>,
    /// The last round's results stay up until then.
    #[serde(skip)]
    results_until: Millis,
}

impl Series {
    pub fn count_round(&mut self) {
        let progress = &mut self.progress;
        progress.played += 1;
        if progress.played >= progress.rounds {
            progress.status = SeriesStatus::Finished;
        }
    }
}

// What the host asks.
impl Session {
    pub(super) fn begin_series(&mut self, wish: BeginSeries) -> Result<(), Error> {
        self.refuse_during_series("series")?;
        self.lifecycle.expect("series", &[Status::Waiting, Status::Over])?;
        if !(1..=MAX_SERIES_ROUNDS.into()).contains(&wish.rounds) {
            return Err(Error::bad_request(format!("rounds must be a whole number from 1 to {MAX_SERIES_ROUNDS}")));
        }
        if self.setup.mode.is_solo() {
            return Err(Error::bad_request("a series needs a mode for several players"));
        }
        let seed = self.series_seed(&wish)?;
        self.expect_players(self.roster.entrants().len())?;
        if wish.reset == Some(true) {
            self.roster.refuse_stand_in("clear the standings")?;
            self.standings = Standings::default();
        }
        let progress = SeriesProgress { rounds: wish.rounds as u32, played: 0, status: SeriesStatus::Playing };
        self.series = Some(Box::new(Series { progress, seed, results_until: 0 }));
        Ok(())
    }

    /// The one in the message, checked as the option is, or else the option.
    fn series_seed(&self, wish: &BeginSeries) -> Result<Option<String>, Error> {
        let mut options = self.setup.options.clone();
        if let Some(seed) = &wish.seed {
            options.insert("seed".into(), seed.clone());
        }
        let checked = Setup::new(self.setup.game, self.setup.mode, &options)?;
        Ok(checked.options.get("seed").and_then(|seed| seed.as_str()).map(String::from))
    }

    pub(super) fn refuse_during_series(&self, command: &str) -> Result<(), Error> {
        if self.is_in_series() {
            return Err(
                ErrorCode::WrongStatus.because(format!("{command} must wait for the series; send end to end it"))
            );
        }
        Ok(())
    }

    /// Changes nothing unless a series is under way.
    pub(super) fn set_series_status(&mut self, status: SeriesStatus) {
        if let Some(series) = self.series_under_way() {
            series.progress.status = status;
        }
    }

    /// Between rounds: the next one need wait neither for the host nor for the results to be read.
    pub(super) fn go_on_with_series(&mut self, now: Millis) {
        if let Some(series) = self.series_under_way() {
            series.progress.status = SeriesStatus::Playing;
            series.results_until = now;
        }
    }
}

// From one round to the next.
impl Session {
    pub(super) fn series_progress(&self) -> Option<SeriesProgress> {
        self.series.as_ref().map(|series| series.progress)
    }

    pub(super) fn series_status(&self) -> Option<SeriesStatus> {
        self.series_progress().map(|progress| progress.status)
    }

    /// Whether a series is under way, even if it is paused.
    pub fn is_in_series(&self) -> bool {
        matches!(self.series_status(), Some(SeriesStatus::Playing | SeriesStatus::Paused))
    }

    fn series_under_way(&mut self) -> Option<&mut Series> {
        self.series.as_deref_mut().filter(|series| series.progress.status != SeriesStatus::Finished)
    }

    /// Only bots and opponents are seated in a series, so nobody needs time to get ready or to read the results.
    pub(super) fn is_series_of_programs(&self) -> bool {
        let mut players = self.round.seats().iter().map(|taken| taken.player);
        self.is_in_series() && players.all(|player| player.bot || player.opponent.is_some())
    }

    /// Programs are playing at full speed. A person who joins has come to watch, and in a seat would hold up every round.
    pub fn is_tournament(&self) -> bool {
        self.round.header.lockstep && self.is_series_of_programs()
    }

    /// Programs wait only for answers that are still on their way. While the store is failing they wait as people do,
    /// or their rounds would soon fill the write queue.
    pub(super) fn leave_results_up(&mut self, now: Millis, stored: bool) {
        let is_quick = self.is_series_of_programs() && stored;
        let wait = if is_quick { self.pacing.rest_ms(&self.round) } else { SERIES_RESULTS_MS };
        if let Some(series) = self.series_under_way() {
            series.results_until = now + wait;
        }
    }

    /// Sets the time at which play goes on. A bot that has just dropped is waited for, or it would miss many rounds.
    pub(super) fn schedule_series(&mut self, now: Millis) {
        let Some(series) = &self.series else { return };
        let all_back = self.roster.bots_back_by(now);
        let next_round = all_back.max(series.results_until);
        let goes_on = series.progress.status == SeriesStatus::Playing
            && self.lifecycle.is_between_rounds()
            && self.roster.is_anyone_here()
            && self.roster.entrants().len() >= self.setup.mode.min_seats;
        self.timers.set(Timer::NextRound, goes_on.then_some(next_round));
        if matches!(self.lifecycle, Lifecycle::Countdown) && self.is_series_of_programs() {
            self.timers.set(Timer::Countdown, all_back);
        }
    }

    pub(super) fn start_next_of_series(&mut self, now: Millis) {
        let Some(series) = &self.series else { return };
        let number = series.progress.played;
        let mut setup = self.setup.clone();
        if let Some(seed) = &series.seed {
            let round_seed = Id::derive(format!("{seed} round {number}").as_bytes());
            setup.options.insert("seed".into(), round_seed.to_string().into());
        }
        let seating_seed = series.seed.clone().unwrap_or_else(|| self.party_id.to_string());

        self.roster.give_up_on_dropped_bots();
        self.replace_round(&setup, &[]);
        if !setup.mode.is_crowd() {
            let table = rotation::table(&self.roster.entrants(), setup.mode.max_seats, number as usize, &seating_seed);
            self.roster.seat_only(&table);
        }
        self.announce_new_round(now);
        self.timers.stop(Timer::NextRound);
        if self.has_enough_players() {
            self.count_down(now);
        }
    }
}
