//! Snake's rules as before, moves and after. They live here because a position has to be laid out by hand.

use super::tick::Cause;
use super::*;
use crate::ids::Id;
use Dir::*;
use proptest::prelude::*;
use serde_json::{Value, json};

fn open(mode: &str, options: Value) -> Snakes {
    let setup = Setup::new(&GAME, GAME.mode(mode).unwrap(), options.as_object().unwrap()).unwrap();
    Snakes::open(&setup.header(Id([7; 12]))).unwrap()
}

/// A snake's body, head first, and its heading.
type Laid<'a> = (&'a [Cell], Dir);

fn lay_out(mut game: Snakes, snakes: &[Laid], food: &[Cell]) -> Snakes {
    (0..snakes.len()).for_each(|seat| game.seat(seat as Seat, false));
    game.field = Field::new(game.field.size, game.field.wrap);
    game.field.food = food.into();
    for (snake, &(body, dir)) in game.snakes.iter_mut().zip(snakes) {
        (snake.body, snake.dir, snake.life) = (body.iter().copied().collect(), dir, Life::Alive);
        body.iter().for_each(|&cell| game.field.cover(cell));
    }
    game
}

fn battle(snakes: &[Laid], food: &[Cell]) -> Snakes {
    lay_out(open("battle", json!({"width": 12, "height": 12})), snakes, food)
}

fn solo(options: Value) -> Snakes {
    let mut game = open("classic", options);
    game.seat(0, false);
    game
}

/// For each snake, how it died and whom it hit.
type Fates = Vec<Option<(Cause, Option<Seat>)>>;

fn fates(game: &mut Snakes) -> Fates {
    let died = game.advance().died;
    let fate = |seat| died.iter().find(|death| death.seat == seat).map(|death| (death.cause, death.by));
    game.snakes.iter().map(|snake| fate(snake.seat)).collect()
}

fn heads(game: &mut Snakes, ticks: usize) -> Vec<Cell> {
    let step = |_| {
        game.advance();
        game.snakes[0].body[0]
    };
    (0..ticks).map(step).collect()
}

#[test]
fn collisions_come_out_the_same_in_either_seat_order() {
    use Cause::{Body, Head, Wall};
    const EAST: Laid = (&[[4, 5], [3, 5], [2, 5]], Right);
    /// The other snake, the food, and how each of the two dies.
    type Case<'a> = (&'a str, Laid<'a>, &'a [Cell], [Option<Cause>; 2]);
    let cases: [Case; 10] = [
        ("equals enter one cell", (&[[6, 5], [7, 5], [8, 5]], Left), &[], [Some(Head), Some(Head)]),
        ("equals meet on food", (&[[6, 5], [7, 5], [8, 5]], Left), &[[5, 5]], [Some(Head), Some(Head)]),
        ("the longer survives", (&[[6, 5], [7, 5], [8, 5], [9, 5]], Left), &[], [Some(Head), None]),
        ("a swap kills the longer too", (&[[5, 5], [6, 5], [7, 5], [8, 5]], Left), &[], [Some(Head), Some(Head)]),
        ("into a body", (&[[5, 4], [5, 5], [5, 6]], Up), &[], [Some(Body), None]),
        ("into where a head was", (&[[5, 5], [5, 6], [5, 7]], Up), &[], [Some(Body), None]),
        ("a tail that leaves is free", (&[[5, 3], [5, 4], [5, 5]], Up), &[], [None, None]),
        ("a tail that stays is not", (&[[5, 3], [5, 4], [5, 5]], Up), &[[5, 2]], [Some(Body), None]),
        (
            "the dying still kill",
            (&[[5, 0], [5, 1], [5, 2], [5, 3], [5, 4], [5, 5], [5, 6]], Up),
            &[],
            [Some(Body), Some(Wall)],
        ),
        ("passing side by side", (&[[5, 6], [6, 6], [7, 6]], Left), &[], [None, None]),
    ];
    for (name, other, food, causes) in cases {
        let fate = |who: usize, by: Seat| causes[who].map(|cause| (cause, (cause != Wall).then_some(by)));
        assert_eq!(fates(&mut battle(&[EAST, other], food)), [fate(0, 1), fate(1, 0)], "{name}");
        assert_eq!(fates(&mut battle(&[other, EAST], food)), [fate(1, 1), fate(0, 0)], "{name}, swapped");
    }
}

#[test]
fn of_three_heads_on_one_cell_two_equal_longest_both_die() {
    let long = [(&[[4, 5], [3, 5], [2, 5], [1, 5]][..], Right), (&[[6, 5], [7, 5], [8, 5], [9, 5]], Left)];
    let mut game = battle(&[long[0], long[1], (&[[5, 4], [5, 3], [5, 2]], Down)], &[]);
    assert!(fates(&mut game).iter().all(|fate| fate.unwrap().0 == Cause::Head));
    assert!(game.is_over());
}

#[test]
fn a_snake_that_died_last_tick_blocks_nobody() {
    let mut game = battle(&[(&[[3, 1], [2, 1], [1, 1]], Right), (&[[5, 0], [5, 1], [5, 2]], Up)], &[]);
    assert_eq!(fates(&mut game), [None, Some((Cause::Wall, None))]);
    assert_eq!(fates(&mut game), [None, None]);
}

#[test]
fn a_snake_may_chase_its_tail_but_not_bite_its_body() {
    let ring: &[Cell] = &[[1, 1], [2, 1], [2, 2], [1, 2], [0, 2]];
    assert_eq!(fates(&mut battle(&[(&ring[..4], Down)], &[])), [None]);
    assert_eq!(fates(&mut battle(&[(ring, Down)], &[])), [Some((Cause::Itself, None))]);
}

#[test]
fn two_quick_turns_make_a_u_turn() {
    let mut game = battle(&[(&[[4, 5], [3, 5], [2, 5]], Right)], &[]);
    for dir in [Up, Left] {
        game.input(0, dir, 0);
    }
    assert_eq!(heads(&mut game, 2), [[4, 4], [3, 4]]);
}

#[test]
fn of_twenty_turns_in_one_tick_three_are_played() {
    let mut game = solo(json!({}));
    for dir in [Down, Right].repeat(10) {
        game.input(0, dir, 0);
    }
    assert_eq!(heads(&mut game, 5), [[2, 1], [3, 1], [3, 2], [3, 3], [3, 4]]);
}

#[test]
fn a_held_key_or_a_reversal_takes_no_place_in_the_queue() {
    let mut game = solo(json!({}));
    for dir in [Right, Right, Right, Left, Down, Up] {
        game.input(0, dir, 0);
    }
    assert_eq!(heads(&mut game, 2), [[2, 1], [2, 2]]);
}

#[test]
fn a_turn_can_be_held_for_a_later_tick() {
    let mut game = solo(json!({}));
    game.input(0, Down, 2);
    assert_eq!(heads(&mut game, 3), [[3, 0], [4, 0], [4, 1]]);
}

#[test]
fn with_wrap_an_edge_is_no_wall() {
    let mut game = solo(json!({"wrap": true, "width": 5, "height": 7}));
    game.input(0, Up, 0);
    assert_eq!(heads(&mut game, 1), [[2, 6]]);
}

#[test]
fn the_last_free_cell_gets_the_food_and_a_full_board_wins() {
    let path: Vec<Cell> = (0..25).map(|n| [if n / 5 % 2 == 0 { n % 5 } else { 4 - n % 5 }, n / 5]).collect();
    let mut game = lay_out(open("classic", json!({"width": 5, "height": 5})), &[(&path[2..], Left)], &[[1, 0]]);
    game.advance();
    assert_eq!((&game.field.food[..], game.is_over()), (&[[0, 0]][..], false));
    assert_eq!(fates(&mut game), [None]);
    assert_eq!((game.field.food.len(), game.is_over(), game.outcome(0).details[0]), (0, true, 25));
}

#[test]
fn speedup_follows_the_length() {
    let mut game = open("speedup", json!({}));
    game.seat(0, false);
    for (score, tick_ms) in [(0, 540), (1, 520), (26, 20), (100, 20)] {
        game.snakes[0].score = score;
        assert_eq!(game.tick_ms(), Some(tick_ms));
    }
}

#[test]
fn the_walls_close_on_a_snake_that_only_circles() {
    let mut game = battle(&[(&[[1, 0], [0, 0], [0, 1]], Right)], &[]);
    let closes_at = game.closes_at().unwrap();
    for dir in [Down, Left, Up, Right].into_iter().cycle().take(closes_at as usize + 2) {
        assert!(game.in_play(0));
        game.field.food.retain(|&[x, y]| x > 1 || y > 1);
        game.input(0, dir, 0);
        game.advance();
    }
    assert_eq!((game.field.margin, game.in_play(0)), (1, false));
}

#[test]
fn with_no_room_a_snake_waits() {
    let mut game = open("arena", json!({"width": 5, "height": 5}));
    (0..20).for_each(|seat| game.seat(seat, false));
    let placed = game.snakes.iter().filter(|snake| !snake.body.is_empty()).count();
    assert!((1..=5).contains(&placed), "{placed}");
}

/// Stored logs depend on every draw. These places are those that version 0.1.0 gives.
#[test]
fn a_seed_lays_out_the_same_board_in_every_version() {
    let cases = [
        (json!({"seed": "a"}), 64, [58, 19], [11, 13]),
        (json!({"seed": "a", "width": 20, "height": 7, "wrap": true}), 12, [16, 6], [2, 3]),
    ];
    for (options, seats, first_head, last_food) in cases {
        let mut game = open("arena", options);
        for seat in 0..seats {
            game.seat(seat, false);
        }
        assert_eq!((game.snakes[0].body[0], game.field.food.last()), (first_head, Some(&last_food)));
    }
}

/// Plays an arena in which the snakes enter, in one order, the seats given.
fn crowded_arena(seed: u32, seats: &[Seat], turns: &[(usize, usize)]) -> Vec<Value> {
    let mut game = open("arena", json!({"seed": seed, "width": 10, "height": 10}));
    (0..seats.len()).for_each(|seat| game.seat(seat as Seat, false));
    game.snakes.iter_mut().zip(seats).for_each(|(snake, &seat)| snake.seat = seat);
    game.snakes.sort_by_key(|snake| snake.seat);
    for (order, &seat) in seats.iter().enumerate() {
        // Those that found no room at the start queue in their order of entry.
        if let Life::Waiting { due: _, fell } = &mut game.snakes[usize::from(seat)].life {
            fell[0][0] = order as u8;
        }
    }
    let who = |seat: Seat| seats.iter().position(|&own| own == seat);
    let play = |&(snake, dir): &(usize, usize)| {
        game.input(seats[snake], Dir::ALL[dir], 0);
        let fates = fates(&mut game);
        let snakes = seats.iter().map(|&seat| {
            let (snake, fate) = (&game.snakes[usize::from(seat)], fates[usize::from(seat)]);
            json!([snake.body, game.ranking(seat), fate.map(|(cause, by)| (cause, by.map(who)))])
        });
        json!([snakes.collect::<Vec<_>>(), game.field.food[..]])
    };
    turns.iter().map(play).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn permuting_seats_permutes_the_outcome(
        seed: u32,
        seats in Just(vec![0, 1, 2, 3, 4, 5]).prop_shuffle(),
        turns in prop::collection::vec((0..6usize, 0..4usize), 150),
    ) {
        prop_assert_eq!(crowded_arena(seed, &[0, 1, 2, 3, 4, 5], &turns), crowded_arena(seed, &seats, &turns));
    }

    #[test]
    fn nothing_overlaps_and_nobody_spawns_in_harms_way(seed: u32, wrap: bool, turns in prop::collection::vec((0..8u8, 0..4usize), 200)) {
        let mut game = open("arena", json!({"seed": seed, "width": 14, "height": 11, "wrap": wrap}));
        (0..8).for_each(|seat| game.seat(seat, false));
        for (seat, dir) in turns {
            let absent: Vec<bool> = game.snakes.iter().map(|snake| snake.body.is_empty()).collect();
            game.input(seat, Dir::ALL[dir], 0);
            game.advance();
            let mut cells: Vec<Cell> = game.snakes.iter().flat_map(|snake| snake.body.clone()).collect();
            let covered = (0..game.field.area()).filter(|&index| game.field.is_covered(game.field.cell(index))).count();
            prop_assert_eq!(covered, cells.len());
            cells.extend(&game.field.food);
            prop_assert_eq!(cells.iter().collect::<std::collections::BTreeSet<_>>().len(), cells.len());
            let alive = || game.snakes.iter().filter(|snake| !snake.body.is_empty());
            let ahead = |snake: &Snake| {
 let ray = std::iter::successors(Some(snake.body[0]), |&cell| game.field.ahead(cell, snake.dir));
 ray.skip(1).take(3).collect::<Vec<_>>()
};
            for new in alive().filter(|snake| absent[usize::from(snake.seat)]) {
                prop_assert_eq!(ahead(new).iter().filter(|&&cell| !game.field.is_covered(cell)).count(), 3);
                prop_assert!(alive().flat_map(ahead).all(|cell| !new.body.contains(&cell)));
            }
        }
    }
}
