//! What clients and the server say to each other. `docs/protocol.md` describes it for clients.

mod client;
mod http;
mod series;
mod server;

pub use client::*;
pub use http::*;
pub use series::*;
pub use server::*;

pub const VERSION: u32 = 1;
