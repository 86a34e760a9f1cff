//! Where sessions meet the clock, the sockets and the store: one tokio task each, found through the hub.

mod audience;
mod committer;
mod directory;
mod farewell;
mod gallery;
mod hub;
mod inbox;
mod metrics;
mod outbox;
mod queue;
mod record;
mod task;
#[cfg(test)]
mod tests;
mod thinkers;
mod upkeep;

pub use farewell::Farewell;
pub use hub::{Found, Hub, unavailable};
pub use inbox::{Command, Entry, Exit, Inbox, Role};
pub use outbox::{Outbox, Transport};
pub use upkeep::Upkeep;
