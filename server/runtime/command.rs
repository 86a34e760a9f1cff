//! What a session's task can be sent.

use super::Peer;
use crate::engine::Player;
use crate::error::Error;
use crate::ids::PlayerId;
use crate::protocol::{ClientMessage, Standings};
use std::sync::Arc;
use tokio::sync::{mpsc, oneshot};

/// Commands are boxed because a channel makes room for 32 from the start.
#[derive(Clone)]
pub struct Inbox(pub mpsc::Sender<Box<Command>>);

impl Inbox {
    /// Waits for room. False if the session has left memory.
    pub async fn tell(&self, command: Command) -> bool {
        self.0.send(command.into()).await.is_ok()
    }

    pub async fn ask<T>(&self, command: impl FnOnce(oneshot::Sender<T>) -> Command) -> Option<T> {
        let (reply, answer) = oneshot::channel();
        self.tell(command(reply)).await;
        answer.await.ok()
    }
}

pub enum Command {
    Message(Arc<Peer>, ClientMessage),
    /// An error for the peer, sent from here so that it keeps its place among the answers to moves.
    Refuse(Arc<Peer>, Error),
    /// Would this player be let in?
    Knock(PlayerId, oneshot::Sender<Result<(), Error>>),
    Enter(Entry),
    /// Answered when the peer will hear no more from the session.
    Exit(Arc<Peer>, Exit, oneshot::Sender<()>),
    Rename(Player),
    /// The peer missed a ping that it had promised.
    Silent(Arc<Peer>),
    Standings(oneshot::Sender<Standings>),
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
    pub peer: Arc<Peer>,
    pub player: Player,
    pub role: Role,
    pub whole_states: bool,
    pub reply: oneshot::Sender<Result<(), Error>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Play,
    /// A member with no seat.
    Stand,
    Watch,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    /// `leave`: the peer hears the end of a round that this ends, and then `left`.
    Leave,
    /// For another session: the peer hears nothing more.
    Switch,
    Drop,
}
