//! Scores and news, as the store keeps them. Both are [`crate::packed`]: add new fields and variants at the end.

use crate::day::Day;
use crate::engine::{Millis, Seat};
use crate::ids::{Code, Id, PartyId, PlayerId, RoundId};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

/// One seat's result in one round.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub round: RoundId,
    pub seat: Seat,
    pub player: PlayerId,
    pub game: SmolStr,
    pub mode: SmolStr,
    pub bot: bool,
    pub ranked: bool,
    pub score: u64,
    /// Microseconds since 1970.
    pub at: i64,
    pub details: [u64; 2],
    // Scores from format 1 have none of the rest.
    /// The time on the round's clock when it ended.
    pub duration_ms: Option<Millis>,
    pub place: Option<u16>,
    /// The day that it counts for: the day of its daily challenge, or else the one on which it ended.
    pub day: Option<Day>,
    pub party: Option<PartyId>,
    pub private: bool,
    /// For an operator who is looking for what is odd: the round's pauses, and the seat's accepted moves.
    pub pauses: u32,
    pub moves: u32,
    /// It was made in the daily challenge of `day`.
    pub is_daily: bool,
    /// And in the player's first round of that, on the day itself.
    pub first_of_day: bool,
    /// How many moves lockstep made without the player.
    pub missed: u32,
}

impl Score {
    /// The day of the daily challenge that it was made in, if it was.
    pub fn daily(&self) -> Option<Day> {
        self.day.filter(|_| self.is_daily)
    }

    /// Such a round is for those who were there. A private solo game is shown like any other, and so is a round that
    /// was ranked before private parties were kept off the boards.
    pub fn is_from_private_party(&self) -> bool {
        self.private && self.party.is_some() && !self.ranked
    }
}

/// A node skips a variant that it does not know.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum News {
    /// Boxed, because it is five times the size of any other item, and start-up moves millions of them.
    Score(Box<Score>),
    /// Other nodes should read this player's name again. The news never holds a name, so that one can be erased.
    Renamed(PlayerId),
    /// The player's other scores follow as news, since one of them may now be their best.
    ScoreRemoved(PlayerId, RoundId),
    PlayerRemoved(PlayerId),
    SessionEnded(Code),
    /// Undoes `ScoreRemoved`. The score follows as news.
    ScoreRestored(PlayerId, RoundId),
    /// The player's scores, past and future, go on the bots' boards.
    MovedToBots(PlayerId),
    /// Undoes that. The player's scores follow as news.
    MovedBack(PlayerId),
    Barred(PlayerId),
    Unbarred(PlayerId),
    /// Nothing of this id is shown or stored again.
    Erased(PlayerId),
    /// What was stored of an erased player has gone.
    Swept(PlayerId),
    /// Stands where an erased player's score was, so that later items keep their numbers.
    Blank,
    /// What every daily challenge follows from. Only the first counts.
    DailySecret(Id),
}
