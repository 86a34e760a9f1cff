//! A roster during a series: who its entrants are, whose turn it is, and which bots to wait for.

use super::Roster;
use super::member::Presence;
use crate::config::{BOT_GRACE_MS, MAX_MEMBERS};
use crate::engine::{Millis, Seat};
use crate::ids::PlayerId;
use crate::people::Person;

impl Roster {
    /// Everyone who would play if there were seats enough. They come in order of their chosen names, and then of
    /// arrival, so that a seed gives the same seats however the same bots happen to connect.
    pub(super) fn entrants(&self) -> Vec<PlayerId> {
        let members = self.members.iter().filter(|member| member.is_entrant());
        let mut entrants: Vec<_> = members.map(|member| (member.player.id, member.person.as_ref())).collect();
        let waiting = self.line().in_order().filter(|(_, guest)| guest.is_waiting());
        entrants.extend(waiting.map(|(id, guest)| (id, guest.person.as_ref())));
        entrants.sort_by_cached_key(|(_, person)| person.and_then(Person::chosen_name));
        entrants.into_iter().map(|(id, _)| id).collect()
    }

    /// These entrants are to have the seats, in this order. The others wait in line, or rest if they cannot.
    pub(super) fn seat_only(&mut self, table: &[PlayerId]) {
        let mut to_the_line = Vec::new();
        for member in &mut self.members {
            member.rests = member.is_entrant() && !table.contains(&member.player.id);
            if member.rests && member.player.is_person() {
                to_the_line.push(member.player.id);
            }
        }
        for id in to_the_line {
            if self.is_guest(id) {
                self.send_to_line(id);
            }
        }
        for (seat, &id) in table.iter().enumerate() {
            if self.people_present() < MAX_MEMBERS
                && let Some(guest) = self.take_from_line(id)
            {
                self.admit_from_line(id, guest);
            }
            if let Some(member) = self.member_mut(id) {
                member.last_seat = Some(seat as Seat);
            }
        }
    }

    /// Until when to wait for the bots that have dropped. It is `now` if there are none.
    pub(super) fn bots_back_by(&self, now: Millis) -> Millis {
        let mut back_by = now;
        for member in self.members.iter().filter(|member| member.player.bot && member.plays) {
            if let Presence::Dropped { grace_began } = member.presence {
                back_by = back_by.max(grace_began.unwrap_or(now) + BOT_GRACE_MS);
            }
        }
        back_by
    }

    /// They sit out until they are back, because a round in which a bot cannot move says nothing of it.
    pub(super) fn give_up_on_dropped_bots(&mut self) {
        for member in &mut self.members {
            if member.player.bot && matches!(member.presence, Presence::Dropped { .. }) {
                member.presence = Presence::Away;
            }
        }
    }
}
