//! One client: how it moves, and what it counts.

use crate::dialect::{Dialect, Event, Goal};
use crate::link::{Link, clock};
use crate::pilot::{Dir, Pilot};
use crate::plan::Plan;
use crate::tally::Tally;
use std::collections::VecDeque;
use std::time::Duration;

pub struct Player {
    pub link: Link,
    pub token: Option<String>,
    pub running: bool,
    /// Has asked for the next game, and will start it on its snapshot.
    pub eager: bool,
    pub seat: Option<u8>,
    /// When each unanswered move was sent.
    sent: VecDeque<Duration>,
    last_tick: Option<Duration>,
    pilot: Pilot,
}

impl Player {
    pub fn new(link: Link, token: Option<String>) -> Player {
        Player {
            link,
            token,
            running: false,
            eager: false,
            seat: None,
            sent: VecDeque::new(),
            last_tick: None,
            pilot: Pilot::START,
        }
    }

    pub fn hello(&mut self, plan: &Plan) {
        let token = self.token.as_ref().map(|token| format!(r#","token":"{token}""#)).unwrap_or_default();
        let diffs = if plan.whole { r#","diffs":false"# } else { "" };
        plan.dialect.say(&mut self.link, &format!(r#"{{"type":"hello","name":"Ada"{token}{diffs}}}"#));
    }

    pub fn begin_round(&mut self, plan: &Plan) {
        self.running = true;
        self.last_tick = None;
        self.pilot = Pilot::START;
        self.sent.clear();
        for _ in 0..plan.in_flight {
            self.make_move(plan);
        }
    }

    /// A host asks for the next game. `create` would open it on the forwarding node, or without the guests.
    pub fn play_again(&mut self, plan: &Plan) {
        self.eager = true;
        if plan.via.is_some() || plan.guests > 0 {
            Dialect::Json.say(&mut self.link, r#"{"type":"again"}"#);
        } else {
            plan.dialect.enter(&mut self.link, Goal::Create(plan));
        }
    }

    /// A snake in lockstep goes straight on, round a board that wraps.
    pub fn make_move(&mut self, plan: &Plan) {
        plan.dialect.send_move(&mut self.link, if plan.game == "snake" { Dir::Right } else { Dir::random() });
        self.sent.push_back(clock());
    }

    /// Takes in a message that arrived `at` some time in a running round.
    pub fn follow(&mut self, plan: &Plan, event: Event, at: Duration, tally: &mut Tally) {
        match (event, plan.tick_ms) {
            (Event::Diff { step, .. }, Some(tick_ms)) => {
                let gap = self.last_tick.replace(at).map(|last| at.saturating_sub(last));
                tally.count(gap.map(|gap| gap.abs_diff(Duration::from_millis(tick_ms))));
                // In an arena a crash costs only time.
                let wander = || (fastrand::u8(..3) == 0).then(Dir::random);
                if let Some(turn) = if plan.mode == "arena" { wander() } else { self.pilot.follow(step) } {
                    plan.dialect.send_move(&mut self.link, turn);
                }
            }
            (Event::Diff { seat: Some(seat), .. }, None) if Some(seat) != self.seat => {}
            (Event::Snapshot { .. }, _) if !plan.whole => {}
            (Event::Diff { .. } | Event::Blocked | Event::Snapshot { .. }, None) => {
                tally.count(self.sent.pop_front().map(|sent| at.saturating_sub(sent)));
                if plan.in_flight > 0 {
                    self.make_move(plan);
                }
            }
            _ => {}
        }
    }
}
