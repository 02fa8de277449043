//! Reads a book's rows.

use std::ops::ControlFlow;

use rungs_core::dictionary::tidy;
use rungs_files::{Event, Row, RowOptions, Source, read_rows};

use crate::cli::console;
use crate::cli::error::CliError;

/// Over a thousand pages.
const MOST_PUZZLES: usize = 10_000;
/// The most characters in a title, a date or a clue.
pub const LONGEST_TEXT: usize = 200;

/// What the author gave for one puzzle.
#[derive(Default)]
pub struct Entry {
    pub line: u64,
    pub begin: String,
    pub end: String,
    pub ladder: Vec<String>,
    pub title: String,
    pub date: String,
    pub clues: Vec<String>,
}

impl Entry {
    fn of(row: &Row<'_>) -> Result<Self, String> {
        let text = |heading| row.other(heading).map_or("", |cell| cell.text()).trim().to_owned();
        let entry = Self {
            line: row.line,
            begin: tidy(&row.begin).into(),
            end: tidy(&row.end).into(),
            ladder: row.words.iter().map(|word| tidy(word).into()).collect(),
            title: text("title"),
            date: text("date"),
            clues: row.clues().map_err(|fault| fault.to_string())?,
        };
        let clues = entry.clues.iter().map(|clue| ("clue", clue));
        for (what, text) in clues.chain([("title", &entry.title), ("date", &entry.date)]) {
            if text.chars().count() > LONGEST_TEXT {
                return Err(format!("a {what} has more than {LONGEST_TEXT} characters"));
            }
        }
        Ok(entry)
    }
}

/// Also gives the number of rows that could not be read.
pub fn read_entries(
    source: &Source,
    options: &RowOptions,
) -> Result<(Vec<Entry>, usize), CliError> {
    let (file, mut entries, mut bad_rows) = (source.name(), Vec::new(), 0);
    read_rows(source, options, |event| {
        let mut refuse = |line, fault: String| {
            bad_rows += 1;
            console::say(&format!("{file}: line {line}: {fault}"));
        };
        match event {
            Event::Row(row) => match Entry::of(&row) {
                Ok(entry) => entries.push(entry),
                Err(fault) => refuse(row.line, fault),
            },
            Event::Bad { line, fault } => refuse(line, fault.to_string()),
            Event::Note(note) => console::say(&format!("{file}: {note}")),
            Event::Drained { .. } => {}
        }
        if entries.len() + bad_rows > MOST_PUZZLES {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    if entries.len() + bad_rows > MOST_PUZZLES {
        return Err(CliError::Usage(format!(
            "{file}: a book holds at most {MOST_PUZZLES} puzzles"
        )));
    }
    Ok((entries, bad_rows))
}
