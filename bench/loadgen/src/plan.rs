//! What to run, and for how long.

use crate::crowd::Script;
use crate::dialect::Dialect;
use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::{Map, Value};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

static STDIN_HAS_CLOSED: AtomicBool = AtomicBool::new(false);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Plan {
    pub port: u16,
    seconds: f64,
    warmup: f64,
    /// Stop before `seconds` have passed, when stdin closes.
    until_told: bool,
    /// Poll without sleeping. On loopback the sender pays for waking a sleeping receiver, which a server with remote
    /// clients never does.
    pub spin: bool,
    pub dialect: Dialect,

    pub game: String,
    pub mode: String,
    pub options: Map<String, Value>,
    pub sessions: usize,
    /// For each session: people beside its host, and built-in opponents.
    pub guests: usize,
    pub opponents: usize,
    /// All of them watch the first session.
    pub spectators: usize,
    /// Once its session is open, each player moves to the node on this port.
    pub via: Option<u16>,
    /// Ask for whole states in place of diffs.
    pub whole: bool,
    /// End the measurement with the first round.
    pub until_over: bool,
    /// Or once it has counted this many moves or ticks.
    pub until_units: Option<u64>,

    /// Each player keeps this many moves unanswered; or, for `ask`, there are this many connections.
    pub in_flight: usize,
    /// Each player moves this often.
    pub move_ms: Option<u64>,
    /// Each player steers a snake that should tick this often.
    pub tick_ms: Option<u64>,
    /// Each player also sends the pings and pulses that the page sends for a solo snake.
    pub like_the_page: bool,

    /// For `votes`, whose voters are the guests: the ports that they are spread over, and how many measurements to make.
    pub nodes: Vec<u16>,
    pub windows: Option<usize>,

    /// For `crowd`.
    pub script: Script,
}

impl Plan {
    pub fn parse(json: &str) -> Result<Plan> {
        let plan: Plan = serde_json::from_str(json)?;
        ensure!([plan.seconds, plan.warmup].iter().all(|time| (0.0..=3600.0).contains(time)), "at most an hour");
        if plan.until_told {
            std::thread::spawn(|| {
                _ = std::io::stdin().read_line(&mut String::new());
                STDIN_HAS_CLOSED.store(true, Relaxed);
            });
        }
        Ok(plan)
    }

    pub fn is_told_to_stop(&self) -> bool {
        STDIN_HAS_CLOSED.load(Relaxed)
    }

    pub fn window(&self) -> Duration {
        Duration::from_secs_f64(self.seconds)
    }

    pub fn warmup(&self) -> Duration {
        Duration::from_secs_f64(self.warmup)
    }

    /// Clients are numbered hosts first, then guests, then spectators.
    pub fn players(&self) -> usize {
        self.sessions * (1 + self.guests)
    }

    pub fn patience(&self) -> Duration {
        Duration::from_millis(u64::from(!self.spin))
    }
}
