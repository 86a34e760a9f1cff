//! Names with their index, and reports.

use super::sql::{self, execute, first_row, rows};
use crate::config::MAX_REPORTS;
use crate::ids::PlayerId;
use crate::names::Name;
use crate::search;
use crate::store::{NameList, Naming, Page, Report};
use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Connection, Row, params};

/// Takes the player's last name out of the index, with any that was reset, and enters this one.
pub fn index_name(db: &Connection, player: PlayerId, name: Option<&Name>) -> Result<()> {
    let query = "SELECT keys FROM namings WHERE player = ?";
    if let Some(old_keys) = first_row(db, query, [player], |row| Ok(sql::text(row, 0).to_owned()))? {
        for key in old_keys.split(' ') {
            execute(db, "DELETE FROM name_keys WHERE key = ? AND player = ?", params![key, player])?;
        }
        execute(db, "DELETE FROM namings WHERE player = ?", [player])?;
    }
    let Some(name) = name else { return Ok(()) };
    let keys = search::keys(name);
    for key in &keys {
        execute(db, "INSERT OR IGNORE INTO name_keys VALUES (?, ?)", params![key, player])?;
    }
    let values = params![player, Timestamp::now().as_microsecond(), keys.join(" ")];
    execute(db, "INSERT INTO namings VALUES (?, ?, ?, NULL)", values)?;
    Ok(())
}

pub fn reset_name(db: &Connection, player: PlayerId) -> Result<()> {
    let set_aside = "INSERT INTO namings SELECT id, 0, '', name FROM people WHERE id = ?
        ON CONFLICT DO UPDATE SET reset = excluded.reset";
    execute(db, set_aside, [player])?;
    execute(db, "DELETE FROM people WHERE id = ?", [player])?;
    Ok(())
}

pub fn restore_name(db: &Connection, player: PlayerId) -> Result<()> {
    let put_back = "REPLACE INTO people SELECT player, reset FROM namings WHERE player = ? AND reset IS NOT NULL";
    execute(db, put_back, [player])?;
    execute(db, "UPDATE namings SET reset = NULL WHERE player = ?", [player])?;
    Ok(())
}

pub fn list_names(db: &Connection, list: &NameList, page: Page) -> Result<Vec<PlayerId>> {
    let limit = page.limit as i64;
    let offset = page.offset as i64;
    let read = |row: &Row| Ok(row.get::<_, PlayerId>(0).ok());
    let players = match list {
        NameList::Newest => {
            rows(db, "SELECT player FROM namings ORDER BY at DESC LIMIT ? OFFSET ?", [limit, offset], read)?
        }
        NameList::Reset => {
            let query = "SELECT player FROM namings WHERE reset IS NOT NULL ORDER BY at DESC LIMIT ? OFFSET ?";
            rows(db, query, [limit, offset], read)?
        }
        NameList::Matching(key) => {
            let query = "SELECT player FROM name_keys WHERE key >= ? AND key < ? ORDER BY key, player LIMIT ? OFFSET ?";
            rows(db, query, params![key, format!("{key}{}", char::MAX), limit, offset], read)?
        }
    };
    Ok(players.into_iter().flatten().collect())
}

pub fn naming(db: &Connection, player: PlayerId) -> Result<Naming> {
    let read = |row: &Row| {
        let reset: Option<String> = row.get("reset").unwrap_or_default();
        Ok(Naming { at: row.get("at").ok(), reset: reset.map(Name::from) })
    };
    Ok(first_row(db, "SELECT at, reset FROM namings WHERE player = ?", [player], read)?.unwrap_or_default())
}

pub fn add_report(db: &Connection, report: &Report) -> Result<()> {
    let add = "INSERT INTO reports VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
        SET of_name = of_name + excluded.of_name, of_score = of_score + excluded.of_score, at = excluded.at";
    execute(db, add, params![report.player, report.round, report.of_name, report.of_score, report.at])?;
    let trim = "DELETE FROM reports WHERE rowid IN (SELECT rowid FROM reports ORDER BY at DESC LIMIT -1 OFFSET ?)";
    execute(db, trim, [MAX_REPORTS as i64])?;
    Ok(())
}

pub fn reports(db: &Connection) -> Result<Vec<Report>> {
    let reports = rows(db, "SELECT * FROM reports ORDER BY at DESC", [], |row| Ok(report(row).ok()))?;
    Ok(reports.into_iter().flatten().collect())
}

fn report(row: &Row) -> Result<Report> {
    Ok(Report {
        player: row.get("player")?,
        round: row.get("round")?,
        of_name: row.get("of_name")?,
        of_score: row.get("of_score")?,
        at: row.get("at")?,
    })
}
