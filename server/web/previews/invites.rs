//! `/join/{code}` and `/watch/{code}`. They never look the session up, so they tell nothing of it: no name, and not
//! even whether the code is in use.

use super::{Action, Preview, Visit, without_punctuation};
use crate::ids::Code;
use crate::web::request::Segments;
use axum::response::Response;

pub async fn join(visit: Visit, Segments(code): Segments<String>) -> Response {
    invite(&visit, "join", &code)
}

pub async fn watch(visit: Visit, Segments(code): Segments<String>) -> Response {
    invite(&visit, "watch", &code)
}

fn invite(visit: &Visit, verb: &str, code: &str) -> Response {
    let Ok(code) = without_punctuation(code).parse::<Code>() else { return visit.nothing_here() };
    let game = visit.game();
    visit.answer(|words| {
        let title = game.map_or("gridcade".to_owned(), |game| words.game(game));
        let label = words.get(&format!("preview.do.{verb}"));
        Preview {
            title: words.get(&format!("preview.{verb}")).replace("{game}", &title),
            about: words.get("preview.invite.about"),
            game,
            actions: vec![Action { label, link: format!("#/{verb}/{}", code.as_str()) }],
            forwards: true,
        }
    })
}
