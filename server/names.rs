//! Players' names: kept as typed in any script, but visible, bounded and unable to disturb the text around them.

use crate::error::{Error, ErrorCode};
use crate::ids::PlayerId;
use regex::Regex;
use std::sync::{Arc, LazyLock};
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

pub type Name = Arc<str>;

const MAX_CHARACTERS: usize = 24;
/// Room for two dozen family emoji would let one name outweigh a whole snapshot.
const MAX_BYTES: usize = 192;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// Controls, direction overrides and blanks. Joiners, variation selectors and flag tags stay: words need them.
static UNSEEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"[[\p{Cc}\p{Cf}\p{DI}\x{2800}\x{1D159}\x{FFFC}]--[\s\p{Join_Control}\p{VS}\x{E0020}-\x{E007F}]]")
});
/// No script stacks more marks than this on one letter; more would spill over other rows.
static TOWER: LazyLock<Regex> = LazyLock::new(|| pattern(r"((?:[\p{Mn}\p{Me}]\p{Cf}*){4})(?:[\p{Mn}\p{Me}]\p{Cf}*)+"));
static VISIBLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\p{L}\p{N}\p{P}\p{S}\p{Extended_Pictographic}]"));

pub fn clean(typed: &str) -> Result<Name, Error> {
    let composed: String = UNSEEN.replace_all(typed, "").nfc().collect();
    let name = TOWER.replace_all(&composed, "$1").split_whitespace().collect::<Vec<_>>().join(" ");
    if !VISIBLE.is_match(&name) {
        return Err(ErrorCode::BadName.because("name needs at least one visible character"));
    }
    if name.len() > MAX_BYTES || name.graphemes(true).count() > MAX_CHARACTERS {
        let limit = format!("name may have at most {MAX_CHARACTERS} characters, in {MAX_BYTES} bytes");
        return Err(ErrorCode::BadName.because(limit));
    }
    Ok(name.into())
}

/// The same pleasant name for an id every time.
pub fn guest(id: PlayerId) -> Name {
    const MOODS: &str = "Amber Bold Brave Breezy Bright Calm Cheery Clever Cosmic Cosy Dapper Eager Fleet Gentle \
        Golden Happy Jolly Keen Kind Lively Lucky Mellow Merry Mighty Nimble Plucky Quick Silver Snappy Sunny Witty Zesty";
    const ANIMALS: &str = "Alpaca Badger Beaver Bison Crane Dolphin Falcon Finch Fox Gecko Heron Ibis Koala Lemur \
        Llama Lynx Marmot Moose Narwhal Newt Otter Owl Panda Penguin Puffin Quokka Robin Seal Tapir Tiger Wombat Yak";
    let pick = |words: &'static str, byte: u8| words.split(' ').nth(usize::from(byte % 32)).unwrap_or_default();
    format!("{} {}", pick(MOODS, id.0[10]), pick(ANIMALS, id.0[11])).into()
}
