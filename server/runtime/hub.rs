//! The hub: what all tasks share, and where a session is opened or found by its code.

use super::directory::Directory;
use super::exclusions::Exclusions;
use super::matchmaker::Matchmaker;
use super::metrics::Metrics;
use super::naming::NameReader;
use super::queue::WriteQueue;
use super::saver::Saver;
use super::thinkers::Thinkers;
use super::turns::ReadTurns;
use super::{Command, Inbox, spawn_in, task};
use crate::accounts::{Account, Cost};
use crate::config::{Limits, OVERVIEW_PATIENCE};
use crate::engine::{Millis, Setup};
use crate::error::{Error, ErrorCode};
use crate::ids::{Code, Id};
use crate::people::People;
use crate::protocol::LiveSession;
use crate::scores::Scores;
use crate::session::{Roster, Session};
use crate::store::{Claim, Lease, Store, Write};
use foldhash::HashMap;
use futures_util::stream::{FuturesUnordered, StreamExt};
use jiff::{Timestamp, tz::TimeZone};
use parking_lot::{Mutex, RwLock, RwLockReadGuard};
use std::sync::Arc;
use tokio::sync::{Notify, watch};
use tokio::time::Instant;
use tokio_util::task::TaskTracker;

pub struct Hub {
    pub limits: Limits,
    pub store: Arc<dyn Store>,
    pub queue: WriteQueue,
    pub names: People,
    pub(super) name_reader: NameReader,
    pub exclusions: Exclusions,
    /// Someone is waiting for an erasure to finish.
    pub(super) sweep_wanted: Notify,
    pub read_turns: ReadTurns,
    pub directory: Directory,
    pub matchmaker: Matchmaker,
    pub metrics: Metrics,
    /// The addresses of the other live nodes.
    pub nodes: watch::Sender<Vec<String>>,
    pub(super) scores: RwLock<Scores>,
    pub(super) thinkers: Thinkers,
    pub(super) started_at: Instant,
    sessions: Mutex<HashMap<Code, Inbox>>,
    tasks: TaskTracker,
    /// A session is loaded under one of these, chosen by its code, so that a rush of joiners loads it once.
    loading: [tokio::sync::Mutex<()>; 32],
}

pub enum Found {
    Here(Inbox),
    /// On the node at this address.
    Elsewhere(String),
}

impl Hub {
    pub fn new(limits: Limits, store: Arc<dyn Store>) -> Arc<Hub> {
        Arc::new(Hub {
            limits,
            store,
            queue: WriteQueue::default(),
            names: People::default(),
            name_reader: NameReader::default(),
            exclusions: Exclusions::default(),
            sweep_wanted: Notify::new(),
            read_turns: ReadTurns::default(),
            directory: Directory::default(),
            matchmaker: Matchmaker::default(),
            metrics: Metrics::default(),
            nodes: watch::Sender::default(),
            scores: Scores::new(TimeZone::system(), Timestamp::now()).into(),
            thinkers: Thinkers::default(),
            started_at: Instant::now(),
            sessions: Mutex::default(),
            tasks: TaskTracker::new(),
            loading: Default::default(),
        })
    }

    pub fn now(&self) -> Millis {
        self.started_at.elapsed().as_millis() as Millis
    }

    /// The leaderboards as of now.
    pub fn scores(&self) -> RwLockReadGuard<'_, Scores> {
        let now = Timestamp::now();
        if self.scores.read().is_stale(now) {
            self.scores.write().roll(now);
        }
        self.scores.read()
    }

    /// Commits soon, for someone who is waiting to hear that it is stored.
    pub async fn commit(&self, writes: Vec<Write>) -> Result<(), Error> {
        match self.queue.add_urgently(writes).await {
            Ok(true) => Ok(()),
            _ => Err(store_failing()),
        }
    }

    /// Whether other nodes may be using the same store.
    pub fn is_shared(&self) -> bool {
        self.store.node_secret().is_some()
    }

    pub async fn open(self: &Arc<Hub>, roster: Roster, setup: Setup) -> Result<(Code, Inbox), Error> {
        self.check_room()?;
        loop {
            if let Some(lease) = self.store.reserve(Code::random()).await.map_err(unavailable)? {
                return Ok((lease.code, self.run_new(lease, roster, setup)?));
            }
        }
    }

    /// `None` if a session has this code already.
    pub async fn open_at(self: &Arc<Hub>, code: Code, roster: Roster, setup: Setup) -> Result<Option<Inbox>, Error> {
        self.check_room()?;
        // Others know the code, and must not look for the session until it runs.
        let _turn = self.loading_lock(code).lock().await;
        let lease = self.store.reserve(code).await.map_err(unavailable)?;
        lease.map(|lease| self.run_new(lease, roster, setup)).transpose()
    }

    fn run_new(self: &Arc<Hub>, lease: Lease, roster: Roster, setup: Setup) -> Result<Inbox, Error> {
        let setup = Setup { judges_pace: self.limits.per_address.is_some(), ..setup };
        self.run(Session::new(lease.code, roster, setup, Id::random()), Saver::new(lease))
    }

    fn loading_lock(&self, code: Code) -> &tokio::sync::Mutex<()> {
        &self.loading[code.as_str().bytes().map(usize::from).sum::<usize>() % self.loading.len()]
    }

    /// If no node has the session in memory, it is loaded from the store at the `account`'s cost.
    pub async fn find(self: &Arc<Hub>, code: Code, account: &Account) -> Result<Found, Error> {
        if let Some(inbox) = self.inbox(code) {
            return Ok(Found::Here(inbox));
        }
        let _turn = self.loading_lock(code).lock().await;
        if let Some(inbox) = self.inbox(code) {
            return Ok(Found::Here(inbox));
        }
        if self.is_stopping() {
            return Err(stopping());
        }
        if self.queue.is_deleted(code) {
            return Err(Error::no_such_session());
        }
        account.expect_no_debt(Cost::Work(std::time::Duration::ZERO))?;
        // Even a wrong code costs the smallest read.
        account.spend(Cost::Read(0))?;
        match self.store.claim(code).await.map_err(unavailable)? {
            Claim::Missing => Err(Error::no_such_session()),
            Claim::Elsewhere(address) => Ok(Found::Elsewhere(address)),
            Claim::Ours(lease, record) => {
                let (session, saver) = self.load(lease, record, account.clone()).await?;
                self.run(session, saver).map(Found::Here)
            }
        }
    }

    /// Those who come back to a stored session are not newcomers, so only `open` is refused.
    fn check_room(&self) -> Result<(), Error> {
        let limit = self.limits.sessions;
        if self.session_count() >= limit {
            return Err(ErrorCode::ServerFull.because(format!("the server is at its limit of {limit} sessions")));
        }
        Ok(())
    }

    fn run(self: &Arc<Hub>, session: Session, saver: Saver) -> Result<Inbox, Error> {
        let mut sessions = self.sessions.lock();
        if self.is_stopping() {
            return Err(stopping());
        }
        let code = session.code();
        // The party's id, and never the code, which is the key to a private session.
        let span = tracing::debug_span!(parent: None, "session", party = %session.party_id());
        let (inbox, task) = task::new(self.clone(), session, saver);
        sessions.insert(code, inbox.clone());
        spawn_in(span, self.tasks.track_future(task));
        Ok(inbox)
    }

    fn inbox(&self, code: Code) -> Option<Inbox> {
        self.sessions.lock().get(&code).cloned()
    }

    /// Sends a command to a session, if it is in memory, without waiting for room in its inbox.
    pub(super) fn tell(&self, code: Code, command: Command) {
        if let Some(inbox) = self.inbox(code) {
            inbox.tell_at_once(command);
        }
    }

    pub(super) fn forget(&self, code: Code) {
        self.directory.update(code, None);
        self.sessions.lock().remove(&code);
    }

    pub(super) fn codes(&self) -> Vec<Code> {
        self.sessions.lock().keys().copied().collect()
    }

    /// Those on this node that match a search key. One that is too busy to answer is left out.
    pub async fn live_sessions(&self, key: &str) -> Vec<LiveSession> {
        let key: Arc<str> = key.into();
        let inboxes: Vec<Inbox> = self.sessions.lock().values().cloned().collect();
        let answers = FuturesUnordered::new();
        for inbox in inboxes {
            let key = key.clone();
            answers.push(async move { inbox.ask(|reply| Command::Describe(key, reply)).await.flatten() });
        }
        let in_time = answers.take_until(tokio::time::sleep(OVERVIEW_PATIENCE));
        in_time.filter_map(std::future::ready).collect().await
    }

    pub fn session_count(&self) -> usize {
        self.sessions.lock().len()
    }

    pub fn is_stopping(&self) -> bool {
        self.tasks.is_closed()
    }

    pub(super) async fn stop_sessions(&self) {
        self.tasks.close();
        for code in self.codes() {
            self.tell(code, Command::Stop);
        }
        self.tasks.wait().await;
    }
}

pub(super) fn store_failing() -> Error {
    ErrorCode::Unavailable.because("the store is failing; try again when /healthz is well")
}

fn stopping() -> Error {
    ErrorCode::Unavailable.because("the server is restarting; try again")
}

/// The cause is for the operator: it may name a path or a host.
pub fn unavailable(cause: anyhow::Error) -> Error {
    tracing::debug!("the store is unavailable: {cause:#}");
    ErrorCode::Unavailable.because("the store cannot be reached just now; try again")
}
