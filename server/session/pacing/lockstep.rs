//! Lockstep: every seat chooses a move, and then all are played together as one tick.
//!
//! In a game that ticks, a seat that misses a tick goes straight on, and its late answer is dropped. In a game that
//! does not, its position stays as it was, so the late answer still fits and is played on the next tick.

use super::lateness::Lateness;
use super::{Advance, Move};
use crate::config::{MAX_LOCKSTEP_AHEAD, RACE_TICK_MS, USUAL_MOVE_MS, USUAL_MOVES};
use crate::engine::{Change, Dir, Event, Millis, Round, TakenSeat};
use crate::error::{Error, ErrorCode};
use crate::ids::PlayerId;
use foldhash::HashMap;
use serde::Deserialize;
use std::collections::VecDeque;

pub struct Lockstep {
    /// How long a seat is waited for. A lone bot may sit at a breakpoint for ever, unless its options say otherwise.
    move_ms: Option<Millis>,
    /// A game that does not tick has no time limit, and ends after this many moves at the latest.
    most_moves: u32,
    /// When the wait for the coming tick began.
    asked_at: Millis,
    /// The wait for the coming tick has ended, and its misses are counted.
    is_closed: bool,
    answers: HashMap<PlayerId, Answers>,
}

#[derive(Default, Deserialize)]
struct Rules {
    move_ms: Option<Millis>,
    moves: Option<u32>,
}

/// What one player has sent.
#[derive(Default)]
struct Answers {
    /// For the coming ticks. `None` is the choice to go straight on.
    choices: VecDeque<Option<Dir>>,
    /// The longest that it took over a move which was in time and named no tick.
    slowest: Option<Millis>,
    /// One of its moves in this round was taken to be for the round before.
    was_refused: bool,
    lateness: Lateness,
}

impl Lockstep {
    pub fn new(round: &Round) -> Lockstep {
        let rules: Rules = round.header.rules().unwrap_or_default();
        Lockstep {
            move_ms: if round.header.solo { rules.move_ms } else { rules.move_ms.or(Some(USUAL_MOVE_MS)) },
            most_moves: rules.moves.unwrap_or(USUAL_MOVES),
            asked_at: 0,
            is_closed: false,
            answers: HashMap::default(),
        }
    }

    /// Whoever was behind in the last round still is, or one hung bot would hold up every round of a series.
    pub fn follow(&mut self, last: &mut Lockstep) {
        for (id, answers) in last.answers.drain() {
            if answers.lateness.owes() || answers.lateness.has_just_missed() {
                self.answers.insert(id, Answers { lateness: answers.lateness, ..Answers::default() });
            }
        }
    }

    /// A new connection owes nothing, and answers the snapshot that it is sent.
    pub fn forget(&mut self, id: PlayerId) {
        self.answers.remove(&id);
    }

    pub fn has_time_limit(&self) -> bool {
        self.move_ms.is_some()
    }

    /// Play begins or goes on. Bots answer that news, so an answer from before a pause would count twice.
    pub fn start(&mut self, round: &Round) {
        if ticks(round) && !round.header.solo && !self.is_closed {
            for answers in self.answers.values_mut() {
                answers.choices.clear();
            }
        }
    }

    /// Begins the wait for a tick, and returns when it ends.
    pub fn ask(&mut self, now: Millis) -> Option<Millis> {
        self.asked_at = now;
        self.move_ms.map(|move_ms| now + move_ms)
    }

    /// The round is over. Those who are behind will answer the state that it ended in, and that is not for the next.
    pub fn finish(&mut self, round: &Round) {
        self.answers.retain(|&id, _| round.seat_of(id).is_some());
        for taken in in_play(round) {
            let Some(Answers { lateness, was_refused, .. }) = self.answers.get_mut(&taken.player.id) else { continue };
            let will_answer = if ticks(round) {
                lateness.owes()
            } else {
                // A bot that was refused may be waiting for its position to change. It must not be refused for ever.
                lateness.has_just_missed() && !lateness.owes() && !*was_refused
            };
            if will_answer {
                lateness.owe(self.asked_at);
            }
        }
    }

    /// A bot cannot tell that a tick was the last, so it answers. This is how long such answers may take to arrive.
    pub fn rest_ms(&self, round: &Round) -> Millis {
        let slowest = in_play(round).filter_map(|taken| self.answers.get(&taken.player.id)?.slowest).max();
        let Some(slowest) = slowest else { return 0 };
        (2 * (slowest + 1)).min(self.move_ms.unwrap_or(USUAL_MOVE_MS))
    }

    /// A move came while the round was not running. It may be one that was owed.
    pub fn note_refusal(&mut self, now: Millis, from: PlayerId) {
        if let Some(answers) = self.answers.get_mut(&from).filter(|answers| answers.lateness.owes()) {
            answers.lateness.answer_late(now);
        }
    }

    /// Keeps a move for its tick, unless it is late or changes nothing.
    pub fn take(&mut self, now: Millis, turn: Move, round: &Round) -> Result<Change, Error> {
        let answers = self.answers.entry(turn.from).or_default();
        if answers.choices.len() >= MAX_LOCKSTEP_AHEAD {
            let limit = format!("in lockstep a seat may be at most {MAX_LOCKSTEP_AHEAD} moves ahead");
            return Err(Error::bad_request(limit));
        }
        if ticks(round) {
            if !answers.is_in_time(now, &turn, round) {
                return Ok(Change::Ignored);
            }
        } else if !answers.fits(&turn, round)? {
            return Ok(Change::Blocked);
        }
        if round.game().in_play(turn.seat) {
            answers.lateness.clear();
            answers.choices.push_back(turn.dir);
            if turn.tick.is_none() && !is_opponent(round, &turn) {
                answers.slowest = answers.slowest.max(Some(now - self.asked_at));
            }
        }
        Ok(Change::Unseen)
    }

    /// Whether nobody is left to wait for. `is_connected` tells who can be expected to answer.
    pub fn is_ready(&self, round: &Round, is_connected: impl Fn(PlayerId) -> bool) -> bool {
        in_play(round).all(|taken| {
            let id = taken.player.id;
            let answers = self.answers.get(&id);
            let has_chosen = answers.is_some_and(|answers| !answers.choices.is_empty());
            let is_given_up = answers.is_some_and(|answers| !answers.lateness.is_waited_for());
            has_chosen || (!round.header.solo && (is_given_up || !is_connected(id)))
        })
    }

    /// Ends the wait for the coming tick if it may, and counts the misses. Returns a later time if the tick must wait.
    pub fn close(&mut self, now: Millis, round: &mut Round, is_connected: impl Fn(PlayerId) -> bool) -> Option<Millis> {
        let move_ms = self.move_ms?;
        if !self.is_closed {
            let deadline = self.asked_at + move_ms;
            if now < deadline && !self.is_ready(round, is_connected) {
                return Some(deadline);
            }
            self.is_closed = true;
            self.count_misses(round, move_ms);
        }
        self.answers.values_mut().filter_map(|answers| answers.lateness.listen(now)).max()
    }

    fn count_misses(&mut self, round: &mut Round, move_ms: Millis) {
        for taken in in_play(round).collect::<Vec<_>>() {
            let answers = self.answers.entry(taken.player.id).or_default();
            if !answers.choices.is_empty() {
                continue;
            }
            round.apply(round.clock(), &Event::Missed(taken.seat));
            answers.choices.push_back(None);
            // An opponent's late advice never gets here, and it is asked afresh for each tick.
            if taken.player.opponent.is_some() {
                continue;
            }
            answers.lateness.count_miss();
            if ticks(round) {
                answers.lateness.owe(self.asked_at);
                answers.lateness.listen_if_in_doubt(move_ms);
            }
        }
    }

    /// Plays each seat's choice.
    pub fn advance(&mut self, round: &mut Round) -> Advance {
        self.is_closed = false;
        if !ticks(round) {
            return self.play_moves(round);
        }
        for index in 0..round.seats().len() {
            let TakenSeat { seat, player, .. } = round.seats()[index];
            let Some(answers) = self.answers.get_mut(&player.id) else { continue };
            if let Some(Some(dir)) = answers.choices.pop_front() {
                round.apply(round.clock(), &Event::Move { seat, dir, hold: 0 });
            }
        }
        Advance::Tick(round.apply(round.clock(), &Event::Tick))
    }

    /// For a game that does not tick, in which every move is owed an answer.
    fn play_moves(&mut self, round: &mut Round) -> Advance {
        let at = round.clock() + RACE_TICK_MS;
        let mut changes = Vec::new();
        let mut blocked = Vec::new();
        for TakenSeat { seat, player, .. } in round.seats().to_vec() {
            let Some(Answers { choices, .. }) = self.answers.get_mut(&player.id) else { continue };
            if let Some(Some(dir)) = choices.pop_front() {
                match round.apply(at, &Event::Move { seat, dir, hold: 0 }) {
                    Change::Blocked => blocked.push(player.id),
                    diff @ Change::Diff { .. } => changes.push(diff),
                    Change::Ignored | Change::Unseen => {}
                }
            }
            // Only now can moves that were sent ahead be judged.
            while choices.pop_front_if(|choice| choice.is_some_and(|dir| !round.game().allows(seat, dir))).is_some() {
                blocked.push(player.id);
            }
        }
        if self.has_run_its_course(round) {
            round.apply(at, &Event::End);
        }
        Advance::Moves { changes, blocked }
    }

    /// The moves are used up, or all who could still move have been given up on.
    fn has_run_its_course(&self, round: &Round) -> bool {
        let is_waited_for = |id| self.answers.get(&id).is_none_or(|answers| answers.lateness.is_waited_for());
        let is_used_up = round.seats().iter().any(|taken| taken.move_rate.moves + taken.missed >= self.most_moves);
        is_used_up || !in_play(round).any(|taken| is_waited_for(taken.player.id))
    }
}

impl Answers {
    /// In a game that ticks: whether the move is for the next tick that this player has to answer.
    fn is_in_time(&mut self, now: Millis, turn: &Move, round: &Round) -> bool {
        if let Some(tick) = turn.tick.map(u64::from) {
            self.lateness.clear();
            let next = round.ticks() + 1 + self.choices.len() as u64;
            // The page aims a little ahead. From a bot, a tick that is yet to come is one of an earlier round.
            let is_bot = round.seat(turn.seat).is_some_and(|taken| taken.player.bot);
            return tick == next || (tick > next && !is_bot);
        }
        let is_late = self.lateness.owes();
        if is_late {
            self.lateness.answer_late(now);
        }
        !is_late
    }

    /// In other games: whether the move changes anything, as far as can be told before those ahead of it are played.
    fn fits(&mut self, turn: &Move, round: &Round) -> Result<bool, Error> {
        if self.lateness.owes() {
            self.lateness.clear();
            self.was_refused = true;
            return Err(ErrorCode::NotRunning.because("this move came too late for its round; the next has begun"));
        }
        Ok(!self.choices.is_empty() || turn.dir.is_some_and(|dir| round.game().allows(turn.seat, dir)))
    }
}

fn ticks(round: &Round) -> bool {
    round.game().tick_ms().is_some()
}

fn in_play(round: &Round) -> impl Iterator<Item = TakenSeat> {
    round.seats().iter().copied().filter(|taken| round.game().in_play(taken.seat))
}

fn is_opponent(round: &Round, turn: &Move) -> bool {
    round.seat(turn.seat).is_some_and(|taken| taken.player.opponent.is_some())
}
