//! What all the connections from one address share.

use super::account::Own;
use super::bucket::{Bucket, Seconds};
use super::cost::{Limit, too_many};
use super::turns::Turns;
use crate::config::{AddressLimits, KNOWN_CODES};
use crate::error::{Error, ErrorCode};
use crate::ids::Code;
use ipnet::IpNet;
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

pub struct Address {
    pub network: IpNet,
    pub limits: Arc<AddressLimits>,
    pub buckets: Mutex<[Bucket; Limit::COUNT]>,
    /// The allowances of accounts that have ended, for new ones to take over.
    pub left_behind: Mutex<Vec<Own>>,
    /// Apart, so that a flood of requests keeps nobody from starting a game.
    pub request_turns: Turns,
    pub message_turns: Turns,
    /// Unread output, beyond what each connection may always hold.
    pub unread_bytes: AtomicUsize,
    connections: AtomicUsize,
    codes: Mutex<Codes>,
    first_seen: Instant,
}

#[derive(Default)]
struct Codes {
    wrong: Bucket,
    /// Those that led to a session, the latest first.
    known: VecDeque<Code>,
}

impl Address {
    pub fn new(network: IpNet, limits: Arc<AddressLimits>) -> Address {
        Address {
            network,
            limits,
            buckets: Mutex::default(),
            left_behind: Mutex::default(),
            request_turns: Turns::default(),
            message_turns: Turns::default(),
            unread_bytes: AtomicUsize::new(0),
            connections: AtomicUsize::new(0),
            codes: Mutex::default(),
            first_seen: Instant::now(),
        }
    }

    pub fn now(&self) -> Seconds {
        self.first_seen.elapsed().as_secs_f64()
    }

    /// Forgetting the address would give it nothing back.
    pub fn owes_nothing(&self) -> bool {
        let now = self.now();
        self.buckets.lock().iter().all(|bucket| bucket.is_full(now)) && self.codes.lock().wrong.is_full(now)
    }

    pub fn connect(&self) -> Result<(), Error> {
        let limit = self.limits.connections;
        if self.connections.fetch_add(1, Relaxed) >= limit {
            self.disconnect();
            let cause = format!("too many connections from this address; the limit is {limit}");
            return Err(ErrorCode::RateLimited.because(cause));
        }
        Ok(())
    }

    pub fn disconnect(&self) {
        self.connections.fetch_sub(1, Relaxed);
    }

    pub fn may_try(&self, code: Code) -> Result<(), Error> {
        let codes = self.codes.lock();
        let may_guess = codes.wrong.wait_for(1.0, self.limits.wrong_codes, self.now()) == 0.0;
        if may_guess || codes.known.contains(&code) {
            return Ok(());
        }
        Err(too_many("wrong session codes", self.limits.wrong_codes))
    }

    pub fn tried(&self, code: Code, exists: bool) {
        let mut codes = self.codes.lock();
        codes.known.retain(|&known| known != code);
        if exists {
            codes.known.truncate(KNOWN_CODES - 1);
            codes.known.push_front(code);
        } else {
            codes.wrong.take(1.0, self.limits.wrong_codes, self.now());
        }
    }
}
