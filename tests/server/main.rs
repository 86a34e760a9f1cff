//! Everything that needs only Rust: one module per behaviour.

#[path = "../support/mod.rs"]
mod support;

mod accounts;
mod admin;
mod crowd;
mod daily;
mod fair;
mod frames;
mod golden;
mod hosting;
mod identity;
mod lifecycle;
mod limits;
mod lockstep;
mod logs;
mod names;
mod page;
mod party;
mod play;
mod previews;
mod reference;
mod refusals;
mod replays;
mod resume;
mod rig;
mod scores;
mod series;
mod simulation;
mod storing;
mod twenty48;
