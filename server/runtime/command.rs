//! What a session's task can be sent.

use super::Outbox;
use super::reader::Loan;
use crate::error::Error;
use crate::ids::{PartyId, PlayerId};
use crate::people::Person;
use crate::protocol::{ClientMessage, LiveSession, Standings};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use tokio::sync::oneshot;

pub enum Command {
    Message(Arc<Outbox>, ClientMessage),
    /// The connection has just moved, and offers its next moves to be read here.
    Offer(Loan),
    /// An error for the connection, sent from here so that it keeps its place among the answers to moves.
    Refuse(Arc<Outbox>, Error),
    /// Would this player be let in?
    Knock(PlayerId, oneshot::Sender<Result<(), Error>>),
    Enter(Entry),
    /// Answered when the connection will hear no more from the session.
    Exit(Arc<Outbox>, Exit, oneshot::Sender<()>),
    /// A member has a new name.
    Rename,
    /// This player has been erased.
    Erase(PlayerId),
    /// The connection missed a ping that it had promised.
    Silent(Arc<Outbox>),
    Standings(oneshot::Sender<Standings>),
    /// Asks for the id that its finished rounds are stored under.
    Party(oneshot::Sender<PartyId>),
    /// Describe the session for the operator, if it matches this search key.
    Describe(Arc<str>, oneshot::Sender<Option<LiveSession>>),
    /// Write the whole session again.
    Save,
    /// The stored session's time has run out.
    Expire,
    /// The operator has ended the session, with no results.
    Abolish,
    /// The store refused a write at this epoch: another node owns the session now.
    Overtaken(u64),
    /// The server is shutting down.
    Stop,
}

pub struct Entry {
    pub outbox: Arc<Outbox>,
    pub person: Person,
    pub bot: bool,
    pub role: Role,
    pub whole_states: bool,
    pub reply: oneshot::Sender<Result<(), Error>>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Role {
    Play,
    /// A member with no seat.
    Bench,
    Watch,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Exit {
    /// `leave`: the connection hears the end of a round that this ends, and then `left`.
    Leave,
    /// For another session: the connection hears nothing more.
    Switch,
    Drop,
}
