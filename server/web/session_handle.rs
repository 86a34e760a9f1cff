//! How a connection talks to a session, whether that is on this node or another.

use super::App;
use super::link::{Answer, Channel, Introduction, Request};
use crate::accounts::{Account, Cost};
use crate::error::{Error, ErrorCode};
use crate::ids::{Code, PartyId, PlayerId};
use crate::people::Person;
use crate::protocol::{ClientMessage, ServerMessage, Standings};
use crate::runtime::{Command, Entry, Exit, Found, Hub, Inbox, Outbox, Reader, Role};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use std::time::Duration;

pub struct SessionHandle {
    pub code: Code,
    owner: Owner,
}

enum Owner {
    ThisNode(Inbox),
    OtherNode(Channel),
}

/// Who enters a session, and how.
pub struct Visitor {
    pub person: Person,
    pub bot: bool,
    pub role: Role,
    pub whole_states: bool,
}

/// Why a session did not do as it was asked.
#[derive(Clone, Serialize, Deserialize)]
pub enum Failure {
    Refused(Error),
    /// It has ended, left memory or moved since it was found. Finding it again may work.
    Gone,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::Refused(error)
    }
}

impl Failure {
    /// The error for someone who will not look for the session again.
    pub fn into_error(self) -> Error {
        match self {
            Failure::Refused(error) => error,
            Failure::Gone => ErrorCode::Unavailable.because("the session is moving; try again"),
        }
    }
}

impl SessionHandle {
    pub fn here(code: Code, inbox: Inbox) -> SessionHandle {
        SessionHandle { code, owner: Owner::ThisNode(inbox) }
    }

    /// Finds a session for an address, which may guess wrong only so often.
    pub async fn find(app: &Arc<App>, account: &Account, code: Code) -> Result<SessionHandle, Failure> {
        if let Err(refusal) = account.may_try(code)
            && !app.hub.directory.lists(code)
        {
            return Err(refusal.into());
        }
        let found = app.hub.find(code, account).await;
        match &found {
            Ok(_) => account.tried(code, true),
            Err(error) if error.code == ErrorCode::NoSuchSession => account.tried(code, false),
            Err(_) => {}
        }
        let owner = match found? {
            Found::Here(inbox) => Owner::ThisNode(inbox),
            Found::Elsewhere(node) => Owner::OtherNode(Channel::open(app, node, code, account).await?),
        };
        Ok(SessionHandle { code, owner })
    }

    /// Asks whether this player would be let in.
    pub async fn knock(&mut self, player: PlayerId) -> Result<(), Failure> {
        match &mut self.owner {
            Owner::ThisNode(inbox) => inbox.ask(|reply| Command::Knock(player, reply)).await.ok_or(Failure::Gone)??,
            Owner::OtherNode(channel) => _ = channel.ask(Request::Knock(player)).await?,
        }
        Ok(())
    }

    /// From here on the session writes to `outbox`, beginning with a snapshot.
    pub async fn enter(&mut self, outbox: &Arc<Outbox>, visitor: Visitor) -> Result<(), Failure> {
        let Visitor { person, bot, role, whole_states } = visitor;
        match &mut self.owner {
            Owner::ThisNode(inbox) => {
                let outbox = outbox.clone();
                let enter = |reply| Command::Enter(Entry { outbox, person, bot, role, whole_states, reply });
                inbox.ask(enter).await.ok_or(Failure::Gone)??;
            }
            Owner::OtherNode(channel) => {
                channel.deliver_to(outbox.clone());
                channel.ask(Request::Enter { who: Introduction::of(&person), bot, role, whole_states }).await?;
            }
        }
        Ok(())
    }

    /// Returns once the session will write nothing more to `outbox`.
    pub async fn exit(&mut self, outbox: &Arc<Outbox>, how: Exit) -> Result<(), Failure> {
        match &mut self.owner {
            Owner::ThisNode(inbox) => {
                inbox.ask(|done| Command::Exit(outbox.clone(), how, done)).await.ok_or(Failure::Gone)?
            }
            Owner::OtherNode(channel) => _ = channel.ask(Request::Exit(how)).await?,
        }
        Ok(())
    }

    /// A move, or any other message that the session answers itself.
    pub async fn pass_on(&mut self, hub: &Hub, outbox: &Arc<Outbox>, message: ClientMessage) -> Result<(), Failure> {
        match &mut self.owner {
            Owner::ThisNode(inbox) => {
                // The session charges each move's bytes on its own node, so that is where the next one waits for them.
                if let ClientMessage::Move(_) = message {
                    slow_down(hub, outbox.account().wait_for(Cost::Stored(0))).await;
                }
                tell(inbox, Command::Message(outbox.clone(), message)).await
            }
            Owner::OtherNode(channel) => channel.tell(Request::carrying(message)).await,
        }
    }

    /// Only a session on this node can read a socket.
    pub fn offer(&self, reader: &Reader) {
        if let Owner::ThisNode(inbox) = &self.owner
            && let Some(loan) = reader.lend()
        {
            inbox.offer(loan);
        }
    }

    /// Sends an error by way of the session, so that it keeps its place among the answers to moves.
    pub async fn refuse(&mut self, hub: &Hub, outbox: &Arc<Outbox>, error: Error) {
        let told = match &mut self.owner {
            Owner::ThisNode(inbox) => tell(inbox, Command::Refuse(outbox.clone(), error.clone())).await,
            Owner::OtherNode(channel) => channel.tell(Request::Refuse(error.clone())).await,
        };
        if told.is_err() {
            refuse_directly(hub, outbox, &error);
        }
    }

    /// Gives another node this person's new name, sooner than the news would.
    pub async fn rename(&mut self, person: &Person) {
        if let Owner::OtherNode(channel) = &mut self.owner {
            _ = channel.tell(Request::Rename(Introduction::of(person))).await;
        }
    }

    /// The connection has missed a ping that it had promised.
    pub async fn fall_silent(&mut self, outbox: &Arc<Outbox>) {
        _ = match &mut self.owner {
            Owner::ThisNode(inbox) => tell(inbox, Command::Silent(outbox.clone())).await,
            Owner::OtherNode(channel) => channel.tell(Request::Silent).await,
        };
    }

    pub async fn standings(&mut self) -> Result<Standings, Failure> {
        match &mut self.owner {
            Owner::ThisNode(inbox) => inbox.ask(Command::Standings).await.ok_or(Failure::Gone),
            Owner::OtherNode(channel) => match channel.ask(Request::Standings).await? {
                Answer::Standings(json) => serde_json::from_str(&json).map_err(|_| Failure::Gone),
                _ => Err(Failure::Gone),
            },
        }
    }

    pub async fn party_id(&mut self) -> Result<PartyId, Failure> {
        match &mut self.owner {
            Owner::ThisNode(inbox) => inbox.ask(Command::Party).await.ok_or(Failure::Gone),
            Owner::OtherNode(channel) => match channel.ask(Request::Party).await? {
                Answer::Party(id) => Ok(id),
                _ => Err(Failure::Gone),
            },
        }
    }
}

async fn tell(inbox: &Inbox, command: Command) -> Result<(), Failure> {
    if inbox.tell(command).await { Ok(()) } else { Err(Failure::Gone) }
}

/// Holds back a connection that is over its share of something.
pub async fn slow_down(hub: &Hub, wait: Duration) {
    if !wait.is_zero() {
        hub.metrics.refuse("slowed");
        tokio::time::sleep(wait).await;
    }
}

/// Sends an error to a connection that has no session to send it by.
pub fn refuse_directly(hub: &Hub, outbox: &Outbox, error: &Error) {
    // A stopping server's sessions have gone, but its connections are about to be told to come back.
    if !hub.is_stopping() {
        hub.metrics.refuse(error.code.word());
        outbox.send(&ServerMessage::Error(error));
    }
}
