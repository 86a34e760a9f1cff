//! What a store holds, and the writes that change it.

use super::Report;
use crate::day::Day;
use crate::engine::{Player, Seat};
use crate::ids::{Code, PartyId, PlayerId, RoundId};
use crate::names::{Aliases, Name};
use crate::packed;
use crate::scores::{News, Score};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use smol_str::SmolStr;

/// A session as stored.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub document: Document,
    /// The current round.
    pub log: Vec<u8>,
}

/// All of a stored session but its log.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    /// JSON, with ids and no names.
    pub party: String,
    /// In seconds since 1970.
    pub expires: i64,
    pub unfinished: Option<Resumable>,
}

/// An unfinished solo round.
#[derive(Clone, Debug, PartialEq)]
pub struct Resumable {
    pub player: PlayerId,
    /// Its row in `GET /me`.
    pub json: String,
}

/// All of a finished round but its log. It is [`packed`]: add new fields at the end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub id: RoundId,
    pub party: Option<PartyId>,
    /// When it ended, in microseconds since 1970.
    pub at: i64,
    #[serde(with = "packed::each")]
    pub scores: Vec<Score>,
    // Only a party's round has the rest, which lets it be listed even if no person or bot played.
    pub game: SmolStr,
    pub mode: SmolStr,
    /// The seats of opponents and teams.
    #[serde(with = "packed::each")]
    pub unscored: Vec<SeatRecord>,
}

/// How one seat did in a round.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeatRecord {
    pub seat: Seat,
    pub place: u16,
    pub score: u64,
    pub missed: u32,
    /// It grows at its own end, so it must stay the last.
    pub player: Player,
}

impl Summary {
    /// Every seat that has a result, the best first.
    pub fn seats(&self) -> Vec<SeatRecord> {
        let mut seats = self.unscored.clone();
        for &Score { seat, player: id, bot, place, score, missed, .. } in &self.scores {
            let player = Player { id, bot, opponent: None };
            seats.push(SeatRecord { seat, place: place.unwrap_or(1), score, missed, player });
        }
        seats.sort_by_key(|record| (record.place, record.seat));
        seats
    }

    /// For a first round of a daily challenge, which a store also lists by its day: that day, and the score.
    pub(super) fn first_of_day(&self) -> Option<(Day, &Score)> {
        let score = self.scores.iter().find(|score| score.first_of_day)?;
        Some((score.day?, score))
    }

    /// One player's score from a stored summary.
    pub(super) fn score_of(player: PlayerId, stored: &[u8]) -> Option<Score> {
        let summary: Summary = packed::decode(stored).ok()?;
        summary.scores.into_iter().find(|score| score.player == player)
    }
}

/// The right to write a session. A later claim raises the epoch, and the store then refuses this one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lease {
    pub code: Code,
    pub epoch: u64,
}

impl Lease {
    /// For the operator's writes, which no owner can refuse.
    pub fn overriding(code: Code) -> Lease {
        Lease { code, epoch: 0 }
    }
}

/// Each can be committed twice without harm, because a commit that seems to fail may have landed.
///
/// A commit has one for every running session, so whatever is large is boxed.
#[derive(Clone, Debug, PartialEq)]
pub enum Write {
    Session(SessionWrite),
    Delete(Lease),
    /// A finished round: its replay, its players' histories, and those scores that change a leaderboard.
    Round {
        lease: Option<Lease>,
        summary: Box<Summary>,
        log: Vec<u8>,
        news: Vec<News>,
    },
    /// Deletes a finished round, and its place in its players' histories.
    DropRound(Box<Summary>),
    /// Takes a round out of one player's history. The summary, if there is one, replaces the round's own.
    Withdraw {
        player: PlayerId,
        round: RoundId,
        summary: Option<Box<Summary>>,
    },
    /// Overwrites the item of news that follows the first `skip`.
    BlankNews {
        skip: u64,
    },
    /// `None` deletes the player's name. Either way, a name that was reset is deleted.
    Name(PlayerId, Option<Name>),
    /// Sets the player's name aside, where only the operator sees it.
    ResetName(PlayerId),
    RestoreName(PlayerId),
    /// Adds to what has been reported of its row.
    Report(Report),
    DismissReport {
        player: PlayerId,
        round: RoundId,
    },
    /// The host removed this player, so no replay of the party shows who they were.
    Removal {
        party: PartyId,
        player: PlayerId,
    },
    /// Whose own names the party's replays do not show. It replaces the last.
    Aliases(PartyId, Aliases),
    News(News),
}

/// What has changed in a session.
#[derive(Clone, Debug, PartialEq)]
pub struct SessionWrite {
    pub lease: Lease,
    /// `None` leaves the stored one as it is. A session's first write must have one.
    pub document: Option<Box<Document>>,
    /// `bytes` replace the log from here on. It is the length of the log so far, or 0 for a new round.
    pub offset: usize,
    /// Most writes are a few moves or ticks.
    pub bytes: SmallVec<u8, 16>,
    /// With a document: any node may claim the session at once.
    pub release: bool,
}

impl SessionWrite {
    /// Writes all of a session, and leaves it with no owner.
    pub fn whole(code: Code, record: Record) -> SessionWrite {
        let lease = Lease::overriding(code);
        SessionWrite {
            lease,
            document: Some(record.document.into()),
            offset: 0,
            bytes: record.log.into(),
            release: true,
        }
    }

    /// Becomes the one write that does what this one and then `later` would do.
    pub fn merge(&mut self, later: SessionWrite) {
        if later.document.is_some() {
            self.document = later.document;
            self.release = later.release;
        }
        if later.offset == 0 {
            self.offset = 0;
            self.bytes = later.bytes;
        } else {
            self.bytes.extend_from_slice_copy(&later.bytes);
        }
    }
}
