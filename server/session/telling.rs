//! What a session tells its audience, the store and the live list, and when.

use super::timers::Timer;
use super::{Effect, Session, view};
use crate::config::{AUDIENCE_NOTICE_MS, HALL, LULL_MS};
use crate::engine::{Change, Millis, Seat};
use crate::ids::PlayerId;
use crate::protocol::ServerMessage;

impl Session {
    /// Notes what now differs from what everyone was last told.
    pub(super) fn note_what_is_owed(&mut self) {
        let party = self.party_view();
        self.announcer.observe(&view::players(&self.round, &self.roster), &party);
    }

    pub(super) fn announce_changes(&mut self, now: Millis) {
        self.timers.stop(Timer::Announcement);
        let players = view::players(&self.round, &self.roster);
        let party = self.party_view();
        self.announcer.observe(&players, &party);
        self.announcer.send_players_if_owed(&players, &self.round.places());
        // The new standings are announced after the results.
        if !self.lifecycle.is_storing() {
            self.announcer.send_party_if_owed(&party);
        }
        if std::mem::take(&mut self.announcer.owes_snapshot) {
            self.announcer.push(Effect::Snapshot(self.snapshot(now).into()));
            if self.round.in_progress() && self.onlookers() > HALL {
                self.timers.set(Timer::Seating, now + self.announcement_gap());
            }
        }
    }

    /// Comes before a diff or a result, which may name a seat that nobody has heard of yet.
    pub(super) fn send_owed_snapshot(&mut self, now: Millis) {
        if self.announcer.owes_snapshot {
            self.announce_changes(now);
        }
    }

    pub(super) fn announce_diff(&mut self, now: Millis, change: Change, mover: Option<Seat>) {
        self.push_diff(now, change, mover, self.announcer.whole_states);
    }

    fn push_diff(&mut self, now: Millis, change: Change, mover: Option<Seat>, with_state: bool) {
        let Change::Diff { json, places, resync } = change else { return };
        let text = ServerMessage::encode_diff(self.announcer.next_seq(), &places, &json);
        let state = with_state.then(|| self.snapshot(now).into());
        let mover = mover.and_then(|seat| self.round.seat(seat)).map(|taken| taken.player.id);
        self.announcer.push(Effect::Diff { text, state, mover });
        if resync {
            self.announcer.push(Effect::Resync(self.snapshot(now).into()));
        }
        self.note_play(now);
    }

    /// Answers the moves that lockstep has played together. One whole state tells of them all.
    pub(super) fn announce_moves(&mut self, now: Millis, mut changes: Vec<Change>, blocked: Vec<PlayerId>) {
        let last = changes.pop().unwrap_or(Change::Ignored);
        for change in changes {
            self.push_diff(now, change, None, false);
        }
        self.announce_diff(now, last, None);
        for player in blocked {
            self.announcer.push(Effect::Blocked(player));
        }
    }

    pub(super) fn announce_tallies(&mut self) {
        let tallies = self.pacing.tallies(&self.round);
        self.announcer.push(Effect::Tally(ServerMessage::Votes { tallies: &tallies }.encode()));
    }

    /// The numbers who are watching, waiting or in a team have changed. However often that is, it is told once a second.
    pub(super) fn recount_heads(&mut self, now: Millis) {
        self.timers.ensure(Timer::HeadCount, now + AUDIENCE_NOTICE_MS);
    }

    pub(super) fn announce_heads(&mut self) {
        if self.roster.line().waiting() > 0 {
            self.announcer.push(Effect::PlacesInLine(self.roster.line_mut().take_new_places()));
        }
        self.announcer.send(&ServerMessage::Audience { heads: &self.head_count() });
        self.changes.document |= std::mem::take(&mut self.announcer.line_is_unsaved);
        self.changes.listing = true;
    }

    pub(super) fn note_change(&mut self) {
        self.changes.document = true;
        self.changes.listing = true;
    }

    pub(super) fn note_play(&mut self, now: Millis) {
        self.played_at = now;
        if !self.timers.is_set(Timer::Lull) {
            self.timers.set(Timer::Lull, now + LULL_MS);
            self.changes.listing = true;
        }
    }

    pub(super) fn look_for_lull(&mut self, now: Millis) {
        let lull_at = self.played_at + LULL_MS;
        let is_lull = now >= lull_at;
        if !is_lull {
            self.timers.set(Timer::Lull, lull_at);
        }
        // A contest's listing also says how close it is.
        self.changes.listing |= is_lull || !self.round.header.solo;
    }
}
