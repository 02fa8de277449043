//! Word lists in rows. A plain list is a table of one column.

use std::ops::ControlFlow;

use super::{
    Cause, EARLY_ROWS, ListOptions, RowFault,
    cells::{Cells, DELIMITERS, NO_DELIMITER},
    columns::{Survey, find_header},
    entries::{Entries, Scale},
    lines::{Line, Lines, Step, content_lines, has_content},
    numbers::Decimal,
};
use crate::dictionary::quoted;

struct Table<'a> {
    text: &'a str,
    delimiter: u8,
    /// Rows start below this line.
    header_line: u64,
}

impl Table<'_> {
    /// Visits each row that has something in it, until `visit` breaks.
    fn rows(
        &self,
        mut visit: impl FnMut(u64, &Cells) -> Result<ControlFlow<()>, Cause>,
    ) -> Result<(), Cause> {
        let mut lines = Lines::new(self.text.as_bytes());
        let (mut line, mut cells) = (Line::default(), Cells::new(self.delimiter));
        loop {
            match lines.step(&mut line)? {
                Step::Line => {}
                Step::Drained => continue,
                Step::End => return Ok(()),
            }
            if let Some(fault) = line.fault.take() {
                return Err(Cause::Row { line: line.number, fault });
            }
            if !has_content(&line.text) {
                continue;
            }
            if cells.split(&line.text).is_err() && !cells.split_across(&line.text, &mut lines)? {
                cells.split_ignoring_quotes(&line.text);
            }
            let is_row = line.number > self.header_line && cells.filled().next().is_some();
            if is_row && visit(line.number, &cells)?.is_break() {
                return Ok(());
            }
        }
    }

    /// Finds the header, if there is one, and gives its cells.
    fn take_header(&mut self, is_csv: bool, options: &ListOptions) -> Result<Vec<String>, Cause> {
        let (mut numbers, mut early) = (Vec::new(), Vec::new());
        self.rows(|line, cells| {
            numbers.push(line);
            early.push(cells.iter().map(String::from).collect());
            Ok(if early.len() < EARLY_ROWS { NEXT } else { ControlFlow::Break(()) })
        })?;
        let Some(at) = find_header(&early, is_csv, options) else { return Ok(Vec::new()) };
        self.header_line = numbers[at];
        Ok(early.swap_remove(at))
    }
}

const NEXT: ControlFlow<()> = ControlFlow::Continue(());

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

pub fn read(text: &str, is_csv: bool, options: &ListOptions) -> Result<Entries, Cause> {
    let delimiter = options.delimiter.unwrap_or_else(|| find_delimiter(text));
    let mut table = Table { text, delimiter, header_line: 0 };
    let mut survey = Survey::default();
    survey.headings = table.take_header(is_csv, options)?;
    let words = if delimiter == NO_DELIMITER && options.column.is_none() {
        vec![0]
    } else {
        table.rows(|line, cells| {
            survey.observe(line, cells, options);
            Ok(NEXT)
        })?;
        survey.word_columns(options.column.as_ref())?
    };

    let mut entries = Entries::default();
    let mut numbers = None;
    if let (&[words], true) = (&words[..], options.uses_numbers())
        && let Some((column, scale)) = survey.number_column(words, &mut entries.report.notes)?
    {
        entries.scale = scale;
        numbers = Some((column, decimal_mark(&survey, column, &mut entries.report.notes)?));
    }
    let mut in_titles = survey.headings.is_empty();
    let mut sum = 0.0;
    table.rows(|line, cells| {
        let written = numbers.map_or("", |(column, _)| cells.get(column));
        let number = numbers.and_then(|(_, decimal)| decimal.parse(written));
        if entries.scale == Scale::Rarity && number.is_some_and(|n| f64::from(n as u32) != n) {
            return Err(Cause::Rarity { line, text: quoted(written) });
        }
        // Text in place of the first numbers is a title, or a header of unknown words.
        in_titles &= number.is_none();
        for word in words.iter().map(|&column| cells.get(column)) {
            let is_total = word.eq_ignore_ascii_case("total") && number == Some(sum) && sum > 0.0;
            if word.contains('\n') {
                return Err(Cause::Row { line, fault: RowFault::OpenQuote });
            } else if in_titles && !written.is_empty() || is_total {
                entries.skip(&cells.iter().collect::<Vec<_>>().join(" "));
            } else {
                entries.add(word, number, options);
            }
        }
        sum += number.unwrap_or(0.0);
        Ok(NEXT)
    })?;
    Ok(entries)
}

fn decimal_mark(survey: &Survey, column: usize, notes: &mut Vec<String>) -> Result<Decimal, Cause> {
    let notation = &survey.columns[column].notation;
    if let Some((line, text)) = &notation.conflict {
        return Err(Cause::MixedNumbers { line: *line, text: quoted(text) });
    }
    if let Some(text) = notation.doubt() {
        notes.push(format!("took the mark in {} for thousands, not decimals", quoted(text)));
    }
    Ok(notation.decimal())
}
