//! CSV that opens correctly in a spreadsheet, with people's text staying text.

use super::reply::Document;
use crate::engine::Level;
use crate::ids::Id;
use crate::words::tidy;
use axum::body::Body;
use axum::http::{HeaderMap, HeaderName, header};
use axum::response::{IntoResponse, Response};

const MEDIA_TYPE: &str = "text/csv; charset=utf-8";

/// With a byte-order mark, without which Excel misreads every name that is not ASCII.
pub fn heading(columns: &[&str]) -> Vec<u8> {
    format!("\u{FEFF}{}\r\n", columns.join(",")).into()
}

pub fn lines(rows: impl IntoIterator<Item = Vec<String>>) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
    for row in rows {
        writer.write_record(row).expect("each row has every column");
    }
    writer.into_inner().expect("writing to memory cannot fail")
}

pub fn file(request: &HeaderMap, name: &str, body: Vec<u8>) -> Response {
    (attachment(name), Document::new(MEDIA_TYPE, body).answer(request)).into_response()
}

pub fn streamed_file(name: &str, body: Body) -> Response {
    (attachment(name), [(header::CONTENT_TYPE, MEDIA_TYPE), (header::CACHE_CONTROL, "no-store")], body).into_response()
}

/// A browser takes this name for the file, whatever the link to it says.
fn attachment(name: &str) -> [(HeaderName, String); 1] {
    [(header::CONTENT_DISPOSITION, format!("attachment; filename=\"gridcade-{name}.csv\""))]
}

/// Text that a spreadsheet will keep as text. It would run `=1+1`, and convert `007`, `TRUE` or `Mar 1`.
pub fn cell(text: &str) -> String {
    const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let plain = tidy(text);
    let has_digit = plain.contains(|c: char| c.is_ascii_digit());
    let dated = has_digit && MONTHS.iter().any(|month| plain.starts_with(month));
    let numeric = has_digit && !plain.starts_with(char::is_alphabetic);
    let formula = plain.starts_with(['=', '+', '-', '@', '#', '\'']) || plain == "true" || plain == "false";
    let mut cell = String::from(if dated || numeric || formula { "'" } else { "" });
    // Where the list separator is `;`, a spreadsheet starts a new cell after each one.
    for (index, part) in text.split(';').enumerate() {
        if index > 0 {
            cell.push_str(if begins_a_formula(part) { ";'" } else { ";" });
        }
        cell.push_str(part);
    }
    cell
}

fn begins_a_formula(text: &str) -> bool {
    text.trim_start_matches(|c: char| c.is_whitespace() || c == '"').starts_with(['=', '+', '-', '@'])
}

/// Now and then an id is all digits, or digits around an `e`.
pub fn id_cell(id: Id) -> String {
    let id = id.to_string();
    if id.parse::<f64>().is_ok() { format!("'{id}") } else { id }
}

/// What a spreadsheet calls a player.
pub fn kind_cell(bot: bool, opponent: Option<Level>) -> &'static str {
    match opponent {
        Some(_) => "opponent",
        None if bot => "bot",
        None => "person",
    }
}
