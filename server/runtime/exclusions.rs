//! Who is barred, and who has been erased. It changes only by news, so every node agrees.
//!
//! An erased id is never used again. Its token goes on under another id, which nothing stored refers to.

use crate::config::MAX_ERASURES;
use crate::error::{Error, ErrorCode};
use crate::ids::{PlayerId, Token};
use crate::scores::News;
use foldhash::HashSet;
use indexmap::IndexSet;
use parking_lot::RwLock;
use tokio::sync::watch;

#[derive(Default)]
pub struct Exclusions {
    lists: RwLock<Lists>,
    changes: watch::Sender<()>,
}

#[derive(Default)]
struct Lists {
    /// The earliest first.
    barred: IndexSet<PlayerId>,
    erased: HashSet<PlayerId>,
    /// The erased whose rounds and scores may still be in the store.
    unswept: HashSet<PlayerId>,
}

/// Who a token stands for now.
pub struct Bearer {
    pub id: PlayerId,
    /// A bar stays with the token when its player is erased.
    pub is_barred: bool,
}

impl Exclusions {
    pub fn bearer(&self, token: &Token) -> Result<Bearer, Error> {
        let mut is_barred = false;
        for erasures in 0..=MAX_ERASURES {
            let id = token.player_after(erasures);
            is_barred |= self.is_barred(id);
            if !self.is_erased(id) {
                return Ok(Bearer { id, is_barred });
            }
        }
        Err(ErrorCode::BadToken.because("this token has been erased too often; say hello without one"))
    }

    /// The token's player, unless they are barred.
    pub fn admit(&self, token: &Token) -> Result<PlayerId, Error> {
        let bearer = self.bearer(token)?;
        if bearer.is_barred { Err(barred()) } else { Ok(bearer.id) }
    }

    /// Refuses a player who was admitted, but has been barred or erased since.
    pub fn check(&self, player: PlayerId) -> Result<(), Error> {
        if self.is_barred(player) {
            Err(barred())
        } else if self.is_erased(player) {
            Err(ErrorCode::Unavailable.because("this player has been erased; connect again"))
        } else {
            Ok(())
        }
    }

    pub fn is_barred(&self, player: PlayerId) -> bool {
        self.lists.read().barred.contains(&player)
    }

    pub fn is_erased(&self, player: PlayerId) -> bool {
        self.lists.read().erased.contains(&player)
    }

    pub fn is_anyone_erased(&self) -> bool {
        !self.lists.read().erased.is_empty()
    }

    /// The newest first, without those who have been erased.
    pub fn barred(&self) -> Vec<PlayerId> {
        let lists = self.lists.read();
        lists.barred.iter().rev().copied().filter(|player| !lists.erased.contains(player)).collect()
    }

    /// Wakes whenever anything here changes.
    pub fn watch(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    pub(super) fn unswept(&self) -> HashSet<PlayerId> {
        self.lists.read().unswept.clone()
    }

    pub(super) fn is_swept(&self, player: PlayerId) -> bool {
        let lists = self.lists.read();
        lists.erased.contains(&player) && !lists.unswept.contains(&player)
    }

    pub(super) fn apply(&self, news: &News) {
        match *news {
            News::Barred(player) => _ = self.lists.write().barred.insert(player),
            News::Unbarred(player) => _ = self.lists.write().barred.shift_remove(&player),
            News::Erased(player) => {
                let mut lists = self.lists.write();
                lists.erased.insert(player);
                lists.unswept.insert(player);
            }
            News::Swept(player) => _ = self.lists.write().unswept.remove(&player),
            _ => return,
        }
        self.changes.send_replace(());
    }
}

fn barred() -> Error {
    ErrorCode::Barred.because("the operator has barred this player")
}
