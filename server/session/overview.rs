//! A session as the operator sees it.

use super::Session;
use crate::protocol::{Identity, LiveSession};
use crate::search;

/// Enough to tell whose session it is.
const NAMES_SHOWN: usize = 8;

impl Session {
    /// `None` if nobody is here, or if `wanted_key` begins neither its code nor a word of a member's name.
    pub fn overview(&self, wanted_key: &str) -> Option<LiveSession> {
        let present = || self.roster.members.iter().filter(|member| member.is_present() && !member.is_opponent());
        let is_wanted = wanted_key.is_empty()
            || self.code.as_str().to_lowercase().starts_with(wanted_key)
            || present().any(|member| search::matches(&self.roster.name(member.player.id), wanted_key));
        if !is_wanted || !self.roster.is_anyone_here() {
            return None;
        }
        let shown = present().take(NAMES_SHOWN);
        Some(LiveSession {
            session: self.code,
            game: self.round.header.game.clone(),
            mode: self.round.header.mode.clone(),
            status: self.status(),
            private: self.roster.door.private,
            members: present().count() + self.roster.line().connected(),
            spectators: self.announcer.spectators,
            players: shown
                .map(|member| Identity { id: member.player.id, name: self.roster.name(member.player.id) })
                .collect(),
        })
    }
}
