//! Among thousands of sessions, a task's memory has left the processor's cache by the time it next wakes, and a move or
//! a tick would wait for one piece of it after another. So a task notes where the pieces are before it sleeps, and asks
//! for them all at once when it wakes. This is only a hint to the processor: a wrong address does no harm.

use std::future::poll_fn;
use std::ops::Range;
use std::task::Poll;

const CACHE_LINE_BYTES: usize = 64;
const NEAREST_CACHE: i32 = 0;

/// Where a value is in memory. The default is nowhere.
#[derive(Default)]
pub struct Piece(Range<usize>);

impl Piece {
    pub fn of<T: ?Sized>(value: &T) -> Piece {
        let start = std::ptr::from_ref(value).addr();
        Piece(start - start % CACHE_LINE_BYTES..start + size_of_val(value))
    }

    fn fetch(&self) {
        for line in self.0.clone().step_by(CACHE_LINE_BYTES) {
            branches::prefetch_read_data::<u8, NEAREST_CACHE>(std::ptr::without_provenance(line));
        }
    }
}

/// For the first branch of a `select!`.
pub fn on_waking<const N: usize>(pieces: [Piece; N]) -> impl Future<Output = !> {
    let mut has_slept = false;
    poll_fn(move |_| {
        if has_slept {
            pieces.iter().for_each(Piece::fetch);
        }
        has_slept = true;
        Poll::Pending
    })
}
