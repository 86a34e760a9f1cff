//! Where a session is on its way from the lobby to stored results, and what follows them.

use crate::engine::Setup;
use crate::error::{Error, ErrorCode};
use crate::protocol::Status;
use itertools::Itertools;

pub enum Lifecycle {
    Lobby,
    /// Before a round begins, or before it goes on after a pause.
    Countdown,
    Running,
    Paused(Pause),
    /// The round has ended, and its results are on their way to the store. Nothing can happen until they arrive.
    Storing(Next),
    /// The results have been announced. `stored` is false if the store was failing then.
    Over {
        stored: bool,
    },
    /// Everyone has left for good.
    Closed,
}

/// Why a round is paused.
#[derive(Clone, Copy, PartialEq)]
pub enum Pause {
    /// It goes on when the host says so.
    Asked,
    /// Nobody was at the controls. It goes on when someone is back.
    Interrupted,
    /// The same, because the server stopped.
    ServerStopped,
}

/// What follows a round.
pub enum Next {
    /// The results stay up, until the host, a series or a matched session opens the next round.
    Results,
    /// With `resets`, it is the first of new standings.
    Round {
        setup: Box<Setup>,
        resets: bool,
    },
    Close,
}

impl Lifecycle {
    /// What clients are told. To them a round runs until its results are announced.
    pub fn status(&self) -> Status {
        match self {
            Lifecycle::Lobby => Status::Waiting,
            Lifecycle::Countdown => Status::Countdown,
            Lifecycle::Running | Lifecycle::Storing(_) => Status::Running,
            Lifecycle::Paused(_) => Status::Paused,
            Lifecycle::Over { .. } | Lifecycle::Closed => Status::Over,
        }
    }

    pub fn is_running(&self) -> bool {
        matches!(self, Lifecycle::Running)
    }

    pub fn is_between_rounds(&self) -> bool {
        matches!(self, Lifecycle::Lobby | Lifecycle::Over { .. })
    }

    pub fn is_storing(&self) -> bool {
        matches!(self, Lifecycle::Storing(_))
    }

    /// Refuses a command that does not fit the status.
    pub fn expect(&self, command: &str, allowed: &[Status]) -> Result<(), Error> {
        let status = self.status();
        if allowed.contains(&status) {
            return Ok(());
        }
        let allowed = allowed.iter().map(|status| status.word()).join(" or ");
        Err(ErrorCode::WrongStatus.because(format!("{command} needs the status {allowed}, not {}", status.word())))
    }
}
