//! What the operator asks of every node: its health, and its live sessions.

use super::lists::{Paging, open_reports};
use crate::config::OVERVIEW_PATIENCE;
use crate::error::Error;
use crate::protocol::LiveSession;
use crate::search;
use crate::web::overview::{NodeHealth, Overview, Wanted, keep_largest};
use crate::web::{App, Shared, link, request};
use axum::Json;
use axum::extract::State;
use axum::http::Uri;
use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use tokio::time::timeout;

#[derive(Default)]
struct Answers {
    overviews: Vec<Overview>,
    silent_nodes: Vec<String>,
}

async fn ask_every_node(app: &Arc<App>, wanted: Wanted) -> Answers {
    let nodes = app.hub.nodes.borrow().clone();
    // Longer than a node waits for its sessions.
    let asking = nodes.iter().map(|node| timeout(2 * OVERVIEW_PATIENCE, link::overview_of(app, node, wanted.clone())));
    let (ours, theirs) = tokio::join!(app.overview(&wanted), join_all(asking));
    let mut answers = Answers { overviews: vec![ours], ..Answers::default() };
    for (node, answer) in nodes.into_iter().zip(theirs) {
        match answer {
            Ok(Some(overview)) => answers.overviews.push(overview),
            _ => answers.silent_nodes.push(node),
        }
    }
    answers
}

#[derive(Serialize, JsonSchema)]
pub struct AdminStatus {
    /// This node first.
    nodes: Vec<NodeHealth>,
    /// The addresses of the nodes that did not answer.
    silent_nodes: Vec<String>,
    store_bytes: i64,
    /// How many rows have been reported. Null if the store cannot be read.
    reports: Option<usize>,
}

/// It answers while the store does not.
pub async fn status(State(app): Shared) -> Json<AdminStatus> {
    let (answers, reports) =
        tokio::join!(ask_every_node(&app, Wanted::default()), timeout(OVERVIEW_PATIENCE, open_reports(&app)));
    Json(AdminStatus {
        nodes: answers.overviews.into_iter().map(|overview| overview.health).collect(),
        silent_nodes: answers.silent_nodes,
        store_bytes: app.hub.metrics.store_bytes.get(),
        reports: match reports {
            Ok(Ok(reports)) => Some(reports.len()),
            _ => None,
        },
    })
}

#[derive(Deserialize, JsonSchema)]
pub struct SessionsAsked {
    #[serde(flatten)]
    paging: Paging,
    /// The start of a code, or of any word of a member's name.
    search: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct LiveSessions {
    total: usize,
    /// The largest first.
    sessions: Vec<LiveSession>,
    /// The addresses of the nodes whose sessions are missing.
    silent_nodes: Vec<String>,
}

pub async fn sessions(State(app): Shared, uri: Uri) -> Result<Json<LiveSessions>, Error> {
    let asked: SessionsAsked = request::query(&uri)?;
    let page = asked.paging.page()?;
    let end = page.offset + page.limit;
    let wanted = Wanted { sessions: end, key: search::key(&asked.search.unwrap_or_default()) };
    let answers = ask_every_node(&app, wanted).await;
    let mut total = 0;
    let mut sessions = Vec::new();
    for overview in answers.overviews {
        total += overview.total;
        sessions.extend(overview.sessions);
    }
    keep_largest(&mut sessions, end);
    let sessions = sessions.into_iter().skip(page.offset).collect();
    Ok(Json(LiveSessions { total, sessions, silent_nodes: answers.silent_nodes }))
}
