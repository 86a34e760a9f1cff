//! A rematch: a new solo round on the rules and draws of a stored one, its original.
//!
//! The seed goes from one header to the next and is never sent, so a rematch reveals no seed, of any round.

use super::{GameKind, Header, OptionSpec, Options, Setup};
use crate::error::Error;

impl Setup {
    /// `bot` says who will play it.
    pub fn rematch_of(game: &'static GameKind, original: &Header, bot: bool) -> Result<Setup, Error> {
        if !original.solo {
            return Err(Error::bad_request("replay must be of a solo round; several played this one"));
        }
        let mut header = Header { ranked: false, original: Some(original.id.into()), daily: None, ..original.clone() };
        // A person cannot answer every tick, so for them the same ticks come by the clock.
        if header.lockstep && !bot {
            let mut options: Options = serde_json::from_str(&header.options).unwrap_or_default();
            options.remove(OptionSpec::LOCKSTEP.name);
            header.options = serde_json::Value::Object(options).to_string();
            header.lockstep = false;
        }
        let mode = game.mode(&header.mode)?;
        Ok(Setup { rematch: Some(header.into()), ..Setup::plain(game, mode) })
    }
}
