//! The rules of 2048.

use crate::rig::*;
use crate::support::*;
use gridcade::engine::{Dice, Dir};
use gridcade::games::twenty48::board::Board;
use proptest::prelude::*;

fn board(rows: &[[u64; 4]]) -> Board {
    let padded: Vec<Vec<u64>> = (0..4).map(|y| rows.get(y).unwrap_or(&[0; 4]).to_vec()).collect();
    Board::from_rows(&padded).unwrap()
}

#[test]
fn tiles_merge_once_and_nearest_the_wall_first() {
    for (row, dir, after, gain) in [
        ([2, 2, 2, 2], Dir::Right, [0, 0, 4, 4], 8),
        ([0, 2, 2, 2], Dir::Right, [0, 0, 2, 4], 4),
        ([0, 2, 2, 4], Dir::Right, [0, 0, 4, 4], 4),
        ([0, 2, 0, 2], Dir::Left, [4, 0, 0, 0], 4),
        ([8, 8, 16, 0], Dir::Left, [16, 16, 0, 0], 16),
        ([1 << 40, 1 << 40, 0, 0], Dir::Left, [1 << 41, 0, 0, 0], 1 << 41),
    ] {
        let mut played = board(&[row]);
        assert_eq!((played.slide(dir).1, played.rows()[0]), (gain, &after[..]), "{row:?}");
    }
    let mut played = board(&[[8, 8, 2, 0], [8, 0, 8, 2], [8, 0, 2, 8], [8, 2, 0, 8]]);
    assert_eq!(played.slide(Dir::Up).1, 48);
    assert_eq!(played, board(&[[16, 8, 2, 2], [16, 2, 8, 16], [0, 0, 2, 0]]));
}

#[test]
fn a_blocked_move_does_not_change_which_tile_comes_next() {
    let options = json!({"board": [[2, 4, 0], [0, 0, 0], [0, 0, 0]], "seed": "s"});
    let [mut plain, mut blocked] = [(); 2].map(|()| Rig::new("2048", "classic", options.clone(), 1));
    plain.start();
    blocked.start();
    ["up", "left", "up", "down"].into_iter().for_each(|dir| blocked.steer(0, dir));
    plain.steer(0, "down");
    assert_eq!((plain.all("diff").len(), plain.all("diff")), (1, blocked.all("diff")));
}

#[test]
fn making_2048_is_celebrated_even_by_the_last_move() {
    let mut rig = Rig::new("2048", "classic", json!({"board": [[1024, 1024, 8], [16, 32, 64], [128, 256, 512]]}), 1);
    rig.start();
    rig.steer(0, "left");
    assert_has(rig.all("diff")[0], json!({"score": 2048, "won": true, "finished": true}));
    assert_has(rig.all("over")[0], json!({"results": [{"score": 2048, "details": {"tile": 2048, "moves": 1}}]}));

    let mut rig = Rig::new("2048", "classic", json!({"board": [[1024, 1024, 0], [0, 0, 0], [0, 0, 0]]}), 1);
    rig.start();
    rig.steer(0, "left");
    rig.steer(0, "down");
    let won: Vec<_> = rig.all("diff").iter().map(|diff| diff["won"] == true).collect();
    assert_eq!((won, rig.status()), (vec![true, false], "running"));
}

#[test]
fn each_mode_has_its_odds_and_every_cell_is_as_likely() {
    for (mode, expected) in [("classic", 1100..1300), ("original", 330..470)] {
        let mut counts = [0; 16];
        let tiles = (0..2000).flat_map(|seed| {
            let cells = Rig::new("2048", mode, json!({"seed": seed}), 1).mirror.state()["boards"][0]["cells"].clone();
            serde_json::from_value::<Vec<Vec<u64>>>(cells)
                .unwrap()
                .concat()
                .into_iter()
                .enumerate()
                .filter(|tile| tile.1 > 0)
        });
        let fours = tiles.inspect(|tile| counts[tile.0] += 1).filter(|tile| tile.1 == 4).count();
        assert!(expected.contains(&fours), "{mode}: {fours} of 4000");
        assert_eq!(counts.iter().sum::<u32>(), 4000);
        assert!(counts.iter().all(|count| (190..310).contains(count)), "{counts:?}");
    }
}

#[test]
fn racers_get_the_same_tiles_and_the_quicker_of_equal_scores_wins() {
    let mut rig = Rig::new(
        "2048",
        "race",
        json!({"board": [[2, 2, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]], "seed": "a"}),
        3,
    );
    rig.start();
    rig.steer(0, "down");
    (0..3).for_each(|player| rig.steer(player, "left"));
    let boards = &rig.mirror.state()["boards"];
    assert_eq!(boards[1]["cells"], boards[2]["cells"]);
    rig.pass(179_999);
    assert_eq!(rig.status(), "running");
    rig.pass(1);
    let results = [(1, 1, 2), (2, 1, 2), (0, 3, 1)]
        .map(|(seat, place, points)| json!({"seat": seat, "score": 4, "place": place, "points": points}));
    assert_has(rig.all("over")[0], json!({"results": results}));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_slide_keeps_the_sum_and_only_a_stuck_board_has_no_move(size in 3..=8usize, seed: u32, moves in prop::collection::vec(0..4usize, 120)) {
        let (mut played, mut dice) = (Board::empty(size).unwrap(), Dice::new(&seed.to_string()));
        played.spawn(&mut dice, 3);
        for dir in moves {
            let before = played.clone();
            prop_assert_eq!(before.is_stuck(), Dir::ALL.iter().all(|&dir| before.clone().slide(dir).0.is_empty()));
            let moved = !played.slide(Dir::ALL[dir]).0.is_empty();
            prop_assert_eq!(moved, played != before);
            prop_assert_eq!(played.rows().concat().iter().sum::<u64>(), before.rows().concat().iter().sum::<u64>());
            if moved {
                played.spawn(&mut dice, 3);
            }
        }
    }
}
