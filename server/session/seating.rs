//! Making a round's seats agree with the roster.

use super::member::Member;
use super::roster::Roster;
use crate::config::IDLE_SEAT_MS;
use crate::engine::{Event, Millis, Mode, Phase, Round, Seat};

/// Seats those who may play now, and frees the seats of those who have gone. `clock` is the time on the round's clock.
/// Returns whether the game's state has changed, which only a snapshot can tell.
pub fn update(round: &mut Round, roster: &mut Roster, mode: &Mode, clock: Millis) -> bool {
    match round.phase() {
        Phase::Waiting => {
            let cleared = clear_if_outdated(round, roster);
            let seated = fill(round, roster, mode, clock);
            cleared || seated
        }
        Phase::Running | Phase::Paused => {
            // Newcomers first, or the round could end for want of players. Those who found no seat then try again.
            let seated_first = fill(round, roster, mode, clock);
            vacate(round, roster, clock);
            let seated_after = fill(round, roster, mode, clock);
            seated_first || seated_after
        }
        Phase::Over => false,
    }
}

/// Those who let a round go by without a move get no seat in the next, until they ask for one.
pub fn stand_up_the_idle(round: &Round, roster: &mut Roster) {
    for taken in round.seats() {
        let had_time = taken.since == 0 || round.clock() >= taken.since + IDLE_SEAT_MS;
        let is_idle = taken.player.is_person() && !taken.left && taken.move_rate.moves == 0 && had_time;
        if is_idle && let Some(member) = roster.member_mut(taken.player.id) {
            member.plays = false;
        }
    }
}

/// Before the start nothing is worth keeping, so a round that someone has left is opened afresh. That also keeps a
/// lobby's log short.
fn clear_if_outdated(round: &mut Round, roster: &Roster) -> bool {
    let someone_left = round.seats().iter().any(|taken| !roster.wants_seat(taken.player.id));
    let outdated = someone_left || round.header.private != roster.door.private;
    if outdated {
        let mut header = round.header.clone();
        header.private = roster.door.private;
        *round = Round::open(round.kind, header).expect("it opened before");
    }
    outdated
}

/// Frees the seats of those who have gone. That needs no snapshot.
pub fn vacate(round: &mut Round, roster: &Roster, clock: Millis) {
    for taken in round.seats().to_vec() {
        let id = taken.player.id;
        // Someone who leaves keeps their result so far. An opponent does not, and nor does anyone who is removed.
        let forfeit = taken.player.opponent.is_some() || roster.was_removed(id);
        let already_vacated = taken.left && (taken.forfeit || !forfeit);
        if !already_vacated && !roster.wants_seat(id) {
            round.apply(clock, &Event::Vacate { seat: taken.seat, forfeit });
        }
    }
}

/// Returns whether anyone sat down.
fn fill(round: &mut Round, roster: &mut Roster, mode: &Mode, clock: Millis) -> bool {
    let is_open = round.phase() == Phase::Waiting || mode.late_entry;
    let mut waiting: Vec<&mut Member> = roster.members.iter_mut().filter(|member| member.wants_seat()).collect();
    // Teams choose first, and then those who had a seat, so that they get it again. They go in order of seat, because
    // a game may place each where there is still room, and a seed must give the same board whoever arrived first.
    waiting.sort_by_key(|member| (member.player.id.team().is_none(), member.last_seat.unwrap_or(Seat::MAX)));
    let mut anyone_sat = false;
    for member in waiting {
        let seat = match round.seat_of(member.player.id) {
            Some(&taken) if !taken.left => {
                // They have come back as a bot, and their score must go on the bots' board.
                if taken.player != member.player {
                    round.apply(clock, &Event::Seat(taken.seat, member.player));
                }
                continue;
            }
            _ if !is_open => continue,
            Some(taken) => Some(taken.seat),
            None => free_seat(round, mode, member.last_seat),
        };
        if let Some(seat) = seat {
            round.apply(clock, &Event::Seat(seat, member.player));
            member.last_seat = Some(seat);
            anyone_sat = true;
        }
    }
    anyone_sat
}

/// An unused seat. Failing that, one whose player has left, and whose result is then lost.
fn free_seat(round: &Round, mode: &Mode, wish: Option<Seat>) -> Option<Seat> {
    let mut seats = 0..mode.max_seats as Seat;
    let is_unused = |seat: &Seat| round.seat(*seat).is_none();
    let unused = wish.filter(|wish| seats.contains(wish) && is_unused(wish)).or_else(|| seats.find(is_unused));
    let abandoned = round.seats().iter().filter(|taken| taken.left);
    unused.or_else(|| abandoned.min_by_key(|taken| !taken.forfeit).map(|taken| taken.seat))
}
