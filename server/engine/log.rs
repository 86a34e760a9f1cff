//! A round's log: the one stored form of a game, from which replay, restart and failover all rebuild it.
//!
//! It is a version byte, the header, and then events, all in postcard. Each event opens with one varint:
//! the time since the last event, in hundredths of a second, times 8, plus its kind. Kinds 0–3 are seat 0's
//! moves and 4 is a tick, so a solo game costs two bytes an event. After kind 5 the whole `Event` follows.

use super::{Dir, Level, Options, Seat, Seed};
use crate::error::Error;
use crate::ids::{PlayerId, RoundId};
use crate::names::Name;
use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

pub type Millis = u64;

const VERSION: u8 = 1;
/// The log's unit of time.
pub const GRAIN_MS: Millis = 10;
const TICK: u64 = 4;
const SPELLED_OUT: u64 = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub id: RoundId,
    pub game: String,
    pub mode: String,
    pub solo: bool,
    pub ranked: bool,
    pub seed: Seed,
    pub limit_ms: Option<Millis>,
    pub lockstep: bool,
    /// JSON objects: the mode's rules when the round was played, and the host's options other than the seed.
    pub mode_rules: String,
    pub options: String,
}

impl Header {
    /// The mode's rules with the options laid over them.
    pub fn rules<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let merged = || {
            let mut rules: Options = serde_json::from_str(&self.mode_rules)?;
            rules.extend(serde_json::from_str::<Options>(&self.options)?);
            serde_json::from_value(rules.into())
        };
        merged().map_err(|error| Error::bad_request(format!("rules: {error}")))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Player {
    pub id: PlayerId,
    pub name: Name,
    /// An outside program that said so in `hello`.
    pub bot: bool,
    /// Set for a built-in opponent.
    pub opponent: Option<Level>,
}

/// Something that a round accepted. Variants are stored by position: add new ones at the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    Move {
        seat: Seat,
        dir: Dir,
        hold: u8,
    },
    Tick,
    /// A player sits down, comes back, or has a new name.
    Seat(Seat, Player),
    /// With `forfeit`, the seat gets no result.
    Vacate {
        seat: Seat,
        forfeit: bool,
    },
    Play,
    Pause,
    End,
}

fn put(log: &mut Vec<u8>, value: &impl Serialize) {
    postcard::to_io(value, log).expect("writing to memory cannot fail");
}

pub fn begin(header: &Header) -> Vec<u8> {
    let mut log = vec![VERSION];
    put(&mut log, header);
    log
}

pub fn append(log: &mut Vec<u8>, grains: u64, event: &Event) {
    let kind = match event {
        Event::Move { seat: 0, dir, hold: 0 } => *dir as u64,
        Event::Tick => TICK,
        _ => SPELLED_OUT,
    };
    put(log, &(grains << 3 | kind));
    if kind == SPELLED_OUT {
        put(log, event);
    }
}

/// Reads a log's events in order, each with its time on the round's clock.
pub struct Reader {
    log: Vec<u8>,
    position: usize,
    clock: Millis,
}

impl Reader {
    pub fn open(log: Vec<u8>) -> Result<(Header, Reader)> {
        ensure!(log.first() == Some(&VERSION), "the log is not in format {VERSION}");
        let mut reader = Reader { log, position: 1, clock: 0 };
        Ok((reader.take()?, reader))
    }

    fn take<T: DeserializeOwned>(&mut self) -> Result<T> {
        let (value, rest) = postcard::take_from_bytes(&self.log[self.position..]).context("the log is damaged")?;
        self.position = self.log.len() - rest.len();
        Ok(value)
    }

    pub fn next_event(&mut self) -> Result<Option<(Millis, Event)>> {
        if self.position == self.log.len() {
            return Ok(None);
        }
        let word: u64 = self.take()?;
        self.clock += Millis::from(u32::try_from(word >> 3).context("the log is damaged")?) * GRAIN_MS;
        let event = match word & 7 {
            kind @ 0..TICK => Event::Move { seat: 0, dir: Dir::ALL[kind as usize], hold: 0 },
            TICK => Event::Tick,
            SPELLED_OUT => self.take()?,
            kind => bail!("the log has an event of unknown kind {kind}"),
        };
        Ok(Some((self.clock, event)))
    }
}
