//! One entry in a roster.

use crate::engine::{Millis, Player, Seat};
use crate::people::Person;

pub struct Member {
    pub player: Player,
    /// Knows the player's name. An opponent or a team has none, because its name follows from its id.
    pub person: Option<Person>,
    /// Would rather play than stand by.
    pub plays: bool,
    /// A series has more entrants than seats, and this round is not their turn.
    pub rests: bool,
    /// The seat that they last held, and get again if it is free.
    pub last_seat: Option<Seat>,
    pub presence: Presence,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Here,
    /// Their connection has gone, and their seat is kept. The grace runs only while someone else is kept waiting.
    Dropped {
        grace_began: Option<Millis>,
    },
    /// Dropped for longer than the grace. They hold no seat, but a locked door still lets them in.
    Away,
    /// They are a newcomer again. They are remembered so that results can name them, and the host can remove them.
    Left,
}

impl Member {
    pub fn arriving(player: Player, person: Option<Person>, plays: bool) -> Member {
        Member { player, person, plays, rests: false, last_seat: None, presence: Presence::Here }
    }

    pub fn is_opponent(&self) -> bool {
        self.player.opponent.is_some()
    }

    pub fn is_connected(&self) -> bool {
        self.presence == Presence::Here
    }

    /// Here, or expected back at any moment.
    pub fn is_present(&self) -> bool {
        matches!(self.presence, Presence::Here | Presence::Dropped { .. })
    }

    /// Plays whenever it is their turn.
    pub fn is_entrant(&self) -> bool {
        self.plays && self.is_present()
    }

    pub fn wants_seat(&self) -> bool {
        self.is_entrant() && !self.rests
    }
}
