//! One connection's way to a session on another node.

use super::forwarder::Link;
use super::messages::{Answer, ChannelId, Request, ToOwner, WINDOW};
use crate::accounts::Account;
use crate::ids::Code;
use crate::runtime::Outbox;
use crate::web::App;
use crate::web::overview::{Overview, Wanted};
use crate::web::session_handle::Failure;
use std::sync::Arc;

/// Dropping it is a dropped connection to the session.
pub struct Channel {
    link: Arc<Link>,
    id: ChannelId,
    /// Requests sent since the last answer.
    in_window: usize,
}

impl Channel {
    /// Succeeds once the node has the session in memory.
    pub async fn open(app: &Arc<App>, node: String, code: Code, account: &Account) -> Result<Channel, Failure> {
        let link = Link::to(app, node);
        let channel = Channel { id: link.new_channel(), link, in_window: 0 };
        channel.link.ask(channel.id, &ToOwner::Open { channel: channel.id, code, address: account.ip() }).await?;
        Ok(channel)
    }

    pub fn deliver_to(&self, outbox: Arc<Outbox>) {
        self.link.deliver_to(self.id, outbox);
    }

    /// For a request that is answered.
    pub async fn ask(&mut self, request: Request) -> Result<Answer, Failure> {
        let answer = self.link.ask(self.id, &ToOwner::Request { channel: self.id, request }).await;
        self.in_window = 0;
        answer
    }

    /// For one that is not. It waits only if the session, or the link, is behind.
    pub async fn tell(&mut self, request: Request) -> Result<(), Failure> {
        // The window's last place is kept for a request that is answered.
        if self.in_window == WINDOW - 1 {
            self.ask(Request::CatchUp).await?;
        }
        self.in_window += 1;
        self.link.outgoing.add_when_room(&ToOwner::Request { channel: self.id, request }).await;
        Ok(())
    }
}

/// `None` if the node cannot be reached.
pub async fn overview_of(app: &Arc<App>, node: &str, wanted: Wanted) -> Option<Overview> {
    let link = Link::to(app, node.into());
    let channel = Channel { id: link.new_channel(), link, in_window: 0 };
    match channel.link.ask(channel.id, &ToOwner::Describe { channel: channel.id, wanted }).await {
        Ok(Answer::Overview(json)) => serde_json::from_str(&json).ok(),
        _ => None,
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.link.close_channel(self.id);
    }
}
