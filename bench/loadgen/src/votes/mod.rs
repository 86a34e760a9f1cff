//! A crowd that votes once in every beat, each voter at their own moment, and a host who takes no seat.
//!
//! A vote is sent only after the host has heard that its beat has begun, and a little before that beat is due to end. So
//! the beat's tallies must add up to the number sent.

mod beats;
mod window;

use crate::dialect::{Dialect, Event, Goal};
use crate::link::{Inbox, Incoming, Link, clock};
use crate::pilot::Dir;
use crate::plan::Plan;
use anyhow::{Context, Result, bail, ensure};
use beats::{Beats, beat_in, votes_counted};
use mio::{Events, Poll};
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::time::Duration;
use window::Window;

const HOST: usize = 0;
const ENTERING_AT_ONCE: usize = 64;
/// For everyone to enter, and then for each beat.
const PATIENCE: Duration = Duration::from_secs(60);
/// Votes are spread over all of a beat but its last moments. One that is held up until `CUTOFF` is left unsent.
const QUIET_END: Duration = Duration::from_millis(25);
const CUTOFF: Duration = Duration::from_millis(10);

#[derive(Default)]
struct Person {
    link: Option<Link>,
    port: u16,
    token: Option<String>,
    /// Colyseus does not say.
    team: Option<u64>,
    is_in: bool,
    /// `None` after coming back, until the next one.
    beats_heard: Option<u32>,
}

struct Crowd<'a> {
    plan: &'a Plan,
    poll: Poll,
    events: Events,
    inbox: Inbox,
    /// The host, and then the voters.
    people: Vec<Person>,
    /// Those who have yet to connect, and how many are on their way in.
    outside: VecDeque<usize>,
    entering: usize,
    session: Option<String>,
    beats: Option<Beats>,
    /// Whose turn it is to vote in this beat.
    next_voter: usize,
    window: Window,
}

pub fn measure(plan: &Plan) -> Result<()> {
    let mut crowd = Crowd::new(plan)?;
    crowd.outside.push_back(HOST);
    crowd.run_until("the host is in", |crowd| crowd.people[HOST].is_in)?;
    crowd.outside.extend(1..=plan.guests);
    crowd.run_until("the voters are in", |crowd| crowd.outside.is_empty() && crowd.entering == 0)?;
    let host = crowd.people[HOST].link.as_mut().context("the host has gone")?;
    plan.dialect.start(host);
    host.flush()?;
    crowd.run_until("the round runs", |crowd| crowd.beats.is_some())?;
    crowd.vote_for(plan.warmup())?;
    for _ in 0..plan.windows.unwrap_or(1) {
        crowd.window = Window::begin();
        crowd.vote_for(plan.window())?;
        crowd.window.end();
    }
    // The caller reads the servers' memory while everyone is still connected.
    std::thread::sleep(Duration::from_millis(200));
    Ok(())
}

fn beat_length(plan: &Plan) -> Result<Duration> {
    let beat_ms = plan.options.get("beat_ms").and_then(Value::as_u64).context("the options need beat_ms")?;
    Ok(Duration::from_millis(beat_ms))
}

impl<'a> Crowd<'a> {
    fn new(plan: &'a Plan) -> Result<Crowd<'a>> {
        let ports = if plan.nodes.is_empty() { &[plan.port] } else { &plan.nodes[..] };
        let mut people = vec![Person { port: plan.port, ..Person::default() }];
        for &port in ports.iter().cycle().take(plan.guests) {
            people.push(Person { port, beats_heard: Some(0), ..Person::default() });
        }
        Ok(Crowd {
            plan,
            poll: Poll::new()?,
            events: Events::with_capacity(256),
            inbox: Inbox::new(),
            people,
            outside: VecDeque::new(),
            entering: 0,
            session: None,
            beats: None,
            next_voter: 1,
            window: Window::default(),
        })
    }

    /// Returns just as a beat ends.
    fn vote_for(&mut self, time: Duration) -> Result<()> {
        let ended = |crowd: &Crowd| crowd.beats.as_ref().map_or(0, |beats| beats.ended);
        for _ in 0..time.div_duration_f64(beat_length(self.plan)?).ceil() as u32 {
            let before = ended(self);
            self.run_until("a beat ends", |crowd| ended(crowd) > before)?;
        }
        Ok(())
    }

    fn run_until(&mut self, what: &str, is_done: impl Fn(&Crowd) -> bool) -> Result<()> {
        let deadline = clock() + PATIENCE;
        while !is_done(self) {
            let began = clock();
            ensure!(began < deadline, "gave up waiting until {what}");
            self.connect()?;
            if self.vote()? {
                self.window.busy += clock() - began;
            }
            self.read()?;
        }
        Ok(())
    }

    fn connect(&mut self) -> Result<()> {
        while self.entering < ENTERING_AT_ONCE
            && let Some(index) = self.outside.pop_front()
        {
            let mut link = Link::connect(&self.poll, self.people[index].port, index)?;
            self.plan.dialect.open(&mut link, self.session.as_deref().map_or(Goal::Create(self.plan), Goal::Join));
            link.flush()?;
            self.people[index].link = Some(link);
            self.entering += 1;
        }
        Ok(())
    }

    /// Sends the votes that are due. Returns whether there were any.
    fn vote(&mut self) -> Result<bool> {
        let Some(beats) = &self.beats else { return Ok(false) };
        let beat_began = beats.end_of(beats.ended);
        let cutoff = beat_began + beats.length - CUTOFF;
        let share_due = clock().saturating_sub(beat_began).div_duration_f64(beats.length - QUIET_END).min(1.0);
        let due = self.next_voter..=(share_due * self.plan.guests as f64) as usize;
        for index in due.clone() {
            self.next_voter = index + 1;
            let voter = &mut self.people[index];
            let Some(link) = voter.link.as_mut().filter(|_| voter.is_in && clock() < cutoff) else {
                self.window.unsent += 1;
                continue;
            };
            self.plan.dialect.send_move(link, Dir::random());
            self.window.sent += 1;
            if let Err(error) = link.flush() {
                self.lose(index, error)?;
            }
        }
        Ok(!due.is_empty())
    }

    fn read(&mut self) -> Result<()> {
        self.poll.poll(&mut self.events, Some(self.plan.patience()))?;
        let began = clock();
        let ready: Vec<usize> = self.events.iter().map(|event| event.token().0).collect();
        for &index in &ready {
            let Some(mut link) = self.people[index].link.take() else { continue };
            if let Err(error) = link.receive(&mut self.inbox) {
                self.lose(index, error)?;
                continue;
            }
            let data = std::mem::take(&mut self.inbox.data);
            let mut rest = &data[..];
            while let Some((incoming, length)) = link.parse(rest)? {
                rest = &rest[length..];
                self.window.bytes += length;
                self.hear(index, &mut link, incoming)?;
            }
            link.partial.extend_from_slice(rest);
            self.inbox.data = data;
            link.flush()?;
            self.people[index].link = Some(link);
        }
        if !ready.is_empty() {
            self.window.busy += clock() - began;
        }
        Ok(())
    }

    /// A voter whose node has died goes to one of the others. The caller kills only the last.
    fn lose(&mut self, index: usize, error: anyhow::Error) -> Result<()> {
        let voter = &mut self.people[index];
        let Some((_, others)) = self.plan.nodes.split_last().filter(|(last, _)| **last == voter.port) else {
            return Err(error);
        };
        if others.is_empty() || !voter.is_in {
            return Err(error);
        }
        voter.link = None;
        voter.is_in = false;
        voter.beats_heard = None;
        voter.port = others[fastrand::usize(..others.len())];
        self.outside.push_back(index);
        self.window.first_loss.get_or_insert_with(clock);
        Ok(())
    }

    fn hear(&mut self, index: usize, link: &mut Link, incoming: Incoming) -> Result<()> {
        let message = if let Incoming::Message(message) = incoming { message } else { &[] };
        if let Some(beat) = beat_in(message) {
            return self.hear_beat(index, beat);
        }
        let Plan { dialect, game, mode, options, .. } = self.plan;
        let person = &mut self.people[index];
        match dialect.receive(link, incoming)? {
            Some(Event::Open) => dialect.say(link, &json!({"type": "hello", "token": person.token}).to_string()),
            Some(Event::Welcome { token }) => {
                person.token = Some(token.to_owned());
                let entry = match &self.session {
                    Some(session) => json!({"type": "join", "session": session}),
                    None => json!({"type": "create", "game": game, "mode": mode, "options": options, "play": false}),
                };
                dialect.say(link, &entry.to_string());
            }
            Some(Event::Reserved(session)) => self.session = Some(session),
            Some(Event::Snapshot { session, .. }) if !person.is_in => {
                if let Some(session) = session {
                    self.session = Some(session.to_owned());
                }
                self.enter(index, message)?;
            }
            Some(Event::Running) if index == HOST => {
                self.beats = Some(Beats::begin(self.inbox.at, beat_length(self.plan)?));
            }
            Some(Event::Diff { .. }) => {
                if let (Some(beats), Some(heard @ 1..)) = (&self.beats, person.beats_heard) {
                    self.window.delays.add(self.inbox.at.saturating_sub(beats.end_of(heard)));
                }
            }
            Some(Event::Over { .. }) => bail!("the round ended before the measurement did"),
            Some(Event::Error(code)) => bail!("the server answered {code}"),
            _ => {}
        }
        Ok(())
    }

    fn enter(&mut self, index: usize, snapshot: &[u8]) -> Result<()> {
        let team = match self.plan.dialect {
            Dialect::Json => serde_json::from_slice::<Value>(snapshot)?["team"].as_u64(),
            _ => None,
        };
        let person = &mut self.people[index];
        if person.team.is_some() {
            self.window.came_back += 1;
            self.window.changed_team += u64::from(person.team != team);
            self.window.last_return = clock();
        }
        person.team = team;
        person.is_in = true;
        self.entering -= 1;
        Ok(())
    }

    fn hear_beat(&mut self, index: usize, beat: &[u8]) -> Result<()> {
        let beats = self.beats.as_mut().context("a beat came before the round ran")?;
        if index == HOST {
            beats.end_one(self.inbox.at);
            self.window.counted += votes_counted(beat)?;
            self.window.unsent += (self.people.len() - self.next_voter) as u64;
            self.next_voter = 1;
        } else {
            let heard = &mut self.people[index].beats_heard;
            *heard = Some(heard.map_or_else(|| beats.ended_by(self.inbox.at), |before| before + 1));
        }
        Ok(())
    }
}
