//! The leaderboards, in memory. They change only by [`News`], so every node agrees.

mod board;
mod news;
mod table;

pub use board::{Board, Entry};
pub use news::{News, Score};
pub use table::Table;

use crate::games::GAMES;
use crate::ids::{PlayerId, RoundId};
use crate::words::words;
use foldhash::HashSet;
use jiff::civil::Date;
use jiff::{Timestamp, ToSpan, tz::TimeZone};

words! {
    Period, "period" { All = "all", Week = "week", Day = "day" }
}

pub struct Scores {
    tables: Vec<Table>,
    removed_players: HashSet<PlayerId>,
    removed_scores: HashSet<(PlayerId, RoundId)>,
    zone: TimeZone,
    /// When each period began, in microseconds since 1970.
    starts: [i64; 3],
    /// When today ends.
    midnight: Timestamp,
    revision: u64,
}

impl Scores {
    /// Call [`Scores::loaded`] after the stored news and before any query.
    pub fn new(zone: TimeZone, now: Timestamp) -> Scores {
        let mut tables = Vec::new();
        for game in GAMES {
            for mode in game.modes.iter().filter(|mode| !mode.is_crowd()) {
                tables.push(Table::new(game, mode, false));
                tables.push(Table::new(game, mode, true));
            }
        }
        let mut scores = Scores {
            tables,
            removed_players: HashSet::default(),
            removed_scores: HashSet::default(),
            zone,
            starts: [i64::MIN; 3],
            midnight: Timestamp::MIN,
            revision: 0,
        };
        scores.roll(now);
        scores
    }

    /// Sorting once is far quicker than keeping order through a million inserts.
    pub fn loaded(&mut self) {
        for table in &mut self.tables {
            table.sort();
        }
    }

    pub fn is_stale(&self, now: Timestamp) -> bool {
        now >= self.midnight
    }

    /// Empties the boards whose day or week has ended.
    pub fn roll(&mut self, now: Timestamp) {
        if !self.is_stale(now) {
            return;
        }
        let today = self.date_of(now);
        let monday = today - i64::from(today.weekday().to_monday_zero_offset()).days();
        self.begin_period(Period::Week, monday);
        self.begin_period(Period::Day, today);
        self.midnight = self.start_of(today + 1.day());
        self.revision += 1;
    }

    fn begin_period(&mut self, period: Period, first_day: Date) {
        let start = self.start_of(first_day).as_microsecond();
        if self.starts[period as usize] == start {
            return;
        }
        self.starts[period as usize] = start;
        for table in &mut self.tables {
            table.clear(period);
        }
    }

    fn date_of(&self, at: Timestamp) -> Date {
        at.to_zoned_datetime(self.zone.clone()).date()
    }

    fn start_of(&self, date: Date) -> Timestamp {
        date.to_zoned_datetime(self.zone.clone()).expect("a date near today").timestamp()
    }

    /// For [`Score::day`].
    pub fn day_of(&self, at: Timestamp) -> i32 {
        (self.date_of(at) - Date::constant(1970, 1, 1)).get_days()
    }

    pub fn apply(&mut self, news: News) {
        match news {
            News::Score(score) => self.add(&score),
            News::ScoreRemoved(player, round) => {
                self.removed_scores.insert((player, round));
                for table in &mut self.tables {
                    table.remove(player, |entry| entry.round == round);
                }
            }
            News::PlayerRemoved(player) => {
                self.removed_players.insert(player);
                for table in &mut self.tables {
                    table.remove(player, |_| true);
                }
            }
            News::Renamed(_) | News::SessionEnded(_) => return,
        }
        self.revision += 1;
    }

    fn add(&mut self, score: &Score) {
        if self.is_listable(score)
            && let Some(table) = self.tables.iter_mut().find(|table| table.takes(score))
        {
            table.offer(Entry::of(score), self.starts);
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
    pub fn news_among(&self, scores: &[Score]) -> Vec<News> {
        let is_news = |score: &&Score| {
            let is_tomorrows = score.at >= self.midnight.as_microsecond();
            let is_beaten = self.best(score, Period::Day).is_some_and(|best| best.score >= score.score);
            self.is_listable(score) && (is_tomorrows || !is_beaten)
        };
        scores.iter().filter(is_news).cloned().map(News::Score).collect()
    }

    /// Whether this score is on any board.
    pub fn shows(&self, score: &Score) -> bool {
        Period::ALL.into_iter().any(|period| self.best(score, period).is_some_and(|best| best.round == score.round))
    }

    /// The best of this score's player, in its mode.
    fn best(&self, score: &Score, period: Period) -> Option<&Entry> {
        self.tables.iter().find(|table| table.takes(score))?.board(period).best(score.player)
    }

    pub fn is_removed(&self, player: PlayerId) -> bool {
        self.removed_players.contains(&player)
    }

    /// Rises whenever a board may have changed.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn tables(&self) -> &[Table] {
        &self.tables
    }
}
