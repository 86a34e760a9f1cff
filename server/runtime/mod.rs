//! Where sessions meet the clock, the sockets and the store: one tokio task each, found through the hub.

mod audience;
mod committer;
mod crowd;
mod directory;
mod hub;
mod inbox;
mod journal;
mod metrics;
mod peer;
mod record;
mod task;
#[cfg(test)]
mod tests;
mod thinkers;
mod upkeep;

pub use hub::{Found, Hub, unavailable};
pub use inbox::{Command, Entry, Exit, Inbox, Role};
pub use peer::{Farewell, Peer, Wire};
pub use upkeep::Upkeep;
