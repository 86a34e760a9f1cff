//! A stored round told again, message by message, as a spectator received it.

use super::view::{self, ending, round_clocks, round_snapshot};
use crate::engine::log::Reader;
use crate::engine::{Change, Event, Header, Phase, Round};
use crate::games;
use crate::ids::PlayerId;
use crate::people::Person;
use crate::protocol::{Clocks, SeatView, ServerMessage, Status, join_objects};
use anyhow::Result;
use foldhash::HashMap;
use itertools::Itertools;

pub struct Replay {
    round: Round,
    events: Reader,
    seq: u64,
    /// Anyone else who sits is shown with no name or id.
    shown: HashMap<PlayerId, Person>,
    /// Those whom the host has removed, during the round or since. They have no place and no result.
    removed: Vec<PlayerId>,
}

impl Replay {
    /// It shows nobody until `show` is called.
    pub fn open(log: Vec<u8>) -> Result<Replay> {
        let (round, events) = games::reopen(log)?;
        Ok(Replay { round, events, seq: 0, shown: HashMap::default(), removed: Vec::new() })
    }

    pub fn header(&self) -> &Header {
        &self.round.header
    }

    /// Everyone who takes a seat in the rest of the round. This reads all of its events, so it finds a damaged log.
    pub fn players(&self) -> Result<Vec<PlayerId>> {
        let mut events = self.events.clone();
        let mut players = Vec::new();
        while let Some((_, event)) = events.next_event()? {
            if let Event::Seat(_, player) = event {
                players.push(player.id);
            }
        }
        Ok(players.into_iter().unique().collect())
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
        let change = self.round.apply(at, &event);
        if matches!(event, Event::Seat(..) | Event::Vacate { .. }) {
            self.round.disqualify(&self.removed);
        }
        // Nothing is told of the lobby.
        if self.round.phase() == Phase::Waiting {
            return Ok(Some(messages));
        }
        messages.extend(self.message_for(&event, &change));
        if fills_a_seat || matches!(change, Change::Diff { resync: true, .. }) {
            messages.push(self.snapshot());
        }
        if self.round.phase() == Phase::Over {
            let ending = &ending(&self.round, true);
            messages.push(ServerMessage::Over { seq: self.seq + 1, ending, clocks: Clocks::default() }.encode());
        }
        let time = format!(r#"{{"ms":{}}}"#, self.round.clock());
        Ok(Some(messages.into_iter().map(|message| join_objects(message, &time)).collect()))
    }

    fn message_for(&mut self, event: &Event, change: &Change) -> Option<String> {
        let seq = self.seq + 1;
        let message = match (change, event) {
            (Change::Diff { json, places, .. }, _) => ServerMessage::encode_diff(seq, places, json),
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
