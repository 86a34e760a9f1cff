//! The days of Snake's daily challenge. `bench/daily.rs` checks that each rewards skill and none is hopeless.

use crate::engine::{Dice, Twist};
use serde_json::{Value, json};

pub const TWISTS: &[Twist] = &[
    Twist { name: "no_walls", about: "No walls: leave by one edge, and come back by the other.", options: no_walls },
    Twist { name: "small", about: "Tight squeeze: a small board that soon fills up.", options: small },
    Twist { name: "quick", about: "Full speed: a quick snake, with room to turn.", options: quick },
    Twist { name: "corridor", about: "Corridor: a long and narrow board.", options: corridor },
    Twist { name: "marathon", about: "Marathon: a gentle pace, and time to grow long.", options: marathon },
    Twist { name: "loop", about: "Loop: a small board with no walls.", options: small_loop },
];

fn no_walls(dice: &mut Dice) -> Value {
    let side = 14 + dice.below(4);
    json!({"width": side, "height": side, "wrap": true, "tick_ms": 150, "seconds": 180})
}

fn small(dice: &mut Dice) -> Value {
    let side = 9 + dice.below(3);
    json!({"width": side, "height": side, "tick_ms": 220, "seconds": 180})
}

fn quick(dice: &mut Dice) -> Value {
    let side = 17 + dice.below(4);
    json!({"width": side, "height": side, "tick_ms": 110, "seconds": 180})
}

fn corridor(dice: &mut Dice) -> Value {
    json!({"width": 19 + dice.below(4), "height": 7 + dice.below(2), "tick_ms": 180, "seconds": 240})
}

fn marathon(dice: &mut Dice) -> Value {
    let side = 13 + dice.below(3);
    json!({"width": side, "height": side, "tick_ms": 200, "seconds": 300})
}

fn small_loop(dice: &mut Dice) -> Value {
    let side = 9 + dice.below(3);
    json!({"width": side, "height": side, "wrap": true, "tick_ms": 180, "seconds": 240})
}
