//! Where sessions meet the clock, the sockets and the store: one tokio task each, found through the hub.

mod audience;
mod branches;
mod command;
mod committer;
mod daily;
mod directory;
mod erasure;
mod exclusions;
mod farewell;
mod feed;
mod galleries;
mod gallery;
mod health;
mod hub;
mod inbox;
mod loading;
mod matchmaker;
mod metrics;
mod naming;
mod news;
mod outbox;
mod prefetch;
mod pruning;
mod queue;
mod reader;
mod recipient;
mod record;
mod saver;
mod task;
#[cfg(test)]
mod tests;
mod thinkers;
mod transport;
mod turns;
mod upkeep;

pub use branches::{BranchId, BranchLink};
pub use command::{Command, Entry, Exit, Role};
pub use exclusions::Bearer;
pub use farewell::Farewell;
pub use gallery::Gallery;
pub use hub::{Found, Hub, unavailable};
pub use inbox::Inbox;
pub use outbox::{Alert, Outbox, Relay};
pub use reader::{Reader, Received};
pub use transport::Transport;
pub use upkeep::Upkeep;

use tracing::{Instrument, Span};

/// Spawns a task of which there are many. It pays for its span's memory only if the span is logged.
pub fn spawn_in(span: Span, task: impl Future<Output = ()> + Send + 'static) {
    if span.is_disabled() {
        tokio::spawn(task);
    } else {
        tokio::spawn(task.instrument(span));
    }
}
