//! Every limit and timeout, each with its reason. `docs/limits.md` lists them for operators.

use crate::engine::Millis;
use crate::names::NameRule;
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
    /// How players can reach the operator.
    pub contact: Option<String>,
    /// How long a replay that is nobody's best is kept. `None` is for ever.
    pub keep: Option<Duration>,
    pub names: NameRule,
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
    pub per_address: Option<AddressLimits>,
    /// For a request's headers, which also ends idle keep-alive connections; and again for `hello`.
    pub handshake: Duration,
    /// Well under the 60 s after which proxies drop a silent socket. A connection that misses one whole period has gone.
    pub heartbeat: Duration,
    /// How long a session with no connection stays in memory.
    pub idle: Duration,
}

/// How much of one cost is allowed. `accounts` says how the two rates work together.
#[derive(Clone, Copy)]
pub struct Allowance {
    /// What an honest connection needs.
    pub connection: Rate,
    pub address: Rate,
}

/// Sized so that a school of 1,500 behind one address never meets them.
#[derive(Clone)]
pub struct AddressLimits {
    /// A browser holds up to six HTTP connections beside its socket.
    pub connections: usize,
    /// Unread output, beyond what each connection may always hold.
    pub unread_bytes: usize,
    pub wrong_codes: Rate,
    /// The most messages on one connection.
    pub top_speed: Rate,
    pub messages: Allowance,
    pub requests: Allowance,
    /// New sessions and new names.
    pub creations: Allowance,
    pub reports: Allowance,
    /// These four are in bytes.
    pub stored_in_a_minute: Allowance,
    pub stored_in_a_day: Allowance,
    pub reads: Allowance,
    pub output: Allowance,
    /// In microseconds of CPU time.
    pub work: Allowance,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            connections: 100_000,
            sessions: 100_000,
            per_address: Some(AddressLimits::default()),
            handshake: Duration::from_secs(10),
            heartbeat: Duration::from_secs(20),
            idle: Duration::from_secs(30),
        }
    }
}

impl Default for AddressLimits {
    fn default() -> AddressLimits {
        let rate = |burst, per_second| Rate { burst, per_second };
        AddressLimits {
            connections: 2000,
            unread_bytes: 12 << 20,
            wrong_codes: rate(300, 1.0),
            top_speed: rate(1000, 200.0),
            // The page sends 41 to come back after a restart, and then about six a second.
            messages: Allowance { connection: rate(100, 12.0), address: rate(160_000, 15_000.0) },
            // The page's first load takes about 50.
            requests: Allowance { connection: rate(60, 1.0), address: rate(80_000, 1000.0) },
            creations: Allowance { connection: rate(5, 0.02), address: rate(8000, 20.0) },
            reports: Allowance { connection: rate(5, 0.002), address: rate(20, 0.005) },
            // A game of Snake stores 600 bytes to begin, and 25 a second. The address's total stays under 4 MB and 500 MB.
            stored_in_a_minute: Allowance { connection: rate(1000, 40.0), address: rate(1_200_000, 45_000.0) },
            stored_in_a_day: Allowance { connection: rate(200_000, 5.0), address: rate(400_000_000, 1100.0) },
            reads: Allowance { connection: rate(32_000, 2000.0), address: rate(64_000_000, 4e6) },
            // A race of 64 people sends each spectator about 25 kB a second, and a hall holds 2,000.
            output: Allowance { connection: rate(256_000, 32_000.0), address: rate(480_000_000, 80e6) },
            // A game of Snake takes 100 µs a second, and a party of 64 with opponents under 1% of a core.
            work: Allowance { connection: rate(10_000, 500.0), address: rate(8_000_000, 400_000.0) },
        }
    }
}

// Accounts

/// Session codes remembered as good for each address.
pub const KNOWN_CODES: usize = 512;
/// The store reads whole pages, so a smaller read costs as much as this.
pub const MIN_READ_BYTES: usize = 4096;
/// A new round is refused if it would have to wait longer than this to store anything.
pub const NEW_ROUND_PATIENCE: Duration = Duration::from_secs(1);
/// A connection that is this far past its share of output is closed. The half of an address's output that is kept
/// back must last longer, or the others would be closed with it.
pub const OUTPUT_PATIENCE: Duration = Duration::from_secs(2);
/// Past this much unread output, the reader has stalled and is dropped. Past half of it we stop reading from the
/// connection, which slows a bot that sends without reading; that is more than a player is sent while 64 seats fill.
pub const MAX_UNREAD_BYTES: usize = 1024 * 1024;
/// Any connection may hold this much unread output. It may hold more only while its address and the server have room.
pub const OWN_UNREAD_BYTES: usize = 16 * 1024;
/// The server's room for what connections hold beyond that.
pub const UNREAD_BYTES_OF_ALL: usize = 48 << 20;

// HTTP

/// A request counts once more for each of these that it takes to answer.
pub const REQUEST_WORK: Duration = Duration::from_micros(50);
/// After a request that took this long, its address's next one waits this many times as long.
pub const COSTLY_REQUEST: Duration = Duration::from_micros(200);
pub const REST_PER_WORK: u32 = 2;
/// Past the limit on requests each waits this long for its answer, or refusing a flood would take a whole core.
pub const REQUEST_BRAKE: Duration = Duration::from_millis(500);

// Sockets

/// The largest honest message, an indented 8×8 board of huge tiles, is about 2 KiB.
pub const MAX_MESSAGE_BYTES: usize = 8 * 1024;
/// Zeroed before every read and kept for the connection's life, so it is only as large as a few moves.
pub const READ_BUFFER_BYTES: usize = 256;
/// A move or a ping that is padded counts once more for each of these.
pub const LIGHT_MESSAGE_BYTES: usize = 512;
/// A message that may send snapshots to a whole session counts as this many moves.
pub const HEAVY_MESSAGE_COST: u32 = 20;
/// Left alone, the kernel holds about 4 MB for each stalled reader.
pub const KERNEL_SEND_BYTES: usize = 64 * 1024;
/// Frees a connection whose other end accepts no data, which covers stalled HTTP responses.
pub const KERNEL_STALL_TIMEOUT: Duration = Duration::from_secs(60);
/// How long a closing socket gets to take its last bytes.
pub const CLOSING_PATIENCE: Duration = Duration::from_secs(1);
/// Room for everyone to reconnect at once after a restart.
pub const LISTEN_BACKLOG: i32 = 8192;
/// Connections past a limit that may wait to be told so. Any more are just closed.
pub const MAX_REFUSALS: usize = 128;
/// How long each of those may take to ask.
pub const REFUSAL_PATIENCE: Duration = Duration::from_secs(2);
/// The most rows in one page of `/scores` or `/sessions`.
pub const MAX_PAGE: usize = 1000;
pub const RECENT_GAMES: usize = 50;
/// A player's page has their daily challenges of so many days.
pub const RECENT_DAYS: usize = 30;
/// Days whose daily boards are in memory: today, yesterday, and a few that someone is looking at.
pub const DAYS_IN_MEMORY: usize = 6;

// Sessions

pub const COUNTDOWN_MS: Millis = 3000;
/// Either of these and the countdown take under 10 s, which is the longest wait for a quick match.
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
/// How many of those who have left a party its host can still see, and remove.
pub const MAX_LEAVERS: usize = 32;
/// A round in which nothing has moved for this long is not worth watching.
pub const LULL_MS: Millis = 10_000;
/// A contest is close while the runner-up has this much of the leader's score.
pub const CLOSE_PERCENT: u64 = 85;
/// A second's lead at the fastest tick.
pub const MAX_HOLD_TICKS: u64 = 50;
pub const MAX_LOCKSTEP_AHEAD: usize = 1024;
/// How long other seats wait for one in lockstep, unless the option `move_ms` is set.
pub const USUAL_MOVE_MS: Millis = 10_000;
/// After this many, a seat is not waited for until it answers.
pub const MISSES_IN_A_ROW: u32 = 3;
/// Listening for a late bot's answers holds everyone up, so a bot that is always late gets it only this often.
pub const MISSES_BETWEEN_LISTENING: u32 = 20;
/// A race in lockstep ends after this many moves, unless the option `moves` is set. A 16384 tile takes about 6,500.
pub const USUAL_MOVES: u32 = 10_000;
/// Such a race has no clock, so its replay shows the moves this far apart.
pub const RACE_TICK_MS: Millis = 100;
/// In a game that does not tick, opponents get a chance to move this often.
pub const OPPONENT_TURN_MS: Millis = 100;
/// A perfect game of either kind takes under 300,000 events. A round that reaches a limit ends, and counts.
pub const MAX_ROUND_EVENTS: u32 = 500_000;
pub const MAX_LOG_BYTES: usize = 2 << 20;
/// What a session is charged: for a tick, for each seat in it, and for copying a position for its opponents.
pub const TICK_WORK: Duration = Duration::from_micros(10);
pub const SEAT_WORK: Duration = Duration::from_micros(2);
pub const QUESTION_WORK: Duration = Duration::from_micros(10);

/// How long a session with nobody in it can be taken up again.
pub const KEEP_UNFINISHED: Duration = Duration::from_hours(30 * 24);
/// For a first round of a daily challenge, counted from the end of its day. Others' replays are open by then.
pub const KEEP_FIRST_ROUND: Duration = Duration::from_hours(1);
pub const KEEP_PARTY: Duration = Duration::from_hours(24);
pub const KEEP_OTHER: Duration = Duration::from_mins(10);

// Series

/// Enough to tell apart two bots of which one wins 51 duels in 100.
pub const MAX_SERIES_ROUNDS: u32 = 10_000;
/// Time for people to read a round's results.
pub const SERIES_RESULTS_MS: Millis = 6000;
/// How long a series waits for a bot that has dropped. It outlasts starting the bot again.
pub const BOT_GRACE_MS: Millis = 10_000;

// Fair boards

/// A ranked round with a clock may pause this often, and once more for each stretch of play. More is slow motion.
pub const FREE_PAUSES: u32 = 5;
pub const PLAY_FOR_A_PAUSE_MS: Millis = 30_000;
/// A seat that keeps up more than this pace for `SCRIPT_MOVES` moves is a script's. A fast hand makes 15 a second.
pub const SCRIPT_MOVES_A_SECOND: u32 = 25;
pub const SCRIPT_MOVES: u32 = 100;
/// The most that a stalled network excuses. The page gives up on a connection long before.
pub const LONGEST_STALL_MS: Millis = 15_000;
/// In a matched session, whoever has sat for this long without a move gives up their seat when the round ends.
pub const IDLE_SEAT_MS: Millis = 10_000;

// Crowds

pub const USUAL_TEAMS: u8 = 2;
pub const MAX_TEAMS: usize = 4;
/// The teams, the host and a few opponents.
pub const CROWD_SEATS: usize = 8;
/// Those who watch a crowd are told the votes this often, however many there are.
pub const TALLY_MS: Millis = 200;
/// A line remembers this many of those who have dropped, or as many as it has ever had connected if that is more.
pub const MIN_DROPPED_IN_LINE: usize = 256;
/// While people are waiting in line, messages show the top of the standings and those who are seated.
pub const TOP_STANDINGS: usize = 16;

// Fan-out

/// Ticks wait for the next line of this grid, so that one wake-up serves many sessions.
pub const TICK_GRID_MS: Millis = 4;
/// Rivals' moves wait this long for others to share a write with. A player's own move never waits.
pub const RIVAL_HOLD_MS: Millis = 80;
/// An audience up to this size gets every message at once.
pub const SMALL_AUDIENCE: usize = 200;
/// A larger one waits 1 ms for every few spectators, up to this: three Snake ticks to a write.
pub const GALLERY_HOLD_MS: Millis = 405;
pub const SPECTATORS_PER_MS: Millis = 5;
/// Before a larger audience, and in a busy session, those who come and go within this long are announced together.
/// Each announcement is up to 6 KiB for everyone there.
pub const ANNOUNCEMENT_HOLD_MS: Millis = 250;
/// A session with more members and spectators than this is busy.
pub const BUSY_SESSION: usize = 16;
/// So many spectators can be sent every whole state. Any more get the newest from time to time, as slow readers do.
pub const STATE_READERS: usize = 32;
/// Each change of seats in a running round sends everyone a snapshot. Before more onlookers than this, the next must
/// wait a while.
pub const HALL: usize = 500;
/// How often a reader who skips whole states is sent the newest, if they are ready for it. A tournament whose host
/// is behind in reading waits as long.
pub const CATCH_UP_MS: Millis = 100;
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
/// After this, someone whose name the store has not yet given goes by their guest name until it does.
pub const NAME_PATIENCE: Duration = Duration::from_secs(2);
/// A request that has waited this long behind its own address's other reads is refused.
pub const READ_PATIENCE: Duration = Duration::from_secs(5);
/// Finished rounds kept in memory while the store is failing.
pub const MAX_BACKLOG_BYTES: usize = 64 << 20;
pub const EXPIRY_SWEEP: Duration = Duration::from_secs(30);
/// Each sweep under `--keep` passes over every old round that is someone's best, so it is made seldom.
pub const PRUNING_SWEEP: Duration = Duration::from_hours(6);
/// After this, a request to erase is told that the work goes on. Proxies give up on an answer after a minute.
pub const ERASURE_PATIENCE: Duration = Duration::from_secs(45);
/// Time for every node to hear of an erasure, commit what it had queued, and send the others its listings again.
pub const ERASURE_SPREAD: Duration = Duration::from_millis(1500);
/// Each erasure of a token's player adds a hash to every later use of the token.
pub const MAX_ERASURES: u8 = 50;
/// Leaves time to close the sockets within the 5 s that an operator is promised.
pub const SHUTDOWN_PATIENCE: Duration = Duration::from_millis(3500);

// Several nodes

pub const NODE_HEARTBEAT: Duration = Duration::from_millis(400);
/// A node that is silent for this long loses its sessions.
pub const NODE_LEASE: Duration = Duration::from_secs(4);
pub const LINK_CONNECT_PATIENCE: Duration = Duration::from_secs(2);
/// After a link could not be opened, it is not tried again for this long.
pub const LINK_RETRY_GAP: Duration = Duration::from_millis(500);
/// Once this much waits to be sent on a link, more waits with its own connection. So this is about the most that a
/// busy session can put in front of another's move.
pub const LINK_BATCH_BYTES: usize = 256 * 1024;
/// Each node tells the others of this many of its public sessions, the most interesting first.
pub const SHARED_LISTINGS: usize = 2000;

// The operator's page

/// Reported rows. Past this, the one that was reported longest ago is forgotten.
pub const MAX_REPORTS: usize = 500;
/// A search reads this many entries of the index of names.
pub const MAX_MATCHES: usize = 1000;
/// Few hands keep this up for a whole round.
pub const ODD_MOVES_A_SECOND: u32 = 8;
/// How long the operator waits for a session to describe itself.
pub const OVERVIEW_PATIENCE: Duration = Duration::from_secs(1);
