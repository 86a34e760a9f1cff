//! A crowd of clients who all follow one script, for the soak. Being refused or cut off is counted, and is no error.
//!
//! It prints a line of JSON once everyone has had an answer to entering, and another when it stops.

mod actor;
mod script;
mod seen;

pub use script::Script;

use crate::link::{Inbox, clock};
use crate::plan::Plan;
use actor::Actor;
use anyhow::Result;
use mio::{Events, Poll};
use seen::Seen;
use serde_json::json;
use std::collections::BTreeSet;
use std::time::Duration;

/// How often the actors are asked whether they have anything to send.
const BEAT: Duration = Duration::from_millis(4);

pub fn run(plan: &Plan) -> Result<()> {
    let mut poll = Poll::new()?;
    let mut events = Events::with_capacity(1024);
    let mut inbox = Inbox::new();
    let mut seen = Seen::default();
    let mut actors: Vec<_> = (0..plan.script.clients).map(|number| Actor::new(plan, number)).collect();
    let began = clock();
    let mut next_beat = began;
    let mut announced = false;
    while clock() < began + plan.window() && !plan.is_told_to_stop() {
        if clock() >= next_beat {
            next_beat = clock() + BEAT;
            for actor in &mut actors {
                actor.act(&poll, &mut seen);
            }
            if !announced && actors.iter().all(Actor::has_entered) {
                announced = true;
                announce(&actors, began);
            }
        }
        poll.poll(&mut events, Some(BEAT))?;
        for event in &events {
            actors[event.token().0].read(&mut inbox, &mut seen);
        }
    }
    if !announced {
        announce(&actors, began);
    }
    let inside = actors.iter().filter(|actor| actor.is_inside()).count();
    println!("{}", seen.figures(clock() - began, inside));
    Ok(())
}

fn announce(actors: &[Actor], began: Duration) {
    let sessions: BTreeSet<_> = actors.iter().filter_map(|actor| actor.session.as_ref()).collect();
    let seated = actors.iter().filter(|actor| actor.seat.is_some()).count();
    let last = actors.iter().filter_map(|actor| actor.entered_at).max().unwrap_or(began);
    println!(
        "{}",
        json!({"sessions": sessions, "seated": seated, "seconds": last.saturating_sub(began).as_secs_f64()})
    );
}
