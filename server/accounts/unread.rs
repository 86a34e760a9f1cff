//! Output that waits in memory for a slow reader, on a socket or in an HTTP answer.

use super::Account;
use super::address::Address;
use crate::config::{MAX_UNREAD_BYTES, OWN_UNREAD_BYTES, UNREAD_BYTES_OF_ALL};
use crate::error::{Error, ErrorCode};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Over the whole process, beyond what each connection may always hold.
static ALL_UNREAD_BYTES: AtomicUsize = AtomicUsize::new(0);

/// One connection's unread output, which counts against its address and the server until this is dropped.
pub struct Unread {
    account: Account,
    bytes: usize,
}

impl Unread {
    pub fn new(account: Account) -> Unread {
        Unread { account, bytes: 0 }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn set(&mut self, bytes: usize) {
        let counted_before = self.bytes.saturating_sub(OWN_UNREAD_BYTES);
        let counted_now = bytes.saturating_sub(OWN_UNREAD_BYTES);
        self.bytes = bytes;
        if counted_now == counted_before {
            return;
        }
        // Adding the wrapped difference subtracts when it is negative.
        let change = counted_now.wrapping_sub(counted_before);
        ALL_UNREAD_BYTES.fetch_add(change, Relaxed);
        if let Some(address) = self.account.address() {
            address.unread_bytes.fetch_add(change, Relaxed);
        }
    }

    /// The most that this connection may hold just now.
    pub fn limit(&self) -> usize {
        if self.is_scarce() { OWN_UNREAD_BYTES } else { MAX_UNREAD_BYTES }
    }

    /// The address, or the server, holds all that it may.
    pub fn is_scarce(&self) -> bool {
        self.full_address().is_some() || ALL_UNREAD_BYTES.load(Relaxed) > UNREAD_BYTES_OF_ALL
    }

    fn full_address(&self) -> Option<&Address> {
        self.account.address().filter(|address| address.unread_bytes.load(Relaxed) > address.limits.unread_bytes)
    }

    /// Names the limit that has made room scarce.
    pub fn refusal(&self) -> Error {
        if let Some(address) = self.full_address() {
            let mib = address.limits.unread_bytes >> 20;
            ErrorCode::RateLimited.because(format!("too much unread output for this address; the limit is {mib} MiB"))
        } else {
            let mib = UNREAD_BYTES_OF_ALL >> 20;
            ErrorCode::ServerFull.because(format!("the server is at its limit of {mib} MiB of unread output"))
        }
    }
}

impl Drop for Unread {
    fn drop(&mut self) {
        self.set(0);
    }
}
