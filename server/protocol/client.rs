//! What clients send, and errors that name the field at fault.

use super::{BeginSeries, End};
use crate::engine::{Dir, GameKind, Level, Options};
use crate::error::Error;
use crate::games;
use crate::ids::{PlayerId, RoundId};
use crate::words::words;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Declares each message's type once, for the enum, the schema and the parser.
macro_rules! messages {
    ($($variant:ident($fields:ty) = $word:literal),+ $(,)?) => {
        words! { Kind, "type" { $($variant = $word),+ } }

        #[derive(Clone, Debug, Serialize, JsonSchema)]
        #[serde(tag = "type")]
        pub enum ClientMessage { $(#[serde(rename = $word)] $variant($fields)),+ }

        impl ClientMessage {
            pub fn parse(text: &str) -> Result<ClientMessage, Error> {
                #[derive(Deserialize)]
                #[serde(expecting = "a JSON object with a type")]
                struct Envelope {
                    r#type: Kind,
                }
                if text.trim_start().starts_with('[') {
                    return Err(Error::bad_request("a message must be a JSON object with a type"));
                }
                if let Some(message) = move_or_pulse(text) {
                    return Ok(message);
                }
                match fields::<Envelope>(text)?.r#type { $(Kind::$variant => fields(text).map(Self::$variant)),+ }
            }
        }
    };
}

messages! {
    Move(Move) = "move",
    Hello(Box<Hello>) = "hello",
    Rename(Box<Rename>) = "rename",
    Create(Box<Create>) = "create",
    Match(Box<Match>) = "match",
    Rematch(Box<Rematch>) = "rematch",
    Join(Box<Target>) = "join",
    Watch(Box<Target>) = "watch",
    Sit(Sit) = "sit",
    Sync(Bare) = "sync",
    Leave(Bare) = "leave",
    Ping(Box<Ping>) = "ping",
    Pulse(Bare) = "pulse",
    Start(Bare) = "start",
    Pause(Bare) = "pause",
    Resume(Resume) = "resume",
    Again(Box<Again>) = "again",
    Series(Box<BeginSeries>) = "series",
    End(End) = "end",
    AddOpponent(AddOpponent) = "add_opponent",
    Remove(Remove) = "remove",
    Door(Door) = "door",
    Names(Names) = "names",
    ResetName(ResetName) = "reset_name",
    Podium(Podium) = "podium",
    Close(Bare) = "close",
}

impl ClientMessage {
    /// It may cause much work, such as a snapshot for a whole session.
    pub fn is_heavy(&self) -> bool {
        !matches!(self, ClientMessage::Move(_) | ClientMessage::Ping(_) | ClientMessage::Pulse(_))
    }
}

/// Nearly every message is one of these, so they are read in one pass, where others take two.
fn move_or_pulse(text: &str) -> Option<ClientMessage> {
    #[derive(Deserialize)]
    struct Typed {
        r#type: Kind,
        dir: Option<Dir>,
        tick: Option<u32>,
    }
    match serde_json::from_str(text).ok()? {
        Typed { r#type: Kind::Move, dir: Some(dir), tick } => Some(ClientMessage::Move(Move { dir, tick })),
        Typed { r#type: Kind::Pulse, .. } => Some(ClientMessage::Pulse(Bare {})),
        _ => None,
    }
}

/// Tracking the path to a field costs time, so only a message that has already failed pays for it.
fn fields<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Error> {
    serde_json::from_str(text).map_err(|error| {
        if !error.is_data() {
            return Error::bad_request(format!("a message must be JSON: {error}"));
        }
        let traced = serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(text));
        let cause = traced.err().map_or(error.to_string(), |traced| traced.to_string());
        Error::bad_request(cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause))
    })
}

// Any value, because people write `2048` without quotes.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct GameName(#[schemars(schema_with = "game_names")] pub Value);

pub fn game_names(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "string", "enum": games::GAMES.iter().map(|game| game.name).collect::<Vec<_>>()})
}

impl GameName {
    pub fn find(&self) -> Result<&'static GameKind, Error> {
        self.0.as_str().map_or_else(|| games::find(&self.0.to_string()), games::find)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Bare {}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Move {
    pub dir: Dir,
    /// Holds a Snake turn until this tick.
    pub tick: Option<u32>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Hello {
    pub name: Option<String>,
    pub token: Option<String>,
    pub bot: Option<bool>,
    /// `false` asks for a whole snapshot in place of each diff.
    pub diffs: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Rename {
    pub name: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Create {
    pub game: GameName,
    pub mode: Option<String>,
    pub options: Option<Options>,
    pub private: Option<bool>,
    pub play: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Match {
    pub game: GameName,
    pub mode: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Rematch {
    /// The finished solo round whose rules and draws to play.
    pub replay: RoundId,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Target {
    pub session: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Sit {
    pub play: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Ping {
    pub id: Option<serde_json::Number>,
    pub pause_after_ms: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Resume {
    pub countdown: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Again {
    pub game: Option<GameName>,
    pub mode: Option<String>,
    pub options: Option<Options>,
    pub reset: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct AddOpponent {
    pub level: Option<Level>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Remove {
    pub player: PlayerId,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Door {
    pub locked: Option<bool>,
    pub private: Option<bool>,
    pub hide_code: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Names {
    /// Everyone in the party goes by a generated name.
    pub generated: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ResetName {
    pub player: PlayerId,
    /// Gives the player their own name back.
    pub undo: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Podium {
    /// `false` takes it down again.
    pub show: Option<bool>,
}
