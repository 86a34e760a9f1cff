//! Choosing a session for `match`.
//!
//! A listing shows only the seats that have been taken, and in a rush most players are still on their way to theirs.
//! So the matchmaker counts the seats that it has offered, and moves on to another session when they are all gone.

use super::Hub;
use crate::accounts::{Account, Cost};
use crate::engine::Setup;
use crate::error::Error;
use crate::ids::Code;
use crate::session::Roster;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::Mutex;
use tokio::time::Instant;

/// By then everyone who was sent to a session has arrived, and its listing is right again.
const ARRIVAL_TIME: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Matchmaker {
    offers: Mutex<Vec<Offer>>,
}

/// A session to which players have lately been sent.
struct Offer {
    code: Code,
    game: &'static str,
    mode: &'static str,
    seats_left: usize,
    made: Instant,
}

impl Matchmaker {
    /// A matched session with a seat for one more, other than those that have `refused` them. It may be a new one.
    pub async fn find(
        &self,
        hub: &Arc<Hub>,
        setup: &Setup,
        refused: &[Code],
        account: &Account,
    ) -> Result<Code, Error> {
        let game = setup.game.name;
        let mode = setup.mode.name;
        if setup.mode.is_crowd() {
            return Err(Error::bad_request("a crowd needs a host; send create"));
        }
        let mut offers = self.offers.lock().await;
        offers.retain(|offer| offer.made.elapsed() < ARRIVAL_TIME);
        for offer in offers.iter_mut().filter(|offer| offer.game == game && offer.mode == mode) {
            // Its round may have begun, or people may have come by its code.
            if refused.contains(&offer.code) || hub.directory.free_seats(offer.code) == Some(0) {
                offer.seats_left = 0;
            }
            if offer.seats_left > 0 {
                offer.seats_left -= 1;
                return Ok(offer.code);
            }
        }
        let is_untried = |code| !refused.contains(&code) && offers.iter().all(|offer| offer.code != code);
        let listed = hub.directory.read(
            |listed_game, listed_mode| listed_game == game && listed_mode == mode,
            |listed, _| {
                let listings = listed.map(|listed| &listed.listing);
                let mut open = listings.filter(|listing| listing.matched && listing.open);
                open.find(|listing| is_untried(listing.session)).map(|listing| (listing.session, listing.free_seats))
            },
        );
        let (code, seats) = match listed {
            Some(listed) => listed,
            None => {
                account.spend(Cost::Creation)?;
                let (code, _) = hub.open(Roster::matched(), setup.clone()).await?;
                (code, setup.mode.max_seats)
            }
        };
        offers.push(Offer { code, game, mode, seats_left: seats - 1, made: Instant::now() });
        Ok(code)
    }
}
