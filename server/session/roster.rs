//! Who is in a session, and who may come in. It knows nothing of ticks, moves or the store.

use super::line::{InLine, Line};
use super::member::{Member, Presence};
use crate::config::{HOST_GRACE_MS, MAX_LEAVERS, MAX_MEMBERS, MAX_REMOVED, SEAT_GRACE_MS};
use crate::engine::{Millis, Mode, Player, Seat};
use crate::error::{Error, ErrorCode};
use crate::ids::PlayerId;
use crate::names::{self, Aliases, Name};
use crate::people::Person;
use std::sync::LazyLock;

#[derive(Default)]
pub struct Roster {
    /// Whoever opened the session, and hosts it whenever they are here. A matched session has no founder and no host.
    pub(super) founder: Option<PlayerId>,
    /// The founder, or a guest who stands in for them.
    pub(super) host: Option<PlayerId>,
    pub(super) door: Door,
    /// In order of arrival, with opponents and teams, and with those who have left but may still be shown.
    pub(super) members: Vec<Member>,
    /// Everyone else who has joined. Few sessions ever have one.
    line: Option<Box<Line>>,
    /// Those whose [`Group`] has changed since `take_regrouped`.
    regrouped: Vec<PlayerId>,
    /// Those whom the host has removed, the earliest first.
    pub(super) removed: Vec<PlayerId>,
    pub(super) aliases: Aliases,
}

/// How someone who has joined takes part.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Group {
    Member,
    /// They wait for a seat.
    Line,
    /// They vote for this seat's moves.
    Team(Seat),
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

impl Roster {
    pub fn hosted_by(founder: PlayerId, private: bool) -> Roster {
        Roster { founder: Some(founder), door: Door { private, ..Door::default() }, ..Roster::matched() }
    }

    /// For a session that `match` opens, which runs by itself.
    pub fn matched() -> Roster {
        Roster::default()
    }

    pub fn is_matched(&self) -> bool {
        self.founder.is_none()
    }

    pub fn host(&self) -> Option<PlayerId> {
        self.host
    }

    pub fn aliases(&self) -> &Aliases {
        &self.aliases
    }

    pub fn is_anyone_here(&self) -> bool {
        self.line().connected() > 0 || self.people().any(Member::is_connected)
    }

    /// Every member, even one who has left, and everyone in line.
    pub fn everyone(&self) -> Vec<PlayerId> {
        let members = self.members.iter().map(|member| member.player.id);
        members.chain(self.line().in_order().map(|(id, _)| id)).collect()
    }

    /// `None` for someone who is not in the session.
    pub fn group_of(&self, id: PlayerId) -> Option<Group> {
        match self.line().get(id) {
            Some(guest) => Some(guest.team.map_or(Group::Line, Group::Team)),
            None => self.includes(id).then_some(Group::Member),
        }
    }

    pub fn place_in_line(&self, id: PlayerId) -> Option<usize> {
        self.line().place_of(id)
    }

    pub(super) fn line(&self) -> &Line {
        static NO_LINE: LazyLock<Line> = LazyLock::new(Line::default);
        self.line.as_deref().unwrap_or_else(|| &NO_LINE)
    }

    pub(super) fn line_mut(&mut self) -> &mut Line {
        self.line.get_or_insert_default()
    }

    /// Nobody is left, even among those who have dropped.
    pub(super) fn is_deserted(&self) -> bool {
        self.people().next().is_none() && self.line().is_empty()
    }

    pub(super) fn member(&self, id: PlayerId) -> Option<&Member> {
        self.members.iter().find(|member| member.player.id == id)
    }

    pub(super) fn member_mut(&mut self, id: PlayerId) -> Option<&mut Member> {
        self.members.iter_mut().find(|member| member.player.id == id)
    }

    /// The members who have not left, other than opponents and teams.
    pub(super) fn people(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| member.player.is_person() && member.presence != Presence::Left)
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

    /// Whether this player is in the session, even if they are away or in line.
    pub(super) fn includes(&self, id: PlayerId) -> bool {
        self.line().includes(id) || self.member(id).is_some_and(|member| member.presence != Presence::Left)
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
        let in_line = || self.line().get(id)?.person.as_ref();
        let person = self.member(id).and_then(|member| member.person.as_ref()).or_else(in_line);
        match person {
            Some(person) if !self.aliases.covers(id) => person.name(),
            _ => names::generated(id),
        }
    }

    /// Opponents do not count, because they give way.
    pub(super) fn has_seat_for_person(&self, mode: &Mode) -> bool {
        self.people_playing() < mode.max_seats
    }

    pub(super) fn has_seat_for_opponent(&self, mode: &Mode) -> bool {
        self.seats_wanted() < mode.max_seats
    }

    /// How many more people can come in to play. Each needs a seat, and a place among the members.
    pub(super) fn room(&self, seats: usize) -> usize {
        seats.saturating_sub(self.people_playing()).min(MAX_MEMBERS.saturating_sub(self.people_present()))
    }

    /// A party has no head limit: whoever finds no seat waits in line.
    pub(super) fn has_line(&self, mode: &Mode) -> bool {
        !self.is_matched() && !mode.is_solo()
    }

    /// Whether this player may join. Nothing keeps the founder out.
    pub(super) fn admits(&self, id: PlayerId, mode: &Mode) -> Result<(), Error> {
        let seats = mode.max_seats;
        if self.includes(id) || self.founder == Some(id) {
            Ok(())
        } else if self.was_removed(id) {
            Err(ErrorCode::Removed.because("the host removed you from this session"))
        } else if self.door.locked {
            Err(ErrorCode::SessionLocked.because("the host has locked this session; you can still watch"))
        } else if !self.has_line(mode) && self.room(seats) == 0 {
            let cause = format!("every seat is taken ({seats} in this mode); you can still watch");
            Err(ErrorCode::SessionFull.because(cause))
        } else {
            Ok(())
        }
    }

    /// Someone whom the roster `admits` arrives or comes back. Only a newcomer is asked whether they `play`.
    pub(super) fn join(&mut self, person: Person, bot: bool, plays: bool, mode: &Mode) {
        let id = person.id();
        if self.must_wait(id, mode) {
            self.take_member(id);
            return self.line_mut().join(person, bot);
        }
        let keeps_turn = self.member(id).is_some_and(Member::is_entrant);
        let has_room = keeps_turn || self.has_seat_for_person(mode);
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
        self.add(player, Some(person), plays && has_room);
    }

    fn must_wait(&self, id: PlayerId, mode: &Mode) -> bool {
        if self.line().includes(id) {
            return true;
        }
        let has_a_place = self.founder == Some(id) || self.member(id).is_some_and(Member::is_present);
        !has_a_place && self.has_line(mode) && (mode.is_crowd() || self.room(mode.max_seats) == 0)
    }

    pub(super) fn add(&mut self, player: Player, person: Option<Person>, plays: bool) {
        if self.people().count() >= MAX_MEMBERS {
            self.give_up_on_the_away();
        }
        self.members.retain(|member| member.player.id != player.id);
        // Most sessions only ever have one member.
        self.members.reserve_exact(1);
        self.members.push(Member::arriving(player, person, plays));
    }

    fn give_up_on_the_away(&mut self) {
        for member in &mut self.members {
            if member.presence == Presence::Away {
                member.presence = Presence::Left;
            }
        }
    }

    pub(super) fn disconnect(&mut self, id: PlayerId) {
        if let Some(line) = &mut self.line {
            line.disconnect(id);
        }
        if let Some(member) = self.member_mut(id).filter(|member| member.is_connected()) {
            member.presence = Presence::Dropped { grace_began: None };
        }
    }

    /// `is_shown` says that a screen still needs their name.
    pub(super) fn leave(&mut self, id: PlayerId, is_shown: bool) {
        if let Some(guest) = self.take_from_line(id)
            && is_shown
        {
            self.add(Player { id, bot: guest.bot, opponent: None }, guest.person, false);
        }
        if let Some(member) = self.member_mut(id) {
            member.presence = Presence::Left;
        }
    }

    fn take_member(&mut self, id: PlayerId) -> Option<Member> {
        let index = self.members.iter().position(|member| member.player.id == id)?;
        Some(self.members.remove(index))
    }

    /// Takes a player out, and keeps them out.
    pub(super) fn remove(&mut self, id: PlayerId) {
        self.leave(id, false);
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

    /// Rearranges everyone for a new round, with so many `teams` if it is a crowd's. `have_played` were in the last one.
    pub(super) fn regroup(&mut self, mode: &Mode, teams: u8, have_played: &[PlayerId]) {
        self.members.retain(|member| member.player.id.team().is_none());
        for member in &mut self.members {
            member.rests = false;
        }
        if mode.is_solo() {
            return self.go_solo();
        }
        for id in self.who_gives_way(mode, have_played) {
            self.send_to_line(id);
        }
        for team in (0..teams).rev() {
            self.members
                .insert(0, Member { last_seat: Some(team), ..Member::arriving(Player::team(team), None, true) });
        }
        if teams > 0 || self.line.is_some() {
            let moved = self.line_mut().deal(teams);
            self.regrouped.extend(moved);
        }
    }

    /// The members who are to go to the line. The founder and the host never do.
    fn who_gives_way(&self, mode: &Mode, have_played: &[PlayerId]) -> Vec<PlayerId> {
        let people = self.people().map(|member| member.player.id);
        let guests = people.filter(|&id| self.is_guest(id));
        if mode.is_crowd() {
            return guests.collect();
        }
        let (played, fresh): (Vec<_>, Vec<_>) =
            guests.filter(|&id| self.wants_seat(id)).partition(|id| have_played.contains(id));
        let for_the_line = (self.people_playing() + self.line().connected()).saturating_sub(mode.max_seats);
        let for_a_smaller_mode = self.people_playing().saturating_sub(mode.max_seats);
        // Only those who have played give way to the line, the longest seated first. A smaller mode may need more.
        let count = for_the_line.min(played.len()).max(for_a_smaller_mode);
        played.into_iter().chain(fresh.into_iter().rev()).take(count).collect()
    }

    /// A solo round is for the one person who is present, and they play.
    fn go_solo(&mut self) {
        self.line = None;
        self.members.retain(|member| member.player.is_person());
        self.give_up_on_the_away();
        for member in &mut self.members {
            member.plays = true;
        }
    }

    pub(super) fn send_to_line(&mut self, id: PlayerId) {
        let Some(Member { player, person, presence, .. }) = self.take_member(id) else { return };
        match person {
            Some(person) if presence == Presence::Here => self.line_mut().join(person, player.bot),
            person => self.line_mut().add(id, person, player.bot, None),
        }
        self.regrouped.push(id);
    }

    pub(super) fn can_seat_from_line(&self, mode: &Mode) -> bool {
        self.line().waiting() > 0 && self.room(mode.max_seats) > 0
    }

    fn seat_from_line(&mut self, mode: &Mode) {
        if !self.can_seat_from_line(mode) {
            return;
        }
        let room = self.room(mode.max_seats);
        for (id, guest) in self.line_mut().take_first(room) {
            self.admit_from_line(id, guest);
        }
    }

    pub(super) fn take_from_line(&mut self, id: PlayerId) -> Option<InLine> {
        self.line.as_mut()?.remove(id)
    }

    pub(super) fn admit_from_line(&mut self, id: PlayerId, guest: InLine) {
        self.add(Player { id, bot: guest.bot, opponent: None }, guest.person, true);
        self.regrouped.push(id);
    }

    pub(super) fn take_regrouped(&mut self) -> Vec<(PlayerId, Group)> {
        let regrouped = std::mem::take(&mut self.regrouped);
        regrouped.into_iter().filter_map(|id| Some((id, self.group_of(id)?))).collect()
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

    /// Gives the seats, and the role of host, to those who should have them now. Returns when to look again.
    pub(super) fn update(&mut self, now: Millis, mode: &Mode) -> Option<Millis> {
        let next_look = self.run_grace(now);
        self.seat_from_line(mode);
        self.host = self.choose_host(now);
        next_look
    }

    /// Those who have been gone too long are now away. Returns when the next grace ends.
    fn run_grace(&mut self, now: Millis) -> Option<Millis> {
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
        grace_ends.into_iter().filter(|&at| at > now).min()
    }
}
