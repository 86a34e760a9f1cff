//! A session and its results in the form that the store keeps.

use crate::config::{KEEP_OTHER, KEEP_PARTY, KEEP_UNFINISHED};
use crate::engine::Round;
use crate::protocol::Unfinished;
use crate::scores::{News, Score, Scores};
use crate::session::Session;
use crate::store::{Lease, Record, Write};
use jiff::Timestamp;

pub fn of_session(session: &Session) -> Record {
    let (round, now) = (session.round(), Timestamp::now());
    let player = round.sitter(0).filter(|_| round.header.solo && round.in_progress());
    let unfinished = player.map(|sitter| {
        let (game, mode) = (round.header.game.clone(), round.header.mode.clone());
        let score = round.game().outcome(0).score;
        let options = serde_json::from_str(&round.header.options).unwrap_or_default();
        let listed = Unfinished { session: session.code, game, mode, score, options, at: now.into() };
        (sitter.player.id, serde_json::to_string(&listed).expect("plain data"))
    });
    let keep = match unfinished {
        Some(_) => KEEP_UNFINISHED,
        None if round.header.solo || session.party().matched => KEEP_OTHER,
        None => KEEP_PARTY,
    };
    let party = serde_json::to_string(session.party()).expect("plain data");
    Record { party, log: round.log().to_vec(), expires: (now + keep).as_second(), unfinished }
}

/// Built-in opponents get no score.
pub fn of_results(round: &Round, lease: Lease, boards: &Scores) -> Write {
    let (header, at) = (&round.header, Timestamp::now().as_microsecond());
    let people = round.placings().into_iter().filter(|placing| placing.sitter.player.opponent.is_none());
    let scores: Vec<Score> = people
        .map(|placing| Score {
            round: header.id,
            seat: placing.sitter.seat,
            player: placing.sitter.player.id,
            game: header.game.clone(),
            mode: header.mode.clone(),
            bot: placing.sitter.player.bot,
            ranked: header.ranked,
            score: placing.outcome.score,
            // So that a tie on the leaderboard falls as it did in the round.
            at: at + placing.place as i64,
            details: placing.outcome.details,
        })
        .collect();
    let news = scores.iter().filter(|score| boards.is_news(score)).cloned().map(News::Score).collect();
    Write::Round { lease: Some(lease), id: header.id, log: round.log().to_vec(), scores, news }
}
