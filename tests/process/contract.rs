//! What every store must do. It runs here on SQLite, and in the `cluster` target on Valkey.

use crate::Place;
use gridcade::ids::{Code, Id, PlayerId};
use gridcade::names::Aliases;
use gridcade::scores::{News, Score};
use gridcade::store::{
    BULK_ROWS, Claim, Document, Lane, Lease, NEWS_ROWS, Page, Record, Resumable, SessionWrite, Store, Summary, Write,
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
    let id = Id::random();
    let at = 1_800_000_000_000_000;
    let details = [u64::MAX, 0];
    let scores = players.iter().zip(0..).map(|(&player, seat)| {
        let game = "2048".into();
        let mode = "race".into();
        Score { round: id, seat, player, game, mode, bot: false, ranked: true, score, at, details, ..Score::default() }
    });
    let scores: Vec<_> = scores.collect();
    let news = scores.iter().cloned().map(Box::new).map(News::Score).collect();
    let summary = Summary { id, party: Some(PARTY), at, scores: scores.clone(), ..Default::default() };
    (Write::Round { lease: None, summary: summary.into(), log: vec![0, 255, score as u8], news }, scores)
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
    let lease = reserve(store).await;
    let ada = Id::random();
    let (write, scores) = round(&[ada], 8);
    commit(store, [save(lease, record(b"a"))]).await;
    for _ in 0..2 {
        commit(store, [write.clone(), append(lease, 1, b"b")]).await;
    }
    assert_eq!(claim(store, lease.code).await.1, record(b"ab"));
    assert_eq!(store.history(ada, ALL).await.unwrap(), scores);
    assert_eq!(store.news(0).await.unwrap(), [Some(News::Score(scores[0].clone().into()))]);
}

#[tokio::test]
async fn history_is_each_players_own_and_newest_first() {
    let place = Place::new().await;
    let store = &*place.open().await;
    let ada = Id::random();
    let bob = Id::random();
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
    let news: Vec<_> = (0..NEWS_ROWS + 2).map(|_| News::PlayerRemoved(Id::random())).collect();
    commit(store, news.iter().cloned().map(Write::News).collect::<Vec<_>>()).await;
    let news: Vec<_> = news.into_iter().map(Some).collect();
    assert!(store.news(1).await.unwrap() == news[1..=NEWS_ROWS]);
    assert_eq!(store.news(NEWS_ROWS as u64).await.unwrap(), news[NEWS_ROWS..]);
}

#[tokio::test]
async fn expiry_and_unfinished_rounds_follow_the_latest_record() {
    let place = Place::new().await;
    let store = &*place.open().await;
    let lease = reserve(store).await;
    let ada = Id::random();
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
    let first = Place::new().await;
    let last = Place::new().await;
    let from = &*first.open().await;
    let to = &*last.open().await;
    let lease = reserve(from).await;
    let ada = Id::random();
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

#[tokio::test]
async fn unfinished_rounds_come_newest_first_a_page_at_a_time() {
    let place = Place::new().await;
    let store = &*place.open().await;
    let ada = Id::random();
    for expires in [3, 1, 4, 2] {
        commit(store, [save(reserve(store).await, unfinished(ada, expires))]).await;
    }
    let found = store.unfinished(ada, Page { offset: 1, limit: 2 }).await.unwrap();
    assert_eq!(found.total, 4);
    assert_eq!(found.rows, ["3", "2"]);
}

#[tokio::test]
async fn a_partys_rounds_are_found_in_order_until_they_are_dropped() {
    let place = Place::new().await;
    let store = &*place.open().await;
    let ada = Id::random();
    commit(store, [1, 2, 3].map(|score| round(&[ada], score).0)).await;
    let found = store.party_rounds(PARTY, Page { offset: 1, limit: 1 }).await.unwrap();
    let [second] = &found.rows[..] else { panic!("{:?}", found.rows) };
    assert_eq!((found.total, second.scores[0].score), (3, 2));
    assert_eq!(store.party_rounds(ada, ALL).await.unwrap().total, 0);
    assert_eq!(store.replay_bytes(second.id).await.unwrap(), Some(3));

    commit(store, [Write::DropRound(second.clone().into()), Write::DropRound(second.clone().into())]).await;
    let left = store.party_rounds(PARTY, ALL).await.unwrap().rows;
    assert_eq!(left.iter().map(|round| round.scores[0].score).collect::<Vec<_>>(), [1, 3]);
    assert_eq!(store.history(ada, Page::first(2)).await.unwrap(), [&left[1].scores[..], &left[0].scores].concat());
    assert_eq!(store.rounds(1, 10).await.unwrap(), [(3, Some(left[1].clone()))]);
    assert_eq!(store.replay_bytes(second.id).await.unwrap(), None);
}

#[tokio::test]
async fn names_and_removals_are_kept_and_copied() {
    let first = Place::new().await;
    let last = Place::new().await;
    let from = &*first.open().await;
    let to = &*last.open().await;
    let [ada, bob, eve] = [1, 2, 3].map(|byte| Id([byte; 12]));
    let name = |player, name: &str| Write::Name(player, Some(name.into()));
    commit(from, [name(ada, "Ada"), name(eve, "Eve"), name(ada, "小明"), Write::Name(eve, None)]).await;
    commit(from, (0..BULK_ROWS).map(|_| name(Id::random(), "Someone")).collect::<Vec<_>>()).await;
    commit(from, [Write::Removal { party: PARTY, player: bob }]).await;
    let aliases = Aliases { everyone: false, players: vec![eve] };
    let earlier = Aliases { everyone: true, players: vec![] };
    commit(from, [Write::Aliases(PARTY, earlier), Write::Aliases(PARTY, aliases.clone())]).await;
    gridcade::store::copy(from, to, |_| {}).await.unwrap();
    assert_eq!(to.aliases(PARTY).await.unwrap(), aliases);
    assert!(to.aliases(ada).await.unwrap().is_empty());
    assert_eq!(to.names(Lane::Entry, &[ada, bob, eve]).await.unwrap(), [Some("小明".into()), None, None]);
    assert_eq!(to.count().await.unwrap(), BULK_ROWS as u64 + 1);
    assert_eq!(to.removed(PARTY, &[ada, bob]).await.unwrap(), [bob]);
    assert_eq!(to.removed(ada, &[ada, bob]).await.unwrap(), []);
}

#[tokio::test]
async fn a_read_that_is_stuck_holds_up_neither_results_nor_entry() {
    let place = Place::new().await;
    for store in [place.open().await, gridcade::store::Location::Memory.open().await.unwrap()] {
        let store = &*store;
        let ada = Id::random();
        let lease = reserve(store).await;
        commit(store, [save(lease, record(b"a"))]).await;
        commit(store, [1, 2, 3].map(|byte| Write::Removal { party: PARTY, player: Id([byte; 12]) })).await;
        // An export that is not read to its end stops in the middle of a query, on the lane of browsing.
        let (sender, mut exported) = tokio::sync::mpsc::channel(1);
        let others = async {
            exported.recv().await;
            exported.recv().await;
            commit(store, [round(&[ada], 1).0, Write::Removal { party: PARTY, player: ada }]).await;
            assert_eq!(store.news(0).await.unwrap().len(), 1);
            for lane in [Lane::Commits, Lane::Entry] {
                assert_eq!(store.names(lane, &[ada]).await.unwrap(), [None]);
            }
            claim(store, lease.code).await;
            reserve(store).await;
        };
        tokio::select! {
            outcome = store.export(sender) => panic!("the export was not stuck: {outcome:?}"),
            outcome = tokio::time::timeout(crate::support::PATIENCE, others) => outcome.unwrap(),
        }
    }
}

#[tokio::test]
async fn each_of_a_rounds_scores_is_news() {
    let place = Place::new().await;
    let store = &*place.open().await;
    let (write, scores) = round(&[(); 64].map(|()| Id::random()), 1);
    commit(store, [write]).await;
    assert_eq!(
        store.news(0).await.unwrap(),
        scores.into_iter().map(Box::new).map(News::Score).map(Some).collect::<Vec<_>>()
    );
}
