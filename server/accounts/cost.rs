//! What can be charged, and the limit that each cost counts against.

use crate::config::{AddressLimits, Allowance, MIN_READ_BYTES, Rate};
use crate::error::{Error, ErrorCode};
use std::time::Duration;

#[derive(Clone, Copy)]
pub enum Cost {
    /// Messages received. One that causes much work counts as several.
    Messages(u32),
    /// HTTP requests. One that causes much work counts as several.
    Requests(usize),
    /// A new session or a new name.
    Creation,
    /// A report to the operator.
    Report,
    /// Bytes written to the store.
    Stored(usize),
    /// One read of this many bytes from the store.
    Read(usize),
    /// Bytes of output.
    Sent(usize),
    /// CPU time: ticks, opponents' thinking, rebuilding a round.
    Work(Duration),
}

impl Cost {
    /// In the unit of its limits.
    pub(super) fn amount(self) -> f64 {
        match self {
            Cost::Messages(count) => f64::from(count),
            Cost::Creation | Cost::Report => 1.0,
            Cost::Requests(amount) | Cost::Stored(amount) | Cost::Sent(amount) => amount as f64,
            Cost::Read(bytes) => bytes.max(MIN_READ_BYTES) as f64,
            Cost::Work(time) => time.as_secs_f64() * 1e6,
        }
    }

    pub(super) fn limits(self) -> &'static [Limit] {
        match self {
            Cost::Messages(_) => &[Limit::Messages],
            Cost::Requests(_) => &[Limit::Requests],
            Cost::Creation => &[Limit::Creations],
            Cost::Report => &[Limit::Reports],
            Cost::Stored(_) => &[Limit::StoredToday, Limit::StoredThisMinute],
            Cost::Read(_) => &[Limit::Reads],
            Cost::Sent(_) => &[Limit::Output],
            Cost::Work(_) => &[Limit::Work],
        }
    }
}

/// Each has a bucket at the connection, and one at its address.
#[derive(Clone, Copy)]
pub enum Limit {
    Messages,
    Requests,
    Creations,
    Reports,
    StoredThisMinute,
    StoredToday,
    Reads,
    Output,
    Work,
}

impl Limit {
    pub const COUNT: usize = Limit::Work as usize + 1;

    pub fn allowance(self, limits: &AddressLimits) -> Allowance {
        match self {
            Limit::Messages => limits.messages,
            Limit::Requests => limits.requests,
            Limit::Creations => limits.creations,
            Limit::Reports => limits.reports,
            Limit::StoredThisMinute => limits.stored_in_a_minute,
            Limit::StoredToday => limits.stored_in_a_day,
            Limit::Reads => limits.reads,
            Limit::Output => limits.output,
            Limit::Work => limits.work,
        }
    }

    pub fn refusal(self, limits: &AddressLimits) -> Error {
        let name = match self {
            Limit::Messages => "messages",
            Limit::Requests => "requests",
            Limit::Creations => "new sessions and names",
            Limit::Reports => "reports",
            Limit::StoredThisMinute => "bytes stored in a minute",
            Limit::StoredToday => "bytes stored in a day",
            Limit::Reads => "bytes read from the store",
            Limit::Output => "bytes of output",
            Limit::Work => "microseconds of work",
        };
        too_many(name, self.allowance(limits).address)
    }
}

pub fn too_many(name: &str, Rate { per_second, burst }: Rate) -> Error {
    let limit = format!("{burst} at once, then {per_second} a second");
    ErrorCode::RateLimited.because(format!("too many {name} from this address; the limit is {limit}"))
}
