//! The link between two nodes, which many connections share.

use crate::Place;
use crate::support::programs::free_address;
use crate::support::*;
use futures_util::StreamExt;
use futures_util::future::join_all;
use gridcade::config::{Config, Rate};
use gridcade::ids::Code;
use rustix::process::Signal;
use std::net::SocketAddr;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{JoinHandle, JoinSet};
use tokio_tungstenite::MaybeTlsStream;

fn node(valkey: &Place, flags: &[&str]) -> Process {
    Process::spawn(valkey.command().args(flags))
}

/// A player of 2048 whose session is on `owner`, and whose connection is to `forwarder`.
async fn forwarded_player(owner: &Process, forwarder: &Process, options: Value) -> Client {
    let mut direct = owner.hello(json!({})).await;
    direct.begin("2048", "classic", options).await;
    forwarder.rejoin(&direct).await
}

async fn await_metric(node: &Process, series: &str, value: f64) {
    eventually(series, async || (node.metric(series).await == value).then_some(())).await;
}

#[tokio::test]
async fn many_connections_share_one_link_and_each_gets_its_own_output() {
    const SESSIONS: usize = 40;
    const SPECTATORS: usize = 4;
    let valkey = Place::new().await;
    let [owner, forwarder] = valkey.nodes();
    let session = async || {
        let mut player = forwarded_player(&owner, &forwarder, json!({})).await;
        let mut spectators = Vec::new();
        for _ in 0..SPECTATORS {
            let mut spectator = forwarder.hello(json!({})).await;
            spectator.watch(&player.session).await;
            spectators.push(spectator);
        }
        let last = player.slide_until(100).await;
        for spectator in &mut spectators {
            spectator.until(|message| *message == last).await;
            assert_eq!(spectator.mirror.state(), player.mirror.state());
        }
        (player, spectators)
    };
    let mut sessions = join_all((0..SESSIONS).map(|_| session())).await;
    assert_eq!([owner.metric("links").await, forwarder.metric("links").await], [1.0, 1.0]);
    await_metric(&owner, "sockets", 0.0).await;
    // The link, and this request.
    await_metric(&owner, "connections", 2.0).await;

    // Asking for the standings adds no spectator, and one who drops is missed.
    let (player, spectators) = &mut sessions[0];
    spectators.pop();
    forwarder.get(&format!("/sessions/{}/standings", player.session)).await;
    player.until(|message| message["type"] == "audience" && message["spectators"] == SPECTATORS - 1).await;
}

/// The answers to a burst that is many windows long, with errors from the session and from the connection's own node.
async fn answers_to_a_burst(client: &mut Client) -> Vec<String> {
    const ROUNDS: usize = 60;
    let burst = [
        json!({"type": "move", "dir": "up"}),
        json!({"type": "move", "dir": "sideways"}),
        json!({"type": "sync"}),
        json!({"type": "hello"}),
        json!({"type": "join", "session": "ZZZZZZ"}),
        json!({"type": "move", "dir": "right"}),
        json!({"type": "start"}),
    ];
    for message in burst.iter().cycle().take(ROUNDS * burst.len()) {
        client.send(message.clone()).await;
    }
    client.say("leave").await;
    client.say("sync").await;
    let mut answers = Vec::new();
    while answers.last().is_none_or(|last| last != "not_in_session") {
        let answer = client.next().await;
        let word = answer["code"].as_str().or(answer["type"].as_str()).unwrap();
        if word != "players" {
            answers.push(word.to_owned());
        }
    }
    answers
}

#[tokio::test]
async fn a_long_burst_is_answered_as_it_is_on_the_owner() {
    let valkey = Place::new().await;
    let [owner, forwarder] = [node(&valkey, &["--no-limits"]), node(&valkey, &["--no-limits"])];
    let cornered = json!({"board": [[0, 0, 2], [0, 0, 0], [0, 0, 0]]});
    let direct = answers_to_a_burst(&mut forwarded_player(&owner, &owner, cornered.clone()).await).await;
    let forwarded = answers_to_a_burst(&mut forwarded_player(&owner, &forwarder, cornered).await).await;
    let round = ["blocked", "bad_request", "snapshot", "bad_request", "no_such_session", "blocked", "wrong_status"];
    assert_eq!(direct[..round.len()], round);
    assert_eq!(forwarded, direct);
}

/// Someone at this address, as a proxy on loopback would report it.
async fn player_at(node: &Server, address: &str) -> Client {
    let mut client = Client::connect(node.0, &[("x-forwarded-for", address)]).await.unwrap();
    client.hello(json!({})).await;
    client
}

#[tokio::test]
async fn the_owner_charges_a_forwarded_address_and_holds_back_only_its_channel() {
    const GREEDY: &str = "192.0.2.1";
    const HONEST: &str = "192.0.2.2";
    let valkey = Place::new().await;
    let mut config = Config { trusted_proxies: vec!["127.0.0.0/8".parse().unwrap()], ..Config::default() };
    let forwarder = Server::at(&valkey.url(), config.clone()).await;
    // Only on the owner, an address can store a few hundred moves, and then no more for as long as this test runs.
    let allowance = &mut config.limits.per_address.as_mut().unwrap().stored_in_a_day;
    allowance.address = Rate { burst: 1000, per_second: 0.001 };
    allowance.connection = allowance.address;
    let owner = Server::at(&valkey.url(), config).await;

    let mut players = Vec::new();
    for (hosts_address, address) in [("192.0.2.11", GREEDY), ("192.0.2.12", HONEST)] {
        let mut host = player_at(&owner, hosts_address).await;
        let mut player = player_at(&forwarder, address).await;
        host.create("2048", "race", json!({"size": 8})).await;
        player.join(&host.session).await;
        host.say("start").await;
        players.push((host, player));
    }
    let [(_, greedy), (_, honest)] = &mut players[..] else { unreachable!() };
    greedy.status("running").await;
    honest.status("running").await;

    for dir in ["left", "down", "right", "up"].into_iter().cycle().take(1200) {
        greedy.send(json!({"type": "move", "dir": dir})).await;
    }
    let slowed = r#"refusals_total{cause="slowed"}"#;
    eventually("the owner holds a move back", async || (owner.metric(slowed).await > 0.0).then_some(())).await;
    honest.slide_until(100).await;

    let create = json!({"type": "create", "game": "2048"});
    assert_eq!(player_at(&owner, GREEDY).await.ask(create.clone(), "error").await["code"], "rate_limited");
    player_at(&owner, HONEST).await.ask(create, "snapshot").await;
}

#[tokio::test]
async fn a_slow_reader_of_whole_states_skips_some_and_catches_up() {
    const TICKS: u64 = 12_000;
    let valkey = Place::new().await;
    let [owner, forwarder] = [node(&valkey, &["--no-limits"]), node(&valkey, &["--no-limits"])];
    let mut ada = owner.player("Ada").await;
    ada.begin("snake", "classic", json!({"lockstep": true, "wrap": true, "height": 128, "seed": "s"})).await;
    let mut slow = forwarder.hello(json!({"diffs": false})).await;
    slow.watch(&ada.session).await;
    let mut neighbour = forwarded_player(&owner, &forwarder, json!({})).await;
    for last in (100..=TICKS).step_by(100) {
        for _ in 0..100 {
            ada.send(json!({"type": "move", "dir": "right"})).await;
        }
        ada.until(|message| message["tick"] == last).await;
        // The link is not held up, and this keeps Ada from running far ahead of it.
        neighbour.sync().await;
    }
    // Read raw, because the test client insists on every number in turn.
    let mut states = 0;
    loop {
        let frame = tokio::time::timeout(PATIENCE, slow.socket.next()).await.unwrap().unwrap().unwrap();
        assert!(!frame.is_close(), "{frame:?}");
        let message: Value = serde_json::from_slice(&frame.into_data()).unwrap_or_default();
        states += 1;
        if message["state"]["tick"] == TICKS {
            break;
        }
    }
    assert!(states < TICKS, "none was skipped");
}

fn stop_reading(client: &Client) {
    let MaybeTlsStream::Plain(stream) = client.socket.get_ref() else { unreachable!() };
    socket2::SockRef::from(stream).set_recv_buffer_size(4096).unwrap();
}

#[tokio::test]
async fn a_stalled_reader_is_dropped_and_the_others_on_its_link_miss_nothing() {
    let valkey = Place::new().await;
    let [owner, forwarder] = [node(&valkey, &["--no-limits"]), node(&valkey, &["--no-limits"])];
    let mut neighbour = forwarded_player(&owner, &forwarder, json!({})).await;
    let mut host = owner.player("Ada").await;
    host.create("2048", "race", json!({})).await;
    let mut stalled = forwarder.hello(json!({})).await;
    let mut reader = forwarder.hello(json!({})).await;
    stalled.watch(&host.session).await;
    reader.watch(&host.session).await;
    stop_reading(&stalled);

    // Each `again` sends everyone a snapshot.
    for _ in 0..200 {
        for _ in 0..100 {
            host.ask(json!({"type": "again"}), "snapshot").await;
            reader.expect("snapshot").await;
        }
        neighbour.sync().await;
        if forwarder.metric(r#"refusals_total{cause="unresponsive"}"#).await > 0.0 {
            eventually("the owner hears of it", async || (host.sync().await["spectators"] == 1).then_some(())).await;
            assert_eq!(reader.sync().await["seq"], host.mirror.snapshot["seq"]);
            neighbour.slide_until(20).await;
            return;
        }
    }
    panic!("the stalled reader was kept through 20,000 snapshots");
}

#[tokio::test]
async fn more_output_than_a_batch_holds_arrives_whole_and_in_order() {
    const SPECTATORS: usize = 150;
    const SNAPSHOTS: usize = 30;
    let valkey = Place::new().await;
    let [owner, forwarder] = [node(&valkey, &["--no-limits"]), node(&valkey, &["--no-limits"])];
    let mut host = owner.player("Ada").await;
    host.create("2048", "race", json!({})).await;
    let mut spectators = join_all((0..SPECTATORS).map(|_| forwarder.hello(json!({})))).await;
    join_all(spectators.iter_mut().map(|spectator| spectator.watch(&host.session))).await;

    // Sent all at once, these share a write to each spectator.
    for _ in 0..SNAPSHOTS {
        host.say("again").await;
    }
    let mut numbers = Vec::new();
    for _ in 0..SNAPSHOTS {
        numbers.push(host.expect("snapshot").await["seq"].take());
    }
    for spectator in &mut spectators {
        for number in &numbers {
            assert_eq!(spectator.expect("snapshot").await["seq"], *number);
        }
    }
}

#[tokio::test]
async fn an_owner_that_stops_sends_its_forwarded_players_back_without_an_error() {
    let valkey = Place::new().await;
    let [mut owner, forwarder] = valkey.nodes();
    let mut ada = forwarded_player(&owner, &forwarder, json!({})).await;
    ada.slide_until(20).await;
    owner.signal(Signal::TERM);
    for dir in ["left", "down", "right", "up"] {
        ada.send(json!({"type": "move", "dir": dir})).await;
    }
    assert_eq!(ada.close_code().await, 1012);
    assert!(ada.received.iter().all(|message| message["type"] != "error"));
    assert_eq!(forwarder.rejoin(&ada).await.mirror.state(), ada.mirror.state());
    assert!(owner.exit(Signal::TERM).await.success());
    assert!(!(owner.log() + &forwarder.log()).contains("link"), "a clean stop is no cause for a warning");
}

#[tokio::test]
async fn the_players_of_a_frozen_forwarder_are_shown_as_dropped() {
    let valkey = Place::new().await;
    let [owner, forwarder] = valkey.nodes();
    let mut ada = owner.player("Ada").await;
    let mut bob = forwarder.player("Bob").await;
    ada.create("2048", "race", json!({})).await;
    bob.join(&ada.session).await;
    forwarder.signal(Signal::STOP);
    ada.until(|message| message["players"][1]["connected"] == false).await;
    forwarder.signal(Signal::CONT);
    assert_eq!(bob.close_code().await, 1012);
    assert_eq!(forwarder.rejoin(&bob).await.mirror.snapshot["seat"], 1);
}

/// Passes connections on until it is aborted, which cuts them.
async fn cable(from: SocketAddr, to: SocketAddr) -> JoinHandle<()> {
    let listener = TcpListener::bind(from).await.unwrap();
    tokio::spawn(async move {
        let mut connections = JoinSet::new();
        while let Ok((mut near, _)) = listener.accept().await {
            let mut far = TcpStream::connect(to).await.unwrap();
            connections.spawn(async move { tokio::io::copy_bidirectional(&mut near, &mut far).await });
        }
    })
}

#[tokio::test]
async fn a_link_that_is_cut_closes_its_connections_and_is_made_again() {
    let valkey = Place::new().await;
    let advertised = free_address();
    let owner = node(&valkey, &["--advertise", &advertised.to_string()]);
    let forwarder = node(&valkey, &[]);
    let first_cable = cable(advertised, owner.0).await;
    let mut ada = forwarded_player(&owner, &forwarder, json!({})).await;
    let mut bob = forwarder.player("Bob").await;
    bob.begin("2048", "classic", json!({})).await;
    ada.slide_until(20).await;

    first_cable.abort();
    assert_eq!(ada.close_code().await, 1012);
    // A session that cannot be reached is a refusal, so Bob keeps the one that he has.
    assert_eq!(bob.ask(json!({"type": "watch", "session": ada.session}), "error").await["code"], "unavailable");
    bob.slide_until(4).await;

    let _second_cable = cable(advertised, owner.0).await;
    assert_eq!(forwarder.rejoin(&ada).await.mirror.state(), ada.mirror.state());
}

#[tokio::test]
async fn a_link_needs_the_secret_and_the_same_version() {
    let valkey = Place::new().await;
    let [node] = valkey.nodes();
    let store = valkey.open().await;
    let guess = node.request("GET", "/link", &[("x-gridcade-node", "a guess"), ("x-gridcade-link", "1")]).await;
    assert_eq!(guess.status, 403);
    let headers = [("x-gridcade-node", store.node_secret().unwrap()), ("x-gridcade-link", "999")];
    let refusal = node.request("GET", "/link", &headers).await;
    assert!(refusal.text.contains("run the same gridcade on every node"), "{}", refusal.text);

    // The test now plays an owner of another version, which gives that same refusal.
    let listener = TcpListener::bind(free_address()).await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let mut ada = node.player("Ada").await;
    store.heartbeat(&address, Some(b"[]".to_vec())).await.unwrap();
    let session = store.reserve(Code::random()).await.unwrap().unwrap().code;
    ada.send(json!({"type": "join", "session": session})).await;
    let (mut stream, _) = listener.accept().await.unwrap();
    assert!(stream.read(&mut [0; 4096]).await.unwrap() > 0);
    let answer = format!("HTTP/1.1 400 Bad Request\r\ncontent-length: {}\r\n\r\n{}", refusal.text.len(), refusal.text);
    stream.write_all(answer.as_bytes()).await.unwrap();
    assert_eq!(ada.next().await["code"], "unavailable");
    assert!(node.log().contains("speaks link version"), "{}", node.log());
}

#[tokio::test]
async fn spans_name_links_and_connections_but_no_token_code_or_name() {
    let valkey = Place::new().await;
    let [mut owner, mut forwarder] = [node(&valkey, &["--log", "debug"]), node(&valkey, &["--log", "debug"])];
    let mut direct = owner.player("Zenobia").await;
    direct.ask(json!({"type": "create", "game": "2048", "private": true}), "snapshot").await;
    let mut ada = forwarder.rejoin(&direct).await;
    ada.ask(json!({"type": "rename", "name": "Xanthippe"}), "welcome").await;
    forwarder.exit(Signal::TERM).await;
    owner.exit(Signal::TERM).await;

    let log = owner.log() + &forwarder.log();
    for span in ["link{from=", "link{to=", &format!("connection{{id=0 player={}}}", ada.id)] {
        assert!(log.contains(span), "{span} is not in {log}");
    }
    let store = valkey.open().await;
    for secret in [&*ada.token, &ada.session, "Zenobia", "Xanthippe", store.node_secret().unwrap()] {
        assert!(!log.contains(secret), "{log}");
    }
}
