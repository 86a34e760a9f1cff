//! The operator's tools: backups, the health check, logs and removals.

use crate::Place;
use crate::support::{programs::*, recovery::ADMIN_TOKEN, *};
use rustix::process::Signal;

#[tokio::test]
async fn a_backup_of_a_running_server_opens_whole() {
    let (place, backup) = (Place::new().await, Place::new().await);
    let server = place.serve();
    let mut ada = server.player("Ada").await;
    let replay = format!("/replays/{}", ada.earn(20).await["replay"].as_str().unwrap());
    ada.begin("2048", "classic", json!({})).await;
    ada.slide_until(20).await;
    server.settle().await;
    succeeds(place.command().args(["backup", &backup.file])).await;
    refuses(place.command().args(["backup", &backup.file]), "already exists").await;

    let restored = backup.serve();
    for path in ["/scores", &replay] {
        assert_eq!(restored.get(path).await, server.get(path).await);
    }
    assert_eq!(restored.rejoin(&ada).await.mirror.state(), ada.mirror.state());
}

#[tokio::test]
async fn backup_and_copy_say_what_they_cannot_do() {
    let place = Place::new().await;
    let (valkey, astray) = (format!("redis://:hunter2@{}", free_address()), format!("{}.d/copy.db", place.file));
    let output = refuses(Process::command().args(["backup", &place.file, "--store", &valkey]), "SQLite file").await;
    assert!(!output.contains("hunter2"), "{output}");
    refuses(place.command().args(["backup", &astray]), "no such store").await;
    drop(place.open().await);
    refuses(place.command().args(["backup", &astray]), &format!("to {astray}: No such file")).await;
    refuses(Process::command().args(["copy", &place.file, "memory"]), "in memory cannot be copied").await;
}

#[tokio::test]
async fn an_admin_token_may_be_in_any_script() {
    refuses(Process::command().args(["--admin-token", "密码密码密码"]), "16 characters").await;
    let token = "contraseña-muy-larga-密码";
    let server = Process::start(&["--admin-token", token]);
    let (path, bearer) = (format!("/admin/players/{}", server.player("Eve").await.id), format!("Bearer {token}"));
    server.settle().await;
    assert_eq!(server.request("DELETE", &path, &[("authorization", &bearer)]).await.status, 204);
}

#[tokio::test]
async fn health_tells_a_live_server_from_a_frozen_one() {
    let server = Process::start(&[]);
    let mut health = Process::command();
    succeeds(health.args(["health", "--listen", &server.0.to_string()])).await;
    server.signal(Signal::STOP);
    refuses(&mut health, "is not healthy").await;
}

#[tokio::test]
async fn logs_are_quiet_by_default() {
    let mut server = Process::start(&[]);
    server.player("Ada").await.earn(4).await;
    server.exit(Signal::TERM).await;
    assert_eq!(server.log(), "");
}

#[tokio::test]
async fn debug_logs_are_json_on_request_and_hold_no_secret() {
    let mut server = Process::start(&["--log", "debug", "--log-format", "json", "--admin-token", ADMIN_TOKEN]);
    let mut ada = server.player("Ada").await;
    ada.ask(json!({"type": "create", "game": "2048", "private": true}), "snapshot").await;
    let mut back = server.rejoin(&ada).await;
    back.ask(json!({"type": "move", "dir": ada.token}), "error").await;
    server.request("GET", "/me", &[("authorization", &format!("Bearer {}", ada.token))]).await;
    server.get(&format!("/invite?session={}", ada.session)).await;
    server.remove(&format!("sessions/{}", ada.session)).await;
    futures_util::SinkExt::send(&mut back.socket, ada.token.clone().into_bytes().into()).await.unwrap();
    assert_eq!(back.close_code().await, 1003);
    server.exit(Signal::TERM).await;

    let log = server.log();
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    lines.iter().for_each(|line| assert_has(line, json!({"timestamp": "…", "level": "…", "message": "…"})));
    assert!(lines.iter().any(|line| line["level"] == "DEBUG"), "{log}");
    for secret in [&*ada.token, &ada.session, ADMIN_TOKEN] {
        assert!(!log.contains(secret), "{log}");
    }
}

#[tokio::test]
async fn removals_outlast_a_kill() {
    let place = Place::new().await;
    let mut server = place.serve();
    let (mut ada, mut eve) = (server.player("Ada").await, server.player("Eve").await);
    let (kept, removed, eves) = (ada.earn(4).await, ada.earn(100).await, eve.earn(4).await);
    ada.begin("2048", "classic", json!({})).await;
    server.settle().await;
    server.remove(&format!("players/{}/scores/{}", ada.id, removed["replay"].as_str().unwrap())).await;
    server.remove(&format!("players/{}", eve.id)).await;
    server.remove(&format!("sessions/{}", ada.session)).await;
    server.exit(Signal::KILL).await;

    let server = place.serve();
    assert_has(&server.await_scores(1).await, json!([{"replay": kept["replay"]}]));
    let (replay, session) = (eves["replay"].as_str().unwrap(), &ada.session);
    for path in [format!("/players/{}", eve.id), format!("/replays/{replay}"), format!("/sessions/{session}/standings")]
    {
        assert_eq!(server.request("GET", &path, &[]).await.status, 404, "{path}");
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_open_file_limit_is_raised() {
    let mut shell = std::process::Command::new("/bin/sh");
    shell.env_clear().args(["-c", r#"ulimit -Sn 64 && exec "$@""#, "sh", env!("CARGO_BIN_EXE_gridcade")]);
    let server = Process::spawn(shell.args(["--listen", "127.0.0.1:0", "--store", "memory"]));
    let mut crowd = Vec::new();
    for _ in 0..100 {
        crowd.push(server.hello(json!({})).await);
    }
    assert_eq!(server.metric("sockets").await, 100.0);
}
