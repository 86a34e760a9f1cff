//! Who is on a socket and which session they are in: `hello`, entering and leaving.

use super::upstream::Upstream;
use crate::engine::{Player, Setup};
use crate::error::{Error, ErrorCode};
use crate::ids::{Code, Token};
use crate::names;
use crate::protocol::{self, ClientMessage, Create, Hello, Identity, Match, ServerMessage};
use crate::runtime::{Command, Entry, Exit, Found, Inbox, Peer, Role};
use crate::session::Party;
use crate::web::App;
use crate::web::clients::Client;
use std::sync::Arc;

/// A session can fill, close or leave memory between being found and being entered.
const ENTRY_TRIES: usize = 8;

pub const HELLO_ONCE: &str = "hello comes once; send rename to change your name";

type Parsed = Result<ClientMessage, Error>;

pub struct Visitor {
    pub app: Arc<App>,
    pub peer: Arc<Peer>,
    pub client: Client,
    pub link: Link,
    me: Option<Me>,
    /// Another node sent this connection here, so it goes no further.
    forwarded: bool,
}

#[derive(Clone)]
pub struct Me {
    pub token: Token,
    pub player: Player,
    pub whole_states: bool,
}

pub enum Link {
    None,
    Local(Inbox),
    Remote(Box<Upstream>),
}

/// Finds a session for a client, who may only guess so often.
pub async fn look_up(app: &App, client: &Client, code: Code) -> Result<Found, Error> {
    client.may_try(code).or_else(|refusal| if app.hub.directory.lists(code) { Ok(()) } else { Err(refusal) })?;
    let found = app.hub.find(code).await;
    if !found.as_ref().is_err_and(|error| error.code != ErrorCode::NoSuchSession) {
        client.tried(code, found.is_ok());
    }
    found
}

fn is_for_session(message: &ClientMessage) -> bool {
    use ClientMessage::*;
    !matches!(message, Hello(_) | Rename(_) | Create(_) | Match(_) | Join(_) | Watch(_) | Leave(_))
}

impl Visitor {
    pub fn new(app: Arc<App>, peer: Arc<Peer>, client: Client, forwarded: bool) -> Visitor {
        Visitor { app, peer, client, link: Link::None, me: None, forwarded }
    }

    pub fn has_said_hello(&self) -> bool {
        self.me.is_some()
    }

    /// The quick way for a move: straight into the session's inbox. Gives the message back if that will not do.
    pub fn try_pass_on(&mut self, message: Parsed) -> Result<(), Parsed> {
        match (&mut self.link, message) {
            (Link::Local(inbox), Ok(message)) if is_for_session(&message) => {
                match inbox.offer(Command::Message(self.peer.clone(), message)) {
                    Some(Command::Message(_, message)) => Err(Ok(message)),
                    _ => Ok(()),
                }
            }
            (_, message) => Err(message),
        }
    }

    pub async fn handle(&mut self, message: Parsed) {
        let Err(error) = async { self.act(message?).await }.await else { return };
        // Through the session, if there is one, so that the error keeps its place among the answers to moves.
        let told = match &mut self.link {
            Link::Local(inbox) => inbox.tell(Command::Refuse(self.peer.clone(), error.clone())).await,
            Link::Remote(upstream) => {
                upstream.catch_up(&self.peer).await;
                false
            }
            Link::None => false,
        };
        // A stopping server's sessions have gone, but the client is about to be told to come back.
        if !told && !self.app.hub.is_stopping() {
            self.app.hub.metrics.refuse(error.code.word());
            self.peer.send(&ServerMessage::Error(&error));
        }
    }

    async fn act(&mut self, message: ClientMessage) -> Result<(), Error> {
        let Some(me) = self.me.clone() else {
            let ClientMessage::Hello(hello) = message else {
                return Err(ErrorCode::HelloFirst.because(r#"the first message must be {"type":"hello"}"#));
            };
            return self.hello(*hello);
        };
        match (message, &mut self.link) {
            (ClientMessage::Hello(_), _) => Err(Error::bad_request(HELLO_ONCE)),
            (ClientMessage::Rename(rename), _) => self.rename(me, &rename.name).await,
            (ClientMessage::Create(create), _) => self.create(&me, *create).await,
            (ClientMessage::Match(wish), _) => self.find_match(&me, *wish).await,
            (ClientMessage::Join(target), _) => self.visit(&me, target.session.parse()?, Role::Play).await,
            (ClientMessage::Watch(target), _) => self.visit(&me, target.session.parse()?, Role::Watch).await,
            (_, Link::None) => Err(Error::not_in_session()),
            (ClientMessage::Leave(_), _) => {
                self.exit(Exit::Leave).await.then_some(()).ok_or_else(Error::not_in_session)
            }
            (message, Link::Local(inbox)) => inbox
                .tell(Command::Message(self.peer.clone(), message))
                .await
                .then_some(())
                .ok_or_else(Error::not_in_session),
            (message, Link::Remote(upstream)) => {
                upstream.send(&message).await;
                Ok(())
            }
        }
    }

    fn hello(&mut self, hello: Hello) -> Result<(), Error> {
        let token = hello
            .token
            .filter(|token| !token.trim().is_empty())
            .map_or_else(|| Ok(Token::random()), |token| token.parse())?;
        let id = token.player();
        let player = Player { id, name: self.app.hub.scores().name(id), bot: hello.bot == Some(true), opponent: None };
        let me = Me { token, player, whole_states: hello.diffs == Some(false) };
        self.welcome(me, hello.name.as_deref().filter(|name| !name.trim().is_empty()))
    }

    fn welcome(&mut self, mut me: Me, name: Option<&str>) -> Result<(), Error> {
        if let Some(name) = name.map(names::clean).transpose()?.filter(|name| *name != me.player.name) {
            // The node that forwards a connection has stored its name.
            if !self.forwarded {
                self.client.create()?;
                self.app.hub.set_name(me.player.id, name.clone());
            }
            me.player.name = name;
        }
        let player = Identity { id: me.player.id, name: me.player.name.clone() };
        let (token, build) = (me.token.reveal(), &self.app.assets.build);
        self.peer.send(&ServerMessage::Welcome { protocol: protocol::VERSION, player, token, build });
        self.me = Some(me);
        Ok(())
    }

    async fn rename(&mut self, mut me: Me, name: &str) -> Result<(), Error> {
        // Another of this player's connections may have changed it since.
        me.player.name = self.app.hub.scores().name(me.player.id);
        self.welcome(me, Some(name))?;
        match (&mut self.link, &self.me) {
            (Link::Local(inbox), Some(me)) => _ = inbox.tell(Command::Rename(me.player.clone())).await,
            (Link::Remote(upstream), _) => {
                upstream.send(&ClientMessage::Rename(protocol::Rename { name: name.into() }.into())).await
            }
            _ => {}
        }
        Ok(())
    }

    async fn create(&mut self, me: &Me, create: Create) -> Result<(), Error> {
        let game = create.game.find()?;
        let mode = create.mode.map_or(Ok(&game.modes[0]), |mode| game.mode(&mode))?;
        let setup = Setup::new(game, mode, &create.options.unwrap_or_default())?;
        let role = if create.play == Some(false) { Role::Stand } else { Role::Play };
        if role == Role::Stand && mode.is_solo() {
            return Err(Error::bad_request(format!("play cannot be false in {}, which is for one player", mode.name)));
        }
        self.client.create()?;
        let (code, inbox) =
            self.app.hub.open(Party::hosted_by(me.player.id, create.private == Some(true)), setup).await?;
        self.client.tried(code, true);
        self.enter(me, inbox, role).await.unwrap_or_else(|| Err(Error::no_such_session()))
    }

    async fn find_match(&mut self, me: &Me, wish: Match) -> Result<(), Error> {
        let game = wish.game.find()?;
        let mode = wish.mode.map_or(Ok(game.party_mode()), |mode| game.mode(&mode))?;
        if mode.is_solo() {
            let mode = Some(mode.name.into());
            return self.create(me, Create { game: wish.game, mode, options: None, private: None, play: None }).await;
        }
        let (setup, mut tried) = (Setup::new(game, mode, &Default::default())?, Vec::new());
        loop {
            let code = self.app.hub.find_match(&setup, &tried, || self.client.create()).await?;
            self.client.tried(code, true);
            tried.push(code);
            match self.visit(me, code, Role::Play).await {
                Err(_) if tried.len() < ENTRY_TRIES => {}
                outcome => return outcome,
            }
        }
    }

    async fn visit(&mut self, me: &Me, code: Code, role: Role) -> Result<(), Error> {
        for _ in 0..ENTRY_TRIES {
            match look_up(&self.app, &self.client, code).await? {
                Found::Elsewhere(_) if self.forwarded => break,
                Found::Elsewhere(node) => {
                    // Joining again must not be taken for leaving.
                    let stays = role == Role::Play && matches!(&self.link, Link::Remote(old) if old.code == code);
                    let (upstream, snapshot) = Upstream::enter(&self.app, node, me, code, role).await?;
                    if !stays {
                        self.exit(Exit::Switch).await;
                    }
                    self.peer.queue(&snapshot);
                    self.peer.flush(&[]);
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
        let (peer, player, whole_states) = (self.peer.clone(), me.player.clone(), me.whole_states);
        let outcome = inbox.ask(|reply| Command::Enter(Entry { peer, player, role, whole_states, reply })).await?;
        if outcome.is_ok() {
            self.link = Link::Local(inbox);
        }
        Some(outcome)
    }

    /// Returns, once the session will send nothing more, whether it was there to be told.
    async fn exit(&mut self, how: Exit) -> bool {
        match std::mem::replace(&mut self.link, Link::None) {
            Link::Local(mut inbox) => inbox.ask(|done| Command::Exit(self.peer.clone(), how, done)).await.is_some(),
            Link::Remote(upstream) if how != Exit::Drop => {
                upstream.leave(&self.peer, how == Exit::Leave).await;
                true
            }
            _ => false,
        }
    }

    pub async fn disconnect(&mut self) {
        self.exit(Exit::Drop).await;
    }

    pub async fn fall_silent(&mut self) {
        match &mut self.link {
            Link::Local(inbox) => _ = inbox.tell(Command::Silent(self.peer.clone())).await,
            Link::Remote(upstream) => upstream.fall_silent().await,
            Link::None => {}
        }
    }
}
