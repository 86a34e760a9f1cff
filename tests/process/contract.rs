//! What every store must do. It runs here on SQLite, and in the `cluster` target on Valkey.

use crate::Place;
use gridcade::ids::{Code, Id, PlayerId};
use gridcade::scores::{News, Score};
use gridcade::store::{
    BULK_ROWS, Claim, Document, Lease, Page, Record, Resumable, SessionWrite, Store, Summary, Write,
};

const PARTY: Id = Id([7; 12]);
const ALL: Page = Page { offset: 0, limit: 10_000 };

async fn commit(store: &dyn Store, writes: impl Into<Vec<Write>>) {
    assert_eq!(store.commit(writes.into().into()).await.unwrap(), []);
}

async fn reserve(store: &dyn Store) -> Lease {
    store.reserve(Code::random()).await.unwrap().unwrap()
}

async fn claim(store: &dyn Store, code: Code) -> (Lease, Record) {
    match store.claim(code).await.unwrap() {
        Claim::Ours(lease, record) => (lease, record),
        other => panic!("{other:?}"),
    }
}

fn record(log: &[u8]) -> Record {
    let document = Document { party: r#"{"seed":"种子"}"#.into(), expires: 1000, unfinished: None };
    Record { document, log: log.into() }
}

fn unfinished(player: PlayerId, expires: i64) -> Record {
    let mut record = record(b"a");
    record.document.expires = expires;
    record.document.unfinished = Some(Resumable { player, json: expires.to_string() });
    record
}

fn save(lease: Lease, record: Record) -> Write {
    Write::Session(SessionWrite { lease, ..SessionWrite::whole(lease.code, record) })
}

fn append(lease: Lease, offset: usize, bytes: &[u8]) -> Write {
    Write::Session(SessionWrite { lease, document: None, offset, bytes: bytes.into(), release: false })
}

/// A round in which each player scored `score`, and their scores.
fn round(players: &[PlayerId], score: u64) -> (Write, Vec<Score>) {
    let (id, at, details) = (Id::random(), 1_800_000_000_000_000, [u64::MAX, 0]);
    let scores = players.iter().zip(0..).map(|(&player, seat)| {
        let (game, mode) = ("2048".into(), "race".into());
        Score { round: id, seat, player, game, mode, bot: false, ranked: true, score, at, details, ..Score::default() }
    });
    let scores: Vec<_> = scores.collect();
    let news = scores.iter().cloned().map(News::Score).collect();
    let summary = Summary { id, party: Some(PARTY), at, scores: scores.clone() };
    (Write::Round { lease: None, summary, log: vec![0, 255, score as u8], news }, scores)
}

#[tokio::test]
async fn a_new_store_has_nothing() {
    let place = Place::new().await;
    let store = &*place.open().await;
    assert_eq!(store.claim(Code::random()).await.unwrap(), Claim::Missing);
    assert_eq!(store.replay(Id::random()).await.unwrap(), None);
    assert_eq!(store.history(Id::random(), ALL).await.unwrap(), []);
    assert_eq!(store.news(0).await.unwrap(), []);
    assert_eq!(store.count().await.unwrap(), 0);
}

#[tokio::test]
async fn a_code_is_taken_until_its_session_is_deleted() {
    let place = Place::new().await;
    let store = &*place.open().await;
    let lease = reserve(store).await;
    assert_eq!(store.reserve(lease.code).await.unwrap(), None);
    commit(store, [save(lease, record(b"old")), append(lease, 3, b"er"), Write::Delete(lease)]).await;
    assert_eq!(store.claim(lease.code).await.unwrap(), Claim::Missing);
    let lease = store.reserve(lease.code).await.unwrap().unwrap();
    commit(store, [save(lease, record(b"new"))]).await;
    assert_eq!(claim(store, lease.code).await.1, record(b"new"));
    commit(store, [Write::Delete(Lease::overriding(lease.code))]).await;
    assert_eq!(store.count().await.unwrap(), 0);
}

#[tokio::test]
async fn a_log_grows_is_replaced_and_is_there_for_the_next_process() {
    let place = Place::new().await;
    let store = place.open().await;
    let lease = reserve(&*store).await;
    commit(&*store, [save(lease, record(b"\0a")), append(lease, 2, b"\xff")]).await;
    let (lease, found) = claim(&*store, lease.code).await;
    assert_eq!(found, record(b"\0a\xff"));
    commit(&*store, [append(lease, 3, b"lost"), save(lease, record(b"b")), append(lease, 1, b"c")]).await;
    drop(store);
    assert_eq!(claim(&*place.open().await, lease.code).await.1, record(b"bc"));
}

#[tokio::test]
async fn a_commit_made_twice_counts_once() {
    let place = Place::new().await;
    let store = &*place.open().await;
    let (lease, ada) = (reserve(store).await, Id::random());
    let (write, scores) = round(&[ada], 8);
    commit(store, [save(lease, record(b"a"))]).await;
    for _ in 0..2 {
        commit(store, [write.clone(), append(lease, 1, b"b")]).await;
    }
    assert_eq!(claim(store, lease.code).await.1, record(b"ab"));
    assert_eq!(store.history(ada, ALL).await.unwrap(), scores);
    assert_eq!(store.news(0).await.unwrap(), [Some(News::Score(scores[0].clone()))]);
}

#[tokio::test]
async fn history_is_each_players_own_and_newest_first() {
    let place = Place::new().await;
    let store = &*place.open().await;
    let (ada, bob) = (Id::random(), Id::random());
    let rounds = [round(&[ada, bob], 1), round(&[ada], 2), round(&[], 3), round(&[bob, ada], 4)];
    commit(store, rounds.clone().map(|(write, _)| write)).await;
    assert_eq!(store.history(ada, Page::first(2)).await.unwrap(), [rounds[3].1[1].clone(), rounds[1].1[0].clone()]);
    assert_eq!(store.history(bob, ALL).await.unwrap(), [rounds[3].1[0].clone(), rounds[0].1[1].clone()]);
    assert_eq!(store.replay(rounds[1].1[0].round).await.unwrap(), Some(vec![0, 255, 2]));
}

#[tokio::test]
async fn news_comes_in_order_a_page_at_a_time() {
    let place = Place::new().await;
    let store = &*place.open().await;
    let news: Vec<_> = (0..BULK_ROWS + 2).map(|_| News::PlayerRemoved(Id::random())).collect();
    commit(store, news.iter().cloned().map(Write::News).collect::<Vec<_>>()).await;
    let news: Vec<_> = news.into_iter().map(Some).collect();
    assert!(store.news(1).await.unwrap() == news[1..=BULK_ROWS]);
    assert_eq!(store.news(BULK_ROWS as u64).await.unwrap(), news[BULK_ROWS..]);
}

#[tokio::test]
async fn expiry_and_unfinished_rounds_follow_the_latest_record() {
    let place = Place::new().await;
    let store = &*place.open().await;
    let (lease, ada) = (reserve(store).await, Id::random());
    let unfinished = unfinished(ada, 2000);
    for (write, expired, listed) in [
        (save(lease, unfinished.clone()), vec![], vec!["2000"]),
        (save(lease, record(b"a")), vec![lease.code], vec![]),
        (save(lease, unfinished), vec![], vec!["2000"]),
        (Write::Delete(lease), vec![], vec![]),
    ] {
        commit(store, [write]).await;
        assert_eq!(store.expired(2000).await.unwrap(), expired);
        assert_eq!(store.unfinished(ada, ALL).await.unwrap().rows, listed);
    }
}

#[tokio::test]
async fn a_copy_out_and_back_is_whole() {
    let (first, last) = (Place::new().await, Place::new().await);
    let (from, to) = (&*first.open().await, &*last.open().await);
    let (lease, ada) = (reserve(from).await, Id::random());
    let session = unfinished(ada, 1000);
    commit(from, [save(lease, session.clone()), append(lease, 1, b"b")]).await;
    commit(from, (0..1200).map(|score| round(&[ada], score).0).collect::<Vec<_>>()).await;

    let between = &*gridcade::store::Location::Memory.open().await.unwrap();
    gridcade::store::copy(from, between, |_| {}).await.unwrap();
    gridcade::store::copy(between, to, |_| {}).await.unwrap();
    assert_eq!(claim(to, lease.code).await.1, Record { log: b"ab".into(), ..session });
    assert_eq!(to.count().await.unwrap(), 2401);
    assert!(to.news(0).await.unwrap() == from.news(0).await.unwrap());
    assert!(to.history(ada, ALL).await.unwrap() == from.history(ada, ALL).await.unwrap());
}
