//! Finding a name by the start of any of its words, however it is typed.

use icu_properties::props::{BinaryProperty, EnumeratedProperty, GeneralCategory, GeneralCategoryGroup, Ideographic};
use unicode_normalization::UnicodeNormalization;

/// Each is a row in the store's index.
const MAX_KEYS: usize = 6;

/// The form in which names are compared: no case, accents, spaces or punctuation.
pub fn key(typed: &str) -> String {
    let mut key = String::new();
    for c in typed.nfkd().filter(|&c| !is_gap(c) && !is_ignored(c)) {
        // By way of capitals, ß is ss and ς is σ.
        for lower in c.to_uppercase().flat_map(char::to_lowercase) {
            key.push(plain_letter(lower));
        }
    }
    key
}

/// A key for the name from each of its words on. A search matches if its own key begins one of them.
pub fn keys(name: &str) -> Vec<String> {
    let mut keys = Vec::new();
    let mut before = ' ';
    for (at, c) in name.char_indices() {
        if begins_word(before, c) && keys.len() < MAX_KEYS {
            keys.push(key(&name[at..]));
        }
        before = c;
    }
    keys.retain(|key| !key.is_empty());
    keys.dedup();
    keys
}

pub fn matches(name: &str, wanted_key: &str) -> bool {
    keys(name).iter().any(|key| key.starts_with(wanted_key))
}

fn begins_word(before: char, c: char) -> bool {
    let follows_a_non_letter = c.is_alphabetic() && !before.is_alphabetic() && !is_ignored(before);
    let is_a_new_capital = c.is_uppercase() && before.is_lowercase();
    !is_gap(c) && (is_gap(before) || follows_a_non_letter || is_a_new_capital || Ideographic::for_char(c))
}

fn is_gap(c: char) -> bool {
    c.is_whitespace() || GeneralCategoryGroup::Punctuation.contains(GeneralCategory::for_char(c))
}

fn is_ignored(c: char) -> bool {
    use GeneralCategory::{Control, EnclosingMark, Format, NonspacingMark};
    matches!(GeneralCategory::for_char(c), NonspacingMark | EnclosingMark | Format | Control)
}

/// Letters that people type in place of one another, though Unicode does not take them apart.
fn plain_letter(c: char) -> char {
    const KATAKANA_TO_HIRAGANA: u32 = 0x60;
    match c {
        'đ' => 'd',
        'ł' => 'l',
        'ø' => 'o',
        'ァ'..='ヶ' => char::from_u32(u32::from(c) - KATAKANA_TO_HIRAGANA).unwrap_or(c),
        _ => c,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_found_as_people_type_it() {
        let found = [
            ("Ada Lovelace", " ADA  love"),
            ("Ada Lovelace", "ｌｏｖｅ"),
            ("xX_DarkLord_Xx", "lord"),
            ("Nguyễn Đức", "duc"),
            ("Großmann", "GROSS"),
            ("İpek Işık", "ipek isik"),
            ("Οδυσσέας", "ΟΔΥΣΣΕΑΣ"),
            ("张小伟", "小伟"),
            ("サクラ", "さく"),
            ("김민수", "김미"),
            ("🐍king", "king"),
            ("🐍king", "🐍"),
        ];
        for (name, typed) in found {
            assert!(matches(name, &key(typed)), "{typed} in {name}");
        }
        assert!(!matches("Ada Lovelace", &key("lace")));
    }
}
