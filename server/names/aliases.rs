//! Whose own name a party does not show.

use crate::ids::PlayerId;
use serde::{Deserialize, Serialize};

/// Those who go by their generated names in one party, by its host's choice. It is [`crate::packed`]: add new fields
/// at the end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Aliases {
    pub everyone: bool,
    /// Those whose names the host has reset, the earliest first.
    pub players: Vec<PlayerId>,
}

impl Aliases {
    pub fn covers(&self, id: PlayerId) -> bool {
        self.everyone || self.players.contains(&id)
    }

    pub fn is_empty(&self) -> bool {
        !self.everyone && self.players.is_empty()
    }
}
