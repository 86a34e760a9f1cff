//! The page's own words, read from its files of languages, so that nothing is translated twice.

use crate::engine::GameKind;
use crate::web::assets::Assets;
use crate::web::trust;
use crate::words::tidy;
use axum::http::HeaderMap;

pub struct Words<'a> {
    assets: &'a Assets,
    language: &'a str,
}

/// From `Accept-Language`, in which browsers put the best first.
pub fn preferred_languages(headers: &HeaderMap) -> Vec<String> {
    let offers = trust::text(headers, "accept-language").unwrap_or_default().split(',');
    offers.filter_map(|offer| offer.split(';').next()).map(String::from).collect()
}

impl<'a> Words<'a> {
    /// The first of `tags` that the page has, with or without its region. Failing that, English.
    pub fn choose<'t>(assets: &'a Assets, tags: impl Iterator<Item = &'t String>) -> Words<'a> {
        let find = |wanted: &str| assets.languages.iter().find(|language| language.eq_ignore_ascii_case(wanted));
        for tag in tags {
            let tag = tidy(tag);
            let without_region = tag.split('-').next().unwrap_or_default();
            if let Some(language) = find(&tag).or(find(without_region)) {
                return Words { assets, language };
            }
        }
        Words { assets, language: "en" }
    }

    pub fn language(&self) -> &str {
        self.language
    }

    /// One of the words in `sharing/lang/`, with its `{blanks}` still in it.
    pub fn get(&self, key: &str) -> String {
        let word_in = |language| self.look_up(&format!("assets/sharing/lang/{language}.js"), key);
        word_in(self.language).or_else(|| word_in("en")).unwrap_or_else(|| key.to_owned())
    }

    pub fn game(&self, game: &GameKind) -> String {
        self.translate(game.name).unwrap_or_else(|| game.title.to_owned())
    }

    /// Such as "Snake · Arena".
    pub fn round(&self, game: &GameKind, mode: &str) -> String {
        let mode = self.translate(mode).unwrap_or_else(|| capitalize(mode));
        format!("{} · {mode}", self.game(game))
    }

    fn translate(&self, term: &str) -> Option<String> {
        self.look_up(&format!("assets/lang/{}.js", self.language), &format!("server.{term}"))
    }

    /// The file is a script, but in it a key with a dot and the text that follows are both JSON strings.
    fn look_up(&self, file: &str, key: &str) -> Option<String> {
        let (_, rest) = self.assets.text(file)?.split_once(&format!("\"{key}\":"))?;
        serde_json::Deserializer::from_str(rest).into_iter().next()?.ok()
    }
}

fn capitalize(name: &str) -> String {
    let mut words = name.replace('_', " ");
    if let Some(first) = words.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    words
}

/// Such as "2,412".
pub fn number(value: u64) -> String {
    match value {
        ..1000 => value.to_string(),
        _ => format!("{},{:03}", number(value / 1000), value % 1000),
    }
}
