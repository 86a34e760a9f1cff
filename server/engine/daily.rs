//! The daily challenge: how one secret and a date give everyone the same rules and draws.

use super::{Dice, GameKind, Mode, Options, Round, Setup};
use crate::day::Day;
use crate::error::Error;
use crate::ids::{Code, Id, PlayerId, RoundId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The name of the mode.
pub const DAILY: &str = "daily";

/// One kind of day. A game's twists take turns.
#[derive(Serialize, JsonSchema)]
pub struct Twist {
    pub name: &'static str,
    /// One line.
    pub about: &'static str,
    /// The day's options, as a JSON object. The dice make each day of this twist differ from the last.
    #[serde(skip)]
    pub options: fn(&mut Dice) -> Value,
}

/// What a round's header says of the challenge that it is of. It cannot grow: add to the header instead.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Daily {
    pub day: Day,
    pub twist: String,
    /// The id of a player's first round on the day itself. Any other round is practice.
    pub first_round: Option<RoundId>,
}

/// One game's challenge on one day.
#[derive(Clone, Copy)]
pub struct Challenge {
    pub game: &'static GameKind,
    pub mode: &'static Mode,
    pub day: Day,
    /// The store's. Whoever knows it knows every day's draws.
    secret: Id,
}

impl Setup {
    /// The day that the option `date` asks for.
    pub fn date(&self) -> Result<Option<Day>, Error> {
        self.options.get("date").and_then(Value::as_str).map(str::parse).transpose()
    }

    /// The same challenge, but not as anyone's first round.
    pub fn as_practice(&self) -> Setup {
        let daily = self.daily.clone().map(|daily| Box::new(Daily { first_round: None, ..*daily }));
        Setup { daily, ..self.clone() }
    }
}

impl Round {
    /// If it is a first round that has begun and not ended, the day that it counts for.
    pub fn first_round_under_way(&self) -> Option<Day> {
        self.header.day().filter(|_| self.header.is_first_of_day() && self.in_progress())
    }
}

impl Challenge {
    /// `None` for a game that has no daily challenge.
    pub fn new(game: &'static GameKind, day: Day, secret: Id) -> Option<Challenge> {
        let mode = game.modes.iter().find(|mode| mode.is_daily())?;
        Some(Challenge { game, mode, day, secret })
    }

    pub fn twist(&self) -> &'static Twist {
        &self.mode.twists[self.day.number.unsigned_abs() as usize % self.mode.twists.len()]
    }

    /// Without the seed.
    pub fn options(&self) -> Options {
        let mut dice = Dice::new(&self.derive("options").to_string());
        serde_json::from_value((self.twist().options)(&mut dice)).expect("a twist gives an object")
    }

    pub fn practice(&self) -> Setup {
        self.setup(None)
    }

    pub fn first_round(&self, player: PlayerId) -> Setup {
        self.setup(Some(self.first_round_id(player)))
    }

    /// It is the same on every node, and a store keeps one round under one id. So a player cannot have two.
    pub fn first_round_id(&self, player: PlayerId) -> RoundId {
        self.derive(&format!("round of {player}"))
    }

    /// Where the first round is played, so that every tab and node finds it. If another session happens to have this
    /// code, the next `choice` is used.
    pub fn first_round_code(&self, player: PlayerId, choice: usize) -> Code {
        Code::from_id(self.derive(&format!("code {choice} of {player}")))
    }

    fn setup(&self, first_round: Option<RoundId>) -> Setup {
        let mut setup = Setup::plain(self.game, self.mode);
        setup.options = self.options();
        setup.options.insert("seed".into(), self.derive("seed").to_string().into());
        setup.daily = Some(Box::new(Daily { day: self.day, twist: self.twist().name.into(), first_round }));
        setup
    }

    /// Knowing one of these tells nothing of any other.
    fn derive(&self, purpose: &str) -> Id {
        Id::derive(format!("{} {} {purpose} {}", self.game.name, self.day, self.secret).as_bytes())
    }
}
