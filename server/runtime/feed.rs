//! Frames that are written once for many connections, each of which keeps its position in them.

use super::outbox::frame;

/// The frames that someone may still need. A position is a count of all the bytes that have ever been in the feed.
#[derive(Default)]
pub struct Feed {
    bytes: Vec<u8>,
    /// The position of the first byte.
    start: usize,
}

impl Feed {
    pub fn push(&mut self, text: &str) {
        frame(text, &mut self.bytes);
    }

    pub fn push_frames(&mut self, frames: &[u8]) {
        self.bytes.extend_from_slice(frames);
    }

    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    pub fn end(&self) -> usize {
        self.start + self.bytes.len()
    }

    pub fn since(&self, position: usize) -> &[u8] {
        &self.bytes[position - self.start..]
    }

    pub fn forget_before(&mut self, position: usize) {
        if position == self.end() {
            // An idle session keeps no buffer.
            self.bytes = Vec::new();
        } else {
            self.bytes.drain(..position - self.start);
        }
        self.start = position;
    }
}
