//! Why a connection is closed.

use serde::{Deserialize, Serialize};
use tokio_tungstenite::tungstenite::protocol::CloseFrame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;

/// A code of our own, so that a program does not come back unasked as a new player.
const ERASED: CloseCode = CloseCode::Library(4410);

/// It crosses links by position, so a change here needs a new link version.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Farewell {
    /// The other end closed the socket, or dropped it.
    Gone,
    WriteFailed,
    Restarting,
    SessionMoved,
    NodeLost,
    NoHello,
    NoPong,
    TooFarBehind,
    TooMuchOutput,
    NotText,
    NotUtf8,
    TooLarge,
    BrokenFrame,
    Barred,
    /// The token can come back as a new player.
    Erased,
}

impl Farewell {
    pub fn close_frame(self) -> CloseFrame {
        let (code, reason) = match self {
            Farewell::Gone => (CloseCode::Normal, ""),
            Farewell::WriteFailed => (CloseCode::Away, "the socket failed"),
            Farewell::Restarting => (CloseCode::Restart, "the server is restarting"),
            Farewell::SessionMoved => (CloseCode::Restart, "the session has moved"),
            Farewell::NodeLost => (CloseCode::Restart, "the session's node has gone"),
            Farewell::NoHello => (CloseCode::Policy, "no hello in time"),
            Farewell::NoPong => (CloseCode::Policy, "no answer to a ping"),
            Farewell::TooFarBehind => (CloseCode::Policy, "too far behind in reading"),
            Farewell::TooMuchOutput => (CloseCode::Policy, "too many bytes of output to this address"),
            Farewell::NotText => (CloseCode::Unsupported, "send JSON in text frames"),
            Farewell::NotUtf8 => (CloseCode::Invalid, "text must be UTF-8"),
            Farewell::TooLarge => (CloseCode::Size, "a message may have at most 8 KiB"),
            Farewell::BrokenFrame => (CloseCode::Protocol, "a broken frame"),
            Farewell::Barred => (CloseCode::Policy, "the operator has barred this player"),
            Farewell::Erased => (ERASED, "this player has been erased"),
        };
        CloseFrame { code, reason: reason.into() }
    }

    /// The cause under which `/metrics` counts it, if it is the connection's own fault.
    pub fn fault(self) -> Option<&'static str> {
        match self.close_frame().code {
            CloseCode::Normal | CloseCode::Away | CloseCode::Restart | ERASED => None,
            CloseCode::Policy if self == Farewell::Barred => Some("barred"),
            CloseCode::Policy => Some("unresponsive"),
            _ => Some("bad_frame"),
        }
    }
}
