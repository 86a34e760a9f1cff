//! A session and its results in the form that the store keeps.

use super::saver::SessionJson;
use crate::config::{KEEP_OTHER, KEEP_PARTY, KEEP_UNFINISHED};
use crate::engine::{Board, Round};
use crate::ids::Code;
use crate::protocol::Unfinished;
use crate::scores::{Score, Scores};
use crate::store::{Document, Resumable, Summary};
use jiff::Timestamp;

pub fn document(code: Code, round: &Round, party: SessionJson) -> Document {
    let now = Timestamp::now();
    let unfinished = resumable(code, round, now);
    let keep = if unfinished.is_some() {
        KEEP_UNFINISHED
    } else if round.header.solo || party.matched {
        KEEP_OTHER
    } else {
        KEEP_PARTY
    };
    Document { party: party.json, expires: (now + keep).as_second(), unfinished }
}

fn resumable(code: Code, round: &Round, now: Timestamp) -> Option<Resumable> {
    let header = &round.header;
    if !header.solo || !round.in_progress() {
        return None;
    }
    let player = round.seat(0)?.player.id;
    let row = Unfinished {
        session: code,
        game: header.game.clone(),
        mode: header.mode.clone(),
        score: round.game().outcome(0).score,
        options: serde_json::from_str(&header.options).unwrap_or_default(),
        at: now.into(),
    };
    Some(Resumable { player, json: serde_json::to_string(&row).expect("a row is plain data") })
}

/// Opponents and teams get no score.
pub fn summary(round: &Round, boards: &Scores) -> Summary {
    let header = &round.header;
    let now = Timestamp::now();
    let at = now.as_microsecond();
    let day = boards.day_of(now);
    let mut scores = Vec::new();
    let placings = round.placings();
    for placing in placings.iter().filter(|placing| placing.player.is_person()) {
        let player = placing.player;
        let board = round.board_for(placing.seat);
        scores.push(Score {
            round: header.id,
            seat: placing.seat,
            player: player.id,
            game: header.game.as_str().into(),
            mode: header.mode.as_str().into(),
            bot: player.bot || board == Some(Board::Bots),
            ranked: board.is_some(),
            score: placing.outcome.score,
            // So that a tie on the leaderboard falls as it did in the round.
            at: at + placing.place as i64,
            details: placing.outcome.details,
            duration_ms: Some(round.clock()),
            place: Some(placing.place as u16),
            day: Some(day),
            party: header.party,
            private: round.is_private(),
            pauses: round.referee.pauses,
            moves: round.seat(placing.seat).map_or(0, |taken| taken.move_rate.moves),
        });
    }
    Summary { id: header.id, party: header.party, at, scores }
}
