//! What members and hosts may ask of a session, other than a move. A command that is refused changes nothing.

use super::lifecycle::{Lifecycle, Next, Pause};
use super::timers::Timer;
use super::{Effect, Session, naming, opponents};
use crate::engine::{Event, Level, Millis, Phase, Setup};
use crate::error::{Error, ErrorCode};
use crate::ids::PlayerId;
use crate::protocol::{Again, ClientMessage, Door, Resume, SeriesStatus, Status};

pub fn carry_out(session: &mut Session, now: Millis, from: PlayerId, message: ClientMessage) -> Result<(), Error> {
    if let ClientMessage::Sit(wish) = message {
        sit(session, from, wish.play)?;
        session.roster_changed(now);
        return Ok(());
    }
    session.roster.expect_host(from)?;
    match message {
        ClientMessage::Start(_) => start(session, now)?,
        ClientMessage::Series(wish) => session.begin_series(*wish)?,
        ClientMessage::Pause(_) => pause(session, now)?,
        ClientMessage::Resume(wish) => resume(session, now, wish)?,
        ClientMessage::End(wish) if session.is_in_series() && wish.round_only != Some(true) => end_series(session, now),
        ClientMessage::End(_) => end(session, now)?,
        ClientMessage::Again(wish) => again(session, now, *wish)?,
        ClientMessage::AddOpponent(wish) => add_opponent(session, wish.level.unwrap_or(Level::Easy))?,
        ClientMessage::Remove(wish) => {
            remove(session, wish.player)?;
            if !session.roster.line().is_empty() {
                session.recount_heads(now);
            }
        }
        ClientMessage::Door(wish) => set_door(session, now, wish)?,
        ClientMessage::Names(wish) => naming::set_generated(session, wish)?,
        ClientMessage::ResetName(wish) => naming::reset(session, wish)?,
        ClientMessage::Podium(wish) => {
            session.lifecycle.expect("podium", &[Status::Waiting, Status::Over])?;
            session.standings.podium = wish.show.unwrap_or(true);
        }
        ClientMessage::Close(_) => {
            session.roster.refuse_stand_in("close it")?;
            session.end_round(now, Next::Close);
        }
        _ => return Err(Error::bad_request("this message is not for a session")),
    }
    session.host_commanded(now);
    Ok(())
}

fn sit(session: &mut Session, id: PlayerId, plays: bool) -> Result<(), Error> {
    let Session { roster, setup, .. } = session;
    if roster.line().includes(id) {
        let refusal = ErrorCode::NotSeated.because("you have no seat to give up; send watch or leave");
        return if plays { Ok(()) } else { Err(refusal) };
    }
    let is_full = !roster.has_seat_for_person(setup.mode);
    let can_wait = roster.has_line(setup.mode) && roster.is_guest(id);
    let Some(member) = roster.member_mut(id).filter(|member| member.plays != plays) else { return Ok(()) };
    if setup.mode.is_solo() {
        return Err(Error::bad_request("a solo player cannot stand up; send leave"));
    }
    match (plays && is_full, can_wait) {
        (false, _) => member.plays = plays,
        (true, true) => roster.send_to_line(id),
        (true, false) => return Err(ErrorCode::SessionFull.because("every seat is taken")),
    }
    Ok(())
}

fn start(session: &mut Session, now: Millis) -> Result<(), Error> {
    if session.is_in_series() && session.lifecycle.is_between_rounds() {
        session.go_on_with_series(now);
        return Ok(());
    }
    session.lifecycle.expect("start", &[Status::Waiting])?;
    session.expect_players(session.round.seats().len())?;
    session.standings.podium = false;
    session.series = None;
    if session.round.header.solo {
        session.play(now);
    } else {
        session.count_down(now);
    }
    Ok(())
}

fn pause(session: &mut Session, now: Millis) -> Result<(), Error> {
    // A quick series is often found between two rounds. It should end up paused in the same way every time.
    let time_left = session.timers.time_left(Timer::NextRound, now);
    if session.is_in_series() && time_left.is_some_and(|left| left <= session.pacing.rest_ms(&session.round)) {
        session.start_next_round(now);
    }
    let is_in_play = matches!(session.lifecycle, Lifecycle::Countdown | Lifecycle::Running);
    if session.series_status() != Some(SeriesStatus::Playing) {
        session.lifecycle.expect("pause", &[Status::Running, Status::Countdown])?;
    }
    session.set_series_status(SeriesStatus::Paused);
    if is_in_play {
        session.pause(now, Pause::Asked);
    }
    Ok(())
}

fn resume(session: &mut Session, now: Millis, wish: Resume) -> Result<(), Error> {
    if session.series_status() == Some(SeriesStatus::Paused) && session.lifecycle.is_between_rounds() {
        session.go_on_with_series(now);
        return Ok(());
    }
    session.lifecycle.expect("resume", &[Status::Paused])?;
    session.set_series_status(SeriesStatus::Playing);
    if session.round.header.solo && wish.countdown != Some(true) {
        session.play(now);
    } else {
        session.count_down(now);
    }
    Ok(())
}

fn end_series(session: &mut Session, now: Millis) {
    session.set_series_status(SeriesStatus::Finished);
    if session.round.phase() == Phase::Waiting {
        // This round was opened for the series, with its seed and its seats. The lobby gets an ordinary one.
        session.replace_round(&session.setup.clone(), &[]);
        session.announce_new_round(now);
    } else {
        session.end_round(now, Next::Results);
    }
}

fn end(session: &mut Session, now: Millis) -> Result<(), Error> {
    session.lifecycle.expect("end", &[Status::Countdown, Status::Running, Status::Paused])?;
    if session.round.in_progress() {
        session.end_round(now, Next::Results);
    } else {
        // Nothing has been played, so there is nothing to count: back to the lobby.
        session.pause(now, Pause::Asked);
    }
    Ok(())
}

fn again(session: &mut Session, now: Millis, wish: Again) -> Result<(), Error> {
    session.refuse_during_series("again")?;
    let resets = wish.reset == Some(true);
    let setup =
        if session.setup.daily.is_some() { session.daily_again(&wish)? } else { next_setup(&session.setup, wish)? };
    let roster = &session.roster;
    if resets {
        roster.refuse_stand_in("clear the standings")?;
    }
    if setup.mode.is_solo() && !session.round.header.solo {
        roster.refuse_stand_in("make it a game for one")?;
    }
    if setup.mode.is_crowd() && !session.setup.mode.is_crowd() {
        roster.refuse_stand_in("make it a crowd")?;
    }
    let people = roster.people_present() + roster.line().connected();
    if setup.mode.is_solo() && people > 1 {
        let cause = format!("{} is for one player, and {people} are here", setup.mode.name);
        return Err(ErrorCode::TooManyPlayers.because(cause));
    }
    session.end_round(now, Next::Round { setup: setup.into(), resets });
    Ok(())
}

/// What the host has not said is as it was, and options carry over only within a mode.
fn next_setup(last: &Setup, wish: Again) -> Result<Setup, Error> {
    let game = wish.game.map_or(Ok(last.game), |game| game.find())?;
    let mode = match &wish.mode {
        Some(mode) => game.mode(mode)?,
        None if game.name == last.game.name => last.mode,
        None if last.mode.is_solo() => &game.modes[0],
        None => game.party_mode(),
    };
    let is_same_mode = game.name == last.game.name && mode.name == last.mode.name;
    if is_same_mode && wish.options.is_none() && last.rematch.is_some() {
        return Ok(last.clone());
    }
    if mode.is_daily() {
        return Err(Error::bad_request("a daily challenge has a session of its own; send create"));
    }
    let options = wish.options.or_else(|| is_same_mode.then(|| last.options.clone()));
    Ok(Setup { judges_pace: last.judges_pace, ..Setup::new(game, mode, &options.unwrap_or_default())? })
}

fn add_opponent(session: &mut Session, level: Level) -> Result<(), Error> {
    if !session.roster.has_seat_for_opponent(session.setup.mode) {
        return Err(ErrorCode::SessionFull.because("every seat is taken"));
    }
    if session.round.game().adviser().is_none() {
        return Err(Error::bad_request("this game has no built-in opponent"));
    }
    opponents::add(&mut session.roster, level, &mut session.secrets);
    Ok(())
}

fn remove(session: &mut Session, id: PlayerId) -> Result<(), Error> {
    let Session { roster, round, standings, lifecycle, announcer, .. } = session;
    if roster.host == Some(id) {
        return Err(Error::bad_request("the host cannot remove themselves; send leave"));
    }
    if roster.founder == Some(id) {
        return Err(ErrorCode::NotHost.because("you are standing in, and cannot remove whoever opened this party"));
    }
    if id.team().is_some() {
        return Err(Error::bad_request("a team cannot be removed; set the option teams"));
    }
    if roster.was_removed(id) {
        return Ok(());
    }
    if roster.member(id).is_none() && !roster.includes(id) && round.seat_of(id).is_none() && !standings.includes(id) {
        return Err(ErrorCode::NotFound.because("player is not in this session"));
    }
    roster.remove(id);
    announcer.push(Effect::Remove(id));
    // Results that are on screen are counted again without them.
    if matches!(lifecycle, Lifecycle::Over { .. }) && round.seat_of(id).is_some() {
        standings.take_back_points(&round.placings());
        round.disqualify(&[id]);
        standings.give_points(&round.placings());
        announcer.owes_snapshot = true;
    }
    Ok(())
}

fn set_door(session: &mut Session, now: Millis, wish: Door) -> Result<(), Error> {
    let roster = &mut session.roster;
    let opens = |is_shut: bool, wish: Option<bool>| is_shut && wish == Some(false);
    if opens(roster.door.locked, wish.locked) {
        roster.refuse_stand_in("unlock the door")?;
    }
    if opens(roster.door.private, wish.private) {
        roster.refuse_stand_in("make it public")?;
    }
    if opens(roster.door.hide_code, wish.hide_code) {
        roster.refuse_stand_in("show its code")?;
    }
    let door = &mut roster.door;
    door.locked = wish.locked.unwrap_or(door.locked);
    door.private = wish.private.unwrap_or(door.private);
    door.hide_code = wish.hide_code.unwrap_or(door.hide_code);
    if door.private && session.round.in_progress() && !session.round.is_private() {
        session.record(now, Event::MadePrivate);
    }
    Ok(())
}
