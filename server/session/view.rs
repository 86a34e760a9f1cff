//! How a round, a roster and standings look in messages. Live play and replays share it.

use super::member::{Member, Presence};
use super::roster::{Group, Roster};
use super::standings::{Standings, Sums, Total, points};
use crate::config::{CLOSE_PERCENT, MAX_LEAVERS, MAX_STANDINGS, TOP_STANDINGS};
use crate::engine::{Millis, Phase, Player, Round};
use crate::ids::{Id, PlayerId};
use crate::names::Name;
use crate::protocol::*;

/// Stands in for a player who may not be named.
const NOBODY: Identity = Identity { id: Id([0; 12]), name: Name::new_static("—") };

/// A round as a spectator sees it, with no session around it.
pub fn round_snapshot(round: &Round, seq: u64, status: Status, players: Vec<SeatView>) -> Snapshot {
    Snapshot {
        seat: None,
        team: None,
        session: None,
        game: round.kind.name,
        mode: round.header.mode.clone(),
        seq,
        status,
        ranked: round.unranked().is_none(),
        unranked: round.unranked(),
        options: round.header.options.clone(),
        date: round.header.day(),
        twist: round.header.daily.as_ref().map(|daily| daily.twist.clone()),
        rematch: round.header.original.as_deref().map(|&original| RematchView { original, step: round.solo_steps() }),
        players,
        places: round.places(),
        party: None,
        heads: HeadCount::default(),
        beat_ms: round.header.voting.map(|voting| voting.beat_ms),
        clocks: round_clocks(round, round.clock()),
        ending: None,
        state: round.game().state(),
    }
}

pub fn round_clocks(round: &Round, clock: Millis) -> Clocks {
    if round.phase() == Phase::Over {
        return Clocks::default();
    }
    let remaining_ms = round.header.limit_ms.map(|limit| limit.saturating_sub(clock));
    Clocks {
        remaining_ms,
        pauses_left: round.pauses_left(),
        next_pause_ms: round.next_pause_in(clock),
        ..Clocks::default()
    }
}

/// The round's seats as its log has them. `name_of` gives `None` for a player who may not be named.
pub fn seats(round: &Round, name_of: impl Fn(PlayerId) -> Option<Name>) -> Vec<SeatView> {
    let views = round.seats().iter().map(|taken| {
        let Player { id, bot, opponent } = taken.player;
        let Identity { id, name } = name_of(id).map_or(NOBODY, |name| Identity { id, name });
        let left = taken.left;
        let team = taken.player.id.team().is_some();
        SeatView {
            seat: taken.seat,
            id,
            name,
            connected: !left,
            bot,
            opponent,
            team,
            left,
            removed: taken.forfeit || taken.disqualified,
        }
    });
    views.collect()
}

/// The seats of a live session. A finished round no longer changes, so the roster has the last word on who is here.
pub fn players(round: &Round, roster: &Roster) -> Vec<SeatView> {
    let mut players = seats(round, |id| (!roster.was_removed(id)).then(|| roster.name(id)));
    for player in &mut players {
        let member = roster.member(player.id);
        player.left |= !member.is_some_and(Member::wants_seat);
        player.connected = member.is_some_and(Member::is_connected);
    }
    players
}

pub fn party(round: &Round, roster: &Roster, standings: &Standings, series: Option<SeriesProgress>) -> PartyView {
    let is_seated = |member: &Member| member.plays && round.seat_of(member.player.id).is_some_and(|taken| !taken.left);
    let bench = roster.members.iter().filter(|member| member.is_present() && !is_seated(member));
    let is_gone = |member: &&Member| matches!(member.presence, Presence::Away | Presence::Left);
    let is_crowd = round.header.voting.is_some();
    let gone_shown = if roster.is_matched() || is_crowd { 0 } else { MAX_LEAVERS };
    let gone = roster.members.iter().rev().filter(is_gone).take(gone_shown);
    // A crowd's screens show none of its people, and those of a party with a line must not grow with it.
    let top_shown = if is_crowd {
        0
    } else if roster.line().is_empty() {
        MAX_STANDINGS
    } else {
        TOP_STANDINGS
    };
    let is_member = |id| roster.group_of(id) == Some(Group::Member);
    let rows =
        standings.with_places().enumerate().filter(|(index, (total, _))| *index < top_shown || is_member(total.id));
    PartyView {
        host: roster.host,
        founder: roster.founder,
        solo: round.header.solo,
        matched: roster.is_matched(),
        private: roster.door.private,
        locked: roster.door.locked,
        hide_code: roster.door.hide_code,
        generated_names: roster.aliases.everyone,
        reset_names: roster.aliases.players.clone(),
        podium: standings.podium,
        bench: bench
            .map(|member| Benched { id: member.player.id, name: roster.name(member.player.id), play: member.plays })
            .collect(),
        gone: gone.map(|member| Identity { id: member.player.id, name: roster.name(member.player.id) }).collect(),
        series,
        rounds: standings.rounds,
        standings: rows.map(|(_, (total, place))| standing(total, place, roster)).collect(),
    }
}

pub fn rated_standing(total: &Total, place: usize, roster: &Roster) -> RatedStanding {
    let Sums { rounds, score, missed, form } = total.sums;
    let mean_score = score as f64 / f64::from(rounds.max(1));
    RatedStanding {
        standing: standing(total, place, roster),
        rating: form.rating(),
        rounds,
        mean_score: (mean_score * 100.0).round() / 100.0,
        missed,
    }
}

fn standing(total: &Total, place: usize, roster: &Roster) -> Standing {
    let Total { id, bot, opponent, points, wins, .. } = *total;
    Standing { id, name: roster.name(id), place, points, wins, bot, opponent, team: id.team().is_some() }
}

pub fn ending(round: &Round, stored: bool) -> Ending {
    let placings = round.placings();
    let is_contest = !round.header.solo;
    let results = placings.iter().map(|placing| SeatResult {
        seat: placing.seat,
        score: placing.outcome.score,
        place: placing.place,
        details: ResultDetails::new(round.kind.details, &placing.outcome),
        board: round.board_for(placing.seat),
        ranking: is_contest.then(|| round.game().ranking(placing.seat)),
        points: is_contest.then(|| points(placing, &placings)),
        missed: round.header.lockstep.then_some(placing.missed),
    });
    Ending {
        results: results.collect(),
        stored,
        replay: stored.then_some(round.header.id),
        time_up: round.is_out_of_time(),
    }
}

/// Whether the runner-up is near the leader.
pub fn is_close(round: &Round) -> bool {
    let [leader, runner_up, ..] = &round.placings()[..] else { return false };
    let best = leader.outcome.score;
    best > 0 && runner_up.outcome.score * 100 >= best * CLOSE_PERCENT
}
