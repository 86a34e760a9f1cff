//! WebSocket frames written byte by byte, and the close code that each fault earns.

use crate::support::*;
use futures_util::StreamExt;
use gridcade::config::MAX_MESSAGE_BYTES;
use tokio::io::AsyncWriteExt;
use tokio_tungstenite::tungstenite::Message;

// A frame's first byte.
const FIN: u8 = 0x80;
const RESERVED: u8 = 0x40;
const MORE: u8 = 0;
const TEXT: u8 = 1;
const BINARY: u8 = 2;
const CLOSE: u8 = 8;
const PING: u8 = 9;
const PONG: u8 = 10;

/// A client's frame. Its mask is zero, which leaves the payload as it is.
fn frame(first: u8, payload: &[u8]) -> Vec<u8> {
    let length = match payload.len() {
        short @ ..126 => vec![0x80 | short as u8],
        long => vec![0x80 | 126, (long >> 8) as u8, long as u8],
    };
    [&[first], &length[..], &[0; 4], payload].concat()
}

fn close(code: u16, reason: &[u8]) -> Vec<u8> {
    frame(FIN | CLOSE, &[&code.to_be_bytes(), reason].concat())
}

async fn after(server: &Server, bytes: &[u8]) -> Client {
    let mut client = server.hello(json!({})).await;
    client.socket.get_mut().write_all(bytes).await.unwrap();
    client
}

async fn assert_each_closes_with(code: u16, cases: &[(&str, Vec<u8>)]) {
    let server = Server::start().await;
    for (case, bytes) in cases {
        assert_eq!(after(&server, bytes).await.close_code().await, code, "{case}");
    }
}

#[tokio::test]
async fn a_faulty_handshake_is_refused_with_its_cause_and_our_version() {
    let server = Server::start().await;
    let good = [
        ("connection", "keep-alive, Upgrade"),
        ("upgrade", "WebSocket"),
        ("sec-websocket-version", "13"),
        ("sec-websocket-key", "AAECAwQFBgcICQoLDA0O+w=="),
    ];
    assert_eq!(server.request("GET", "/ws", &good).await.status, 101);
    for (index, value, cause) in [
        (0, "keep-alive", "Connection"),
        (1, "h2c", "Upgrade"),
        (2, "8", "Sec-WebSocket-Version"),
        (3, "x", "Sec-WebSocket-Key"),
        (3, "!!!!!!!!!!!!!!!!!!!!!!==", "Sec-WebSocket-Key"),
    ] {
        let mut headers = good;
        headers[index] = (good[index].0, value);
        let reply = server.request("GET", "/ws", &headers).await;
        assert!(reply.status == 400 && reply.text.contains(cause), "{value}: {}", reply.text);
        assert_eq!(reply.headers["sec-websocket-version"], "13");
    }
}

#[tokio::test]
async fn a_broken_frame_closes_with_1002() {
    let cases = [
        ("no mask", vec![FIN | TEXT, 2, b'{', b'}']),
        ("a reserved bit", frame(FIN | RESERVED | TEXT, b"{}")),
        ("a reserved data opcode", frame(FIN | 3, b"")),
        ("a reserved control opcode", frame(FIN | 11, b"")),
        ("a long ping", frame(FIN | PING, &[0; 126])),
        ("a ping in fragments", frame(PING, b"")),
        ("a fragment of nothing", frame(FIN | MORE, b"{}")),
        ("a message inside another", [frame(TEXT, b"{"), frame(FIN | TEXT, b"{}")].concat()),
        ("half a close code", frame(FIN | CLOSE, &[3])),
        ("a close code that is never sent", close(1005, b"")),
        ("a close code out of range", close(999, b"")),
    ];
    assert_each_closes_with(1002, &cases).await;
}

#[tokio::test]
async fn a_binary_frame_closes_with_1003() {
    assert_each_closes_with(1003, &[("JSON as binary", frame(FIN | BINARY, br#"{"type":"ping"}"#))]).await;
}

#[tokio::test]
async fn text_that_is_not_utf8_closes_with_1007() {
    let cases = [
        ("a surrogate", frame(FIN | TEXT, b"\xed\xa0\x80")),
        ("half a character", frame(FIN | TEXT, b"\xce")),
        ("across fragments", [frame(TEXT, b"\xce"), frame(FIN | MORE, b"a")].concat()),
        ("in a close reason", close(1000, b"\xff")),
    ];
    assert_each_closes_with(1007, &cases).await;
}

#[tokio::test]
async fn a_message_past_the_limit_closes_with_1009() {
    let mut largest = br#"{"type":"ping"}"#.to_vec();
    largest.resize(MAX_MESSAGE_BYTES, b' ');
    let server = Server::start().await;
    after(&server, &frame(FIN | TEXT, &largest)).await.expect("pong").await;
    let bytewise = largest.chunks(1).flat_map(|byte| frame(MORE, byte)).collect();
    after(&server, &[frame(TEXT, b""), bytewise, frame(FIN | MORE, b"")].concat()).await.expect("pong").await;

    let cases = [
        ("in one frame", frame(FIN | TEXT, &[&largest[..], b" "].concat())),
        ("in fragments", [frame(TEXT, &largest), frame(FIN | MORE, b" ")].concat()),
        ("in endless empty fragments", [frame(TEXT, b"{"), frame(MORE, b"").repeat(2 * MAX_MESSAGE_BYTES)].concat()),
        ("a header that promises a terabyte", [&[FIN | TEXT, 0xff][..], &(1u64 << 40).to_be_bytes(), &[0; 4]].concat()),
    ];
    assert_each_closes_with(1009, &cases).await;
}

#[tokio::test]
async fn a_flood_of_ping_frames_is_slowed() {
    let server = Server::start().await;
    let _flooder = after(&server, &frame(FIN | PING, b"").repeat(20_000)).await;
    let slowed = async || (server.metric(r#"refusals_total{cause="slowed"}"#).await > 0.0).then_some(());
    eventually("the pings are read more slowly", slowed).await;
}

#[tokio::test]
async fn a_close_is_echoed() {
    for code in [1000, 1001, 4999] {
        assert_each_closes_with(code, &[("with a reason", close(code, b"bye"))]).await;
    }
    assert_each_closes_with(1005, &[("with no code", frame(FIN | CLOSE, b""))]).await;
}

#[tokio::test]
async fn a_ping_is_answered_even_inside_a_message() {
    let server = Server::start().await;
    let (unasked, ping) = (frame(FIN | PONG, b"unasked"), frame(FIN | PING, &[0xfe; 125]));
    let mut client = after(&server, &[unasked, frame(TEXT, br#"{"type":"ping","#), ping].concat()).await;
    let answer = tokio::time::timeout(PATIENCE, client.socket.next()).await.unwrap();
    assert_eq!(answer.unwrap().unwrap(), Message::Pong(vec![0xfe; 125].into()));

    client.socket.get_mut().write_all(&frame(FIN | MORE, br#""id":7}"#)).await.unwrap();
    assert_eq!(client.next().await, json!({"type": "pong", "id": 7}));
}
