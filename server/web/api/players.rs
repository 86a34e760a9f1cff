//! One player's page, and what only they may see.

use crate::access::{Access, Secrecy};
use crate::accounts::{Account, Cost};
use crate::config::{MAX_PAGE, RECENT_DAYS, RECENT_GAMES, STORE_PATIENCE};
use crate::day::Day;
use crate::engine::Millis;
use crate::error::{Error, ErrorCode};
use crate::games;
use crate::ids::{PlayerId, RoundId, Token};
use crate::people::Person;
use crate::protocol::{Details, Identity, Moment, Unfinished};
use crate::runtime::{Bearer, unavailable};
use crate::scores::{Period, Score, Scores, streak};
use crate::store::{Page, Rows};
use crate::web::request::{self, Segments};
use crate::web::{App, Shared, reply, trust};
use axum::extract::State;
use axum::http::{HeaderMap, Uri, header};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;
use std::ops::Not;

#[derive(Serialize, JsonSchema)]
pub struct Profile {
    player: Identity,
    bests: Vec<Best>,
    recent: Vec<Played>,
    /// Their first rounds of the daily challenges, on the last days on which they played one. The newest is first.
    days: Vec<Played>,
    /// On how many days they have played one: in all, and in a row up to today or yesterday.
    days_played: usize,
    streak: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Played {
    game: &'static str,
    mode: SmolStr,
    /// The day of a daily challenge.
    #[serde(skip_serializing_if = "Option::is_none")]
    date: Option<Day>,
    score: u64,
    at: Moment,
    replay: RoundId,
    details: Details,
    /// How long the round was played, without its pauses. Scores from version 0.1.0 have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    duration_ms: Option<Millis>,
    ranked: bool,
    bot: bool,
    /// It was played in a private party, so only the player is shown it.
    #[serde(default, skip_serializing_if = "Not::not")]
    private: bool,
    /// It is of today's daily challenge, so the replay opens only for its player.
    #[serde(default, skip_serializing_if = "Not::not")]
    sealed: bool,
}

#[derive(Serialize, JsonSchema)]
struct Best {
    #[serde(flatten)]
    played: Played,
    rank: usize,
    total: usize,
}

/// Roughly what the store reads for one row of a list.
pub const ROW_BYTES: usize = 256;
/// And for each row that it only counts.
const COUNTED_ROW_BYTES: usize = 32;

pub async fn profile(
    State(app): Shared,
    account: Account,
    Segments(id): Segments<PlayerId>,
    headers: HeaderMap,
) -> Result<Response, Error> {
    let turn = app.hub.read_turns.wait(&account).await?;
    let (person, history) = find_player(&app, id, RECENT_GAMES).await?;
    let days = app.hub.store.days_played(id).await.map_err(unavailable)?;
    let first_results = first_results(&app, id, &days[..days.len().min(RECENT_DAYS)]).await?;
    account.charge(Cost::Read((history.len() + first_results.len()) * ROW_BYTES));
    drop(turn);
    let scores = app.hub.scores();
    if scores.is_removed(id) {
        return Err(no_such_player());
    }
    let asker = asker(&app, &headers);
    let rows = |list: &[Score]| {
        let standing = list.iter().filter(|score| scores.stands(score));
        standing.filter_map(|score| played(score, asker, scores.today())).collect()
    };
    let profile = Profile {
        player: Identity { id, name: person.name() },
        bests: bests(&scores, id),
        recent: rows(&history),
        days: rows(&first_results),
        days_played: days.len(),
        streak: streak(&days, scores.today()),
    };
    Ok(([(header::VARY, "Authorization")], reply::json(&headers, &profile)).into_response())
}

async fn first_results(app: &App, player: PlayerId, days: &[Day]) -> Result<Vec<Score>, Error> {
    let mut challenges = Vec::new();
    for &day in days {
        challenges.extend(app.hub.challenges(day).await?);
    }
    Ok(app.hub.first_results(&challenges, player).await?.into_iter().flatten().collect())
}

/// A player of whom the store has a name or a score, and up to `games` of their latest scores.
pub async fn find_player(app: &App, id: PlayerId, games: usize) -> Result<(Person, Vec<Score>), Error> {
    let history = app.hub.store.history(id, Page::first(games)).await.map_err(unavailable)?;
    let person = app.hub.read_person(id).await.map_err(unavailable)?;
    if history.is_empty() && !person.has_chosen_a_name() {
        return Err(no_such_player());
    }
    Ok((person, history))
}

fn no_such_player() -> Error {
    ErrorCode::NotFound.because("no player with this id has played here")
}

fn bests(scores: &Scores, player: PlayerId) -> Vec<Best> {
    let mut bests = Vec::new();
    for table in scores.tables() {
        let board = table.board(Period::All);
        let Some(best) = board.best(player) else { continue };
        let played = Played {
            game: table.game.name,
            mode: table.mode.name.into(),
            date: None,
            score: best.score,
            at: Moment::from_micros(best.at),
            replay: best.round,
            details: Details(table.game.details, best.details),
            duration_ms: best.duration_ms.map(Millis::from),
            private: false,
            sealed: false,
            ranked: true,
            bot: table.bots,
        };
        bests.push(Best { played, rank: board.position_of(best) + 1, total: board.total() });
    }
    bests
}

/// `None` for a round that is not listed for this asker, and for a game that this server no longer has.
pub fn played(score: &Score, asker: Option<PlayerId>, today: Day) -> Option<Played> {
    let access = Secrecy::of_score(score).access(asker, today);
    if access == Access::Unlisted {
        return None;
    }
    let game = games::find(&score.game).ok()?;
    Some(Played {
        game: game.name,
        mode: score.mode.clone(),
        date: score.daily(),
        score: score.score,
        at: Moment::from_micros(score.at),
        replay: score.round,
        details: Details(game.details, score.details),
        duration_ms: score.duration_ms,
        private: score.is_from_private_party(),
        sealed: access == Access::Sealed,
        ranked: score.ranked,
        bot: score.bot,
    })
}

#[derive(Serialize, JsonSchema)]
pub struct Me {
    player: Identity,
    /// How many unfinished rounds there are on all pages.
    total: usize,
    unfinished: Vec<Unfinished>,
}

const USUAL_UNFINISHED: usize = 50;

#[derive(Deserialize, JsonSchema)]
pub struct Paging {
    #[schemars(with = "Option<u32>", range(min = 1, max = MAX_PAGE))]
    limit: Option<String>,
    #[schemars(with = "Option<u32>")]
    offset: Option<String>,
}

impl Paging {
    pub fn page(&self, usual: usize) -> Result<Page, Error> {
        request::page(&self.limit, &self.offset, usual, MAX_PAGE)
    }
}

/// The player whose token the request bears.
pub fn bearer(app: &App, headers: &HeaderMap) -> Result<Bearer, Error> {
    let token =
        trust::bearer(headers).ok_or_else(|| ErrorCode::BadToken.because("send Authorization: Bearer TOKEN"))?;
    app.hub.exclusions.bearer(&token.parse::<Token>()?)
}

/// For a route that anyone may ask, but that shows a player more of their own.
pub fn asker(app: &App, headers: &HeaderMap) -> Option<PlayerId> {
    bearer(app, headers).ok().map(|bearer| bearer.id)
}

/// Waits for the store to have the player's unfinished rounds, since they may have left one a moment ago.
pub async fn await_unfinished(app: &App, player: PlayerId) {
    if let Some(receipt) = app.hub.queue.commit_unfinished(player) {
        _ = tokio::time::timeout(STORE_PATIENCE, receipt).await;
    }
}

/// The player who asks, and a page of their unfinished rounds.
pub struct Own {
    pub person: Person,
    pub unfinished: Rows<Unfinished>,
}

pub async fn read_own(app: &App, account: &Account, player: PlayerId, page: Page) -> Result<Own, Error> {
    await_unfinished(app, player).await;
    let _turn = app.hub.read_turns.wait(account).await?;
    let unfinished = app.hub.unfinished(player, page).await.map_err(unavailable)?;
    let person = app.hub.read_person(player).await.map_err(unavailable)?;
    account.charge(Cost::Read(unfinished.rows.len() * ROW_BYTES + unfinished.total * COUNTED_ROW_BYTES));
    Ok(Own { person, unfinished })
}

pub async fn me(State(app): Shared, account: Account, uri: Uri, headers: HeaderMap) -> Result<Response, Error> {
    let id = bearer(&app, &headers)?.id;
    let page = request::query::<Paging>(&uri)?.page(USUAL_UNFINISHED)?;
    let Own { person, unfinished } = read_own(&app, &account, id, page).await?;
    let player = Identity { id, name: person.name() };
    Ok(reply::json(&headers, &Me { player, total: unfinished.total, unfinished: unfinished.rows }))
}
