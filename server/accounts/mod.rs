//! What connections and their addresses have cost, and how much more they may.
//!
//! Each cost has a small allowance at the connection, sized for an honest one, and a large one at the address. All
//! use counts against the address. A connection that has spent its own allowance may go on, but only while the
//! address has more than half of its allowance left. So the greedy wait for one another, and the other half is
//! always there for the rest of the school. A new connection takes over the allowance of the last one that ended, so
//! nothing is gained by connecting again.

mod account;
mod address;
mod bucket;
mod cost;
mod turns;
mod unread;

pub use account::{Account, AddressKey};
pub use cost::Cost;
pub use unread::Unread;

use crate::config::{AddressLimits, Limits};
use crate::error::{Error, ErrorCode};
use address::Address;
use ipnet::IpNet;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// A home is commonly given a whole /56, and may use any address in it.
const IPV6_PREFIX: u8 = 56;
const PRUNE_EVERY: Duration = Duration::from_secs(30);

/// Opens accounts, and counts the server's connections.
pub struct Accounts {
    /// `None` under `--no-limits`.
    limits: Option<Arc<AddressLimits>>,
    addresses: Mutex<Addresses>,
    connections: Arc<AtomicUsize>,
    max_connections: usize,
}

struct Addresses {
    by_network: HashMap<IpNet, Arc<Address>>,
    pruned_at: Instant,
}

impl Accounts {
    pub fn new(limits: &Limits) -> Accounts {
        Accounts {
            limits: limits.per_address.clone().map(Arc::new),
            addresses: Mutex::new(Addresses { by_network: HashMap::new(), pruned_at: Instant::now() }),
            connections: Arc::default(),
            max_connections: limits.connections,
        }
    }

    pub fn connections(&self) -> usize {
        self.connections.load(Relaxed)
    }

    /// The account of a new connection from this address.
    pub fn open(&self, from: IpAddr) -> Account {
        let Some(limits) = &self.limits else { return Account::default() };
        let prefix = if from.is_ipv4() { 32 } else { IPV6_PREFIX };
        let network = IpNet::new_assert(from, prefix).trunc();
        let mut addresses = self.addresses.lock();
        if addresses.pruned_at.elapsed() > PRUNE_EVERY {
            addresses.pruned_at = Instant::now();
            addresses.by_network.retain(|_, address| Arc::strong_count(address) > 1 || !address.owes_nothing());
        }
        let first_seen = || Arc::new(Address::new(network, limits.clone()));
        Account::at(addresses.by_network.entry(network).or_insert_with(first_seen).clone())
    }

    /// Counts a connection against the server and its address, if both have room.
    pub fn admit(&self, account: Account) -> Result<Permit, Error> {
        if self.connections() >= self.max_connections {
            let cause = format!("the server is at its limit of {} connections", self.max_connections);
            return Err(ErrorCode::ServerFull.because(cause));
        }
        self.connections.fetch_add(1, Relaxed);
        let permit = Permit { connections: self.connections.clone(), account: Mutex::default() };
        permit.assign(account)?;
        Ok(permit)
    }
}

/// One connection's place on the server and at its address, until this is dropped.
pub struct Permit {
    connections: Arc<AtomicUsize>,
    account: Mutex<Account>,
}

impl Permit {
    /// Counts the connection against this account's address from now on.
    pub fn assign(&self, account: Account) -> Result<(), Error> {
        if let Some(address) = account.address() {
            address.connect()?;
        }
        let earlier = std::mem::replace(&mut *self.account.lock(), account);
        if let Some(address) = earlier.address() {
            address.disconnect();
        }
        Ok(())
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.connections.fetch_sub(1, Relaxed);
        if let Some(address) = self.account.get_mut().address() {
            address.disconnect();
        }
    }
}
