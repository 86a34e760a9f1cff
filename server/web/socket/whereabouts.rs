//! Which session a connection is in: getting into one, talking to it, and getting out.

use super::daily;
use super::greeting::Greeting;
use crate::accounts::Cost;
use crate::engine::{Options, Setup};
use crate::error::Error;
use crate::ids::{Code, RoundId};
use crate::people::Person;
use crate::protocol::{ClientMessage, Create, Match};
use crate::runtime::{Exit, Outbox, Reader, Role};
use crate::session::Roster;
use crate::web::session_handle::{Failure, SessionHandle, refuse_directly};
use crate::web::{App, replay_lookup};
use std::sync::Arc;

/// A session can fill, close or leave memory between being found and being entered.
const ENTRY_TRIES: usize = 8;

pub struct Whereabouts {
    app: Arc<App>,
    outbox: Arc<Outbox>,
    /// The session that was last entered. It may have dismissed the connection since, and then refuses its messages.
    session: Option<SessionHandle>,
}

impl Whereabouts {
    pub fn new(app: Arc<App>, outbox: Arc<Outbox>) -> Whereabouts {
        Whereabouts { app, outbox, session: None }
    }

    pub async fn create(&mut self, greeting: &Greeting, create: Create) -> Result<(), Error> {
        let game = create.game.find()?;
        let mode = match &create.mode {
            Some(name) => game.mode(name)?,
            None => &game.modes[0],
        };
        let setup = Setup::new(game, mode, &create.options.unwrap_or_default())?;
        let role = if create.play == Some(false) { Role::Bench } else { Role::Play };
        if role == Role::Bench && mode.is_solo() {
            return Err(Error::bad_request(format!("play cannot be false in {}, which is for one player", mode.name)));
        }
        if mode.is_daily() {
            return self.open_daily(greeting, &setup).await;
        }
        let roster = Roster::hosted_by(greeting.person.id(), create.private == Some(true));
        self.open(greeting, roster, setup, role).await
    }

    async fn open_daily(&mut self, greeting: &Greeting, asked: &Setup) -> Result<(), Error> {
        let account = self.outbox.account();
        account.may_begin_round()?;
        account.spend(Cost::Creation)?;
        let code = daily::session_for(&self.app, account, greeting.person.id(), asked).await?;
        self.enter(greeting, code, Role::Play).await
    }

    pub async fn rematch(&mut self, greeting: &Greeting, id: RoundId) -> Result<(), Error> {
        let replay = replay_lookup::find(&self.app.hub, self.outbox.account(), id, None).await?.replay;
        let setup = Setup::rematch_of(replay.game(), replay.header(), greeting.bot)?;
        // Its snapshots lead to the original, which may not be for strangers.
        let roster = Roster::hosted_by(greeting.person.id(), replay.is_private());
        self.open(greeting, roster, setup, Role::Play).await
    }

    async fn open(&mut self, greeting: &Greeting, roster: Roster, setup: Setup, role: Role) -> Result<(), Error> {
        self.outbox.account().may_begin_round()?;
        self.outbox.account().spend(Cost::Creation)?;
        let (code, inbox) = self.app.hub.open(roster, setup).await?;
        self.outbox.account().tried(code, true);
        self.switch_to(SessionHandle::here(code, inbox), greeting, role).await.map_err(Failure::into_error)
    }

    pub async fn quick_match(&mut self, greeting: &Greeting, wish: Match) -> Result<(), Error> {
        let game = wish.game.find()?;
        let mode = match &wish.mode {
            Some(name) => game.mode(name)?,
            None => game.party_mode(),
        };
        if mode.is_solo() {
            let mode = Some(mode.name.into());
            let create = Create { game: wish.game, mode, options: None, private: None, play: None };
            return self.create(greeting, create).await;
        }
        self.join_matched(greeting, Setup::new(game, mode, &Options::new())?).await
    }

    /// Joins a matched session that has room, or a new one.
    async fn join_matched(&mut self, greeting: &Greeting, setup: Setup) -> Result<(), Error> {
        let account = self.outbox.account().clone();
        let mut tried = Vec::new();
        loop {
            let code = self.app.hub.matchmaker.find(&self.app.hub, &setup, &tried, &account).await?;
            account.tried(code, true);
            tried.push(code);
            let outcome = self.enter(greeting, code, Role::Play).await;
            if outcome.is_ok() || tried.len() == ENTRY_TRIES {
                return outcome;
            }
        }
    }

    /// Joins or watches the session with this code.
    pub async fn enter(&mut self, greeting: &Greeting, code: Code, role: Role) -> Result<(), Error> {
        for _ in 0..ENTRY_TRIES {
            match self.try_to_enter(greeting, code, role).await {
                Ok(()) => return Ok(()),
                Err(Failure::Refused(error)) => return Err(error),
                Err(Failure::Gone) => {}
            }
        }
        Err(Failure::Gone.into_error())
    }

    async fn try_to_enter(&mut self, greeting: &Greeting, code: Code, role: Role) -> Result<(), Failure> {
        // Joining the same session again must not be taken for leaving it.
        if role == Role::Play
            && let Some(current) = &mut self.session
            && current.code == code
        {
            let outcome = current.enter(&self.outbox, greeting.visitor(role)).await;
            if matches!(outcome, Err(Failure::Gone)) {
                self.session = None;
            }
            return outcome;
        }
        let mut next = SessionHandle::find(&self.app, self.outbox.account(), code).await?;
        // A refusal must leave the connection in the session that it has, so ask before leaving that.
        if role == Role::Play && self.session.is_some() {
            next.knock(greeting.person.id()).await?;
        }
        self.switch_to(next, greeting, role).await
    }

    async fn switch_to(&mut self, mut next: SessionHandle, greeting: &Greeting, role: Role) -> Result<(), Failure> {
        _ = self.exit(Exit::Switch).await;
        next.enter(&self.outbox, greeting.visitor(role)).await?;
        self.session = Some(next);
        Ok(())
    }

    /// Returns once the session will send nothing more.
    pub async fn exit(&mut self, how: Exit) -> Result<(), Error> {
        let mut session = self.session.take().ok_or_else(Error::not_in_session)?;
        session.exit(&self.outbox, how).await.map_err(|_| Error::not_in_session())
    }

    pub async fn pass_on(&mut self, message: ClientMessage) -> Result<(), Error> {
        let session = self.session.as_mut().ok_or_else(Error::not_in_session)?;
        session.pass_on(&self.app.hub, &self.outbox, message).await.map_err(|_| Error::not_in_session())
    }

    /// Offers the session the connection's next moves, to read for itself.
    pub fn offer(&self, reader: &Reader) {
        if let Some(session) = &self.session {
            session.offer(reader);
        }
    }

    /// Sends an error, after the answers to everything that came before.
    pub async fn refuse(&mut self, error: Error) {
        match &mut self.session {
            Some(session) => session.refuse(&self.app.hub, &self.outbox, error).await,
            None => refuse_directly(&self.app.hub, &self.outbox, &error),
        }
    }

    pub async fn rename(&mut self, person: &Person) {
        if let Some(session) = &mut self.session {
            session.rename(person).await;
        }
    }

    pub async fn fall_silent(&mut self) {
        if let Some(session) = &mut self.session {
            session.fall_silent(&self.outbox).await;
        }
    }
}
