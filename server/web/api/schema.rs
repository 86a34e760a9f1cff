//! `/openapi.json` and `/schema.json`, generated from the types that the server reads and writes.

use super::{Games, invite, operating, players, scores, sessions};
use crate::error::Error;
use crate::games::GAMES;
use crate::ids::{Code, Id};
use crate::protocol::{ClientMessage, ServerMessage, Standings};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;
use std::sync::LazyLock;

pub fn game_names(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "string", "enum": GAMES.iter().map(|game| game.name).collect::<Vec<_>>()})
}

pub fn mode_names(_: &mut SchemaGenerator) -> Schema {
    let modes: BTreeSet<_> = GAMES.iter().flat_map(|game| game.modes).map(|mode| mode.name).collect();
    json_schema!({"type": "string", "enum": modes, "description": "With `game`, one of that game's modes"})
}

/// A `diff` has the fields of one of the games.
fn server_message(schemas: &mut SchemaGenerator) -> Value {
    let diffs: Vec<_> = GAMES.iter().map(|game| (game.schemas)(schemas)[1].clone()).collect();
    let is_diff = json!({"properties": {"type": {"const": "diff"}}});
    json!({"allOf": [schemas.subschema_for::<ServerMessage>(), {"if": is_diff, "then": {"anyOf": diffs}}]})
}

pub static MESSAGES: LazyLock<Value> = LazyLock::new(|| {
    let mut schemas = SchemaSettings::draft2020_12().into_generator();
    let (client, server) = (schemas.subschema_for::<ClientMessage>(), server_message(&mut schemas));
    let mut definitions = schemas.take_definitions(true);
    definitions.extend([("FromClient".into(), client.into()), ("FromServer".into(), server)]);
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
    fn json<T: JsonSchema>(&mut self) -> Value {
        json!({"application/json": {"schema": self.schemas.subschema_for::<T>()}})
    }

    /// Adds an operation whose query is `Q`, and returns it.
    fn route<Q: JsonSchema>(&mut self, method: &str, path: &str, summary: &str, answers: Value) -> &mut Value {
        let query = Q::json_schema(&mut self.schemas).to_value();
        let mut parameters = Vec::new();
        for (name, mut schema) in query["properties"].as_object().cloned().unwrap_or_default() {
            // A parameter is left out; it is never null.
            schema.as_object_mut().map(|schema| schema.remove("default"));
            schema = schema.get("anyOf").map_or(schema.clone(), |choices| choices[0].clone());
            if let Some(kind) = schema["type"].get(0).cloned() {
                schema["type"] = kind;
            }
            parameters.push(json!({"name": name, "in": "query", "schema": schema}));
        }
        for name in path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}')) {
            let schema =
                if name == "code" { self.schemas.subschema_for::<Code>() } else { self.schemas.subschema_for::<Id>() };
            parameters.push(json!({"name": name, "in": "path", "required": true, "schema": schema}));
        }
        let mut operation = json!({"summary": summary, "parameters": parameters, "responses": answers});
        for (status, meaning) in
            [("4XX", "The request is refused"), ("503", "The server is full, or its store is failing")]
        {
            operation["responses"][status] = json!({"description": meaning, "content": self.json::<Error>()});
        }
        self.paths
            .entry(path)
            .or_insert(json!({}))
            .as_object_mut()
            .expect("an object")
            .entry(method)
            .or_insert(operation)
    }

    fn get<Q: JsonSchema, T: JsonSchema>(&mut self, path: &str, summary: &str) -> &mut Value {
        let answers =
            json!({"200": {"description": summary, "content": self.json::<T>()}, "304": {"description": "Unchanged"}});
        self.route::<Q>("get", path, summary, answers)
    }
}

pub static OPENAPI: LazyLock<Value> = LazyLock::new(|| {
    let settings =
        SchemaSettings::draft2020_12().with(|settings| settings.definitions_path = "/components/schemas".into());
    let mut api = Api { schemas: settings.into_generator(), paths: Map::new() };
    let (text, bearer) = (json!({"schema": {"type": "string"}}), json!([{"bearer": []}]));
    api.get::<scores::Asked, scores::Boards>("/scores", "The leaderboards")["responses"]["200"]["content"]["text/csv"] =
        text.clone();
    api.get::<sessions::Asked, sessions::Sessions>("/sessions", "The public sessions");
    let standings = api.get::<sessions::Export, Standings>("/sessions/{code}/standings", "A session's standings");
    standings["responses"]["200"]["content"]["text/csv"] = text.clone();
    api.get::<Nothing, Games>("/games", "The games, their modes and their options");
    api.get::<invite::Asked, invite::Invite>("/invite", "A join link and its QR code");
    api.get::<Nothing, players::Profile>("/players/{id}", "A player's bests and recent games");
    api.get::<Nothing, players::Me>("/me", "Your unfinished solo rounds")["security"] = bearer.clone();
    let messages = json!({"type": "array", "items": server_message(&mut api.schemas)});
    api.get::<Nothing, Nothing>("/replays/{id}", "A round as a spectator received it")["responses"]["200"]["content"] = json!({"application/json": {"schema": {"type": "object", "required": ["messages"], "properties": {"messages": messages}}}});
    api.get::<Nothing, operating::Health>("/healthz", "The server and its store are working");
    api.get::<Nothing, Nothing>("/metrics", "Metrics for Prometheus")["responses"]["200"]["content"] =
        json!({"text/plain": text});
    for (path, summary) in [
        ("/admin/players/{id}", "With --admin-token: remove a player from every board and replay"),
        ("/admin/players/{id}/scores/{replay}", "With --admin-token: remove a score"),
        ("/admin/sessions/{code}", "With --admin-token: end a session"),
    ] {
        api.route::<Nothing>("delete", path, summary, json!({"204": {"description": "Done, and stored"}}))["security"] =
            bearer.clone();
    }
    let mut schemas = api.schemas.take_definitions(true);
    schemas.remove("Nothing");
    json!({
        "openapi": "3.1.0",
        "info": {"title": "gridcade", "version": env!("CARGO_PKG_VERSION"), "description": "Play is on the WebSocket at `ws`; `schema.json` describes it."},
        "servers": [{"url": "./"}],
        "paths": api.paths,
        "components": {"schemas": schemas, "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}}},
    })
});
