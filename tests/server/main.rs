//! Everything that needs only Rust: one module per behaviour.

#[path = "../support/mod.rs"]
mod support;

mod play;
