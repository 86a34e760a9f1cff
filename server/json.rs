//! Writing JSON, and putting together pieces that are written already.

use serde::Serialize;

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("it is plain data")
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
