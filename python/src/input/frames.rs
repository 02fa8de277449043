//! Rows whose values have headings: those of a data frame or an Arrow stream, and dicts.

use std::borrow::Cow;

use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyIterator, PyList, PyMapping, PyString, PyTuple};
use rungs_files::{
    Cell, EMPTY_DATES, NO_OWN_LADDER, OtherCell, Row, StepsColumn, find_columns, is_schedule_column,
};

use super::items;
use super::rows::{Extra, RowReader, Rows};
use crate::arrow::{Batch, Stream};
use crate::errors::{at, invalid, of_game};
use crate::interrupt::look_now_and_then;
use crate::keywords::{Value, is_tuple_or_list};

const HELPERS: &str = "rungs._frames";

pub struct Frame<'py> {
    value: Value<'py>,
    headings: Vec<String>,
    /// `None` for what `_frames.py` cuts down to the needed columns first.
    stream: Option<Stream>,
}

impl<'py> Frame<'py> {
    /// Gives `None` for a value that is not a table, such as a list or a lone column. Ask only
    /// once, since some streams can be opened only once.
    pub fn open(value: &Value<'py>) -> PyResult<Option<Self>> {
        if is_tuple_or_list(value) {
            return Ok(None);
        }
        // Look at the class, since a frame may have an attribute for each of its columns.
        let (py, class) = (value.py(), value.get_type());
        if (value.cast::<PyMapping>().is_ok() || class.hasattr("columns")?)
            && let Some(headings) =
                py.import(HELPERS)?.call_method1("headings", (value,))?.extract()?
        {
            return Ok(Some(Self { value: value.clone(), headings, stream: None }));
        }
        // A Series has a stream too, which in pandas cannot be opened without pyarrow.
        let stream = if class.hasattr("__arrow_c_stream__")? && !class.hasattr("dtype")? {
            Stream::open(value)?
        } else if class.hasattr("to_reader")? {
            // A pyarrow dataset's scanner.
            Stream::open(&value.call_method0("to_reader")?)?
        } else {
            return Ok(None);
        };
        let headings = stream.column_names();
        Ok(headings.map(|headings| Self { value: value.clone(), headings, stream: Some(stream) }))
    }

    /// Adds to `rows` any note on the choice of columns.
    pub fn start(self, reader: &RowReader, rows: &mut Rows) -> PyResult<FrameRows> {
        let selection = Selection::find(&self.headings, reader, rows)?;
        let streamed =
            |stream, positions| Columns::Arrow { batch: None, stream: Box::new(stream), positions };
        let columns = match self.stream {
            Some(stream) => streamed(stream, selection.positions.clone()),
            None => {
                let arguments = (&self.value, &selection.positions);
                let selected =
                    self.value.py().import(HELPERS)?.call_method1("select", arguments)?;
                if selected.hasattr("__arrow_c_stream__")? {
                    streamed(Stream::open(&selected)?, (0..selection.positions.len()).collect())
                } else {
                    Columns::Tuples(selected.try_iter()?.unbind())
                }
            }
        };
        Ok(FrameRows { selection, columns, passed: 0 })
    }
}

/// A frame that is being read.
pub struct FrameRows {
    selection: Selection,
    columns: Columns,
    /// The number of the next row.
    passed: usize,
}

enum Columns {
    Tuples(Py<PyIterator>),
    Arrow {
        /// The batch that is being read, after the number of its first row.
        batch: Option<(usize, Batch)>,
        stream: Box<Stream>,
        positions: Vec<usize>,
    },
}

impl FrameRows {
    /// Adds to `rows` until they number `most`, or the frame ends.
    pub fn fill(
        &mut self,
        py: Python<'_>,
        reader: &RowReader,
        rows: &mut Rows,
        most: usize,
    ) -> PyResult<()> {
        let Self { selection, columns, passed } = self;
        let in_row = |number: usize, why| at(py, format_args!("row {number}"), why);
        let (batch, stream, positions) = match columns {
            Columns::Arrow { batch, stream, positions } => (batch, stream, positions),
            Columns::Tuples(tuples) => {
                while rows.len() < most
                    && let Some(tuple) = tuples.bind(py).clone().next()
                {
                    look_now_and_then(py, *passed)?;
                    let tuple = tuple?.cast_into::<PyTuple>()?;
                    let record = |column: usize| tuple.get_item(column);
                    selection
                        .push(py, rows, reader, &record)
                        .map_err(|why| in_row(*passed, why))?;
                    *passed += 1;
                }
                return Ok(());
            }
        };
        let is_just_ends = selection.is_just_ends(reader);
        while rows.len() < most {
            let unread = batch.as_ref().filter(|(first, batch)| *passed < first + batch.len());
            let Some((first, batch)) = unread else {
                *batch = None;
                let Some(next) = stream.next_batch(py, positions)? else { break };
                *batch = Some((*passed, next));
                continue;
            };
            for row in (*passed - first..batch.len()).take(most - rows.len()) {
                look_now_and_then(py, *passed)?;
                if batch.is_null(row) {
                    return Err(in_row(*passed, invalid("it is null")));
                }
                // Nearly every row of a large table is two words of a to z.
                if is_just_ends
                    && let Some(ends) = batch.plain_word(0, row).zip(batch.plain_word(1, row))
                {
                    rows.push_pair(reader, ends.into());
                } else {
                    let record = BatchRow { py, batch, row };
                    selection
                        .push(py, rows, reader, &record)
                        .map_err(|why| in_row(*passed, why))?;
                }
                *passed += 1;
            }
        }
        Ok(())
    }
}

struct BatchRow<'a, 'py> {
    py: Python<'py>,
    batch: &'a Batch,
    row: usize,
}

impl<'py> RowValues<'py> for BatchRow<'_, 'py> {
    fn value(&self, column: usize) -> PyResult<Value<'py>> {
        self.batch.element(column, self.row).to_object(self.py)
    }

    #[inline]
    fn text(&self, column: usize) -> PyResult<Option<&str>> {
        self.batch.element(column, self.row).text()
    }
}

/// The values of one row. A `column` is a position among [`Selection::positions`].
pub trait RowValues<'py> {
    fn value(&self, column: usize) -> PyResult<Value<'py>>;

    /// The value, if it is text that can be read without making a Python object.
    fn text(&self, _column: usize) -> PyResult<Option<&str>> {
        Ok(None)
    }
}

impl<'py, F: Fn(usize) -> PyResult<Value<'py>>> RowValues<'py> for F {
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
    is_schedule: bool,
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
    /// Where the row may give its par. It is read after the ladder.
    Steps(StepsColumn),
    OfSchedule,
}

impl Selection {
    /// Adds to `rows` a note on each choice that the user should know of.
    pub fn find(headings: &[String], reader: &RowReader, rows: &mut Rows) -> PyResult<Self> {
        let found =
            find_columns(headings.iter().map(String::as_str), &reader.options).map_err(of_game)?;
        rows.notes.extend(found.notes.iter().cloned());
        let mut selection = Self { is_schedule: found.is_schedule, ..Self::default() };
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
        found.ladder.iter().for_each(|&at| select(part, at));
        found.steps.into_iter().for_each(|steps| select(Part::Steps(steps), steps.at));
        for at in found.others().filter(|_| reader.extra == Extra::Date) {
            if is_schedule_column(&headings[at]) {
                select(Part::OfSchedule, at);
            }
        }
        Ok(selection)
    }

    /// Whether a row is its begin and its end, in that order, and nothing else.
    pub fn is_just_ends(&self, reader: &RowReader) -> bool {
        matches!(reader.extra, Extra::Nothing | Extra::WordList)
            && matches!(self.columns[..], [(Part::Begin, _), (Part::End, _)])
    }

    /// Whether a row has columns for its ends, and nothing in them.
    fn has_blank_ends<'py>(&self, record: &impl RowValues<'py>) -> PyResult<bool> {
        let mut has_ends = false;
        for (column, (part, _)) in self.columns.iter().enumerate() {
            if matches!(part, Part::Begin | Part::End) {
                let value = record.value(column)?;
                if !is_missing(&value) && !value.extract::<&str>().is_ok_and(str::is_empty) {
                    return Ok(false);
                }
                has_ends = true;
            }
        }
        Ok(has_ends)
    }

    #[inline]
    pub fn push<'py>(
        &self,
        py: Python<'py>,
        rows: &mut Rows,
        reader: &RowReader,
        record: &impl RowValues<'py>,
    ) -> PyResult<()> {
        let is_empty_date = self.is_schedule && self.has_blank_ends(record)?;
        if is_empty_date && reader.extra != Extra::Date {
            rows.notes.insert(EMPTY_DATES.into());
            return Ok(());
        }
        let (mut row, mut schedule_cells) = (Row { is_empty_date, ..Row::default() }, Vec::new());
        for (column, (part, heading)) in self.columns.iter().enumerate() {
            let mut read = || {
                match part {
                    Part::Begin | Part::End if is_empty_date => {}
                    Part::Begin => row.begin = items::filled_end(word(record, column)?)?,
                    Part::End => row.end = items::filled_end(word(record, column)?)?,
                    Part::Ladder => row.words = items::ladder(&record.value(column)?)?,
                    Part::WordList => row.word_list = items::word_list(&record.value(column)?)?,
                    // A short ladder leaves its last columns empty.
                    Part::Move | Part::OwnLadder if record.value(column)?.is_none() => {}
                    Part::OwnLadder => {
                        let words = items::own_ladder(&record.value(column)?)?;
                        if !words.is_some_and(|words| row.offer_ladder(words)) {
                            rows.notes.insert(NO_OWN_LADDER.into());
                        }
                    }
                    Part::Move => {
                        row.words
                            .extend(Some(word(record, column)?).filter(|word| !word.is_empty()));
                    }
                    // A value that is no number, even one that cannot be read, states no par.
                    Part::Steps(steps) => {
                        let text = record.value(column).and_then(|value| value.str()).ok();
                        row.stated_steps = text
                            .and_then(|text| steps.par(&text.to_string_lossy(), row.words.len()));
                    }
                    Part::OfSchedule => {
                        schedule_cells.push(schedule_cell(heading, &record.value(column)?)?);
                    }
                }
                Ok(())
            };
            read().map_err(|error| at(py, heading, error))?;
        }
        if reader.extra == Extra::Date {
            rows.schedule_cells.push(schedule_cells);
        }
        rows.push(reader, row)
    }
}

#[inline]
fn word<'a, 'py>(record: &'a impl RowValues<'py>, column: usize) -> PyResult<Cow<'a, str>> {
    Ok(match record.text(column)? {
        Some(text) => text.into(),
        None => items::word(&record.value(column)?)?.into_owned().into(),
    })
}

/// `DataFrame.to_dict` gives NaN for a missing value.
fn is_missing(value: &Value<'_>) -> bool {
    value.is_none() || value.cast::<PyFloat>().is_ok_and(|number| number.value().is_nan())
}

/// A value of a kept schedule as a file would hold it: a list as JSON, and anything else as text.
pub fn schedule_cell(heading: &str, value: &Value<'_>) -> PyResult<OtherCell> {
    let py = value.py();
    if is_missing(value) {
        return Ok(OtherCell::new(heading, Cell::Text("")));
    }
    if value.is_instance_of::<PyString>() || value.try_iter().is_err() {
        return Ok(OtherCell::new(heading, Cell::Text(&value.str()?.to_string_lossy())));
    }
    let list = py.get_type::<PyList>().call1((value,))?;
    let json: String = py.import("json")?.call_method1("dumps", (list,))?.extract()?;
    Ok(OtherCell::new(heading, Cell::Json(&json)))
}
