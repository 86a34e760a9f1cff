//! Writing JSON, and putting together pieces that are written already.

use serde::Serialize;
use smallvec::SmallVec;

/// Room for a whole `diff` message.
const DIFF_BYTES: usize = 256;

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("it is plain data")
}

/// For a diff, which then grows into its message without being allocated again.
pub fn to_json_with_room(value: &impl Serialize) -> String {
    let mut bytes = Vec::with_capacity(DIFF_BYTES);
    serde_json::to_writer(&mut bytes, value).expect("it is plain data");
    String::from_utf8(bytes).expect("JSON is UTF-8")
}

/// Adds fields, each a name and its JSON, at the end of an object that has some.
pub fn add_fields(object: &mut String, fields: &[(&str, &str)]) {
    const PUNCTUATION_BYTES: usize = r#","":"#.len();
    object.reserve(fields.iter().map(|(name, json)| name.len() + json.len() + PUNCTUATION_BYTES).sum());
    object.pop();
    for (name, json) in fields {
        object.extend([",\"", name, "\":", json]);
    }
    object.push('}');
}

/// Puts the fields of `first`, which has some, before those of `object`. It allocates nothing if there is room.
pub fn put_in_front(first: &impl Serialize, object: &mut String) {
    let mut bytes = SmallVec::<u8, DIFF_BYTES>::new();
    serde_json::to_writer(&mut bytes, first).expect("it is plain data");
    bytes.pop();
    if object != "{}" {
        bytes.push(b',');
    }
    object.insert_str(1, str::from_utf8(&bytes[1..]).expect("JSON is UTF-8"));
}
