//! The pages that shared links open. A chat makes its preview from the HTML as served: it runs no script, and never
//! sees what follows a `#`. So these say in plain HTML where a link leads, and then lead there.

mod home;
mod html;
mod invites;
mod rounds;
mod words;

use super::admission::Asker;
use super::{App, assets, request};
use crate::engine::GameKind;
use crate::games;
use axum::Router;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use serde::Deserialize;
use std::sync::Arc;
use url::Url;
use words::Words;

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/r/{replay}", get(rounds::round))
        .route("/join/{code}", get(invites::join))
        .route("/watch/{code}", get(invites::watch))
        .route("/pictures/{name}", get(assets::picture))
}

/// What a page says, in one language.
struct Preview {
    title: String,
    about: String,
    /// Whose picture it shows.
    game: Option<&'static GameKind>,
    /// The main one is first.
    actions: Vec<Action>,
    /// A person's browser goes straight on to the first action.
    forwards: bool,
}

struct Action {
    label: String,
    /// One of the page's links, from its `#` on.
    link: String,
}

/// A link's query. People's links get cut and added to, so what makes no sense is ignored.
#[derive(Default, Deserialize)]
struct Asked {
    player: Option<String>,
    game: Option<String>,
    lang: Option<String>,
}

/// One request for a preview.
struct Visit {
    app: Arc<App>,
    asked: Asked,
    /// The page's own address, where it can be told.
    home: Option<Url>,
    /// From the home page on, with the query.
    path: String,
    /// The languages that the browser prefers, the best first.
    languages: Vec<String>,
}

impl FromRequestParts<Arc<App>> for Visit {
    type Rejection = !;

    async fn from_request_parts(request: &mut Parts, app: &Arc<App>) -> Result<Visit, !> {
        let arrival = &Asker::of(request).arrival;
        let path = request.uri.path_and_query().map_or("", |path| path.as_str());
        Ok(Visit {
            app: app.clone(),
            asked: request::query(&request.uri).unwrap_or_default(),
            home: home::address(app, arrival, &request.headers),
            path: path.trim_start_matches('/').to_owned(),
            languages: words::preferred_languages(&request.headers),
        })
    }
}

impl Visit {
    /// The game that the link itself names.
    fn game(&self) -> Option<&'static GameKind> {
        games::find(self.asked.game.as_deref()?).ok()
    }

    /// The chat's preview is in the language of whoever shared the link, and the page in its reader's.
    fn answer(&self, describe: impl Fn(&Words) -> Preview) -> Response {
        let assets = &self.app.assets;
        let sharers = Words::choose(assets, self.asked.lang.iter().chain(&self.languages));
        let readers = Words::choose(assets, self.languages.iter().chain(&self.asked.lang));
        let page = html::page(self, &describe(&sharers), &describe(&readers), readers.language());
        let headers = [
            (header::CONTENT_TYPE, "text/html; charset=utf-8"),
            // No cache may keep a name that is then erased, or give one asker's `Host` to another.
            (header::CACHE_CONTROL, "no-store"),
            (header::CONTENT_SECURITY_POLICY, assets::POLICY),
            (header::REFERRER_POLICY, "no-referrer"),
        ];
        (headers, page).into_response()
    }

    /// The same whether a link never led anywhere, or its player has been erased.
    fn nothing_here(&self) -> Response {
        let page = self.answer(|words| Preview {
            title: words.get("preview.missing"),
            about: words.get("preview.missing.about"),
            game: None,
            actions: vec![Action::home(words)],
            forwards: false,
        });
        (StatusCode::NOT_FOUND, page).into_response()
    }
}

impl Action {
    fn home(words: &Words) -> Action {
        Action { label: words.get("preview.do.home"), link: "#/".into() }
    }
}

/// A link at the end of a sentence often takes the full stop with it.
fn without_punctuation(segment: &str) -> &str {
    segment.trim_end_matches(|letter: char| !letter.is_alphanumeric())
}
