//! The messages on the socket. `docs/protocol.md` describes them for clients.

mod client;
mod server;

pub use client::*;
pub use server::*;

pub const VERSION: u32 = 1;
