//! Broken and greedy clients for the soak, each kind from loopback addresses of its own.

use crate::link::{TEXT, UPGRADE, clock, dial, frame, request};
use crate::plan::Plan;
use anyhow::Result;
use serde_json::json;
use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::thread::{scope, sleep};
use std::time::Duration;

const HELLO: &str = r#"{"type":"hello","name":"Rogue"}"#;
const WHOLE_STATES: &str = r#"{"type":"hello","diffs":false}"#;
const LARGE_2048: &str = r#"{"type":"create","game":"2048","options":{"size":8}}"#;
const FAST_SNAKE: &str = r#"{"type":"create","game":"snake","options":{"wrap":true,"tick_ms":20}}"#;
const SNAKE: &str = r#"{"type":"create","game":"snake"}"#;
const START: &str = r#"{"type":"start"}"#;
const MOVES: [&str; 2] = [r#"{"type":"move","dir":"left"}"#, r#"{"type":"move","dir":"down"}"#];
const ADDRESSES: usize = 4;
const PAUSE: Duration = Duration::from_millis(20);

/// What one connection does, until the deadline at the latest.
type Visit = fn(&mut TcpStream, Duration) -> io::Result<()>;

/// Each kind's name, how many there are at once, and its behaviour.
const KINDS: [(&str, usize, Visit); 7] = [
    ("flood_moves", 40, |stream, until| flood(stream, until, &MOVES)),
    ("flood_syncs", 20, |stream, until| flood(stream, until, &[r#"{"type":"sync"}"#])),
    ("flood_http", 4, flood_http),
    ("stall_reading", 100, stall_reading),
    ("stall_headers", 100, stall_headers),
    ("garbage", 4, garbage),
    ("churn", 4, churn),
];

/// Reports how many connections each kind made.
pub fn measure(plan: &Plan) -> Result<()> {
    println!();
    let until = clock() + plan.window();
    let mut visits = serde_json::Map::new();
    scope(|scope| {
        let mut kinds = Vec::new();
        for ((name, count, visit), group) in KINDS.into_iter().zip(1..) {
            let spawn = |number| scope.spawn(move || keep_visiting(plan.port, group, number % ADDRESSES, visit, until));
            kinds.push((name, (0..count).map(spawn).collect::<Vec<_>>()));
        }
        for (name, threads) in kinds {
            let total: u64 = threads.into_iter().map(|thread| thread.join().expect("a rogue panicked")).sum();
            visits.insert(name.into(), total.into());
        }
    });
    println!("{}", json!(visits));
    Ok(())
}

/// Returns how many connections it made.
fn keep_visiting(port: u16, group: u8, address: usize, visit: Visit, until: Duration) -> u64 {
    let mut visits = 0;
    while clock() < until {
        // Being refused or cut off is what a rogue expects.
        if let Ok(mut stream) = dial(port, group, address) {
            visits += 1;
            _ = stream.set_read_timeout(Some(Duration::from_secs(1)));
            _ = stream.set_write_timeout(Some(PAUSE));
            _ = visit(&mut stream, until);
        }
        sleep(PAUSE);
    }
    visits
}

fn frames(messages: &[&str]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for message in messages {
        frame(&mut bytes, TEXT, &[message.as_bytes()]);
    }
    bytes
}

fn open(stream: &mut TcpStream, messages: &[&str]) -> io::Result<()> {
    stream.write_all(request("GET", "/ws", UPGRADE).as_bytes())?;
    skim(stream)?;
    stream.write_all(&frames(messages))
}

/// Reads once. An error means that the server has hung up.
fn skim(stream: &mut TcpStream) -> io::Result<()> {
    match stream.read(&mut [0; 1 << 16]) {
        Ok(0) => Err(io::ErrorKind::UnexpectedEof.into()),
        other => unless_waiting(other).map(drop),
    }
}

fn unless_waiting(outcome: io::Result<usize>) -> io::Result<usize> {
    outcome.or_else(|error| if error.kind() == io::ErrorKind::WouldBlock { Ok(0) } else { Err(error) })
}

/// Offers `batch` fifty times a second, or as fast as the server takes it.
fn pour(stream: &mut TcpStream, until: Duration, batch: &[u8], reading: bool) -> io::Result<()> {
    stream.set_nonblocking(true)?;
    let mut sent = 0;
    while clock() < until {
        sent = (sent + unless_waiting(stream.write(&batch[sent..]))?) % batch.len();
        if reading {
            skim(stream)?;
        }
        sleep(if reading { PAUSE } else { PAUSE * 10 });
    }
    Ok(())
}

/// For a minute at a time, in case a new connection should bring a new burst.
fn flood(stream: &mut TcpStream, until: Duration, messages: &[&str]) -> io::Result<()> {
    open(stream, &[HELLO, LARGE_2048, START])?;
    pour(stream, until.min(clock() + Duration::from_mins(1)), &frames(&messages.repeat(100)), true)
}

fn flood_http(stream: &mut TcpStream, until: Duration) -> io::Result<()> {
    let requests = ["/scores?limit=1000", "/sessions?limit=1000", "/"].map(|path| request("GET", path, ""));
    pour(stream, until, requests.concat().repeat(10).as_bytes(), true)
}

/// Asks for a great deal, and reads none of it.
fn stall_reading(stream: &mut TcpStream, until: Duration) -> io::Result<()> {
    open(stream, &[WHOLE_STATES, FAST_SNAKE, START])?;
    pour(stream, until, &frames(&[r#"{"type":"ping"}"#]), false)
}

fn stall_headers(stream: &mut TcpStream, until: Duration) -> io::Result<()> {
    stream.write_all(b"GET / HTTP/1.1\r\nX-Slow: ")?;
    pour(stream, until, b"z", false)
}

/// Random bytes in place of HTTP, of frames or of JSON.
fn garbage(stream: &mut TcpStream, _: Duration) -> io::Result<()> {
    let length = fastrand::usize(1..12_000);
    let noise: Vec<u8> = std::iter::repeat_with(|| fastrand::u8(..)).take(length).collect();
    match fastrand::u8(..3) {
        0 => stream.write_all(&noise)?,
        1 => open(stream, &[HELLO]).and_then(|()| stream.write_all(&noise))?,
        _ => open(stream, &[HELLO, &noise.iter().map(|byte| char::from(byte % 128)).collect::<String>()])?,
    }
    skim(stream)
}

/// Starts a game and vanishes.
fn churn(stream: &mut TcpStream, _: Duration) -> io::Result<()> {
    open(stream, &[HELLO, SNAKE, START])?;
    skim(stream)?;
    sleep(PAUSE);
    Ok(())
}
