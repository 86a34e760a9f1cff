//! A batch of writes, as the arguments of `commit.lua`.

use super::moderation::name_values;
use crate::config::MAX_REPORTS;
use crate::ids::Id;
use crate::packed;
use crate::scores::News;
use crate::store::{Lease, Report, SessionWrite, Summary, Write};
use itertools::Itertools;
use redis::{Script, ScriptInvocation, ToRedisArgs};
use std::sync::LazyLock;

static COMMIT: LazyLock<Script> =
    LazyLock::new(|| Script::new(concat!(include_str!("names.lua"), include_str!("commit.lua"))));

pub fn call(node: &str, writes: &[Write]) -> ScriptInvocation<'static> {
    let mut call = Call { script: COMMIT.arg(node) };
    for write in writes {
        match write {
            Write::Session(write) => call.session(write),
            Write::Delete(lease) => call.write("delete", Some(*lease), None::<&str>),
            Write::Round { lease, summary, log, news } => {
                let id = summary.id.to_string();
                let summary_bytes = packed::encode(summary);
                let values = (id, or_empty(summary.party), summary_bytes, log, players(summary), items(news));
                call.write("round", *lease, values);
                if let Some((day, score)) = summary.first_of_day() {
                    let values = (summary.id.to_string(), day.number, score.player.to_string(), packed::encode(score));
                    call.write("first_round", *lease, values);
                }
            }
            Write::DropRound(summary) => {
                call.write("drop_round", None, (summary.id.to_string(), or_empty(summary.party), players(summary)));
                if let Some((day, score)) = summary.first_of_day() {
                    let values = (summary.id.to_string(), day.number, score.player.to_string());
                    call.write("drop_first_round", None, values);
                }
            }
            Write::Withdraw { player, round, summary } => {
                let summary = summary.as_ref().map_or_default(packed::encode);
                call.write("withdraw", None, (player.to_string(), round.to_string(), summary));
            }
            Write::BlankNews { skip } => call.write("replace_news", None, (skip, packed::encode(&News::Blank))),
            Write::Name(player, name) => call.write("name", None, name_values(*player, name.as_ref())),
            Write::ResetName(player) => call.write("reset_name", None, player.to_string()),
            Write::RestoreName(player) => call.write("restore_name", None, player.to_string()),
            Write::Report(Report { player, round, of_name, of_score, at }) => {
                call.write("report", None, (format!("{player} {round}"), of_name, of_score, at, MAX_REPORTS));
            }
            Write::DismissReport { player, round } => call.write("dismiss_report", None, format!("{player} {round}")),
            Write::Removal { party, player } => call.write("removal", None, (party.to_string(), player.to_string())),
            Write::Aliases(party, aliases) => call.write("aliases", None, (party.to_string(), packed::encode(aliases))),
            Write::News(news) => call.write("news", None, packed::encode(news)),
        }
    }
    call.script
}

struct Call {
    script: ScriptInvocation<'static>,
}

impl Call {
    fn session(&mut self, write: &SessionWrite) {
        if let Some(document) = &write.document {
            let player = or_empty(document.unfinished.as_ref().map(|round| round.player));
            let json = document.unfinished.as_ref().map_or("", |round| &round.json);
            self.write("document", Some(write.lease), (&document.party, document.expires, player, json, write.release));
        }
        if !write.bytes.is_empty() {
            self.write("log", Some(write.lease), (write.offset, write.bytes.as_slice()));
        }
    }

    fn write(&mut self, kind: &str, lease: Option<Lease>, values: impl ToRedisArgs) {
        match lease {
            Some(lease) => self.script.arg((kind, lease.code.as_str(), lease.epoch)),
            None => self.script.arg((kind, "", 0)),
        };
        self.script.arg(values);
    }
}

fn players(summary: &Summary) -> String {
    summary.scores.iter().map(|score| score.player).join(" ")
}

/// Each after two bytes that hold its length.
fn items(news: &[News]) -> Vec<u8> {
    let mut items = Vec::new();
    for item in news {
        let bytes = packed::encode(item);
        items.extend((bytes.len() as u16).to_be_bytes());
        items.extend(bytes);
    }
    items
}

fn or_empty(id: Option<Id>) -> String {
    id.map_or_default(|id| id.to_string())
}
