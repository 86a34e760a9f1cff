//! What one connection and its address have cost.

use super::address::Address;
use super::bucket::{Bucket, Seconds};
use super::cost::{Cost, Limit};
use crate::config::{HEAVY_MESSAGE_COST, NEW_ROUND_PATIENCE};
use crate::error::Error;
use crate::ids::Code;
use ipnet::IpNet;
use parking_lot::Mutex;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

/// A handle of one pointer, which may outlive its connection. The default one has no limits, and counts nothing.
#[derive(Clone, Default)]
pub struct Account {
    limited: Option<Arc<Limited>>,
}

struct Limited {
    address: Arc<Address>,
    own: Mutex<Own>,
}

impl Drop for Limited {
    fn drop(&mut self) {
        self.address.left_behind.lock().push(*self.own.get_mut());
    }
}

/// A connection's own allowance.
#[derive(Clone, Copy, Default)]
pub(super) struct Own {
    buckets: [Bucket; Limit::COUNT],
    /// Caps one connection's messages, however idle its address is.
    top_speed: Bucket,
}

/// Equal for the accounts of one address, and for all that have no limits.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AddressKey(Option<IpNet>);

impl Account {
    pub(super) fn at(address: Arc<Address>) -> Account {
        let left_behind = address.left_behind.lock().pop().unwrap_or_default();
        // Top speed is a limit on one connection, so a bot that connects for each game starts afresh.
        let own = Own { top_speed: Bucket::default(), ..left_behind };
        Account { limited: Some(Arc::new(Limited { address, own: Mutex::new(own) })) }
    }

    pub(super) fn address(&self) -> Option<&Address> {
        self.limited.as_ref().map(|limited| &*limited.address)
    }

    /// With which another node can open an account at the same address.
    pub fn ip(&self) -> Option<IpAddr> {
        self.address().map(|address| address.network.addr())
    }

    pub fn address_key(&self) -> AddressKey {
        AddressKey(self.address().map(|address| address.network))
    }

    /// Records a cost that has been paid, or must be. Returns how long to wait before the next of its kind.
    pub fn charge(&self, cost: Cost) -> Duration {
        let Some(limited) = &self.limited else { return Duration::ZERO };
        let now = limited.address.now();
        let mut wait: Seconds = 0.0;
        for &limit in cost.limits() {
            wait = wait.max(limited.take(limit, cost.amount(), now));
        }
        if let Cost::Messages(_) = cost {
            wait = wait.max(limited.take_top_speed(cost.amount(), now));
        }
        if wait == 0.0 { Duration::ZERO } else { Duration::from_secs_f64(wait) }
    }

    /// How long to wait before a cost of this kind.
    pub fn wait_for(&self, cost: Cost) -> Duration {
        let Some(limited) = &self.limited else { return Duration::ZERO };
        let now = limited.address.now();
        let mut wait: Seconds = 0.0;
        for &limit in cost.limits() {
            wait = wait.max(limited.wait_for(limit, now));
        }
        Duration::from_secs_f64(wait)
    }

    /// Refuses, by the limit's name, while the account owes anything for costs of this kind.
    pub fn expect_no_debt(&self, kind: Cost) -> Result<(), Error> {
        let Some(limited) = &self.limited else { return Ok(()) };
        limited.refuse_if_longer(0.0, kind.limits(), limited.address.now())
    }

    /// Charges for something that can be refused. Past the limit it is refused, by the limit's name, and is free.
    pub fn spend(&self, cost: Cost) -> Result<(), Error> {
        let Some(limited) = &self.limited else { return Ok(()) };
        let now = limited.address.now();
        limited.refuse_if_longer(0.0, cost.limits(), now)?;
        for &limit in cost.limits() {
            limited.take(limit, cost.amount(), now);
        }
        Ok(())
    }

    /// A round that is running is only ever slowed, so this is where storing too much is refused.
    pub fn may_begin_round(&self) -> Result<(), Error> {
        let Some(limited) = &self.limited else { return Ok(()) };
        limited.refuse_if_longer(NEW_ROUND_PATIENCE.as_secs_f64(), Cost::Stored(0).limits(), limited.address.now())
    }

    /// Notes how long one of the address's requests took. After a costly one, the next must take its turn.
    pub fn rest_after(&self, work: Duration) {
        if let Some(address) = self.address() {
            address.request_turns.rest_after(work);
        }
    }

    pub fn is_resting(&self) -> bool {
        self.address().is_some_and(|address| address.request_turns.is_resting())
    }

    /// Lets other tasks run. Of all that an address has waiting here, one goes on at a time.
    pub async fn take_turn(&self) {
        match self.address() {
            Some(address) => address.request_turns.take().await,
            None => tokio::task::yield_now().await,
        }
    }

    /// The same for a heavy message, once the connection has used up its own allowance.
    pub async fn take_message_turn(&self) {
        let Some(limited) = &self.limited else { return };
        let own = limited.own.lock().buckets[Limit::Messages as usize];
        let rate = limited.address.limits.messages.connection;
        if own.wait_for(f64::from(HEAVY_MESSAGE_COST), rate, limited.address.now()) > 0.0 {
            limited.address.message_turns.take().await;
        }
    }

    /// Once the wrong guesses are used up, only codes that this address has already used are looked up. So a guesser
    /// learns nothing more, and cannot lock the rest of a school out of its own sessions.
    pub fn may_try(&self, code: Code) -> Result<(), Error> {
        self.address().map_or(Ok(()), |address| address.may_try(code))
    }

    pub fn tried(&self, code: Code, exists: bool) {
        if let Some(address) = self.address() {
            address.tried(code, exists);
        }
    }
}

/// How long until a connection may spend again, in each of the two ways that it has.
struct Waits {
    /// From its own allowance, for which the address need only not be empty.
    own: Seconds,
    /// Beyond its own allowance, for which the address must be more than half full.
    beyond: Seconds,
}

impl Waits {
    fn shortest(&self) -> Seconds {
        self.own.min(self.beyond)
    }
}

impl Limited {
    fn waits(&self, limit: Limit, own: Bucket, shared: Bucket, now: Seconds) -> Waits {
        let rates = limit.allowance(&self.address.limits);
        let kept_back = f64::from(rates.address.burst / 2);
        Waits {
            own: own.wait_for(1.0, rates.connection, now).max(shared.wait_for(1.0, rates.address, now)),
            beyond: shared.wait_for(kept_back + 1.0, rates.address, now),
        }
    }

    /// The address pays for everything. The connection's own allowance does too, unless going beyond it is quicker.
    fn take(&self, limit: Limit, amount: f64, now: Seconds) -> Seconds {
        let rates = limit.allowance(&self.address.limits);
        let own = &mut self.own.lock().buckets[limit as usize];
        let shared = &mut self.address.buckets.lock()[limit as usize];
        let before = self.waits(limit, *own, *shared, now);
        if before.own <= before.beyond {
            own.take(amount, rates.connection, now);
        }
        shared.take(amount, rates.address, now);
        self.waits(limit, *own, *shared, now).shortest()
    }

    fn take_top_speed(&self, messages: f64, now: Seconds) -> Seconds {
        let rate = self.address.limits.top_speed;
        let bucket = &mut self.own.lock().top_speed;
        bucket.take(messages, rate, now);
        bucket.wait_for(0.0, rate, now)
    }

    fn wait_for(&self, limit: Limit, now: Seconds) -> Seconds {
        let own = self.own.lock().buckets[limit as usize];
        let shared = self.address.buckets.lock()[limit as usize];
        self.waits(limit, own, shared, now).shortest()
    }

    fn refuse_if_longer(&self, patience: Seconds, limits: &[Limit], now: Seconds) -> Result<(), Error> {
        for &limit in limits {
            if self.wait_for(limit, now) > patience {
                return Err(limit.refusal(&self.address.limits));
            }
        }
        Ok(())
    }
}
