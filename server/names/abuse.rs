//! Finds plain abuse in a name. It compares whole words, because real names have rude ones inside them.

use foldhash::HashSet;
use itertools::Itertools;
use std::sync::LazyLock;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// No real name has these inside it, so they count there too.
const NEVER_INNOCENT: [&str; 5] = ["fuck", "nigger", "faggot", "asshole", "dickhead"];
/// Signs that stand for letters, and so do not end a word.
const LETTER_SIGNS: [char; 4] = ['@', '$', '!', '*'];

static LIST: LazyLock<List> = LazyLock::new(List::read);

struct List {
    words: HashSet<&'static str>,
    /// Chinese and pictures, which are written without spaces, and so count anywhere.
    unspaced: Vec<&'static str>,
}

impl List {
    fn read() -> List {
        let mut list = List { words: HashSet::default(), unspaced: Vec::new() };
        for entry in include_str!("abuse.txt").lines().filter(|line| !line.starts_with('#')) {
            if entry.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
                list.words.insert(entry);
            } else {
                list.unspaced.push(entry);
            }
        }
        list
    }
}

pub fn is_abusive(name: &str) -> bool {
    let plain = without_disguise(name);
    let unspaced = plain.to_lowercase().replace([' ', '.', '-', '_'], "");
    LIST.unspaced.iter().any(|entry| unspaced.contains(entry))
        || has_abusive_words(&plain)
        || has_abusive_words(&split_at_capitals(&plain))
}

/// Takes off accents and fancy forms. Among Latin letters, Cyrillic and Greek ones are read as they look.
fn without_disguise(name: &str) -> String {
    let is_decoration = |c: char| is_combining_mark(c) || matches!(c, '\u{200C}' | '\u{200D}');
    let plain: String = name.nfkd().filter(|&c| !is_decoration(c)).collect();
    let latin: String = plain.chars().map(as_latin).collect();
    // A name that really is in one of those scripts has letters that look like no Latin ones.
    let is_really_theirs = latin.contains(|c| matches!(c, '\u{370}'..='\u{52F}'));
    if plain.contains(|c: char| c.is_ascii_alphabetic()) && !is_really_theirs { latin } else { plain }
}

fn as_latin(c: char) -> char {
    match c {
        'а' | 'А' | 'α' | 'Α' => 'a',
        'с' | 'С' => 'c',
        'е' | 'Е' | 'Ε' => 'e',
        'і' | 'І' | 'ι' | 'Ι' => 'i',
        'к' | 'К' | 'κ' | 'Κ' => 'k',
        'о' | 'О' | 'ο' | 'Ο' => 'o',
        'р' | 'Р' | 'ρ' | 'Ρ' => 'p',
        'ѕ' | 'Ѕ' => 's',
        'υ' => 'u',
        'х' | 'Х' | 'Χ' => 'x',
        'у' | 'У' => 'y',
        other => other,
    }
}

/// `BigWord` becomes `Big Word`.
fn split_at_capitals(text: &str) -> String {
    let mut split = String::new();
    for c in text.chars() {
        if c.is_uppercase() && split.ends_with(char::is_lowercase) {
            split.push(' ');
        }
        split.push(c);
    }
    split
}

/// Tries each word, and each run of neighbours as one word.
fn has_abusive_words(text: &str) -> bool {
    let words = words_of(&text.to_lowercase());
    for (first, word) in words.iter().enumerate() {
        if spellings(word).iter().any(|spelling| NEVER_INNOCENT.iter().any(|part| spelling.contains(part))) {
            return true;
        }
        for last in first..words.len() {
            let run = &words[first..=last];
            // As in "Ana L", which is how a class tells two Anas apart.
            let is_name_and_initial = matches!(run, [_, initial] if initial.len() == 1);
            if !is_name_and_initial && is_listed(&run.concat()) {
                return true;
            }
        }
    }
    false
}

/// Letters that are spaced out make one word.
fn words_of(text: &str) -> Vec<String> {
    let pieces = text.split(|c: char| !c.is_ascii_alphanumeric() && !is_latin_letter(c) && !LETTER_SIGNS.contains(&c));
    let mut words: Vec<String> = Vec::new();
    let mut follows_a_letter = false;
    for piece in pieces.filter(|piece| !piece.is_empty()) {
        let is_a_letter = piece.len() == 1;
        match words.last_mut() {
            Some(word) if is_a_letter && follows_a_letter => word.push_str(piece),
            _ => words.push(piece.into()),
        }
        follows_a_letter = is_a_letter;
    }
    words
}

/// Such as `ø` and `ł`. Any other script ends a word, as a space does.
fn is_latin_letter(c: char) -> bool {
    c.is_alphabetic() && c < '\u{370}'
}

fn is_listed(word: &str) -> bool {
    // A number is only a number, whatever it looks like.
    word.contains(char::is_alphabetic) && spellings(word).iter().any(|spelling| LIST.words.contains(spelling.as_str()))
}

/// What a word may stand for, once digits and signs are read as letters or left off its ends.
fn spellings(word: &str) -> Vec<String> {
    let trimmed = word.trim_matches(|c: char| !c.is_alphabetic());
    let mut readings = vec![word.to_owned(), as_letters(word), as_letters(trimmed)];
    // These two signs have a second reading. At the end of a word, as in "Ana1", a 1 is only a number.
    readings.push(as_letters(&trimmed.replace('1', "l").replace('*', "i")));
    let mut spellings = Vec::new();
    for reading in readings {
        spellings.push(unstretched(&reading, 1));
        spellings.push(unstretched(&reading, 2));
        spellings.push(reading);
    }
    spellings
}

fn as_letters(word: &str) -> String {
    let as_letter = |c| match c {
        '4' | '@' => 'a',
        '8' => 'b',
        '3' => 'e',
        '6' | '9' => 'g',
        '1' | '!' => 'i',
        '0' => 'o',
        '5' | '$' => 's',
        '7' => 't',
        '*' => 'u',
        other => other,
    };
    word.chars().map(as_letter).collect()
}

/// A letter that comes three times or more in a row is cut to `kept`.
fn unstretched(word: &str, kept: usize) -> String {
    let mut short = String::new();
    for (count, letter) in word.chars().dedup_with_count() {
        short.extend(std::iter::repeat_n(letter, if count >= 3 { kept } else { count }));
    }
    short
}
