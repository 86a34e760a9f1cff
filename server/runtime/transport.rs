//! A connection's socket as tungstenite sees it: it reads from the stream, and writes through the outbox.

use super::Outbox;
use crate::accounts::Account;
use crate::config::MAX_MESSAGE_BYTES;
use std::io::{self, ErrorKind};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::net::tcp::OwnedReadHalf;

/// Enough for the largest message in fragments of one byte, each with a header of six.
const MAX_FRAGMENTED_BYTES: usize = 8 * MAX_MESSAGE_BYTES;

pub struct Transport {
    incoming: OwnedReadHalf,
    /// Since the count was last taken.
    bytes_read: usize,
    pub outbox: Arc<Outbox>,
}

impl Transport {
    pub fn new(stream: TcpStream, account: Account) -> Transport {
        let (incoming, outgoing) = stream.into_split();
        Transport { incoming, bytes_read: 0, outbox: Outbox::on_socket(outgoing, account) }
    }

    /// Take this after each message. It counts the headers of fragments, which the message's length leaves out.
    pub fn take_bytes_read(&mut self) -> usize {
        std::mem::take(&mut self.bytes_read)
    }

    /// Reads and discards, and is ready when the other end has closed.
    pub fn poll_discard(&mut self, context: &mut Context) -> Poll<()> {
        let mut bytes = [0; 1024];
        loop {
            let mut unread = ReadBuf::new(&mut bytes);
            let outcome = ready!(Pin::new(&mut self.incoming).poll_read(context, &mut unread));
            if outcome.is_err() || unread.filled().is_empty() {
                return Poll::Ready(());
            }
        }
    }
}

impl AsyncRead for Transport {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, into: &mut ReadBuf) -> Poll<io::Result<()>> {
        // tungstenite would read empty fragments for ever, with no message to charge for.
        if self.bytes_read > MAX_FRAGMENTED_BYTES {
            return Poll::Ready(Err(ErrorKind::FileTooLarge.into()));
        }
        let filled_before = into.filled().len();
        let poll = Pin::new(&mut self.incoming).poll_read(context, into);
        self.bytes_read += into.filled().len() - filled_before;
        poll
    }
}

impl AsyncWrite for Transport {
    /// Takes every byte, so that another writer's frame never lands inside one of tungstenite's.
    fn poll_write(self: Pin<&mut Self>, _: &mut Context, frames: &[u8]) -> Poll<io::Result<usize>> {
        self.outbox.send_control(frames);
        Poll::Ready(Ok(frames.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
