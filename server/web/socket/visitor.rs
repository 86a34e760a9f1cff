//! Who is on a socket, and where each of their messages goes.

use super::upstream::Upstream;
use crate::accounts::{Account, Cost};
use crate::engine::Player;
use crate::error::{Error, ErrorCode};
use crate::ids::Token;
use crate::names;
use crate::people::Person;
use crate::protocol::{self, ClientMessage, Hello, Identity, ServerMessage};
use crate::runtime::{Command, Exit, Inbox, Outbox, Role};
use crate::web::App;
use std::sync::Arc;

pub const HELLO_ONCE: &str = "hello comes once; send rename to change your name";

/// What the store keeps beside a name: an id, and its own bookkeeping.
const STORED_NAME_BYTES: usize = 40;

type Parsed = Result<ClientMessage, Error>;

pub struct Visitor {
    pub app: Arc<App>,
    pub outbox: Arc<Outbox>,
    pub account: Account,
    pub link: Link,
    me: Option<Me>,
    /// Another node sent this connection here, so it goes no further.
    pub forwarded: bool,
}

#[derive(Clone)]
pub struct Me {
    pub token: Token,
    pub player: Player,
    pub person: Person,
    pub whole_states: bool,
}

pub enum Link {
    None,
    Local(Inbox),
    Remote(Box<Upstream>),
}

fn is_for_session(message: &ClientMessage) -> bool {
    use ClientMessage::*;
    !matches!(message, Hello(_) | Rename(_) | Create(_) | Match(_) | Join(_) | Watch(_) | Leave(_))
}

impl Visitor {
    pub fn new(app: Arc<App>, outbox: Arc<Outbox>, account: Account, forwarded: bool) -> Visitor {
        Visitor { app, outbox, account, link: Link::None, me: None, forwarded }
    }

    pub fn has_said_hello(&self) -> bool {
        self.me.is_some()
    }

    /// The quick way for a move: straight into the session's inbox. Gives the message back if that will not do.
    pub fn try_pass_on(&mut self, message: Parsed) -> Result<(), Parsed> {
        match (&mut self.link, message) {
            (Link::Local(inbox), Ok(message)) if is_for_session(&message) => {
                match inbox.offer(Command::Message(self.outbox.clone(), message)) {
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
            Link::Local(inbox) => inbox.tell(Command::Refuse(self.outbox.clone(), error.clone())).await,
            Link::Remote(upstream) => {
                upstream.catch_up(&self.outbox).await;
                false
            }
            Link::None => false,
        };
        // A stopping server's sessions have gone, but the client is about to be told to come back.
        if !told && !self.app.hub.is_stopping() {
            self.app.hub.metrics.refuse(error.code.word());
            self.outbox.send(&ServerMessage::Error(&error));
        }
    }

    async fn act(&mut self, message: ClientMessage) -> Result<(), Error> {
        let Some(me) = self.me.clone() else {
            let ClientMessage::Hello(hello) = message else {
                return Err(ErrorCode::HelloFirst.because(r#"the first message must be {"type":"hello"}"#));
            };
            return self.hello(*hello).await;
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
                .tell(Command::Message(self.outbox.clone(), message))
                .await
                .then_some(())
                .ok_or_else(Error::not_in_session),
            (message, Link::Remote(upstream)) => {
                upstream.send(&message).await;
                Ok(())
            }
        }
    }

    async fn hello(&mut self, hello: Hello) -> Result<(), Error> {
        let given = hello.token.filter(|token| !token.trim().is_empty());
        let token = given.as_ref().map_or_else(|| Ok(Token::random()), |token| token.parse())?;
        let id = token.player();
        let person = if given.is_some() { self.app.hub.person(id).await } else { self.app.hub.names.newcomer(id) };
        let player = Player { id, bot: hello.bot == Some(true), opponent: None };
        let me = Me { token, player, person, whole_states: hello.diffs == Some(false) };
        self.welcome(me, hello.name.as_deref().filter(|name| !name.trim().is_empty()))
    }

    fn welcome(&mut self, me: Me, name: Option<&str>) -> Result<(), Error> {
        if let Some(name) =
            name.map(names::clean).transpose()?.filter(|name| me.person.is_unread() || *name != me.person.name())
        {
            // The node that forwards a connection has stored its name.
            if self.forwarded {
                me.person.set_name(Some(name));
            } else {
                self.account.spend(Cost::Creation)?;
                self.account.spend(Cost::Stored(STORED_NAME_BYTES + name.len()))?;
                self.app.hub.rename(&me.person, name);
            }
        }
        let player = Identity { id: me.player.id, name: me.person.name() };
        let (token, build) = (me.token.reveal(), &self.app.assets.build);
        self.outbox.send(&ServerMessage::Welcome { protocol: protocol::VERSION, player, token, build });
        self.me = Some(me);
        Ok(())
    }

    async fn rename(&mut self, me: Me, name: &str) -> Result<(), Error> {
        self.welcome(me, Some(name))?;
        match (&mut self.link, &self.me) {
            (Link::Local(inbox), Some(me)) => _ = inbox.tell(Command::Rename(me.person.clone())).await,
            (Link::Remote(upstream), _) => {
                upstream.send(&ClientMessage::Rename(protocol::Rename { name: name.into() }.into())).await
            }
            _ => {}
        }
        Ok(())
    }

    pub async fn disconnect(&mut self) {
        self.exit(Exit::Drop).await;
    }

    pub async fn fall_silent(&mut self) {
        match &mut self.link {
            Link::Local(inbox) => _ = inbox.tell(Command::Silent(self.outbox.clone())).await,
            Link::Remote(upstream) => upstream.fall_silent().await,
            Link::None => {}
        }
    }
}
