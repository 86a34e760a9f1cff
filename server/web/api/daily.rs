//! `GET /daily`: a day's challenges, and with a token, how that player has done in them.

use super::players::{Played, ROW_BYTES, await_unfinished, bearer, played};
use crate::accounts::{Account, Cost};
use crate::config::MAX_PAGE;
use crate::day::Day;
use crate::engine::{Challenge, Millis, Options};
use crate::error::Error;
use crate::ids::{Code, PlayerId, RoundId};
use crate::protocol::{Identity, Unfinished};
use crate::runtime::{Hub, unavailable};
use crate::scores::{Board, DayBoards, Score, streak};
use crate::store::{Lane, Page};
use crate::web::{App, Shared, reply, request};
use axum::extract::State;
use axum::http::{HeaderMap, Uri, header};
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const SPREAD_BANDS: u64 = 10;

#[derive(Deserialize, JsonSchema)]
pub struct Asked {
    /// Today if left out.
    date: Option<Day>,
}

#[derive(Serialize, JsonSchema)]
pub struct DailyChallenges {
    date: Day,
    today: Day,
    /// The time until tomorrow's challenges.
    next_ms: Millis,
    challenges: Vec<DailyChallenge>,
    /// With a token: on how many days in a row, up to today or yesterday, its player has played a challenge.
    #[serde(skip_serializing_if = "Option::is_none")]
    streak: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
struct DailyChallenge {
    game: &'static str,
    twist: &'static str,
    /// The twist in one line.
    about: &'static str,
    options: Options,
    /// How many people are on its board.
    total: usize,
    /// Who won on the day before.
    #[serde(skip_serializing_if = "Option::is_none")]
    last_winner: Option<DailyWinner>,
    /// With a token: the session of its player's first round, while that is in progress.
    #[serde(skip_serializing_if = "Option::is_none")]
    session: Option<Code>,
    /// With a token: how that round ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<DailyResult>,
}

#[derive(Serialize, JsonSchema)]
struct DailyWinner {
    player: Identity,
    score: u64,
    replay: RoundId,
}

#[derive(Serialize, JsonSchema)]
struct DailyResult {
    #[serde(flatten)]
    played: Played,
    /// Left out for a score that is on no board.
    #[serde(skip_serializing_if = "Option::is_none")]
    standing: Option<DailyStanding>,
}

#[derive(Serialize, JsonSchema)]
struct DailyStanding {
    rank: usize,
    total: usize,
    /// How many have a lower score.
    beaten: usize,
    /// How many scores are in each tenth of the way from nothing to the best one.
    spread: Vec<usize>,
    /// The index in `spread` of this score.
    band: u64,
}

/// What the store has of the asker.
struct Own {
    /// One for each challenge.
    results: Vec<Option<Score>>,
    unfinished: Vec<Unfinished>,
    days: Vec<Day>,
}

pub async fn challenges(State(app): Shared, account: Account, uri: Uri, headers: HeaderMap) -> Result<Response, Error> {
    let hub = &app.hub;
    let date = hub.day_asked(request::query::<Asked>(&uri)?.date)?;
    let challenges = hub.challenges(date).await?;
    let own = if headers.contains_key(header::AUTHORIZATION) {
        Some(read_own_day(&app, &account, bearer(&app, &headers)?.id, &challenges).await?)
    } else {
        None
    };
    let boards = hub.day_boards(date, &account).await?;
    let day_before = hub.day_boards(date.previous(), &account).await?;
    let mut rows = Vec::new();
    for (index, challenge) in challenges.iter().enumerate() {
        let score = own.as_ref().and_then(|own| own.results[index].as_ref());
        rows.push(DailyChallenge {
            game: challenge.game.name,
            twist: challenge.twist().name,
            about: challenge.twist().about,
            options: challenge.options(),
            total: boards.read(challenge.game, false, |board| board.total()),
            last_winner: winner(hub, challenge, &day_before).await?,
            session: own.as_ref().filter(|_| score.is_none()).and_then(|own| own.session_of(challenge)),
            result: score.and_then(|score| result(hub, challenge, score, &boards)),
        });
    }
    let today = hub.today();
    let answer = DailyChallenges {
        date,
        today,
        next_ms: hub.scores().end_of(today).duration_since(Timestamp::now()).as_millis().max(0) as Millis,
        challenges: rows,
        streak: own.map(|own| streak(&own.days, today)),
    };
    Ok(([(header::VARY, "Authorization")], reply::json(&headers, &answer)).into_response())
}

async fn read_own_day(app: &App, account: &Account, player: PlayerId, challenges: &[Challenge]) -> Result<Own, Error> {
    let hub = &app.hub;
    await_unfinished(app, player).await;
    let _turn = hub.read_turns.wait(account).await?;
    let unfinished = hub.unfinished(player, Page::first(MAX_PAGE)).await.map_err(unavailable)?.rows;
    let results = hub.first_results(challenges, player).await?;
    let days = hub.store.days_played(player).await.map_err(unavailable)?;
    account.charge(Cost::Read((unfinished.len() + results.len()) * ROW_BYTES + size_of_val(days.as_slice())));
    Ok(Own { results, unfinished, days })
}

impl Own {
    fn session_of(&self, challenge: &Challenge) -> Option<Code> {
        let is_it = |round: &&Unfinished| {
            round.game == challenge.game.name && round.date == Some(challenge.day) && !round.practice
        };
        Some(self.unfinished.iter().find(is_it)?.session)
    }
}

async fn winner(hub: &Hub, challenge: &Challenge, boards: &DayBoards) -> Result<Option<DailyWinner>, Error> {
    let Some(entry) = boards.winner(challenge.game) else { return Ok(None) };
    boards.keep_names(hub.read_people(Lane::Browsing, &[entry.player]).await.map_err(unavailable)?);
    let player = Identity { id: entry.player, name: hub.names.name(entry.player) };
    Ok(Some(DailyWinner { player, score: entry.score, replay: entry.round }))
}

fn result(hub: &Hub, challenge: &Challenge, score: &Score, boards: &DayBoards) -> Option<DailyResult> {
    let standing_among = |bots| boards.read(challenge.game, bots, |board| standing(board, score.player));
    let standing = standing_among(false).or_else(|| standing_among(true));
    Some(DailyResult { played: played(score, Some(score.player), hub.today())?, standing })
}

fn standing(board: Board, player: PlayerId) -> Option<DailyStanding> {
    let own = board.best(player)?;
    let total = board.total();
    // No score on a board is 0, so the bands are 1 to `width`, and so on.
    let width = board.page(0, 1)[0].score.div_ceil(SPREAD_BANDS);
    let higher_than = |score: u64| board.place_of(score) - 1;
    let spread = (0..SPREAD_BANDS).map(|band| higher_than(band * width) - higher_than((band + 1) * width));
    Some(DailyStanding {
        rank: board.position_of(own) + 1,
        total,
        beaten: total - higher_than(own.score - 1),
        spread: spread.collect(),
        band: (own.score - 1) / width,
    })
}
