//! Rows whose values have headings: dicts, and the rows of frames.

use std::borrow::Cow;

use pyo3::prelude::*;
use rungs_files::{Cell, NO_OWN_LADDER, OtherCell, Row, find_columns};

use super::cells;
use super::layout::{Layout, Third};
use super::rows::Rows;
use crate::errors::{at, invalid};
use crate::keywords::Value;

/// What a kept schedule's row is read for, beside its pair.
const SCHEDULE_COLUMNS: [&str; 2] = ["date", "steps"];

/// The values of one row. A `column` is a position among [`Selection::positions`].
pub trait Record<'py> {
    fn value(&self, column: usize) -> PyResult<Value<'py>>;

    /// The value, if it is text that can be read without making a Python object.
    fn text(&self, _column: usize) -> PyResult<Option<&str>> {
        Ok(None)
    }
}

impl<'py, F: Fn(usize) -> PyResult<Value<'py>>> Record<'py> for F {
    fn value(&self, column: usize) -> PyResult<Value<'py>> {
        self(column)
    }
}

/// The columns that a call reads, found by the same rules as in a file.
#[derive(Default)]
pub struct Selection {
    /// Where each selected column is among all the headings.
    pub positions: Vec<usize>,
    columns: Vec<(Part, String)>,
}

#[derive(Clone, Copy)]
enum Part {
    Begin,
    End,
    Ladder,
    /// One word of a ladder that has a column for each, such as `word3`.
    Move,
    /// Where the author's answer may be. It is read after the ends.
    OwnLadder,
    WordList,
    OfSchedule,
}

impl Selection {
    /// Adds to `rows` a note on each choice that the user should know of.
    pub fn find(headings: &[String], layout: &Layout, rows: &mut Rows) -> PyResult<Self> {
        let found =
            find_columns(headings.iter().map(String::as_str), &layout.options).map_err(invalid)?;
        rows.notes.extend(found.notes);
        let mut selection = Self::default();
        let mut select = |part: Part, position: usize| {
            selection.positions.push(position);
            selection.columns.push((part, headings[position].clone()));
        };
        found.begin.into_iter().for_each(|at| select(Part::Begin, at));
        found.end.into_iter().for_each(|at| select(Part::End, at));
        found.word_list.into_iter().for_each(|at| select(Part::WordList, at));
        found
            .own_ladder
            .into_iter()
            .filter(|_| found.ladder.is_empty())
            .for_each(|at| select(Part::OwnLadder, at));
        let part = if found.ladder.len() > 1 { Part::Move } else { Part::Ladder };
        found.ladder.into_iter().for_each(|at| select(part, at));
        for at in found.others.into_iter().filter(|_| layout.third == Third::Date) {
            if SCHEDULE_COLUMNS.iter().any(|name| headings[at].trim().eq_ignore_ascii_case(name)) {
                select(Part::OfSchedule, at);
            }
        }
        Ok(selection)
    }

    /// Whether a row is its begin and its end, in that order, and nothing else.
    pub fn is_just_ends(&self, layout: &Layout) -> bool {
        matches!(layout.third, Third::Nothing | Third::WordList)
            && matches!(self.columns[..], [(Part::Begin, _), (Part::End, _)])
    }

    #[inline]
    pub fn push<'py>(
        &self,
        py: Python<'py>,
        rows: &mut Rows,
        layout: &Layout,
        record: &impl Record<'py>,
    ) -> PyResult<()> {
        let (mut row, mut schedule_cells) = (Row::default(), Vec::new());
        for (column, (part, heading)) in self.columns.iter().enumerate() {
            let mut read = || {
                match part {
                    Part::Begin => row.begin = cells::end(word(record, column)?)?,
                    Part::End => row.end = cells::end(word(record, column)?)?,
                    Part::Ladder => row.words = cells::ladder(&record.value(column)?)?,
                    Part::WordList => row.word_list = cells::word_list(&record.value(column)?)?,
                    // A short ladder leaves its last columns empty, and a kept row may have no par.
                    Part::Move | Part::OwnLadder | Part::OfSchedule
                        if record.value(column)?.is_none() => {}
                    Part::OwnLadder => {
                        let words = cells::own_ladder(&record.value(column)?);
                        if !words.is_some_and(|words| row.offer_ladder(words)) {
                            rows.notes.insert(NO_OWN_LADDER.into());
                        }
                    }
                    Part::Move => {
                        row.words
                            .extend(Some(word(record, column)?).filter(|word| !word.is_empty()));
                    }
                    Part::OfSchedule => {
                        schedule_cells.push(schedule_cell(heading, &record.value(column)?)?);
                    }
                }
                Ok(())
            };
            read().map_err(|error| at(py, heading, error))?;
        }
        if layout.third == Third::Date {
            rows.schedule_cells.push(schedule_cells);
        }
        rows.push(layout, row)
    }
}

#[inline]
fn word<'a, 'py>(record: &'a impl Record<'py>, column: usize) -> PyResult<Cow<'a, str>> {
    Ok(match record.text(column)? {
        Some(text) => text.into(),
        None => cells::word(&record.value(column)?)?.into_owned().into(),
    })
}

/// A date or a par, as the text that a file would hold.
pub fn schedule_cell(heading: &str, value: &Value<'_>) -> PyResult<OtherCell> {
    Ok(OtherCell::new(heading, Cell::Text(&value.str()?.to_string_lossy())))
}
