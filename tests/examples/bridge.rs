//! The Battlesnake bridge, between a real server and a bot that is served over HTTP.

use crate::python;
use crate::support::programs::{Program, refuses};
use crate::support::*;
use axum::http::{StatusCode, Uri};
use axum::routing::{get, post};
use axum::{Json, Router};
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};

/// A Battlesnake whose every answer comes from the test.
struct Battlesnake {
    url: String,
    requests: mpsc::UnboundedReceiver<Request>,
}

struct Request {
    path: String,
    body: Value,
    reply: oneshot::Sender<(StatusCode, String)>,
}

impl Battlesnake {
    async fn serve(info: Value) -> Battlesnake {
        let (sender, requests) = mpsc::unbounded_channel();
        let webhook = async move |uri: Uri, Json(body): Json<Value>| {
            let (reply, answer) = oneshot::channel();
            _ = sender.send(Request { path: uri.path().into(), body, reply });
            answer.await.unwrap_or((StatusCode::OK, "ok".into()))
        };
        let routes = Router::new().route("/", get(Json(info))).route("/{event}", post(webhook));
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, routes).into_future());
        Battlesnake { url, requests }
    }

    async fn expect(&mut self, path: &str) -> Request {
        let request = tokio::time::timeout(PATIENCE, self.requests.recv()).await.unwrap().unwrap();
        assert_eq!(request.path, path, "{}", request.body);
        request
    }

    /// For a request whose answer is ignored.
    async fn told(&mut self, path: &str) -> Value {
        self.expect(path).await.body
    }
}

impl Request {
    fn answer(self, status: StatusCode, body: Value) -> Value {
        self.reply.send((status, body.to_string())).unwrap();
        self.body
    }
}

const HEIGHT: u64 = 30;

fn points(cells: &Value) -> Value {
    let cells = cells.as_array().unwrap().iter();
    cells.map(|cell| json!({"x": cell[0], "y": HEIGHT - 1 - cell[1].as_u64().unwrap()})).collect()
}

fn heading(host: &Client, seat: usize) -> Value {
    host.mirror.state()["snakes"][seat]["dir"].clone()
}

/// The host's snake goes straight on.
async fn tick(host: &mut Client) {
    host.ask(json!({"type": "move", "dir": heading(host, 0)}), "diff").await;
}

#[tokio::test]
async fn a_battlesnake_plays_by_its_own_api() {
    let server = Server::start().await;
    let mut bot = Battlesnake::serve(json!({"apiversion": "1", "author": "Sneky", "color": "#123456"})).await;
    let mut host = server.player("Ada").await;
    // The walls first close after tick 5.
    let options = json!({
        "lockstep": true, "move_ms": 60_000, "seed": "s", "width": 40, "height": HEIGHT, "tick_ms": 1000, "seconds": 50
    });
    host.create("snake", "battle", options).await;
    let args = [&bot.url, &host.session, "--server", &server.0.to_string()];
    let mut bridge = Program::start(&mut python("examples/battlesnake.py", &args));
    host.expect("snapshot").await;
    host.say("start").await;
    host.status("running").await;

    let start = bot.told("/start").await;
    let state = host.mirror.state();
    let body = points(&state["snakes"][1]["body"]);
    let you = json!({
        "id": "…", "name": "Sneky", "health": 100, "body": body, "head": body[0], "length": 3, "latency": "0",
        "shout": "", "squad": "", "customizations": {"color": "#123456", "head": "default", "tail": "default"}
    });
    let rival = json!({"name": "Ada", "body": points(&state["snakes"][0]["body"])});
    let board =
        json!({"width": 40, "height": HEIGHT, "food": points(&state["food"]), "hazards": [], "snakes": [rival, you]});
    let ruleset = json!({"name": "standard", "version": "…", "settings": {"hazardDamagePerTurn": 100}});
    let game = json!({"id": "…", "ruleset": ruleset, "map": "standard", "timeout": 60_000, "source": "custom"});
    assert_has(&start, json!({"game": game, "turn": 0, "board": board, "you": you}));

    // A turn to one side and then to the other, so that one of them is up.
    let is_level = heading(&host, 1) == "left" || heading(&host, 1) == "right";
    for dir in if is_level { ["up", "right"] } else { ["right", "up"] } {
        bot.expect("/move").await.answer(StatusCode::OK, json!({"move": dir, "shout": "Hi"}));
        tick(&mut host).await;
    }
    let request = bot.expect("/move").await;
    let head = json!({"x": body[0]["x"].as_u64().unwrap() + 1, "y": body[0]["y"].as_u64().unwrap() + 1});
    assert_has(&request.body, json!({"game": start["game"], "turn": 2, "you": {"head": head, "shout": "Hi"}}));

    let straight_on = heading(&host, 1);
    let turn = if is_level { "up" } else { "right" };
    request.answer(StatusCode::INTERNAL_SERVER_ERROR, json!({"move": turn}));
    tick(&mut host).await;
    for bad in [json!({"move": "north"}), json!([turn])] {
        bot.expect("/move").await.answer(StatusCode::OK, bad);
        tick(&mut host).await;
    }
    assert_eq!(heading(&host, 1), straight_on);

    let request = bot.expect("/move").await;
    assert_eq!(request.body["board"]["hazards"].as_array().unwrap().len(), 40 * 30 - 38 * 28);
    host.ask(json!({"type": "end"}), "over").await;
    request.answer(StatusCode::OK, json!({"move": turn}));
    assert_has(&bot.told("/end").await, json!({"game": start["game"], "turn": 5, "you": {"health": 100}}));

    // In the next round it does not answer.
    host.send(json!({"type": "again", "options": {"lockstep": true, "move_ms": 1000, "seed": "s"}})).await;
    host.say("start").await;
    host.status("running").await;
    assert_ne!(bot.told("/start").await["game"]["id"], start["game"]["id"]);
    let _unanswered = bot.expect("/move").await;
    eventually("the bridge gives up", async || {
        bridge.output().contains("/move: no answer within 1000 ms").then_some(())
    })
    .await;
    host.say("close").await;
    let printed = bridge.exit(0).await;
    for complaint in ["Turn 2: /move: HTTP Error 500", r#"Turn 3: /move: "north" is not a move"#, "not a JSON object"] {
        assert!(printed.contains(complaint), "{printed}");
    }
}

#[tokio::test]
async fn a_battlesnake_that_has_died_is_told_of_the_end() {
    let server = Server::start().await;
    let mut bot = Battlesnake::serve(json!({"apiversion": "1"})).await;
    let mut host = server.hello(json!({"bot": true})).await;
    let options = json!({"lockstep": true, "move_ms": 60_000, "seed": "s"});
    host.ask(
        json!({"type": "create", "game": "snake", "mode": "battle", "options": options, "play": false}),
        "snapshot",
    )
    .await;
    host.send(json!({"type": "add_opponent", "level": "strong"})).await;
    let args = [&bot.url, &host.session, "--server", &server.0.to_string()];
    let _bridge = Program::start(&mut python("examples/battlesnake.py", &args));
    host.until(|message| message["players"][1]["name"] == "Battlesnake").await;
    host.send(json!({"type": "series", "rounds": 2})).await;
    for _ in 0..2 {
        bot.told("/start").await;
        let end = loop {
            let request = tokio::time::timeout(PATIENCE, bot.requests.recv()).await.unwrap().unwrap();
            if request.path == "/end" {
                break request.body;
            }
            request.answer(StatusCode::OK, json!({"move": "up"}));
        };
        assert_has(&end, json!({"you": {"health": 0, "head": "…"}, "board": {"snakes": [{"health": 100}]}}));
    }
}

#[tokio::test]
async fn another_version_of_the_api_is_refused() {
    let bot = Battlesnake::serve(json!({"apiversion": "0"})).await;
    let server = Server::start().await;
    let mut bridge = python("examples/battlesnake.py", &[&bot.url, "BBBBBB", "--server", &server.0.to_string()]);
    refuses(&mut bridge, r#"its apiversion is "0", and must be "1""#).await;
}
