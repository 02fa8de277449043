//! Rows in one JSON document: an array of them, or an object whose arrays hold them.

use std::ops::ControlFlow;

use rungs_core::dictionary::quoted;
use serde::de::IgnoredAny;

use super::json_row::JsonRow;
use super::notes::Notes;
use super::options::RowOptions;
use super::row::Event;
use crate::error::{Cause, RowFault};
use crate::input::{Part, Text, content_lines, read_document};

/// After this many objects with no known key, an array is taken not to hold rows.
const MAX_UNKNOWN_ROWS: usize = 1000;

/// Whether text that starts with `head` is one document, and not a row on each line. `None` asks
/// for more, unless `is_all`. It asks seldom, since a slow pipe's first row must be answered.
pub fn is_document(head: &str, is_all: bool, options: &RowOptions) -> Option<bool> {
    let first = content_lines(head).next()?;
    let Some(inside) = first.strip_prefix(['[', '{']).map(str::trim_start) else {
        return Some(false);
    };
    let is_array = first.starts_with('[');
    if is_array && inside.starts_with(['{', '[']) {
        return Some(true);
    }
    let whole = if is_all { head } else { &head[..head.rfind(['\n', '\r'])?] };
    let mut lines = content_lines(whole);
    let (first, second) = (lines.next()?, lines.next());
    if inside.is_empty() {
        return Some(true);
    }
    if is_array && !options.has_fixed_end() && inside != "]" {
        return Some(false);
    }
    // Any object at all is a row, if the options supply its ends.
    let options = &RowOptions { begin: None, end: None, ..options.clone() };
    let mut value = JsonRow::default();
    match value.split(first.trim_end_matches(','), options) {
        Ok(()) if is_array || value.holds_only_empty_arrays() => {
            (second.is_some() || is_all).then_some(second.is_none())
        }
        Ok(()) => Some(value.holds_rows() && value.row(options, &mut Notes::default()).is_err()),
        Err(error) if !error.is_eof() => Some(false),
        // The value goes on, unless this is a row that was cut short.
        Err(_) => match second {
            Some(second) => {
                let both = serde_json::from_str::<IgnoredAny>(&[first, second].join("\n"));
                Some(both.map_or_else(|error| error.is_eof(), |_| true))
            }
            None => is_all.then(|| first.contains('[')),
        },
    }
}

pub fn read(
    text: Text<'_>,
    options: &RowOptions,
    each: &mut impl FnMut(Event<'_>) -> ControlFlow<()>,
) -> Result<(), Cause> {
    let mut reader = DocumentReader { options, each, state: State::default() };
    let mut was_stopped = false;
    read_document(text, |part| {
        let flow = reader.take(part)?;
        was_stopped |= flow.is_break();
        Ok(flow)
    })?;
    match reader.state.first_unknown {
        Some((line, fault)) if !reader.state.has_rows && !was_stopped => {
            Err(Cause::Row { line, fault })
        }
        _ => Ok(()),
    }
}

struct DocumentReader<'a, F> {
    options: &'a RowOptions,
    each: &'a mut F,
    state: State,
}

#[derive(Default)]
struct State {
    value: JsonRow,
    notes: Notes,
    /// The key of the array that is being read, if it has one.
    key: Option<String>,
    /// Whether it holds anything but empty arrays.
    has_values: bool,
    has_rows: bool,
    object_has_rows: bool,
    array_has_rows: bool,
    /// This array's objects with no known key. They are bad rows if it proves to hold rows.
    unknown: Vec<(u64, RowFault)>,
    first_unknown: Option<(u64, RowFault)>,
    /// An array of this object that held objects, but no rows.
    passed_over: Option<String>,
}

impl<F: FnMut(Event<'_>) -> ControlFlow<()>> DocumentReader<'_, F> {
    fn take(&mut self, part: Part<'_>) -> Result<ControlFlow<()>, Cause> {
        let state = &mut self.state;
        state.has_values |= matches!(part, Part::Element { .. } | Part::Member { .. });
        Ok(match part {
            Part::Array(key) => {
                state.end_array();
                state.key = key.map(String::from);
                ControlFlow::Continue(())
            }
            // Beside its rows, an object may have arrays of anything.
            Part::Element { json, .. } if state.key.is_some() && !json.starts_with(['{', '[']) => {
                ControlFlow::Continue(())
            }
            Part::Element { line, json } => self.take_row(line, json)?,
            Part::Member { .. } => ControlFlow::Continue(()),
            Part::Object { line, json } => {
                state.end_array();
                let passed_over = state.passed_over.take();
                let flow = if state.object_has_rows || !state.has_values {
                    if let Some(key) = passed_over {
                        state
                            .notes
                            .add(&format!("passed over {}, which holds no rows", quoted(&key)));
                    }
                    state.notes.untold().map(Event::Note).try_for_each(&mut *self.each)
                } else if let Some(json) = json {
                    // With no rows in it, the object may be one itself.
                    (state.key, state.array_has_rows) = (None, state.has_rows);
                    self.take_row(line, json)?
                } else if state.first_unknown.is_none() || state.has_rows {
                    (self.each)(Event::Bad { line, fault: RowFault::TooLong })
                } else {
                    ControlFlow::Continue(())
                };
                self.state.object_has_rows = false;
                flow
            }
            Part::Drained { bytes_read } => (self.each)(Event::Drained { bytes_read }),
        })
    }

    fn take_row(&mut self, line: u64, json: &str) -> Result<ControlFlow<()>, Cause> {
        let state = &mut self.state;
        state.value.split(json, self.options)?;
        let row = state.value.row(self.options, &mut state.notes);
        if let Err(fault @ RowFault::UnknownKeys(_)) = &row
            && !state.array_has_rows
        {
            state.first_unknown.get_or_insert_with(|| (line, fault.clone()));
            if state.unknown.len() < MAX_UNKNOWN_ROWS {
                state.unknown.push((line, fault.clone()));
            } else if state.key.is_none() {
                let (line, fault) = state.unknown.swap_remove(0);
                return Err(Cause::Row { line, fault });
            }
            return Ok(ControlFlow::Continue(()));
        }
        (state.has_rows, state.object_has_rows, state.array_has_rows) = (true, true, true);
        let earlier = state.unknown.drain(..).map(|(line, fault)| Event::Bad { line, fault });
        let notes = state.notes.untold().map(Event::Note);
        Ok(earlier.chain(notes).chain([Event::of(line, row)]).try_for_each(&mut *self.each))
    }
}

impl State {
    fn end_array(&mut self) {
        // Those of the outermost level wait for a later object to show that this is a file of rows.
        if self.key.is_some() {
            if !self.unknown.is_empty() {
                self.passed_over = self.key.take();
            }
            self.unknown.clear();
        }
        self.array_has_rows = false;
    }
}
