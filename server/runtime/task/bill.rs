//! Who pays for a session.
//!
//! Whoever sends a message pays for what it adds to the store. What the session does by itself, its ticks and its
//! opponents, is paid for by one player at a time. It slows down only when none of its players can pay.

use crate::accounts::{Account, Cost};
use crate::config::{SEAT_WORK, TICK_WORK};
use crate::engine::Round;
use crate::ids::RoundId;
use crate::runtime::audience::Audience;
use std::time::Duration;

pub struct Bill {
    /// How much of which round has been paid for.
    round: RoundId,
    log_bytes: usize,
    ticks: u64,
    /// Where the player who is paying stands among the connected ones.
    payer: usize,
}

impl Bill {
    /// Nothing is owed for what the round holds already.
    pub fn settled(round: &Round) -> Bill {
        Bill { round: round.header.id, log_bytes: round.log().len(), ticks: round.ticks(), payer: 0 }
    }

    /// Charges the log's new bytes to the account that caused them.
    pub fn charge_sender(&mut self, round: &Round, sender: &Account) {
        if let Some(stored) = self.take_storage(round) {
            sender.charge(stored);
        }
    }

    /// Charges whatever else the round has cost since the last call. Returns how long to hold it back.
    pub fn charge_players(&mut self, round: &Round, audience: &Audience) -> Duration {
        let mut wait = Duration::ZERO;
        if let Some(stored) = self.take_storage(round) {
            wait = self.share(stored, audience);
        }
        if let Some(work) = self.take_work(round) {
            wait = wait.max(self.share(work, audience));
        }
        wait
    }

    /// Charges the player who is paying. Once they can pay no more, whoever can do so soonest takes over.
    pub fn share(&mut self, cost: Cost, audience: &Audience) -> Duration {
        if self.payer(audience).is_none_or(|payer| payer.charge(cost).is_zero()) {
            return Duration::ZERO;
        }
        let waits = audience.players().map(|(_, outbox)| outbox.account().wait_for(cost));
        let (next_payer, wait) = waits.enumerate().min_by_key(|&(_, wait)| wait).unwrap_or_default();
        self.payer = next_payer;
        wait
    }

    /// `None` when no player is connected, and then nothing is running.
    pub fn payer<'a>(&self, audience: &'a Audience) -> Option<&'a Account> {
        let (_, outbox) = audience.players().nth(self.payer).or_else(|| audience.players().next())?;
        Some(outbox.account())
    }

    fn take_storage(&mut self, round: &Round) -> Option<Cost> {
        if self.round != round.header.id {
            *self = Bill { round: round.header.id, log_bytes: 0, ticks: 0, payer: self.payer };
        }
        let grown = round.log().len().saturating_sub(self.log_bytes);
        self.log_bytes += grown;
        (grown > 0).then_some(Cost::Stored(grown))
    }

    /// An estimate, because timing a tick would cost a tenth as much again.
    fn take_work(&mut self, round: &Round) -> Option<Cost> {
        let ticks = (round.ticks() - self.ticks) as u32;
        self.ticks = round.ticks();
        (ticks > 0).then(|| Cost::Work((TICK_WORK + SEAT_WORK * round.seats().len() as u32) * ticks))
    }
}
