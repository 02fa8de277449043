//! Word lists in rows. A plain list is a table of one column.

use std::ops::ControlFlow;

use rungs_core::dictionary::quoted;

use super::columns::{Survey, find_header};
use super::entries::{Entries, MAX_ENTRIES, Scale, TOO_MANY_ENTRIES, check_rarity};
use super::options::ListOptions;
use crate::error::{Cause, RowFault};
use crate::input::{
    Cells, DELIMITERS, Decimal, EARLY_ROWS, Lines, NO_DELIMITER, Source, Text, content_lines,
    has_content,
};
use crate::option_names::option;

pub const NEXT: ControlFlow<()> = ControlFlow::Continue(());

/// Rows that can be gone through more than once.
pub trait Table {
    /// Empty if there is no header.
    fn headings(&self) -> &[String];

    /// Visits each row that has something in it, with its line, until `visit` breaks.
    fn rows(
        &self,
        visit: impl FnMut(u64, &Cells) -> Result<ControlFlow<()>, Cause>,
    ) -> Result<(), Cause>;

    /// Whether each row is known to be one cell.
    fn is_one_column(&self) -> bool;

    /// Whether numbers were stored as such, so that `1.234` is surely a fraction.
    fn has_typed_numbers(&self) -> bool;
}

pub struct TextTable<'a> {
    text: &'a str,
    delimiter: u8,
    is_workbook: bool,
    headings: Vec<String>,
    /// Rows start below this line.
    header_line: u64,
}

impl<'a> TextTable<'a> {
    pub fn new(text: &'a str, source: &Source, options: &ListOptions) -> Result<Self, Cause> {
        let is_workbook = source.is_workbook();
        let delimiter = options.delimiter.or(is_workbook.then_some(b'\t'));
        let delimiter = delimiter.unwrap_or_else(|| find_delimiter(text));
        let mut table = Self { text, delimiter, is_workbook, headings: Vec::new(), header_line: 0 };
        let (mut lines, mut early) = (Vec::new(), Vec::new());
        table.rows(|line, cells| {
            lines.push(line);
            early.push(cells.iter().map(String::from).collect());
            Ok(if early.len() < EARLY_ROWS { NEXT } else { ControlFlow::Break(()) })
        })?;
        if let Some(at) = find_header(&early, source.is_table(), options) {
            (table.header_line, table.headings) = (lines[at], early.swap_remove(at));
        }
        Ok(table)
    }

    pub fn is_parted_by_spaces(&self) -> bool {
        self.delimiter == b' '
    }
}

impl Table for TextTable<'_> {
    fn headings(&self) -> &[String] {
        &self.headings
    }

    fn rows(
        &self,
        mut visit: impl FnMut(u64, &Cells) -> Result<ControlFlow<()>, Cause>,
    ) -> Result<(), Cause> {
        let mut cells = Cells::new(self.delimiter);
        Lines::new(Text::of(self.text)).each(|line, below| {
            if !has_content(&line.text) {
                return Ok(NEXT);
            }
            if cells.split(&line.text).is_err() && !cells.split_across(&line.text, below, false)? {
                cells.split_ignoring_quotes(&line.text);
            }
            let is_row = line.number > self.header_line && cells.filled().next().is_some();
            if is_row { visit(line.number, &cells) } else { Ok(NEXT) }
        })
    }

    fn is_one_column(&self) -> bool {
        self.delimiter == NO_DELIMITER
    }

    fn has_typed_numbers(&self) -> bool {
        self.is_workbook
    }
}

/// The first delimiter that most rows have.
fn find_delimiter(text: &str) -> u8 {
    let (mut rows, mut counts) = (0, [0; DELIMITERS.len()]);
    for line in content_lines(text) {
        rows += 1;
        for (count, delimiter) in counts.iter_mut().zip(DELIMITERS) {
            *count += usize::from(line.as_bytes().contains(&delimiter));
        }
    }
    let common = DELIMITERS.into_iter().zip(counts).find(|(_, count)| count * 2 > rows);
    common.map_or(NO_DELIMITER, |(delimiter, _)| delimiter)
}

pub fn read(table: &impl Table, options: &ListOptions) -> Result<Entries, Cause> {
    let headings = table.headings();
    // Joined files repeat their header. Under a lone heading, `word` is just a word.
    let filled_headings = || headings.iter().map(String::as_str).filter(|cell| !cell.is_empty());
    let is_wide = filled_headings().count() > 1;
    let repeats_header = |cells: &Cells| is_wide && cells.filled().eq(filled_headings());

    let mut survey = Survey::new(headings);
    let words = if table.is_one_column() && options.column.is_none() {
        vec![0]
    } else {
        table.rows(|line, cells| {
            if !repeats_header(cells) {
                survey.observe(line, cells, options);
            }
            Ok(NEXT)
        })?;
        survey.word_columns(options.column.as_ref())?
    };

    let mut entries = Entries::default();
    let mut notes = Vec::new();
    let numbers = match find_numbers(table, &survey, &words, options, &mut notes) {
        // Numbers that are not used still show which rows are titles and totals.
        found if !options.uses_numbers() => found.unwrap_or(None),
        found => {
            let found = found?;
            entries.report.notes = notes;
            entries.scale = found.map_or(Scale::Absent, |(_, scale, _)| scale);
            found
        }
    };
    let (mut in_titles, mut sum, mut repeats) = (headings.is_empty(), 0.0, Vec::new());
    table.rows(|line, cells| {
        if repeats_header(cells) {
            repeats.push(line);
            return Ok(NEXT);
        }
        let written = numbers.map_or("", |(column, ..)| cells.get(column));
        let number = numbers.and_then(|(.., decimal)| decimal.parse(written));
        check_rarity(entries.scale, number, line, written)?;
        // Text in place of the first numbers is a title, or a header of unknown words.
        in_titles &= number.is_none();
        for word in words.iter().map(|&column| cells.get(column)) {
            let is_total = word.eq_ignore_ascii_case("total") && number == Some(sum) && sum > 0.0;
            if word.trim().contains('\n') {
                return Err(Cause::Row { line, fault: RowFault::OpenQuote });
            } else if in_titles && !written.is_empty() || is_total {
                entries.skip(&cells.iter().collect::<Vec<_>>().join(" "));
            } else {
                entries.add(word, number, options);
            }
        }
        sum += number.unwrap_or(0.0);
        if entries.items.len() > MAX_ENTRIES { Err(TOO_MANY_ENTRIES) } else { Ok(NEXT) }
    })?;
    if let Some(first) = repeats.first() {
        let more = if repeats.len() > 1 { ", and later ones" } else { "" };
        entries.report.notes.push(format!("dropped a repeated header, line {first}{more}"));
    }
    Ok(entries)
}

/// The column that says how rare the words are, what its numbers mean, and how they are written.
fn find_numbers(
    table: &impl Table,
    survey: &Survey<'_>,
    word_columns: &[usize],
    options: &ListOptions,
    notes: &mut Vec<String>,
) -> Result<Option<(usize, Scale, Decimal)>, Cause> {
    let &[words] = word_columns else { return Ok(None) };
    let stated = Scale::stated(options);
    let Some((column, scale)) = survey.number_column(words, stated, notes)? else {
        notes.extend(
            stated.map(|_| format!("it has no column of numbers for {}", option("numbers"))),
        );
        return Ok(None);
    };
    let notation = &survey.columns[column].notation;
    if let Some((line, text)) = &notation.conflict {
        return Err(Cause::MixedNumbers { line: *line, text: quoted(text) });
    }
    match notation.doubt() {
        Some(_) if table.has_typed_numbers() => return Ok(Some((column, scale, Decimal::Point))),
        Some(text) => {
            notes.push(format!("took the mark in {} for thousands, not decimals", quoted(text)));
        }
        None => {}
    }
    Ok(Some((column, scale, notation.decimal())))
}
