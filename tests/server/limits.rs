//! One bad client harms nobody, and a school is not mistaken for one.

use crate::support::*;
use futures_util::future::join_all;
use gridcade::config::{AddressLimits, Config, Limits, OWN_UNREAD_BYTES, Rate};
use std::time::Duration;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};
use tokio_tungstenite::tungstenite::Error;

/// It takes hours to refill, so a slow test gains nothing.
fn only(burst: u32) -> Rate {
    Rate { per_second: 0.0001, burst }
}

async fn limited(change: impl FnOnce(&mut Limits)) -> Server {
    let mut config = Config::default();
    change(&mut config.limits);
    Server::with(config).await
}

fn per_address(limits: &mut Limits) -> &mut AddressLimits {
    limits.per_address.as_mut().unwrap()
}

/// A server that takes each request's address from `X-Forwarded-For`.
async fn behind_a_proxy(change: impl FnOnce(&mut AddressLimits)) -> Server {
    let mut config = Config { trusted_proxies: vec!["127.0.0.1/32".parse().unwrap()], ..Config::default() };
    change(per_address(&mut config.limits));
    Server::with(config).await
}

const SCHOOL: (&str, &str) = ("x-forwarded-for", "192.0.2.1");
const ELSEWHERE: (&str, &str) = ("x-forwarded-for", "192.0.2.2");

/// The status and message with which a socket is refused, or 101.
async fn handshake(server: &Server, headers: &[(&str, &str)]) -> (u16, String) {
    match Client::connect(server.0, headers).await {
        Ok(_) => (101, String::new()),
        Err(Error::Http(reply)) => (reply.status().as_u16(), String::from_utf8(reply.into_body().unwrap()).unwrap()),
        Err(error) => panic!("{error}"),
    }
}

#[tokio::test]
async fn two_hundred_players_behind_one_address_all_get_in_and_play() {
    let server = Server::start().await;
    join_all((0..200).map(async |index| server.player(&format!("Pupil {index}")).await.earn(8).await)).await;
    assert_eq!(server.get("/scores").await["boards"][0]["total"], 200);
}

#[tokio::test]
async fn a_fast_bot_is_slowed_and_loses_no_move() {
    let server = limited(|limits| per_address(limits).top_speed = Rate { per_second: 500.0, burst: 20 }).await;
    let mut bot = server.hello(json!({"bot": true})).await;
    bot.begin("snake", "classic", json!({"lockstep": true, "wrap": true})).await;
    for _ in 0..200 {
        bot.send(json!({"type": "move", "dir": "right"})).await;
    }
    bot.until(|message| message["tick"] == 200).await;
    assert!(server.metric(r#"refusals_total{cause="slowed"}"#).await > 0.0);
}

#[tokio::test]
async fn a_full_server_turns_newcomers_away_and_keeps_its_games() {
    let server = limited(|limits| {
        limits.connections = 2;
        limits.sessions = 1;
    })
    .await;
    let (mut ada, mut bo) = (server.player("Ada").await, server.player("Bo").await);
    ada.begin("2048", "classic", json!({})).await;
    let refusal = bo.ask(json!({"type": "create", "game": "snake"}), "error").await;
    assert_has(&refusal, json!({"code": "server_full", "message": "the server is at its limit of 1 sessions"}));
    let (status, message) = handshake(&server, &[]).await;
    assert!(status == 503 && message.contains("limit of 2 connections"), "{message}");
    ada.slide_until(4).await;
    drop(bo);
    eventually("there is room again", async || (handshake(&server, &[]).await.0 == 101).then_some(())).await;
}

#[tokio::test]
async fn each_limit_for_an_address_names_itself() {
    let server = limited(|limits| {
        per_address(limits).connections = 1;
        per_address(limits).creations.address = only(1);
    })
    .await;
    let mut ada = server.hello(json!({})).await;
    ada.create("snake", "classic", json!({})).await;
    let refusal = ada.ask(json!({"type": "create", "game": "snake"}), "error").await;
    assert!(
        refusal["code"] == "rate_limited" && refusal["message"].as_str().unwrap().contains("new sessions"),
        "{refusal}"
    );
    let (status, message) = handshake(&server, &[]).await;
    assert!(status == 429 && message.contains("connections from this address"), "{message}");
}

#[tokio::test]
async fn a_guesser_learns_nothing_more_but_does_not_lock_out_the_school() {
    let server = behind_a_proxy(|limits| limits.wrong_codes = only(2)).await;
    let from = async |address| {
        let mut client = Client::connect(server.0, &[("x-forwarded-for", address)]).await.unwrap();
        client.hello(json!({})).await;
        client
    };
    let (mut teacher, mut pupil, mut stranger) =
        (from("192.0.2.1").await, from("192.0.2.1").await, from("192.0.2.2").await);
    for host in [&mut teacher, &mut stranger] {
        host.ask(json!({"type": "create", "game": "2048", "mode": "race", "private": true}), "snapshot").await;
    }
    for (session, code) in [
        ("BBBBBB", "no_such_session"),
        ("CCCCCC", "no_such_session"),
        ("DDDDDD", "rate_limited"),
        (&stranger.session, "rate_limited"),
    ] {
        assert_eq!(pupil.ask(json!({"type": "watch", "session": session}), "error").await["code"], code);
    }
    pupil.join(&teacher.session).await;
}

#[tokio::test]
async fn forwarded_addresses_count_only_from_a_trusted_proxy() {
    let hops = ["192.0.2.1", "198.51.100.7, 192.0.2.1", "192.0.2.2", "2001:db8::1", "2001:db8:0:1::2", "2001:db8:1::1"];
    for (proxies, expected) in [
        (vec![], [200, 429, 429, 429, 429, 429]),
        (vec!["127.0.0.0/8".parse().unwrap()], [200, 429, 200, 200, 429, 200]),
    ] {
        let mut config = Config { trusted_proxies: proxies, ..Config::default() };
        per_address(&mut config.limits).requests.address = only(1);
        let server = Server::with(config).await;
        for (hop, status) in hops.into_iter().zip(expected) {
            assert_eq!(server.request("GET", "/games", &[("x-forwarded-for", hop)]).await.status, status, "{hop}");
        }
    }
}

#[tokio::test]
async fn a_socket_must_come_from_our_own_page_or_an_allowed_one() {
    let server =
        Server::with(Config { allow_origins: vec!["https://friend.example".into()], ..Config::default() }).await;
    let own = format!("http://{}", server.0);
    for (origin, status) in [
        (&*own, 101),
        ("https://friend.example", 101),
        ("http://127.0.0.1:1", 403),
        ("https://evil.example", 403),
        ("null", 403),
    ] {
        let (answer, message) = handshake(&server, &[("origin", origin), ("x-forwarded-host", "evil.example")]).await;
        assert!(answer == status && (status == 101 || message.contains("--allow-origin")), "{origin}: {message}");
        let cors = server
            .request("GET", "/scores", &[("origin", origin)])
            .await
            .headers
            .contains_key("access-control-allow-origin");
        assert_eq!(cors, origin.contains("friend"));
    }
}

#[tokio::test]
async fn headers_and_hello_must_come_in_time() {
    let server = limited(|limits| limits.handshake = Duration::from_secs(1)).await;
    let mut mute = Client::connect(server.0, &[]).await.unwrap();
    let mut slow = TcpStream::connect(server.0).await.unwrap();
    slow.write_all(b"GET / HTTP/1.1\r\n").await.unwrap();
    assert_eq!(mute.close_code().await, 1008);
    tokio::time::timeout(PATIENCE, slow.read_to_end(&mut Vec::new())).await.expect("the connection is closed").ok();
}

#[tokio::test]
async fn the_heartbeat_frees_a_vanished_client_and_keeps_a_quiet_one() {
    let server = limited(|limits| {
        limits.handshake = Duration::from_secs(2);
        limits.heartbeat = Duration::from_secs(2);
    })
    .await;
    let (mut vanished, mut quiet) = (server.player("Ada").await, server.player("Bo").await);
    vanished.create("2048", "race", json!({})).await;
    quiet.join(&vanished.session).await;
    quiet.until(|message| message["players"][0]["connected"] == false).await;
    assert_has(&quiet.sync().await["players"][1], json!({"connected": true}));
}

#[tokio::test]
async fn a_spectator_who_stops_reading_is_dropped_and_play_goes_on() {
    let server = limited(|limits| limits.per_address = None).await;
    let (mut ada, mut stalled) = (server.player("Ada").await, server.hello(json!({})).await);
    ada.begin("snake", "classic", json!({"lockstep": true, "wrap": true, "height": 128, "seed": "s"})).await;
    stalled.watch(&ada.session).await;
    for _ in 0..1500 {
        for _ in 0..100 {
            ada.send(json!({"type": "move", "dir": "right"})).await;
        }
        let last = ada.mirror.state()["tick"].as_u64().unwrap() + 100;
        ada.until(|message| message["tick"] == last).await;
        if server.metric(r#"refusals_total{cause="unresponsive"}"#).await > 0.0 {
            assert_eq!(ada.sync().await["status"], "running");
            return;
        }
    }
    panic!("the stalled reader was kept through 150,000 diffs");
}

#[tokio::test]
async fn a_tournament_waits_for_a_host_who_reads_slowly_and_hears_their_pause() {
    let server = limited(|limits| limits.per_address = None).await;
    let mut host = server.player("Ada").await;
    let options = json!({"lockstep": true, "width": 9, "height": 9, "seconds": 1});
    let create = json!({"type": "create", "game": "snake", "mode": "battle", "play": false, "options": options});
    host.ask(create, "snapshot").await;
    for _ in 0..8 {
        host.say("add_opponent").await;
    }
    host.send(json!({"type": "series", "rounds": 10_000})).await;
    eventually("the tournament is slowed", async || {
        assert_eq!(server.metric(r#"refusals_total{cause="unresponsive"}"#).await, 0.0, "the host was dropped");
        (server.metric(r#"refusals_total{cause="slowed"}"#).await > 0.0).then_some(())
    })
    .await;
    host.say("pause").await;
    host.until(|message| message["party"]["series"]["status"] == "paused").await;
}

/// Asks from the school, and reads only as far as the status.
async fn stall_on(server: &Server, path: &str) -> (TcpStream, String) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.set_recv_buffer_size(2048).unwrap();
    let mut stream = socket.connect(server.0).await.unwrap();
    let (header, address) = SCHOOL;
    stream
        .write_all(format!("GET {path} HTTP/1.1\r\nHost: x\r\n{header}: {address}\r\n\r\n").as_bytes())
        .await
        .unwrap();
    let mut start = [0; "HTTP/1.1 200".len()];
    stream.read_exact(&mut start).await.unwrap();
    (stream, String::from_utf8_lossy(&start["HTTP/1.1 ".len()..]).into())
}

#[tokio::test]
async fn unread_answers_share_a_bound_that_spares_those_who_read() {
    const ALL: &str = "/sessions?limit=1000";
    const BOUND: usize = 2_000_000;
    // Enough that the kernel cannot take the whole list.
    const ARENAS: usize = 36;
    let server = behind_a_proxy(|limits| {
        limits.unread_bytes = BOUND;
        limits.top_speed.burst = u32::MAX;
        limits.requests.address.burst = u32::MAX;
    })
    .await;
    let mut hosts = Vec::new();
    for _ in 0..ARENAS {
        let mut host = server.player("Ada").await;
        host.create("snake", "arena", json!({})).await;
        for _ in 0..63 {
            host.say("add_opponent").await;
        }
        host.until(|message| message["players"].get(63).is_some()).await;
        hosts.push(host);
    }
    let answer_bytes = eventually("every arena is listed in full", async || {
        let reply = server.request("GET", ALL, &[]).await;
        (reply.text.matches("\"opponent\"").count() == ARENAS * 63).then_some(reply.text.len())
    })
    .await;

    let mut stalled = Vec::new();
    while let (stream, status) = stall_on(&server, ALL).await
        && status == "200"
    {
        stalled.push(stream);
        assert!((stalled.len() - 1) * (answer_bytes - OWN_UNREAD_BYTES) <= BOUND);
    }
    let refusal = server.request("GET", ALL, &[SCHOOL]).await;
    assert!(refusal.status == 429 && refusal.text.contains("unread output"), "{}", refusal.text);
    let shorter = server.request("GET", "/sessions?limit=5", &[SCHOOL]).await;
    assert!(shorter.status == 200 && shorter.text.len() > OWN_UNREAD_BYTES);
    assert_eq!(server.request("GET", ALL, &[ELSEWHERE]).await.status, 200);
    drop(stalled);
    eventually("there is room again", async || {
        (server.request("GET", ALL, &[SCHOOL]).await.status == 200).then_some(())
    })
    .await;
}

#[tokio::test]
async fn an_address_that_is_out_of_requests_still_gets_health_and_sockets() {
    let server = limited(|limits| per_address(limits).requests.address = only(1)).await;
    server.get("/games").await;
    let refusal = server.request("GET", "/games", &[]).await;
    assert!(refusal.status == 429 && refusal.text.contains("too many requests"), "{}", refusal.text);
    server.get("/healthz").await;
    server.player("Ada").await.earn(4).await;
}

#[tokio::test]
async fn a_full_server_still_answers_for_its_health() {
    let server = limited(|limits| limits.connections = 1).await;
    let _ada = server.player("Ada").await;
    assert_eq!(server.request("GET", "/games", &[]).await.status, 503);
    server.get("/healthz").await;
}

#[tokio::test]
async fn a_reader_of_diffs_far_past_its_share_of_output_is_closed() {
    let server = behind_a_proxy(|limits| limits.output.address = only(20_000)).await;
    let mut ada = Client::connect(server.0, &[ELSEWHERE]).await.unwrap();
    ada.hello(json!({})).await;
    ada.begin("2048", "classic", json!({})).await;
    let mut greedy = Client::connect(server.0, &[SCHOOL]).await.unwrap();
    greedy.hello(json!({})).await;
    greedy.watch(&ada.session).await;
    while server.request("GET", "/openapi.json", &[SCHOOL]).await.status == 200 {}
    ada.slide_until(16).await;
    assert_eq!(greedy.close_code().await, 1008);
}
