//! The public sessions, on this node and on others, the most interesting first.

use crate::config::SHARED_LISTINGS;
use crate::ids::Code;
use crate::protocol::{Listing, Status};
use itertools::Itertools;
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
    shelf: u16,
}

/// The listings of one mode, so that nobody who asks for it reads the others.
struct Shelf {
    game: String,
    mode: String,
    listings: BTreeMap<Key, Box<Listing>>,
}

fn shelve(shelves: &mut Vec<Shelf>, listing: Listing, remote: bool) -> Key {
    let Listing { game, mode, .. } = &listing;
    let shelf = shelves.iter().position(|shelf| (&shelf.game, &shelf.mode) == (game, mode)).unwrap_or_else(|| {
        shelves.push(Shelf { game: game.clone(), mode: mode.clone(), listings: BTreeMap::new() });
        shelves.len() - 1
    });
    let playing = matches!(listing.status, Status::Running | Status::Countdown);
    let people = listing.players.iter().filter(|player| player.opponent.is_none() && !player.bot).count();
    let interest = (playing, people > 0, (people + listing.spectators) as u32, listing.players.len() as u8);
    let key = Key { interest: Reverse(interest), code: listing.session, remote, shelf: shelf as u16 };
    shelves[shelf].listings.insert(key, listing.into());
    key
}

fn in_order<'a>(shelves: impl Iterator<Item = &'a Shelf>) -> impl Iterator<Item = (&'a Key, &'a Listing)> {
    shelves.map(|shelf| &shelf.listings).kmerge_by(|a, b| a.0 < b.0).map(|(key, listing)| (key, &**listing))
}

#[derive(Default)]
pub struct Directory {
    shelves: RwLock<Vec<Shelf>>,
    /// As last received, so that listings which have not changed are not read again.
    imported: Mutex<Vec<Vec<u8>>>,
}

impl Directory {
    /// Replaces the listing at `key`, which the session keeps.
    pub fn update(&self, key: &mut Option<Key>, listing: Option<Listing>) {
        if key.is_some() || listing.is_some() {
            let mut shelves = self.shelves.write();
            key.map(|old| shelves[usize::from(old.shelf)].listings.remove(&old));
            *key = listing.map(|listing| shelve(&mut shelves, listing, false));
        }
    }

    /// Gives `read` the listings whose game and mode are `wanted`, and their number.
    pub fn read<T>(
        &self,
        wanted: impl Fn(&str, &str) -> bool,
        read: impl FnOnce(&mut dyn Iterator<Item = &Listing>, usize) -> T,
    ) -> T {
        let shelves = self.shelves.read();
        let chosen = shelves.iter().filter(|shelf| wanted(&shelf.game, &shelf.mode));
        let total = chosen.clone().map(|shelf| shelf.listings.len()).sum();
        read(&mut in_order(chosen).map(|(_, listing)| listing), total)
    }

    pub fn lists(&self, code: Code) -> bool {
        self.shelves.read().iter().flat_map(|shelf| shelf.listings.keys()).any(|key| key.code == code)
    }

    /// This node's listings, for the others.
    pub fn export(&self) -> Vec<u8> {
        let shelves = self.shelves.read();
        let ours = in_order(shelves.iter()).filter(|(key, _)| !key.remote).map(|(_, listing)| listing);
        serde_json::to_vec(&ours.take(SHARED_LISTINGS).collect::<Vec<_>>()).expect("plain data")
    }

    /// Replaces the other nodes' listings. Those of a newer version, during an upgrade, may not be readable.
    pub fn import(&self, nodes: Vec<Vec<u8>>) {
        let mut imported = self.imported.lock();
        if *imported == nodes {
            return;
        }
        *imported = nodes;
        let theirs: Vec<Listing> =
            imported.iter().flat_map(|json| serde_json::from_slice::<Vec<_>>(json)).flatten().collect();
        let mut shelves = self.shelves.write();
        shelves.iter_mut().for_each(|shelf| shelf.listings.retain(|key, _| !key.remote));
        theirs.into_iter().for_each(|listing| _ = shelve(&mut shelves, listing, true));
    }
}
