//! Keeps one session in the store: it knows how much is saved, and queues only what has changed.
//!
//! Every method that adds to the store says how many bytes, for the task to charge to an account. That leaves out the
//! log, which the task charges for as it grows.

use super::prefetch::Piece;
use super::queue::{PendingWrite, Receipt};
use super::{Hub, record};
use crate::engine::{Phase, Round};
use crate::ids::{PartyId, PlayerId, RoundId};
use crate::names::Aliases;
use crate::store::{Lease, SessionWrite, Write};
use std::hash::BuildHasher;
use std::sync::Arc;

/// Roughly what a store spends on a row and its indexes, beside the bytes that it is given.
const ROW_BYTES: usize = 100;

/// What outlasts a round.
pub struct SessionJson {
    /// With ids, and no names.
    pub json: String,
    /// It decides how long the session is kept.
    pub matched: bool,
}

/// A write that someone waits for.
pub struct Saving {
    pub added_bytes: usize,
    pub receipt: Receipt,
}

pub struct Saver {
    pending: Arc<PendingWrite>,
    saved: Option<SavedLog>,
    /// The most room that the party has taken. Writing it again adds only what goes beyond that.
    party_bytes: usize,
}

/// How much of which log the queue has been given.
struct SavedLog {
    round: RoundId,
    length: usize,
    /// Until play begins, a round may be opened afresh under the same id. A digest of those bytes tells.
    lobby: Option<u64>,
}

impl SavedLog {
    fn all_of(round: &Round) -> SavedLog {
        let lobby = (round.phase() == Phase::Waiting).then(|| digest(round.log()));
        SavedLog { round: round.header.id, length: round.log().len(), lobby }
    }

    fn is_start_of(&self, round: &Round) -> bool {
        let Some(start) = round.log().get(..self.length) else { return false };
        self.round == round.header.id && self.lobby.is_none_or(|saved| saved == digest(start))
    }
}

fn digest(bytes: &[u8]) -> u64 {
    foldhash::quality::FixedState::default().hash_one(bytes)
}

impl Saver {
    /// For a new session, whose first `save` must be given its party.
    pub fn new(lease: Lease) -> Saver {
        Saver { pending: PendingWrite::new(lease), saved: None, party_bytes: 0 }
    }

    /// For a session that was rebuilt from `stored_log`, and now has `round`.
    pub fn restored(lease: Lease, stored_party: &str, stored_log: &[u8], round: &Round) -> Saver {
        let mut saver = Saver::new(lease);
        saver.party_bytes = stored_party.len() + ROW_BYTES;
        if round.log().starts_with(stored_log) {
            let lobby = (round.phase() == Phase::Waiting).then(|| digest(stored_log));
            saver.saved = Some(SavedLog { round: round.header.id, length: stored_log.len(), lobby });
        }
        saver
    }

    pub fn lease(&self) -> Lease {
        self.pending.lease
    }

    pub fn memory(&self) -> Piece {
        Piece::of(&*self.pending)
    }

    /// Saves the log's new bytes within the period, and the party if it is given. That also puts off the session's
    /// expiry, and renews its row in `GET /me`.
    pub fn save(&mut self, hub: &Hub, round: &Round, party: Option<SessionJson>) -> usize {
        if party.is_none() && self.extend_log(round) {
            return 0;
        }
        let before = self.party_bytes;
        let change = self.change(hub, round, party);
        if change.document.is_some() || !change.bytes.is_empty() {
            hub.queue.add_session(&self.pending, change);
        }
        self.party_bytes - before
    }

    /// Saves all of the session again, for when the store may have lost its last writes.
    pub fn save_whole(&mut self, hub: &Hub, round: &Round, party: SessionJson) -> usize {
        self.saved = None;
        self.save(hub, round, Some(party))
    }

    /// Stores a finished round, and the session with it.
    pub fn store_results(&mut self, hub: &Hub, round: &Round, party: SessionJson) -> Saving {
        let before = self.party_bytes;
        let change = self.change(hub, round, Some(party));
        let summary = record::summary(round, &hub.scores());
        let news = hub.scores().news_among(&summary.scores);
        let round_bytes = ROW_BYTES * (1 + summary.scores.len() + news.len());
        let results =
            Write::Round { lease: Some(self.lease()), summary: summary.into(), log: round.log().to_vec(), news };
        let receipt = hub.queue.add_session_urgently(&self.pending, change, Some(results));
        Saving { added_bytes: self.party_bytes - before + round_bytes, receipt }
    }

    /// Stores the session so that it can leave memory, and any node can take it up.
    pub fn release(&mut self, hub: &Hub, round: &Round, party: SessionJson) -> Saving {
        let before = self.party_bytes;
        let change = SessionWrite { release: true, ..self.change(hub, round, Some(party)) };
        let receipt = hub.queue.add_session_urgently(&self.pending, change, None);
        Saving { added_bytes: self.party_bytes - before, receipt }
    }

    /// From the next commit, which this hurries, no replay of the party shows who this player was.
    pub fn record_removal(&self, hub: &Hub, party: PartyId, player: PlayerId) -> usize {
        drop(hub.queue.add_urgently(vec![Write::Removal { party, player }]));
        ROW_BYTES
    }

    /// From the next commit, which this hurries, the party's replays show names as the party does.
    pub fn record_aliases(&self, hub: &Hub, party: PartyId, aliases: &Aliases) -> usize {
        drop(hub.queue.add_urgently(vec![Write::Aliases(party, aliases.clone())]));
        ROW_BYTES + size_of_val(aliases.players.as_slice())
    }

    /// The session is no more. Its finished rounds stay.
    pub fn delete(&self, hub: &Hub) {
        self.abandon();
        hub.queue.delete(self.lease());
    }

    /// Drops what is not yet committed, which could otherwise land on top of what the session's next task writes.
    pub fn abandon(&self) {
        self.pending.take();
    }

    /// The quick way, for most moves and ticks. False if it takes a new write.
    fn extend_log(&mut self, round: &Round) -> bool {
        let Some(saved) = self.saved.as_mut().filter(|saved| saved.lobby.is_none() && saved.is_start_of(round)) else {
            return false;
        };
        let added = &round.log()[saved.length..];
        let is_saved = added.is_empty() || self.pending.extend_log(added);
        if is_saved {
            saved.length += added.len();
        }
        is_saved
    }

    /// The write that brings the store up to date.
    fn change(&mut self, hub: &Hub, round: &Round, party: Option<SessionJson>) -> SessionWrite {
        let offset = match &self.saved {
            Some(saved) if saved.is_start_of(round) => saved.length,
            _ => 0,
        };
        self.saved = Some(SavedLog::all_of(round));
        if let Some(party) = &party {
            self.party_bytes = self.party_bytes.max(party.json.len() + ROW_BYTES);
        }
        let lease = self.lease();
        let document = party.map(|party| record::document(hub, lease.code, round, party).into());
        SessionWrite { lease, document, offset, bytes: round.log()[offset..].into(), release: false }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{Dir, Event, Options, Player, Setup};
    use crate::ids::{Code, Id};
    use crate::store::{Claim, Location, Record};

    struct Rig {
        hub: Arc<Hub>,
        saver: Saver,
        round: Round,
    }

    fn party() -> SessionJson {
        SessionJson { json: "{}".into(), matched: false }
    }

    /// A solo round of 2048 that has not begun.
    fn lobby(secret: u8, player: u8) -> Round {
        let game = crate::games::find("2048").unwrap();
        let setup = Setup::new(game, &game.modes[0], &Options::new()).unwrap();
        let mut round = Round::open(game, setup.header(Id([secret; 12]))).unwrap();
        round.apply(0, &Event::Seat(0, Player { id: Id([player; 12]), bot: false, opponent: None }));
        round
    }

    impl Rig {
        async fn new() -> Rig {
            let hub = Hub::new(Default::default(), Location::Memory.open().await.unwrap());
            Rig { hub, saver: Saver::new(Lease { code: Code::random(), epoch: 1 }), round: lobby(1, 1) }
        }

        fn save(&mut self) -> usize {
            self.saver.save(&self.hub, &self.round, Some(party()))
        }

        fn play(&mut self) {
            self.round.apply(0, &Event::Play);
            for dir in Dir::ALL.repeat(10) {
                self.round.apply(0, &Event::Move { seat: 0, dir, hold: 0 });
            }
        }

        /// Checks that the store then has the whole log, and returns how many bytes of it were written.
        async fn commit(&self) -> usize {
            let batch = self.hub.queue.take(true);
            let [Write::Session(write)] = &batch.writes[..] else { panic!("{:?}", batch.writes) };
            self.hub.store.commit(batch.writes.clone()).await.unwrap();
            assert_eq!(self.stored().await.log, self.round.log());
            write.bytes.len()
        }

        async fn stored(&self) -> Record {
            match self.hub.store.claim(self.saver.lease().code).await.unwrap() {
                Claim::Ours(_, record) => record,
                other => panic!("{other:?}"),
            }
        }
    }

    #[tokio::test]
    async fn pausing_resuming_and_reloading_write_only_what_they_add() {
        let mut rig = Rig::new().await;
        rig.play();
        assert_eq!(rig.save(), party().json.len() + ROW_BYTES);
        rig.commit().await;
        for event in [Event::Pause, Event::Play] {
            rig.round.apply(0, &event);
            assert_eq!(rig.save(), 0, "the party is charged for only once");
        }
        assert_eq!(rig.commit().await, 6);

        rig.saver = Saver::restored(rig.saver.lease(), "{}", &rig.stored().await.log, &rig.round);
        assert_eq!(rig.save(), 0);
        assert_eq!(rig.commit().await, 0);
    }

    #[tokio::test]
    async fn a_new_round_and_a_reopened_lobby_replace_the_log() {
        let mut rig = Rig::new().await;
        rig.save();
        rig.commit().await;
        // The same round, with someone else in its seat.
        rig.round = lobby(1, 2);
        rig.play();
        rig.save();
        rig.commit().await;
        // The new round's write merges with one that was waiting.
        rig.round.apply(0, &Event::Pause);
        rig.save();
        rig.round = lobby(2, 2);
        rig.save();
        rig.commit().await;
    }
}
