//! Players who keep playing 2048 while servers come and go, and remember all that they were told.

use super::{Address, Client, Value, eventually, json};
use gridcade::store::Store;
use parking_lot::Mutex;
use rand::seq::IndexedRandom;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};
use tokio::task::JoinSet;

const PLAYERS: usize = 12;
const PAUSE: Duration = Duration::from_millis(10);
/// Ends a load that its test forgets to stop.
const LONGEST: Duration = Duration::from_mins(10);

pub struct Load {
    shared: Arc<Shared>,
    players: JoinSet<Player>,
}

#[derive(Default)]
struct Shared {
    servers: Mutex<Vec<Address>>,
    answers: [AtomicUsize; PLAYERS],
    stopping: AtomicBool,
}

#[derive(Debug, Default)]
pub struct Tally {
    pub results: usize,
    /// How often a player came back to their session, and how often it had lost something.
    pub returns: usize,
    pub rewinds: usize,
    pub longest_rewind: Duration,
}

impl Load {
    pub fn start(servers: &[Address]) -> Load {
        let shared = Arc::new(Shared { servers: servers.to_vec().into(), ..Shared::default() });
        let players = (0..PLAYERS).map(|number| Player { number, ..Player::default() }.run(shared.clone()));
        Load { players: players.collect(), shared }
    }

    /// Where new connections go, at random.
    pub fn route(&self, servers: &[Address]) {
        *self.shared.servers.lock() = servers.to_vec();
    }

    /// Waits until every player has played on, by more than the answers that may already be on their way.
    pub async fn progress(&mut self) {
        let answers = || self.shared.answers.each_ref().map(|count| count.load(Relaxed));
        let before = answers();
        eventually("everyone plays on", async || {
            assert!(self.players.try_join_next().is_none(), "a player failed");
            answers().iter().zip(before).all(|(&now, before)| now > before + 5).then_some(())
        })
        .await;
    }

    pub async fn stop(self) -> Told {
        self.shared.stopping.store(true, Relaxed);
        Told(self.players.join_all().await)
    }
}

pub struct Told(Vec<Player>);

impl Told {
    /// Asserts that the store has every announced result, once, and that the server ranks each player's best.
    pub async fn check(&self, store: &dyn Store, boards: &Value) -> Tally {
        let (mut tally, rows) = (Tally::default(), boards["boards"][0]["scores"].as_array().unwrap());
        for player in &self.0 {
            let history =
                store.history(player.id.parse().unwrap(), gridcade::store::Page::first(1_000_000)).await.unwrap();
            let rounds: HashSet<_> = history.iter().map(|score| score.round).collect();
            assert_eq!(rounds.len(), history.len(), "a result was counted twice");
            for (replay, &score) in &player.results {
                let round = replay.parse().unwrap();
                assert_eq!(history.iter().find(|stored| stored.round == round).map(|stored| stored.score), Some(score));
                assert!(store.replay(round).await.unwrap().is_some());
            }
            let listed = rows.iter().find(|row| row["player"]["id"] == player.id).map(|row| &row["score"]);
            let best = history.iter().map(|score| score.score).max();
            assert_eq!(listed.and_then(Value::as_u64), best.filter(|&best| best > 0));
            tally.results += player.results.len();
            tally.returns += player.rewinds.len();
            tally.rewinds += player.rewinds.iter().flatten().count();
            tally.longest_rewind = player.rewinds.iter().flatten().copied().fold(tally.longest_rewind, Duration::max);
        }
        assert!(tally.results >= PLAYERS && tally.returns > 0, "the load did too little: {tally:?}");
        tally
    }
}

/// The leaderboard for [`Told::check`].
pub const BOARD: &str = "/scores?game=2048&mode=classic&bots=true&limit=100";

#[derive(Default)]
struct Player {
    number: usize,
    id: String,
    token: String,
    session: String,
    moves: usize,
    /// Every board seen since the last announced result, and when.
    trail: Vec<(Value, Instant)>,
    /// The score announced with each replay.
    results: HashMap<String, u64>,
    /// For each return to the session, how much play it had lost.
    rewinds: Vec<Option<Duration>>,
}

impl Player {
    async fn run(mut self, shared: Arc<Shared>) -> Player {
        let began = Instant::now();
        let playing = || !shared.stopping.load(Relaxed) && began.elapsed() < LONGEST;
        while playing() {
            let server = shared.servers.lock().choose(&mut rand::rng()).copied();
            if let Some(mut client) = self.enter(server).await {
                while playing() && self.step(&mut client).await.is_some() {
                    // A result makes the session durable, so only those who have one are sure to get it back.
                    shared.answers[self.number].fetch_add(usize::from(!self.results.is_empty()), Relaxed);
                    tokio::time::sleep(PAUSE).await;
                }
            }
            tokio::time::sleep(PAUSE).await;
        }
        self
    }

    async fn enter(&mut self, server: Option<Address>) -> Option<Client> {
        let mut client = Client::connect(server?.0, &[]).await.ok()?;
        self.ask(&mut client, json!({"type": "hello", "token": self.token, "bot": true}), &["welcome"]).await?;
        (self.id, self.token) = (client.id.clone(), client.token.clone());
        if self.session.is_empty() {
            self.ask(&mut client, json!({"type": "create", "game": "2048"}), &["snapshot"]).await?;
            self.session = client.session.clone();
            return Some(client);
        }
        let trail = self.trail.clone();
        let snapshot = self.ask(&mut client, json!({"type": "join", "session": self.session}), &["snapshot"]).await?;
        let (board, (last, last_at)) = (&snapshot["state"], trail.last().unwrap());
        let Some(seen) = trail.iter().rposition(|(seen, _)| seen == board) else {
            // The last request was carried out, but never answered.
            let one_move_on = matches!(tile_sum(board) - tile_sum(last), 2 | 4);
            assert!(one_move_on || (trail.len() == 1 && snapshot["status"] == "waiting"), "{board} after {last}");
            self.rewinds.push(None);
            return Some(client);
        };
        self.rewinds.push(trail.get(seen + 1).map(|(_, first_lost)| *last_at - *first_lost));
        self.trail = trail[..=seen].to_vec();
        Some(client)
    }

    async fn step(&mut self, client: &mut Client) -> Option<Value> {
        // The first round is short; after it, some players' rounds are short and others' long.
        let length = if self.results.is_empty() { 3 } else { 3 + self.number * self.number };
        match client.mirror.snapshot["status"].as_str().unwrap() {
            "over" => self.ask(client, json!({"type": "again"}), &["snapshot"]).await,
            "waiting" => {
                self.moves = 0;
                self.ask(client, json!({"type": "start"}), &["status"]).await
            }
            _ if self.moves >= length => self.ask(client, json!({"type": "end"}), &["over"]).await,
            _ => {
                self.moves += 1;
                let dir = ["left", "down", "right", "up"][self.moves % 4];
                let answer = self.ask(client, json!({"type": "move", "dir": dir}), &["diff", "blocked"]).await?;
                if answer["finished"] == true { self.hear(client, &["over"]).await } else { Some(answer) }
            }
        }
    }

    async fn ask(&mut self, client: &mut Client, message: Value, answers: &[&str]) -> Option<Value> {
        client.send(message).await;
        self.hear(client, answers).await
    }

    /// `None` if the player must connect again.
    async fn hear(&mut self, client: &mut Client, answers: &[&str]) -> Option<Value> {
        loop {
            let message = client.try_next().await.ok().filter(|message| message["code"] != "unavailable")?;
            assert_ne!(message["type"], "error", "{message} for {:?}", client.sent.last());
            if message["stored"] == true {
                let score = message["results"][0]["score"].as_u64().unwrap();
                let earlier = self.results.insert(message["replay"].as_str().unwrap().into(), score);
                assert!(earlier.is_none() || (message["type"] == "snapshot" && earlier == Some(score)), "{message}");
                self.trail.clear();
            }
            let board = client.mirror.state();
            if !board.is_null() && self.trail.last().is_none_or(|(last, _)| last != board) {
                self.trail.push((board.clone(), Instant::now()));
            }
            if answers.iter().any(|&kind| message["type"] == kind) {
                return Some(message);
            }
        }
    }
}

fn tile_sum(state: &Value) -> i64 {
    let cells: Vec<Vec<i64>> = serde_json::from_value(state["boards"][0]["cells"].clone()).unwrap();
    cells.iter().flatten().sum()
}
