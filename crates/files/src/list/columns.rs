//! Finds a word list's header, its words and its numbers among the columns.

use rungs_core::dictionary::quoted;

use super::entries::{Scale, guessed_counts};
use super::options::{Column, ListOptions};
use crate::error::Cause;
use crate::input::{Cells, Notation, is_letters, is_number};
use crate::option_names::option;

const COUNT_HEADINGS: [&str; 4] = ["count", "frequency", "freq", "score"];
const RARITY_HEADINGS: [&str; 4] = ["rank", "rarity", "level", "tier"];

fn is_word_heading(cell: &str) -> bool {
    cell.eq_ignore_ascii_case("word") || cell.eq_ignore_ascii_case("words")
}

/// `Word count` and `freq_per_million` head numbers as well as `count` does.
fn scale_of(heading: &str) -> Scale {
    let mentions = |known: [&str; 4]| {
        let mut parts = heading.split(|c: char| !c.is_alphabetic());
        parts.any(|part| known.iter().any(|name| part.eq_ignore_ascii_case(name)))
    };
    if mentions(RARITY_HEADINGS) {
        Scale::Rarity
    } else if mentions(COUNT_HEADINGS) {
        Scale::Count
    } else {
        Scale::Absent
    }
}

/// The position of the header among a file's early rows.
pub fn find_header(early: &[Vec<String>], is_table: bool, options: &ListOptions) -> Option<usize> {
    (0..early.len()).find(|&at| {
        let row = &early[at];
        if let Some(Column::Heading(heading)) = &options.column {
            return row.iter().any(|cell| cell.to_lowercase() == *heading);
        }
        let Some(column) = row.iter().position(|cell| is_word_heading(cell)) else { return false };
        let known = |cell: &String| {
            let is_short = cell.split_whitespace().count() <= 3;
            is_short && scale_of(cell) != Scale::Absent || cell.eq_ignore_ascii_case("definition")
        };
        let is_title = |row: &Vec<String>| !row.get(column).is_some_and(|cell| is_letters(cell));
        let is_counted_word = row.len() == 2 && row.iter().any(|cell| is_number(cell));
        row.iter().any(known) || is_table && early[..at].iter().all(is_title) && !is_counted_word
    })
}

#[derive(Default)]
pub struct Profile {
    filled: usize,
    words: usize,
    numbers: usize,
    /// Cells whose number is one more than the number above.
    successors: usize,
    previous: Option<u64>,
    pub notation: Notation,
}

impl Profile {
    fn holds_numbers(&self) -> bool {
        self.numbers * 2 > self.filled
    }

    fn numbers_the_rows(&self) -> bool {
        self.numbers > 2 && self.successors + 1 == self.numbers
    }
}

/// What the rows below the header hold, column by column.
pub struct Survey<'a> {
    headings: &'a [String],
    pub columns: Vec<Profile>,
    rows: usize,
}

impl<'a> Survey<'a> {
    pub fn new(headings: &'a [String]) -> Self {
        Self { headings, columns: Vec::new(), rows: 0 }
    }

    pub fn observe(&mut self, line: u64, cells: &Cells, options: &ListOptions) {
        self.rows += 1;
        self.columns.resize_with(self.columns.len().max(cells.len()), Profile::default);
        for (profile, cell) in self.columns.iter_mut().zip(cells.iter()) {
            profile.filled += usize::from(!cell.is_empty());
            if profile.notation.observe(line, cell) {
                let number = cell.parse::<u64>().ok();
                let next = profile.previous.and_then(|previous| previous.checked_add(1));
                profile.numbers += 1;
                profile.successors += usize::from(number.is_some() && number == next);
                profile.previous = number;
            } else if is_letters(cell) || options.keep_symbols && is_one_token(cell) {
                profile.words += 1;
            }
        }
    }

    pub fn word_columns(&self, choice: Option<&Column>) -> Result<Vec<usize>, Cause> {
        let headed = |matches: &dyn Fn(&str) -> bool| {
            self.headings.iter().position(|heading| matches(heading)).map(|column| vec![column])
        };
        let missing = |name| Cause::NoSuchColumn { flag: "column", name };
        match choice {
            Some(Column::All) => Ok((0..self.columns.len()).collect()),
            Some(&Column::Number(number)) if number <= self.columns.len() => Ok(vec![number - 1]),
            Some(Column::Number(number)) => Err(missing(format!("column {number}"))),
            Some(Column::Heading(wanted)) => headed(&|heading| heading.to_lowercase() == *wanted)
                .ok_or_else(|| missing(quoted(wanted))),
            None => headed(&is_word_heading).map_or_else(|| self.only_word_column(), Ok),
        }
    }

    fn only_word_column(&self) -> Result<Vec<usize>, Cause> {
        // A title's stray cell does not make a column.
        let least = if self.rows > 2 { (self.rows / 10).max(2) } else { 1 };
        let mut found =
            self.select(|profile| profile.words * 2 > profile.filled && profile.words >= least);
        if found.is_empty() {
            found = self.select(|profile| profile.filled > 0 && !profile.holds_numbers());
        }
        if found.len() > 1 { Err(Cause::WhichColumn(list(&found))) } else { Ok(found) }
    }

    /// The column that says how rare the words in column `words` are, if any.
    pub fn number_column(
        &self,
        words: usize,
        stated: Option<Scale>,
        notes: &mut Vec<String>,
    ) -> Result<Option<(usize, Scale)>, Cause> {
        if self.rows == 0 {
            return Ok(None);
        }
        let mut numeric = self.select(Profile::holds_numbers);
        numeric.retain(|&column| column != words);
        let heading = |column: usize| self.headings.get(column).map_or("", String::as_str);
        let headed = [Scale::Rarity, Scale::Count].into_iter().find_map(|scale| {
            let column = numeric.iter().find(|&&column| scale_of(heading(column)) == scale)?;
            Some((*column, stated.unwrap_or(scale)))
        });
        if headed.is_some() {
            return Ok(headed);
        }
        if !self.headings.is_empty() && stated.is_none() {
            let unused = |&column: &usize| {
                column != words
                    && (numeric.contains(&column) || scale_of(heading(column)) != Scale::Absent)
            };
            if let Some(column) = (0..self.headings.len()).find(unused) {
                notes.push(format!(
                    "took no rarities from {}; that needs numbers headed `count` or `rank`, or {}",
                    quoted(heading(column)),
                    option("numbers")
                ));
            }
            return Ok(None);
        }
        let (numbering, counts): (Vec<_>, Vec<_>) = numeric
            .into_iter()
            .partition(|&column| column < words && self.columns[column].numbers_the_rows());
        let (column, scale, note) = match (&counts[..], numbering.first()) {
            ([], None) => return Ok(None),
            ([], Some(&column)) => {
                let note = format!("took column {}, which numbers the rows, as ranks", column + 1);
                (column, Scale::Rarity, note)
            }
            (&[column], _) => {
                let which = format!("the numbers in column {}", column + 1);
                (column, Scale::Count, guessed_counts(&which))
            }
            _ => return Err(Cause::WhichNumbers(list(&counts))),
        };
        notes.extend(stated.is_none().then_some(note));
        Ok(Some((column, stated.unwrap_or(scale))))
    }

    fn select(&self, wanted: impl Fn(&Profile) -> bool) -> Vec<usize> {
        (0..self.columns.len()).filter(|&column| wanted(&self.columns[column])).collect()
    }
}

fn is_one_token(cell: &str) -> bool {
    !cell.is_empty() && !cell.contains(char::is_whitespace)
}

fn list(columns: &[usize]) -> String {
    let numbers: Vec<_> = columns.iter().take(6).map(|column| (column + 1).to_string()).collect();
    format!("columns {}{}", numbers.join(", "), if columns.len() > 6 { ", ..." } else { "" })
}
