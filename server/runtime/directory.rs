//! The public sessions, on this node and on others, the most interesting first.

use crate::config::SHARED_LISTINGS;
use crate::ids::Code;
use crate::protocol::{Listing, Status};
use parking_lot::{Mutex, RwLock};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// A listing's place in the order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// In play; has people rather than bots; the number of those people and of spectators; the number of seats taken.
    interest: Reverse<(bool, bool, u32, u8)>,
    code: Code,
    remote: bool,
}

impl Key {
    fn of(listing: &Listing, remote: bool) -> Key {
        let playing = matches!(listing.status, Status::Running | Status::Countdown);
        let people = listing.players.iter().filter(|player| player.opponent.is_none() && !player.bot).count();
        let interest = (playing, people > 0, (people + listing.spectators) as u32, listing.players.len() as u8);
        Key { interest: Reverse(interest), code: listing.session, remote }
    }
}

#[derive(Default)]
pub struct Directory {
    listings: RwLock<BTreeMap<Key, Box<Listing>>>,
    /// As last received, so that listings which have not changed are not read again.
    imported: Mutex<Vec<Vec<u8>>>,
}

impl Directory {
    /// Replaces the listing at `key`, which the session keeps.
    pub fn update(&self, key: &mut Option<Key>, listing: Option<Listing>) {
        let old = std::mem::replace(key, listing.as_ref().map(|listing| Key::of(listing, false)));
        if old.is_some() || key.is_some() {
            let mut listings = self.listings.write();
            old.map(|old| listings.remove(&old));
            listings.extend(key.zip(listing.map(Box::new)));
        }
    }

    pub fn read<T>(&self, read: impl FnOnce(std::collections::btree_map::Values<Key, Box<Listing>>) -> T) -> T {
        read(self.listings.read().values())
    }

    pub fn lists(&self, code: Code) -> bool {
        self.listings.read().keys().any(|key| key.code == code)
    }

    /// This node's listings, for the others.
    pub fn export(&self) -> Vec<u8> {
        let listings = self.listings.read();
        let ours = listings.iter().filter(|(key, _)| !key.remote).map(|(_, listing)| listing);
        serde_json::to_vec(&ours.take(SHARED_LISTINGS).collect::<Vec<_>>()).expect("plain data")
    }

    /// Replaces the other nodes' listings. Those of a newer version, during an upgrade, may not be readable.
    pub fn import(&self, nodes: Vec<Vec<u8>>) {
        let mut imported = self.imported.lock();
        if *imported == nodes {
            return;
        }
        *imported = nodes;
        let theirs: Vec<Box<Listing>> =
            imported.iter().flat_map(|json| serde_json::from_slice::<Vec<_>>(json)).flatten().collect();
        let mut listings = self.listings.write();
        listings.retain(|key, _| !key.remote);
        listings.extend(theirs.into_iter().map(|listing| (Key::of(&listing, true), listing)));
    }
}
