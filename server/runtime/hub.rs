//! The hub: what all tasks share, and where a session is opened or found by its code.

use super::directory::Directory;
use super::metrics::Metrics;
use super::naming::NameReader;
use super::queue::WriteQueue;
use super::saver::Saver;
use super::thinkers::Thinkers;
use super::turns::ReadTurns;
use super::{Command, Inbox, task};
use crate::config::Limits;
use crate::engine::{Millis, Setup};
use crate::error::{Error, ErrorCode};
use crate::ids::{Code, Id};
use crate::people::People;
use crate::scores::Scores;
use crate::session::{Party, Session};
use crate::store::{Claim, Store};
use foldhash::HashMap;
use jiff::{Timestamp, tz::TimeZone};
use parking_lot::{Mutex, RwLock, RwLockReadGuard};
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::watch;
use tokio::time::Instant;
use tokio_util::task::TaskTracker;

/// A matched session that was just opened is not listed until its first player is in.
const FRESH_MATCH: Duration = Duration::from_secs(2);

type GameAndMode = (&'static str, &'static str);

pub struct Hub {
    pub limits: Limits,
    pub store: Arc<dyn Store>,
    pub queue: WriteQueue,
    pub names: People,
    pub(super) name_reader: NameReader,
    pub read_turns: ReadTurns,
    pub directory: Directory,
    pub metrics: Metrics,
    /// The addresses of the other live nodes.
    pub nodes: watch::Sender<Vec<String>>,
    pub(super) scores: RwLock<Scores>,
    pub(super) thinkers: Thinkers,
    pub(super) epoch: Instant,
    sessions: Mutex<HashMap<Code, Inbox>>,
    tasks: TaskTracker,
    /// A session is loaded under one of these, chosen by its code, so that a rush of joiners loads it once.
    loading: [tokio::sync::Mutex<()>; 32],
    fresh_matches: tokio::sync::Mutex<HashMap<GameAndMode, (Code, Instant)>>,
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
            read_turns: ReadTurns::default(),
            directory: Directory::default(),
            metrics: Metrics::default(),
            nodes: watch::Sender::default(),
            scores: Scores::new(TimeZone::system(), Timestamp::now()).into(),
            thinkers: Thinkers::default(),
            epoch: Instant::now(),
            sessions: Mutex::default(),
            tasks: TaskTracker::new(),
            loading: Default::default(),
            fresh_matches: Default::default(),
        })
    }

    pub fn now(&self) -> Millis {
        self.epoch.elapsed().as_millis() as Millis
    }

    /// The leaderboards as of now.
    pub fn scores(&self) -> RwLockReadGuard<'_, Scores> {
        let now = Timestamp::now();
        if self.scores.read().is_stale(now) {
            self.scores.write().roll(now);
        }
        self.scores.read()
    }

    /// Whether other nodes may be using the same store.
    pub fn is_shared(&self) -> bool {
        self.store.node_secret().is_some()
    }

    pub async fn open(self: &Arc<Hub>, party: Party, setup: Setup) -> Result<(Code, Inbox), Error> {
        self.check_room()?;
        loop {
            if let Some(lease) = self.store.reserve(Code::random()).await.map_err(unavailable)? {
                return Ok((
                    lease.code,
                    self.run(Session::new(lease.code, party, setup, Id::random()), Saver::new(lease))?,
                ));
            }
        }
    }

    /// A matched session that has room, other than those `tried`. `may_open` is asked before one is opened.
    pub async fn find_match(
        self: &Arc<Hub>,
        setup: &Setup,
        tried: &[Code],
        may_open: impl FnOnce() -> Result<(), Error>,
    ) -> Result<Code, Error> {
        let kind = (setup.game.name, setup.mode.name);
        let mut fresh = self.fresh_matches.lock().await;
        let listed = self.directory.read(
            |game, mode| (game, mode) == kind,
            |listings, _| {
                let fitting = listings.filter(|found| found.matched && found.open);
                fitting.map(|found| found.session).find(|code| !tried.contains(code))
            },
        );
        let unlisted = fresh.get(&kind).filter(|(code, at)| at.elapsed() < FRESH_MATCH && !tried.contains(code));
        if let Some(code) = listed.or(unlisted.map(|&(code, _)| code)) {
            return Ok(code);
        }
        may_open()?;
        let (code, _) = self.open(Party::matched(), setup.clone()).await?;
        fresh.insert(kind, (code, Instant::now()));
        Ok(code)
    }

    /// Loads the session from the store if no node has it in memory.
    pub async fn find(self: &Arc<Hub>, code: Code) -> Result<Found, Error> {
        if let Some(inbox) = self.inbox(code) {
            return Ok(Found::Here(inbox));
        }
        let _turn =
            self.loading[code.as_str().bytes().map(usize::from).sum::<usize>() % self.loading.len()].lock().await;
        if let Some(inbox) = self.inbox(code) {
            return Ok(Found::Here(inbox));
        }
        if self.is_stopping() {
            return Err(stopping());
        }
        if self.queue.is_deleted(code) {
            return Err(Error::no_such_session());
        }
        match self.store.claim(code).await.map_err(unavailable)? {
            Claim::Missing => Err(Error::no_such_session()),
            Claim::Elsewhere(address) => Ok(Found::Elsewhere(address)),
            Claim::Ours(lease, record) => {
                let (session, saver) = self.load(lease, record).await?;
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
        let code = session.code;
        let (inbox, task) = task::new(self.clone(), session, saver);
        sessions.insert(code, inbox.clone());
        self.tasks.spawn(task);
        Ok(inbox)
    }

    fn inbox(&self, code: Code) -> Option<Inbox> {
        self.sessions.lock().get(&code).cloned()
    }

    /// Sends a command to a session, if it is in memory, without waiting for room in its inbox.
    pub(super) fn tell(&self, code: Code, command: Command) {
        if let Some(mut inbox) = self.inbox(code) {
            tokio::spawn(async move { inbox.tell(command).await });
        }
    }

    pub(super) fn forget(&self, code: Code) {
        self.sessions.lock().remove(&code);
    }

    pub(super) fn codes(&self) -> Vec<Code> {
        self.sessions.lock().keys().copied().collect()
    }

    pub fn session_count(&self) -> usize {
        self.sessions.lock().len()
    }

    pub fn is_stopping(&self) -> bool {
        self.tasks.is_closed()
    }

    pub(super) async fn stop_sessions(&self) {
        self.tasks.close();
        self.codes().into_iter().for_each(|code| self.tell(code, Command::Stop));
        self.tasks.wait().await;
    }
}

fn stopping() -> Error {
    ErrorCode::Unavailable.because("the server is restarting; try again")
}

/// The cause is for the operator: it may name a path or a host.
pub fn unavailable(cause: anyhow::Error) -> Error {
    tracing::debug!("the store is unavailable: {cause:#}");
    ErrorCode::Unavailable.because("the store cannot be reached just now; try again")
}
