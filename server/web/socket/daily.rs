//! `create` for the daily challenge: finding the one session in which a player's first round of the day is played.

use crate::accounts::Account;
use crate::config::{COMMIT_PERIOD, STORE_PATIENCE};
use crate::engine::{Challenge, Setup};
use crate::error::{Error, ErrorCode};
use crate::ids::{Code, PlayerId};
use crate::session::Roster;
use crate::web::App;
use crate::web::session_handle::{Failure, SessionHandle};
use std::sync::Arc;
use tokio::time::{Instant, sleep};

/// What has the code of a player's first round.
enum Holder {
    TheirOwn,
    /// Some other session, by chance.
    Another,
    /// One that is just closing or moving.
    Unsettled,
}

/// The code of the session for a player who asks for the challenge that `asked` names.
///
/// Until their first round of today has ended, that is always the same session. So a second tab takes the round over,
/// and there is no practising while it is paused.
pub async fn session_for(app: &Arc<App>, account: &Account, player: PlayerId, asked: &Setup) -> Result<Code, Error> {
    let hub = &app.hub;
    let day = hub.day_asked(asked.date()?)?;
    let challenges = hub.challenges(day).await?;
    let challenge = challenges.into_iter().find(|challenge| challenge.game.name == asked.game.name);
    let challenge = challenge.expect("the game has a daily mode");
    if day == hub.today()
        && let Some(code) = first_round_session(app, account, player, challenge).await?
    {
        return Ok(code);
    }
    let (code, _) = hub.open(Roster::hosted_by(player, false), challenge.practice()).await?;
    account.tried(code, true);
    Ok(code)
}

/// `None` if that round has ended.
async fn first_round_session(
    app: &Arc<App>,
    account: &Account,
    player: PlayerId,
    challenge: Challenge,
) -> Result<Option<Code>, Error> {
    let hub = &app.hub;
    let gives_up_at = Instant::now() + STORE_PATIENCE;
    let mut choice = 0;
    while Instant::now() < gives_up_at {
        if hub.first_results(&[challenge], player).await?[0].is_some() {
            return Ok(None);
        }
        let code = challenge.first_round_code(player, choice);
        account.tried(code, true);
        let roster = Roster::hosted_by(player, false);
        if hub.open_at(code, roster, challenge.first_round(player)).await?.is_some() {
            return Ok(Some(code));
        }
        match holder_of(app, account, player, code).await {
            Ok(Holder::TheirOwn) => return Ok(Some(code)),
            Ok(Holder::Another) => choice += 1,
            Ok(Holder::Unsettled) | Err(Failure::Gone) => sleep(COMMIT_PERIOD / 2).await,
            Err(Failure::Refused(error)) => return Err(error),
        }
    }
    Err(Failure::Gone.into_error())
}

async fn holder_of(app: &Arc<App>, account: &Account, player: PlayerId, code: Code) -> Result<Holder, Failure> {
    let mut session = match SessionHandle::find(app, account, code).await {
        Err(Failure::Refused(error)) if error.code == ErrorCode::NoSuchSession => return Ok(Holder::Unsettled),
        found => found?,
    };
    // Only a daily challenge is sealed against a stranger, and only their own lets the player in.
    let stranger = PlayerId::default();
    let is_own = is_sealed(&mut session, stranger).await? && !is_sealed(&mut session, player).await?;
    Ok(if is_own { Holder::TheirOwn } else { Holder::Another })
}

async fn is_sealed(session: &mut SessionHandle, against: PlayerId) -> Result<bool, Failure> {
    match session.knock(against).await {
        Ok(()) => Ok(false),
        Err(Failure::Refused(error)) => Ok(error.code == ErrorCode::Sealed),
        Err(Failure::Gone) => Err(Failure::Gone),
    }
}
