//! What a node tells the operator of itself.

use super::App;
use crate::protocol::LiveSession;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::BTreeMap;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Wanted {
    /// At most this many sessions. With 0, no session is disturbed.
    pub sessions: usize,
    /// Only those that match this search key.
    pub key: String,
}

#[derive(Serialize, Deserialize)]
pub struct Overview {
    pub health: NodeHealth,
    pub sessions: Vec<LiveSession>,
    /// How many matched.
    pub total: usize,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct NodeHealth {
    store_failing: bool,
    /// Writes that wait for the store.
    store_backlog: usize,
    sockets: usize,
    sessions: usize,
    /// By cause, since the node started.
    refusals: BTreeMap<String, u64>,
}

/// Leaves the `count` largest sessions, in order.
pub fn keep_largest(sessions: &mut Vec<LiveSession>, count: usize) {
    sessions.sort_unstable_by_key(|live| (Reverse(live.members + live.spectators), live.session));
    sessions.truncate(count);
}

impl App {
    pub(super) async fn overview(&self, wanted: &Wanted) -> Overview {
        let hub = &self.hub;
        let mut sessions = if wanted.sessions == 0 { Vec::new() } else { hub.live_sessions(&wanted.key).await };
        let total = sessions.len();
        keep_largest(&mut sessions, wanted.sessions);
        let health = NodeHealth {
            store_failing: hub.queue.is_failing(),
            store_backlog: hub.queue.backlog(),
            sockets: self.sockets.count(),
            sessions: hub.session_count(),
            refusals: hub.metrics.refusals(),
        };
        Overview { health, sessions, total }
    }
}
