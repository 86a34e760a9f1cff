//! What players and hosts may ask of a session, and when.

use super::{Effect, Session};
use crate::config::MAX_REMOVED;
use crate::engine::{Level, Millis, Phase, Setup};
use crate::error::{Error, ErrorCode};
use crate::ids::PlayerId;
use crate::protocol::{Again, ClientMessage, Status};
use itertools::Itertools;

#[derive(Debug, PartialEq)]
pub enum Answer {
    Done,
    /// The move changed nothing.
    Blocked,
}

impl Session {
    /// Carries out a message from player `from`, or from a spectator. An error means that nothing changed.
    pub fn command(&mut self, now: Millis, from: Option<PlayerId>, message: ClientMessage) -> Result<Answer, Error> {
        let not_seated = || ErrorCode::NotSeated.because("you have no seat in this round");
        let from = from.ok_or_else(|| ErrorCode::NotSeated.because("a spectator cannot affect play; send join"))?;
        match message {
            ClientMessage::Move(turn) => {
                let seat = self.round.sitter_of(from).filter(|sitter| !sitter.left).ok_or_else(not_seated)?.seat;
                return self.steer(now, seat, turn.dir, turn.tick);
            }
            ClientMessage::Sit(sit) => self.sit(now, from, sit.play)?,
            _ if self.party.matched => return Err(ErrorCode::NotHost.because("a matched session runs by itself")),
            _ if self.party.host != Some(from) => return Err(ErrorCode::NotHost.because("only the host can do that")),
            message => self.host_command(now, message)?,
        }
        Ok(Answer::Done)
    }

    fn host_command(&mut self, now: Millis, message: ClientMessage) -> Result<(), Error> {
        let solo = self.round.header.solo;
        match message {
            ClientMessage::Start(_) => {
                self.expect("start", &[Status::Waiting])?;
                if !self.has_enough_players() {
                    let (mode, seats) = (self.setup.mode.name, self.setup.mode.min_seats);
                    return Err(ErrorCode::TooFewPlayers.because(format!("{mode} needs at least {seats} seated")));
                }
                self.party.podium = false;
                if solo { self.play(now) } else { self.count_down(now) }
            }
            ClientMessage::Pause(_) => {
                self.expect("pause", &[Status::Running, Status::Countdown])?;
                self.pause(now, false);
            }
            ClientMessage::Resume(resume) => {
                self.expect("resume", &[Status::Paused])?;
                if solo && resume.countdown != Some(true) { self.play(now) } else { self.count_down(now) }
            }
            ClientMessage::End(_) if self.round.in_progress() => self.end(now),
            ClientMessage::End(_) => self.expect("end", &[Status::Running, Status::Paused])?,
            ClientMessage::Again(again) => self.again(now, *again)?,
            ClientMessage::AddOpponent(add) => self.add_opponent(add.level.unwrap_or(Level::Easy))?,
            ClientMessage::Remove(remove) => self.remove(remove.player)?,
            ClientMessage::Door(door) => {
                self.party.locked = door.locked.unwrap_or(self.party.locked);
                self.party.private = door.private.unwrap_or(self.party.private);
            }
            ClientMessage::Podium(_) => {
                self.expect("podium", &[Status::Waiting, Status::Over])?;
                self.party.podium = true;
            }
            _ => return Err(Error::bad_request("this message is not for a session")),
        }
        self.settle(now);
        Ok(())
    }

    fn expect(&self, command: &str, allowed: &[Status]) -> Result<(), Error> {
        if allowed.contains(&self.status()) {
            return Ok(());
        }
        let allowed = allowed.iter().map(|status| status.word()).join(" or ");
        Err(ErrorCode::WrongStatus
            .because(format!("{command} needs the status {allowed}, not {}", self.status().word())))
    }

    fn sit(&mut self, now: Millis, id: PlayerId, play: bool) -> Result<(), Error> {
        if self.party.member(id).is_some_and(|member| member.play != play) {
            if self.round.header.solo {
                return Err(Error::bad_request("a solo player cannot stand up; send leave"));
            }
            if play && self.party.people_playing() >= self.setup.mode.max_seats {
                return Err(ErrorCode::SessionFull.because("every seat is taken"));
            }
            self.party.member_mut(id).into_iter().for_each(|member| member.play = play);
            self.settle(now);
        }
        Ok(())
    }

    fn again(&mut self, now: Millis, again: Again) -> Result<(), Error> {
        let people = self.party.people().filter(|member| !member.away).count();
        let game = again.game.map_or(Ok(self.setup.game), |game| game.find())?;
        let mode = match &again.mode {
            Some(mode) => game.mode(mode)?,
            None if game.name == self.setup.game.name => self.setup.mode,
            None if self.round.header.solo => &game.modes[0],
            None => game.party_mode(),
        };
        let needed = if mode.is_solo() { people } else { self.party.people_playing() };
        if needed > mode.max_seats {
            let cause = format!("{} has seats for {}, and {needed} are here", mode.name, mode.max_seats);
            return Err(ErrorCode::TooManyPlayers.because(cause));
        }
        let same = (game.name, mode.name) == (self.setup.game.name, self.setup.mode.name);
        let options = again.options.or_else(|| same.then(|| self.setup.options.clone()));
        let setup = Setup::new(game, mode, &options.unwrap_or_default())?;
        self.end(now);
        if again.reset == Some(true) {
            (self.party.rounds, self.party.standings) = (0, Vec::new());
        }
        if self.storing {
            self.next_setup = Some(setup.into());
        } else {
            debug_assert!(matches!(self.round.phase(), Phase::Waiting | Phase::Over));
            self.next_round(now, setup);
        }
        Ok(())
    }

    fn remove(&mut self, id: PlayerId) -> Result<(), Error> {
        if self.party.host == Some(id) {
            return Err(Error::bad_request("the host cannot remove themselves; send leave"));
        }
        let person = match self.party.member(id) {
            Some(member) => member.is_person(),
            None if self.round.sitter_of(id).is_some() || self.party.standings.iter().any(|row| row.id == id) => true,
            None => return Err(ErrorCode::NotFound.because("player is not in this session")),
        };
        self.party.members.retain(|member| member.player.id != id);
        if person && !self.party.removed.contains(&id) {
            // The oldest ban gives way; a host who needs this many should lock the door.
            if self.party.removed.len() == MAX_REMOVED {
                self.party.removed.remove(0);
            }
            self.party.removed.push(id);
            self.effects.push_back(Effect::Evict(id));
        }
        Ok(())
    }
}
