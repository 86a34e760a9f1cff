//! The schemas against real traffic, and the examples printed in the docs against a real server.

use crate::support::*;
use gridcade::config::Config;
use jsonschema::Validator;
use regex::Regex;
use std::collections::BTreeSet;

const ADMIN_TOKEN: &str = "an operator's secret";

async fn start() -> Server {
    Server::with(Config { admin_token: Some(ADMIN_TOKEN.into()), ..Config::default() }).await
}

/// One schema of a document. It also refuses unlisted fields, so that none is missing from the reference.
fn strict(document: &Value, schema: &Value) -> Validator {
    let (definitions, components) = (document.get("$defs").unwrap_or(&json!({})).clone(), &document["components"]);
    let root =
        json!({"allOf": [schema], "unevaluatedProperties": false, "$defs": definitions, "components": components});
    jsonschema::draft202012::options().should_validate_formats(true).build(&root).unwrap()
}

fn definition(messages: &Value, name: &str) -> Validator {
    strict(messages, &json!({"$ref": format!("#/$defs/{name}")}))
}

#[track_caller]
fn assert_valid(schema: &Validator, value: &Value) {
    schema.validate(value).unwrap_or_else(|error| panic!("{error}\nat {} in {value}", error.instance_path()));
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().unwrap().iter()
}

/// Plays every kind of message, and returns the clients. The first is left in its session.
async fn play_everything(server: &Server) -> [Client; 4] {
    let (mut ada, mut watcher) = (server.player("Ada").await, server.hello(json!({"diffs": false})).await);
    let mut bot = server.hello(json!({"name": "Bot", "bot": true})).await;
    let earned = ada.earn(20).await;
    ada.ask(json!({"type": "rematch", "replay": earned["replay"]}), "snapshot").await;
    ada.begin("2048", "classic", json!({"board": [[1024, 1024, 8], [32, 64, 128], [8, 16, 32]]})).await;
    assert_eq!(ada.slide("up").await["type"], "blocked");
    assert_eq!(ada.slide("left").await["won"], true);
    ada.ask(json!({"type": "ping", "id": 1.5}), "pong").await;
    ada.say("pulse").await;
    ada.ask(json!({"type": "rename", "name": "Ada L"}), "welcome").await;
    bot.ask(json!({"type": "match", "game": "snake", "mode": "battle"}), "snapshot").await;

    ada.create("snake", "arena", json!({"width": 12, "height": 12, "tick_ms": 20, "seed": "a"})).await;
    watcher.watch(&ada.session).await;
    ada.expect("audience").await;
    bot.join(&ada.session).await;
    bot.ask(json!({"type": "start"}), "error").await;
    ada.send(json!({"type": "add_opponent", "level": "easy"})).await;
    ada.send(json!({"type": "door", "locked": true})).await;
    ada.say("start").await;
    ada.until(|message| message["spawned"].is_array()).await;
    ada.say("pause").await;
    ada.say("resume").await;
    ada.ask(json!({"type": "end"}), "over").await;
    ada.sync().await;
    ada.send(json!({"type": "series", "rounds": 2})).await;
    ada.say("end").await;
    ada.say("podium").await;
    ada.send(json!({"type": "names", "generated": true})).await;
    ada.send(json!({"type": "reset_name", "player": bot.id})).await;
    ada.ask(json!({"type": "rename", "name": "spam.example"}), "error").await;
    ada.send(json!({"type": "sit", "play": false})).await;
    ada.ask(json!({"type": "again", "game": "2048"}), "snapshot").await;
    ada.send(json!({"type": "remove", "player": bot.id})).await;
    bot.expect("left").await;
    watcher.until(|message| message["game"] == "2048").await;
    bot.create("2048", "crowd", json!({"beat_ms": 200})).await;
    bot.say("start").await;
    bot.ask(json!({"type": "move", "dir": "up"}), "votes").await;
    bot.expect("beat").await;
    bot.ask(json!({"type": "again", "mode": "race"}), "over").await;
    let mut seated = Vec::new();
    for _ in 1..64 {
        seated.push(server.hello(json!({})).await);
        seated.last_mut().unwrap().join(&bot.session).await;
    }
    let mut late = server.hello(json!({})).await;
    late.ask(json!({"type": "join", "session": bot.session}), "line").await;
    assert_eq!(bot.ask(json!({"type": "close"}), "left").await["reason"], "closed");
    [ada, bot, watcher, late]
}

#[tokio::test]
async fn every_type_of_message_fits_the_schema() {
    let server = start().await;
    let (schema, clients) = (server.get("/schema.json").await, play_everything(&server).await);
    jsonschema::meta::validate(&schema).unwrap();
    let whole = jsonschema::validator_for(&schema).unwrap();
    let sent: Vec<_> = clients.iter().flat_map(|client| &client.sent).collect();
    let received: Vec<_> = clients.iter().flat_map(|client| &client.received).collect();
    for (side, listing, traffic) in [("FromClient", "FromClient", sent), ("FromServer", "ServerMessage", received)] {
        let own = definition(&schema, side);
        for message in &traffic {
            assert_valid(&own, message);
            assert_valid(&whole, message);
        }
        let variants = schema["$defs"][listing]["oneOf"].as_array().unwrap();
        let types: BTreeSet<_> = variants.iter().map(|one| one["properties"]["type"]["const"].as_str()).collect();
        assert_eq!(types, traffic.iter().map(|message| message["type"].as_str()).collect());
    }
}

#[tokio::test]
async fn wrong_messages_do_not_fit_the_schema() {
    let server = start().await;
    let schema = jsonschema::validator_for(&server.get("/schema.json").await).unwrap();
    let snapshot = server.player("Ada").await.create("snake", "classic", json!({})).await;
    assert_valid(&schema, &snapshot);
    let (mut of_another_game, mut seatless) = (snapshot.clone(), snapshot);
    of_another_game["game"] = "2048".into();
    seatless.as_object_mut().unwrap().remove("seat");
    for wrong in [
        of_another_game,
        seatless,
        json!([]),
        json!({}),
        json!({"type": "jump"}),
        json!({"type": "move"}),
        json!({"type": "move", "dir": "north"}),
        json!({"type": "hello", "bot": "yes"}),
        json!({"type": "create", "game": "no such game"}),
        json!({"type": "remove", "player": "Ada"}),
        json!({"type": "diff", "seq": 1}),
        json!({"type": "diff", "seq": 1, "tick": 1, "steps": "R", "food": [[1, 2, 3]]}),
        json!({"type": "status", "seq": -1, "status": "running"}),
        json!({"type": "error", "code": "oops", "message": ""}),
    ] {
        assert!(!schema.is_valid(&wrong), "{wrong}");
    }
}

/// Makes a request, checks the answer against its operation, and returns the status.
async fn call(server: &Server, api: &Value, operation: &Value, method: &str, url: &str, token: &str) -> u16 {
    let reply = server.request(&method.to_uppercase(), url, &[("authorization", &format!("Bearer {token}"))]).await;
    let status = if reply.status / 100 == 4 { "4XX".into() } else { reply.status.to_string() };
    let answer = operation["responses"].get(status).unwrap_or_else(|| panic!("{url} gave {}", reply.status));
    match reply.headers.get("content-type").and_then(|kind| kind.to_str().unwrap().split(';').next()) {
        Some(kind @ "application/json") => {
            assert_valid(&strict(api, &answer["content"][kind]["schema"]), &reply.json())
        }
        Some(kind) => assert_eq!(answer["content"][kind]["schema"]["type"], "string", "{url} gave {kind}"),
        None => assert!(answer["content"].is_null(), "{url} gave nothing"),
    }
    reply.status
}

#[tokio::test]
async fn every_route_and_parameter_answers_as_openapi_says() {
    let server = start().await;
    let (api, [ada, ..]) = (server.get("/openapi.json").await, play_everything(&server).await);
    let mut elsewhere = server.again(&ada).await;
    elsewhere.begin("2048", "classic", json!({})).await;
    elsewhere.slide_until(4).await;
    eventually("an unfinished round is stored", async || {
        let me = server.request("GET", "/me", &[("authorization", &format!("Bearer {}", ada.token))]).await;
        me.json()["unfinished"].get(0).cloned()
    })
    .await;
    let replays: Vec<_> = ada.received.iter().filter_map(|message| message["replay"].as_str()).collect();
    let sample = |name: &str| match name {
        "game" => "2048",
        "mode" => "classic",
        "period" => "week",
        "date" => "2026-01-01",
        "limit" | "offset" | "score" | "at" | "seat" => "1",
        "bots" => "true",
        "format" => "csv",
        "page" => "https://example.org/",
        "address" => "192.168.1.20",
        "around" => &ada.id,
        "session" => &ada.session,
        "list" => "reset",
        "reason" => "score",
        "search" => "ada",
        _ => panic!("no sample of {name}"),
    };

    let mut operations = Vec::new();
    for (path, methods) in entries(&api["paths"]) {
        for (method, operation) in entries(methods) {
            operations.push((path.as_str(), method.as_str(), operation));
        }
    }
    // Things are read before they are removed, and a player is erased last of all.
    operations.sort_by_key(|&(path, method, _)| (method == "delete", path == "/admin/players/{id}", path == "/me"));
    let mut ranked = server.player("Grace").await;
    let listed = ranked.earn(4).await;

    for (path, method, operation) in operations {
        let mut player = &ada;
        let mut replays = replays.clone();
        // Only a row of a leaderboard can be reported. Ada must outlast her own erasure.
        if path.starts_with("/reports") || (path, method) == ("/me", "delete") {
            player = &ranked;
            replays = vec![listed["replay"].as_str().unwrap()];
        }
        // Only the first round is sure to be a solo one.
        if path.ends_with("/progress") {
            replays.truncate(1);
        }
        let token = if path.starts_with("/admin") { ADMIN_TOKEN } else { &player.token };
        let call = async |url: &str, token| call(&server, &api, operation, method, url, token).await;
        let url = path.replace("{id}", &player.id).replace("{code}", &ada.session);
        let first_url = url.replace("{replay}", replays[0]);
        if operation["security"].is_array() {
            assert_eq!(call(&first_url, "wrong").await, 401, "{path}");
        }
        let urls: BTreeSet<_> = replays.iter().map(|replay| url.replace("{replay}", replay)).collect();
        for url in &urls {
            assert_eq!(call(url, token).await / 100, 2, "{method} {url}");
        }
        for parameter in operation["parameters"].as_array().unwrap() {
            let name = parameter["name"].as_str().unwrap();
            if parameter["in"] == "path" {
                assert_eq!(call(&path.replace(['{', '}'], ""), token).await, 404, "{path}");
                continue;
            }
            let done = if method == "get" { 200 } else { 204 };
            assert_eq!(call(&format!("{first_url}?{name}={}", sample(name)), token).await, done, "{path} {name}");
            // Any text can be searched for.
            let nonsense = if name == "search" { 200 } else { 400 };
            assert_eq!(call(&format!("{first_url}?{name}=httpx:"), token).await, nonsense, "{path} {name}");
        }
    }
}

/// The README and every page of the docs.
fn pages() -> impl Iterator<Item = String> {
    let files = [".", "docs"].into_iter().flat_map(|folder| std::fs::read_dir(folder).unwrap());
    let paths = files.map(|file| file.unwrap().path()).filter(|path| path.extension().is_some_and(|end| end == "md"));
    paths.map(|path| std::fs::read_to_string(path).unwrap())
}

/// What `pattern` captures in the pages, which must be something.
fn printed(pages: impl Iterator<Item = String>, pattern: &str) -> Vec<String> {
    let (pattern, text) = (Regex::new(pattern).unwrap(), pages.collect::<String>());
    let found: Vec<_> = pattern.captures_iter(&text).map(|found| found[1].to_owned()).collect();
    assert!(!found.is_empty(), "nothing matches {pattern}");
    found
}

#[tokio::test]
async fn openapi_has_valid_schemas_and_every_documented_route() {
    let api = start().await.get("/openapi.json").await;
    for (_, schema) in entries(&api["components"]["schemas"]) {
        jsonschema::draft202012::meta::validate(schema).unwrap();
        // Compiling a schema follows its references.
        strict(&api, schema);
    }
    let blanks = Regex::new(r"\{\w+\}").unwrap();
    let paths: Vec<_> = entries(&api["paths"]).map(|(path, _)| blanks.replace_all(path, "{}")).collect();
    for route in printed(pages(), r"`(?:GET|PUT|POST|DELETE) (/[\w./{}]+)[`?]") {
        assert!(route == "/ws" || paths.contains(&blanks.replace_all(&route, "{}")), "{route}");
    }
}

#[tokio::test]
async fn the_transcripts_in_the_docs_play_out() {
    let server = start().await;
    for transcript in printed(pages(), r"```text\n(> \{[^`]*)```") {
        let mut client = Client::connect(server.0, &[]).await.unwrap();
        for line in transcript.lines() {
            match line.split_at(2) {
                ("> ", sent) => client.send(sent.parse().unwrap()).await,
                ("< ", received) => assert_has(&client.next().await, received.parse().unwrap()),
                _ => panic!("neither sent nor received: {line}"),
            }
        }
    }
}

#[tokio::test]
async fn the_curl_lines_in_the_docs_are_answered() {
    let server = start().await;
    for path in printed(pages(), r#"(?m)^curl (?:-\w+ )*['"]?(?:http://)?(?:127.0.0.1|localhost):8080(/[^'"\s]*)"#) {
        let reply = server.request("GET", &path, &[]).await;
        assert_eq!(reply.status, 200, "{path}: {}", reply.text);
    }
}

#[tokio::test]
async fn the_json_samples_in_the_docs_fit_the_schemas() {
    let server = start().await;
    let (messages, api) = (server.get("/schema.json").await, server.get("/openapi.json").await);
    let mut schemas =
        Vec::from(["FromClient", "FromServer", "State2048", "StateSnake"].map(|name| definition(&messages, name)));
    schemas.push(strict(&api, &json!({"$ref": "#/components/schemas/Boards"})));
    let pages = ["protocol", "http", "bots"].map(|page| std::fs::read_to_string(format!("docs/{page}.md")).unwrap());
    for block in printed(pages.into_iter(), r"```json\n([^`]*)```") {
        for sample in serde_json::Deserializer::from_str(&block).into_iter::<Value>().map(Result::unwrap) {
            assert!(schemas.iter().any(|schema| schema.is_valid(&sample)), "{sample}");
        }
    }
}
