//! What a client is told when a request cannot be met.

use crate::words::words;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

words! {
    /// The kind of an error, for programs to act on.
    ErrorCode, "error code" {
        BadRequest = "bad_request",
        BadName = "bad_name",
        BadToken = "bad_token",
        HelloFirst = "hello_first",
        NoSuchSession = "no_such_session",
        NotFound = "not_found",
        NotInSession = "not_in_session",
        NotSeated = "not_seated",
        NotHost = "not_host",
        NotRunning = "not_running",
        WrongStatus = "wrong_status",
        SessionFull = "session_full",
        SessionLocked = "session_locked",
        Removed = "removed",
        TooFewPlayers = "too_few_players",
        TooManyPlayers = "too_many_players",
        Forbidden = "forbidden",
        RateLimited = "rate_limited",
        ServerFull = "server_full",
        Unavailable = "unavailable",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Error {
    pub code: ErrorCode,
    /// The cause, in English.
    pub message: String,
}

impl ErrorCode {
    pub fn because(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into() }
    }
}

impl Error {
    pub fn bad_request(message: impl Into<String>) -> Error {
        ErrorCode::BadRequest.because(message)
    }

    pub fn no_such_session() -> Error {
        ErrorCode::NoSuchSession.because("no session has this code; it may have ended")
    }

    pub fn not_in_session() -> Error {
        ErrorCode::NotInSession.because("you are in no session; send create, match, join or watch first")
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
