//! The registry: the only place outside a game's own folder that names it.

use crate::engine::log::Reader;
use crate::engine::{GameKind, Round};
use crate::error::Error;
use crate::words::choose;

/// `cargo fmt` cannot see modules that a macro declares: format them with `rustfmt server/games/*/mod.rs`.
macro_rules! register {
    ($($folder:ident),+) => {
        $(pub mod $folder;)+

        /// In the order in which the page shows them.
        pub static GAMES: &[&GameKind] = &[$(&$folder::GAME),+];
    };
}

register!(twenty48, snake);

pub fn find(typed: &str) -> Result<&'static GameKind, Error> {
    choose("game", typed, GAMES.iter().map(|game| (game.name, *game)))
}

/// A stored round as it began, and the events that follow.
pub fn reopen(log: Vec<u8>) -> anyhow::Result<(Round, Reader)> {
    let (header, events) = Reader::open(log)?;
    Ok((Round::open(find(&header.game)?, header)?, events))
}

/// A stored round as it stands at the end of its log.
pub fn rebuild(log: Vec<u8>) -> anyhow::Result<Round> {
    let (round, events) = reopen(log)?;
    round.fold(events)
}
