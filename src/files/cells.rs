//! Cuts a line into cells, so that a stray quote cannot swallow the rows below it.

use std::io::{self, Read};

use csv_core::{ReadRecordResult, ReaderBuilder};

use super::lines::{Lines, MAX_LINE_BYTES};

/// In order of preference. A run of spaces counts as one.
pub const DELIMITERS: [u8; 4] = *b"\t;, ";
/// For a file of one column: no readable line holds this byte.
pub const NO_DELIMITER: u8 = 0;
/// How many further lines a quoted cell may take.
const MAX_CELL_LINES: usize = 100;

/// Whether CSV needs an apostrophe before this text, lest a spreadsheet run it.
/// Text that only looks guarded is guarded too, so that reading can undo it.
pub fn needs_formula_guard(text: &str) -> bool {
    matches!(text.bytes().find(|&byte| byte != b'\''), Some(b'=' | b'+' | b'-' | b'@'))
}

/// A quote that its line does not close.
pub struct OpenQuote {
    pub column: usize,
}

/// The trimmed cells of the line that was split last.
pub struct Cells {
    delimiter: u8,
    text: String,
    bounds: Vec<usize>,
    csv: csv_core::Reader,
}

impl Cells {
    pub fn new(delimiter: u8) -> Self {
        let csv = ReaderBuilder::new().delimiter(delimiter).build();
        Self { delimiter, text: String::new(), bounds: vec![0], csv }
    }

    pub fn delimiter(&self) -> u8 {
        self.delimiter
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Empty past the end of the row.
    pub fn get(&self, column: usize) -> &str {
        if column < self.len() {
            &self.text[self.bounds[column]..self.bounds[column + 1]]
        } else {
            ""
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|column| self.get(column))
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.iter().filter(|cell| !cell.is_empty())
    }

    pub fn split(&mut self, line: &str) -> Result<(), OpenQuote> {
        if !line.contains('"') {
            self.split_ignoring_quotes(line);
            return Ok(());
        }
        self.clear();
        let mut bytes = vec![0; line.len() + 1];
        let mut ends = vec![0; line.bytes().filter(|&byte| byte == self.delimiter).count() + 2];
        self.csv.reset();
        let (_, _, written, column) = self.csv.read_record(line.as_bytes(), &mut bytes, &mut ends);
        let (result, ..) = self.csv.read_record(b"\n", &mut bytes[written..], &mut ends[column..]);
        if result != ReadRecordResult::Record {
            return Err(OpenQuote { column });
        }
        let mut start = 0;
        for &end in &ends[..=column] {
            let cell = String::from_utf8_lossy(&bytes[start..end]);
            // CSV sees no quotes after `, `, but people type them there.
            let typed = cell.strip_prefix(" \"").and_then(|cell| cell.trim_end().strip_suffix('"'));
            self.push(typed.unwrap_or(&cell));
            start = end;
        }
        Ok(())
    }

    pub fn split_ignoring_quotes(&mut self, line: &str) {
        self.clear();
        if self.delimiter == b' ' {
            line.split_whitespace().for_each(|cell| self.push(cell));
        } else {
            line.split(char::from(self.delimiter)).for_each(|cell| self.push(cell));
        }
    }

    /// Splits a row whose first line leaves a quote open. If no later line
    /// closes it as CSV does, those lines are put back and this gives false.
    pub fn split_across(&mut self, first: &str, lines: &mut Lines<impl Read>) -> io::Result<bool> {
        if matches!(self.delimiter, b' ' | NO_DELIMITER) {
            return Ok(false);
        }
        let mut row = first.to_owned();
        let mut taken = Vec::new();
        while taken.len() < MAX_CELL_LINES && row.len() < MAX_LINE_BYTES {
            let Some(line) = lines.wait()? else { break };
            row.push('\n');
            row.push_str(&line.text);
            let unescaped = line.text.replace("\"\"", "");
            taken.push(line);
            let Some((_, after)) = unescaped.split_once('"') else { continue };
            if after.bytes().next().is_some_and(|next| next != self.delimiter) {
                break;
            }
            if self.split(&row).is_ok() {
                return Ok(true);
            }
        }
        lines.put_back(taken);
        Ok(false)
    }

    fn clear(&mut self) {
        self.text.clear();
        self.bounds.truncate(1);
    }

    fn push(&mut self, cell: &str) {
        let cell = cell.trim();
        if cell.is_empty() && self.delimiter == b' ' {
            return;
        }
        let unguarded = cell.strip_prefix('\'').filter(|rest| needs_formula_guard(rest));
        self.text.push_str(unguarded.unwrap_or(cell));
        self.bounds.push(self.text.len());
    }
}
