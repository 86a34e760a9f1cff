//! `POST /reports/{id}/{replay}`: a player asks the operator to look at a row of a leaderboard.

use super::admin::commit;
use crate::accounts::{Account, Cost};
use crate::error::{Error, ErrorCode};
use crate::ids::{PlayerId, RoundId};
use crate::runtime::unavailable;
use crate::store::{Complaint, Report, Write};
use crate::web::admission::Asker;
use crate::web::request::{self, Segments};
use crate::web::{App, Shared};
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
pub struct Asked {
    /// What is wrong with the row; `name` if left out.
    reason: Option<Complaint>,
}

pub async fn report(
    State(app): Shared,
    Asker { account, arrival }: Asker,
    Segments((player, round)): Segments<(PlayerId, RoundId)>,
    uri: Uri,
    headers: HeaderMap,
) -> Result<StatusCode, Error> {
    // Otherwise any site could send reports from the addresses of its readers.
    app.check_origin(&arrival, &headers)?;
    let asked: Asked = request::query(&uri)?;
    if app.config.admin_token.is_none() {
        return Err(ErrorCode::Forbidden.because("nobody reads reports here: the server has no --admin-token"));
    }
    let is_shown = app.hub.scores().shows(player, round);
    if !is_shown && !is_on_a_daily_board(&app, &account, player, round).await? {
        return Err(ErrorCode::NotFound.because("no leaderboard shows this score"));
    }
    account.spend(Cost::Report)?;
    let reason = asked.reason.unwrap_or(Complaint::Name);
    let report = Report {
        player,
        round,
        of_name: u32::from(reason == Complaint::Name),
        of_score: u32::from(reason == Complaint::Score),
        at: Timestamp::now().as_microsecond(),
    };
    commit(&app, vec![Write::Report(report)]).await
}

async fn is_on_a_daily_board(app: &App, account: &Account, player: PlayerId, round: RoundId) -> Result<bool, Error> {
    let _turn = app.hub.read_turns.wait(account).await?;
    let Some(summary) = app.hub.store.summary(round).await.map_err(unavailable)? else {
        return Ok(false);
    };
    let boards = app.hub.scores();
    Ok(summary.scores.iter().any(|score| score.player == player && score.is_daily && boards.is_listable(score)))
}
