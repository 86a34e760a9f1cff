//! The unit's command and the Caddyfile in `docs/deployment.md`.

use crate::support::{programs::*, *};
use crate::{caddy, swap};
use rustls::pki_types::{CertificateDer, pem::PemObject};
use std::assert_matches;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use tokio::net::{TcpListener, TcpStream};
use tokio_tungstenite::tungstenite::{self, ClientRequestBuilder};
use tokio_tungstenite::{MaybeTlsStream, client_async};

const DOC: &str = include_str!("../../docs/deployment.md");
const HOST: &[(&str, &str)] = &[("host", "example.org")];

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    text.split_once(start).and_then(|(_, rest)| rest.split_once(end)).unwrap().0
}

/// Carries plain connections to the proxy over TLS, checking its certificate as a browser would.
async fn tunnel(proxy: SocketAddr, certificate: &Path) -> Address {
    let mut roots = rustls::RootCertStore::empty();
    roots.add(CertificateDer::from_pem_file(certificate).unwrap()).unwrap();
    #[expect(deprecated, reason = "so is ring, the only provider that is built")]
    let config = rustls::ClientConfig::builder().with_root_certificates(roots).with_no_client_auth();
    let connector = tokio_rustls::TlsConnector::from(Arc::new(config));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = Address(listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((mut plain, _)) = listener.accept().await {
            let stream = TcpStream::connect(proxy).await.unwrap();
            let mut secure = connector.connect("example.org".try_into().unwrap(), stream).await.unwrap();
            tokio::spawn(async move { tokio::io::copy_bidirectional(&mut plain, &mut secure).await });
        }
    });
    address
}

async fn open_socket(site: Address, origin: &str) -> Result<Client, tungstenite::Error> {
    let request = ClientRequestBuilder::new("ws://example.org/games/ws".parse().unwrap()).with_header("origin", origin);
    let (socket, _) = client_async(request, MaybeTlsStream::Plain(TcpStream::connect(site.0).await?)).await?;
    let (id, token, session, mirror, sent, received) = Default::default();
    Ok(Client { socket, id, token, session, mirror, sent, received })
}

#[tokio::test]
async fn a_game_is_played_through_the_documented_proxy() {
    let (folder, address) = (tempfile::tempdir().unwrap(), free_address());
    let args = swap(between(DOC, "ExecStart=/usr/local/bin/gridcade ", "\n"), "/var/lib/gridcade", ".");
    let server = Process::spawn(Process::command().args(args.split(' ')).current_dir(&folder));
    let sites = swap(between(DOC, "```caddyfile\n", "```"), "127.0.0.1:8080", server.0);
    let sites =
        swap(&sites, "example.org {", format!("https://example.org:{} {{\ntls cert.pem key.pem", address.port()));
    certify(folder.path(), "DNS:example.org").await;
    let _proxy = caddy(folder.path(), address, &sites).await;
    let site = tunnel(address, &folder.path().join("cert.pem")).await;
    let get = async |path: &str| site.request("GET", path, HOST).await;

    let page = get("/games/").await.text;
    let script = get(&format!("/games/{}", between(&page, r#"type="module" src=""#, r#"""#))).await;
    assert!(script.status == 200 && script.text.contains("import "), "{page}");
    assert_eq!(get("/games").await.text, page);
    assert_eq!(get("/games/metrics").await.status, 404);

    let foreign = open_socket(site, "https://example.com").await;
    assert_matches!(foreign.err(), Some(tungstenite::Error::Http(response)) if response.status() == 403);
    let mut ada = open_socket(site, "https://example.org").await.unwrap();
    ada.hello(json!({"name": "Ada"})).await;
    let replay = ada.earn(20).await["replay"].take();
    let scores = get("/games/scores?game=2048&mode=classic").await.json();
    assert_has(&scores, json!({"boards": [{"scores": [{"player": {"name": "Ada"}, "replay": replay}]}]}));

    let shared = format!("/games/r/{}", replay.as_str().unwrap());
    let preview = site.request("GET", &shared, &[HOST[0], ("x-forwarded-host", "example.com")]).await.text;
    assert!(preview.contains("Ada") && !preview.contains("example.com"), "{preview}");
    let picture = between(&preview, r#""og:image" content="https://example.org"#, r#"""#);
    assert_eq!(get(picture).await.headers["content-type"], "image/png");

    ada.create("snake", "arena", json!({})).await;
    let url = format!("https://example.org/games/#/join/{}", ada.session);
    let invite = get(&format!("/games/invite?session={}", ada.session)).await.json();
    assert_has(&invite, json!({"url": url, "reachable": true}));
}
