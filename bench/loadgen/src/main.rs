//! Drives one load against a server on 127.0.0.1. It is run by `bench/run`, which gives it a plan in JSON.
//!
//! It prints an empty line when a measurement begins and a line of JSON when it ends, so that the caller can read the
//! servers' CPU clocks at both moments. Every phase has a deadline, so a run always stops by itself.

mod ask;
mod crowd;
mod dialect;
mod link;
mod pilot;
mod plan;
mod play;
mod player;
mod rogues;
mod tally;
mod votes;

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, load, plan] = &arguments[..] else { bail!("usage: loadgen <play|rejoin|ask|rogues|crowd|votes> PLAN") };
    let plan = plan::Plan::parse(plan)?;
    match load.as_str() {
        "play" => play::measure(&plan),
        "rejoin" => play::rejoin(&plan),
        "ask" => ask::measure(&plan),
        "rogues" => rogues::measure(&plan),
        "crowd" => crowd::run(&plan),
        "votes" => votes::measure(&plan),
        other => bail!("unknown load {other}"),
    }
}
