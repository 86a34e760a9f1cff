//! What no client can bring about: a game that panics, a day that ends, and backlogs that fill.

use super::audience::Audience;
use super::queue::WriteQueue;
use super::*;
use crate::accounts::Account;
use crate::config::{Limits, MAX_BACKLOG_BYTES};
use crate::engine::*;
use crate::ids::Id;
use crate::protocol::ClientMessage;
use crate::session::Roster;
use crate::store::Write;
use futures_util::StreamExt;
use std::sync::Arc;
use tokio::io::AsyncReadExt;
use tokio::net::{TcpListener, TcpStream};
use tokio_tungstenite::{WebSocketStream, tungstenite::protocol};

struct Faulty;

impl Game for Faulty {
    fn seat(&mut self, _: Seat, _: bool) {}
    fn vacate(&mut self, _: Seat) {}
    fn input(&mut self, _: Seat, dir: Dir, _: u8) -> Change {
        assert_ne!(dir, Dir::Up, "this game cannot go up");
        Change::Blocked
    }
    fn in_play(&self, _: Seat) -> bool {
        true
    }
    fn is_over(&self) -> bool {
        false
    }
    fn state(&self) -> String {
        to_json(&())
    }
    fn outcome(&self, _: Seat) -> Outcome {
        Outcome { score: 0, details: [0; 2], feat: None }
    }
    fn ranking(&self, _: Seat) -> Ranking {
        [Measure::Most("score", 0); 2]
    }
}

static FAULTY: GameKind = GameKind { open: |_| Ok(Box::new(Faulty)), ..crate::games::twenty48::GAME };

/// Opens a solo session and enters it. Returns its inbox, and both ends of the player's connection.
async fn enter(hub: &Arc<Hub>, setup: Setup) -> (Inbox, Arc<Outbox>, WebSocketStream<TcpStream>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let stream = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
    stream.writable().await.unwrap();
    let outbox = Transport::new(stream, Account::default()).outbox;
    let socket =
        WebSocketStream::from_raw_socket(listener.accept().await.unwrap().0, protocol::Role::Client, None).await;
    let player = Player { id: Id::random(), bot: false, opponent: None };
    let (_, inbox) = hub.open(Roster::hosted_by(player.id, false), setup).await.unwrap();
    let person = crate::people::Person::guest(player.id);
    let entry =
        |reply| Entry { outbox: outbox.clone(), person, bot: false, role: Role::Play, whole_states: false, reply };
    inbox.ask(|reply| Command::Enter(entry(reply))).await.unwrap().unwrap();
    (inbox, outbox, socket)
}

/// Starts a round of the faulty game, makes one move, and returns the answer to it.
async fn answer_to(hub: &Arc<Hub>, dir: &str) -> String {
    let (inbox, outbox, socket) = enter(hub, Setup::plain(&FAULTY, &FAULTY.modes[0])).await;
    for text in [r#"{"type":"start"}"#, &format!(r#"{{"type":"move","dir":"{dir}"}}"#)] {
        inbox.tell(Command::Message(outbox.clone(), ClientMessage::parse(text).unwrap())).await;
    }
    socket.skip(2).next().await.unwrap().unwrap().to_string()
}

#[tokio::test]
async fn a_panic_ends_only_its_own_session_and_tells_its_players() {
    let hub = Hub::new(Limits::default(), crate::store::Location::Memory.open().await.unwrap());
    assert_eq!(answer_to(&hub, "down").await, r#"{"type":"blocked"}"#);
    assert_eq!(answer_to(&hub, "up").await, r#"{"type":"left","reason":"crashed"}"#);
    assert_eq!((hub.session_count(), hub.directory.read(|_, _| true, |_, total| total)), (1, 1));
}

#[tokio::test]
async fn a_first_round_of_a_past_day_expires_even_while_its_player_is_connected() {
    let hub = Hub::new(Limits::default(), crate::store::Location::Memory.open().await.unwrap());
    let challenge = Challenge::new(&crate::games::twenty48::GAME, hub.today(), Id::random()).unwrap();
    let (inbox, outbox, _socket) = enter(&hub, challenge.first_round(Id::random())).await;
    inbox.tell(Command::Message(outbox, ClientMessage::parse(r#"{"type":"start"}"#).unwrap())).await;
    // No receipt is waited for, so a round that ends is over at once.
    hub.queue.report_failure(super::health::Duty::Commits, "a test says so");
    let outlasts_expiry = async || {
        inbox.tell(Command::Expire).await;
        inbox.ask(Command::Party).await.is_some()
    };
    assert!(outlasts_expiry().await);
    let next_midnight = hub.scores().end_of(hub.today().next());
    hub.scores.write().roll(next_midnight);
    assert!(!outlasts_expiry().await);
}

#[test]
fn the_backlog_of_results_is_bounded() {
    const LOG_BYTES: usize = 1 << 20;
    let queue = WriteQueue::default();
    queue.report_failure(super::health::Duty::Commits, "a test says so");
    let summary = crate::store::Summary { id: Id::random(), ..Default::default() };
    for _ in 0..200 {
        let round =
            Write::Round { lease: None, summary: summary.clone().into(), log: vec![0; LOG_BYTES], news: vec![] };
        assert_eq!(queue.add_urgently(vec![round]).try_recv(), Err(tokio::sync::oneshot::error::TryRecvError::Closed));
    }
    assert_eq!(queue.take(true).writes.len(), MAX_BACKLOG_BYTES / LOG_BYTES);
}

#[tokio::test]
async fn output_that_is_only_queued_is_bounded_too() {
    let listener = crate::web::listen(([127, 0, 0, 1], 0).into()).unwrap();
    let _stalled = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
    let outbox = Transport::new(listener.accept().await.unwrap().0, Account::default()).outbox;
    let state = "x".repeat(10_000);
    for _ in 0..crate::config::MAX_UNREAD_BYTES / state.len() {
        outbox.queue(&state);
    }
    assert!(outbox.is_behind());
}

/// An audience of one racer, with the other end of their socket.
async fn audience_of_a_racer() -> (Audience, Arc<Outbox>, TcpStream) {
    let listener = crate::web::listen(([127, 0, 0, 1], 0).into()).unwrap();
    let socket = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
    let outbox = Transport::new(listener.accept().await.unwrap().0, Account::default()).outbox;
    let mut audience = Audience::default();
    audience.add_player(outbox.clone(), Id::random(), crate::session::Group::Member, false);
    (audience, outbox, socket)
}

#[tokio::test]
async fn rivals_moves_that_are_held_back_are_bounded_too() {
    let (mut audience, outbox, _stalled) = audience_of_a_racer().await;
    let diff = "x".repeat(10_000);
    for _ in 0..crate::config::MAX_UNREAD_BYTES / diff.len() {
        audience.send_diff(0, &diff, None, Some(Id::random()));
    }
    assert!(outbox.is_behind());
}

#[tokio::test]
async fn a_rivals_move_that_is_held_back_comes_before_whatever_follows() {
    let followers: [fn(&mut Audience, &Arc<Outbox>); 4] = [
        |audience, outbox| audience.send_to(outbox, "b"),
        |audience, _| audience.send_to_all(1, "b"),
        |audience, outbox| {
            audience.remove(outbox);
            outbox.queue("b");
        },
        |audience, _| audience.disperse().for_each(|outbox| outbox.queue("b")),
    ];
    for follow in followers {
        let (mut audience, outbox, mut socket) = audience_of_a_racer().await;
        audience.send_diff(0, "a", None, Some(Id::random()));
        assert_eq!(audience.flush(0), Some(crate::config::RIVAL_HOLD_MS));
        follow(&mut audience, &outbox);
        outbox.flush(&[]);
        outbox.shut_down();
        let mut frames = Vec::new();
        socket.read_to_end(&mut frames).await.unwrap();
        assert_eq!(frames, b"\x81\x01a\x81\x01b");
    }
}

#[tokio::test]
async fn stalled_readers_share_one_bound() {
    const READERS: usize = 100;
    let (listener, chunk) = (crate::web::listen(([127, 0, 0, 1], 0).into()).unwrap(), vec![0; 16 * 1024]);
    let mut sockets = Vec::new();
    for _ in 0..READERS {
        let reader = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        sockets.push((reader, Transport::new(listener.accept().await.unwrap().0, Account::default()).outbox));
    }
    let mut sent = 0;
    while sockets.iter().any(|(_, outbox)| outbox.farewell().is_none()) {
        for (_, outbox) in &sockets {
            outbox.flush(&chunk);
        }
        sent += chunk.len();
        assert!(sent < crate::config::MAX_UNREAD_BYTES, "each was allowed as much as a lone reader is");
    }
}
