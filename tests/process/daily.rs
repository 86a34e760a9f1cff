//! The daily challenge from one day to the next, on either store. Midnight comes by a restart in another time zone.

use crate::Place;
use crate::support::*;
use gridcade::day::Day;
use gridcade::store::Claim;
use jiff::{Timestamp, tz::TimeZone};
use rustix::process::Signal;
use std::process::Command;

/// Serves where it is about noon: on a first day, or `days_later`, which is 0 or 1.
fn at_noon(mut command: Command, began: Timestamp, days_later: i8) -> Process {
    let hour = began.to_zoned_datetime(TimeZone::UTC).hour();
    let hours_west = (hour + 12) % 24 - 24 * days_later;
    Process::spawn(command.env("TZ", format!("ZONE{hours_west}")))
}

async fn await_names(server: &Process, query: &str, expected: &[&str]) {
    eventually(&format!("{query} has {expected:?}"), async || {
        let answer = server.get(&format!("/scores?game=2048&mode=daily&{query}")).await;
        let names = answer["boards"][0]["scores"].as_array()?.iter().map(|row| &row["player"]["name"]);
        names.eq(expected).then_some(())
    })
    .await
}

#[tokio::test]
async fn a_day_outlasts_midnight_a_restart_a_copy_and_the_operator() {
    let place = Place::new().await;
    let began = Timestamp::now();
    let mut server = at_noon(place.command(), began, 0);
    let first_day = server.get("/daily").await;
    let date: Day = first_day["date"].as_str().unwrap().parse().unwrap();
    let on_date = format!("date={date}");
    let mut ada = server.player("Ada").await;
    let replay = ada.play_daily(4).await;
    let mut owl = server.player("Owl").await;
    owl.begin("2048", "daily", json!({})).await;
    let score = owl.slide_until(4).await["score"].as_u64().unwrap();
    let mut idler = server.player("Idler").await;
    idler.create("2048", "daily", json!({})).await;
    assert!(server.exit(Signal::TERM).await.success());

    // If Owl stays away, the round is ended and counted an hour after midnight.
    let store = place.open().await;
    let Claim::Ours(_, record) = store.claim(owl.session.parse().unwrap()).await.unwrap() else { panic!("no session") };
    let midnight = began.as_second() + first_day["next_ms"].as_i64().unwrap() / 1000;
    assert!((record.document.expires - midnight - 3600).abs() < 60);
    drop(store);

    let mut server = at_noon(place.command(), began, 1);
    await_names(&server, "", &[]).await;
    await_names(&server, &on_date, &["Ada"]).await;
    server.get(&format!("/replays/{replay}")).await;

    let mut back = server.rejoin(&owl).await;
    assert_has(&back.mirror.snapshot, json!({"ranked": true, "date": date, "state": owl.mirror.state()}));
    back.status("running").await;
    back.slide_until(score + 4).await;
    let winning = back.ask(json!({"type": "end"}), "over").await["replay"].clone();
    await_names(&server, &on_date, &["Owl", "Ada"]).await;
    await_names(&server, "", &[]).await;
    let mut idler = server.rejoin(&idler).await;
    assert_has(&idler.ask(json!({"type": "start"}), "snapshot").await, json!({"ranked": false, "date": date}));

    let mut ada = server.again(&ada).await;
    ada.play_daily(4).await;
    let own = server.daily_of(&ada, "").await;
    let last_winner = json!({"player": {"name": "Owl"}, "replay": winning});
    assert_has(&own, json!({"date": date.next(), "streak": 2, "challenges": [{"last_winner": last_winner}, {}]}));
    let days = json!({"streak": 2, "days_played": 2, "days": [{"date": date.next()}, {"date": date}]});
    assert_has(&server.get(&format!("/players/{}", ada.id)).await, days.clone());

    let owls_score = format!("players/{}/scores/{}", owl.id, winning.as_str().unwrap());
    assert_eq!(server.request("POST", &format!("/reports/{}/{replay}", ada.id), &[]).await.status, 204);
    server.lists(&format!("scores?game=2048&{on_date}"), "/player/name", json!(["Owl", "Ada"])).await;
    server.change("DELETE", &owls_score).await;
    await_names(&server, &on_date, &["Ada"]).await;
    server.change("PUT", &owls_score).await;
    server.change("PUT", &format!("players/{}/bot", owl.id)).await;
    await_names(&server, &format!("{on_date}&bots=true"), &["Owl"]).await;
    server.change("DELETE", &format!("players/{}/bot", owl.id)).await;
    server.change("DELETE", &format!("players/{}/name", owl.id)).await;
    await_names(&server, &on_date, &[&gridcade::names::generated(owl.id.parse().unwrap()), "Ada"]).await;
    assert_eq!(server.status_for(&owl.token, "DELETE", "/me").await, 204);
    await_names(&server, &on_date, &["Ada"]).await;
    assert!(server.exit(Signal::TERM).await.success());

    let store = place.open().await;
    assert_eq!(store.day_scores(date).await.unwrap().len(), 1);
    assert_eq!(store.days_played(owl.id.parse().unwrap()).await.unwrap(), []);
    let copy = gridcade::store::Location::File(place.folder.path().join("copy.db")).open().await.unwrap();
    gridcade::store::copy(&*store, &*copy, |_| {}).await.unwrap();
    drop(copy);

    let mut command = Process::command();
    command.env("GRIDCADE_STORE", place.folder.path().join("copy.db"));
    let server = at_noon(command, began, 1);
    await_names(&server, &on_date, &["Ada"]).await;
    assert_has(&server.get(&format!("/players/{}", ada.id)).await, days);
    let mut copied = server.again(&ada).await;
    copied.begin("2048", "daily", json!({})).await;
    copied.slide_until(4).await;
    assert_eq!(copied.mirror.snapshot["ranked"], false);
    assert_eq!(copied.mirror.state(), ada.mirror.state());
}

#[tokio::test]
async fn coming_back_to_a_first_round_does_not_put_off_its_end() {
    let place = Place::new().await;
    let began = Timestamp::now();
    let mut server = at_noon(place.command(), began, 0);
    let mut owl = server.player("Owl").await;
    owl.begin("2048", "daily", json!({})).await;
    owl.slide_until(4).await;
    let on_date = format!("date={}", owl.mirror.snapshot["date"].as_str().unwrap());
    assert!(server.exit(Signal::TERM).await.success());

    let mut server = at_noon(place.command(), began, 1);
    let _back = server.rejoin(&owl).await;
    assert!(server.exit(Signal::TERM).await.success());

    // A server looks for expired sessions as it starts.
    let server = at_noon(place.command(), began, 1);
    await_names(&server, &on_date, &["Owl"]).await;
}
