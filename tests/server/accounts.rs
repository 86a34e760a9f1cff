//! How a cost is shared between a connection and its address.

use gridcade::accounts::{Account, Accounts, Cost, Unread};
use gridcade::config::*;
use std::time::Duration;

const SCHOOL: [u8; 4] = [192, 0, 2, 1];
const ELSEWHERE: [u8; 4] = [192, 0, 2, 2];

/// The default bursts, which take so long to refill that a slow test gains nothing.
fn frozen() -> Accounts {
    let mut limits = Limits::default();
    let all = limits.per_address.as_mut().unwrap();
    for allowance in [
        &mut all.messages,
        &mut all.requests,
        &mut all.creations,
        &mut all.stored_in_a_minute,
        &mut all.stored_in_a_day,
        &mut all.reads,
        &mut all.output,
        &mut all.work,
    ] {
        allowance.connection.per_second /= 1e6;
        allowance.address.per_second /= 1e6;
    }
    Accounts::new(&limits)
}

fn open(accounts: &Accounts, count: usize) -> Vec<Account> {
    (0..count).map(|_| accounts.open(SCHOOL.into())).collect()
}

/// Charges each in turn until all have been told to wait. Returns how many charges that took.
fn exhaust(greedy: &[Account], cost: Cost) -> usize {
    let mut going: Vec<_> = greedy.iter().collect();
    let mut charges = 0;
    while !going.is_empty() {
        charges += going.len();
        assert!(charges < 1_000_000, "nobody was told to wait");
        going.retain(|account| account.charge(cost).is_zero());
    }
    charges
}

#[test]
fn one_pupil_with_330_sockets_leaves_the_school_its_share() {
    for (name, greedy, honest) in [
        ("messages", Cost::Messages(HEAVY_MESSAGE_COST), Cost::Messages(41)),
        ("requests", Cost::Requests(40), Cost::Requests(10)),
        ("creations", Cost::Creation, Cost::Creation),
        ("stored", Cost::Stored(200), Cost::Stored(100)),
        ("reads", Cost::Read(50_000), Cost::Read(0)),
        ("output", Cost::Sent(20_000), Cost::Sent(50_000)),
        ("work", Cost::Work(Duration::from_millis(1)), Cost::Work(Duration::from_micros(100))),
    ] {
        let accounts = frozen();
        let school = open(&accounts, 1500);
        exhaust(&open(&accounts, 330), greedy);
        assert!(school.iter().all(|account| account.charge(honest).is_zero()), "{name}");
    }
}

#[test]
fn an_address_stores_under_4_mb_in_a_minute_and_500_mb_in_a_day() {
    let limits = AddressLimits::default();
    let most = |rate: Rate, seconds: f64| f64::from(rate.burst) + rate.per_second * seconds;
    assert!(most(limits.stored_in_a_minute.address, 61.0) < 4e6);
    assert!(most(limits.stored_in_a_day.address, 86_400.0) < 500e6);

    // New connections bring allowances of their own, but the address's bounds them all.
    let accounts = frozen();
    let mut stored = 0;
    let refusal = loop {
        let account = accounts.open(SCHOOL.into());
        match account.may_begin_round() {
            Ok(()) => account.charge(Cost::Stored(2000)),
            Err(refusal) => break refusal,
        };
        stored += 2000;
        assert!(stored <= limits.stored_in_a_minute.address.burst + 2000);
    };
    assert!(refusal.message.contains("bytes stored in a minute"), "{refusal}");
    assert_eq!(accounts.open(ELSEWHERE.into()).may_begin_round(), Ok(()));
}

#[test]
fn a_lone_connection_may_use_half_of_its_address() {
    let accounts = frozen();
    let half = AddressLimits::default().work.address.burst / 2;
    let charges = exhaust(&open(&accounts, 1), Cost::Work(Duration::from_millis(10)));
    assert!(charges.abs_diff(half as usize / 10_000) <= 1, "{charges}");
}

#[test]
fn stalled_readers_at_one_address_leave_the_others_their_room() {
    let accounts = frozen();
    let mut stalled: Vec<_> = open(&accounts, 100).into_iter().map(Unread::new).collect();
    for reader in &mut stalled {
        reader.set(reader.limit());
    }
    let held: usize = stalled.iter().map(Unread::bytes).sum();
    assert!(held <= AddressLimits::default().unread_bytes + MAX_UNREAD_BYTES + 100 * OWN_UNREAD_BYTES, "{held}");
    let neighbour = Unread::new(accounts.open(SCHOOL.into()));
    assert_eq!(neighbour.limit(), OWN_UNREAD_BYTES);
    assert_eq!(Unread::new(accounts.open(ELSEWHERE.into())).limit(), MAX_UNREAD_BYTES);
    drop(stalled);
    assert_eq!(neighbour.limit(), MAX_UNREAD_BYTES);
}

#[test]
fn connecting_again_gains_nothing() {
    let accounts = frozen();
    let classmate = accounts.open(SCHOOL.into());
    let cost = Cost::Stored(100);
    exhaust(&open(&accounts, 1), cost);
    for _ in 0..10_000 {
        assert!(accounts.open(SCHOOL.into()).spend(cost).is_err());
    }
    assert_eq!(classmate.spend(cost), Ok(()));
}

#[tokio::test]
async fn after_a_costly_request_its_address_rests() {
    let accounts = frozen();
    let (first, second) = (accounts.open(SCHOOL.into()), accounts.open(SCHOOL.into()));
    first.rest_after(COSTLY_REQUEST / 2);
    assert!(!second.is_resting());
    let began = std::time::Instant::now();
    first.rest_after(Duration::from_millis(10));
    assert!(second.is_resting() && !accounts.open(ELSEWHERE.into()).is_resting());
    second.take_turn().await;
    assert!(began.elapsed() >= Duration::from_millis(10) * REST_PER_WORK && !first.is_resting());
}

#[tokio::test]
async fn other_tasks_run_among_the_heavy_messages_of_one_address() {
    let accounts = frozen();
    let (note, mut notes) = tokio::sync::mpsc::unbounded_channel();
    for account in open(&accounts, 3) {
        assert!(futures_util::FutureExt::now_or_never(account.take_message_turn()).is_some(), "its first are free");
        account.charge(Cost::Messages(100));
        let note = note.clone();
        tokio::spawn(async move {
            account.take_message_turn().await;
            note.send('m').unwrap();
        });
    }
    tokio::spawn(async move {
        for _ in 0..10 {
            note.send('t').unwrap();
            tokio::task::yield_now().await;
        }
    });
    let mut order = String::new();
    while let Some(letter) = notes.recv().await {
        order.push(letter);
    }
    assert!(order.matches('m').count() == 3 && !order.contains("mmm"), "{order}");
}
