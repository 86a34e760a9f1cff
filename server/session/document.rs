//! What is stored of a session beside its round's log: a small JSON document with ids and no names.
//!
//! Every field may be missing, so a later version can add one without a new format.

use super::Session;
use super::lifecycle::{Lifecycle, Next, Pause};
use super::member::{Member, Presence};
use super::roster::{Door, Roster};
use super::series::Series;
use super::standings::{Standings, Total};
use crate::engine::{Options, Phase, Player, Round, Seat};
use crate::games;
use crate::ids::{PartyId, PlayerId};
use crate::names::Aliases;
use crate::people::Person;
use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::ops::Not;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Document {
    #[serde(rename = "party")]
    pub party_id: Option<PartyId>,
    founder: Option<PlayerId>,
    host: Option<PlayerId>,
    #[serde(skip_serializing_if = "Not::not")]
    private: bool,
    #[serde(skip_serializing_if = "Not::not")]
    locked: bool,
    #[serde(skip_serializing_if = "Not::not")]
    hide_code: bool,
    members: Vec<StoredMember>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    line: Vec<StoredGuest>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    removed: Vec<PlayerId>,
    #[serde(skip_serializing_if = "Aliases::is_empty")]
    aliases: Aliases,
    rounds: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    standings: Vec<Total>,
    #[serde(skip_serializing_if = "Not::not")]
    podium: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub series: Option<Box<Series>>,
    /// The options that the next round inherits, the seed among them.
    #[serde(skip_serializing_if = "Options::is_empty")]
    pub options: Options,
    /// The round goes on as soon as someone is here.
    #[serde(skip_serializing_if = "Not::not")]
    interrupted: bool,
    /// The round is over, and its points have been given.
    #[serde(skip_serializing_if = "Not::not")]
    finished: bool,
    /// The store was failing when the round ended.
    #[serde(skip_serializing_if = "Not::not")]
    unstored: bool,
    #[serde(skip_serializing_if = "Not::not")]
    closed: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredMember {
    player: Player,
    play: bool,
    seat: Option<Seat>,
    #[serde(default, skip_serializing_if = "Not::not")]
    rests: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    away: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    left: bool,
}

/// An id, whether it is a bot's, and its team. There may be thousands, so the fields have no names.
type StoredGuest = (PlayerId, bool, Option<Seat>);

impl Document {
    pub fn of(Session { party_id, roster, standings, series, setup, lifecycle, .. }: &Session) -> Document {
        let members = roster.members.iter().map(|member| StoredMember {
            player: member.player,
            play: member.plays,
            seat: member.last_seat,
            rests: member.rests,
            away: member.presence == Presence::Away,
            left: member.presence == Presence::Left,
        });
        Document {
            party_id: Some(*party_id),
            founder: roster.founder,
            host: roster.host,
            private: roster.door.private,
            locked: roster.door.locked,
            hide_code: roster.door.hide_code,
            members: members.collect(),
            line: roster.line().in_order().map(|(id, guest)| (id, guest.bot, guest.team)).collect(),
            removed: roster.removed.clone(),
            aliases: roster.aliases.clone(),
            rounds: standings.rounds,
            standings: standings.totals.clone(),
            podium: standings.podium,
            series: series.clone(),
            options: setup.options.clone(),
            interrupted: matches!(
                lifecycle,
                Lifecycle::Countdown | Lifecycle::Paused(Pause::Interrupted | Pause::ServerStopped)
            ),
            finished: matches!(lifecycle, Lifecycle::Storing(_) | Lifecycle::Over { .. }),
            unstored: matches!(lifecycle, Lifecycle::Over { stored: false }),
            closed: matches!(lifecycle, Lifecycle::Storing(Next::Close) | Lifecycle::Closed),
        }
    }
}

/// A session that has been read from the store, and is waiting for its players' names.
pub struct StoredSession {
    pub(super) document: Document,
    pub(super) round: Round,
}

impl StoredSession {
    /// Rebuilds the round from its log, which may take a while.
    pub fn read(document: &str, log: Vec<u8>) -> anyhow::Result<StoredSession> {
        Ok(StoredSession { document: serde_json::from_str(document)?, round: games::rebuild(log)? })
    }

    pub fn round(&self) -> &Round {
        &self.round
    }

    /// Everyone whose name the session may show.
    pub fn people(&self) -> Vec<PlayerId> {
        self.players().filter(Player::is_person).map(|player| player.id).collect()
    }

    fn players(&self) -> impl Iterator<Item = Player> {
        let members = self.document.members.iter().map(|member| member.player);
        let seated = self.round.seats().iter().map(|taken| taken.player);
        let placed = self.document.standings.iter().map(Total::player);
        let shown = members.chain(seated).chain(placed).unique_by(|player| player.id);
        shown.filter(|player| !self.document.removed.contains(&player.id))
    }

    /// The roster, with every person dropped.
    pub(super) fn roster(&self, people: &[Person]) -> Roster {
        let document = &self.document;
        let people: HashMap<PlayerId, &Person> = people.iter().map(|person| (person.id(), person)).collect();
        let person = |id| people.get(&id).copied().cloned();
        let in_line: HashSet<PlayerId> = document.line.iter().map(|&(id, ..)| id).collect();
        let members = self.players().filter(|player| !in_line.contains(&player.id)).filter_map(|player| {
            let stored = document.members.iter().find(|member| member.player.id == player.id);
            let presence = match stored {
                None if !player.is_person() => return None,
                None | Some(StoredMember { left: true, .. }) => Presence::Left,
                Some(StoredMember { away: true, .. }) => Presence::Away,
                Some(_) if !player.is_person() => Presence::Here,
                Some(_) => Presence::Dropped { grace_began: None },
            };
            Some(Member {
                player,
                person: person(player.id),
                plays: stored.is_some_and(|stored| stored.play),
                rests: stored.is_some_and(|stored| stored.rests),
                last_seat: stored.and_then(|stored| stored.seat),
                presence,
            })
        });
        let mut roster = Roster::default();
        roster.founder = document.founder;
        roster.host = document.host;
        roster.door = Door { private: document.private, locked: document.locked, hide_code: document.hide_code };
        roster.members = members.collect();
        roster.removed = document.removed.clone();
        roster.aliases = document.aliases.clone();
        for &(id, bot, team) in &document.line {
            roster.line_mut().add(id, person(id), bot, team);
        }
        if let Some(voting) = self.round.header.voting {
            roster.line_mut().deal(voting.teams);
        }
        roster
    }

    pub(super) fn standings(&self) -> Standings {
        let document = &self.document;
        Standings { rounds: document.rounds, totals: document.standings.clone(), podium: document.podium }
    }

    pub(super) fn lifecycle(&self) -> Lifecycle {
        let document = &self.document;
        match self.round.phase() {
            _ if document.closed => Lifecycle::Closed,
            Phase::Waiting => Lifecycle::Lobby,
            Phase::Paused if document.interrupted => Lifecycle::Paused(Pause::Interrupted),
            Phase::Paused => Lifecycle::Paused(Pause::Asked),
            Phase::Over if document.finished => Lifecycle::Over { stored: !document.unstored },
            Phase::Running | Phase::Over => Lifecycle::Running,
        }
    }
}
