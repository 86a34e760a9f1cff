//! Who may see a round. Every list, every way in, and every route that tells of one asks [`Secrecy::access`].

use crate::day::Day;
use crate::engine::Header;
use crate::error::{Error, ErrorCode};
use crate::ids::PlayerId;
use crate::scores::Score;

/// All about a round that bears on who may see it.
pub struct Secrecy {
    /// Whose round it is, or whose score in it.
    pub player: Option<PlayerId>,
    pub private: bool,
    /// The day of a daily challenge.
    pub daily: Option<Day>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    Open,
    /// No list shows it. Its code or its replay's id opens it.
    Unlisted,
    /// Its score may be shown. Its moves, its seed and its draws would spoil today's challenge.
    Sealed,
}

impl Secrecy {
    pub fn of_score(score: &Score) -> Secrecy {
        Secrecy { player: Some(score.player), private: score.is_from_private_party(), daily: score.daily() }
    }

    /// For a finished round whose first seat was `player`'s.
    pub fn of_replay(header: &Header, player: Option<PlayerId>) -> Secrecy {
        Secrecy { player, private: header.private && !header.solo, daily: header.day() }
    }

    /// With no `asker`, it is what anyone may see.
    pub fn access(&self, asker: Option<PlayerId>, today: Day) -> Access {
        if asker.is_some() && asker == self.player {
            Access::Open
        } else if self.daily.is_some_and(|day| day >= today) {
            Access::Sealed
        } else if self.private {
            Access::Unlisted
        } else {
            Access::Open
        }
    }
}

impl Access {
    /// For someone who has the code or the replay's id, and wants to see the moves.
    pub fn expect_unsealed(self) -> Result<(), Error> {
        if self == Access::Sealed {
            return Err(ErrorCode::Sealed.because("until its day ends, only its player may see a daily challenge"));
        }
        Ok(())
    }
}
