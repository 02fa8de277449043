//! A row's cells, and whether each is a word or a number.
//!
//! Lines are split one at a time, so that a stray quote cannot swallow the rows below.

use csv_core::{ReadFieldResult, ReaderBuilder};
use rungs_core::dictionary::quoted;
use unicode_normalization::char::is_combining_mark;

use super::lines::{Lines, is_line_end};
use super::source::MAX_ROW_BYTES;
use crate::message::ReadError;

/// In order of preference. A run of spaces counts as one.
pub const DELIMITERS: [u8; 4] = *b"\t;, ";
/// The delimiter of a file with one column. It splits nothing, since no readable line has a NUL.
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

/// The bytes of the whole lines, at the start of some text, that surely leave no quote open. It stops
/// at any quote that is not where CSV puts one, since only splitting tells what that means.
pub fn lines_with_closed_quotes(text: &[u8], delimiter: u8) -> usize {
    if !text.contains(&b'"') {
        return text.len();
    }
    let (mut closed, mut is_open, mut before) = (0, false, delimiter);
    for (at, &byte) in text.iter().enumerate() {
        let may_open = before == delimiter || before == b'"' || is_line_end(before);
        match byte {
            b'"' if is_open || may_open => is_open = !is_open,
            b'\n' | b'\r' if !is_open => closed = at + 1,
            b'"' | b'\n' | b'\r' => break,
            _ => {}
        }
        before = byte;
    }
    closed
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
    /// Made when first needed, since it is slow to build and few files have quotes.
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

    /// The cell in a column, which is empty past the end of the row.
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

    /// The first few cells, quoted for a message.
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
        let (line, mut bytes) = (format!("{line}\n"), vec![0; line.len() + 1]);
        let build = || Box::new(ReaderBuilder::new().delimiter(self.delimiter).build());
        let mut csv = self.csv.take().unwrap_or_else(build);
        csv.reset();
        let mut rest = &line[..];
        let result = loop {
            // CSV sees no quotes after `, `, but people type them there.
            rest =
                Some(rest.trim_start_matches(' ')).filter(|r| r.starts_with('"')).unwrap_or(rest);
            let (result, read, written) = csv.read_field(rest.as_bytes(), &mut bytes);
            let ReadFieldResult::Field { record_end } = result else {
                break Err(OpenQuote { column: self.len() });
            };
            // The quotes of `"Hamlet" role` do not enclose the cell, so they are part of its text.
            let typed = rest[..read - 1].trim();
            let inside = typed.strip_prefix('"').and_then(|typed| typed.strip_suffix('"'));
            if inside.is_some_and(|inside| inside.split("\"\"").all(|part| !part.contains('"'))) {
                self.push_trimmed(&String::from_utf8_lossy(&bytes[..written]));
            } else {
                self.push_trimmed(typed);
            }
            if record_end {
                break Ok(());
            }
            rest = &rest[read..];
        };
        self.csv = Some(csv);
        result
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
    ) -> Result<bool, ReadError> {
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

/// A clue with one space in place of each run of line breaks and tabs.
pub fn on_one_line(clue: &str) -> String {
    let breaks =
        |c: char| c.is_control() && c.is_whitespace() || matches!(c, '\u{2028}' | '\u{2029}');
    Vec::from_iter(clue.split(breaks).map(str::trim).filter(|part| !part.is_empty())).join(" ")
}

/// Whether some text has only letters. Marks and joiners spell many scripts' words.
pub fn is_letters(text: &str) -> bool {
    let spells =
        |c: char| c.is_alphabetic() || is_combining_mark(c) || matches!(c, '\u{200c}' | '\u{200d}');
    !text.is_empty() && text.chars().all(spells)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Decimal {
    Point,
    Comma,
}

impl Decimal {
    pub fn parse(self, text: &str) -> Option<f64> {
        let text = text.trim_end_matches('%').trim_end();
        let digits = text.trim_start_matches(['-', '−', '+']);
        if !digits.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            return None;
        }
        let (decimal, thousands) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
        let marks = [thousands, ' ', '\u{a0}', '\u{202f}', '\'', '’', '_'];
        if let Some((first, rest)) = whole.split_once(marks) {
            let in_threes = rest.split(marks).all(|group| group.len() == 3);
            if !in_threes || !(1..=3).contains(&first.len()) || first.starts_with('0') {
                return None;
            }
        }
        let mut plain = whole.replace(marks, "");
        if !fraction.is_empty() {
            plain.extend([".", fraction]);
        }
        let size = plain.parse::<f64>().ok().filter(|size| size.is_finite())?;
        Some(if text.starts_with(['-', '−']) { 0.0 - size } else { size })
    }
}

pub fn is_number(text: &str) -> bool {
    Decimal::Point.parse(text).or_else(|| Decimal::Comma.parse(text)).is_some()
}

/// Works out a column's decimal mark from all of its cells.
#[derive(Default)]
pub struct Notation {
    proven: Option<Decimal>,
    /// The first cell, such as `1,234`, that has a different value in each notation.
    doubtful: Option<String>,
    /// The first cell that contradicts those above it, and its line.
    pub conflict: Option<(u64, String)>,
}

impl Notation {
    /// Takes in a cell, and tells whether it is a number at all.
    pub fn observe(&mut self, line: u64, text: &str) -> bool {
        let needed = match (Decimal::Point.parse(text), Decimal::Comma.parse(text)) {
            (None, None) => return false,
            (Some(_), None) => Decimal::Point,
            (None, Some(_)) => Decimal::Comma,
            (Some(point), Some(comma)) => {
                if point != comma {
                    self.doubtful.get_or_insert_with(|| text.to_owned());
                }
                return true;
            }
        };
        if *self.proven.get_or_insert(needed) != needed {
            self.conflict.get_or_insert_with(|| (line, text.to_owned()));
        }
        true
    }

    /// A cell whose meaning no other cell settles.
    pub fn doubt(&self) -> Option<&str> {
        self.doubtful.as_deref().filter(|_| self.proven.is_none())
    }

    /// The decimal mark. Where no cell settles it, every mark has three digits after it, and so
    /// is taken to mark thousands.
    pub fn decimal(&self) -> Decimal {
        match self.doubt() {
            Some(text) if text.contains('.') => Decimal::Comma,
            _ => self.proven.unwrap_or(Decimal::Point),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(cells: &[&str]) -> Vec<Option<f64>> {
        let mut notation = Notation::default();
        for cell in cells {
            notation.observe(1, cell);
        }
        cells.iter().map(|cell| notation.decimal().parse(cell)).collect()
    }

    #[test]
    fn the_whole_column_settles_the_decimal_mark() {
        assert_eq!(read(&["1.250", "0.5"]), [Some(1.25), Some(0.5)]);
        assert_eq!(read(&["1.250", "0,5"]), [Some(1250.0), Some(0.5)]);
        assert_eq!(read(&["1,250", "800"]), [Some(1250.0), Some(800.0)]);
        assert_eq!(read(&["1 250", "−2e3", "1.5E+2"]), [Some(1250.0), Some(-2000.0), Some(150.0)]);
    }

    #[test]
    fn words_that_rust_reads_as_floats_are_not_numbers() {
        assert_eq!(read(&["nan", "inf", "infinity", "e", ".", ""]), [None; 6]);
    }
}
