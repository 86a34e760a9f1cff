//! Who is called what. Everything else holds a player's id, and looks the name up here when it sends it.
//!
//! The store has every name. Memory has only those that a leaderboard shows or a [`Person`] holds.

use crate::ids::{Code, PlayerId};
use crate::names::{self, Name, NameRule};
use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use parking_lot::RwLock;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Keeps a player's name in memory for as long as it, or a clone of it, is held.
#[derive(Clone)]
pub struct Person {
    hold: Arc<Hold>,
}

struct Hold {
    id: PlayerId,
    people: People,
    /// The session that shows this name, and must be told when it changes.
    session: Option<Code>,
}

/// Clones share one table.
#[derive(Clone, Default)]
pub struct People {
    table: Arc<RwLock<Table>>,
}

#[derive(Default)]
struct Table {
    /// Everyone in memory, with the name that they chose, if they did. Only its index has spare room, so a large one
    /// takes a quarter less memory than a `HashMap`.
    chosen: IndexMap<PlayerId, Option<Name>, RandomState>,
    /// Those of them who are on no board, and so leave memory with their last hold: how many each has.
    holds: BTreeMap<PlayerId, u32>,
    /// Those whose names have yet to come from the store. Meanwhile they go by their guest names.
    unread: HashSet<PlayerId>,
    /// How many holds each session on this node has on each player.
    shown: BTreeMap<(PlayerId, Code), u32>,
    rule: NameRule,
    revision: u64,
}

impl Person {
    /// Someone with no chosen name and no store behind them, such as a built-in opponent.
    pub fn guest(id: PlayerId) -> Person {
        People::default().newcomer(id)
    }

    /// Someone with no store behind them.
    pub fn named(id: PlayerId, name: impl Into<Name>) -> Person {
        let person = Person::guest(id);
        person.set_name(Some(name.into()));
        person
    }

    pub fn id(&self) -> PlayerId {
        self.hold.id
    }

    /// The name that they have now: the one that they chose, or else the one that follows from their id.
    pub fn name(&self) -> Name {
        self.hold.people.name(self.id())
    }

    /// Even if the server shows only generated names.
    pub fn chosen_name(&self) -> Option<Name> {
        self.hold.people.table.read().chosen[&self.id()].clone()
    }

    pub fn has_chosen_a_name(&self) -> bool {
        self.chosen_name().is_some()
    }

    /// The same person, for a session to keep. While it does, it is among [`People::sessions_showing`].
    pub fn shown_in(&self, session: Code) -> Person {
        let Hold { id, people, .. } = &*self.hold;
        let mut table = people.table.write();
        table.add_hold(*id);
        *table.shown.entry((*id, session)).or_default() += 1;
        Person { hold: Arc::new(Hold { id: *id, people: people.clone(), session: Some(session) }) }
    }

    /// Whether the store has yet to say what they are called.
    pub fn is_unread(&self) -> bool {
        self.hold.people.table.read().unread.contains(&self.id())
    }

    /// Changes the name in memory alone. `Hub::rename` also stores it.
    pub fn set_name(&self, chosen: Option<Name>) {
        self.hold.people.set_name(self.id(), chosen);
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        let mut table = self.people.table.write();
        if let Some(session) = self.session {
            table.stop_showing(self.id, session);
        }
        table.drop_hold(self.id);
    }
}

impl People {
    pub fn set_rule(&self, rule: NameRule) {
        self.table.write().rule = rule;
    }

    /// The sessions on this node that show this player, even as one who has left.
    pub fn sessions_showing(&self, id: PlayerId) -> Vec<Code> {
        let table = self.table.read();
        table
            .shown
            .range((id, Code::LEAST)..)
            .take_while(|((player, _), _)| *player == id)
            .map(|((_, code), _)| *code)
            .collect()
    }

    /// If the name is not in memory, the person is unread until `learn` is told it.
    pub fn hold(&self, id: PlayerId) -> Person {
        self.table.write().add_hold(id);
        Person { hold: Arc::new(Hold { id, people: self.clone(), session: None }) }
    }

    /// Someone whose id was made just now, so that the store can have no name for them.
    pub fn newcomer(&self, id: PlayerId) -> Person {
        let person = self.hold(id);
        self.learn(id, None);
        person
    }

    /// Keeps these players' names for good. The caller sees to it that the names are read.
    pub fn keep_for_boards(&self, ids: &[PlayerId]) {
        let mut table = self.table.write();
        for &id in ids {
            table.chosen.entry(id).or_default();
            table.holds.remove(&id);
        }
    }

    /// Takes the store's answer for an unread person. A name that was set while the store was being asked is newer,
    /// and stays.
    pub fn learn(&self, id: PlayerId, chosen: Option<Name>) {
        let mut table = self.table.write();
        if table.unread.contains(&id) {
            table.set_name(id, chosen);
        }
    }

    /// Does nothing for a player whose name nobody needs.
    pub fn set_name(&self, id: PlayerId, chosen: Option<Name>) {
        self.table.write().set_name(id, chosen);
    }

    /// For start-up: keeps everyone on the boards, as yet without their names. They are put in order of id, which is
    /// how SQLite gives names.
    pub fn load_scorers(&self, mut ids: Vec<PlayerId>) {
        ids.sort_unstable();
        ids.dedup();
        self.table.write().chosen.extend(ids.into_iter().map(|id| (id, None)));
    }

    /// For start-up: gives the scorers their names, and leaves out everyone else's.
    pub fn load_names(&self, names: Vec<(PlayerId, Name)>) {
        let chosen = &mut self.table.write().chosen;
        let mut next = 0;
        for (id, name) in names {
            // The table is then read from front to back, where look-ups would read it all over.
            let is_next = chosen.get_index(next).is_some_and(|(&scorer, _)| scorer == id);
            let found = if is_next { Some(next) } else { chosen.get_index_of(&id) };
            if let Some(index) = found {
                chosen[index] = Some(name);
                next = index + 1;
            }
        }
    }

    /// For a player who is on a board, or held.
    pub fn name(&self, id: PlayerId) -> Name {
        let table = self.table.read();
        table.shown_name(id, table.chosen.get(&id))
    }

    /// The same for a page of players. They are found in one tight loop, which lets the processor fetch them together.
    pub fn names(&self, ids: &[PlayerId]) -> Vec<Name> {
        let table = self.table.read();
        let entries: Vec<_> = ids.iter().map(|id| table.chosen.get(id)).collect();
        ids.iter().zip(entries).map(|(&id, entry)| table.shown_name(id, entry)).collect()
    }

    pub fn contains(&self, id: PlayerId) -> bool {
        self.table.read().chosen.contains_key(&id)
    }

    /// Up to `limit` of those whose names have yet to come from the store.
    pub fn unread(&self, limit: usize) -> Vec<PlayerId> {
        self.table.read().unread.iter().take(limit).copied().collect()
    }

    /// How many players are in memory.
    pub fn count(&self) -> usize {
        self.table.read().chosen.len()
    }

    /// Rises whenever a name on a board changes.
    pub fn revision(&self) -> u64 {
        self.table.read().revision
    }
}

impl Table {
    fn shown_name(&self, id: PlayerId, entry: Option<&Option<Name>>) -> Name {
        match entry {
            Some(Some(chosen)) if self.rule != NameRule::Generated => chosen.clone(),
            _ => names::generated(id),
        }
    }

    fn add_hold(&mut self, id: PlayerId) {
        if !self.chosen.contains_key(&id) {
            self.chosen.insert(id, None);
            self.unread.insert(id);
            self.holds.insert(id, 1);
        } else if let Some(holds) = self.holds.get_mut(&id) {
            *holds += 1;
        }
    }

    fn drop_hold(&mut self, id: PlayerId) {
        let Some(holds) = self.holds.get_mut(&id) else { return };
        *holds -= 1;
        if *holds == 0 {
            self.holds.remove(&id);
            self.chosen.swap_remove(&id);
            self.unread.remove(&id);
        }
    }

    fn stop_showing(&mut self, id: PlayerId, session: Code) {
        let Some(holds) = self.shown.get_mut(&(id, session)) else { return };
        *holds -= 1;
        if *holds == 0 {
            self.shown.remove(&(id, session));
        }
    }

    fn set_name(&mut self, id: PlayerId, chosen: Option<Name>) {
        let Some(entry) = self.chosen.get_mut(&id) else { return };
        *entry = chosen;
        let is_on_a_board = !self.holds.contains_key(&id);
        if is_on_a_board {
            self.revision += 1;
        }
        self.unread.remove(&id);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ids::Id;

    #[test]
    fn a_name_stays_only_while_someone_holds_it_or_a_board_shows_it() {
        let people = People::default();
        let ada = people.newcomer(Id([1; 12]));
        let bob = people.newcomer(Id([2; 12]));
        let other_tab = people.hold(ada.id());
        ada.set_name(Some("Ada".into()));
        bob.set_name(Some("Bob".into()));
        people.keep_for_boards(&[bob.id()]);
        drop(ada);
        drop(people.hold(bob.id()));
        drop(bob);
        assert_eq!(other_tab.name(), "Ada");
        drop(other_tab);
        assert_eq!(people.count(), 1);
        assert_eq!(people.name(Id([2; 12])), "Bob");
    }

    #[test]
    fn start_up_keeps_only_the_scorers_names_in_whatever_order_they_come() {
        let id = |number| Id([number; 12]);
        let people = People::default();
        people.load_scorers([5, 1, 2, 1, 7].map(id).into());
        people.load_names(vec![(id(1), "Ada".into()), (id(2), "Bob".into()), (id(3), "No score".into())]);
        people.load_names(vec![(id(9), "None either".into()), (id(5), "Eve".into())]);
        assert_eq!(people.count(), 4);
        assert_eq!(people.names(&[5, 1, 2, 7].map(id)), ["Eve", "Ada", "Bob", &names::generated(id(7))]);
    }

    #[test]
    fn a_session_is_told_of_a_player_for_as_long_as_it_holds_them() {
        let people = People::default();
        let ada = people.newcomer(Id([1; 12]));
        let code = Code::random();
        let _neighbour = people.newcomer(Id([2; 12])).shown_in(Code::random());
        let first = ada.shown_in(code);
        let rejoined = ada.shown_in(code);
        drop(first);
        assert_eq!(people.sessions_showing(ada.id()), [code]);
        drop(rejoined);
        assert_eq!(people.sessions_showing(ada.id()), []);
    }

    #[test]
    fn a_slow_read_does_not_undo_a_rename() {
        let people = People::default();
        let ada = people.hold(Id([1; 12]));
        assert_eq!(people.unread(10), [ada.id()]);
        ada.set_name(Some("Grace".into()));
        people.learn(ada.id(), Some("Ada".into()));
        assert_eq!(ada.name(), "Grace");
    }
}
