//! Limits for one address, and the count of all connections.

use super::bucket::Bucket;
use crate::config::{ClientLimits, Limits};
use crate::error::{Error, ErrorCode};
use crate::ids::Code;
use ipnet::IpNet;
use parking_lot::Mutex;
use std::collections::{HashMap, VecDeque};
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// A home is commonly given a whole /56, and may use any address in it.
const IPV6_PREFIX: u8 = 56;
/// Codes remembered as good for each address.
const KNOWN_CODES: usize = 512;
const PRUNE_EVERY: Duration = Duration::from_secs(30);

struct Usage {
    connections: usize,
    max_connections: usize,
    requests: Bucket,
    creations: Bucket,
    wrong_codes: Bucket,
    messages: Bucket,
    known_codes: VecDeque<Code>,
}

/// One address's allowance. A client that limits do not apply to has none to use up.
#[derive(Clone, Default)]
pub struct Account(Option<SharedUsage>);

type SharedUsage = Arc<Mutex<Usage>>;

impl Account {
    fn with<T>(&self, unlimited: T, apply: impl FnOnce(&mut Usage) -> T) -> T {
        self.0.as_ref().map_or(unlimited, |usage| apply(&mut usage.lock()))
    }

    pub fn is_limited(&self) -> bool {
        self.0.is_some()
    }

    pub fn request(&self, cost: u32) -> Result<(), Error> {
        self.with(Ok(()), |usage| usage.requests.take(cost, "requests"))
    }

    pub fn create(&self) -> Result<(), Error> {
        self.with(Ok(()), |usage| usage.creations.take(1, "new sessions and names"))
    }

    /// How long to wait before handling something that counts as `cost` messages.
    pub fn message(&self, now: Instant, cost: u32) -> Duration {
        self.with(Duration::ZERO, |usage| usage.messages.borrow(now, cost))
    }

    /// Once the wrong guesses are used up, only codes that this address has already used are looked up. So a guesser
    /// learns nothing more, and cannot lock the rest of a school out of its own sessions.
    pub fn may_try(&self, code: Code) -> Result<(), Error> {
        self.with(Ok(()), |usage| match usage.wrong_codes.check(1, "wrong session codes") {
            Err(_) if usage.known_codes.contains(&code) => Ok(()),
            verdict => verdict,
        })
    }

    pub fn tried(&self, code: Code, exists: bool) {
        self.with((), |usage| {
            if !exists {
                usage.wrong_codes.borrow(Instant::now(), 1);
                return;
            }
            usage.known_codes.retain(|&known| known != code);
            usage.known_codes.truncate(KNOWN_CODES - 1);
            usage.known_codes.push_front(code);
        });
    }

    /// Counts a connection against the address.
    pub fn connect(self) -> Result<Connected, Error> {
        let admitted = self.with(Ok(()), |usage| {
            if usage.connections == usage.max_connections {
                let cause = format!("too many connections from this address; the limit is {}", usage.max_connections);
                return Err(ErrorCode::RateLimited.because(cause));
            }
            usage.connections += 1;
            Ok(())
        });
        admitted.map(|()| Connected(self))
    }
}

pub struct Connected(pub Account);

impl Drop for Connected {
    fn drop(&mut self) {
        self.0.with((), |usage| usage.connections -= 1);
    }
}

/// One of the server's connections, for as long as it is held.
pub struct Permit {
    total: Arc<AtomicUsize>,
    pub connected: Mutex<Connected>,
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.total.fetch_sub(1, Relaxed);
    }
}

pub struct Accounts {
    limits: Option<ClientLimits>,
    max_total: usize,
    total: Arc<AtomicUsize>,
    /// And when it was last pruned.
    usage: Mutex<(HashMap<IpNet, SharedUsage>, Instant)>,
}

impl Accounts {
    pub fn new(limits: &Limits) -> Accounts {
        let usage = (HashMap::new(), Instant::now()).into();
        Accounts { limits: limits.per_client.clone(), max_total: limits.connections, total: Arc::default(), usage }
    }

    pub fn total(&self) -> usize {
        self.total.load(Relaxed)
    }

    pub fn at(&self, address: Option<IpAddr>) -> Account {
        let Some((address, limits)) = address.zip(self.limits.as_ref()) else { return Account::default() };
        let network = IpNet::new_assert(address, if address.is_ipv4() { 32 } else { IPV6_PREFIX }).trunc();
        let (now, (all, pruned)) = (Instant::now(), &mut *self.usage.lock());
        if now > *pruned + PRUNE_EVERY {
            *pruned = now;
            all.retain(|_, usage| {
                let (held, usage) = (Arc::strong_count(usage) > 1, usage.lock());
                held || [&usage.requests, &usage.creations, &usage.wrong_codes, &usage.messages]
                    .iter()
                    .any(|bucket| !bucket.is_full(now))
            });
        }
        let new = || Usage {
            connections: 0,
            max_connections: limits.connections,
            requests: Bucket::new(limits.requests),
            creations: Bucket::new(limits.creations),
            wrong_codes: Bucket::new(limits.wrong_codes),
            messages: Bucket::new(limits.messages_per_address),
            known_codes: VecDeque::new(),
        };
        Account(Some(all.entry(network).or_insert_with(|| Arc::new(new().into())).clone()))
    }

    pub fn admit(&self, account: Account) -> Result<Permit, Error> {
        if self.total() >= self.max_total {
            return Err(
                ErrorCode::ServerFull.because(format!("the server is at its limit of {} connections", self.max_total))
            );
        }
        let connected = account.connect()?.into();
        self.total.fetch_add(1, Relaxed);
        Ok(Permit { total: self.total.clone(), connected })
    }
}
