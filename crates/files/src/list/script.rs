//! Knows a list that stands in a program, whatever the file is called.

use crate::input::content_lines;

/// Whether the entries that were skipped are nearly all of the text, and are punctuated as code.
pub fn is_mostly_code(text: &str, skipped_bytes: usize) -> bool {
    let is_punctuated = |line: &str| line.contains(['=', '[', '{']) || line.ends_with("',");
    skipped_bytes > 0
        && skipped_bytes * 10 >= content_lines(text).map(str::len).sum::<usize>() * 9
        && content_lines(text).any(is_punctuated)
}

/// Whether an array of strings is assigned or passed, and not on every line as in a table.
pub fn has_array_literal(text: &str) -> bool {
    let opens_one = |line: &str| {
        line.match_indices(['[', '{']).any(|(at, _)| {
            let inside = line[at + 1..].trim_start();
            line[..at].trim_end().ends_with(['=', '('])
                && (inside.is_empty() || inside.starts_with(['"', '\'']))
        })
    };
    let literals = content_lines(text).filter(|line| opens_one(line)).count();
    literals == 1 || literals > 0 && literals * 2 < content_lines(text).count()
}
