//! A connection's socket as tungstenite sees it: it reads from the stream, and writes through the outbox.

use super::Outbox;
use crate::accounts::Account;
use crate::config::MAX_MESSAGE_BYTES;
use std::io::{self, ErrorKind, Read, Write};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker, ready};
use tokio::io::{AsyncRead, ReadBuf};
use tokio::net::TcpStream;
use tokio::net::tcp::OwnedReadHalf;

/// Enough for the largest message in fragments of one byte, each with a header of six.
const MAX_FRAGMENTED_BYTES: usize = 8 * MAX_MESSAGE_BYTES;

pub struct Transport {
    incoming: OwnedReadHalf,
    /// Whom to wake when a read that would have blocked can go on.
    reading_task: Waker,
    /// Since the count was last taken.
    bytes_read: usize,
    pub outbox: Arc<Outbox>,
}

impl Transport {
    pub fn new(stream: TcpStream, account: Account) -> Transport {
        let (incoming, outgoing) = stream.into_split();
        let outbox = Outbox::on_socket(outgoing, account);
        Transport { incoming, reading_task: Waker::noop().clone(), bytes_read: 0, outbox }
    }

    pub fn set_reading_task(&mut self, task: &Waker) {
        self.reading_task.clone_from(task);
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

impl Read for Transport {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        // tungstenite would read empty fragments for ever, with no message to charge for.
        if self.bytes_read > MAX_FRAGMENTED_BYTES {
            return Err(ErrorKind::FileTooLarge.into());
        }
        let mut into = ReadBuf::new(into);
        match Pin::new(&mut self.incoming).poll_read(&mut Context::from_waker(&self.reading_task), &mut into) {
            Poll::Ready(outcome) => outcome?,
            Poll::Pending => return Err(ErrorKind::WouldBlock.into()),
        }
        self.bytes_read += into.filled().len();
        Ok(into.filled().len())
    }
}

impl Write for Transport {
    /// Takes every byte, so that another writer's frame never lands inside one of tungstenite's.
    fn write(&mut self, frames: &[u8]) -> io::Result<usize> {
        self.outbox.send_control(frames);
        Ok(frames.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
