//! Coming and going. Each change edits the party, and `settle` then makes the seats and the host agree with it.

use super::Session;
use super::party::{Member, Presence};
use super::view::digest;
use crate::config::{
    GALLERY_ROSTER_MS, HOST_GRACE_MS, MATCH_LOBBY_MS, MATCH_RESULTS_MS, MAX_MEMBERS, SEAT_GRACE_MS, SMALL_AUDIENCE,
};
use crate::engine::{Event, Millis, Phase, Player, Round, Seat};
use crate::error::{Error, ErrorCode};
use crate::ids::PlayerId;
use crate::people::Person;

impl Session {
    /// Whether `join` would succeed.
    pub fn admits(&self, id: PlayerId) -> Result<(), Error> {
        let party = &self.party;
        if party.member(id).is_some() {
            Ok(())
        } else if party.removed.contains(&id) {
            Err(ErrorCode::Removed.because("the host removed you from this session"))
        } else if party.locked && party.founder != Some(id) {
            Err(ErrorCode::SessionLocked.because("the host has locked this session; you can still watch"))
        } else if self.is_full() {
            let seats = self.setup.mode.max_seats;
            Err(ErrorCode::SessionFull
                .because(format!("every seat is taken ({seats} in this mode); you can still watch")))
        } else {
            Ok(())
        }
    }

    /// Built-in opponents do not count: they give way.
    pub(super) fn is_full(&self) -> bool {
        let present = self.party.people().filter(|member| !member.away).count();
        self.party.people_playing() >= self.setup.mode.max_seats || present >= MAX_MEMBERS
    }

    /// A player whom the session `admits` arrives or comes back. `play` matters only on arrival.
    pub fn join(&mut self, now: Millis, player: Player, person: Person, play: bool) {
        self.meet(vec![person]);
        // A solo player's old socket may still look open; their new one needs a countdown all the same.
        if self.round.header.solo {
            self.interrupt(now);
        }
        let founding = self.party.members.is_empty();
        match self.party.member_mut(player.id) {
            Some(member) => {
                // A bot cannot shed its mark by reconnecting.
                member.player = Player { bot: player.bot || member.player.bot, ..player };
                (member.presence, member.away) = (Presence::Here, false);
            }
            None => {
                if self.party.people().count() >= MAX_MEMBERS {
                    self.party.members.retain(|member| !member.away);
                }
                self.party.members.reserve_exact(1);
                self.party.members.push(Member::new(player, play));
            }
        }
        // The first arrival has nobody to tell, so their snapshot has `seq` 0.
        if founding {
            self.begin_afresh(now)
        } else {
            self.settle(now)
        }
        if self.party.interrupted && self.round.phase() == Phase::Paused && self.timers.countdown.is_none() {
            self.count_down(now);
        }
    }

    /// The player's connection has gone. Dropping is not leaving.
    pub fn disconnect(&mut self, now: Millis, id: PlayerId) {
        if let Some(member) = self.party.member_mut(id) {
            member.presence = Presence::DroppedAt(now);
            if !self.party.anyone_here() {
                self.interrupt(now);
            }
            self.settle(now);
        }
    }

    pub fn leave(&mut self, now: Millis, id: PlayerId) {
        self.party.members.retain(|member| member.player.id != id);
        if self.party.people().next().is_none() {
            return self.close(now);
        }
        if !self.party.anyone_here() {
            self.interrupt(now);
        }
        self.settle(now);
    }

    /// Everyone leaves. A round in progress ends, and counts.
    pub fn close(&mut self, now: Millis) {
        self.party.members.clear();
        (self.party.closed, self.changed) = (true, true);
        self.end(now);
    }

    pub fn rename(&mut self, now: Millis, person: Person) {
        if self.party.member(person.id()).is_some() {
            self.meet(vec![person]);
            self.settle(now);
        }
    }

    pub(super) fn settle(&mut self, now: Millis) {
        if self.storing {
            return;
        }
        self.reseated |= self.arrange(now);
        if self.spectators > SMALL_AUDIENCE {
            self.timers.roster.get_or_insert(now + GALLERY_ROSTER_MS);
        } else {
            self.tell_changes(now);
        }
    }

    /// Settles without telling, for when everyone is about to get a snapshot.
    pub(super) fn begin_afresh(&mut self, now: Millis) {
        self.arrange(now);
        (self.told, self.reseated) = ((digest(&self.players()), digest(&self.party_view())), false);
    }

    /// Returns whether the game's state changed.
    pub(super) fn arrange(&mut self, now: Millis) -> bool {
        self.changed = true;
        self.run_out_grace(now);
        self.choose_host(now);
        self.balance_opponents();
        self.party.rank();
        if self.party.matched {
            let wait = match self.round.phase() {
                Phase::Waiting if self.timers.countdown.is_none() => Some(MATCH_LOBBY_MS),
                Phase::Over => Some(MATCH_RESULTS_MS),
                _ => None,
            };
            let wait = wait.filter(|_| self.party.anyone_here());
            self.timers.next = wait.map(|wait| self.timers.next.unwrap_or(now + wait));
        }
        match self.round.phase() {
            Phase::Over => false,
            Phase::Waiting => self.clear_lobby() | self.fill_seats(now),
            Phase::Running | Phase::Paused => {
                // Newcomers first, or the round could end for want of players.
                let reseated = self.fill_seats(now);
                self.vacate_seats(now);
                let reseated = reseated | self.fill_seats(now);
                self.carry_on(now);
                reseated
            }
        }
    }

    /// Grace runs only while someone is here to be kept waiting.
    fn run_out_grace(&mut self, now: Millis) {
        let waited_for = self.party.anyone_here();
        self.timers.grace = None;
        for member in self.party.members.iter_mut().filter(|member| !member.is_connected() && !member.away) {
            let since = if let Presence::DroppedAt(at) = member.presence { at } else { now };
            member.presence = if waited_for { Presence::DroppedAt(since) } else { Presence::Dropped };
            if waited_for {
                member.away = now >= since + SEAT_GRACE_MS;
                let ends = [since + HOST_GRACE_MS, since + SEAT_GRACE_MS].into_iter().filter(|&at| at > now);
                self.timers.grace = ends.chain(self.timers.grace).min();
            }
        }
    }

    fn choose_host(&mut self, now: Millis) {
        let party = &self.party;
        let member = |id: Option<PlayerId>| party.member(id?);
        let founder = member(party.founder).filter(|founder| founder.is_connected());
        let incumbent = member(party.host).filter(|host| match host.presence {
            Presence::DroppedAt(at) => now < at + HOST_GRACE_MS,
            _ => true,
        });
        let heir = || party.people().filter(|member| member.is_connected()).min_by_key(|member| member.player.bot);
        let host = founder.or(incumbent).or_else(heir).filter(|_| !party.matched);
        self.party.host = host.map(|host| host.player.id);
    }

    fn has_gone(&self, id: PlayerId) -> bool {
        !self.party.member(id).is_some_and(Member::wants_seat)
    }

    /// Before the start nothing is worth keeping, so a round that someone has left is
    /// opened afresh. That also keeps a lobby's log short.
    fn clear_lobby(&mut self) -> bool {
        let current =
            |player: &Player| self.party.member(player.id).is_some_and(|m| m.wants_seat() && m.player == *player);
        let stale = !self.round.sitters().iter().all(|sitter| current(&sitter.player));
        if stale {
            self.round = Round::open(self.round.kind, self.round.header.clone()).expect("it opened before");
        }
        stale
    }

    fn vacate_seats(&mut self, now: Millis) {
        let gone = self.round.sitters().iter().filter(|sitter| self.has_gone(sitter.player.id)).filter_map(|sitter| {
            let forfeit = sitter.player.opponent.is_some() || self.party.removed.contains(&sitter.player.id);
            (!sitter.left || forfeit != sitter.forfeit).then_some(Event::Vacate { seat: sitter.seat, forfeit })
        });
        for event in gone.collect::<Vec<_>>() {
            self.record(now, &event);
        }
    }

    /// Seats those who may play now. Returns whether anyone sat down.
    fn fill_seats(&mut self, now: Millis) -> bool {
        let open = self.round.phase() == Phase::Waiting || self.setup.mode.late_entry;
        let mut reseated = false;
        // Those who had a seat choose first, so that they get it again.
        let mut order: Vec<usize> = (0..self.party.members.len()).collect();
        order.sort_by_key(|&index| self.party.members[index].seat.is_none());
        for index in order {
            let member = &self.party.members[index];
            let sitter = self.round.sitter_of(member.player.id);
            let seated = sitter.is_some_and(|sitter| !sitter.left);
            let seat = match sitter {
                _ if !member.wants_seat() => None,
                Some(sitter) if seated => Some(sitter.seat).filter(|_| sitter.player != member.player),
                _ if !open => None,
                Some(sitter) => Some(sitter.seat),
                None => self.free_seat(member.seat),
            };
            if let Some(seat) = seat {
                self.record(now, &Event::Seat(seat, member.player));
                self.party.members[index].seat = Some(seat);
                reseated |= !seated;
            }
        }
        reseated
    }

    /// An unused seat. Failing that, one whose player has left, and whose result is then lost.
    fn free_seat(&self, wish: Option<Seat>) -> Option<Seat> {
        let seats = 0..self.setup.mode.max_seats as Seat;
        let unused = wish
            .into_iter()
            .chain(seats.clone())
            .find(|seat| seats.contains(seat) && self.round.sitter(*seat).is_none());
        let abandoned = self.round.sitters().iter().filter(|sitter| sitter.left);
        unused.or_else(|| abandoned.min_by_key(|sitter| !sitter.forfeit).map(|sitter| sitter.seat))
    }
}
