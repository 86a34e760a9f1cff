//! `GET /schema.json`, and the schemas that no single type gives.

use crate::games::GAMES;
use crate::protocol::{ClientMessage, ServerMessage};
use crate::web::reply::Document;
use axum::http::HeaderMap;
use axum::response::Response;
use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::sync::LazyLock;

pub async fn document(headers: HeaderMap) -> Response {
    static DOCUMENT: LazyLock<Document> = LazyLock::new(|| Document::json(&messages()));
    DOCUMENT.clone().answer(&headers)
}

fn messages() -> Value {
    let mut schemas = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let from_server = server_message(&mut schemas);
    // Inlined, so that no name clashes with that of a game's own type.
    let inlined = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let from_client = inlined.into_generator().subschema_for::<ClientMessage>();
    let mut definitions = schemas.take_definitions(true);
    definitions.insert("FromClient".into(), from_client.into());
    definitions.insert("FromServer".into(), from_server);
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "A message on gridcade's socket",
        "anyOf": [{"$ref": "#/$defs/FromClient"}, {"$ref": "#/$defs/FromServer"}],
        "$defs": definitions,
    })
}

/// A `diff` has the fields of one of the games, and a `snapshot` the state of the game that it names.
fn server_message(schemas: &mut SchemaGenerator) -> Value {
    let mut rules = vec![schemas.subschema_for::<ServerMessage>().into()];
    let mut diffs = Vec::new();
    for game in GAMES {
        let [state, diff] = (game.schemas)(schemas);
        rules.push(when("game", game.name, json!({"properties": {"state": state}})));
        diffs.push(diff);
    }
    rules.push(when("type", "diff", json!({"anyOf": diffs})));
    json!({"allOf": rules})
}

/// A rule for the messages whose `field` has this value.
fn when(field: &str, value: &str, rule: Value) -> Value {
    json!({"if": {"required": [field], "properties": {field: {"const": value}}}, "then": rule})
}

pub fn replay(schemas: &mut SchemaGenerator) -> Schema {
    let mut message = server_message(schemas);
    message["required"] = json!(["ms"]);
    message["properties"]["ms"] = json!({"type": "integer", "description": "The time on the round's clock"});
    json_schema!({
        "type": "object",
        "required": ["messages"],
        "properties": {"messages": {"type": "array", "items": message}},
    })
}

pub fn snapshot(schemas: &mut SchemaGenerator) -> Schema {
    json_schema!({"allOf": [server_message(schemas), {"properties": {"type": {"const": "snapshot"}}}]})
}

pub fn mode_names(_: &mut SchemaGenerator) -> Schema {
    let modes: BTreeSet<_> = GAMES.iter().flat_map(|game| game.modes).map(|mode| mode.name).collect();
    json_schema!({"type": "string", "enum": modes, "description": "With `game`, one of that game's modes"})
}
