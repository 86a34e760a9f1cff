//! How a game describes itself, and how a mode and its options become a round's header.

use super::{DAILY, Daily, Game, Header, MAX_SEATS, Millis, Twist, Voting};
use crate::config::{CROWD_SEATS, MAX_TEAMS, USUAL_TEAMS};
use crate::error::Error;
use crate::ids::Id;
use crate::words::{choose, tidy};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde_json::{Map, Value};

pub type Options = Map<String, Value>;

/// A game's entry in the registry.
#[derive(Serialize, JsonSchema)]
pub struct GameKind {
    #[serde(rename = "game")]
    pub name: &'static str,
    pub title: &'static str,
    pub about: &'static str,
    /// The names of the two numbers that go with each score.
    pub details: [&'static str; 2],
    /// The first is the default.
    pub modes: &'static [Mode],
    pub options: &'static [OptionSpec],
    /// Begins a round with nobody seated. `Header::rules` reads the mode's rules with the options laid over them.
    #[serde(skip)]
    pub open: fn(&Header) -> Result<Box<dyn Game>, Error>,
    /// The schemas of the game's state and of its diff.
    #[serde(skip)]
    pub schemas: fn(&mut SchemaGenerator) -> [Schema; 2],
}

/// A named set of rules with its own leaderboard.
#[derive(Serialize, JsonSchema)]
pub struct Mode {
    #[serde(rename = "mode")]
    pub name: &'static str,
    pub about: &'static str,
    pub min_seats: usize,
    pub max_seats: usize,
    /// Whether a player may take a seat in a running round.
    pub late_entry: bool,
    /// The round's time limit.
    pub seconds: Option<u64>,
    /// Only a round's winner goes on the leaderboard. It is for modes in which the score does not decide the places.
    pub lists_winner_only: bool,
    /// Set for a mode in which teams steer by vote: how long each vote is open, unless the host says otherwise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub beat_ms: Option<Millis>,
    /// Options of this mode alone, beside the game's.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub options: &'static [OptionSpec],
    /// A JSON object. Each round's log keeps a copy, so retuning a mode never breaks a replay.
    #[serde(skip)]
    pub rules: &'static str,
    /// Only the daily challenge has any.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub twists: &'static [Twist],
}

impl Mode {
    pub const fn solo(name: &'static str, about: &'static str, rules: &'static str) -> Mode {
        Mode {
            name,
            about,
            min_seats: 1,
            max_seats: 1,
            late_entry: false,
            seconds: None,
            lists_winner_only: false,
            beat_ms: None,
            options: &[],
            rules,
            twists: &[],
        }
    }

    /// A timed mode for up to 64 players, which they may enter at any time.
    pub const fn party(name: &'static str, about: &'static str, seconds: u64, rules: &'static str) -> Mode {
        Mode { max_seats: MAX_SEATS, late_entry: true, seconds: Some(seconds), ..Mode::solo(name, about, rules) }
    }

    /// The mode in which any number of people steer a few seats by vote.
    pub const fn crowd(about: &'static str, seconds: u64, beat_ms: Millis, rules: &'static str) -> Mode {
        const OPTIONS: &[OptionSpec] = &[
            OptionSpec::integer("teams", "How many teams", 1, MAX_TEAMS as u64),
            OptionSpec::integer("beat_ms", "Milliseconds for each vote", 200, 10_000),
        ];
        let party = Mode::party("crowd", about, seconds, rules);
        Mode { max_seats: CROWD_SEATS, beat_ms: Some(beat_ms), options: OPTIONS, ..party }
    }

    /// The solo mode in which everyone has the same rules and draws on the same day.
    pub const fn daily(twists: &'static [Twist], rules: &'static str) -> Mode {
        const OPTIONS: &[OptionSpec] =
            &[OptionSpec::new("date", "A past day to practise, as YYYY-MM-DD", OptionKind::Text)];
        let solo = Mode::solo(DAILY, "The same challenge for everyone, and a new one each day.", rules);
        Mode { options: OPTIONS, twists, ..solo }
    }

    pub fn is_daily(&self) -> bool {
        !self.twists.is_empty()
    }

    pub fn is_crowd(&self) -> bool {
        self.beat_ms.is_some()
    }

    pub fn is_solo(&self) -> bool {
        self.max_seats == 1
    }
}

/// A rule that a host may change for one round.
#[derive(Serialize, JsonSchema)]
pub struct OptionSpec {
    pub name: &'static str,
    pub about: &'static str,
    #[serde(flatten)]
    pub kind: OptionKind,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum OptionKind {
    Integer {
        min: u64,
        max: u64,
    },
    Boolean,
    Text,
    /// Rows of whole numbers.
    Grid,
}

impl OptionSpec {
    // The engine applies these five, for any game that lists them.
    pub const SEED: Self = Self::new("seed", "The same seed gives the same random draws", OptionKind::Text);
    pub const SECONDS: Self = Self::integer("seconds", "Time limit in seconds", 1, 3600);
    pub const LOCKSTEP: Self =
        Self::new("lockstep", "For bots: tick as soon as every seat has moved", OptionKind::Boolean);
    pub const MOVE_MS: Self = Self::integer("move_ms", "In lockstep, milliseconds to wait for a move", 1, 60_000);
    /// For a game that does not tick. In lockstep it takes the place of the time limit.
    pub const MOVES: Self = Self::integer("moves", "In lockstep, the most moves that a round lasts", 1, 100_000);

    pub const fn new(name: &'static str, about: &'static str, kind: OptionKind) -> Self {
        OptionSpec { name, about, kind }
    }

    pub const fn integer(name: &'static str, about: &'static str, min: u64, max: u64) -> Self {
        Self::new(name, about, OptionKind::Integer { min, max })
    }

    /// The clean form of `value`, which may be quoted, or a number where text is meant.
    fn check(&self, value: &Value) -> Result<Value, Error> {
        const MAX_TEXT: usize = 128;
        let text = value.as_str().map_or_else(|| value.to_string(), String::from);
        let (clean, allowed) = match self.kind {
            OptionKind::Integer { min, max } => {
                let number = tidy(&text).parse::<f64>().ok().filter(|n| n.fract() == 0.0).map(|n| n as i64);
                let number = number.filter(|n| (min as i64..=max as i64).contains(n));
                (number.map(Value::from), format!("a whole number from {min} to {max}"))
            }
            OptionKind::Boolean => (tidy(&text).parse::<bool>().ok().map(Value::from), "true or false".into()),
            OptionKind::Text => {
                let fits = (value.is_string() || value.is_number()) && text.chars().count() <= MAX_TEXT;
                (fits.then(|| text.trim().into()), format!("a string of at most {MAX_TEXT} characters"))
            }
            OptionKind::Grid => {
                (serde_json::from_str::<Vec<Vec<u64>>>(&text).ok().map(Value::from), "rows of whole numbers".into())
            }
        };
        clean.ok_or_else(|| Error::bad_request(format!("option {} must be {allowed}", self.name)))
    }
}

impl GameKind {
    pub fn mode(&'static self, typed: &str) -> Result<&'static Mode, Error> {
        choose("mode", typed, self.modes.iter().map(|mode| (mode.name, mode)))
    }

    /// The first mode for several players, if the game has one.
    pub fn party_mode(&'static self) -> &'static Mode {
        self.modes.iter().find(|mode| !mode.is_solo()).unwrap_or(&self.modes[0])
    }

    pub fn has_opponents(&'static self) -> bool {
        let setup = Setup::plain(self, self.party_mode());
        (self.open)(&setup.header(Id([0; 12]))).is_ok_and(|game| game.adviser().is_some())
    }
}

/// What to play: a game, one of its modes, and checked options.
#[derive(Clone)]
pub struct Setup {
    pub game: &'static GameKind,
    pub mode: &'static Mode,
    pub options: Options,
    /// See [`Header::judges_pace`].
    pub judges_pace: bool,
    /// For a rematch: the header of each round, but for its id.
    pub rematch: Option<Box<Header>>,
    /// For a daily challenge, whose twist and seed are in `options`.
    pub daily: Option<Box<Daily>>,
}

impl Setup {
    /// With no options.
    pub fn plain(game: &'static GameKind, mode: &'static Mode) -> Setup {
        Setup { game, mode, options: Options::new(), judges_pace: true, rematch: None, daily: None }
    }

    pub fn new(game: &'static GameKind, mode: &'static Mode, typed: &Options) -> Result<Setup, Error> {
        let mut options = Options::new();
        for (name, value) in typed.iter().filter(|(_, value)| !value.is_null()) {
            // A crowd's beat sets its pace.
            let sets_pace = |spec: &OptionSpec| ["tick_ms", "lockstep", "move_ms"].contains(&spec.name);
            let applies = |spec: &&OptionSpec| !(mode.is_crowd() && sets_pace(spec));
            // A daily challenge's twist sets the game's options.
            let of_game = if mode.is_daily() { &[] } else { game.options };
            let specs = of_game.iter().chain(mode.options).filter(applies);
            let spec = choose("option", name, specs.map(|spec| (spec.name, spec)))?;
            options.insert(spec.name.into(), spec.check(value)?);
        }
        let setup = Setup { options, ..Setup::plain(game, mode) };
        if !setup.options.is_empty() {
            // Only the game can tell whether its options agree with one another.
            (game.open)(&setup.header(Id([0; 12])))?;
        }
        Ok(setup)
    }

    /// Resolves everything about a new round. Its seed and its public id both come from `secret`.
    pub fn header(&self, secret: Id) -> Header {
        let id = Id::derive(&secret.0);
        if let Some(header) = &self.rematch {
            return Header { id, ..Header::clone(header) };
        }
        let mut options = self.options.clone();
        let seed = options.remove("seed").and_then(|seed| seed.as_str().map(String::from));
        let number = |name| options.get(name).and_then(Value::as_u64);
        let lockstep = options.get("lockstep") == Some(&Value::Bool(true));
        let counts_moves = lockstep && self.mode.options.iter().any(|spec| spec.name == OptionSpec::MOVES.name);
        let seconds = if counts_moves { None } else { number("seconds").or(self.mode.seconds) };
        let voting = self.mode.beat_ms.map(|usual_beat| Voting {
            teams: number("teams").map_or(USUAL_TEAMS, |teams| teams as u8),
            beat_ms: number("beat_ms").unwrap_or(usual_beat),
        });
        let first_round = self.daily.as_ref().and_then(|daily| daily.first_round);
        Header {
            id: first_round.unwrap_or(id),
            game: self.game.name.into(),
            mode: self.mode.name.into(),
            solo: self.mode.is_solo(),
            ranked: self.options.is_empty() || first_round.is_some(),
            seed: seed.unwrap_or_else(|| secret.to_string()),
            limit_ms: seconds.map(|seconds| seconds * 1000 as Millis),
            lockstep,
            mode_rules: self.mode.rules.into(),
            options: Value::Object(options).to_string(),
            party: None,
            private: false,
            refereed: true,
            judges_pace: self.judges_pace,
            voting,
            original: None,
            daily: self.daily.clone(),
        }
    }
}
