//! A host's say over the names in their party. A stand-in may hide names, as they may lock the door, but only the
//! founder shows one again.

use super::Session;
use crate::config::MAX_REMOVED;
use crate::error::{Error, ErrorCode};
use crate::protocol::{Names, ResetName};

pub fn set_generated(session: &mut Session, wish: Names) -> Result<(), Error> {
    let roster = &mut session.roster;
    if roster.aliases.everyone == wish.generated {
        return Ok(());
    }
    if !wish.generated {
        roster.refuse_stand_in("show players' own names")?;
    }
    roster.aliases.everyone = wish.generated;
    Ok(())
}

pub fn reset(session: &mut Session, wish: ResetName) -> Result<(), Error> {
    let roster = &mut session.roster;
    let resets = wish.undo != Some(true);
    if roster.aliases.players.contains(&wish.player) == resets {
        return Ok(());
    }
    if resets {
        if roster.member(wish.player).is_none() && roster.group_of(wish.player).is_none() {
            return Err(ErrorCode::NotFound.because("player is not in this session"));
        }
        if roster.founder == Some(wish.player) {
            roster.refuse_stand_in("reset their own name")?;
        }
        if roster.aliases.players.len() >= MAX_REMOVED {
            let cause = format!("a party can reset {MAX_REMOVED} names; give everyone a generated name instead");
            return Err(Error::bad_request(cause));
        }
        roster.aliases.players.push(wish.player);
    } else {
        roster.refuse_stand_in("give a name back")?;
        roster.aliases.players.retain(|&player| player != wish.player);
    }
    Ok(())
}
