//! What a client is told when a request cannot be met.

use crate::words::words;
use schemars::JsonSchema;
use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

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
        Barred = "barred",
        Sealed = "sealed",
    }
}

words! {
    /// Why a name is refused.
    NameFault, "fault" {
        Invisible = "invisible",
        TooLong = "too_long",
        Abuse = "abuse",
        WebAddress = "web_address",
        Generated = "generated",
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
pub struct Error {
    pub code: ErrorCode,
    /// The cause, in English.
    pub message: String,
    /// Only with `bad_name`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<NameFault>,
}

/// Not derived, because a link knows fields by their position, so there none can be left out.
impl Serialize for Error {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let has_fault = self.fault.is_some() || !to.is_human_readable();
        let mut fields = to.serialize_struct("Error", 2 + usize::from(has_fault))?;
        fields.serialize_field("code", &self.code)?;
        fields.serialize_field("message", &self.message)?;
        if has_fault {
            fields.serialize_field("fault", &self.fault)?;
        }
        fields.end()
    }
}

impl NameFault {
    pub fn because(self, message: impl Into<String>) -> Error {
        Error { fault: Some(self), ..ErrorCode::BadName.because(message) }
    }
}

impl ErrorCode {
    pub fn because(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into(), fault: None }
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
