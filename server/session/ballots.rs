//! A crowd's votes in one beat, and the moves that they come to.

use crate::config::CROWD_SEATS;
use crate::engine::{Change, Dice, Dir, Event, Millis, Round, Seat};
use crate::ids::PlayerId;
use crate::protocol::Tally;
use foldhash::HashMap;
use std::cmp::Reverse;

pub struct Ballots {
    pub beat_ms: Millis,
    /// The time on the round's clock when this beat began.
    pub clock: Millis,
    /// Each voter's last word. A seat with one player, the host or an opponent, has an electorate of one.
    votes: HashMap<PlayerId, (Seat, Dir)>,
    /// By seat, and then by direction.
    counts: [[u32; 4]; CROWD_SEATS],
    /// Settles ties. They are not the round's own dice, because only the played moves go in the log.
    dice: Dice,
}

impl Ballots {
    pub fn new(round: &Round, beat_ms: Millis) -> Ballots {
        let dice = Dice::new(&format!("ties {} {}", round.header.seed, round.clock()));
        Ballots { beat_ms, clock: round.clock(), votes: HashMap::default(), counts: Default::default(), dice }
    }

    pub fn vote(&mut self, voter: PlayerId, seat: Seat, dir: Dir) {
        if let Some((seat, dir)) = self.votes.insert(voter, (seat, dir)) {
            self.counts[usize::from(seat)][dir as usize] -= 1;
        }
        self.counts[usize::from(seat)][dir as usize] += 1;
    }

    /// The votes so far for each seat in play.
    pub fn tallies(&self, round: &Round) -> Vec<Tally> {
        let seats = round.seats().iter().filter(|taken| !taken.left);
        let tallies = seats.map(|taken| {
            let [up, down, left, right] = self.counts[usize::from(taken.seat)];
            Tally { seat: taken.seat, up, down, left, right, played: None }
        });
        tallies.collect()
    }

    /// Plays each seat's choice, ticks a game that ticks, and opens the next beat.
    pub fn end_beat(&mut self, round: &mut Round) -> (Vec<Tally>, Vec<Change>) {
        let mut tallies = self.tallies(round);
        let mut changes = Vec::new();
        for tally in &mut tallies {
            if let Some((dir, change)) = self.play_favourite(round, tally.seat) {
                tally.played = Some(dir);
                changes.push(change);
            }
        }
        changes.push(round.apply(self.clock, &Event::Tick));
        self.clock += self.beat_ms;
        if let Some(limit) = round.header.limit_ms.filter(|&limit| self.clock >= limit) {
            round.apply(limit, &Event::End);
        }
        self.votes.clear();
        self.counts = Default::default();
        (tallies, changes)
    }

    /// Plays the direction with the most votes, of those that do something.
    fn play_favourite(&mut self, round: &mut Round, seat: Seat) -> Option<(Dir, Change)> {
        let counts = self.counts[usize::from(seat)];
        let mut choices = Dir::ALL.map(|dir| (Reverse(counts[dir as usize]), self.dice.below(usize::MAX), dir));
        choices.sort_by_key(|&(votes, lot, _)| (votes, lot));
        for (Reverse(votes), _, dir) in choices {
            if votes > 0 && round.game().in_play(seat) && round.game().allows(seat, dir) {
                let change = round.apply(self.clock, &Event::Move { seat, dir, hold: 0 });
                if change != Change::Blocked {
                    return Some((dir, change));
                }
            }
        }
        None
    }
}
