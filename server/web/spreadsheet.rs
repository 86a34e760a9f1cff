//! CSV that opens correctly in a spreadsheet, with people's text staying text.

use super::reply::Document;
use crate::ids::Id;
use crate::words::tidy;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};

/// With a byte-order mark, without which Excel misreads every name that is not ASCII.
pub fn csv(request: &HeaderMap, file: &str, columns: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Response {
    let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::from("\u{FEFF}"));
    writer.write_record(columns).expect("writing to memory cannot fail");
    for row in rows {
        writer.write_record(row).expect("each row has every column");
    }
    let body = writer.into_inner().expect("writing to memory cannot fail");
    let attachment = [(header::CONTENT_DISPOSITION, format!("attachment; filename=\"{file}.csv\""))];
    (attachment, Document::new("text/csv; charset=utf-8", body).answer(request)).into_response()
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
