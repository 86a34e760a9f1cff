//! Randomness that never changes: stored logs depend on every draw.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use sha2::{Digest, Sha256};

/// Any text: a player's own, or a random secret.
pub type Seed = String;

/// A named generator with our own sampling, because `rand`'s may differ between versions.
#[derive(Clone)]
pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: &str) -> Dice {
        Dice(ChaCha8Rng::from_seed(Sha256::digest(seed).into()))
    }

    /// A number in `0..bound`. It always takes one draw, so that racers' dice stay in step; the bias is under 2⁻⁴⁸.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.0.next_u64()) * bound as u128) >> 64) as usize
    }

    pub fn pick<T>(&mut self, mut items: impl Iterator<Item = T> + Clone) -> Option<T> {
        let index = self.below(items.clone().count());
        items.nth(index)
    }
}
