//! Finds a web address in a name.

use unicode_normalization::UnicodeNormalization;

/// These count even when the dot is spaced out or spelt.
const FAMOUS_ENDINGS: [&str; 4] = ["com", "net", "org", "xyz"];
/// Not every ending that exists: `anna.li`, `wei.ng` and `Mr.Fox` are how people write their names.
const OTHER_ENDINGS: &str = "ai app bet biz br buzz ca casino cc cf click club cn co de dev edu es eu example fr fun \
    games gg gov icu in info io it jp kr link live lol ly me ml nl online pl porn pro pw ru sh shop site space store \
    su tech tk to top tv tw uk us vip website win ws xxx";

pub fn has_web_address(name: &str) -> bool {
    let text = name.nfkc().collect::<String>().to_lowercase().replace('。', ".").replace(['\u{200C}', '\u{200D}'], "");
    if text.contains("://") || text.contains("www.") {
        return true;
    }
    let is_known = |ending: &str| is_famous(ending) || OTHER_ENDINGS.split(' ').any(|known| known == ending);
    let mut respelt = text.replace(['(', ')', '[', ']'], " ").replace(" dot ", ".").replace('点', ".");
    while respelt.contains(" .") || respelt.contains(". ") {
        respelt = respelt.replace(" .", ".").replace(". ", ".");
    }
    has_ending(&text, is_known) || has_ending(&respelt, is_famous)
}

fn is_famous(ending: &str) -> bool {
    FAMOUS_ENDINGS.contains(&ending)
}

/// Whether some dot comes between a word and one of these endings, or an ending of any kind with a path.
fn has_ending(text: &str, is_ending: impl Fn(&str) -> bool) -> bool {
    text.match_indices('.').any(|(dot, _)| {
        let after = &text[dot + 1..];
        let rest = after.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        let ending = &after[..after.len() - rest.len()];
        let has_path = ending.len() >= 2 && rest.starts_with('/');
        // As in "J.Coğlu", where the word goes on in letters that no ending has.
        let goes_on = rest.starts_with(|c: char| c.is_lowercase());
        text[..dot].ends_with(char::is_alphanumeric) && !goes_on && (has_path || is_ending(ending))
    })
}
