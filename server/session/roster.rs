//! Who is in a session, who hosts it, and who may come in. It knows nothing of ticks, moves or the store.

use crate::config::{HOST_GRACE_MS, MAX_LEAVERS, MAX_MEMBERS, MAX_REMOVED, SEAT_GRACE_MS};
use crate::engine::{Millis, Player, Seat};
use crate::error::{Error, ErrorCode};
use crate::ids::PlayerId;
use crate::names::{self, Name};
use crate::people::Person;

pub struct Roster {
    /// Whoever opened the session, and hosts it whenever they are here. A matched session has no founder and no host.
    pub(super) founder: Option<PlayerId>,
    /// The founder, or a guest who stands in for them.
    pub(super) host: Option<PlayerId>,
    pub(super) door: Door,
    /// In order of arrival, with opponents, and with those who have left but may still be shown.
    pub(super) members: Vec<Member>,
    /// Those whom the host has removed, the earliest first.
    pub(super) removed: Vec<PlayerId>,
}

#[derive(Clone, Copy, Default)]
pub struct Door {
    /// The session is not listed.
    pub private: bool,
    /// No new player may join.
    pub locked: bool,
    /// Screens are asked not to show the code.
    pub hide_code: bool,
}

pub struct Member {
    pub player: Player,
    /// Knows the player's name. An opponent has none, because its name follows from its id.
    pub person: Option<Person>,
    /// Would rather play than stand by.
    pub plays: bool,
    /// The seat that they last held, and get again if it is free.
    pub last_seat: Option<Seat>,
    pub presence: Presence,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Here,
    /// Their connection has gone, and their seat is kept. The grace runs only while someone else is kept waiting.
    Dropped {
        grace_began: Option<Millis>,
    },
    /// Dropped for longer than the grace. They hold no seat, but a locked door still lets them in.
    Away,
    /// They are a newcomer again. They are remembered so that results can name them, and the host can remove them.
    Left,
}

impl Member {
    pub fn is_opponent(&self) -> bool {
        self.player.opponent.is_some()
    }

    pub fn is_connected(&self) -> bool {
        self.presence == Presence::Here
    }

    /// Here, or expected back at any moment.
    pub fn is_present(&self) -> bool {
        matches!(self.presence, Presence::Here | Presence::Dropped { .. })
    }

    pub fn wants_seat(&self) -> bool {
        self.plays && self.is_present()
    }

    pub fn name(&self) -> Name {
        self.person.as_ref().map_or_else(|| names::guest(self.player.id), Person::name)
    }
}

impl Roster {
    pub fn hosted_by(founder: PlayerId, private: bool) -> Roster {
        Roster { founder: Some(founder), door: Door { private, ..Door::default() }, ..Roster::matched() }
    }

    /// For a session that `match` opens, which runs by itself.
    pub fn matched() -> Roster {
        Roster { founder: None, host: None, door: Door::default(), members: Vec::new(), removed: Vec::new() }
    }

    pub fn is_matched(&self) -> bool {
        self.founder.is_none()
    }

    pub fn host(&self) -> Option<PlayerId> {
        self.host
    }

    pub fn is_anyone_here(&self) -> bool {
        self.people().any(Member::is_connected)
    }

    pub(super) fn member(&self, id: PlayerId) -> Option<&Member> {
        self.members.iter().find(|member| member.player.id == id)
    }

    pub(super) fn member_mut(&mut self, id: PlayerId) -> Option<&mut Member> {
        self.members.iter_mut().find(|member| member.player.id == id)
    }

    /// The members who have not left, other than opponents.
    pub(super) fn people(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| !member.is_opponent() && member.presence != Presence::Left)
    }

    pub(super) fn people_present(&self) -> usize {
        self.people().filter(|member| member.is_present()).count()
    }

    pub(super) fn people_playing(&self) -> usize {
        self.people().filter(|member| member.wants_seat()).count()
    }

    pub(super) fn seats_wanted(&self) -> usize {
        self.members.iter().filter(|member| member.wants_seat()).count()
    }

    pub(super) fn has_opponents(&self) -> bool {
        self.members.iter().any(Member::is_opponent)
    }

    /// Whether this player is in the session, even if they are away.
    pub(super) fn includes(&self, id: PlayerId) -> bool {
        self.member(id).is_some_and(|member| member.presence != Presence::Left)
    }

    pub(super) fn is_connected(&self, id: PlayerId) -> bool {
        self.member(id).is_some_and(Member::is_connected)
    }

    pub(super) fn wants_seat(&self, id: PlayerId) -> bool {
        self.member(id).is_some_and(Member::wants_seat)
    }

    pub(super) fn was_removed(&self, id: PlayerId) -> bool {
        self.removed.contains(&id)
    }

    pub(super) fn name(&self, id: PlayerId) -> Name {
        self.member(id).map_or_else(|| names::guest(id), Member::name)
    }

    /// How many more people can come in to play. Opponents do not count, because they give way.
    pub(super) fn room(&self, seats: usize) -> usize {
        seats.saturating_sub(self.people_playing()).min(MAX_MEMBERS.saturating_sub(self.people_present()))
    }

    /// Whether this player may join a session with so many seats. Nothing keeps the founder out.
    pub(super) fn admits(&self, id: PlayerId, seats: usize) -> Result<(), Error> {
        if self.includes(id) || self.founder == Some(id) {
            Ok(())
        } else if self.was_removed(id) {
            Err(ErrorCode::Removed.because("the host removed you from this session"))
        } else if self.door.locked {
            Err(ErrorCode::SessionLocked.because("the host has locked this session; you can still watch"))
        } else if self.room(seats) == 0 {
            let cause = format!("every seat is taken ({seats} in this mode); you can still watch");
            Err(ErrorCode::SessionFull.because(cause))
        } else {
            Ok(())
        }
    }

    /// Someone whom the roster `admits` arrives or comes back. Only a newcomer is asked whether they `play`.
    pub(super) fn join(&mut self, person: Person, bot: bool, plays: bool, seats: usize) {
        let id = person.id();
        let has_room = self.wants_seat(id) || self.people_playing() < seats;
        // A bot cannot shed its mark by coming back.
        let bot = bot || self.member(id).is_some_and(|member| member.player.bot);
        let player = Player { id, bot, opponent: None };
        if let Some(member) = self.member_mut(id).filter(|member| member.presence != Presence::Left) {
            member.player = player;
            member.person = Some(person);
            member.plays &= has_room;
            member.presence = Presence::Here;
            return;
        }
        if self.people().count() >= MAX_MEMBERS {
            self.give_up_on_the_away();
        }
        self.members.retain(|member| member.player.id != id);
        self.add(player, Some(person), plays && has_room);
    }

    pub(super) fn add(&mut self, player: Player, person: Option<Person>, plays: bool) {
        // Most sessions only ever have one member.
        self.members.reserve_exact(1);
        self.members.push(Member { player, person, plays, last_seat: None, presence: Presence::Here });
    }

    fn give_up_on_the_away(&mut self) {
        for member in &mut self.members {
            if member.presence == Presence::Away {
                member.presence = Presence::Left;
            }
        }
    }

    pub(super) fn disconnect(&mut self, id: PlayerId) {
        if let Some(member) = self.member_mut(id).filter(|member| member.is_connected()) {
            member.presence = Presence::Dropped { grace_began: None };
        }
    }

    pub(super) fn leave(&mut self, id: PlayerId) {
        if let Some(member) = self.member_mut(id) {
            member.presence = Presence::Left;
        }
    }

    /// Takes a player out, and keeps them out.
    pub(super) fn remove(&mut self, id: PlayerId) {
        self.members.retain(|member| member.player.id != id);
        // The oldest removal gives way. A host who needs this many should lock the door.
        if self.removed.len() == MAX_REMOVED {
            self.removed.remove(0);
        }
        self.removed.push(id);
    }

    /// Takes out the opponent who came last. False if there is none.
    pub(super) fn dismiss_an_opponent(&mut self) -> bool {
        let Some(last) = self.members.iter().rposition(Member::is_opponent) else { return false };
        self.members.remove(last);
        true
    }

    /// A solo round is for the one person who is present, and they play.
    pub(super) fn go_solo(&mut self) {
        self.members.retain(|member| !member.is_opponent());
        self.give_up_on_the_away();
        for member in &mut self.members {
            member.plays = true;
        }
    }

    /// Forgets those who have left, except the last few and any whom a screen still shows.
    pub(super) fn forget_leavers(&mut self, is_shown: impl Fn(PlayerId) -> bool) {
        let can_go = |member: &Member| member.presence == Presence::Left && !is_shown(member.player.id);
        let kept = if self.is_matched() { 0 } else { MAX_LEAVERS };
        while self.members.iter().filter(|member| can_go(member)).count() > kept
            && let Some(earliest) = self.members.iter().position(can_go)
        {
            self.members.remove(earliest);
        }
    }

    /// Takes the seat, and the role of host, from those who have been gone too long. Returns when to look again.
    pub(super) fn keep_time(&mut self, now: Millis) -> Option<Millis> {
        let someone_waits = self.is_anyone_here();
        let mut grace_ends = Vec::new();
        for member in &mut self.members {
            let Presence::Dropped { grace_began } = &mut member.presence else { continue };
            if !someone_waits {
                *grace_began = None;
                continue;
            }
            let began = *grace_began.get_or_insert(now);
            grace_ends.extend([began + HOST_GRACE_MS, began + SEAT_GRACE_MS]);
            if now >= began + SEAT_GRACE_MS {
                member.presence = Presence::Away;
            }
        }
        self.host = self.choose_host(now);
        grace_ends.into_iter().filter(|&at| at > now).min()
    }

    fn choose_host(&self, now: Millis) -> Option<PlayerId> {
        let founder = self.founder?;
        if self.is_connected(founder) {
            return Some(founder);
        }
        let keeps_role = |host: &&Member| match host.presence {
            Presence::Here | Presence::Dropped { grace_began: None } => true,
            Presence::Dropped { grace_began: Some(began) } => now < began + HOST_GRACE_MS,
            Presence::Away | Presence::Left => false,
        };
        let incumbent = self.host.and_then(|host| self.member(host)).filter(keeps_role);
        // The earliest arrival stands in, and a person before any bot.
        let stand_in = || self.people().filter(|member| member.is_connected()).min_by_key(|member| member.player.bot);
        incumbent.or_else(stand_in).map(|host| host.player.id)
    }

    pub(super) fn expect_host(&self, id: PlayerId) -> Result<(), Error> {
        if self.is_matched() {
            Err(ErrorCode::NotHost.because("a matched session runs by itself"))
        } else if self.host != Some(id) {
            Err(ErrorCode::NotHost.because("only the host can do that"))
        } else {
            Ok(())
        }
    }

    /// Refuses a stand-in anything that would take the party from its founder.
    pub(super) fn expect_founder(&self, deed: &str) -> Result<(), Error> {
        if self.host == self.founder {
            return Ok(());
        }
        Err(ErrorCode::NotHost.because(format!("you are standing in; only whoever opened this party can {deed}")))
    }
}
