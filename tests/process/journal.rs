//! SQLite's journal, which is merged into the sessions' logs a little at a time.

use crate::Place;
use gridcade::ids::Code;
use gridcade::store::{Claim, Document, Lease, SessionWrite, Write};
use rand::prelude::*;

#[tokio::test]
async fn logs_stay_whole_and_the_journal_small_through_appends_rewrites_and_restarts() {
    let place = Place::new().await;
    let mut store = place.open().await;
    let mut sessions: Vec<_> = (0..20).map(|_| (Lease { code: Code::random(), epoch: 1 }, Vec::new())).collect();
    let mut dice = StdRng::seed_from_u64(7);
    for turn in 1..=600 {
        let mut writes = Vec::new();
        for (index, (lease, log)) in sessions.iter_mut().enumerate() {
            let bytes = dice.random::<[u8; 3]>().to_vec();
            if log.is_empty() || dice.random_ratio(1, 200) {
                *log = bytes;
                let document = Some(Document { party: "{}".into(), expires: 1, unfinished: None }.into());
                writes.push(Write::Session(SessionWrite {
                    lease: *lease,
                    document,
                    offset: 0,
                    bytes: log[..].into(),
                    release: false,
                }));
            } else if dice.random_ratio(1, 1 + index as u32 / 4) {
                writes.push(Write::Session(SessionWrite {
                    lease: *lease,
                    document: None,
                    offset: log.len(),
                    bytes: bytes[..].into(),
                    release: false,
                }));
                log.extend(bytes);
            }
        }
        for _ in 0..dice.random_range(1..=2) {
            store.commit(writes.clone().into()).await.unwrap();
        }
        if turn % 200 == 0 {
            let file = rusqlite::Connection::open(&place.file).unwrap();
            let rows: u32 = file.query_row("SELECT count(*) FROM journal", [], |row| row.get(0)).unwrap();
            assert!((1..1000).contains(&rows), "{rows} rows are left of some 2,700");
            drop((file, store));
            store = place.open().await;
        }
        for (lease, log) in &sessions {
            let claim = store.claim(lease.code).await.unwrap();
            assert!(matches!(&claim, Claim::Ours(_, found) if found.log == *log), "turn {turn}: {claim:?}");
        }
    }
}
