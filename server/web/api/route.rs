//! One route: its handler, and what the OpenAPI document says of it.

use crate::web::App;
use axum::handler::Handler;
use axum::routing::{self, MethodRouter};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use std::sync::Arc;

/// Called only when someone asks for the document.
pub type MakeSchema = fn(&mut SchemaGenerator) -> Schema;

pub struct Route {
    /// In lower case, as OpenAPI has it.
    pub method: &'static str,
    pub path: &'static str,
    pub handler: MethodRouter<Arc<App>>,
    pub summary: &'static str,
    pub query: Option<MakeSchema>,
    /// Each media type that it can answer in. With none, it answers 204.
    pub answers: Vec<(&'static str, MakeSchema)>,
    pub needs_token: bool,
}

impl Route {
    fn new(method: &'static str, path: &'static str, handler: MethodRouter<Arc<App>>, summary: &'static str) -> Route {
        Route { method, path, handler, summary, query: None, answers: Vec::new(), needs_token: false }
    }

    pub fn get<T: 'static>(path: &'static str, handler: impl Handler<T, Arc<App>>, summary: &'static str) -> Route {
        Route::new("get", path, routing::get(handler), summary)
    }

    pub fn put<T: 'static>(path: &'static str, handler: impl Handler<T, Arc<App>>, summary: &'static str) -> Route {
        Route::new("put", path, routing::put(handler), summary)
    }

    pub fn post<T: 'static>(path: &'static str, handler: impl Handler<T, Arc<App>>, summary: &'static str) -> Route {
        Route::new("post", path, routing::post(handler), summary)
    }

    pub fn delete<T: 'static>(path: &'static str, handler: impl Handler<T, Arc<App>>, summary: &'static str) -> Route {
        Route::new("delete", path, routing::delete(handler), summary)
    }

    pub fn query<T: JsonSchema>(self) -> Route {
        Route { query: Some(T::json_schema), ..self }
    }

    pub fn answers(mut self, media_type: &'static str, schema: MakeSchema) -> Route {
        self.answers.push((media_type, schema));
        self
    }

    pub fn json<T: JsonSchema>(self) -> Route {
        self.answers("application/json", SchemaGenerator::subschema_for::<T>)
    }

    pub fn text(self, media_type: &'static str) -> Route {
        self.answers(media_type, String::json_schema)
    }

    pub fn with_token(self) -> Route {
        Route { needs_token: true, ..self }
    }
}
