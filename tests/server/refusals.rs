//! Bad input gets an error that names its cause, and what people really type just works.

use crate::support::*;
use futures_util::SinkExt;

#[tokio::test]
async fn each_bad_message_names_its_cause_and_leaves_the_game_untouched() {
    let server = Server::start().await;
    let (mut ada, mut other) = (server.player("Ada").await, server.player("Bo").await);
    other.create("2048", "classic", json!({})).await;
    ada.begin("2048", "classic", json!({})).await;
    let before = ada.sync().await;
    let create = |game: &str, options: Value| json!({"type": "create", "game": game, "options": options}).to_string();
    let cases = [
        ("up".into(), "bad_request", "must be JSON"),
        (r#"["sync"]"#.into(), "bad_request", "a JSON object with a type"),
        ("7".into(), "bad_request", "a JSON object with a type"),
        ("{}".into(), "bad_request", "missing field `type`"),
        (r#"{"type":"fly"}"#.into(), "bad_request", r#"unknown type "fly"; allowed: move, hello"#),
        (r#"{"type":"move"}"#.into(), "bad_request", "missing field `dir`"),
        (
            r#"{"type":"move","dir":"north"}"#.into(),
            "bad_request",
            r#"dir: unknown direction "north"; allowed: up, down, left, right"#,
        ),
        (
            r#"{"type":"move","dir":3}"#.into(),
            "bad_request",
            "dir: invalid type: integer `3`, expected one of: up down left right",
        ),
        (r#"{"type":"create","game":"chess"}"#.into(), "bad_request", "allowed: 2048, snake"),
        (r#"{"type":"create","game":"2048","mode":"arena"}"#.into(), "bad_request", "allowed: classic, original, race"),
        (r#"{"type":"create","game":"2048","private":"yes"}"#.into(), "bad_request", "private: invalid type"),
        (create("2048", json!({"size": 9})), "bad_request", "size must be a whole number from 3 to 8"),
        (create("2048", json!({"wrap": true})), "bad_request", "allowed: size, board, score, seconds, seed"),
        (create("2048", json!({"board": [[2, 3, 0], [0, 0, 0], [0, 0, 0]]})), "bad_request", "board holds 3"),
        (create("2048", json!({"board": [[2, 0, 0], [0, 0], [0, 0, 0]]})), "bad_request", "board must be square"),
        (create("2048", json!({"board": [[0, 0, 0], [0, 0, 0], [0, 0, 0]]})), "bad_request", "at least one tile"),
        (
            create("2048", json!({"board": [[2, 0, 0], [0, 0, 0], [0, 0, 0]], "size": 4})),
            "bad_request",
            "size is 4, but board has 3",
        ),
        (create("snake", json!({"tick_ms": 19})), "bad_request", "tick_ms must be a whole number from 20 to 1000"),
        (create("snake", json!({"width": 7.5})), "bad_request", "width must be a whole number"),
        (r#"{"type":"join","session":"BCDFGH"}"#.into(), "no_such_session", "no session"),
        (r#"{"type":"watch","session":"hello"}"#.into(), "no_such_session", "6 letters and digits"),
        (json!({"type": "join", "session": other.session}).to_string(), "session_full", "you can still watch"),
        (r#"{"type":"resume"}"#.into(), "wrong_status", "needs the status paused, not running"),
        (r#"{"type":"rename","name":"\u200b"}"#.into(), "bad_name", "visible"),
        (r#"{"type":"hello"}"#.into(), "bad_request", "hello comes once"),
    ];
    for (text, code, cause) in cases {
        ada.socket.send(text.clone().into()).await.unwrap();
        let error = ada.next().await;
        assert!(error["code"] == code && error["message"].as_str().unwrap().contains(cause), "{text}: {error}");
    }
    assert_eq!(ada.sync().await, before);
}

#[tokio::test]
async fn hello_comes_first_and_may_be_tried_again() {
    let server = Server::start().await;
    let mut client = Client::connect(server.0, &[]).await.unwrap();
    assert_eq!(client.ask(json!({"type": "start"}), "error").await["code"], "hello_first");
    assert_eq!(client.ask(json!({"type": "hello", "token": "guess"}), "error").await["code"], "bad_token");
    let welcome = client.hello(json!({"name": "  ", "unknown": [1]})).await;
    assert_eq!(welcome["player"]["name"].as_str().unwrap().split(' ').count(), 2, "a guest's name");
    assert_eq!(client.ask(json!({"type": "start"}), "error").await["code"], "not_in_session");
    let same = server.hello(json!({"token": format!(" {}\n", client.token.to_uppercase())})).await;
    assert_eq!(same.received[0], welcome);
}

#[tokio::test]
async fn letter_case_stray_spaces_and_full_width_forms_are_the_clean_form() {
    let server = Server::start().await;
    let (mut ada, mut watcher) = (server.player("Ada").await, server.player("Bo").await);
    let create = json!({"type": " Create", "game": 2048, "mode": "ORIGINAL ", "options": {"Size": "５", "seed": null}});
    assert_has(&ada.ask(create, "snapshot").await, json!({"game": "2048", "mode": "original", "state": {"size": 5}}));
    let wide: String = ada.session.chars().map(|c| char::from_u32(c as u32 + 0xFEE0).unwrap()).collect();
    let (first, last) = ada.session.split_at(3);
    for typed in [wide, format!("{first}-{last}"), format!("\u{a0}{} {last}\t", first.to_lowercase())] {
        assert_eq!(watcher.watch(&typed).await["session"], ada.session);
    }
}

#[tokio::test]
async fn a_bad_query_is_refused_with_what_is_allowed() {
    let server = Server::start().await;
    for (path, status, cause) in [
        ("/scores?game=chess", 400, "allowed: 2048, snake"),
        ("/scores?mode=blitz", 400, "allowed: classic, original, race, crowd, daily, speedup, arena, battle"),
        ("/scores?game=snake&mode=race", 400, "allowed: classic, speedup, arena, battle"),
        ("/scores?period=year", 400, "allowed: all, week, day"),
        ("/scores?limit=0", 400, "limit must be a whole number from 1 to 1000"),
        ("/scores?offset=-1", 400, "offset must be a whole number"),
        ("/scores?limit=1&limit=2", 400, "given twice"),
        ("/scores?bots=maybe", 400, "allowed: true, false"),
        ("/scores?around=me", 400, "24 hex digits"),
        ("/scores?format=xml", 400, "allowed: json, csv"),
        ("/sessions?limit=many", 400, "limit"),
        ("/replays/000000000000000000000000", 404, "no replay"),
        ("/replays/nonsense", 404, "24 hex digits"),
        ("/me", 401, "Bearer"),
        ("/ws", 400, "WebSocket"),
        ("/nowhere", 404, "no such route"),
    ] {
        let reply = server.request("GET", path, &[]).await;
        assert!(
            reply.status == status && reply.json()["message"].as_str().unwrap().contains(cause),
            "{path}: {} {}",
            reply.status,
            reply.text
        );
    }
}

#[tokio::test]
async fn encodings_and_tags_are_read_as_http_defines_them() {
    let server = Server::start().await;
    for (accepted, gzip) in
        [("gzip;q=0.0", false), ("gzip; q=0", false), ("gzipped", false), ("br, gzip;q=0.001", true), ("x, gzip", true)]
    {
        let page = server.request("GET", "/", &[("accept-encoding", accepted)]).await;
        assert_eq!(page.headers.contains_key("content-encoding"), gzip, "{accepted}");
    }
    let games = server.request("GET", "/games", &[]).await;
    let tag = games.headers["etag"].to_str().unwrap();
    let strong = tag.trim_start_matches("W/");
    for (held, status) in
        [(tag, 304), (strong, 304), ("*", 304), (&format!("\"other\", {tag}"), 304), (&format!("x{strong}"), 200)]
    {
        assert_eq!(server.request("GET", "/games", &[("if-none-match", held)]).await.status, status, "{held}");
    }
}
