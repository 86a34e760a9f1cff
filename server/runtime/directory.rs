//! The public sessions, on this node and on others, the most interesting first.

use crate::config::SHARED_LISTINGS;
use crate::ids::Code;
use crate::protocol::{Listing, Status};
use itertools::Itertools;
use parking_lot::{Mutex, RwLock};
use serde_json::value::{RawValue, to_raw_value};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::OnceLock;

/// One player is worth this many spectators, and twice as many in a close contest.
const SPECTATORS_PER_PLAYER: usize = 4;

#[derive(Default)]
pub struct Directory {
    index: RwLock<Index>,
    /// The other nodes' listings as last received, so that they are read again only when they change.
    imported: Mutex<Vec<Vec<u8>>>,
}

#[derive(Default)]
struct Index {
    /// One for each mode, so that nobody who asks for a mode reads the others.
    shelves: Vec<Shelf>,
    positions: BTreeMap<Code, Position>,
}

struct Shelf {
    game: String,
    mode: String,
    listings: BTreeMap<Rank, Box<Listed>>,
}

pub struct Listed {
    pub listing: Listing,
    /// Written when it is first shown. Everyone polls the same few, and most sessions are never among them.
    json: OnceLock<Box<RawValue>>,
}

impl Listed {
    pub fn json(&self) -> &RawValue {
        self.json.get_or_init(|| to_raw_value(&self.listing).expect("a listing is plain data"))
    }
}

/// The most interesting first, and then by code.
type Rank = (Reverse<Interest>, Code);

#[derive(Clone, Copy)]
struct Position {
    shelf: u16,
    interest: Interest,
    is_ours: bool,
}

/// The greater is the better to watch. Each field decides only if those before it are equal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Interest {
    active: bool,
    /// A round that is about to start is better than one that has been abandoned, or has ended.
    waiting: bool,
    has_people: bool,
    attention: u32,
    seats: u8,
}

impl Interest {
    fn of(listing: &Listing) -> Interest {
        let people =
            listing.players.iter().filter(|player| player.opponent.is_none() && !player.bot && !player.team).count();
        let people = people + listing.unseated;
        let weight = SPECTATORS_PER_PLAYER * if listing.close { 2 } else { 1 };
        Interest {
            active: listing.active,
            waiting: listing.status == Status::Waiting,
            has_people: people > 0,
            attention: (people * weight + listing.spectators) as u32,
            seats: listing.players.len() as u8,
        }
    }
}

impl Index {
    fn insert(&mut self, listing: Listing, is_ours: bool) {
        let code = listing.session;
        self.remove(code);
        let shelf = self.shelf_for(&listing);
        let interest = Interest::of(&listing);
        self.positions.insert(code, Position { shelf: shelf as u16, interest, is_ours });
        let listed = Listed { listing, json: OnceLock::new() };
        self.shelves[shelf].listings.insert((Reverse(interest), code), listed.into());
    }

    fn shelf_for(&mut self, Listing { game, mode, .. }: &Listing) -> usize {
        self.shelves.iter().position(|shelf| shelf.game == *game && shelf.mode == *mode).unwrap_or_else(|| {
            self.shelves.push(Shelf { game: game.clone(), mode: mode.clone(), listings: BTreeMap::new() });
            self.shelves.len() - 1
        })
    }

    fn remove(&mut self, code: Code) {
        if let Some(Position { shelf, interest, .. }) = self.positions.remove(&code) {
            self.shelves[usize::from(shelf)].listings.remove(&(Reverse(interest), code));
        }
    }

    fn is_ours(&self, code: Code) -> bool {
        self.positions.get(&code).is_some_and(|position| position.is_ours)
    }
}

fn in_order<'a>(shelves: impl Iterator<Item = &'a Shelf>) -> impl Iterator<Item = &'a Listed> {
    let merged = shelves.map(|shelf| &shelf.listings).kmerge_by(|(rank, _), (other, _)| rank < other);
    merged.map(|(_, listed)| &**listed)
}

impl Directory {
    /// Replaces the listing of one of this node's sessions, or withdraws it.
    pub fn update(&self, code: Code, listing: Option<Listing>) {
        let mut index = self.index.write();
        match listing {
            Some(listing) => index.insert(listing, true),
            None => index.remove(code),
        }
    }

    /// Gives `read` the listings whose game and mode are `wanted`, and their number.
    pub fn read<T>(
        &self,
        wanted: impl Fn(&str, &str) -> bool,
        read: impl FnOnce(&mut dyn Iterator<Item = &Listed>, usize) -> T,
    ) -> T {
        let index = self.index.read();
        let shelves = index.shelves.iter().filter(|shelf| wanted(&shelf.game, &shelf.mode));
        let total = shelves.clone().map(|shelf| shelf.listings.len()).sum();
        read(&mut in_order(shelves), total)
    }

    pub fn lists(&self, code: Code) -> bool {
        self.index.read().positions.contains_key(&code)
    }

    /// `None` if the session is not listed.
    pub fn free_seats(&self, code: Code) -> Option<usize> {
        let index = self.index.read();
        let Position { shelf, interest, .. } = *index.positions.get(&code)?;
        Some(index.shelves[usize::from(shelf)].listings.get(&(Reverse(interest), code))?.listing.free_seats)
    }

    /// This node's listings, for the others.
    pub fn export(&self) -> Vec<u8> {
        let index = self.index.read();
        let listings = in_order(index.shelves.iter()).map(|listed| &listed.listing);
        let ours = listings.filter(|listing| index.is_ours(listing.session));
        serde_json::to_vec(&ours.take(SHARED_LISTINGS).collect::<Vec<_>>()).expect("listings are plain data")
    }

    /// Replaces the other nodes' listings. Those of a newer version, during an upgrade, may not be readable.
    pub fn import(&self, nodes: Vec<Vec<u8>>) {
        let mut imported = self.imported.lock();
        if *imported == nodes {
            return;
        }
        *imported = nodes;
        let readable = imported.iter().filter_map(|json| serde_json::from_slice::<Vec<Listing>>(json).ok());
        let theirs: Vec<Listing> = readable.flatten().collect();
        let mut index = self.index.write();
        let outdated = index.positions.iter().filter(|(_, position)| !position.is_ours).map(|(&code, _)| code);
        for code in outdated.collect::<Vec<_>>() {
            index.remove(code);
        }
        for listing in theirs {
            // A session that has just moved here may still be listed by its last owner.
            if !index.is_ours(listing.session) {
                index.insert(listing, false);
            }
        }
    }
}
