//! Someone else's text as one value of JSON or CSV.

use rungs_files::needs_formula_guard;

use crate::cli::console::printable;

pub fn put_json_text(out: &mut Vec<u8>, text: &str) {
    serde_json::to_writer(out, text).expect("text can always be written to memory");
}

/// A word, which stays on one line and is never taken for a formula.
pub fn put_csv_word(out: &mut Vec<u8>, text: &str) {
    let text = printable(text.trim());
    put_quoted(out, &text, needs_formula_guard(&text));
}

/// A copied cell, which keeps its line breaks, and stays a number if it is one.
pub fn put_csv_text(out: &mut Vec<u8>, text: &str) {
    let text = text.trim().lines().map(printable).collect::<Vec<_>>().join("\n");
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    put_quoted(out, &text, needs_formula_guard(&text) && !is_number);
}

fn put_quoted(out: &mut Vec<u8>, text: &str, is_guarded: bool) {
    let guard = if is_guarded { "'" } else { "" };
    // Many spreadsheets part cells at semicolons as well.
    if text.contains([',', ';', '"', '\n']) {
        out.extend_from_slice(format!("\"{guard}{}\"", text.replace('"', "\"\"")).as_bytes());
    } else {
        out.extend_from_slice(guard.as_bytes());
        out.extend_from_slice(text.as_bytes());
    }
}
