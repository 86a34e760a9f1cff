//! What is different in a session of the daily challenge. It plays one day's challenge, for one player.

use super::Session;
use super::lifecycle::{Lifecycle, Next};
use crate::access::{Access, Secrecy};
use crate::day::Day;
use crate::engine::{Millis, Phase, Setup};
use crate::error::Error;
use crate::ids::PlayerId;
use crate::protocol::Again;

impl Session {
    pub fn access(&self, asker: Option<PlayerId>, today: Day) -> Access {
        let daily = self.round.header.day();
        Secrecy { player: self.roster.founder, private: self.roster.door.private, daily }.access(asker, today)
    }

    /// A session knows no date, so it takes the day of its own challenge for today.
    pub(super) fn access_on_its_day(&self, asker: Option<PlayerId>) -> Access {
        self.access(asker, self.round.header.day().unwrap_or(Day { number: 0 }))
    }

    /// What follows `again`: the same challenge, which is practice once the first round has begun.
    pub(super) fn daily_again(&self, wish: &Again) -> Result<Setup, Error> {
        let game = wish.game.as_ref().map_or(Ok(self.setup.game), |game| game.find())?;
        let mode = wish.mode.as_ref().map_or(Ok(self.setup.mode), |mode| game.mode(mode))?;
        let has_options = wish.options.as_ref().is_some_and(|options| !options.is_empty());
        if game.name != self.setup.game.name || !mode.is_daily() || has_options {
            return Err(Error::bad_request("a daily challenge keeps its game, mode and options; send create"));
        }
        Ok(if self.round.phase() == Phase::Waiting { self.setup.clone() } else { self.setup.as_practice() })
    }

    /// A first round that was opened on an earlier day, and never begun, can now only be practice.
    pub(super) fn lapse_if_stale(&mut self, now: Millis, today: Day) {
        let header = &self.round.header;
        let is_stale = header.is_first_of_day() && header.day() < Some(today);
        if is_stale && matches!(self.lifecycle, Lifecycle::Lobby) {
            self.end_round(now, Next::Round { setup: self.setup.as_practice().into(), resets: false });
        }
    }
}
