//! How the page's files are served.

use crate::support::*;

#[tokio::test]
async fn the_page_is_always_checked_and_its_files_are_cached_under_their_build() {
    let server = Server::start().await;
    let build = server.hello(json!({})).await.received[0]["build"].as_str().unwrap().to_owned();
    let page = server.request("GET", "/", &[]).await;
    assert!(
        page.text.contains(&format!("\"assets/{build}/main.js\"")) && page.text.contains("data-languages=\"en zh\"")
    );
    assert_eq!(page.headers["cache-control"], "no-cache");
    let policy = page.headers["content-security-policy"].to_str().unwrap();
    assert!(policy.starts_with("default-src 'self'") && !policy.contains("unsafe"));

    let script =
        server.request("GET", &format!("/assets/{build}/main.js"), &[("accept-encoding", "gzip, deflate")]).await;
    assert_eq!(
        (&script.headers["content-encoding"], &script.headers["cache-control"]),
        (&"gzip".parse().unwrap(), &"public, max-age=31536000, immutable".parse().unwrap())
    );
    for path in ["/assets/0123456789ab/main.js", &format!("/assets/{build}/..%2F..%2FCargo.toml")] {
        assert_eq!(server.request("GET", path, &[]).await.status, 404);
    }
}
