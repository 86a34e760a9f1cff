//! The registry: the only place outside a game's own folder that names it.

pub mod snake;
pub mod twenty48;

use crate::engine::log::Reader;
use crate::engine::{GameKind, Round};
use crate::error::Error;
use crate::words::choose;

/// In the order in which the page shows them.
pub static GAMES: &[&GameKind] = &[&twenty48::GAME, &snake::GAME];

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
    let (mut round, events) = reopen(log)?;
    round.rebuild(events)?;
    Ok(round)
}
