//! The leaderboards and players' names, in memory. They change only by [`News`], so every node agrees.

mod board;
mod table;

pub use board::{Board, Entry};
pub use table::Table;

use crate::engine::Seat;
use crate::games::GAMES;
use crate::ids::{Code, PlayerId, RoundId};
use crate::names::{self, Name};
use crate::words::words;
use foldhash::HashSet;
use jiff::{Timestamp, ToSpan, tz::TimeZone};
use serde::{Deserialize, Serialize};
use table::ByPlayer;

/// One seat's result in one round. It is stored in postcard, field by field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub round: RoundId,
    pub seat: Seat,
    pub player: PlayerId,
    pub game: String,
    pub mode: String,
    pub bot: bool,
    pub ranked: bool,
    pub score: u64,
    /// Microseconds since 1970.
    pub at: i64,
    pub details: [u64; 2],
}

/// Stored by position: add new variants at the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum News {
    Score(Score),
    Named(PlayerId, Name),
    /// The player's other scores follow as news, since one of them may now be their best.
    ScoreRemoved(PlayerId, RoundId),
    PlayerRemoved(PlayerId),
    SessionEnded(Code),
}

words! {
    Period, "period" { All = "all", Week = "week", Day = "day" }
}

pub struct Scores {
    tables: Vec<Table>,
    /// Only chosen names; a guest's follows from the id.
    names: ByPlayer<Name>,
    removed_players: HashSet<PlayerId>,
    removed_scores: HashSet<(PlayerId, RoundId)>,
    zone: TimeZone,
    /// When each period began, and when today ends.
    starts: [i64; 3],
    midnight: Timestamp,
    revision: u64,
}

impl Scores {
    /// Call [`Scores::loaded`] after the stored news and before any query.
    pub fn new(zone: TimeZone, now: Timestamp) -> Scores {
        let modes = GAMES.iter().flat_map(|&game| game.modes.iter().map(move |mode| (game, mode)));
        let tables = modes.flat_map(|(game, mode)| [false, true].map(|bots| Table::new(game, mode, bots)));
        let (names, removed_players, removed_scores) = Default::default();
        let (tables, starts, midnight) = (tables.collect(), [i64::MIN; 3], Timestamp::MIN);
        let mut scores = Scores { tables, names, removed_players, removed_scores, zone, starts, midnight, revision: 0 };
        scores.roll(now);
        scores
    }

    /// Sorting once is far quicker than keeping order through a million inserts.
    pub fn loaded(&mut self) {
        self.tables.iter_mut().for_each(Table::sort);
    }

    pub fn is_stale(&self, now: Timestamp) -> bool {
        now >= self.midnight
    }

    /// Empties the boards whose day or week has ended.
    pub fn roll(&mut self, now: Timestamp) {
        if !self.is_stale(now) {
            return;
        }
        let today = now.to_zoned_datetime(self.zone.clone()).date();
        let monday = today - i64::from(today.weekday().to_monday_zero_offset()).days();
        let [week, day, midnight] = [monday, today, today + 1.day()]
            .map(|date| date.to_zoned_datetime(self.zone.clone()).expect("a date near today").timestamp());
        for (period, start) in [(Period::Week, week), (Period::Day, day)] {
            if std::mem::replace(&mut self.starts[period as usize], start.as_microsecond()) != start.as_microsecond() {
                self.tables.iter_mut().for_each(|table| table.clear(period));
            }
        }
        self.midnight = midnight;
        self.revision += 1;
    }

    pub fn apply(&mut self, news: News) {
        self.revision += 1;
        match news {
            News::Score(score) if self.is_listable(&score) => {
                let Some(table) = self.tables.iter_mut().find(|table| table.takes(&score)) else { return };
                let Score { round, player, score, at, details, .. } = score;
                table.offer(Entry { score, at, player, round, details }, self.starts);
            }
            News::Named(player, name) if !self.is_removed(player) => _ = self.names.insert(player, name),
            News::ScoreRemoved(player, round) => {
                self.removed_scores.insert((player, round));
                self.tables.iter_mut().for_each(|table| table.remove(player, |entry| entry.round == round));
            }
            News::PlayerRemoved(player) => {
                self.removed_players.insert(player);
                self.names.swap_remove(&player);
                self.tables.iter_mut().for_each(|table| table.remove(player, |_| true));
            }
            News::Score(_) | News::Named(..) | News::SessionEnded(_) => {}
        }
    }

    fn is_listable(&self, score: &Score) -> bool {
        score.ranked && score.score > 0 && self.stands(score)
    }

    /// Whether the operator has left this score alone.
    pub fn stands(&self, score: &Score) -> bool {
        !self.is_removed(score.player) && !self.removed_scores.contains(&(score.player, score.round))
    }

    /// A score that does not beat the player's best of the day changes no board, so start-up need never read it.
    pub fn is_news(&self, score: &Score) -> bool {
        let today = self.tables.iter().find(|table| table.takes(score)).map(|table| table.board(Period::Day));
        let beaten = today.and_then(|board| board.best(score.player)).is_some_and(|best| best.score >= score.score);
        self.is_listable(score) && (!beaten || score.at >= self.midnight.as_microsecond())
    }

    pub fn is_removed(&self, player: PlayerId) -> bool {
        self.removed_players.contains(&player)
    }

    pub fn chosen_name(&self, player: PlayerId) -> Option<&Name> {
        self.names.get(&player)
    }

    pub fn name(&self, player: PlayerId) -> Name {
        self.chosen_name(player).cloned().unwrap_or_else(|| names::guest(player))
    }

    /// Rises whenever a board or a name may have changed.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn tables(&self) -> &[Table] {
        &self.tables
    }
}
