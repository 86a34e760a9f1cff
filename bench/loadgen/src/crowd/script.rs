//! What each client of a crowd does.

use crate::pilot::Dir;
use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Script {
    pub clients: usize,
    /// They connect from 127.`group`.x.y, this many from each address, or else all from one.
    pub group: u8,
    pub per_address: Option<usize>,

    /// Asks for this path in place of opening a socket, with this token if there is one.
    pub get: Option<String>,
    pub token: Option<String>,
    pub never_reads: bool,

    /// More fields for `hello`.
    pub hello: Map<String, Value>,
    /// Sent after `hello`. Someone who was cut off sends `join` instead.
    pub enter: Vec<Value>,
    /// Sent on each `over`.
    pub again: Vec<Value>,
    pub habits: Vec<Habit>,
    /// Hangs up after this long, and comes back as a stranger.
    pub visit_ms: Option<u64>,
    /// Reads every diff, to time the results of 2048 and to see whether the other snakes turn.
    pub follows_play: bool,
}

/// Messages that are sent together, over and over.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Habit {
    pub every_ms: u64,
    pub send: Vec<Value>,
}

/// The message as text, with chance deciding each `$DIR` and `$NUMBER` in it.
pub fn improvise(message: &Value) -> String {
    message.to_string().replace("$DIR", Dir::random().word()).replace("$NUMBER", &fastrand::u32(..).to_string())
}
