//! Requests on kept-alive connections, one in flight on each. Stdin lists them: HTTP paths, or Redis commands.

use crate::link::{Inbox, Link, clock, request};
use crate::plan::Plan;
use crate::tally::Tally;
use anyhow::{Result, ensure};
use mio::{Events, Poll};
use std::time::Duration;

pub fn measure(plan: &Plan) -> Result<()> {
    let requests = std::io::stdin().lines().map(|line| Ok(encode(&line?))).collect::<Result<Vec<_>>>()?;
    let mut requests = requests.iter().cycle();
    let mut ask = |link: &mut Link| {
        link.out.extend(requests.next().into_iter().flat_map(|request| request.bytes()));
        link.flush().map(|()| clock())
    };
    let mut poll = Poll::new()?;
    let mut events = Events::with_capacity(256);
    let mut inbox = Inbox::new();
    let mut links = Vec::new();
    for index in 0..plan.in_flight {
        let mut link = Link::connect(&poll, plan.port, index)?;
        links.push((ask(&mut link)?, link));
    }
    let mut pump = |time: Duration, tally: &mut Tally| {
        let deadline = clock() + time;
        while clock() < deadline {
            poll.poll(&mut events, Some(plan.patience()))?;
            for event in &events {
                let began = clock();
                let (sent, link) = &mut links[event.token().0];
                link.receive(&mut inbox)?;
                if is_whole(link, &inbox.data)? {
                    tally.bytes += inbox.data.len();
                    tally.count(Some(inbox.at.saturating_sub(*sent)));
                    *sent = ask(link)?;
                } else {
                    link.partial.extend(&inbox.data);
                }
                tally.busy += clock() - began;
            }
        }
        anyhow::Ok(())
    };
    pump(plan.warmup(), &mut Tally::default())?;
    let mut tally = Tally::begin();
    pump(plan.window(), &mut tally)?;
    tally.end(0);
    Ok(())
}

fn encode(line: &str) -> String {
    if line.starts_with('/') {
        return request("GET", line, "Accept-Encoding: gzip\r\n");
    }
    let words: Vec<_> = line.split(' ').map(|word| format!("${}\r\n{word}\r\n", word.len())).collect();
    format!("*{}\r\n{}", words.len(), words.concat())
}

fn is_whole(link: &mut Link, answer: &[u8]) -> Result<bool> {
    ensure!(!answer.starts_with(b"-"), "Redis answered {}", answer.escape_ascii());
    let Some(array) = answer.strip_prefix(b"*") else { return Ok(link.parse(answer)?.is_some()) };
    // An array of strings: its length, then two lines for each.
    let Some((length, items)) = str::from_utf8(array)?.split_once("\r\n") else { return Ok(false) };
    Ok(items.bytes().filter(|&byte| byte == b'\n').count() == 2 * length.parse::<usize>()?)
}
