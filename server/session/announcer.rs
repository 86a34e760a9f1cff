//! What a session has to say and to ask for, in order, and what its audience has been told so far.

use super::{Group, Question};
use crate::engine::SeatPlace;
use crate::ids::PlayerId;
use crate::protocol::{PartyView, SeatView, ServerMessage, SharedSnapshot};
use smallvec::SmallVec;
use std::hash::{BuildHasher, Hash};

/// Something that the world outside must do for a session.
pub enum Effect {
    /// An encoded message for everyone.
    Message(String),
    /// An encoded diff, and the whole `state` after it if anyone takes that instead. Only its `mover` is waiting for it.
    Diff { text: String, state: Option<Box<SharedSnapshot>>, mover: Option<PlayerId> },
    /// This player's move had been kept for its tick, and has changed nothing.
    Blocked(PlayerId),
    /// For everyone.
    Snapshot(Box<SharedSnapshot>),
    /// For those who follow diffs, when the last one did not say everything.
    Resync(Box<SharedSnapshot>),
    /// A crowd's votes so far, for everyone but the voters.
    Tally(String),
    /// The end of a crowd's beat, for everyone. It is sent at once, with the diffs that follow it.
    Beat(String),
    /// These players now take part in another way.
    Regroup(Vec<(PlayerId, Group)>),
    /// New places in line, each to go out with the next message to its player.
    PlacesInLine(Vec<(PlayerId, usize)>),
    /// The host has removed this player: send them away, and take their name out of the party's replays.
    Remove(PlayerId),
    /// Work out the opponents' moves, and bring them to [`Step::advise`](super::Step::advise). Any earlier question
    /// is of no more use.
    Ask(Box<Question>),
    /// Store the round's results, and then call [`Session::announce_results`](super::Session::announce_results).
    StoreResults,
}

#[derive(Default)]
pub struct Announcer {
    /// The `seq` of the last message that had one.
    pub seq: u64,
    pub spectators: usize,
    /// Someone takes a whole state in place of each diff.
    pub whole_states: bool,
    /// The seats have changed in a way that only a snapshot can tell.
    pub owes_snapshot: bool,
    /// Someone has joined or left the line since the document was last saved.
    pub line_is_unsaved: bool,
    players: Topic,
    party: Topic,
    effects: SmallVec<Effect, 1>,
}

/// Something that is announced when it changes.
#[derive(Default)]
struct Topic {
    /// A hash of how it last looked, which takes far less memory than a copy.
    digest: u64,
    is_owed: bool,
}

impl Topic {
    fn observe(&mut self, view: &impl Hash) {
        let digest = foldhash::quality::FixedState::default().hash_one(view);
        self.is_owed |= digest != self.digest;
        self.digest = digest;
    }
}

impl Announcer {
    pub fn push(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    pub fn pop(&mut self) -> Option<Effect> {
        if self.effects.is_empty() {
            // An idle session keeps no buffer.
            self.effects.shrink_to_fit();
            return None;
        }
        Some(self.effects.remove(0))
    }

    pub fn next_seq(&mut self) -> u64 {
        self.seq += 1;
        self.seq
    }

    pub fn send(&mut self, message: &ServerMessage) {
        self.push(Effect::Message(message.encode()));
    }

    /// Notes whether the players or the party look any different.
    pub fn observe(&mut self, players: &[SeatView], party: &PartyView) {
        self.players.observe(&players);
        self.party.observe(party);
    }

    /// Everyone is about to get a snapshot, which says it all.
    pub fn cancel_what_is_owed(&mut self) {
        self.players.is_owed = false;
        self.party.is_owed = false;
        self.owes_snapshot = false;
    }

    pub fn send_players_if_owed(&mut self, players: &[SeatView], places: &[SeatPlace]) {
        if std::mem::take(&mut self.players.is_owed) {
            let seq = self.next_seq();
            self.send(&ServerMessage::Players { seq, players, places });
        }
    }

    pub fn send_party_if_owed(&mut self, party: &PartyView) {
        if std::mem::take(&mut self.party.is_owed) {
            let seq = self.next_seq();
            self.send(&ServerMessage::Party { seq, party });
        }
    }
}
