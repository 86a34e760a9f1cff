//! Every limit and timeout, each with its reason. `docs/limits.md` lists them for operators.

use crate::engine::Millis;
use ipnet::IpNet;
use std::time::Duration;
use url::Url;

/// What the operator chose.
#[derive(Clone, Default)]
pub struct Config {
    pub limits: Limits,
    pub public_url: Option<Url>,
    /// Origins such as `https://example.org`, or `*`.
    pub allow_origins: Vec<String>,
    pub trusted_proxies: Vec<IpNet>,
    pub admin_token: Option<String>,
}

/// A steady rate, with room for a burst.
#[derive(Clone, Copy)]
pub struct Rate {
    pub per_second: f64,
    pub burst: u32,
}

#[derive(Clone)]
pub struct Limits {
    pub connections: usize,
    /// Sessions in memory.
    pub sessions: usize,
    /// `None` under `--no-limits`.
    pub per_client: Option<ClientLimits>,
    /// For a request's headers, which also ends idle keep-alive connections; and again for `hello`.
    pub handshake: Duration,
    /// Well under the 60 s after which proxies drop a silent socket. A peer that misses one whole period has gone.
    pub heartbeat: Duration,
    /// How long a session with no connection stays in memory.
    pub idle: Duration,
}

/// Sized so that a school behind one address never meets them.
#[derive(Clone)]
pub struct ClientLimits {
    /// A browser holds up to six HTTP connections beside its socket.
    pub connections: usize,
    pub requests: Rate,
    /// New sessions and new names: what a visitor makes us store.
    pub creations: Rate,
    pub wrong_codes: Rate,
    pub messages_per_address: Rate,
    pub messages_per_connection: Rate,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            connections: 100_000,
            sessions: 100_000,
            per_client: Some(ClientLimits::default()),
            handshake: Duration::from_secs(10),
            heartbeat: Duration::from_secs(20),
            idle: Duration::from_secs(30),
        }
    }
}

impl Default for ClientLimits {
    fn default() -> ClientLimits {
        ClientLimits {
            connections: 2000,
            requests: Rate { per_second: 500.0, burst: 20_000 },
            creations: Rate { per_second: 10.0, burst: 2000 },
            wrong_codes: Rate { per_second: 1.0, burst: 300 },
            messages_per_address: Rate { per_second: 4000.0, burst: 40_000 },
            messages_per_connection: Rate { per_second: 200.0, burst: 1000 },
        }
    }
}

// Sockets

/// The largest honest message, an indented 8×8 board of huge tiles, is about 2 KiB.
pub const MAX_MESSAGE_BYTES: usize = 8 * 1024;
/// Zeroed before every read and kept for the connection's life, so it is only as large as a few moves.
pub const READ_BUFFER_BYTES: usize = 256;
/// A message that may send snapshots to a whole session counts as this many moves.
pub const HEAVY_MESSAGE_COST: u32 = 20;
/// Past this much unsent output, the reader has stalled and is dropped. Past half of it we stop reading from the
/// client, which slows a bot that sends without reading; that is more than a player is sent while 64 seats fill.
pub const BACKLOG_LIMIT_BYTES: usize = 1024 * 1024;
/// While all sockets together hold more than the first, each may hold only the second. Otherwise one address's
/// stalled readers could take gigabytes.
pub const ALL_BACKLOGS_BYTES: usize = 16 << 20;
pub const TIGHT_BACKLOG_BYTES: usize = 32 * 1024;
/// Left alone, the kernel holds about 4 MB for each stalled reader.
pub const KERNEL_SEND_BYTES: usize = 64 * 1024;
/// Frees a connection whose peer accepts no data, which covers stalled HTTP responses.
pub const KERNEL_STALL_TIMEOUT: Duration = Duration::from_secs(60);
/// Room for everyone to reconnect at once after a restart.
pub const LISTEN_BACKLOG: i32 = 8192;
/// Connections past a limit that may wait to be told so. Any more are just closed.
pub const MAX_REFUSALS: usize = 128;
/// The most rows in one page of `/scores` or `/sessions`.
pub const MAX_PAGE: usize = 1000;
pub const RECENT_GAMES: usize = 50;

// Sessions

pub const COUNTDOWN_MS: Millis = 3000;
/// With the countdown, both keep a visitor's wait for a quick match under 10 s.
pub const MATCH_LOBBY_MS: Millis = 3000;
pub const MATCH_RESULTS_MS: Millis = 6000;
/// Built-in opponents fill a matched session to this many seats.
pub const MATCH_SEATS: usize = 4;
/// Outlasts a sleeping phone or a change of network.
pub const SEAT_GRACE_MS: Millis = 60_000;
/// Outlasts a reload, without leaving a party leaderless for long.
pub const HOST_GRACE_MS: Millis = 15_000;
/// The seats, and as many again for those who stand by or have gone away.
pub const MAX_MEMBERS: usize = 128;
pub const MAX_STANDINGS: usize = 128;
pub const MAX_REMOVED: usize = 256;
/// A second's lead at the fastest tick.
pub const MAX_HOLD_TICKS: u64 = 50;
pub const MAX_LOCKSTEP_AHEAD: usize = 1024;
/// How long other seats wait for one in lockstep. A lone bot may sit at a breakpoint for ever.
pub const LOCKSTEP_PATIENCE_MS: Millis = 10_000;
/// A strong opponent moves on every fourth beat, and an easy one on every seventh.
pub const OPPONENT_BEAT_MS: Millis = 100;
/// A perfect game of either kind takes under 300,000 events. A round that reaches a limit ends, and counts.
pub const MAX_ROUND_EVENTS: u32 = 500_000;
pub const MAX_LOG_BYTES: usize = 2 << 20;

/// How long a session with nobody in it can be taken up again.
pub const KEEP_UNFINISHED: Duration = Duration::from_hours(30 * 24);
pub const KEEP_PARTY: Duration = Duration::from_hours(24);
pub const KEEP_OTHER: Duration = Duration::from_mins(10);

// Fan-out

/// Ticks wait for the next line of this grid, so that one wake-up serves many sessions.
pub const TICK_GRID_MS: Millis = 4;
/// Rivals' moves wait this long for others to share a write with. A player's own move never waits.
pub const RIVAL_HOLD_MS: Millis = 80;
/// An audience up to this size gets every message at once.
pub const SMALL_AUDIENCE: usize = 200;
/// A larger one waits 1 ms for every five spectators, up to this: three Snake ticks to a write.
pub const GALLERY_HOLD_MS: Millis = 405;
/// Before a larger one, players who come and go within this long are told of together. Each list is 6 KiB a spectator.
pub const GALLERY_ROSTER_MS: Millis = 250;
/// A gallery is written to in slices of this many, with the players served in between.
pub const GALLERY_SLICE: usize = 100;
pub const AUDIENCE_NOTICE_MS: Millis = 1000;

// The store

/// With the commit's own time, this keeps a crash from losing more than a second of play.
pub const COMMIT_PERIOD: Duration = Duration::from_millis(500);
/// When many rounds are ending, they gather for this long to share a commit.
pub const COMMIT_GAP: Duration = Duration::from_millis(25);
/// After this, a round's results are announced as not stored.
pub const STORE_PATIENCE: Duration = Duration::from_secs(3);
/// Finished rounds kept in memory while the store is failing.
pub const MAX_BACKLOG_BYTES: usize = 64 << 20;
pub const EXPIRY_SWEEP: Duration = Duration::from_secs(30);
/// Leaves time to close the sockets within the 5 s that an operator is promised.
pub const SHUTDOWN_PATIENCE: Duration = Duration::from_millis(3500);

// Several nodes

pub const NODE_HEARTBEAT: Duration = Duration::from_millis(400);
/// A node that is silent for this long loses its sessions.
pub const NODE_LEASE: Duration = Duration::from_secs(4);
/// Each node tells the others of this many of its public sessions, the most interesting first.
pub const SHARED_LISTINGS: usize = 2000;
