//! What the operator can see, change and undo.

use crate::support::*;
use gridcade::config::Config;
use gridcade::store::Location;
use recovery::ADMIN_TOKEN as TOKEN;

async fn start() -> Server {
    Server::with(Config { admin_token: Some(TOKEN.into()), ..Config::default() }).await
}

async fn delete(server: &Server, path: &str) -> u16 {
    server.request("DELETE", &format!("/admin/{path}"), &[("authorization", &format!("Bearer {TOKEN}"))]).await.status
}

#[tokio::test]
async fn the_routes_need_the_token_and_do_not_exist_without_one() {
    for (server, bearer, status) in [(Server::start().await, TOKEN, 404), (start().await, "wrong", 401)] {
        let ada = server.player("Ada").await;
        let reply = server
            .request("DELETE", &format!("/admin/players/{}", ada.id), &[("authorization", &format!("Bearer {bearer}"))])
            .await;
        assert_eq!(reply.status, status);
        server.get(&format!("/players/{}", ada.id)).await;
    }
}

#[tokio::test]
async fn removing_a_score_brings_back_the_players_next_best() {
    let server = start().await;
    let mut ada = server.player("Ada").await;
    let best = ada.earn(200).await;
    let next = ada.earn(4).await;
    assert_eq!(delete(&server, &format!("players/{}/scores/{}", ada.id, best["replay"].as_str().unwrap())).await, 204);
    assert_has(&server.get("/scores").await["boards"][0]["scores"], json!([{"replay": next["replay"]}]));
    assert_has(&server.get(&format!("/players/{}", ada.id)).await["recent"], json!([{"replay": next["replay"]}]));
    assert_eq!(delete(&server, &format!("players/{0}/scores/{0}", ada.id)).await, 404);
}

#[tokio::test]
async fn a_removed_player_is_on_no_board_and_in_no_replay() {
    let server = start().await;
    let mut rude = server.player("Rude").await;
    let mut ada = server.player("Ada").await;
    let solo = rude.earn(4).await;
    ada.create("2048", "race", json!({})).await;
    rude.join(&ada.session).await;
    ada.say("start").await;
    ada.status("running").await;
    let shared = ada.ask(json!({"type": "end"}), "over").await;
    assert_eq!(delete(&server, &format!("players/{}", rude.id)).await, 204);

    assert_eq!(server.get("/scores").await["boards"][0]["total"], 0);
    let path = |over: &Value| format!("/replays/{}", over["replay"].as_str().unwrap());
    for gone in [path(&solo), format!("/players/{}", rude.id)] {
        assert_eq!(server.request("GET", &gone, &[]).await.status, 404);
    }
    let replay = server.get(&path(&shared)).await.to_string();
    assert!(replay.contains("Ada") && !replay.contains("Rude") && !replay.contains(&rude.id));
}

#[tokio::test]
async fn an_ended_session_tells_its_players_and_is_gone() {
    let server = start().await;
    let mut ada = server.player("Ada").await;
    ada.begin("2048", "classic", json!({})).await;
    assert_eq!(delete(&server, &format!("sessions/{}", ada.session)).await, 204);
    assert_eq!(ada.expect("left").await["reason"], "closed");
    assert_eq!(ada.ask(json!({"type": "join", "session": ada.session}), "error").await["code"], "no_such_session");
}

#[tokio::test]
async fn a_name_in_place_of_an_id_is_named() {
    let bearer = format!("Bearer {TOKEN}");
    for path in ["/admin/players/Ada", "/admin/players/Ada/scores/Ada"] {
        let reply = start().await.request("DELETE", path, &[("authorization", &bearer)]).await;
        assert_has(&reply.json(), json!({"code": "not_found", "message": r#""Ada" is not an id of 24 hex digits"#}));
    }
}

#[tokio::test]
async fn names_are_found_reset_and_restored() {
    let server = start().await;
    operator::names_are_found_reset_and_restored(&server, &server).await;
}

#[tokio::test]
async fn scores_are_hidden_moved_and_reported() {
    let server = start().await;
    operator::scores_are_hidden_moved_and_reported(&server, &server).await;
}

#[tokio::test]
async fn a_private_party_is_listed_and_ended() {
    let server = start().await;
    operator::a_private_party_is_listed_and_ended(&server, &server).await;
}

#[tokio::test]
async fn changes_can_be_undone_after_a_restart_and_a_copy() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("store.db").to_str().unwrap().to_owned();
    let config = || Config { admin_token: Some(TOKEN.into()), ..Config::default() };
    let server = Server::at(&file, config()).await;
    let mut ada = server.player("Ada").await;
    let replay = ada.earn(4).await["replay"].as_str().unwrap().to_owned();
    server.request("POST", &format!("/reports/{}/{replay}", ada.id), &[]).await;
    let changes = [("DELETE", "name", "PUT"), ("PUT", "bot", "DELETE"), ("DELETE", &format!("scores/{replay}"), "PUT")];
    for (method, what, _) in changes {
        server.change(method, &format!("players/{}/{what}", ada.id)).await;
    }
    server.stop().await;

    // Ada never answers the close frame, so her connection can keep the store open a moment longer.
    let location: Location = file.parse().unwrap();
    let stopped = eventually("the store is free", async || location.open().await.ok()).await;
    let copy = "memory".parse::<Location>().unwrap().open().await.unwrap();
    gridcade::store::copy(&*stopped, &*copy, |_| ()).await.unwrap();
    let server = Server::on(copy, config()).await;
    let row = json!({"reset_name": "Ada", "moved_to_bots": true, "score": {"hidden": true}, "reports": {"name": 1}});
    assert_has(&server.admin("GET", "reports").await.json()["rows"], json!([row]));
    for (_, what, undoing) in changes {
        server.change(undoing, &format!("players/{}/{what}", ada.id)).await;
    }
    let board = &server.get("/scores").await["boards"][0]["scores"];
    assert_has(board, json!([{"player": {"name": "Ada"}, "replay": replay}]));
}

#[tokio::test]
async fn reports_are_limited_and_only_for_rows_that_are_shown() {
    let server = start().await;
    let mut ada = server.player("Ada").await;
    let path = format!("/reports/{}/{}", ada.id.clone(), ada.earn(4).await["replay"].as_str().unwrap());
    assert_eq!(server.request("POST", &format!("/reports/{0}/{0}", ada.id), &[]).await.status, 404);
    assert_eq!(server.request("POST", &path, &[("origin", "https://other.example")]).await.status, 403);
    let mut accepted = 0;
    for _ in 0..30 {
        accepted += u32::from(server.request("POST", &path, &[]).await.status == 204);
    }
    assert!((5..=20).contains(&accepted), "{accepted}");
    let status = server.admin("GET", "status").await;
    assert_eq!(status.json()["nodes"][0]["refusals"]["rate_limited"], 30 - accepted);
    assert_eq!(status.headers["cache-control"], "no-store");
}

#[tokio::test]
async fn only_the_latest_reports_are_kept() {
    let store = "memory".parse::<Location>().unwrap().open().await.unwrap();
    operator::only_the_latest_reports_are_kept(&*store).await;
}
