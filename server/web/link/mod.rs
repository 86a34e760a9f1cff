//! Links: the sockets between nodes.
//!
//! A connection whose session is on another node stays where it is. Its node, the forwarder, opens a channel for it
//! on its one link to the owner. There a `ForwardedConnection` does all that the connection would do, so a session
//! cannot tell the two kinds apart.
//!
//! ```text
//!            on the forwarder                               on the owner
//! Connection → SessionHandle → Channel ══ link ══ ForwardedConnection → SessionHandle → session
//!     Outbox ←─────────────────── Link ══ link ══ Outbox ←──────────────────────────────────┘
//! ```
//!
//! What a whole gallery gets crosses the link once, and the forwarder's `Fanout` writes it to each connection.

mod batches;
mod channel;
mod fanout;
mod forwarded;
mod forwarder;
mod messages;
mod owner;

pub use channel::{Channel, overview_of};
pub use messages::{Answer, Introduction, Request};
pub use owner::accept;

use crate::config::CLOSING_PATIENCE;
use forwarder::Link;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::Arc;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

/// This node's links, in both directions.
#[derive(Default)]
pub struct Links {
    /// Those that this node opened, by the owner's address.
    to_owners: Mutex<HashMap<String, Arc<Link>>>,
    tasks: TaskTracker,
    stopping: CancellationToken,
}

impl Links {
    pub fn count(&self) -> usize {
        self.tasks.len()
    }

    /// Each sends what it holds first.
    pub async fn close_all(&self) {
        self.stopping.cancel();
        self.tasks.close();
        _ = tokio::time::timeout(CLOSING_PATIENCE, self.tasks.wait()).await;
    }
}
