//! What only Valkey has: settings, passwords, TLS and fencing; and moving to it and back.

use crate::Place;
use crate::support::{programs::*, *};
use gridcade::ids::{Code, Id};
use gridcade::scores::News;
use gridcade::store::{Claim, Document, Lane, Record, SessionWrite, Summary, Write};
use rustix::process::Signal;
use std::assert_matches;

#[tokio::test]
async fn a_valkey_that_would_evict_or_not_persist_is_refused_by_the_settings_name() {
    for setting in ["appendonly no", "appendfsync no", "maxmemory-policy allkeys-lru", "maxmemory-policy volatile-ttl"]
    {
        let mut valkey = Place::stopped();
        valkey.start(&format!("--{setting}")).await;
        refuses(&mut valkey.command(), setting.split(' ').next().unwrap()).await;
    }
}

#[tokio::test]
async fn a_store_from_a_newer_version_is_refused() {
    let valkey = Place::new().await;
    valkey.execute(redis::Cmd::set("gridcade:format", 1000));
    refuses(&mut valkey.command(), "from a newer gridcade").await;
}

#[tokio::test]
async fn a_password_is_used_and_never_shown() {
    let mut valkey = Place::stopped();
    valkey.start("--requirepass open/sesame").await;
    let url = |password| format!("redis://:{password}@{}", valkey.address);
    refuses(&mut valkey.command(), "NOAUTH").await;
    assert!(!refuses(valkey.command().args(["--store", &url("sesame")]), "WRONGPASS").await.contains("sesame"));
    let node = Process::spawn(valkey.command().args(["--store", &url("open%2Fsesame"), "--log", "debug"]));
    assert_eq!(node.player("Ada").await.earn(4).await["stored"], true);
    assert!(!(node.log() + &node.banner).contains("sesame"));
}

#[tokio::test]
async fn tls_needs_a_certificate_that_is_trusted() {
    let mut valkey = Place::stopped();
    let stranger = tempfile::tempdir().unwrap();
    for folder in [&valkey.folder, &stranger] {
        certify(folder.path(), &format!("IP:{}", valkey.address.ip())).await;
    }
    let files = "--tls-cert-file cert.pem --tls-key-file key.pem --tls-auth-clients no";
    valkey.start(&format!("--port 0 --tls-port {} {files}", valkey.address.port())).await;
    let mut command = valkey.command();
    command.args(["--store", &format!("rediss://{}", valkey.address)]);
    refuses(command.env("SSL_CERT_FILE", stranger.path().join("cert.pem")), "certificate").await;
    let node = Process::spawn(command.env("SSL_CERT_FILE", valkey.folder.path().join("cert.pem")));
    assert_eq!(node.player("Ada").await.earn(4).await["stored"], true);
}

#[tokio::test]
async fn a_slow_commit_is_waited_for_when_reads_give_up() {
    let valkey = Place::new().await;
    let store = valkey.open().await;
    let server = valkey.server.as_ref().unwrap();
    let news = News::PlayerRemoved(Id::random());
    server.signal(Signal::STOP);
    let (committed, ()) = tokio::join!(store.commit(vec![Write::News(news.clone())].into()), async {
        eventually("a read gives up", async || store.news(0).await.err()).await;
        server.signal(Signal::CONT);
    });
    assert_eq!(committed.unwrap(), []);
    assert_eq!(store.news(0).await.unwrap(), [Some(news)]);
}

#[tokio::test]
async fn every_write_under_an_overtaken_lease_is_refused() {
    let valkey = Place::new().await;
    let old = valkey.open().await;
    let new = valkey.open().await;
    old.heartbeat("old:1", Some(Vec::new())).await.unwrap();
    let lease = old.reserve(Code::random()).await.unwrap().unwrap();
    let document = Document { party: "{}".into(), expires: 1, unfinished: None };
    let record = |log: &[u8]| Record { document: document.clone(), log: log.into() };
    let save =
        |log, release| Write::Session(SessionWrite { lease, release, ..SessionWrite::whole(lease.code, record(log)) });
    old.commit(vec![save(b"kept", true)].into()).await.unwrap();
    new.heartbeat("new:1", Some(Vec::new())).await.unwrap();
    assert_matches!(new.claim(lease.code).await.unwrap(), Claim::Ours(..));
    assert_eq!(old.claim(lease.code).await.unwrap(), Claim::Elsewhere("new:1".into()));

    let id = Id::random();
    let summary = Summary { id, ..Default::default() };
    let writes = vec![
        save(b"stale", false),
        Write::Session(SessionWrite { lease, document: None, offset: 4, bytes: b"stale"[..].into(), release: false }),
        Write::Round { lease: Some(lease), summary: summary.into(), log: b"stale".into(), news: Vec::new() },
        Write::Delete(lease),
    ];
    assert_eq!(old.commit(writes.into()).await.unwrap(), [lease]);
    assert_eq!(new.replay(id).await.unwrap(), None);
    assert_matches!(new.claim(lease.code).await.unwrap(), Claim::Ours(_, found) if found == record(b"kept"));
}

#[tokio::test]
async fn copy_moves_scores_replays_and_games_to_valkey_and_back() {
    let valkey = Place::new().await;
    let [first, last] = ["first.db", "last.db"].map(|name| valkey.folder.path().join(name).display().to_string());
    let mut server = Process::start(&["--store", &first]);
    let mut ada = server.player("Ada").await;
    let replay = format!("/replays/{}", ada.earn(20).await["replay"].as_str().unwrap());
    ada.begin("2048", "classic", json!({})).await;
    let paths = ["/scores", &replay, &format!("/players/{}", ada.id)];
    let read = async |server: &Process| futures_util::future::join_all(paths.map(|path| server.get(path))).await;
    let before = read(&server).await;

    let file_busy = "another gridcade has it open";
    let valkey_busy = "a server is using the source";
    for (from, to, score, busy) in [(&first, &valkey.url(), 20, file_busy), (&valkey.url(), &last, 60, valkey_busy)] {
        ada.slide_until(score).await;
        refuses(Process::command().args(["copy", from, to]), busy).await;
        assert!(server.exit(Signal::TERM).await.success());
        assert!(succeeds(Process::command().args(["copy", from, to])).await.starts_with("Copied"));
        refuses(Process::command().args(["copy", from, to]), "already holds data").await;
        server = Process::start(&["--store", to]);
        assert_eq!(read(&server).await, before);
        let back = server.rejoin(&ada).await;
        assert_eq!(back.mirror.state(), ada.mirror.state());
        ada = back;
    }
}

#[tokio::test]
async fn a_full_valkey_fails_the_health_check_and_can_be_copied_out() {
    let valkey = Place::new().await;
    let [mut node] = valkey.nodes();
    node.player("Ada").await.earn(4).await;
    let limit = |bytes: u32| valkey.execute(redis::cmd("CONFIG").arg(("SET", "maxmemory", bytes)).take());
    let mut bob = node.player("Bob").await;
    bob.begin("2048", "classic", json!({})).await;
    node.settle().await;
    // With nothing left to commit, only the heartbeat can tell.
    eventually("all is stored", async || (node.metric("store_backlog").await == 0.0).then_some(())).await;
    limit(1);
    node.await_health(503).await;
    assert!(node.log().contains("maxmemory"), "{}", node.log());
    limit(0);
    node.await_health(200).await;
    assert!(node.exit(Signal::TERM).await.success());

    limit(1);
    let file = valkey.folder.path().join("copy.db").display().to_string();
    succeeds(Process::command().args(["copy", &valkey.url(), &file])).await;
    let server = Process::start(&["--store", &file]);
    assert_has(&server.await_scores(1).await, json!([{"player": {"name": "Ada"}}]));
    assert_eq!(server.rejoin(&bob).await.mirror.state(), bob.mirror.state());
}

#[tokio::test]
async fn hello_is_answered_while_valkey_is_frozen_and_the_name_follows() {
    let valkey = Place::new().await;
    let [first, second] = valkey.nodes();
    let ada = first.player("Ada").await;
    first.settle().await;
    let server = valkey.server.as_ref().unwrap();
    server.signal(Signal::STOP);
    let mut back = second.again(&ada).await;
    assert_ne!(back.received[0]["player"]["name"], "Ada");
    server.signal(Signal::CONT);
    second.await_health(200).await;
    back.create("2048", "classic", json!({})).await;
    eventually("the name is read", async || (back.sync().await["players"][0]["name"] == "Ada").then_some(())).await;
}

#[tokio::test]
async fn news_that_a_node_does_not_know_costs_only_itself() {
    let valkey = Place::new().await;
    let [first] = valkey.nodes();
    valkey.execute(redis::Cmd::rpush("gridcade:news", b"\x63from a later version"));
    assert_eq!(first.player("Ada").await.earn(4).await["stored"], true);
    let [second] = valkey.nodes();
    for node in [first, second] {
        node.await_scores(1).await;
        node.await_health(200).await;
    }
}

#[tokio::test]
async fn the_first_request_on_each_lane_after_valkey_restarts_is_answered() {
    let mut valkey = Place::new().await;
    let store = valkey.open().await;
    valkey.start("").await;
    eventually("Valkey has loaded", async || {
        redis::cmd("DBSIZE").exec(&mut redis::Client::open(valkey.url()).unwrap()).ok()
    })
    .await;
    for lane in [Lane::Commits, Lane::Entry, Lane::Browsing] {
        assert_eq!(store.names(lane, &[Id::random()]).await.unwrap(), [None]);
    }
}
