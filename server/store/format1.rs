//! Turning the records of format 1 into today's. Both stores' migrations use it.
//!
//! Format 1 kept names in logs, party documents and news. They are taken out, for the table of people.

use super::{Record, Summary};
use crate::engine::log::{self, Header};
use crate::engine::{Dir, Event, Level, Player, Seat};
use crate::games;
use crate::ids::{PlayerId, RoundId};
use crate::names::{self, Name};
use crate::packed;
use crate::scores::{News, Score};
use anyhow::{Context, Result, bail};
use foldhash::HashSet;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Stands in for a damaged record, and reads as one.
const DAMAGED: u8 = 0xff;

/// Give it sessions, rounds and then news, because a later name replaces an earlier one and the news has the last word.
/// A log, document or item of news that it cannot read may hold a name that nobody could erase, so it is emptied.
#[derive(Default)]
pub struct Converter {
    /// The names that it has come across, in order, for the caller to take. `None` deletes a name.
    pub names: Vec<(PlayerId, Option<Name>)>,
    removed_players: HashSet<PlayerId>,
    /// When the last round ended. A round with no scores has no time of its own.
    last_ended: i64,
}

impl Converter {
    /// Converting a session twice does no harm.
    pub fn session(&mut self, record: &mut Record) {
        self.log(&mut record.log);
        let mut party = serde_json::from_str(&record.document.party).unwrap_or(Value::Null);
        self.take_names(&mut party);
        record.document.party = party.to_string();
        if let Some(unfinished) = &mut record.document.unfinished
            && let Ok(json) = with_score_and_options(&unfinished.json, &record.log)
        {
            unfinished.json = json;
        }
    }

    /// Wherever the document has an object with an id and a name.
    fn take_names(&mut self, value: &mut Value) {
        match value {
            Value::Array(items) => {
                for item in items {
                    self.take_names(item);
                }
            }
            Value::Object(fields) => {
                if let Some(Ok(id)) = fields.get("id").map(PlayerId::deserialize)
                    && let Some(Value::String(name)) = fields.remove("name")
                {
                    self.found_name(id, name.into());
                }
                for field in fields.values_mut() {
                    self.take_names(field);
                }
            }
            _ => {}
        }
    }

    fn found_name(&mut self, id: PlayerId, name: Name) {
        if name != names::generated(id) {
            self.names.push((id, Some(name)));
        }
    }

    /// A round's stored summary, from its stored scores.
    pub fn summary(&mut self, id: RoundId, scores: &[u8]) -> Vec<u8> {
        let Ok(scores) = postcard::from_bytes::<Vec<OldScore>>(scores) else {
            tracing::warn!(replay = %id, "a round's scores are damaged");
            return scores.to_vec();
        };
        let scores: Vec<Score> = scores.into_iter().map(Score::from).collect();
        if let Some(score) = scores.first() {
            self.last_ended = score.at;
        }
        packed::encode(&Summary { id, at: self.last_ended, scores, ..Default::default() })
    }

    pub fn log(&mut self, log: &mut Vec<u8>) {
        let converted = match log.split_first() {
            Some((1, rest)) => self.read_log(Bytes { rest }),
            // An interrupted migration may have converted it.
            _ => games::rebuild(log.clone()).map(|_| log.clone()),
        };
        *log = converted.unwrap_or_else(|error| {
            tracing::warn!("a log is damaged, and is emptied: {error:#}");
            vec![DAMAGED]
        });
    }

    fn read_log(&mut self, mut old: Bytes) -> Result<Vec<u8>> {
        let mut log = log::begin(&old.take::<OldHeader>()?.into());
        while !old.is_empty() {
            let word: u64 = old.take()?;
            let event = match word % 8 {
                dir @ 0..4 => Event::Move { seat: 0, dir: Dir::ALL[dir as usize], hold: 0 },
                4 => Event::Tick,
                5 => self.event(old.take()?),
                kind => bail!("it has an event of unknown kind {kind}"),
            };
            log::append(&mut log, word / 8, &event);
        }
        Ok(log)
    }

    fn event(&mut self, old: OldEvent) -> Event {
        match old {
            OldEvent::Move { seat, dir, hold } => Event::Move { seat, dir, hold },
            OldEvent::Tick => Event::Tick,
            OldEvent::Seat { seat, id, name, bot, opponent } => {
                self.found_name(id, name);
                Event::Seat(seat, Player { id, bot, opponent })
            }
            OldEvent::Vacate { seat, forfeit } => Event::Vacate { seat, forfeit },
            OldEvent::Play => Event::Play,
            OldEvent::Pause => Event::Pause,
            OldEvent::End => Event::End,
        }
    }

    /// `None` for an item that was only a name.
    pub fn news(&mut self, item: &[u8]) -> Option<Vec<u8>> {
        match postcard::from_bytes(item) {
            Ok(OldNews::Score(score)) => return Some(packed::encode(&News::Score(Box::new(score.into())))),
            Ok(OldNews::Named(player, name)) => {
                if !self.removed_players.contains(&player) {
                    self.names.push((player, Some(name)));
                }
                return None;
            }
            Ok(OldNews::PlayerRemoved(player)) => {
                self.removed_players.insert(player);
                self.names.push((player, None));
            }
            Ok(OldNews::ScoreRemoved | OldNews::SessionEnded) => {}
            Err(_) => return Some(vec![DAMAGED]),
        }
        Some(item.to_vec())
    }
}

/// The row of an unfinished round had neither.
fn with_score_and_options(json: &str, log: &[u8]) -> Result<String> {
    let round = games::rebuild(log.to_vec())?;
    let mut row: serde_json::Map<String, Value> = serde_json::from_str(json)?;
    row.insert("score".into(), round.game().outcome(0).score.into());
    row.insert("options".into(), serde_json::from_str(&round.header.options)?);
    Ok(Value::Object(row).to_string())
}

/// A log that is being read.
struct Bytes<'a> {
    rest: &'a [u8],
}

impl Bytes<'_> {
    fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    fn take<T: DeserializeOwned>(&mut self) -> Result<T> {
        let (value, rest) = postcard::take_from_bytes(self.rest).context("it cannot be decoded")?;
        self.rest = rest;
        Ok(value)
    }
}

#[derive(Deserialize)]
struct OldHeader {
    id: RoundId,
    game: String,
    mode: String,
    solo: bool,
    ranked: bool,
    seed: String,
    limit_ms: Option<u64>,
    lockstep: bool,
    mode_rules: String,
    options: String,
}

impl From<OldHeader> for Header {
    fn from(old: OldHeader) -> Header {
        let OldHeader { id, game, mode, solo, ranked, seed, limit_ms, lockstep, mode_rules, options } = old;
        Header {
            id,
            game,
            mode,
            solo,
            ranked,
            seed,
            limit_ms,
            lockstep,
            mode_rules,
            options,
            party: None,
            private: false,
            refereed: false,
            judges_pace: false,
            voting: None,
            original: None,
            daily: None,
        }
    }
}

#[derive(Deserialize)]
enum OldEvent {
    Move { seat: Seat, dir: Dir, hold: u8 },
    Tick,
    Seat { seat: Seat, id: PlayerId, name: Name, bot: bool, opponent: Option<Level> },
    Vacate { seat: Seat, forfeit: bool },
    Play,
    Pause,
    End,
}

#[derive(Deserialize)]
struct OldScore {
    round: RoundId,
    seat: Seat,
    player: PlayerId,
    game: Name,
    mode: Name,
    bot: bool,
    ranked: bool,
    score: u64,
    at: i64,
    details: [u64; 2],
}

impl From<OldScore> for Score {
    fn from(old: OldScore) -> Score {
        let OldScore { round, seat, player, game, mode, bot, ranked, score, at, details } = old;
        Score { round, seat, player, game, mode, bot, ranked, score, at, details, ..Score::default() }
    }
}

/// The variants with no fields here are stored as they were.
#[derive(Deserialize)]
enum OldNews {
    Score(OldScore),
    Named(PlayerId, Name),
    ScoreRemoved,
    PlayerRemoved(PlayerId),
    SessionEnded,
}
