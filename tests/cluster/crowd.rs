//! Audiences and crowds that are spread over several nodes.

use crate::Place;
use crate::support::programs::free_address;
use crate::support::*;
use futures_util::future::join_all;
use rustix::process::Signal;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

/// Passes one link on, and counts the bytes that the owner sends over it.
async fn meter(from: SocketAddr, owner: SocketAddr) -> Arc<AtomicUsize> {
    let listener = TcpListener::bind(from).await.unwrap();
    let count = Arc::new(AtomicUsize::new(0));
    let counted = count.clone();
    tokio::spawn(async move {
        let (mut from_forwarder, mut to_forwarder) = listener.accept().await.unwrap().0.into_split();
        let (mut from_owner, mut to_owner) = TcpStream::connect(owner).await.unwrap().into_split();
        tokio::spawn(async move { tokio::io::copy(&mut from_forwarder, &mut to_owner).await });
        let mut bytes = [0; 4096];
        while let Ok(length @ 1..) = from_owner.read(&mut bytes).await {
            counted.fetch_add(length, Relaxed);
            _ = to_forwarder.write_all(&bytes[..length]).await;
        }
    });
    count
}

#[tokio::test]
async fn an_audience_larger_than_the_owner_holds_is_sent_one_copy() {
    // More than one slice.
    const SPECTATORS: usize = 150;
    let valkey = Place::new().await;
    let advertised = free_address();
    let flags = ["--no-limits", "--max-connections", "20", "--advertise", &advertised.to_string()];
    let owner = Process::spawn(valkey.command().args(flags));
    let forwarder = Process::spawn(valkey.command().arg("--no-limits"));
    let crossed = meter(advertised, owner.0).await;
    let mut host = owner.player("Ada").await;
    host.create("2048", "race", json!({})).await;
    let mut spectators = join_all((0..SPECTATORS).map(|_| forwarder.hello(json!({})))).await;
    join_all(spectators.iter_mut().map(|spectator| spectator.watch(&host.session))).await;

    // Each `again` sends everyone a snapshot. The first follows their own, and so crosses for each of them.
    let mut send_snapshots = async |count: usize| {
        let mut last = Value::Null;
        for _ in 0..count {
            last = host.ask(json!({"type": "again"}), "snapshot").await;
        }
        for spectator in &mut spectators {
            spectator.until(|message| message["seq"] == last["seq"]).await;
        }
        count * last.to_string().len()
    };
    send_snapshots(1).await;
    let before = crossed.load(Relaxed);
    let one_copy = send_snapshots(20).await;
    let sent = crossed.load(Relaxed) - before;
    assert!(sent < 2 * one_copy, "{sent} bytes crossed, and one copy is {one_copy}");
}

/// Its mirror checks every number on the way.
async fn come_and_go(node: &Process, session: &str) -> Client {
    let mut spectator = node.hello(json!({})).await;
    for _ in 0..5 {
        spectator.watch(session).await;
        for _ in 0..3 {
            spectator.expect("diff").await;
            spectator.expect("diff").await;
            spectator.say("sync").await;
            let mut seq = spectator.mirror.snapshot["seq"].clone();
            while spectator.next().await["type"] != "snapshot" {
                seq = spectator.mirror.snapshot["seq"].clone();
            }
            assert_eq!(spectator.mirror.snapshot["seq"], seq, "a snapshot follows all that it includes");
        }
        spectator.expect("diff").await;
        spectator.ask(json!({"type": "leave"}), "left").await;
        spectator.say("sync").await;
        assert_eq!(spectator.next().await["code"], "not_in_session", "nothing follows left");
    }
    spectator
}

#[tokio::test]
async fn spectators_enter_sync_and_leave_in_mid_play_with_no_gap_or_repeat() {
    let valkey = Place::new().await;
    let [owner, b, c] = std::array::from_fn(|_| Process::spawn(valkey.command().arg("--no-limits")));
    let mut ada = owner.player("Ada").await;
    ada.begin("snake", "classic", json!({"lockstep": true, "wrap": true, "height": 128, "seed": "s"})).await;
    let session = ada.session.clone();
    let play = async {
        for _ in 0..100_000 {
            ada.ask(json!({"type": "move", "dir": "right"}), "diff").await;
        }
    };
    tokio::select! {
        () = play => panic!("the spectators never finished"),
        _ = join_all([&owner, &b, &b, &b, &c, &c].map(|node| come_and_go(node, &session))) => {}
    }
}

fn teams(voters: &[Client]) -> Vec<u64> {
    voters.iter().map(|voter| voter.mirror.snapshot["team"].as_u64().unwrap()).collect()
}

/// The first team votes up and the second down, beat after beat, until all have seen one beat count them all.
async fn all_vote(voters: &mut [Client]) {
    let teams = teams(voters);
    let size = |team| teams.iter().filter(|&&theirs| theirs == team).count();
    let is_whole = |beat: &Value| beat["tallies"][0]["up"] == size(0) && beat["tallies"][1]["down"] == size(1);
    eventually("a beat counts every vote", async || {
        for (voter, &team) in voters.iter_mut().zip(&teams) {
            voter.send(json!({"type": "move", "dir": (["up", "down"][team as usize])})).await;
        }
        // The snapshot's answer comes after the vote has been taken, and after every earlier beat.
        join_all(voters.iter_mut().map(|voter| voter.sync())).await;
        let beats = join_all(voters.iter_mut().map(|voter| voter.expect("beat"))).await;
        beats.iter().all(is_whole).then_some(())
    })
    .await;
}

async fn come_back(node: &Process, voters: &mut [Client]) {
    for voter in voters {
        *voter = node.rejoin(voter).await;
    }
}

#[tokio::test]
async fn voters_keep_their_teams_when_a_forwarder_and_then_the_owner_is_killed() {
    let valkey = Place::new().await;
    let [mut owner, mut b, c, d] = valkey.nodes();
    let mut host = owner.player("Host").await;
    host.ask(json!({"type": "create", "game": "2048", "mode": "race", "play": false}), "snapshot").await;
    // With 64 seats, the last six wait in line. Then the switch to a crowd moves everyone into a team's gallery.
    let mut voters = Vec::new();
    for index in 0..70 {
        let mut voter = (if index < 35 { &b } else { &c }).hello(json!({})).await;
        voter.join(&host.session).await;
        voters.push(voter);
    }
    voters.remove(0).ask(json!({"type": "leave"}), "left").await;
    voters[68].until(|message| *message == json!({"type": "line", "place": 5})).await;
    host.send(json!({"type": "again", "mode": "crowd", "options": {"beat_ms": 500, "size": 8}})).await;
    host.say("start").await;
    join_all(voters.iter_mut().map(|voter| voter.status("running"))).await;
    let dealt = teams(&voters);
    all_vote(&mut voters).await;

    b.exit(Signal::KILL).await;
    all_vote(&mut voters[34..]).await;
    come_back(&d, &mut voters[..34]).await;
    assert_eq!(teams(&voters), dealt);
    all_vote(&mut voters).await;

    owner.settle().await;
    owner.exit(Signal::KILL).await;
    for voter in &mut voters {
        assert_eq!(voter.close_code().await, 1012);
    }
    // In another order, so that dealing afresh would give other teams.
    come_back(&c, &mut voters[35..]).await;
    come_back(&d, &mut voters[..35]).await;
    assert_eq!(teams(&voters), dealt);
    all_vote(&mut voters).await;
}
