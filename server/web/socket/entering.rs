//! How a visitor gets into a session, on this node or another, and out again.

use super::upstream::Upstream;
use super::visitor::{Link, Me, Visitor};
use crate::accounts::{Account, Cost};
use crate::engine::Setup;
use crate::error::{Error, ErrorCode};
use crate::ids::Code;
use crate::protocol::{Create, Match};
use crate::runtime::{Command, Entry, Exit, Found, Inbox, Role};
use crate::session::Party;
use crate::web::App;

/// A session can fill, close or leave memory between being found and being entered.
const ENTRY_TRIES: usize = 8;

/// Finds a session for a client, who may only guess so often.
pub async fn look_up(app: &App, account: &Account, code: Code) -> Result<Found, Error> {
    if let Err(refusal) = account.may_try(code)
        && !app.hub.directory.lists(code)
    {
        return Err(refusal);
    }
    let found = app.hub.find(code).await;
    if !found.as_ref().is_err_and(|error| error.code != ErrorCode::NoSuchSession) {
        account.tried(code, found.is_ok());
    }
    found
}

impl Visitor {
    pub(super) async fn create(&mut self, me: &Me, create: Create) -> Result<(), Error> {
        let game = create.game.find()?;
        let mode = create.mode.map_or(Ok(&game.modes[0]), |mode| game.mode(&mode))?;
        let setup = Setup::new(game, mode, &create.options.unwrap_or_default())?;
        let role = if create.play == Some(false) { Role::Stand } else { Role::Play };
        if role == Role::Stand && mode.is_solo() {
            return Err(Error::bad_request(format!("play cannot be false in {}, which is for one player", mode.name)));
        }
        self.account.spend(Cost::Creation)?;
        let (code, inbox) =
            self.app.hub.open(Party::hosted_by(me.player.id, create.private == Some(true)), setup).await?;
        self.account.tried(code, true);
        self.enter(me, inbox, role).await.unwrap_or_else(|| Err(Error::no_such_session()))
    }

    pub(super) async fn find_match(&mut self, me: &Me, wish: Match) -> Result<(), Error> {
        let game = wish.game.find()?;
        let mode = wish.mode.map_or(Ok(game.party_mode()), |mode| game.mode(&mode))?;
        if mode.is_solo() {
            let mode = Some(mode.name.into());
            return self.create(me, Create { game: wish.game, mode, options: None, private: None, play: None }).await;
        }
        let (setup, mut tried) = (Setup::new(game, mode, &Default::default())?, Vec::new());
        loop {
            let code = self.app.hub.find_match(&setup, &tried, || self.account.spend(Cost::Creation)).await?;
            self.account.tried(code, true);
            tried.push(code);
            match self.visit(me, code, Role::Play).await {
                Err(_) if tried.len() < ENTRY_TRIES => {}
                outcome => return outcome,
            }
        }
    }

    pub(super) async fn visit(&mut self, me: &Me, code: Code, role: Role) -> Result<(), Error> {
        for _ in 0..ENTRY_TRIES {
            match look_up(&self.app, &self.account, code).await? {
                Found::Elsewhere(_) if self.forwarded => break,
                Found::Elsewhere(node) => {
                    // Joining again must not be taken for leaving.
                    let stays = role == Role::Play && matches!(&self.link, Link::Remote(old) if old.code == code);
                    let (upstream, snapshot) = Upstream::enter(&self.app, node, me, code, role).await?;
                    if !stays {
                        self.exit(Exit::Switch).await;
                    }
                    self.outbox.queue(&snapshot);
                    self.outbox.flush(&[]);
                    self.link = Link::Remote(upstream.into());
                    return Ok(());
                }
                Found::Here(mut inbox) => {
                    // A refusal must leave the client in the session that it has.
                    if role == Role::Play && !matches!(self.link, Link::None) {
                        let Some(verdict) = inbox.ask(|reply| Command::Knock(me.player.id, reply)).await else {
                            continue;
                        };
                        verdict?;
                    }
                    if let Some(outcome) = self.enter(me, inbox, role).await {
                        return outcome;
                    }
                }
            }
        }
        Err(ErrorCode::Unavailable.because("the session is moving; try again"))
    }

    /// `None` if the session has just left memory.
    async fn enter(&mut self, me: &Me, mut inbox: Inbox, role: Role) -> Option<Result<(), Error>> {
        let stays = role == Role::Play && matches!(&self.link, Link::Local(old) if old.is(&inbox));
        if !stays {
            self.exit(Exit::Switch).await;
        }
        let (outbox, player, whole_states) = (self.outbox.clone(), me.player, me.whole_states);
        let person = me.person.clone();
        let outcome =
            inbox.ask(|reply| Command::Enter(Entry { outbox, player, person, role, whole_states, reply })).await?;
        if outcome.is_ok() {
            self.link = Link::Local(inbox);
        }
        Some(outcome)
    }

    /// Returns, once the session will send nothing more, whether it was there to be told.
    pub(super) async fn exit(&mut self, how: Exit) -> bool {
        match std::mem::replace(&mut self.link, Link::None) {
            Link::Local(mut inbox) => inbox.ask(|done| Command::Exit(self.outbox.clone(), how, done)).await.is_some(),
            Link::Remote(upstream) if how != Exit::Drop => {
                upstream.leave(&self.outbox, how == Exit::Leave).await;
                true
            }
            _ => false,
        }
    }
}
