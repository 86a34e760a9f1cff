//! The people in a session and their standings: everything that outlasts a round. It is stored as JSON.

use crate::config::MAX_STANDINGS;
use crate::engine::{Level, Millis, Options, Placing, Player, Seat};
use crate::ids::PlayerId;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::ops::Not;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Party {
    #[serde(skip_serializing_if = "Not::not")]
    pub private: bool,
    /// Opened by `match`: it has no host, and runs by itself.
    #[serde(skip_serializing_if = "Not::not")]
    pub matched: bool,
    /// Everyone has left for good.
    #[serde(skip_serializing_if = "Not::not")]
    pub(super) closed: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub(super) locked: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub(super) podium: bool,
    /// Whoever opened the session, and hosts it whenever they are here.
    pub(super) founder: Option<PlayerId>,
    pub(super) host: Option<PlayerId>,
    /// In order of arrival, built-in opponents included.
    pub(super) members: Vec<Member>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) removed: Vec<PlayerId>,
    pub rounds: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub standings: Vec<Standing>,
    /// The options that the next round inherits, the seed among them.
    #[serde(skip_serializing_if = "Options::is_empty")]
    pub(super) options: Options,
    /// The round was paused because nobody was here, and goes on when someone is.
    #[serde(skip_serializing_if = "Not::not")]
    pub(super) interrupted: bool,
    /// The round is over, and its points have been given.
    #[serde(skip_serializing_if = "Not::not")]
    pub(super) finished: bool,
    /// The store was failing when the round ended.
    #[serde(skip_serializing_if = "Not::not")]
    pub(super) unstored: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Member {
    pub player: Player,
    /// Wants a seat.
    pub play: bool,
    /// The seat that they last held, and get again if it is free.
    pub seat: Option<Seat>,
    /// Gone for longer than the grace period. They hold no seat, but the door knows them.
    pub away: bool,
    #[serde(skip)]
    pub presence: Presence,
}

#[derive(Serialize, Deserialize)]
pub struct Standing {
    pub id: PlayerId,
    pub place: usize,
    pub points: usize,
    pub wins: usize,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub bot: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opponent: Option<Level>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Presence {
    Here,
    DroppedAt(Millis),
    /// Dropped while nobody else was here, so no grace period is running.
    #[default]
    Dropped,
}

impl Member {
    pub fn new(player: Player, play: bool) -> Member {
        Member { player, play, seat: None, away: false, presence: Presence::Here }
    }

    pub fn is_person(&self) -> bool {
        self.player.opponent.is_none()
    }

    pub fn is_connected(&self) -> bool {
        self.presence == Presence::Here || !self.is_person()
    }

    pub fn wants_seat(&self) -> bool {
        self.play && !self.away
    }
}

impl Party {
    pub fn hosted_by(founder: PlayerId, private: bool) -> Party {
        Party { founder: Some(founder), private, ..Party::default() }
    }

    pub fn matched() -> Party {
        Party { matched: true, ..Party::default() }
    }

    pub(super) fn member(&self, id: PlayerId) -> Option<&Member> {
        self.members.iter().find(|member| member.player.id == id)
    }

    pub(super) fn member_mut(&mut self, id: PlayerId) -> Option<&mut Member> {
        self.members.iter_mut().find(|member| member.player.id == id)
    }

    /// The members who are not built-in opponents.
    pub(super) fn people(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| member.is_person())
    }

    pub(super) fn people_playing(&self) -> usize {
        self.people().filter(|member| member.wants_seat()).count()
    }

    pub fn anyone_here(&self) -> bool {
        self.people().any(|member| member.presence == Presence::Here)
    }

    pub(super) fn award(&mut self, placings: &[Placing]) {
        self.rounds += 1;
        for placing in placings {
            let Player { id, bot, opponent } = placing.sitter.player;
            let index = self.standings.iter().position(|standing| standing.id == id).unwrap_or_else(|| {
                self.standings.push(Standing { id, place: 0, points: 0, wins: 0, bot, opponent });
                self.standings.len() - 1
            });
            let points = points(placing.place, placings);
            self.standings[index].points += points;
            self.standings[index].wins += usize::from(placing.place == 1 && points > 1);
        }
        self.rank();
    }

    /// Orders the standings by points, then by wins. A party remembers those who left; a matched session does not.
    pub(super) fn rank(&mut self) {
        let mut standings = std::mem::take(&mut self.standings);
        let ranking = |standing: &Standing| Reverse((standing.points, standing.wins));
        standings.sort_by_key(ranking);
        for mut standing in standings {
            match self.member(standing.id) {
                Some(_) => {}
                None if self.matched || self.removed.contains(&standing.id) => continue,
                None if self.standings.len() >= MAX_STANDINGS => continue,
                None => {}
            }
            let tied = self.standings.last().filter(|above| ranking(above) == ranking(&standing));
            standing.place = tied.map_or(self.standings.len() + 1, |above| above.place);
            self.standings.push(standing);
        }
    }
}

/// One point for playing, and one for each player beaten. So a room of idle players gains next to nothing.
pub(super) fn points(place: usize, placings: &[Placing]) -> usize {
    1 + placings.iter().filter(|other| other.place > place).count()
}
