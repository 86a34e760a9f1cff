//! On the owner, the task that takes the part of one forwarded connection.

use super::batches::NextBatch;
use super::messages::{Answer, ChannelId, Request, ToForwarder};
use crate::accounts::Account;
use crate::config::LINK_BATCH_BYTES;
use crate::error::Error;
use crate::ids::Code;
use crate::protocol::{ClientMessage, Move};
use crate::runtime::{BranchId, BranchLink, Exit, Found, Outbox, Relay};
use crate::web::App;
use crate::web::session_handle::{Failure, SessionHandle, Visitor, refuse_directly};
use futures_channel::mpsc;
use futures_util::StreamExt;
use std::sync::Arc;
use std::task::{Context, Poll};

/// A feed serves many connections, so it still fits when single connections have filled the batch.
const ROOM_FOR_FEEDS: usize = 8 * LINK_BATCH_BYTES;

pub struct ForwardedConnection {
    app: Arc<App>,
    outgoing: Arc<NextBatch>,
    channel: ChannelId,
    /// The session writes to it as to any other.
    pub outbox: Arc<Outbox>,
}

/// Takes an outbox's bytes onto the link. While the link is full they stay in that outbox, within its own bound.
struct ChannelOutput {
    outgoing: Arc<NextBatch>,
    channel: ChannelId,
}

impl Relay for ChannelOutput {
    fn offer(&self, frames: &[u8]) -> bool {
        self.outgoing.add_if_room(&ToForwarder::Output { channel: self.channel, frames })
    }

    fn poll_room(&self, context: &mut Context) -> Poll<()> {
        self.outgoing.poll_room(context)
    }

    fn link(&self) -> Arc<dyn BranchLink> {
        self.outgoing.clone()
    }

    fn set_branch(&self, branch: Option<BranchId>) {
        self.outgoing.add(&ToForwarder::SetBranch { channel: self.channel, branch });
    }
}

impl BranchLink for NextBatch {
    fn offer_feed(&self, branch: BranchId, frames: &[u8]) -> bool {
        self.add_if_under(ROOM_FOR_FEEDS, &ToForwarder::Feed { branch, frames })
    }
}

impl ForwardedConnection {
    pub fn new(app: Arc<App>, outgoing: Arc<NextBatch>, channel: ChannelId, account: Account) -> ForwardedConnection {
        let outbox = Outbox::relayed(ChannelOutput { outgoing: outgoing.clone(), channel }, account);
        ForwardedConnection { app, outgoing, channel, outbox }
    }

    /// Its steps are boxed, so that the task is small while it waits.
    pub async fn run(&self, code: Code, mut requests: mpsc::Receiver<Request>) {
        let mut session = match Box::pin(self.find(code)).await {
            Ok(session) => session,
            Err(failure) => return Box::pin(self.answer(Err(failure))).await,
        };
        Box::pin(self.answer(Ok(Answer::Done))).await;
        let serving = async {
            while let Some(request) = requests.next().await {
                Box::pin(self.serve(&mut session, request)).await;
            }
        };
        let closing = async {
            self.outbox.closed().await;
            self.outbox.drained().await;
            self.pass_on_closing();
            // Requests are still answered, until the forwarder closes the channel.
            std::future::pending().await
        };
        tokio::select! {
            () = serving => {}
            () = closing => {}
        }
        _ = Box::pin(session.exit(&self.outbox, Exit::Drop)).await;
    }

    async fn find(&self, code: Code) -> Result<SessionHandle, Failure> {
        match self.app.hub.find(code, self.outbox.account()).await? {
            Found::Here(inbox) => Ok(SessionHandle::here(code, inbox)),
            // There is never a second hop: the forwarder looks again.
            Found::Elsewhere(_) => Err(Failure::Gone),
        }
    }

    async fn serve(&self, session: &mut SessionHandle, request: Request) {
        let hub = &self.app.hub;
        let outbox = &self.outbox;
        let done = |()| Answer::Done;
        let answer = match request {
            Request::Knock(player) => session.knock(player).await.map(done),
            Request::Enter { who, bot, role, whole_states } => {
                let person = who.into_person(hub).await;
                session.enter(outbox, Visitor { person, bot, role, whole_states }).await.map(done)
            }
            Request::Exit(how) => session.exit(outbox, how).await.map(done),
            Request::Standings => session.standings().await.map(|standings| {
                Answer::Standings(serde_json::to_string(&standings).expect("standings are plain data"))
            }),
            Request::Party => session.party_id().await.map(Answer::Party),
            Request::CatchUp => Ok(Answer::Done),
            Request::Move { dir, tick } => return self.pass_on(session, ClientMessage::Move(Move { dir, tick })).await,
            Request::Message(json) => return self.pass_on_json(session, &json).await,
            Request::Refuse(error) => return session.refuse(hub, outbox, error).await,
            Request::Rename(who) => {
                who.into_person(hub).await;
                return;
            }
            Request::Silent => return session.fall_silent(outbox).await,
        };
        self.answer(answer).await;
    }

    async fn pass_on(&self, session: &mut SessionHandle, message: ClientMessage) {
        if session.pass_on(&self.app.hub, &self.outbox, message).await.is_err() {
            refuse_directly(&self.app.hub, &self.outbox, &Error::not_in_session());
        }
    }

    async fn pass_on_json(&self, session: &mut SessionHandle, json: &str) {
        match ClientMessage::parse(json) {
            Ok(message) => self.pass_on(session, message).await,
            Err(error) => session.refuse(&self.app.hub, &self.outbox, error).await,
        }
    }

    /// An answer follows all that the session did to the connection before it.
    async fn answer(&self, answer: Result<Answer, Failure>) {
        if matches!(answer, Err(Failure::Gone)) && self.app.hub.is_stopping() {
            // The session will be back on another node. The link's closing says so, once everything is stored.
            return;
        }
        // A session may answer while its snapshot is still queued.
        self.outbox.flush(&[]);
        self.outbox.drained().await;
        self.pass_on_closing();
        self.outgoing.add_when_room(&ToForwarder::Answer { channel: self.channel, answer }).await;
    }

    fn pass_on_closing(&self) {
        if let Some(farewell) = self.outbox.farewell() {
            self.outgoing.add(&ToForwarder::Close { channel: self.channel, farewell });
        }
    }
}
