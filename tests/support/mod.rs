//! What the tests share: real servers on port 0, and clients for them.
#![allow(dead_code, unused_imports, reason = "each test binary uses its own part")]

mod client;
mod daily;
pub mod erasing;
pub mod load;
mod mirror;
pub mod operator;
pub mod programs;
pub mod recovery;
mod server;

pub use client::Client;
pub use mirror::Mirror;
pub use serde_json::{Value, json};
pub use server::{Address, Process, Reply, Server};

use std::time::Duration;

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(30);

/// Polls until `check` gives something.
pub async fn eventually<T>(what: &str, mut check: impl AsyncFnMut() -> Option<T>) -> T {
    let polling = async {
        loop {
            if let Some(found) = check().await {
                return found;
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(PATIENCE, polling).await.unwrap_or_else(|_| panic!("never happened: {what}"))
}

/// Asserts that `actual` has everything in `expected`. Objects may have more fields, and `"…"` matches anything.
#[track_caller]
pub fn assert_has(actual: &Value, expected: Value) {
    fn has(actual: &Value, expected: &Value) -> bool {
        match (actual, expected) {
            (_, Value::String(any)) if any == "…" => true,
            (Value::Object(actual), Value::Object(expected)) => {
                expected.iter().all(|(key, expected)| actual.get(key).is_some_and(|actual| has(actual, expected)))
            }
            (Value::Array(actual), Value::Array(expected)) => {
                actual.len() == expected.len() && actual.iter().zip(expected).all(|(a, e)| has(a, e))
            }
            _ => actual == expected,
        }
    }
    assert!(has(actual, &expected), "\n     got: {actual}\nexpected: {expected}");
}
