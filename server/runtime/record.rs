//! A session and its results in the form that the store keeps.

use super::Hub;
use super::saver::SessionJson;
use crate::config::{KEEP_FIRST_ROUND, KEEP_OTHER, KEEP_PARTY, KEEP_UNFINISHED};
use crate::engine::{Board, Placing, Round};
use crate::ids::{Code, PlayerId};
use crate::protocol::Unfinished;
use crate::scores::{Score, Scores};
use crate::store::{Document, Page, Resumable, Rows, SeatRecord, Summary};
use jiff::Timestamp;

pub fn document(hub: &Hub, code: Code, round: &Round, party: SessionJson) -> Document {
    let now = Timestamp::now();
    let unfinished = resumable(code, round, now);
    let expires = match round.first_round_under_way() {
        Some(day) => hub.scores().end_of(day) + KEEP_FIRST_ROUND,
        None if unfinished.is_some() => now + KEEP_UNFINISHED,
        None if round.header.solo || party.matched => now + KEEP_OTHER,
        None => now + KEEP_PARTY,
    };
    Document { party: party.json, expires: expires.as_second(), unfinished }
}

impl Hub {
    /// Reads back the rows that `resumable` made. One that is damaged is left out.
    pub async fn unfinished(&self, player: PlayerId, page: Page) -> anyhow::Result<Rows<Unfinished>> {
        let found = self.store.unfinished(player, page).await?;
        let rows = found.rows.iter().filter_map(|json| serde_json::from_str(json).ok()).collect();
        Ok(Rows { total: found.total, rows })
    }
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
        date: header.day(),
        practice: header.is_practice(),
        rematch: header.original.is_some(),
        at: now.into(),
    };
    Some(Resumable { player, json: serde_json::to_string(&row).expect("a row is plain data") })
}

/// Opponents and teams get no score.
pub fn summary(round: &Round, boards: &Scores) -> Summary {
    let header = &round.header;
    let now = Timestamp::now();
    let at = now.as_microsecond();
    let day = header.day().unwrap_or(boards.today());
    let mut scores = Vec::new();
    let mut unscored = Vec::new();
    for placing in round.placings() {
        let Placing { seat, player, missed, .. } = placing;
        if !player.is_person() {
            unscored.push(SeatRecord {
                seat,
                place: placing.place as u16,
                score: placing.outcome.score,
                missed,
                player,
            });
            continue;
        }
        let board = round.board_for(seat);
        scores.push(Score {
            round: header.id,
            seat,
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
            moves: round.seat(seat).map_or(0, |taken| taken.move_rate.moves),
            is_daily: header.daily.is_some(),
            first_of_day: header.is_first_of_day(),
            missed,
        });
    }
    let summary = Summary { id: header.id, party: header.party, at, scores, ..Summary::default() };
    if header.party.is_none() {
        return summary;
    }
    Summary { game: header.game.as_str().into(), mode: header.mode.as_str().into(), unscored, ..summary }
}
