//! Many clients on one thread: they connect, start their games, warm up, and play for one measurement.

use crate::dialect::{Dialect, Event, Goal};
use crate::link::{Inbox, Link, clock};
use crate::plan::Plan;
use crate::player::{PAGE_PING, Player};
use crate::tally::Tally;
use anyhow::{Result, bail, ensure};
use mio::{Events, Poll};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};
use std::ops::Range;
use std::time::Duration;

/// The time a snake takes along one side of its rectangle, so that turns are spread evenly too.
const MAX_START_SPREAD: Duration = Duration::from_millis(3200);
const SETUP_LIMIT: Duration = Duration::from_secs(60);
const MAX_CONNECTING: usize = 64;

pub fn measure(plan: &Plan) -> Result<()> {
    let mut run = Run::new(plan)?;
    run.gather()?;
    if let Some(port) = plan.via {
        run.connect(port, 0..plan.players(), MAX_CONNECTING)?;
    }
    run.start_games()?;
    run.pump_until(clock() + plan.warmup())?;
    run.tally = Tally::begin();
    run.pump_until(clock() + plan.window())?;
    run.tally.token = run.players[0].token.clone();
    run.tally.session = run.codes[0].clone();
    run.tally.end(plan.spectators);
    Ok(())
}

/// Measures everyone entering, then starts the game and prints an empty line. Once a line on stdin says that the
/// server has been restarted, it measures everyone coming back at once.
pub fn rejoin(plan: &Plan) -> Result<()> {
    let mut run = Run::new(plan)?;
    run.tally = Tally::begin();
    run.gather()?;
    run.tally.end(0);
    run.start_games()?;
    println!();
    std::io::stdin().read_line(&mut String::new())?;
    // The old sockets' closing is no news.
    run.poll = Poll::new()?;
    run.tally = Tally::begin();
    run.connect(plan.port, 0..run.players.len(), usize::MAX)?;
    run.tally.end(0);
    Ok(())
}

struct Run<'a> {
    plan: &'a Plan,
    poll: Poll,
    players: Vec<Player>,
    /// Each host's session.
    codes: Vec<Option<String>>,
    /// Those who have yet to get their first snapshot.
    entering: HashSet<usize>,
    /// When each player next sends something by the clock: a paced move, or the page's ping or pulse.
    timers: BinaryHeap<Reverse<(Duration, usize)>>,
    tally: Tally,
    buffers: Option<(Events, Inbox)>,
}

fn goal<'a>(plan: &'a Plan, codes: &'a [Option<String>], index: usize) -> Goal<'a> {
    let watching = index >= plan.players();
    match &codes[if watching { 0 } else { index % plan.sessions }] {
        Some(code) if watching => Goal::Watch(code),
        Some(code) => Goal::Join(code),
        None => Goal::Create(plan),
    }
}

impl<'a> Run<'a> {
    fn new(plan: &'a Plan) -> Result<Run<'a>> {
        Ok(Run {
            plan,
            poll: Poll::new()?,
            players: Vec::new(),
            codes: vec![None; plan.sessions],
            entering: HashSet::new(),
            timers: BinaryHeap::new(),
            tally: Tally::default(),
            buffers: Some((Events::with_capacity(256), Inbox::new())),
        })
    }

    fn gather(&mut self) -> Result<()> {
        let plan = self.plan;
        self.connect(plan.port, 0..plan.sessions, MAX_CONNECTING)?;
        self.connect(plan.port, plan.sessions..plan.players() + plan.spectators, MAX_CONNECTING)
    }

    /// Returns when each of these clients has its snapshot.
    fn connect(&mut self, port: u16, mut clients: Range<usize>, at_once: usize) -> Result<()> {
        let deadline = clock() + SETUP_LIMIT;
        while !(clients.is_empty() && self.entering.is_empty()) {
            ensure!(clock() < deadline, "{} clients did not get in", clients.len() + self.entering.len());
            for index in clients.by_ref().take(at_once - self.entering.len()) {
                self.dial(port, index)?;
            }
            self.pump()?;
        }
        Ok(())
    }

    fn dial(&mut self, port: u16, index: usize) -> Result<()> {
        let mut link = Link::connect(&self.poll, port, index)?;
        self.plan.dialect.open(&mut link, goal(self.plan, &self.codes, index));
        link.flush()?;
        match self.players.get_mut(index) {
            Some(player) => *player = Player::new(link, player.token.take()),
            None => self.players.push(Player::new(link, None)),
        }
        self.entering.insert(index);
        Ok(())
    }

    /// Returns when every game is running.
    fn start_games(&mut self) -> Result<()> {
        let plan = self.plan;
        let began = clock();
        let spread = plan.tick_ms.map_or(0, |tick_ms| tick_ms.max(plan.sessions as u64));
        // Each opponent brings everyone a snapshot, and all at once those are more than one thread can read.
        let spread = Duration::from_millis(spread.max((plan.sessions * plan.opponents) as u64)).min(MAX_START_SPREAD);
        let mut schedule: Vec<_> = (0..plan.sessions).map(|host| (spread.mul_f64(fastrand::f64()), host)).collect();
        schedule.sort();
        for (delay, host) in schedule {
            self.pump_until(began + delay)?;
            let link = &mut self.players[host].link;
            for level in ["easy", "strong"].iter().cycle().take(plan.opponents) {
                plan.dialect.say(link, &format!(r#"{{"type":"add_opponent","level":"{level}"}}"#));
            }
            plan.dialect.start(link);
            link.flush()?;
        }
        for index in 0..plan.players() {
            while !self.players[index].running {
                ensure!(clock() < began + SETUP_LIMIT, "a game did not start: {:?}", self.tally.errors);
                self.pump()?;
            }
        }
        if let Some(spread) = plan.move_ms.map(Duration::from_millis).or(plan.like_the_page.then_some(PAGE_PING)) {
            let first = |index| Reverse((clock() + spread.mul_f64(fastrand::f64()), index));
            self.timers.extend((0..plan.players()).map(first));
        }
        Ok(())
    }

    fn pump_until(&mut self, deadline: Duration) -> Result<()> {
        while clock() < deadline && !self.plan.is_told_to_stop() && !self.has_played_enough() {
            self.pump()?;
        }
        Ok(())
    }

    fn has_played_enough(&self) -> bool {
        (self.plan.until_over && self.tally.rounds > 0)
            || self.plan.until_units.is_some_and(|units| self.tally.units >= units)
    }

    fn pump(&mut self) -> Result<()> {
        let (mut events, mut inbox) = self.buffers.take().expect("pump is not re-entered");
        self.poll.poll(&mut events, Some(self.plan.patience()))?;
        let began = clock();
        for event in &events {
            self.serve(event.token().0, &mut inbox)?;
        }
        if !events.is_empty() {
            self.tally.busy += clock() - began;
        }
        self.buffers = Some((events, inbox));
        while let Some(&Reverse((due, index))) = self.timers.peek()
            && due <= began
        {
            self.timers.pop();
            let player = &mut self.players[index];
            let next = match self.plan.move_ms {
                Some(period) => {
                    player.make_move(self.plan);
                    due + Duration::from_millis(period)
                }
                None => player.keep_alive(began),
            };
            player.link.flush()?;
            self.timers.push(Reverse((next, index)));
        }
        Ok(())
    }

    fn serve(&mut self, index: usize, inbox: &mut Inbox) -> Result<()> {
        self.players[index].link.receive(inbox)?;
        let mut rest = &inbox.data[..];
        while let Some((incoming, length)) = self.players[index].link.parse(rest)? {
            rest = &rest[length..];
            self.tally.bytes += length;
            match self.plan.dialect.receive(&mut self.players[index].link, incoming)? {
                // In Colyseus a new game is a new room, and so a new connection.
                Some(Event::Over { .. }) if self.plan.dialect == Dialect::Colyseus && self.plan.spectators == 0 => {
                    self.players[index].link.close()?;
                    self.codes[index] = None;
                    self.tally.rounds += 1;
                    self.dial(self.plan.port, index)?;
                    self.players[index].eager = true;
                    return Ok(());
                }
                Some(event) => self.react(index, event, inbox.at)?,
                None => {}
            }
        }
        let link = &mut self.players[index].link;
        link.partial.extend_from_slice(rest);
        link.flush()
    }

    fn react(&mut self, index: usize, event: Event, at: Duration) -> Result<()> {
        let plan = self.plan;
        let player = &mut self.players[index];
        let tally = &mut self.tally;
        let hosting = index < plan.sessions;
        let watching = index >= plan.players();
        if let Event::Diff { id, .. } = &event
            && plan.spectators > 0
        {
            tally.deliver(*id, at);
        }
        match event {
            Event::Open => player.hello(plan),
            Event::Welcome { token } => {
                player.token = Some(token.into());
                plan.dialect.enter(&mut player.link, goal(plan, &self.codes, index));
            }
            Event::Reserved(session) if hosting => self.codes[index] = Some(session),
            Event::Snapshot { session, seat } if !player.running => {
                player.seat = seat;
                if self.entering.remove(&index) && hosting && session.is_some() {
                    self.codes[index] = session.map(String::from);
                }
                if std::mem::take(&mut player.eager) {
                    plan.dialect.start(&mut player.link);
                }
            }
            Event::Error(code) if self.entering.contains(&index) => bail!("a client was refused: {code}"),
            Event::Error(code) => *tally.errors.entry(code.into()).or_default() += 1,
            Event::Over { .. } if watching => bail!("the watched round ended"),
            Event::Diff { .. } if watching => tally.count(None),
            _ if watching => {}
            Event::Running => player.begin_round(plan),
            Event::Over { replay } => {
                player.running = false;
                if hosting {
                    tally.rounds += 1;
                    tally.replay = replay.map(String::from);
                    player.play_again(plan);
                }
            }
            event if player.running => player.follow(plan, event, at, tally),
            _ => {}
        }
        Ok(())
    }
}
