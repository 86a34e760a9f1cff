//! Built-in opponents: how many there are, and the questions from which their moves come.

use super::roster::Roster;
use super::secrets::Secrets;
use crate::config::{MATCH_SEATS, OPPONENT_TURN_MS};
use crate::engine::{Adviser, Dice, Dir, Event, Level, Millis, Mode, Phase, Player, Round, Seat};
use crate::ids::RoundId;
use crate::names;

/// Adds an opponent, under a name that nobody here has.
pub fn add(roster: &mut Roster, level: Level, secrets: &mut Secrets) {
    loop {
        let id = secrets.draw();
        let name = names::generated(id);
        if roster.members.iter().all(|member| roster.name(member.player.id) != name) {
            return roster.add(Player { id, bot: false, opponent: Some(level) }, None, true);
        }
    }
}

/// Opponents give way to people, and make up the numbers in a matched session.
pub fn balance(roster: &mut Roster, round: &Round, mode: &Mode, secrets: &mut Secrets) {
    // Where a latecomer must wait for the next round, the opponent whose seat they get plays on until then.
    if round.in_progress() && !mode.late_entry {
        return;
    }
    let seats = if roster.is_matched() { mode.max_seats.min(MATCH_SEATS) } else { mode.max_seats };
    while roster.seats_wanted() > seats && roster.dismiss_an_opponent() {}
    let is_filling = roster.is_matched() && round.phase() == Phase::Waiting;
    while is_filling && roster.seats_wanted() < seats && round.game().adviser().is_some() {
        let level = if roster.has_opponents() { Level::Easy } else { Level::Strong };
        add(roster, level, secrets);
    }
}

/// The point in a round that a question is about. A game that does not tick stays at tick 0.
#[derive(Clone, Copy, PartialEq)]
pub struct Moment {
    round: RoundId,
    tick: u64,
}

impl Moment {
    fn of(round: &Round) -> Moment {
        Moment { round: round.header.id, tick: round.ticks() }
    }
}

/// How far the opponents have got with their next moves.
#[derive(PartialEq)]
pub enum Thinking {
    Idle,
    Asked(Moment),
    Answered(Moment),
}

impl Thinking {
    /// In a game that ticks, every opponent is asked once for each tick.
    pub fn ask_for_tick(&mut self, round: &Round) -> Option<Question> {
        if *self == Thinking::Answered(Moment::of(round)) {
            return None;
        }
        self.ask(round, |_, _| true)
    }

    /// In other games they move at a human pace: a strong one on every fourth turn, and an easy one on every seventh.
    pub fn ask_whose_turn_it_is(&mut self, now: Millis, round: &Round) -> Option<Question> {
        let turn = now / OPPONENT_TURN_MS;
        let is_due = |seat: Seat, level: Level| {
            let turns_apart = if level == Level::Strong { 4 } else { 7 };
            (turn + u64::from(seat)).is_multiple_of(turns_apart)
        };
        self.ask(round, is_due)
    }

    fn ask(&mut self, round: &Round, is_due: impl Fn(Seat, Level) -> bool) -> Option<Question> {
        let moment = Moment::of(round);
        let unasked: Vec<_> = in_play(round).filter(|&(seat, level)| is_due(seat, level)).collect();
        if unasked.is_empty() || *self == Thinking::Asked(moment) {
            return None;
        }
        let adviser = round.game().adviser()?;
        *self = Thinking::Asked(moment);
        let advice = Advice { moment, moves: Vec::new() };
        // Their dice come from something public, so they learn nothing of the round's.
        let moves: u32 = round.seats().iter().map(|taken| taken.move_rate.moves).sum();
        let progress = if round.game().tick_ms().is_some() { round.ticks() } else { moves.into() };
        let dice = Dice::new(&progress.to_string());
        Some(Question { adviser, dice, unasked, advice })
    }

    /// The moves to play, which are none if the game has moved on since the question.
    pub fn accept(&mut self, advice: Advice, round: &Round) -> Vec<(Seat, Option<Dir>)> {
        if *self != Thinking::Asked(advice.moment) {
            return Vec::new();
        }
        if advice.moment != Moment::of(round) || round.phase() != Phase::Running {
            *self = Thinking::Idle;
            return Vec::new();
        }
        *self = Thinking::Answered(advice.moment);
        advice.moves
    }

    /// Just before a tick: opponents whose advice has not come still turn from what is straight ahead.
    pub fn use_reflexes_if_late(&self, round: &mut Round) {
        if !matches!(self, Thinking::Asked(_)) {
            return;
        }
        for (seat, _) in in_play(round).collect::<Vec<_>>() {
            if let Some(dir) = round.game().reflex(seat) {
                round.apply(round.clock(), &Event::Move { seat, dir, hold: 0 });
            }
        }
    }
}

/// The opponents that have something to steer.
fn in_play(round: &Round) -> impl Iterator<Item = (Seat, Level)> {
    let opponents = round.seats().iter().filter_map(|taken| Some((taken.seat, taken.player.opponent?)));
    opponents.filter(|&(seat, _)| round.game().in_play(seat))
}

/// A copy of the position, and the opponents who are to move in it.
pub struct Question {
    adviser: Box<dyn Adviser>,
    dice: Dice,
    unasked: Vec<(Seat, Level)>,
    advice: Advice,
}

/// A move for each opponent in a question. `None` is the choice to do nothing.
pub struct Advice {
    moment: Moment,
    moves: Vec<(Seat, Option<Dir>)>,
}

impl Question {
    /// The slow part, for one opponent. Other sessions' questions can so take turns with a long one.
    pub fn think_for_one(&mut self) {
        if let Some((seat, level)) = self.unasked.pop() {
            self.advice.moves.push((seat, self.adviser.advise(seat, level, &mut self.dice)));
        }
    }

    pub fn is_answered(&self) -> bool {
        self.unasked.is_empty()
    }

    pub fn into_advice(self) -> Advice {
        self.advice
    }
}
