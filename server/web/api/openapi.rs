//! `GET /openapi.json`, made from the list of routes.

use super::route::Route;
use crate::error::Error;
use crate::ids::{Code, Id};
use crate::web::reply::Document;
use axum::http::HeaderMap;
use axum::response::Response;
use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Value, json};
use std::sync::LazyLock;

pub async fn document(headers: HeaderMap) -> Response {
    static DOCUMENT: LazyLock<Document> = LazyLock::new(|| Document::json(&describe()));
    DOCUMENT.clone().answer(&headers)
}

fn describe() -> Value {
    let mut settings = SchemaSettings::draft2020_12().for_serialize();
    settings.definitions_path = "/components/schemas".into();
    let mut schemas = settings.into_generator();
    let mut paths = json!({});
    for route in super::reads().into_iter().chain(super::writes()).chain(super::operators()) {
        paths[route.path][route.method] = operation(&route, &mut schemas);
    }
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "gridcade",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "Play is on the WebSocket at `ws`; `schema.json` describes it.",
        },
        "servers": [{"url": "./"}],
        "paths": paths,
        "components": {
            "schemas": schemas.take_definitions(true),
            "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}},
        },
    })
}

fn operation(route: &Route, schemas: &mut SchemaGenerator) -> Value {
    let mut parameters = route.query.map_or_default(|query| query_parameters(&query(schemas)));
    for segment in route.path.split('/').filter(|segment| segment.starts_with('{')) {
        let name = segment.trim_matches(['{', '}']);
        let schema = if name == "code" { schemas.subschema_for::<Code>() } else { schemas.subschema_for::<Id>() };
        parameters.push(json!({"name": name, "in": "path", "required": true, "schema": schema}));
    }
    let mut operation =
        json!({"summary": route.summary, "parameters": parameters, "responses": responses(route, schemas)});
    if route.needs_token {
        operation["security"] = json!([{"bearer": []}]);
    }
    operation
}

fn query_parameters(query: &Schema) -> Vec<Value> {
    let fields = query.get("properties").and_then(Value::as_object).expect("a query is a struct");
    let mut parameters = Vec::new();
    for (name, schema) in fields {
        let mut parameter = json!({"name": name, "in": "query", "allowEmptyValue": true, "schema": not_null(schema)});
        if let Some(description) = schema.get("description") {
            parameter["description"] = description.clone();
        }
        parameters.push(parameter);
    }
    parameters
}

/// The `T` of an `Option<T>`. A parameter is left out or empty; it is never null.
fn not_null(optional: &Value) -> Value {
    let mut schema = optional.get("anyOf").map_or(optional, |choices| &choices[0]).clone();
    if let Some(first_type) = optional["type"].get(0) {
        schema["type"] = first_type.clone();
    }
    if let Some(keywords) = schema.as_object_mut() {
        keywords.remove("default");
        keywords.remove("description");
    }
    schema
}

fn responses(route: &Route, schemas: &mut SchemaGenerator) -> Value {
    let error = json!({"application/json": {"schema": schemas.subschema_for::<Error>()}});
    let mut responses = json!({
        "4XX": {"description": "The request is refused", "content": error},
        "503": {"description": "The server is full, or its store is failing", "content": error},
    });
    if route.answers.is_empty() {
        responses["204"] = json!({"description": "Done, and stored"});
        return responses;
    }
    responses["200"] = json!({"description": route.summary});
    if !route.path.starts_with("/admin") {
        responses["304"] = json!({"description": "Unchanged"});
    }
    for (media_type, schema) in &route.answers {
        responses["200"]["content"][media_type]["schema"] = schema(schemas).into();
    }
    responses
}
