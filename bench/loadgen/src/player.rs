//! One client: how it moves, and what it counts.

use crate::dialect::{Dialect, Event, Goal};
use crate::link::{Link, clock};
use crate::pilot::{Dir, Pilot};
use crate::plan::Plan;
use crate::tally::Tally;
use std::collections::VecDeque;
use std::time::Duration;

/// As in static/assets/net/connection.js. The page looks every 400 ms whether 4 s have passed.
pub const PAGE_PING: Duration = Duration::from_millis(4200);
const PAGE_PULSE: Duration = Duration::from_millis(600);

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
    ping_due: Duration,
    pulse_due: Duration,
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
            ping_due: Duration::ZERO,
            pulse_due: Duration::ZERO,
        }
    }

    pub fn hello(&mut self, plan: &Plan) {
        let token = self.token.as_ref().map_or_default(|token| format!(r#","token":"{token}""#));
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

    /// Sends a ping or a pulse if one is due. Returns when to call it again.
    pub fn keep_alive(&mut self, now: Duration) -> Duration {
        if now >= self.ping_due {
            let ping = format!(r#"{{"type":"ping","id":{},"pause_after_ms":1200}}"#, now.as_millis() % 1_000_000);
            Dialect::Json.say(&mut self.link, &ping);
            self.ping_due = now + PAGE_PING;
            self.pulse_due = now + PAGE_PULSE;
        } else if now >= self.pulse_due {
            Dialect::Json.say(&mut self.link, r#"{"type":"pulse"}"#);
            self.pulse_due = now + PAGE_PULSE;
        }
        self.ping_due.min(self.pulse_due)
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
                    self.pulse_due = clock() + PAGE_PULSE;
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
