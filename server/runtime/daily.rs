//! What the daily challenge needs from the store: its secret, a day's boards, and a player's first rounds.

use super::hub::store_failing;
use super::{Hub, unavailable};
use crate::accounts::{Account, Cost};
use crate::day::Day;
use crate::engine::Challenge;
use crate::error::Error;
use crate::games::GAMES;
use crate::ids::{Id, PlayerId, RoundId};
use crate::scores::{DayBoards, News, Score};
use crate::store::Write;
use std::sync::Arc;

/// Roughly what the store reads for one score of a day.
const SCORE_BYTES: usize = 100;

impl Hub {
    pub fn today(&self) -> Day {
        self.scores().today()
    }

    /// The day that was asked for, or else today. One that has not begun is refused.
    pub fn day_asked(&self, asked: Option<Day>) -> Result<Day, Error> {
        let today = self.today();
        match asked {
            Some(day) if day > today => {
                Err(Error::bad_request(format!("date {day} has not begun; on this server it is {today}")))
            }
            _ => Ok(asked.unwrap_or(today)),
        }
    }

    /// One for each game that has a daily challenge.
    pub async fn challenges(&self, day: Day) -> Result<Vec<Challenge>, Error> {
        let secret = self.daily_secret().await?;
        Ok(GAMES.iter().filter_map(|game| Challenge::new(game, day, secret)).collect())
    }

    /// It is made when it is first needed. If several nodes make one at once, all take the first in the news.
    async fn daily_secret(&self) -> Result<Id, Error> {
        if self.scores().daily_secret().is_none() && !self.queue.is_failing() {
            self.commit(vec![Write::News(News::DailySecret(Id::random()))]).await?;
        }
        self.scores().daily_secret().ok_or_else(store_failing)
    }

    /// If the boards are not in memory, they are read from the store at the `account`'s cost.
    pub async fn day_boards(&self, day: Day, account: &Account) -> Result<Arc<DayBoards>, Error> {
        let boards = self.scores().day_boards(day);
        if !boards.filled.initialized() {
            let _turn = self.read_turns.wait(account).await?;
            boards.filled.get_or_try_init(|| self.fill(&boards, account)).await?;
        }
        Ok(boards)
    }

    async fn fill(&self, boards: &DayBoards, account: &Account) -> Result<(), Error> {
        /// Scores that are added in one go, while ticks may be waiting.
        const BATCH: usize = 1000;
        let stored = self.store.day_scores(boards.day).await.map_err(unavailable)?;
        account.charge(Cost::Read(stored.len() * SCORE_BYTES));
        for some in stored.chunks(BATCH) {
            self.scores().add_to_day(boards, some);
            tokio::task::yield_now().await;
        }
        Ok(())
    }

    /// For each challenge, the result of the player's first round, if that has ended.
    pub async fn first_results(&self, challenges: &[Challenge], player: PlayerId) -> Result<Vec<Option<Score>>, Error> {
        if challenges.is_empty() {
            return Ok(Vec::new());
        }
        let ids: Vec<RoundId> = challenges.iter().map(|challenge| challenge.first_round_id(player)).collect();
        let summaries = self.store.summaries(&ids).await.map_err(unavailable)?;
        Ok(summaries.into_iter().map(|summary| summary?.scores.pop()).collect())
    }
}
