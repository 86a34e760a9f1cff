//! Erasure, down to the bytes of a SQLite store.

use crate::Place;
use crate::support::erasing::{self, NAMES, names_in};
use crate::support::*;
use gridcade::ids::{Id, PlayerId, Token};
use gridcade::scores::News;
use gridcade::store::Write;
use rustix::process::Signal;

const NONE: [&str; 0] = [];

#[tokio::test]
async fn an_erased_name_is_in_no_answer_no_file_and_no_backup() {
    let place = Place::new().await;
    let mut server = place.serve();
    erasing::a_player_erases_themselves(&server, &server).await;
    let barred = erasing::the_operator_bars_and_erases(&server, &server).await;
    let backup = place.folder.path().join("backup.db");
    assert!(place.command().arg("backup").arg(backup).output().unwrap().status.success());
    // Killed, so that nothing is tidied on the way out.
    server.exit(Signal::KILL).await;
    assert_eq!(names_in(place.folder.path()), NONE);

    let server = place.serve();
    assert_eq!(server.get_with(&barred.token, "/me/data").await["barred"], true);
}

#[tokio::test]
async fn a_stored_session_loads_without_whoever_was_erased_meanwhile() {
    let place = Place::new().await;
    let mut server = place.serve();
    let mut eve = server.player(NAMES[0]).await;
    let mut ada = server.player("Ada").await;
    eve.create("2048", "race", json!({})).await;
    ada.join(&eve.session).await;
    eve.say("start").await;
    eve.status("running").await;
    eve.ask(json!({"type": "end"}), "over").await;
    let mut solo = server.again(&eve).await;
    solo.begin("2048", "classic", json!({})).await;
    solo.slide_until(4).await;
    server.exit(Signal::TERM).await;
    assert_ne!(names_in(place.folder.path()), NONE);

    let server = place.serve();
    assert_eq!(server.status_for(&eve.token, "DELETE", "/me").await, 204);
    let standings = |client: &Client| format!("/sessions/{}/standings", client.session);
    assert_has(&server.get(&standings(&ada)).await["standings"], json!([{"name": "Ada"}]));
    assert_eq!(server.request("GET", &standings(&solo), &[]).await.status, 404);
    assert!(!server.rejoin(&ada).await.received.iter().any(|message| message.to_string().contains(NAMES[0])));
}

#[tokio::test]
async fn a_long_history_is_downloaded_whole_and_its_erasure_outlasts_a_crash() {
    let place = Place::new().await;
    let token = Token::random();
    let rival = Id::random();
    erasing::store_rounds(&*place.open().await, token.player(), rival, 450).await;
    let mut server = place.serve();
    let mut scores = Vec::new();
    let mut next = json!(0);
    while !next.is_null() {
        let mut page = server.get_with(&token.reveal(), &format!("/me/data?offset={next}")).await;
        scores.extend(page["games"].as_array().unwrap().iter().map(|game| game["score"].as_u64().unwrap()));
        next = page["next"].take();
    }
    assert_eq!(scores, (4..454).rev().collect::<Vec<_>>());
    server.exit(Signal::TERM).await;

    // What a server leaves if it dies before its sweep.
    let first_step = vec![Write::Name(token.player(), None), Write::News(News::Erased(token.player()))];
    place.open().await.commit(first_step.into()).await.unwrap();
    let mut server = place.serve();
    // Sweeps go one at a time, so this one ends after that one.
    assert_eq!(server.status_for(&Token::random().reveal(), "DELETE", "/me").await, 204);
    server.exit(Signal::TERM).await;
    erasing::assert_only_the_rival_is_left(&*place.open().await, token.player(), rival, 45).await;
}

/// Rows move from page to page as a table grows and shrinks. Older versions of SQLite left copies of them behind.
#[tokio::test]
async fn no_copy_of_a_moved_row_outlasts_an_erasure() {
    let players: Vec<PlayerId> = (0..6000_u32).map(|number| Id::derive(&number.to_be_bytes())).collect();
    // A name of the same length takes the old one's place, and the others move their neighbours.
    let replacements = [Some("Somebody Other 1"), Some("Al"), Some("Somebody With A Long One"), None];
    for (kinds, names_left) in [(1, 5999), (replacements.len(), 4499)] {
        let place = Place::new().await;
        let store = place.open().await;
        let names = players.iter().map(|&player| Write::Name(player, Some(NAMES[0].into())));
        store.commit(names.collect::<Vec<_>>().into()).await.unwrap();
        assert_ne!(names_in(place.folder.path()), NONE);
        let names = players.iter().zip(replacements[..kinds].iter().cycle());
        let names = names.map(|(&player, name)| Write::Name(player, name.map(Into::into)));
        store.commit(names.collect::<Vec<_>>().into()).await.unwrap();
        drop(store);

        let mut server = place.serve();
        server.remove(&format!("players/{}", players[0])).await;
        server.exit(Signal::KILL).await;
        assert_eq!(names_in(place.folder.path()), NONE);

        assert!(place.serve().exit(Signal::TERM).await.success());
        let names = place.open().await.names(gridcade::store::Lane::Entry, &players).await.unwrap();
        assert_eq!(names.iter().flatten().count(), names_left);
    }
}

#[tokio::test]
async fn a_name_from_the_released_format_is_erased_from_its_old_logs() {
    let place = Place::new().await;
    std::fs::copy("tests/golden/format-1/store.db", &place.file).unwrap();
    let is_stored = || String::from_utf8_lossy(&std::fs::read(&place.file).unwrap()).contains("Racer");
    assert!(is_stored());
    let mut server = place.serve();
    let found = server.get_with(recovery::ADMIN_TOKEN, "/admin/players?search=Racer").await;
    server.remove(&format!("players/{}", found["rows"][0]["player"]["id"].as_str().unwrap())).await;
    server.exit(Signal::TERM).await;
    assert!(!is_stored());
    let mut files: Vec<_> = std::fs::read_dir(&place.folder).unwrap().map(|file| file.unwrap().file_name()).collect();
    files.sort();
    assert_eq!(files, ["store.db", "store.db.lock"]);
}
