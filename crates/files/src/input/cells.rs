//! A row's cells. A line is cut into them so that a stray quote cannot swallow the rows below.

use csv_core::{ReadRecordResult, ReaderBuilder};
use rungs_core::dictionary::quoted;

use super::lines::Lines;
use super::text::MAX_ROW_BYTES;
use crate::error::Cause;

/// In order of preference. A run of spaces counts as one.
pub const DELIMITERS: [u8; 4] = *b"\t;, ";
/// For a file of one column: no readable line holds this byte.
pub const NO_DELIMITER: u8 = 0;
/// How many further lines a quoted cell may take, unless it is expected to be long.
const MAX_CELL_LINES: usize = 100;

/// The byte that `--delimiter` means by this name.
pub fn delimiter_named(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" | b"\t" => Ok(b'\t'),
        b"space" | b" " => Ok(b' '),
        &[byte] if byte.is_ascii_punctuation() && byte != b'"' => Ok(byte),
        _ => Err("give `tab`, `space` or one punctuation mark other than a quote"),
    }
}

/// Whether CSV needs an apostrophe before this text, lest a spreadsheet run it.
/// Text that only looks guarded is guarded too, so that reading can undo it.
pub fn needs_formula_guard(text: &str) -> bool {
    matches!(text.bytes().find(|&byte| byte != b'\''), Some(b'=' | b'+' | b'-' | b'@'))
}

/// A quote that its line does not close.
pub struct OpenQuote {
    pub column: usize,
}

/// One value of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell<'a> {
    /// A table's cell, or a JSON string.
    Text(&'a str),
    /// Any other JSON value, as it was written but on one line.
    Json(&'a str),
}

impl<'a> Cell<'a> {
    /// What a table would show, where `null` is an empty cell.
    pub fn text(self) -> &'a str {
        match self {
            Self::Json("null") => "",
            Self::Text(text) | Self::Json(text) => text,
        }
    }
}

/// The cells of the row that was split last. Those of a line are trimmed.
#[derive(Default)]
pub struct Cells {
    delimiter: u8,
    text: String,
    /// Where each cell ends, and whether it is JSON.
    ends: Vec<(usize, bool)>,
    /// Slow to build, and few files have quotes.
    csv: Option<Box<csv_core::Reader>>,
}

impl Cells {
    pub fn new(delimiter: u8) -> Self {
        Self { delimiter, ..Self::default() }
    }

    pub fn delimiter(&self) -> u8 {
        self.delimiter
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Empty past the end of the row.
    pub fn cell(&self, column: usize) -> Cell<'_> {
        let Some(&(end, is_json)) = self.ends.get(column) else { return Cell::Text("") };
        let text = &self.text[column.checked_sub(1).map_or(0, |left| self.ends[left].0)..end];
        if is_json { Cell::Json(text) } else { Cell::Text(text) }
    }

    pub fn get(&self, column: usize) -> &str {
        self.cell(column).text()
    }

    /// The column with this heading, or else with this heading in another letter case.
    pub fn position(&self, heading: &str) -> Option<usize> {
        self.iter().position(|cell| cell == heading).or_else(|| {
            let heading = heading.trim().to_lowercase();
            self.iter().position(|cell| cell.trim().to_lowercase() == heading)
        })
    }

    /// The first few, for a message.
    pub fn examples(&self) -> String {
        let few: Vec<_> = self.iter().take(6).map(quoted).collect();
        few.join(", ") + if self.len() > few.len() { ", ..." } else { "" }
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
        let build = || Box::new(ReaderBuilder::new().delimiter(self.delimiter).build());
        let csv = self.csv.get_or_insert_with(build);
        csv.reset();
        let (_, _, written, column) = csv.read_record(line.as_bytes(), &mut bytes, &mut ends);
        let (result, ..) = csv.read_record(b"\n", &mut bytes[written..], &mut ends[column..]);
        if result != ReadRecordResult::Record {
            return Err(OpenQuote { column });
        }
        let mut start = 0;
        for &end in &ends[..=column] {
            let cell = String::from_utf8_lossy(&bytes[start..end]);
            // CSV sees no quotes after `, `, but people type them there.
            let typed = cell.strip_prefix(" \"").and_then(|cell| cell.trim_end().strip_suffix('"'));
            self.push_trimmed(typed.unwrap_or(&cell));
            start = end;
        }
        Ok(())
    }

    pub fn split_ignoring_quotes(&mut self, line: &str) {
        self.clear();
        if self.delimiter == b' ' {
            line.split_whitespace().for_each(|cell| self.push_trimmed(cell));
        } else {
            line.split(char::from(self.delimiter)).for_each(|cell| self.push_trimmed(cell));
        }
    }

    /// Splits a row whose first line leaves a quote open. If no later line
    /// closes it as CSV does, those lines are put back and this gives false.
    pub fn split_across(
        &mut self,
        first: &str,
        lines: &mut Lines<'_>,
        may_be_long: bool,
    ) -> Result<bool, Cause> {
        if matches!(self.delimiter, b' ' | NO_DELIMITER) {
            return Ok(false);
        }
        let mut row = first.to_owned();
        let mut taken = Vec::new();
        while (may_be_long || taken.len() < MAX_CELL_LINES) && row.len() < MAX_ROW_BYTES {
            let Some(line) = lines.wait()? else { break };
            row.push('\n');
            row.push_str(&line.text);
            let unescaped = line.text.replace("\"\"", "");
            if taken.push_mut(line).fault.is_some() {
                break;
            }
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

    pub fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }

    pub fn push(&mut self, cell: Cell<'_>) {
        let (Cell::Text(text) | Cell::Json(text)) = cell;
        self.text.push_str(text);
        self.ends.push((self.text.len(), matches!(cell, Cell::Json(_))));
    }

    fn push_trimmed(&mut self, cell: &str) {
        let cell = cell.trim();
        if cell.is_empty() && self.delimiter == b' ' {
            return;
        }
        let unguarded = cell.strip_prefix('\'').filter(|rest| needs_formula_guard(rest));
        self.push(Cell::Text(unguarded.unwrap_or(cell)));
    }
}

impl<'a> FromIterator<&'a str> for Cells {
    fn from_iter<I: IntoIterator<Item = &'a str>>(texts: I) -> Self {
        let mut cells = Self::default();
        texts.into_iter().for_each(|text| cells.push(Cell::Text(text)));
        cells
    }
}
