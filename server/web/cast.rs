//! Whom a stored round may name, and by what name.

use crate::error::Error;
use crate::ids::{PartyId, PlayerId};
use crate::names::Aliases;
use crate::people::Person;
use crate::runtime::{Hub, unavailable};
use crate::store::Lane;

pub struct Cast {
    /// All but those whom the party's host or the operator has removed, or who have been erased.
    pub shown: Vec<Person>,
    /// Those whom the host has removed lose their places too.
    pub disqualified: Vec<PlayerId>,
}

/// The caller holds its address's turn at the store.
pub async fn read(hub: &Hub, party: Option<PartyId>, mut players: Vec<PlayerId>) -> Result<Cast, Error> {
    let mut disqualified = Vec::new();
    let mut aliases = Aliases::default();
    if let Some(party) = party {
        disqualified = hub.store.removed(party, &players).await.map_err(unavailable)?;
        aliases = hub.store.aliases(party).await.map_err(unavailable)?;
    }
    players.retain(|&player| !disqualified.contains(&player) && !hub.scores().is_removed(player));
    let (aliased, named): (Vec<PlayerId>, Vec<PlayerId>) = players.into_iter().partition(|&id| aliases.covers(id));
    let mut shown = hub.read_people(Lane::Browsing, &named).await.map_err(unavailable)?;
    shown.extend(aliased.into_iter().map(Person::guest));
    Ok(Cast { shown, disqualified })
}
