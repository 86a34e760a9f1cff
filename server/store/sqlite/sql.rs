//! Running statements, and reading their rows.

use crate::ids::{Code, Id};
use crate::store::{Document, Resumable};
use anyhow::Result;
use rusqlite::types::{Assign, FromSql, FromSqlResult, ToSql, ValueRef};
use rusqlite::{Connection, Params, Row};

/// Returns how many rows changed.
pub fn execute(db: &Connection, statement: &str, values: impl Params) -> Result<usize> {
    Ok(db.prepare_cached(statement)?.execute(values)?)
}

pub fn each_row(
    db: &Connection,
    query: &str,
    values: impl Params,
    mut visit: impl FnMut(&Row) -> Result<()>,
) -> Result<()> {
    let mut statement = db.prepare_cached(query)?;
    let mut rows = statement.query(values)?;
    while let Some(row) = rows.next()? {
        visit(row)?;
    }
    Ok(())
}

pub fn rows<T>(db: &Connection, query: &str, values: impl Params, read: impl Fn(&Row) -> Result<T>) -> Result<Vec<T>> {
    many_rows(db, query, values, 0, read)
}

/// Makes room for the `expected` rows at once. A long list that grows step by step leaves memory behind.
pub fn many_rows<T>(
    db: &Connection,
    query: &str,
    values: impl Params,
    expected: usize,
    read: impl Fn(&Row) -> Result<T>,
) -> Result<Vec<T>> {
    let mut all = Vec::with_capacity(expected);
    each_row(db, query, values, |row| {
        all.push(read(row)?);
        Ok(())
    })?;
    Ok(all)
}

pub fn first_row<T>(
    db: &Connection,
    query: &str,
    values: impl Params,
    read: impl Fn(&Row) -> Result<T>,
) -> Result<Option<T>> {
    db.prepare_cached(query)?.query_and_then(values, read)?.next().transpose()
}

pub fn number(db: &Connection, query: &str, values: impl Params) -> Result<u64> {
    let number: i64 = db.prepare_cached(query)?.query_row(values, |row| row.get(0))?;
    Ok(number as u64)
}

// A damaged value reads as an empty one, so that it does not fail the query that it is in.

pub fn bytes<'a>(row: &'a Row, column: usize) -> &'a [u8] {
    row.get_ref_unwrap(column).as_bytes().unwrap_or_default()
}

pub fn text<'a>(row: &'a Row, column: usize) -> &'a str {
    row.get_ref_unwrap(column).as_str().unwrap_or_default()
}

/// From the first column.
pub fn code(row: &Row) -> Option<Code> {
    text(row, 0).parse().ok()
}

/// From the columns of the table of sessions that bear these names.
pub fn document(row: &Row) -> Result<Document> {
    let unfinished = match (row.get("player"), row.get("unfinished")) {
        (Ok(player), Ok(json)) => Some(Resumable { player, json }),
        _ => None,
    };
    let party = row.get("party").unwrap_or_default();
    Ok(Document { party, expires: row.get("expires").unwrap_or_default(), unfinished })
}

impl ToSql for Id {
    fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
        self.0.to_sql(parameter)
    }
}

impl FromSql for Id {
    fn column_result(value: ValueRef) -> FromSqlResult<Id> {
        FromSql::column_result(value).map(Id)
    }
}
