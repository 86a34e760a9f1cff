//! What the operator can remove.

use crate::support::*;
use gridcade::config::Config;

const TOKEN: &str = "a-long-enough-admin-token";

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
    rude.earn(4).await;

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
