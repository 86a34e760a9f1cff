//! A stored round told again, message by message, as a spectator received it.

use super::view::{ending, round_clocks, round_snapshot, seated, status};
use crate::engine::log::Reader;
use crate::engine::{Change, Event, Phase, Player, Round};
use crate::games;
use crate::protocol::{Clocks, ServerMessage, join_objects};

pub struct Replay {
    round: Round,
    events: Reader,
    seq: u64,
}

impl Replay {
    pub fn open(log: Vec<u8>) -> anyhow::Result<Replay> {
        let (round, events) = games::reopen(log)?;
        Ok(Replay { round, events, seq: 0 })
    }

    /// The messages for the log's next event, or `None` at its end. `censor` sees each player first.
    pub fn step(&mut self, censor: impl Fn(&mut Player)) -> anyhow::Result<Option<Vec<String>>> {
        let Some((at, mut event)) = self.events.next_event()? else { return Ok(None) };
        let mut messages = Vec::new();
        let mut reseated = false;
        match &mut event {
            Event::Play if self.round.phase() == Phase::Waiting => messages.push(self.snapshot()),
            Event::Seat(seat, player) => {
                censor(player);
                reseated = self.round.sitter(*seat).is_none_or(|sitter| sitter.left);
            }
            _ => {}
        }
        let change = self.round.apply(at, &event);
        let round = &self.round;
        let mut next_seq = || {
            self.seq += 1;
            self.seq
        };
        match (change, event) {
            _ if round.phase() == Phase::Waiting => return Ok(Some(messages)),
            (Change::Diff { json, resync }, _) => {
                messages.push(ServerMessage::encode_diff(next_seq(), &json));
                reseated = resync;
            }
            (_, Event::Play | Event::Pause) => {
                let (status, clocks) = (status(round.phase()), round_clocks(round, round.clock()));
                messages.push(ServerMessage::Status { seq: next_seq(), status, clocks }.encode());
            }
            (_, Event::Seat(..) | Event::Vacate { .. }) => {
                messages.push(ServerMessage::Players { seq: next_seq(), players: &seated(round) }.encode());
            }
            _ => {}
        }
        if reseated {
            messages.push(self.snapshot());
        }
        if round.phase() == Phase::Over {
            let ending = &ending(round, true);
            messages.push(ServerMessage::Over { seq: self.seq + 1, ending, clocks: Clocks::default() }.encode());
        }
        let time = format!(r#"{{"ms":{}}}"#, round.clock());
        Ok(Some(messages.into_iter().map(|message| join_objects(message, &time)).collect()))
    }

    fn snapshot(&self) -> String {
        ServerMessage::Snapshot(&round_snapshot(&self.round, self.seq)).encode()
    }

    pub fn round(&self) -> &Round {
        &self.round
    }
}
