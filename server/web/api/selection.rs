//! The query values that `/scores` and `/sessions` share.

use crate::config::MAX_PAGE;
use crate::day::Day;
use crate::engine::DAILY;
use crate::error::Error;
use crate::games::{self, GAMES};
use crate::store::Page;
use crate::web::request::{self, MAX_OFFSET};
use crate::words::{choose, tidy};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
pub struct Selection {
    #[schemars(schema_with = "crate::protocol::game_names", default)]
    game: Option<String>,
    #[schemars(schema_with = "super::schema::mode_names", default)]
    mode: Option<String>,
    #[schemars(with = "Option<u32>", range(min = 1, max = MAX_PAGE))]
    limit: Option<String>,
    #[schemars(with = "Option<u32>", range(max = MAX_OFFSET))]
    offset: Option<String>,
}

impl Selection {
    /// A test for the game and mode that it names. A mode without a game is that mode of any game.
    pub fn filter(&self) -> Result<impl Fn(&str, &str) -> bool + use<>, Error> {
        let game = match &self.game {
            Some(typed) => Some(games::find(typed)?.name),
            None => None,
        };
        let games = GAMES.iter().filter(|kind| game.is_none_or(|game| game == kind.name));
        let modes = games.flat_map(|kind| kind.modes).map(|mode| (mode.name, mode.name));
        let mode = match &self.mode {
            Some(typed) => Some(choose("mode", typed, modes)?),
            None => None,
        };
        Ok(move |in_game: &str, in_mode: &str| {
            game.is_none_or(|game| game == in_game) && mode.is_none_or(|mode| mode == in_mode)
        })
    }

    /// Whether it asks for the daily challenge's boards, which come only when the mode or a date is named.
    pub fn asks_for_daily(&self, date: Option<Day>) -> Result<bool, Error> {
        match &self.mode {
            Some(mode) if tidy(mode) == DAILY => Ok(true),
            Some(_) if date.is_some() => Err(Error::bad_request("date goes only with the mode daily")),
            _ => Ok(date.is_some()),
        }
    }

    /// Whether it says `limit=all`, which `page` refuses.
    pub fn has_no_limit(&self) -> bool {
        self.limit.as_deref().is_some_and(|limit| tidy(limit) == "all")
    }

    pub fn page(&self, usual: usize) -> Result<Page, Error> {
        request::page(&self.limit, &self.offset, usual, MAX_PAGE)
    }

    /// Every row from the offset on.
    pub fn page_with_no_limit(&self) -> Result<Page, Error> {
        request::page(&None, &self.offset, usize::MAX, MAX_PAGE)
    }
}
