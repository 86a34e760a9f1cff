//! A stored round told again, message by message, as a spectator received it.

use super::view::{self, ending, round_clocks, round_snapshot};
use crate::engine::log::Reader;
use crate::engine::{Change, Event, GameKind, Header, Millis, Phase, Round, Seat};
use crate::games;
use crate::ids::PlayerId;
use crate::json;
use crate::people::Person;
use crate::protocol::{Clocks, Progress, SeatView, ServerMessage, Snapshot, Status};
use anyhow::{Context, Result};
use foldhash::HashMap;
use itertools::Itertools;

pub struct Replay {
    round: Round,
    events: Reader,
    players: Vec<PlayerId>,
    private: bool,
    seq: u64,
    /// Anyone else who sits is shown with no name or id.
    shown: HashMap<PlayerId, Person>,
    /// Those whom the host has removed, during the round or since. They have no place and no result.
    removed: Vec<PlayerId>,
}

impl Replay {
    /// It reads all of the events once, and so finds a damaged log. It shows nobody until `show` is called.
    pub fn open(log: Vec<u8>) -> Result<Replay> {
        let (round, events) = games::reopen(log)?;
        let mut players = Vec::new();
        let mut private = round.is_private();
        let mut ahead = events.clone();
        while let Some((_, event)) = ahead.next_event()? {
            match event {
                Event::Seat(_, player) => players.push(player.id),
                Event::MadePrivate => private = true,
                _ => {}
            }
        }
        let players = players.into_iter().unique().collect();
        Ok(Replay { round, events, players, private, seq: 0, shown: HashMap::default(), removed: Vec::new() })
    }

    pub fn header(&self) -> &Header {
        &self.round.header
    }

    pub fn game(&self) -> &'static GameKind {
        self.round.kind
    }

    /// Whether the session was private for any part of the round.
    pub fn is_private(&self) -> bool {
        self.private
    }

    /// Everyone who takes a seat at any time.
    pub fn players(&self) -> Vec<PlayerId> {
        self.players.clone()
    }

    /// These players appear under the names that they have now.
    pub fn show(&mut self, people: Vec<Person>) {
        self.shown = people.into_iter().map(|person| (person.id(), person)).collect();
    }

    pub fn disqualify(&mut self, removed: Vec<PlayerId>) {
        self.removed = removed;
    }

    /// The messages for the log's next event, or `None` at its end.
    pub fn step(&mut self) -> Result<Option<Vec<String>>> {
        let Some((at, event)) = self.events.next_event()? else { return Ok(None) };
        let mut messages = Vec::new();
        if event == Event::Play && self.round.phase() == Phase::Waiting {
            messages.push(self.snapshot());
        }
        let fills_a_seat = match event {
            Event::Seat(seat, _) => self.round.seat(seat).is_none_or(|taken| taken.left),
            _ => false,
        };
        let change = self.apply(at, &event);
        // Nothing is told of the lobby.
        if self.round.phase() == Phase::Waiting {
            return Ok(Some(messages));
        }
        let needs_snapshot = fills_a_seat || matches!(change, Change::Diff { resync: true, .. });
        messages.extend(self.message_for(&event, change));
        if needs_snapshot {
            messages.push(self.snapshot());
        }
        if self.round.phase() == Phase::Over {
            let ending = &ending(&self.round, true);
            messages.push(ServerMessage::Over { seq: self.seq + 1, ending, clocks: Clocks::default() }.encode());
        }
        let ms = self.round.clock().to_string();
        for message in &mut messages {
            json::add_fields(message, &[("ms", &ms)]);
        }
        Ok(Some(messages))
    }

    /// The snapshot that a bot on whole states got in `seat`, in place of the diff with this number. At 0 it is the
    /// one from which play began. `None` if the round was shorter.
    pub fn moment(mut self, step: u64, seat: Option<Seat>) -> Result<Option<String>> {
        if !self.skip_to(step)? {
            return Ok(None);
        }
        let seat = seat.filter(|&seat| self.round.seat(seat).is_some_and(|taken| !taken.left));
        let snapshot = Snapshot { seat, ..round_snapshot(&self.round, step, self.status(), self.seats()) };
        Ok(Some(ServerMessage::Snapshot(&snapshot).encode()))
    }

    /// Says whether the round got that far.
    fn skip_to(&mut self, step: u64) -> Result<bool> {
        let mut steps = 0;
        while let Some((at, event)) = self.events.next_event()? {
            if step == 0 && event == Event::Play {
                return Ok(true);
            }
            if let Change::Diff { .. } = self.apply(at, &event) {
                steps += 1;
                if steps == step {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// For a solo round.
    pub fn progress(mut self) -> Result<Progress> {
        let mut scores = Vec::new();
        let mut last_score = None;
        while let Some((at, event)) = self.events.next_event()? {
            self.apply(at, &event);
            let score = self.round.seat(0).map(|taken| self.round.game().outcome(taken.seat).score);
            if let Some(score) = score
                && last_score != Some(score)
            {
                scores.push([self.round.solo_steps(), score]);
            }
            last_score = score;
        }
        let player = self.seats().pop().context("nobody played")?;
        Ok(Progress { player, steps: self.round.solo_steps(), scores })
    }

    fn apply(&mut self, at: Millis, event: &Event) -> Change {
        let change = self.round.apply(at, event);
        if matches!(event, Event::Seat(..) | Event::Vacate { .. }) {
            self.round.disqualify(&self.removed);
        }
        change
    }

    fn message_for(&mut self, event: &Event, change: Change) -> Option<String> {
        let seq = self.seq + 1;
        let message = match (change, event) {
            (Change::Diff { json, places, .. }, _) => ServerMessage::encode_diff(seq, &places, &json),
            (_, Event::Play | Event::Pause | Event::Restart) => {
                let clocks = round_clocks(&self.round, self.round.clock());
                ServerMessage::Status { seq, status: self.status(), clocks }.encode()
            }
            (_, Event::Seat(..) | Event::Vacate { .. }) => {
                ServerMessage::Players { seq, players: &self.seats(), places: &self.round.places() }.encode()
            }
            _ => return None,
        };
        self.seq = seq;
        Some(message)
    }

    fn snapshot(&self) -> String {
        ServerMessage::Snapshot(&round_snapshot(&self.round, self.seq, self.status(), self.seats())).encode()
    }

    /// A round that has ended looks as if it were running, until `over` is sent.
    fn status(&self) -> Status {
        match self.round.phase() {
            Phase::Waiting => Status::Waiting,
            Phase::Running | Phase::Over => Status::Running,
            Phase::Paused => Status::Paused,
        }
    }

    fn seats(&self) -> Vec<SeatView> {
        view::seats(&self.round, |id| self.shown.get(&id).map(Person::name))
    }
}
