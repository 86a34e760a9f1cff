//! The daily challenge's boards. The store has every day's scores, and memory only the few days last asked for.

use super::{Board, Entry, Period, Table};
use crate::config::DAYS_IN_MEMORY;
use crate::day::Day;
use crate::engine::{GameKind, Mode};
use crate::ids::PlayerId;
use crate::people::Person;
use foldhash::HashMap;
use parking_lot::{Mutex, RwLock, RwLockReadGuard};
use std::sync::Arc;
use tokio::sync::OnceCell;

/// One day's boards. They follow the news from the moment that they are made, so the stored scores can be added at
/// leisure: a score that comes both ways counts once.
pub struct DayBoards {
    pub day: Day,
    /// Set once the stored scores are in.
    pub filled: OnceCell<()>,
    /// Never ask for the [`super::Scores`] while holding this: the news takes the two in the other order.
    pub(super) tables: RwLock<Vec<Table>>,
    /// Keeps the names that these boards have shown in memory, for as long as the boards are.
    shown: Mutex<HashMap<PlayerId, Person>>,
}

impl DayBoards {
    fn new(day: Day) -> DayBoards {
        let mut tables = Table::for_modes(Mode::is_daily);
        for table in &mut tables {
            table.sort();
        }
        DayBoards { day, filled: OnceCell::new(), tables: tables.into(), shown: Mutex::default() }
    }

    /// Each has only the board for [`Period::Day`].
    pub fn tables(&self) -> RwLockReadGuard<'_, Vec<Table>> {
        self.tables.read()
    }

    /// Gives `read` one game's board, for people or for bots.
    pub fn read<T>(&self, game: &GameKind, bots: bool, read: impl FnOnce(Board) -> T) -> T {
        let tables = self.tables();
        let table = tables.iter().find(|table| table.game.name == game.name && table.bots == bots);
        read(table.expect("the game has a daily challenge").board(Period::Day))
    }

    pub fn winner(&self, game: &GameKind) -> Option<Entry> {
        self.read(game, false, |board| board.page(0, 1).pop())
    }

    pub fn has_name_of(&self, player: PlayerId) -> bool {
        self.shown.lock().contains_key(&player)
    }

    pub fn keep_names(&self, people: Vec<Person>) {
        self.shown.lock().extend(people.into_iter().map(|person| (person.id(), person)));
    }
}

#[derive(Default)]
pub struct Days {
    /// The one last asked for comes last.
    in_memory: Mutex<Vec<Arc<DayBoards>>>,
}

impl Days {
    /// The day's boards, which are empty if they were not in memory. Making room never costs `today` its place.
    pub fn get_or_add(&self, day: Day, today: Day) -> Arc<DayBoards> {
        let mut in_memory = self.in_memory.lock();
        let boards = match in_memory.iter().position(|boards| boards.day == day) {
            Some(index) => in_memory.remove(index),
            None => Arc::new(DayBoards::new(day)),
        };
        if in_memory.len() == DAYS_IN_MEMORY {
            let stalest = in_memory.iter().position(|boards| boards.day != today).expect("one day is today");
            in_memory.remove(stalest);
        }
        in_memory.push(boards.clone());
        boards
    }

    pub fn get(&self, day: Day) -> Option<Arc<DayBoards>> {
        self.in_memory.lock().iter().find(|boards| boards.day == day).cloned()
    }

    /// Each will be read from the store again when it is next wanted.
    pub fn forget_all(&self) {
        self.in_memory.lock().clear();
    }
}

/// How many of the `days` follow one another up to today. A streak lasts until a whole day has been missed.
pub fn streak(days_newest_first: &[Day], today: Day) -> usize {
    let mut wanted = if days_newest_first.contains(&today) { today } else { today.previous() };
    let mut streak = 0;
    for &day in days_newest_first {
        if day == wanted {
            streak += 1;
            wanted = wanted.previous();
        }
    }
    streak
}
