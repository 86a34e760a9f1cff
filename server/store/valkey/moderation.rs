//! Reading the index of names, and reports.

use super::connection::Connection;
use crate::ids::PlayerId;
use crate::names::Name;
use crate::search;
use crate::store::{NameList, Naming, Page, Report};
use anyhow::Result;
use jiff::Timestamp;
use redis::{Cmd, ToRedisArgs};
use std::collections::HashMap;

/// The arguments of `put_name` in `names.lua`.
pub fn name_values(player: PlayerId, name: Option<&Name>) -> impl ToRedisArgs + use<> {
    let name = name.map_or_default(Name::to_string);
    let keys = search::keys(&name).join(" ");
    (player.to_string(), name, keys, Timestamp::now().as_microsecond())
}

pub async fn list_names(valkey: &Connection, list: &NameList, page: Page) -> Result<Vec<PlayerId>> {
    let first = page.offset as isize;
    let count = page.limit as isize;
    let read = match list {
        NameList::Newest => Cmd::zrevrange("gridcade:named", first, first + count - 1),
        NameList::Reset => Cmd::zrevrange("gridcade:resets", first, first + count - 1),
        NameList::Matching(key) => {
            let end = format!("({key}{}", char::MAX);
            Cmd::zrangebylex_limit("gridcade:name_index", format!("[{key}"), end, first, count)
        }
    };
    let members: Vec<String> = valkey.run(&read).await?;
    Ok(members.iter().filter_map(|member| member.rsplit(' ').next()?.parse().ok()).collect())
}

pub async fn namings(valkey: &Connection, players: &[PlayerId]) -> Result<Vec<Naming>> {
    let mut times = redis::pipe();
    let mut resets = redis::pipe();
    for player in players {
        times.zscore("gridcade:named", player.to_string());
        resets.hget("gridcade:reset_names", player.to_string());
    }
    let times: Vec<Option<f64>> = valkey.run_all(&times).await?;
    let resets: Vec<Option<String>> = valkey.run_all(&resets).await?;
    let mut namings = Vec::new();
    for (at, reset) in times.into_iter().zip(resets) {
        namings.push(Naming { at: at.map(|at| at as i64), reset: reset.map(Name::from) });
    }
    Ok(namings)
}

pub async fn reset_names(valkey: &Connection) -> Result<Vec<(PlayerId, Name)>> {
    let mut names = Vec::new();
    for (player, name) in valkey.run::<Vec<(String, String)>>(&Cmd::hgetall("gridcade:reset_names")).await? {
        names.push((player.parse()?, name.into()));
    }
    Ok(names)
}

pub async fn reports(valkey: &Connection) -> Result<Vec<Report>> {
    let rows: Vec<(String, f64)> = valkey.run(&Cmd::zrevrange_withscores("gridcade:reports", 0, -1)).await?;
    let counts: HashMap<String, u32> = valkey.run(&Cmd::hgetall("gridcade:report_counts")).await?;
    let read = |(row, at): &(String, f64)| {
        let (player, round) = row.split_once(' ')?;
        Some(Report {
            player: player.parse().ok()?,
            round: round.parse().ok()?,
            of_name: *counts.get(&format!("{row} name"))?,
            of_score: *counts.get(&format!("{row} score"))?,
            at: *at as i64,
        })
    };
    Ok(rows.iter().filter_map(read).collect())
}
