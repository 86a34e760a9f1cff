//! The leaderboards, in memory. They change only by [`News`], so every node agrees.

mod board;
mod days;
mod news;
mod table;

pub use board::{Board, Entry};
pub use days::{DayBoards, streak};
pub use news::{News, Score};
pub use table::Table;

use crate::day::Day;
use crate::ids::{Id, PlayerId, RoundId};
use crate::words::words;
use days::Days;
use foldhash::HashSet;
use indexmap::IndexSet;
use jiff::civil::Date;
use jiff::{Timestamp, ToSpan, tz::TimeZone};
use std::sync::Arc;

words! {
    Period, "period" { All = "all", Week = "week", Day = "day" }
}

pub struct Scores {
    /// For every mode but the daily challenge, whose boards are in `days`.
    tables: Vec<Table>,
    days: Days,
    daily_secret: Option<Id>,
    removed_players: HashSet<PlayerId>,
    /// What the operator has done and can undo, oldest first.
    hidden: IndexSet<(PlayerId, RoundId)>,
    moved_to_bots: IndexSet<PlayerId>,
    zone: TimeZone,
    /// When each period began, in microseconds since 1970.
    starts: [i64; 3],
    today: Day,
    /// When today ends.
    midnight: Timestamp,
    revision: u64,
}

impl Scores {
    /// Call [`Scores::loaded`] after the stored news and before any query.
    pub fn new(zone: TimeZone, now: Timestamp) -> Scores {
        let mut scores = Scores {
            tables: Table::for_modes(|mode| !mode.is_crowd() && !mode.is_daily()),
            days: Days::default(),
            daily_secret: None,
            removed_players: HashSet::default(),
            hidden: IndexSet::new(),
            moved_to_bots: IndexSet::new(),
            zone,
            starts: [i64::MIN; 3],
            today: Day { number: 0 },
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
        self.today = Day::of(today);
        self.midnight = self.end_of(self.today);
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

    pub fn today(&self) -> Day {
        self.today
    }

    pub fn end_of(&self, day: Day) -> Timestamp {
        self.start_of(day.next().date())
    }

    pub fn apply(&mut self, news: &News) {
        match *news {
            News::Score(ref score) => return self.add(score),
            News::DailySecret(secret) => {
                self.daily_secret.get_or_insert(secret);
                return;
            }
            News::ScoreRemoved(player, round) => {
                self.hidden.insert((player, round));
                for table in &mut self.tables {
                    table.remove(player, |entry| entry.round == round);
                }
            }
            News::PlayerRemoved(player) | News::Erased(player) => {
                self.removed_players.insert(player);
                for table in &mut self.tables {
                    table.remove(player, |_| true);
                }
            }
            News::ScoreRestored(player, round) => _ = self.hidden.shift_remove(&(player, round)),
            News::MovedToBots(player) => self.move_to_bots(player),
            News::MovedBack(player) => {
                self.moved_to_bots.shift_remove(&player);
                for table in self.tables.iter_mut().filter(|table| table.bots) {
                    table.remove(player, |_| true);
                }
            }
            News::Renamed(_) | News::SessionEnded(_) => return,
            News::Barred(_) | News::Unbarred(_) | News::Swept(_) | News::Blank => return,
        }
        // Someone was removed or moved, which may change any day's boards.
        self.days.forget_all();
        self.revision += 1;
    }

    /// Only speeds up applying this news: in one tight loop, the processor fetches many players' places together.
    pub fn make_room_for(&mut self, items: &[Option<News>]) {
        let mut places = Vec::new();
        for item in items {
            if let Some(News::Score(score)) = item
                && self.is_listable(score)
                && let Some(table) = self.table_for(score, &self.tables)
            {
                places.push((table, score.player));
            }
        }
        for (table, player) in &places {
            self.tables[*table].make_room(player);
        }
    }

    fn add(&mut self, score: &Score) {
        if let Some(day) = score.daily() {
            if let Some(boards) = self.days.get(day) {
                self.add_to_day(&boards, std::slice::from_ref(score));
            }
        } else if self.is_listable(score)
            && let Some(table) = self.table_for(score, &self.tables)
        {
            self.tables[table].offer(Entry::of(score), self.starts);
            self.revision += 1;
        }
    }

    pub fn daily_secret(&self) -> Option<Id> {
        self.daily_secret
    }

    /// Boards that were not in memory are empty, until the day's stored scores are added.
    pub fn day_boards(&self, day: Day) -> Arc<DayBoards> {
        self.days.get_or_add(day, self.today)
    }

    pub fn add_to_day(&self, boards: &DayBoards, scores: &[Score]) {
        // The other periods never begin, and the day's takes a round that ended after midnight too.
        let mut starts = [i64::MAX; 3];
        starts[Period::Day as usize] = i64::MIN;
        let mut tables = boards.tables.write();
        for score in scores.iter().filter(|score| self.is_listable(score)) {
            if let Some(table) = self.table_for(score, &tables) {
                tables[table].offer(Entry::of(score), starts);
            }
        }
    }

    fn table_for(&self, score: &Score, tables: &[Table]) -> Option<usize> {
        let is_bots = score.bot || self.moved_to_bots.contains(&score.player);
        tables.iter().position(|table| table.bots == is_bots && table.is_for_mode_of(score))
    }

    fn move_to_bots(&mut self, player: PlayerId) {
        self.moved_to_bots.insert(player);
        // Each mode's table for people is followed by its table for bots.
        for [people, bots] in self.tables.as_chunks_mut().0 {
            for period in Period::ALL {
                if let Some(&best) = people.board(period).best(player) {
                    bots.offer(best, self.starts);
                }
            }
            people.remove(player, |_| true);
        }
    }

    pub fn is_listable(&self, score: &Score) -> bool {
        score.ranked && score.score > 0 && self.stands(score)
    }

    /// Whether the operator has left this score alone.
    pub fn stands(&self, score: &Score) -> bool {
        !self.is_removed(score.player) && !self.is_hidden(score)
    }

    pub fn is_hidden(&self, score: &Score) -> bool {
        self.hidden.contains(&(score.player, score.round))
    }

    pub fn hidden(&self) -> &IndexSet<(PlayerId, RoundId)> {
        &self.hidden
    }

    pub fn moved_to_bots(&self) -> &IndexSet<PlayerId> {
        &self.moved_to_bots
    }

    /// A score that does not beat the player's best of the day changes no board, so start-up need never read it.
    pub fn news_among(&self, scores: &[Score]) -> Vec<News> {
        let is_news = |score: &&Score| {
            let is_tomorrows = score.at >= self.midnight.as_microsecond();
            let is_beaten = self.best(score, Period::Day).is_some_and(|best| best.score >= score.score);
            self.is_listable(score) && (is_tomorrows || !is_beaten)
        };
        scores.iter().filter(is_news).cloned().map(Box::new).map(News::Score).collect()
    }

    /// Whether this score is on any board but a daily challenge's.
    pub fn shows(&self, player: PlayerId, round: RoundId) -> bool {
        let is_on = |board: Board| board.best(player).is_some_and(|best| best.round == round);
        self.tables.iter().any(|table| Period::ALL.into_iter().any(|period| is_on(table.board(period))))
    }

    /// Whether this score's round must be kept: a board shows it or may again, or a streak counts it.
    pub fn needs(&self, score: &Score) -> bool {
        score.first_of_day || self.shows(score.player, score.round) || self.is_hidden(score)
    }

    /// The best of this score's player, in its mode.
    fn best(&self, score: &Score, period: Period) -> Option<&Entry> {
        self.tables[self.table_for(score, &self.tables)?].board(period).best(score.player)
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
