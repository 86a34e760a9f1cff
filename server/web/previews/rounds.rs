//! `/r/{replay}`: who scored what, in which game. It reads the round's summary and never its log.

use super::words::{Words, number};
use super::{Action, Preview, Visit, without_punctuation};
use crate::access::{Access, Secrecy};
use crate::accounts::{Account, Cost};
use crate::day::Day;
use crate::engine::GameKind;
use crate::error::Error;
use crate::games;
use crate::ids::{PlayerId, RoundId};
use crate::names::{self, Aliases, Name};
use crate::runtime::{Hub, unavailable};
use crate::scores::Score;
use crate::store::Summary;
use crate::web::request::Segments;
use anyhow::Result;
use axum::response::Response;

/// As much of a finished round as anyone may be told.
struct Shared {
    id: RoundId,
    game: Option<&'static GameKind>,
    /// Known from the scores. A round of teams, or of players who have all been erased, has none.
    mode: Option<String>,
    is_solo: bool,
    result: Option<SharedResult>,
}

struct SharedResult {
    score: Score,
    /// What anyone may see of its round.
    access: Access,
    name: Option<Name>,
}

pub async fn round(visit: Visit, account: Account, Segments(id): Segments<String>) -> Result<Response, Error> {
    let Ok(id) = without_punctuation(&id).parse() else { return Ok(visit.nothing_here()) };
    let turn = visit.app.hub.read_turns.wait(&account).await?;
    let shared = read(&visit, &account, id).await.map_err(unavailable)?;
    drop(turn);
    Ok(match shared {
        Some(shared) => visit.answer(|words| shared.preview(words)),
        None => visit.nothing_here(),
    })
}

async fn read(visit: &Visit, account: &Account, id: RoundId) -> Result<Option<Shared>> {
    let hub = &visit.app.hub;
    let Some(summary) = hub.store.summary(id).await? else { return Ok(None) };
    account.charge(Cost::Read(size_of_val(summary.scores.as_slice())));
    let Some(first) = summary.scores.first() else {
        return Ok(Some(Shared { id, game: visit.game(), mode: None, is_solo: false, result: None }));
    };
    let Ok(game) = games::find(&first.game) else { return Ok(None) };
    let is_solo = game.mode(&first.mode).is_ok_and(|mode| mode.is_solo());

    let mut scores = shown_scores(hub, &summary).await?;
    if is_solo && scores.is_empty() {
        return Ok(None);
    }
    if let Some(player) = &visit.asked.player {
        let player = without_punctuation(player).parse::<PlayerId>().ok();
        scores.retain(|score| is_solo || Some(score.player) == player);
    }
    let result = match scores.into_iter().min_by_key(|score| score.place) {
        Some(score) => Some(result_of(hub, score).await?),
        None => None,
    };
    Ok(Some(Shared { id, game: Some(game), mode: Some(first.mode.to_string()), is_solo, result }))
}

/// Leaves out what the operator has hidden, the erased, and those whom the party's host has removed.
async fn shown_scores(hub: &Hub, summary: &Summary) -> Result<Vec<Score>> {
    let players: Vec<PlayerId> = summary.scores.iter().map(|score| score.player).collect();
    let removed = match summary.party {
        Some(party) => hub.store.removed(party, &players).await?,
        None => Vec::new(),
    };
    let boards = hub.scores();
    let is_shown = |score: &&Score| boards.stands(score) && !removed.contains(&score.player);
    Ok(summary.scores.iter().filter(is_shown).cloned().collect())
}

async fn result_of(hub: &Hub, score: Score) -> Result<SharedResult> {
    let access = Secrecy::of_score(&score).access(None, hub.today());
    // A private party's names are kept from the chats that fetch previews.
    let name = if access == Access::Unlisted { None } else { Some(name_for(hub, &score).await?) };
    Ok(SharedResult { score, access, name })
}

async fn name_for(hub: &Hub, score: &Score) -> Result<Name> {
    let aliases = match score.party {
        Some(party) => hub.store.aliases(party).await?,
        None => Aliases::default(),
    };
    if aliases.covers(score.player) {
        return Ok(names::generated(score.player));
    }
    Ok(hub.read_person(score.player).await?.name())
}

impl Shared {
    /// It is today's challenge, which its replay would spoil.
    fn is_sealed(&self) -> bool {
        self.result.as_ref().is_some_and(|result| result.access == Access::Sealed)
    }

    /// The day of a daily challenge.
    fn day(&self) -> Option<Day> {
        self.result.as_ref()?.score.daily()
    }

    fn preview(&self, words: &Words) -> Preview {
        let mut about = words.get(if self.is_sealed() { "preview.daily.about" } else { "preview.replay.about" });
        // Its rules may have made any score easy.
        if self.is_solo && self.result.as_ref().is_some_and(|result| !result.score.ranked) {
            about = format!("{} · {about}", words.get("preview.unranked"));
        }
        Preview { title: self.title(words), about, game: self.game, actions: self.actions(words), forwards: false }
    }

    fn title(&self, words: &Words) -> String {
        let Some(game) = self.game else { return words.get("preview.replay") };
        let mut round = match &self.mode {
            Some(mode) => words.round(game, mode),
            None => words.game(game),
        };
        if let Some(day) = self.day() {
            round = format!("{round} · {day}");
        }
        let Some(SharedResult { score, name, .. }) = &self.result else {
            return words.get("preview.round").replace("{round}", &round);
        };
        let key = match name {
            Some(_) if score.bot => "preview.scored.bot",
            Some(_) => "preview.scored",
            None => "preview.points",
        };
        // Isolated, so that it cannot reorder the sentence, and filled in last, since it may look like a blank.
        let name = format!("\u{2068}{}\u{2069}", name.as_deref().unwrap_or_default());
        words.get(key).replace("{round}", &round).replace("{score}", &number(score.score)).replace("{name}", &name)
    }

    fn actions(&self, words: &Words) -> Vec<Action> {
        if self.is_sealed() {
            return vec![self.offer_to_play(words)];
        }
        let id = self.id;
        let replay = match &self.result {
            Some(result) => format!("#/replay/{id}?player={}", result.score.player),
            None => format!("#/replay/{id}"),
        };
        let mut actions = vec![Action { label: words.get("preview.do.replay"), link: replay }];
        if self.is_solo {
            actions.push(Action { label: words.get("preview.do.beat"), link: format!("#/beat/{id}") });
        }
        actions.push(self.offer_to_play(words));
        actions
    }

    fn offer_to_play(&self, words: &Words) -> Action {
        let Some(game) = self.game else { return Action::home(words) };
        let link = match &self.mode {
            Some(mode) if self.is_solo => format!("#/play/{}/{mode}", game.name),
            _ => format!("#/play/{}", game.name),
        };
        let key = if self.day().is_some() { "preview.do.daily" } else { "preview.do.play" };
        Action { label: words.get(key).replace("{game}", &words.game(game)), link }
    }
}
