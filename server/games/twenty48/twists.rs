//! The days of 2048's daily challenge. `bench/daily.rs` checks that each rewards skill and none is hopeless.

use crate::engine::{Dice, Twist};
use serde_json::{Value, json};

pub const TWISTS: &[Twist] = &[
    Twist { name: "sprint", about: "Sprint: the usual board, against the clock.", options: sprint },
    Twist { name: "ladder", about: "Ladder: merge the scattered tiles all the way up.", options: ladder },
    Twist { name: "head_start", about: "Head start: big tiles are lined up along one edge.", options: head_start },
    Twist { name: "boulders", about: "Boulders: huge tiles that match nothing are in the way.", options: boulders },
    Twist { name: "twins", about: "Twins: bring each pair of big tiles together.", options: twins },
];

fn sprint(_: &mut Dice) -> Value {
    json!({"size": 4, "seconds": 180})
}

fn ladder(dice: &mut Dice) -> Value {
    json!({"board": scatter(5, &[2, 4, 128, 256, 512, 1024], dice), "seconds": 180})
}

fn head_start(dice: &mut Dice) -> Value {
    let mut rows = vec![vec![0; 5]; 5];
    rows[4] = vec![1024, 512, 256, 128, 64];
    if dice.below(2) == 0 {
        rows[4].reverse();
    }
    rows[dice.below(4)][dice.below(5)] = 2;
    json!({"board": rows, "seconds": 210})
}

fn boulders(dice: &mut Dice) -> Value {
    json!({"board": scatter(5, &[2, 2, 4096, 8192, 16384], dice), "seconds": 240})
}

fn twins(dice: &mut Dice) -> Value {
    json!({"board": scatter(5, &[2, 4, 256, 256, 512, 512], dice), "seconds": 300})
}

/// The rows of a board that has these tiles on random cells.
fn scatter(size: usize, tiles: &[u64], dice: &mut Dice) -> Vec<Vec<u64>> {
    let mut rows = vec![vec![0; size]; size];
    let mut empty_cells: Vec<usize> = (0..size * size).collect();
    for &tile in tiles {
        let cell = empty_cells.swap_remove(dice.below(empty_cells.len()));
        rows[cell / size][cell % size] = tile;
    }
    rows
}
