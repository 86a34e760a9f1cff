//! The source of a session's seeds and ids.

use crate::ids::Id;

/// Each draw is a hash of the root and a count, so one that becomes known gives away no other.
pub struct Secrets {
    root: Id,
    drawn: u32,
}

impl Secrets {
    /// `root` must be random.
    pub fn new(root: Id) -> Secrets {
        Secrets { root, drawn: 0 }
    }

    pub fn draw(&mut self) -> Id {
        self.drawn += 1;
        Id::derive(&[&self.root.0[..], &self.drawn.to_le_bytes()].concat())
    }
}
