//! The cookie that keeps a copy of the page's token.

use crate::support::*;
use gridcade::config::Config;

const ROUTE: &str = "/identity/token";
const PAGE: &str = "http://lan.test:8080/";
const TOKEN: &str = "0123456789abcdef0123456789abcdef";

/// The `Set-Cookie` that keeps `token` for `page`.
async fn keep(server: &Server, page: &str, token: &str) -> String {
    let bearer = format!("Bearer {token}");
    let reply = server.request("PUT", ROUTE, &[("gridcade-page", page), ("authorization", &bearer)]).await;
    assert_eq!(reply.status, 204, "{}", reply.text);
    reply.headers["set-cookie"].to_str().unwrap().to_owned()
}

/// What a browser sends back.
fn pair(set_cookie: &str) -> &str {
    set_cookie.split(';').next().unwrap()
}

async fn recover(server: &Server, page: &str, cookies: &str) -> Reply {
    server.request("GET", ROUTE, &[("gridcade-page", page), ("cookie", cookies)]).await
}

#[tokio::test]
async fn the_page_keeps_recovers_and_forgets_its_token() {
    let server = Server::start().await;
    let ada = server.hello(json!({"token": TOKEN, "name": "Ada"})).await;
    let kept = keep(&server, PAGE, TOKEN).await;
    assert!(kept.ends_with(&format!("={TOKEN}; Max-Age=34560000; HttpOnly; SameSite=Strict")), "{kept}");

    let reply = recover(&server, PAGE, &format!("other=小明; {}; last", pair(&kept))).await;
    assert_eq!(reply.json(), json!({"token": TOKEN, "player": ada.received[0]["player"]}));
    assert_eq!(reply.headers["cache-control"], "no-store");

    let forgotten = server.request("DELETE", ROUTE, &[("gridcade-page", PAGE)]).await;
    assert_eq!(forgotten.headers["set-cookie"], kept.replace(TOKEN, "").replace("34560000", "0"));
}

#[tokio::test]
async fn on_https_no_other_host_can_set_the_cookie() {
    let kept = keep(&Server::start().await, "https://example.org/games/", TOKEN).await;
    assert!(kept.starts_with("__Host-") && kept.ends_with("; Secure; Path=/"), "{kept}");
}

#[tokio::test]
async fn a_frames_cookie_is_partitioned_and_apart_from_the_players_own() {
    let server = Server::start().await;
    let frame = format!("{PAGE}?partitioned");
    let own = keep(&server, PAGE, TOKEN).await;
    let framed = keep(&server, &frame, TOKEN).await;
    assert!(framed.ends_with("; HttpOnly; SameSite=None; Partitioned; Secure"), "{framed}");
    assert_eq!(recover(&server, &frame, pair(&framed)).await.status, 200);
    assert_eq!(recover(&server, &frame, pair(&own)).await.status, 204);
    assert_eq!(recover(&server, PAGE, pair(&framed)).await.status, 204);
}

#[tokio::test]
async fn a_cookie_that_is_damaged_doubled_or_another_pages_gives_nothing() {
    let server = Server::start().await;
    let kept = keep(&server, PAGE, TOKEN).await;
    let ours = pair(&kept);
    for other_page in ["http://lan.test:8081/", "http://lan.test:8080/games/", "https://lan.test:8080/"] {
        assert_eq!(recover(&server, other_page, ours).await.status, 204, "{other_page}");
    }
    let doubled = format!("{}; {ours}", ours.replace(TOKEN, &"f".repeat(32)));
    for cookies in ["", &ours.replace(TOKEN, "junk"), &doubled] {
        assert_eq!(recover(&server, PAGE, cookies).await.status, 204, "{cookies}");
    }
    let junk = server.request("PUT", ROUTE, &[("gridcade-page", PAGE), ("authorization", "Bearer a; Path=/")]).await;
    assert_eq!(junk.status, 401);
}

#[tokio::test]
async fn another_origin_gets_nothing_even_when_every_origin_is_allowed() {
    let server = Server::with(Config { allow_origins: vec!["*".into()], ..Config::default() }).await;
    let kept = keep(&server, PAGE, TOKEN).await;
    let bearer = format!("Bearer {TOKEN}");
    let unnamed = [("cookie", pair(&kept)), ("authorization", &bearer)];
    let foreign = [unnamed[0], unnamed[1], ("gridcade-page", PAGE), ("origin", "http://lan.test:9000")];
    for method in ["GET", "PUT", "DELETE"] {
        for headers in [&unnamed[..], &foreign[..]] {
            let reply = server.request(method, ROUTE, headers).await;
            assert_eq!(reply.status, 403, "{method} {headers:?}");
            assert!(!reply.headers.contains_key("set-cookie"));
        }
    }
    let asking = [("origin", "http://lan.test:9000"), ("access-control-request-method", "GET")];
    let preflight = server.request("OPTIONS", ROUTE, &asking).await;
    assert!(!preflight.headers.contains_key("access-control-allow-origin"));
}
