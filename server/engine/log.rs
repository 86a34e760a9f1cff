//! A round's log: the one stored form of a game, from which replay, restart and failover all rebuild it.
//!
//! It is a version byte, the header, and then events. Each event opens with one varint: the time since the last
//! event, in hundredths of a second, times 8, plus its kind.
//!
//! | Kind | Event | Followed by |
//! |---|---|---|
//! | 0–3 | Seat 0 moves at once, in that direction | Nothing, so a solo move costs two bytes |
//! | 4 | A tick | Nothing |
//! | 5 | Any event | The `Event` |
//! | 6 | Any other move | One byte for the seat times 4 plus the direction, and one for the hold |
//!
//! The header and an `Event` are [`packed`] records, each after its length, so both can grow at their ends.

use super::{Daily, Dir, Level, Options, Seat, Seed};
use crate::day::Day;
use crate::error::Error;
use crate::ids::{PartyId, PlayerId, RoundId};
use crate::packed;
use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

pub type Millis = u64;

pub const VERSION: u8 = 2;
/// The log's unit of time.
pub const GRAIN_MS: Millis = 10;

const KINDS: u64 = 8;
const TICK: u64 = 4;
const ANY_EVENT: u64 = 5;
const ANY_MOVE: u64 = 6;
const DIRECTIONS: u8 = 4;
const DAMAGED: &str = "the log is damaged";

/// Add new fields at the end.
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
    /// The party that played the round.
    pub party: Option<PartyId>,
    /// The round was played in a private session.
    pub private: bool,
    /// Too many pauses, or a private party, make the round unranked. Older logs lack these rules.
    pub refereed: bool,
    /// A score made at a script's pace goes on the bots' board.
    pub judges_pace: bool,
    /// Set when teams steer by vote.
    pub voting: Option<Voting>,
    /// In a rematch, the round whose rules and draws it repeats.
    pub original: Option<Box<RoundId>>,
    pub daily: Option<Box<Daily>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Voting {
    pub teams: u8,
    pub beat_ms: Millis,
}

impl Header {
    /// The day of its daily challenge.
    pub fn day(&self) -> Option<Day> {
        Some(self.daily.as_ref()?.day)
    }

    /// It is its player's one round of a daily challenge that is not practice.
    pub fn is_first_of_day(&self) -> bool {
        self.daily.as_ref().is_some_and(|daily| daily.first_round.is_some())
    }

    pub fn is_practice(&self) -> bool {
        self.daily.is_some() && !self.is_first_of_day()
    }

    /// None, unless it is a crowd's round.
    pub fn teams(&self) -> u8 {
        self.voting.map_or(0, |voting| voting.teams)
    }

    /// The mode's rules with the options laid over them. For a crowd, `tick_ms` is the beat.
    pub fn rules<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let merged = || {
            let mut rules: Options = serde_json::from_str(&self.mode_rules)?;
            rules.extend(serde_json::from_str::<Options>(&self.options)?);
            if let Some(voting) = self.voting {
                rules.insert("tick_ms".into(), voting.beat_ms.into());
            }
            serde_json::from_value(rules.into())
        };
        merged().map_err(|error| Error::bad_request(format!("rules: {error}")))
    }
}

/// Who takes a seat. Their name is in [`crate::people`]. Add new fields at the end.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Player {
    pub id: PlayerId,
    /// An outside program that said so in `hello`.
    pub bot: bool,
    /// Set for a built-in opponent.
    pub opponent: Option<Level>,
}

impl Player {
    /// A team, which a crowd steers. It takes the seat of its own number.
    pub fn team(number: Seat) -> Player {
        Player { id: PlayerId::of_team(number), bot: false, opponent: None }
    }

    /// Neither an opponent nor a team, and so someone with a connection of their own.
    pub fn is_person(&self) -> bool {
        self.opponent.is_none() && self.id.team().is_none()
    }
}

/// Something that a round accepted. Add new variants, and new fields of a variant, at the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    Move {
        seat: Seat,
        dir: Dir,
        hold: u8,
    },
    Tick,
    /// A player sits down or comes back. The player stays last, so that `Player` can grow.
    Seat(Seat, Player),
    /// With `forfeit`, the seat gets no result.
    Vacate {
        seat: Seat,
        forfeit: bool,
    },
    Play,
    Pause,
    End,
    /// A pause that is the server's doing, and so does not count against the round.
    Restart,
    /// The round was slowed, for want of an account to pay for it. That counts as a pause.
    Slowed,
    /// The host made the session private in mid-round.
    MadePrivate,
    /// A tick of lockstep went by without a move from this seat.
    Missed(Seat),
}

fn put(log: &mut Vec<u8>, value: &impl Serialize) {
    postcard::to_extend(value, log).expect("writing to memory cannot fail");
}

pub fn begin(header: &Header) -> Vec<u8> {
    let mut log = vec![VERSION];
    put(&mut log, &packed::encode(header));
    log
}

/// `grains` is the time since the last event.
pub fn append(log: &mut Vec<u8>, grains: u64, event: &Event) {
    let time = grains * KINDS;
    match *event {
        Event::Move { seat: 0, dir, hold: 0 } => put(log, &(time + dir as u64)),
        Event::Tick => put(log, &(time + TICK)),
        Event::Move { seat, dir, hold } if seat <= u8::MAX / DIRECTIONS => {
            put(log, &(time + ANY_MOVE));
            log.extend([seat * DIRECTIONS + dir as u8, hold]);
        }
        _ => {
            put(log, &(time + ANY_EVENT));
            put(log, &packed::encode(event));
        }
    }
}

/// Reads a log's events in order, each with its time on the round's clock.
#[derive(Clone)]
pub struct Reader {
    log: Vec<u8>,
    position: usize,
    clock: Millis,
}

impl Reader {
    pub fn open(log: Vec<u8>) -> Result<(Header, Reader)> {
        ensure!(log.first() == Some(&VERSION), "the log is not in format {VERSION}");
        let mut reader = Reader { log, position: 1, clock: 0 };
        let header = packed::decode(reader.take()?)?;
        Ok((header, reader))
    }

    fn take<'a, T: Deserialize<'a>>(&'a mut self) -> Result<T> {
        let (value, rest) = postcard::take_from_bytes(&self.log[self.position..]).context(DAMAGED)?;
        self.position = self.log.len() - rest.len();
        Ok(value)
    }

    pub fn next_event(&mut self) -> Result<Option<(Millis, Event)>> {
        if self.position == self.log.len() {
            return Ok(None);
        }
        let word: u64 = self.take()?;
        let grains = u32::try_from(word / KINDS).context(DAMAGED)?;
        self.clock += Millis::from(grains) * GRAIN_MS;
        let event = match word % KINDS {
            dir @ 0..TICK => Event::Move { seat: 0, dir: Dir::ALL[dir as usize], hold: 0 },
            TICK => Event::Tick,
            ANY_EVENT => packed::decode(self.take()?)?,
            ANY_MOVE => {
                let [seat_and_dir, hold]: [u8; 2] = self.take()?;
                let dir = Dir::ALL[usize::from(seat_and_dir % DIRECTIONS)];
                Event::Move { seat: seat_and_dir / DIRECTIONS, dir, hold }
            }
            kind => bail!("the log has an event of unknown kind {kind}"),
        };
        Ok(Some((self.clock, event)))
    }
}
