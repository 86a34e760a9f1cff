//! What a released version stored in Valkey opens whole.

#[path = "../golden/check.rs"]
mod check;

use crate::Place;
use crate::support::programs::*;
use redis::{Cmd, Commands, cmd};
use std::path::{Path, PathBuf};

fn released() -> PathBuf {
    check::folder("format-1-valkey")
}

async fn filled_from(folder: &Path) -> Place {
    let valkey = Place::new().await;
    let mut commands = redis::pipe();
    for words in check::read_json(&folder.join("keys.json")).as_array().unwrap() {
        let mut command = Cmd::new();
        for word in words.as_array().unwrap() {
            match word.as_str() {
                Some(text) => command.arg(text),
                None => command.arg(const_hex::decode(word["hex"].as_str().unwrap()).unwrap()),
            };
        }
        commands.add_command(command);
    }
    // Its sessions have long since expired; here they are to be found, not finished.
    commands.cmd("ZUNIONSTORE").arg(("gridcade:expiry", 1, "gridcade:expiry", "WEIGHTS", 2));
    commands.exec(&mut connect(&valkey)).unwrap();
    valkey
}

fn connect(valkey: &Place) -> redis::Connection {
    redis::Client::open(valkey.url()).unwrap().get_connection().unwrap()
}

/// The keys whose values hold this text.
fn keys_with(valkey: &Place, text: &str) -> Vec<String> {
    let mut connection = connect(valkey);
    cmd("CONFIG").arg(("SET", "rdbcompression", "no")).exec(&mut connection).unwrap();
    let mut keys: Vec<String> = connection.keys("*").unwrap();
    keys.retain(|key| {
        let value: Vec<u8> = cmd("DUMP").arg(key).query(&mut connection).unwrap();
        value.windows(text.len()).any(|at| at == text.as_bytes())
    });
    keys
}

#[tokio::test]
async fn every_golden_store_opens_whole() {
    for folder in check::folders_with("keys.json") {
        let valkey = filled_from(&folder).await;
        let [node] = valkey.nodes();
        check::answers_as_expected(&node, &folder).await;
    }
}

#[tokio::test]
async fn nodes_that_start_together_leave_each_name_in_one_key() {
    let valkey = filled_from(&released()).await;
    assert!(keys_with(&valkey, "Formerly").len() > 1);
    let (first, second) = tokio::join!(valkey.open(), valkey.open());
    assert_eq!(first.count().await.unwrap(), second.count().await.unwrap());
    for name in ["Zoë", "Racer", "Lately"] {
        assert_eq!(keys_with(&valkey, name), ["gridcade:people"]);
    }
    // A name with no capitals is also its own search key.
    let mut keys = keys_with(&valkey, "张伟");
    keys.sort();
    assert_eq!(keys, ["gridcade:name_index", "gridcade:name_keys", "gridcade:people"]);
    assert!(keys_with(&valkey, "formerly").is_empty());
    assert!(keys_with(&valkey, "Formerly").is_empty());
    let [node] = valkey.nodes();
    check::answers_as_expected(&node, &released()).await;
}

#[tokio::test]
async fn a_migration_that_was_cut_short_starts_again() {
    let valkey = filled_from(&released()).await;
    // Forbidding a command stops it among the sessions, before the rounds, in the news, and at its last step.
    for command in ["zadd", "lrange", "rpush", "rename"] {
        valkey.execute(cmd("ACL").arg(("SETUSER", "default", "+@all", format!("-{command}"))).take());
        let location = gridcade::store::Location::Valkey(valkey.url().parse().unwrap());
        assert!(location.open().await.is_err(), "{command}");
        // So a released node refuses to start on it.
        assert_eq!(connect(&valkey).get("gridcade:format"), Ok(2));
        valkey.execute(Cmd::del("gridcade:migrator"));
    }
    valkey.execute(cmd("ACL").arg(("SETUSER", "default", "+@all")).take());
    let [node] = valkey.nodes();
    check::answers_as_expected(&node, &released()).await;
}

#[tokio::test]
async fn nothing_is_migrated_while_a_released_node_is_alive() {
    let valkey = filled_from(&released()).await;
    valkey.execute(Cmd::sadd("gridcade:nodes", "old"));
    valkey.execute(Cmd::hset("gridcade:node:old", "address", "old:1"));
    refuses(&mut valkey.command(), "a node of gridcade 0.1 is using it").await;
    assert_eq!(connect(&valkey).get("gridcade:format"), Ok(1));
    // The last heartbeat of a node that has just been killed is waited out.
    valkey.execute(Cmd::pexpire("gridcade:node:old", 1000));
    let [node] = valkey.nodes();
    node.await_scores(1).await;
}
