//! Who sits where in each round of a series. It follows from the round's number, so nothing needs remembering.

use crate::engine::Dice;

/// The entrants who play round `number`, counted from 0, in order of seat.
pub fn table<T: Copy>(entrants: &[T], seats: usize, number: usize, seed: &str) -> Vec<T> {
    if entrants.is_empty() {
        return Vec::new();
    }
    let playing = whose_turn(entrants.len(), seats, number, seed);
    // In each lap everyone has each seat once. The next lap gives them other neighbours.
    let lap = number / playing.len();
    let mut order = shuffled(playing.len(), &format!("{seed} seats {lap}"));
    order.rotate_left(number % playing.len());
    order.into_iter().map(|index| entrants[playing[index]]).collect()
}

/// With more entrants than seats, they take turns round a ring, so that none is ever two rounds ahead of another.
/// Whenever all have played equally often the ring is shuffled, or the same groups would never meet.
fn whose_turn(entrants: usize, seats: usize, number: usize, seed: &str) -> Vec<usize> {
    if entrants <= seats {
        return (0..entrants).collect();
    }
    let rounds_in_a_lap = (1..entrants).find(|rounds| (rounds * seats).is_multiple_of(entrants)).unwrap_or(entrants);
    let ring = shuffled(entrants, &format!("{seed} turns {}", number / rounds_in_a_lap));
    let first = number * seats;
    (first..first + seats).map(|position| ring[position % entrants]).collect()
}

/// The numbers below `count`, in an order that depends only on the seed.
fn shuffled(count: usize, seed: &str) -> Vec<usize> {
    let mut dice = Dice::new(seed);
    let mut numbers: Vec<usize> = (0..count).collect();
    for last in 1..count {
        numbers.swap(last, dice.below(last + 1));
    }
    numbers
}

#[cfg(test)]
mod tests {
    use super::*;
    use itertools::Itertools;

    fn tables(entrants: usize, seats: usize, rounds: usize) -> Vec<Vec<usize>> {
        let entrants: Vec<usize> = (0..entrants).collect();
        (0..rounds).map(|number| table(&entrants, seats, number, "seed")).collect()
    }

    #[test]
    fn each_lap_gives_everyone_every_seat_and_laps_differ() {
        let tables = tables(5, 64, 50);
        for lap in tables.chunks(5) {
            for seat in 0..5 {
                assert!(lap.iter().map(|table| table[seat]).all_unique());
            }
        }
        let next_to_first = |table: &Vec<usize>| table[(table.iter().position(|&who| who == 0).unwrap() + 1) % 5];
        assert_eq!(tables.iter().map(next_to_first).unique().count(), 4);
    }

    #[test]
    fn more_entrants_than_seats_play_equally_often_and_all_meet() {
        for entrants in [5, 6, 8, 12] {
            let mut played = vec![0; entrants];
            let tables = tables(entrants, 4, 200);
            for table in &tables {
                assert_eq!(table.iter().unique().count(), 4);
                for &who in table {
                    played[who] += 1;
                }
                assert!(played.iter().max().unwrap() - played.iter().min().unwrap() <= 1, "{played:?}");
            }
            let met = tables.iter().filter(|table| table.contains(&0)).flatten();
            assert_eq!(met.unique().count(), entrants);
        }
    }
}
