//! One player's page, and what only they may see.

use crate::config::{MAX_PAGE, RECENT_GAMES};
use crate::error::{Error, ErrorCode};
use crate::games;
use crate::ids::{PlayerId, RoundId, Token};
use crate::protocol::{Details, Identity, Moment, Unfinished};
use crate::runtime::unavailable;
use crate::scores::Period;
use crate::web::request::{self, Segments};
use crate::web::{Shared, reply, trust};
use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Serialize, JsonSchema)]
pub struct Profile<'a> {
    player: Identity,
    bests: Vec<Best<'a>>,
    recent: Vec<Played<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Played<'a> {
    game: &'a str,
    mode: &'a str,
    score: u64,
    at: Moment,
    replay: RoundId,
    details: Details,
    ranked: bool,
    bot: bool,
}

#[derive(Serialize, JsonSchema)]
struct Best<'a> {
    #[serde(flatten)]
    played: Played<'a>,
    rank: usize,
    total: usize,
}

pub async fn profile(
    State(app): Shared,
    Segments(id): Segments<PlayerId>,
    headers: HeaderMap,
) -> Result<Response, Error> {
    let history = app.hub.store.history(id, RECENT_GAMES as u32).await.map_err(unavailable)?;
    let scores = app.hub.scores();
    if scores.is_removed(id) || (history.is_empty() && scores.chosen_name(id).is_none()) {
        return Err(ErrorCode::NotFound.because("no player with this id has played here"));
    }
    let bests = scores.tables().iter().filter_map(|table| {
        let board = table.board(Period::All);
        let (best, game, mode, bot) = (board.best(id)?, table.game.name, table.mode.name, table.bots);
        let (at, details) = (Moment::from_micros(best.at), Details(table.game.details, best.details));
        let played = Played { game, mode, score: best.score, at, replay: best.round, details, ranked: true, bot };
        Some(Best { played, rank: board.position(id)? + 1, total: board.total() })
    });
    let recent = history.iter().filter(|score| scores.stands(score)).filter_map(|score| {
        let (at, details) =
            (Moment::from_micros(score.at), Details(games::find(&score.game).ok()?.details, score.details));
        let (game, mode, ranked, bot) = (&*score.game, &*score.mode, score.ranked, score.bot);
        Some(Played { game, mode, score: score.score, at, replay: score.round, details, ranked, bot })
    });
    let player = Identity { id, name: scores.name(id) };
    Ok(reply::json(&headers, &Profile { player, bests: bests.collect(), recent: recent.collect() }))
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

pub async fn me(State(app): Shared, uri: Uri, headers: HeaderMap) -> Result<Response, Error> {
    let token =
        trust::bearer(&headers).ok_or_else(|| ErrorCode::BadToken.because("send Authorization: Bearer TOKEN"))?;
    let id = token.parse::<Token>()?.player();
    let paging: Paging = request::query(&uri)?;
    let limit = request::number("limit", &paging.limit, USUAL_UNFINISHED, 1..=MAX_PAGE)?;
    let offset = request::number("offset", &paging.offset, 0, 0..=u32::MAX as usize)?;
    _ = app.hub.queue.flush().await;
    let stored = app.hub.store.unfinished(id).await.map_err(unavailable)?;
    let mut unfinished: Vec<Unfinished> = stored.iter().flat_map(|json| serde_json::from_str(json)).collect();
    unfinished.retain(|round| !app.hub.queue.is_deleted(round.session));
    unfinished.sort_by_key(|round| std::cmp::Reverse(round.at));
    let total = unfinished.len();
    let unfinished = unfinished.into_iter().skip(offset).take(limit).collect();
    Ok(reply::json(&headers, &Me { player: Identity { id, name: app.hub.scores().name(id) }, total, unfinished }))
}
