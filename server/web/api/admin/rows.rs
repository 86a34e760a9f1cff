//! The one kind of row in all the operator's lists: a player, perhaps a score, and what has been done to them.

use crate::config::{FREE_PAUSES, ODD_MOVES_A_SECOND, SCRIPT_MOVES};
use crate::engine::Millis;
use crate::error::Error;
use crate::ids::{PlayerId, RoundId};
use crate::names::Name;
use crate::protocol::{Identity, Moment};
use crate::runtime::unavailable;
use crate::scores::{Entry, Score, Scores, Table};
use crate::store::{Lane, Report};
use crate::web::App;
use crate::words::words;
use schemars::JsonSchema;
use serde::Serialize;
use smol_str::SmolStr;

#[derive(Serialize, JsonSchema)]
pub struct AdminRows {
    rows: Vec<AdminRow>,
    /// Whether there is another page.
    more: bool,
}

#[derive(Serialize, JsonSchema)]
struct AdminRow {
    player: Identity,
    /// When they last chose a name.
    named_at: Option<Moment>,
    /// The name that was taken from them, until they choose another.
    reset_name: Option<Name>,
    moved_to_bots: bool,
    barred: bool,
    score: Option<AdminScore>,
    reports: Option<Reports>,
}

#[derive(Serialize, JsonSchema)]
struct AdminScore {
    game: SmolStr,
    mode: SmolStr,
    score: u64,
    at: Moment,
    replay: RoundId,
    /// In a list of top scores, its place on the board.
    rank: Option<usize>,
    ranked: bool,
    hidden: bool,
    /// Null for a score from before they were kept.
    play: Option<Play>,
}

#[derive(Serialize, JsonSchema)]
struct Play {
    duration_ms: Millis,
    moves: u32,
    pauses: u32,
    odd: Vec<Oddity>,
}

words! {
    /// A reason to watch the replay.
    Oddity, "oddity" { MoveRate = "pace", Pauses = "pauses" }
}

/// How often a row's name has been reported, and its score.
#[derive(Serialize, JsonSchema)]
struct Reports {
    replay: RoundId,
    name: u32,
    score: u32,
    at: Moment,
}

/// What a list has chosen for one row.
#[derive(Default)]
pub struct Pick {
    pub player: PlayerId,
    /// The round whose score is to be read from the store.
    pub round: Option<RoundId>,
    /// What is known of the score without that.
    pub score: Option<Score>,
    pub rank: Option<usize>,
    pub report: Option<Report>,
}

impl Pick {
    pub fn of_entry(table: &Table, entry: &Entry) -> Pick {
        let score = Score {
            round: entry.round,
            player: entry.player,
            game: table.game.name.into(),
            mode: table.mode.name.into(),
            bot: table.bots,
            ranked: true,
            score: entry.score,
            at: entry.at,
            ..Score::default()
        };
        Pick { player: entry.player, round: Some(entry.round), score: Some(score), ..Pick::default() }
    }
}

pub async fn rows(app: &App, mut picks: Vec<Pick>, more: bool) -> Result<AdminRows, Error> {
    read_scores(app, &mut picks).await?;
    let players: Vec<PlayerId> = picks.iter().map(|pick| pick.player).collect();
    let people = app.hub.read_people(Lane::Browsing, &players).await.map_err(unavailable)?;
    let namings = app.hub.store.namings(&players).await.map_err(unavailable)?;
    let scores = app.hub.scores();
    let mut rows = Vec::new();
    for ((pick, person), naming) in picks.into_iter().zip(people).zip(namings) {
        if scores.is_removed(pick.player) {
            continue;
        }
        rows.push(AdminRow {
            player: Identity { id: pick.player, name: person.chosen_name().unwrap_or_else(|| person.name()) },
            named_at: naming.at.map(Moment::from_micros),
            reset_name: naming.reset,
            moved_to_bots: scores.moved_to_bots().contains(&pick.player),
            barred: app.hub.exclusions.is_barred(pick.player),
            score: pick.score.map(|score| admin_score(score, pick.rank, &scores)),
            reports: pick.report.map(reports),
        });
    }
    Ok(AdminRows { rows, more })
}

async fn read_scores(app: &App, picks: &mut [Pick]) -> Result<(), Error> {
    let rounds: Vec<RoundId> = picks.iter().filter_map(|pick| pick.round).collect();
    let summaries = app.hub.store.summaries(&rounds).await.map_err(unavailable)?;
    for (pick, summary) in picks.iter_mut().filter(|pick| pick.round.is_some()).zip(summaries) {
        if let Some(summary) = summary {
            pick.score = summary.scores.into_iter().find(|score| score.player == pick.player);
        }
    }
    Ok(())
}

fn admin_score(score: Score, rank: Option<usize>, scores: &Scores) -> AdminScore {
    AdminScore {
        hidden: scores.is_hidden(&score),
        play: play(&score),
        game: score.game,
        mode: score.mode,
        score: score.score,
        at: Moment::from_micros(score.at),
        replay: score.round,
        rank,
        ranked: score.ranked,
    }
}

fn play(score: &Score) -> Option<Play> {
    let duration_ms = score.duration_ms?;
    let mut odd = Vec::new();
    let is_quick = u64::from(score.moves) * 1000 > u64::from(ODD_MOVES_A_SECOND) * duration_ms;
    if !score.bot && score.moves >= SCRIPT_MOVES && is_quick {
        odd.push(Oddity::MoveRate);
    }
    if score.pauses > FREE_PAUSES {
        odd.push(Oddity::Pauses);
    }
    Some(Play { duration_ms, moves: score.moves, pauses: score.pauses, odd })
}

fn reports(report: Report) -> Reports {
    Reports { replay: report.round, name: report.of_name, score: report.of_score, at: Moment::from_micros(report.at) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_quick_round_or_many_pauses_look_odd() {
        let odd = |seconds: Millis, moves, pauses| {
            play(&Score { duration_ms: Some(seconds * 1000), moves, pauses, ..Score::default() }).unwrap().odd
        };
        assert_eq!(odd(100, 800, 5), []);
        assert_eq!(odd(1, 20, 0), []);
        assert_eq!(odd(100, 801, 0), [Oddity::MoveRate]);
        assert_eq!(odd(100, 200, 6), [Oddity::Pauses]);
    }
}
