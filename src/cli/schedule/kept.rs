//! Reads earlier schedules.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use jiff::civil::Date;

use super::dates;
use crate::cli::console;
use crate::cli::error::CliError;
use crate::dictionary::{quoted, tidy};
use crate::files::{Event, Row, RowOptions, Source, read_rows};

/// Each pair by its day from the start. There are only so many dates, which bounds it.
pub type Kept = BTreeMap<i64, (String, String)>;

/// Any fault stops the command, since passing over a row could repeat a puzzle.
pub fn read(
    source: &Source,
    options: &RowOptions,
    start: Date,
    kept: &mut Kept,
) -> Result<(), CliError> {
    let (file, mut rows, mut failure) = (source.name(), 0, None);
    read_rows(source, options, |event| {
        match event {
            Event::Row(row) => {
                rows += 1;
                failure = add(&row, start, kept).err().map(|fault| (row.line, fault));
            }
            Event::Bad { line, fault } => failure = Some((line, fault.to_string())),
            Event::Note(note) => console::say(&format!("{file}: {note}")),
            Event::Drained { .. } => {}
        }
        if failure.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    match failure {
        Some((line, fault)) => Err(CliError::Usage(format!("{file}: line {line}: {fault}"))),
        None if rows == 0 => Err(CliError::Usage(format!(
            "{file}: there is no schedule in it; the shell empties a file that is also the output"
        ))),
        None => Ok(()),
    }
}

fn add(row: &Row<'_>, start: Date, kept: &mut Kept) -> Result<(), String> {
    let text = row.other("date").ok_or("it has no `date`")?.text();
    let date = dates::parse(text).map_err(|cause| format!("{}: {cause}", quoted(text)))?;
    let pair = (tidy(&row.begin).into_owned(), tidy(&row.end).into_owned());
    match kept.entry(dates::days_between(start, date)).or_insert(pair.clone()) {
        (begin, end) if (&*begin, &*end) != (&pair.0, &pair.1) => {
            Err(format!("{date} already has {begin} -> {end}"))
        }
        _ => Ok(()),
    }
}
