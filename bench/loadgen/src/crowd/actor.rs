//! One client of a crowd.

use super::script::{Script, improvise};
use super::seen::Seen;
use crate::link::{Inbox, Incoming, Link, TEXT, clock, request};
use crate::plan::Plan;
use anyhow::{Context, Result};
use mio::Poll;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::time::Duration;

/// About as long as the page waits before it connects again.
const COME_BACK_AFTER: Duration = Duration::from_millis(500);

pub struct Actor<'a> {
    script: &'a Script,
    port: u16,
    number: usize,
    visit: Option<Visit>,
    next_visit: Duration,
    token: Option<String>,
    pub session: Option<String>,
    pub seat: Option<u8>,
    /// When its first snapshot came, or its first refusal.
    pub entered_at: Option<Duration>,
}

/// One connection.
struct Visit {
    link: Link,
    began: Duration,
    answered: bool,
    inside: bool,
    /// When each habit is next due, once it is in a session.
    due: Vec<Duration>,
    /// When each unanswered one was sent.
    pings: VecDeque<Duration>,
    moves: VecDeque<Duration>,
    /// When the last move that changed the board was sent.
    last_move: Option<Duration>,
    last_steps: String,
}

#[derive(Deserialize)]
struct Fields<'a> {
    token: Option<&'a str>,
    session: Option<&'a str>,
    seat: Option<u8>,
    steps: Option<&'a str>,
    stored: Option<bool>,
    code: Option<&'a str>,
}

impl<'a> Actor<'a> {
    pub fn new(plan: &'a Plan, number: usize) -> Actor<'a> {
        Actor {
            script: &plan.script,
            port: plan.port,
            number,
            visit: None,
            next_visit: clock(),
            token: plan.script.token.clone(),
            session: None,
            seat: None,
            entered_at: None,
        }
    }

    pub fn has_entered(&self) -> bool {
        self.script.enter.is_empty() || self.entered_at.is_some()
    }

    pub fn is_inside(&self) -> bool {
        self.visit.as_ref().is_some_and(|visit| visit.inside)
    }

    /// Connects, hangs up or keeps its habits, as it is time to.
    pub fn act(&mut self, poll: &Poll, seen: &mut Seen) {
        let now = clock();
        let stay = self.script.visit_ms.map(Duration::from_millis);
        let outcome = match &mut self.visit {
            None if now >= self.next_visit => self.connect(poll),
            None => Ok(()),
            Some(visit) if stay.is_some_and(|stay| now > visit.began + stay) => {
                self.visit = None;
                self.session = None;
                self.token = self.script.token.clone();
                Ok(())
            }
            Some(visit) => visit.keep_habits(self.script, now),
        };
        if outcome.is_err() {
            self.cut_off(seen);
        }
    }

    pub fn read(&mut self, inbox: &mut Inbox, seen: &mut Seen) {
        if self.script.never_reads {
            return;
        }
        let Some(mut visit) = self.visit.take() else { return };
        match self.receive(&mut visit, inbox, seen) {
            Ok(()) => self.visit = Some(visit),
            Err(_) => self.cut_off(seen),
        }
    }

    fn cut_off(&mut self, seen: &mut Seen) {
        seen.cut_off += 1;
        self.visit = None;
        self.next_visit = clock() + COME_BACK_AFTER.mul_f64(0.5 + fastrand::f64());
    }

    fn connect(&mut self, poll: &Poll) -> Result<()> {
        let address = self.script.per_address.map_or(0, |each| self.number / each);
        let mut link = Link::connect_from(poll, self.port, self.number, self.script.group, address)?;
        match &self.script.get {
            Some(path) => {
                let bearer = self.token.as_ref().map(|token| format!("Authorization: Bearer {token}\r\n"));
                link.out.extend(request("GET", path, &bearer.unwrap_or_default()).bytes());
            }
            None => link.upgrade("/ws"),
        }
        link.flush()?;
        self.visit = Some(Visit::new(link));
        Ok(())
    }

    fn receive(&mut self, visit: &mut Visit, inbox: &mut Inbox, seen: &mut Seen) -> Result<()> {
        visit.link.receive(inbox)?;
        if !visit.answered
            && let Some(status) = inbox.data.get("HTTP/1.1 ".len().."HTTP/1.1 200".len())
        {
            visit.answered = true;
            seen.answer(str::from_utf8(status)?);
        }
        if self.script.get.is_some() {
            seen.bytes += inbox.data.len();
            return Ok(());
        }
        let mut rest = &inbox.data[..];
        while let Some((incoming, length)) = visit.link.parse(rest)? {
            rest = &rest[length..];
            seen.bytes += length;
            match incoming {
                Incoming::Upgraded => self.greet(visit),
                Incoming::Message(json) => self.react(visit, json, inbox.at, seen)?,
                Incoming::Response(_) | Incoming::Control => {}
            }
        }
        visit.link.partial.extend_from_slice(rest);
        visit.link.flush()
    }

    fn greet(&self, visit: &mut Visit) {
        let mut hello = Value::Object(self.script.hello.clone());
        hello["type"] = "hello".into();
        hello["token"] = json!(self.token);
        visit.send(&[hello]);
        match &self.session {
            Some(session) if self.seat.is_some() => visit.send(&[json!({"type": "join", "session": session})]),
            _ => visit.send(&self.script.enter),
        }
    }

    fn react(&mut self, visit: &mut Visit, json: &[u8], at: Duration, seen: &mut Seen) -> Result<()> {
        // Most of what a crowd receives is never parsed: the server puts the type first.
        let kind = json.split(|&byte| byte == b'"').nth(3).context("a message has a type")?;
        let fields = || serde_json::from_slice::<Fields>(json);
        match kind {
            b"welcome" => self.token = fields()?.token.map(String::from),
            b"snapshot" if !visit.inside => {
                let Fields { session, seat, .. } = fields()?;
                self.session = session.map(String::from);
                self.seat = seat;
                self.entered_at.get_or_insert(at);
                visit.enter(self.script, at);
            }
            b"pong" => seen.round_trips.add(at.saturating_sub(visit.pings.pop_front().unwrap_or(at))),
            b"diff" if self.script.follows_play => match fields()?.steps {
                Some(steps) => visit.count_turns(steps, self.seat, seen),
                None => visit.last_move = visit.moves.pop_front(),
            },
            b"blocked" => _ = visit.moves.pop_front(),
            b"over" => {
                seen.rounds += 1;
                seen.not_stored += u64::from(fields()?.stored == Some(false));
                if let Some(sent) = visit.last_move.take() {
                    seen.results.add(at.saturating_sub(sent));
                }
                visit.send(&self.script.again);
            }
            b"error" => {
                visit.moves.pop_front();
                self.entered_at.get_or_insert(at);
                seen.answer(fields()?.code.unwrap_or_default());
            }
            _ => {}
        }
        Ok(())
    }
}

impl Visit {
    fn new(link: Link) -> Visit {
        Visit {
            link,
            began: clock(),
            answered: false,
            inside: false,
            due: Vec::new(),
            pings: VecDeque::new(),
            moves: VecDeque::new(),
            last_move: None,
            last_steps: String::new(),
        }
    }

    fn send(&mut self, messages: &[Value]) {
        for message in messages {
            self.link.send(TEXT, &[improvise(message).as_bytes()]);
        }
    }

    fn enter(&mut self, script: &Script, now: Duration) {
        self.inside = true;
        for habit in &script.habits {
            self.due.push(now + Duration::from_millis(fastrand::u64(..habit.every_ms)));
        }
    }

    fn keep_habits(&mut self, script: &Script, now: Duration) -> Result<()> {
        for (index, habit) in script.habits.iter().enumerate() {
            if !self.inside || self.due[index] > now {
                continue;
            }
            self.due[index] += Duration::from_millis(habit.every_ms);
            self.send(&habit.send);
            for message in &habit.send {
                match message["type"].as_str() {
                    Some("ping") => self.pings.push_back(clock()),
                    Some("move") if script.follows_play => self.moves.push_back(clock()),
                    _ => {}
                }
            }
        }
        self.link.flush()
    }

    fn count_turns(&mut self, steps: &str, own_seat: Option<u8>, seen: &mut Seen) {
        for (seat, (before, now)) in self.last_steps.chars().zip(steps.chars()).enumerate() {
            if Some(seat as u8) != own_seat && before != '.' && now != '.' {
                seen.steps += 1;
                seen.turns += u64::from(before != now);
            }
        }
        self.last_steps = steps.into();
    }
}
