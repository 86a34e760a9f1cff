//! What nodes say to each other. Each WebSocket message on a link is a batch of these, in postcard's format.

use crate::engine::Dir;
use crate::error::Error;
use crate::ids::{Code, PartyId, PlayerId};
use crate::names::Name;
use crate::people::Person;
use crate::protocol::{ClientMessage, Move};
use crate::runtime::{BranchId, Exit, Farewell, Hub, Role};
use crate::web::overview::Wanted;
use crate::web::session_handle::Failure;
use serde::{Deserialize, Serialize, Serializer};
use std::net::IpAddr;

/// Variants and fields are known by their position. Raise this with any change to a type that crosses a link.
pub const VERSION: &str = "2";
/// Carries the version in the request that opens a link.
pub const VERSION_HEADER: &str = "x-gridcade-link";

/// One connection's dealings with one session. The forwarder numbers them.
pub type ChannelId = u64;

/// A channel has at most this many requests on their way, so the owner never has to stop reading the link for the
/// sake of one busy session.
pub const WINDOW: usize = 32;

#[derive(Serialize, Deserialize)]
pub enum ToOwner {
    /// Answered once the session is found. What the connection costs the owner is charged to `address`.
    Open {
        channel: ChannelId,
        code: Code,
        address: Option<IpAddr>,
    },
    Request {
        channel: ChannelId,
        request: Request,
    },
    /// The connection has fallen behind in reading its output, or has caught up.
    Behind {
        channel: ChannelId,
        behind: bool,
    },
    Close {
        channel: ChannelId,
    },
    /// Asks about the node itself. It is answered, and the channel is used for nothing else.
    Describe {
        channel: ChannelId,
        wanted: Wanted,
    },
}

/// Most are the methods of `SessionHandle`, which says what they mean.
#[derive(Serialize, Deserialize)]
pub enum Request {
    // These are answered, after any output that they cause.
    Knock(PlayerId),
    Enter {
        who: Introduction,
        bot: bool,
        role: Role,
        whole_states: bool,
    },
    Exit(Exit),
    Standings,
    Party,
    /// Does nothing. Its answer shows that the window is empty.
    CatchUp,

    // These are not answered.
    /// Nearly every message is a move or a vote, so the owner is spared its JSON.
    Move {
        dir: Dir,
        tick: Option<u32>,
    },
    /// Any other `ClientMessage`, as JSON.
    Message(String),
    Refuse(Error),
    Rename(Introduction),
    Silent,
}

impl Request {
    pub fn carrying(message: ClientMessage) -> Request {
        match message {
            ClientMessage::Move(Move { dir, tick }) => Request::Move { dir, tick },
            other => Request::Message(serde_json::to_string(&other).expect("a message is plain data")),
        }
    }
}

/// A player with their name, since the store may not have a new name yet.
#[derive(Serialize, Deserialize)]
pub struct Introduction {
    id: PlayerId,
    name: KnownName,
}

#[derive(Serialize, Deserialize)]
enum KnownName {
    Chosen(Name),
    Guest,
    /// The forwarder could not read it from the store.
    Unread,
}

impl Introduction {
    pub fn of(person: &Person) -> Introduction {
        let name = if person.is_unread() {
            KnownName::Unread
        } else if let Some(name) = person.chosen_name() {
            KnownName::Chosen(name)
        } else {
            KnownName::Guest
        };
        Introduction { id: person.id(), name }
    }

    /// The same person in the owner's table of names, which takes their name if it is new.
    pub async fn into_person(self, hub: &Hub) -> Person {
        let person = hub.names.hold(self.id);
        match self.name {
            KnownName::Chosen(name) if person.chosen_name().as_ref() == Some(&name) => {}
            KnownName::Chosen(name) => {
                person.set_name(Some(name));
                hub.show_new_name(self.id);
            }
            KnownName::Guest => hub.names.learn(self.id, None),
            KnownName::Unread => return Box::pin(hub.person(self.id)).await,
        }
        person
    }
}

#[derive(Serialize, Deserialize)]
pub enum ToForwarder<'a> {
    /// Whole WebSocket frames, ready for the connection's socket.
    Output {
        channel: ChannelId,
        #[serde(serialize_with = "all_at_once")]
        frames: &'a [u8],
    },
    /// Frames for every connection in the branch.
    Feed {
        branch: BranchId,
        #[serde(serialize_with = "all_at_once")]
        frames: &'a [u8],
    },
    /// The connection gets this branch's feed from here on, or none.
    SetBranch {
        channel: ChannelId,
        branch: Option<BranchId>,
    },
    Answer {
        channel: ChannelId,
        answer: Result<Answer, Failure>,
    },
    /// The connection must be closed.
    Close {
        channel: ChannelId,
        farewell: Farewell,
    },
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    Done,
    /// As JSON, since the public type leaves out fields in a way that postcard cannot read.
    Standings(String),
    /// As JSON too.
    Overview(String),
    Party(PartyId),
}

/// serde would otherwise write the bytes one by one.
fn all_at_once<S: Serializer>(bytes: &[u8], to: S) -> Result<S::Ok, S::Error> {
    to.serialize_bytes(bytes)
}
