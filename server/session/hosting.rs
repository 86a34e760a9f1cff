//! Who hosts a party, and what a stand-in may not do.

use super::Roster;
use super::member::{Member, Presence};
use crate::config::HOST_GRACE_MS;
use crate::engine::Millis;
use crate::error::{Error, ErrorCode};
use crate::ids::PlayerId;

impl Roster {
    pub(super) fn is_guest(&self, id: PlayerId) -> bool {
        Some(id) != self.founder && Some(id) != self.host
    }

    pub(super) fn choose_host(&self, now: Millis) -> Option<PlayerId> {
        let founder = self.founder?;
        if self.is_connected(founder) {
            return Some(founder);
        }
        let keeps_role = |host: &&Member| match host.presence {
            Presence::Here | Presence::Dropped { grace_began: None } => true,
            Presence::Dropped { grace_began: Some(began) } => now < began + HOST_GRACE_MS,
            Presence::Away | Presence::Left => false,
        };
        let incumbent = self.host.and_then(|host| self.member(host)).filter(keeps_role);
        // The earliest arrival stands in, and a person before any bot.
        let stand_in = || self.people().filter(|member| member.is_connected()).min_by_key(|member| member.player.bot);
        incumbent.or_else(stand_in).map(|host| host.player.id)
    }

    pub(super) fn expect_host(&self, id: PlayerId) -> Result<(), Error> {
        if self.is_matched() {
            Err(ErrorCode::NotHost.because("a matched session runs by itself"))
        } else if self.host != Some(id) {
            Err(ErrorCode::NotHost.because("only the host can do that"))
        } else {
            Ok(())
        }
    }

    /// Refuses a stand-in anything that would take the party from its founder.
    pub(super) fn refuse_stand_in(&self, deed: &str) -> Result<(), Error> {
        if self.host == self.founder {
            return Ok(());
        }
        Err(ErrorCode::NotHost.because(format!("you are standing in; only whoever opened this party can {deed}")))
    }
}
