//! `/openapi.json` and `/schema.json`, generated from the types that the server reads and writes.

use super::{catalog, invite, operating, players, scores, selection, sessions};
use crate::error::Error;
use crate::games::GAMES;
use crate::ids::{Code, Id};
use crate::protocol::{ClientMessage, ServerMessage, Standings};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;
use std::sync::LazyLock;

pub fn mode_names(_: &mut SchemaGenerator) -> Schema {
    let modes: BTreeSet<_> = GAMES.iter().flat_map(|game| game.modes).map(|mode| mode.name).collect();
    json_schema!({"type": "string", "enum": modes, "description": "With `game`, one of that game's modes"})
}

/// A `diff` has the fields of one of the games, and a `snapshot` the state of the game that it names.
fn server_message(schemas: &mut SchemaGenerator) -> Value {
    let when = |field: &str, value: &str, then: Value| {
        let test = json!({"required": [field], "properties": {field: {"const": value}}});
        json!({"if": test, "then": then})
    };
    let (mut rules, mut diffs) = (vec![schemas.subschema_for::<ServerMessage>().into()], Vec::new());
    for game in GAMES {
        let [state, diff] = (game.schemas)(schemas);
        rules.push(when("game", game.name, json!({"properties": {"state": state}})));
        diffs.push(diff);
    }
    rules.push(when("type", "diff", json!({"anyOf": diffs})));
    json!({"allOf": rules})
}

pub static MESSAGES: LazyLock<Value> = LazyLock::new(|| {
    let mut schemas = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let server = server_message(&mut schemas);
    // Inlined, so that no name clashes with that of a game's own type.
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let account = settings.into_generator().subschema_for::<ClientMessage>();
    let mut definitions = schemas.take_definitions(true);
    definitions.extend([("FromClient".into(), account.into()), ("FromServer".into(), server)]);
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "A message on gridcade's socket",
        "anyOf": [{"$ref": "#/$defs/FromClient"}, {"$ref": "#/$defs/FromServer"}],
        "$defs": definitions,
    })
});

struct Api {
    schemas: SchemaGenerator,
    paths: Map<String, Value>,
}

/// For a route with no query.
#[derive(JsonSchema)]
struct Nothing {}

impl Api {
    /// Adds an operation whose query is `Q`, and returns it.
    fn route<Q: JsonSchema>(&mut self, method: &str, path: &str, summary: &str, answers: Value) -> &mut Value {
        let query = Q::json_schema(&mut self.schemas).to_value();
        let mut parameters = Vec::new();
        for (name, mut schema) in query["properties"].as_object().cloned().unwrap_or_default() {
            // A parameter is left out or empty; it is never null.
            schema.as_object_mut().map(|schema| schema.remove("default"));
            let about = schema.as_object_mut().and_then(|schema| schema.remove("description"));
            schema = schema.get("anyOf").map_or(schema.clone(), |choices| choices[0].clone());
            if let Some(kind) = schema["type"].get(0).cloned() {
                schema["type"] = kind;
            }
            let mut parameter = json!({"name": name, "in": "query", "allowEmptyValue": true, "schema": schema});
            if let Some(about) = about {
                parameter["description"] = about;
            }
            parameters.push(parameter);
        }
        for name in path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}')) {
            let schema =
                if name == "code" { self.schemas.subschema_for::<Code>() } else { self.schemas.subschema_for::<Id>() };
            parameters.push(json!({"name": name, "in": "path", "required": true, "schema": schema}));
        }
        let mut operation = json!({"summary": summary, "parameters": parameters, "responses": answers});
        let error = json!({"application/json": {"schema": self.schemas.subschema_for::<Error>()}});
        for (status, meaning) in
            [("4XX", "The request is refused"), ("503", "The server is full, or its store is failing")]
        {
            operation["responses"][status] = json!({"description": meaning, "content": error});
        }
        let slot = &mut self.paths.entry(path).or_insert(Value::Null)[method];
        *slot = operation;
        slot
    }

    fn get_as<Q: JsonSchema>(&mut self, path: &str, summary: &str, kind: &str, schema: Value) -> &mut Value {
        let found = json!({"description": summary, "content": {kind: {"schema": schema}}});
        self.route::<Q>("get", path, summary, json!({"200": found, "304": {"description": "Unchanged"}}))
    }

    fn get<Q: JsonSchema, T: JsonSchema>(&mut self, path: &str, summary: &str) -> &mut Value {
        let schema = self.schemas.subschema_for::<T>().into();
        self.get_as::<Q>(path, summary, "application/json", schema)
    }
}

fn replay(schemas: &mut SchemaGenerator) -> Value {
    let mut message = server_message(schemas);
    message["required"] = json!(["ms"]);
    message["properties"]["ms"] = json!({"type": "integer", "description": "The time on the round's clock"});
    json!({"type": "object", "required": ["messages"], "properties": {"messages": {"type": "array", "items": message}}})
}

pub static OPENAPI: LazyLock<Value> = LazyLock::new(|| {
    let mut settings = SchemaSettings::draft2020_12().for_serialize();
    settings.definitions_path = "/components/schemas".into();
    let mut api = Api { schemas: settings.into_generator(), paths: Map::new() };
    let (text, bearer) = (json!({"type": "string"}), json!([{"bearer": []}]));
    let or_csv = |operation: &mut Value| operation["responses"]["200"]["content"]["text/csv"]["schema"] = text.clone();
    or_csv(api.get::<scores::Asked, scores::Boards>("/scores", "The leaderboards"));
    api.get::<selection::Selection, sessions::Sessions>("/sessions", "The public sessions");
    or_csv(api.get::<sessions::Export, Standings>("/sessions/{code}/standings", "A session's standings"));
    api.get::<Nothing, catalog::Games>("/games", "The games, their modes and their options");
    api.get::<invite::Asked, invite::Invite>("/invite", "A join link and its QR code");
    api.get::<Nothing, players::Profile>("/players/{id}", "A player's bests and recent games");
    api.get::<players::Paging, players::Me>("/me", "Your unfinished solo rounds")["security"] = bearer.clone();
    let replay = replay(&mut api.schemas);
    api.get_as::<Nothing>("/replays/{replay}", "A round as a spectator received it", "application/json", replay);
    api.get::<Nothing, operating::Health>("/healthz", "The server and its store are working");
    api.get_as::<Nothing>("/metrics", "Metrics for Prometheus", "text/plain", text);
    api.get::<Nothing, Map<String, Value>>("/openapi.json", "This document");
    api.get::<Nothing, Map<String, Value>>("/schema.json", "The JSON Schema of the socket's messages");
    for (path, summary) in [
        ("/admin/players/{id}", "With --admin-token: remove a player from every board and replay"),
        ("/admin/players/{id}/scores/{replay}", "With --admin-token: remove a score"),
        ("/admin/sessions/{code}", "With --admin-token: end a session"),
    ] {
        let done = json!({"204": {"description": "Done, and stored"}});
        api.route::<Nothing>("delete", path, summary, done)["security"] = bearer.clone();
    }
    let about = "Play is on the WebSocket at `ws`; `schema.json` describes it.";
    let schemas = api.schemas.take_definitions(true);
    json!({
        "openapi": "3.1.0",
        "info": {"title": "gridcade", "version": env!("CARGO_PKG_VERSION"), "description": about},
        "servers": [{"url": "./"}],
        "paths": api.paths,
        "components": {"schemas": schemas, "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}}},
    })
});
