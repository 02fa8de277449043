//! Rows that are Python's own objects: tuples, lists and dicts.

use pyo3::prelude::*;
use pyo3::types::{PyList, PyMapping, PyString, PyTuple};
use rungs_files::Row;

use super::cells;
use super::layout::{Layout, Third};
use super::reading::{collect, for_each};
use super::records::{Selection, schedule_cell};
use super::rows::Rows;
use crate::errors::{invalid, wrong_type};
use crate::keywords::{Value, named};

struct Items<'a, 'py> {
    layout: &'a Layout,
    rows: Rows,
    /// The last dict's keys and their meaning. Nearly every dict has the keys of the one before.
    last_dict: Option<(Bound<'py, PyList>, Selection)>,
}

pub fn read_items(layout: &Layout, value: &Value<'_>) -> PyResult<Rows> {
    let mut items = Items { layout, rows: Rows::default(), last_dict: None };
    for_each("an iterable of rows, a table or a pathlib.Path", value, |item| items.push(item))?;
    Ok(items.rows)
}

impl<'py> Items<'_, 'py> {
    #[inline]
    fn push(&mut self, item: &Value<'py>) -> PyResult<()> {
        let layout = self.layout;
        let is_whole_row = !layout.has_fixed_end();
        if is_whole_row && let Ok(parts) = item.cast::<PyTuple>() {
            self.push_parts(parts)
        } else if is_whole_row && let Ok(parts) = item.cast::<PyList>() {
            self.push_parts(&parts.to_tuple())
        } else if !item.is_instance_of::<PyString>()
            && let Ok(row) = item.cast::<PyMapping>()
        {
            self.push_dict(row)
        } else if is_whole_row {
            // Any sequence will do, such as a row of a NumPy array, but a set has no order.
            if !item.get_type().hasattr("__getitem__")? {
                return Err(wrong_type(form(layout), item));
            }
            let parts = collect(form(layout), item, |part| Ok(part.clone()))?;
            self.push_parts(&PyTuple::new(item.py(), parts)?)
        } else if layout.third == Third::Ladder {
            self.rows.push(layout, Row { words: cells::ladder(item)?, ..Row::default() })
        } else {
            let word = cells::word(item)?;
            let ends = [&layout.options.begin, &layout.options.end];
            self.rows.push_pair(layout, ends.map(|fixed| fixed.as_deref().unwrap_or(&word)));
            Ok(())
        }
    }

    #[inline]
    fn push_parts(&mut self, parts: &Bound<'py, PyTuple>) -> PyResult<()> {
        let layout = self.layout;
        let first_end = match (layout.third, parts.len()) {
            (Third::Nothing | Third::WordList | Third::OwnLadder, 2)
            | (Third::WordList | Third::OwnLadder | Third::Ladder, 3) => 0,
            (Third::Date, 3) => 1,
            (_, found) => {
                let form = form(layout);
                return Err(invalid(format_args!("give {form}, not a sequence of {found}")));
            }
        };
        let (begin, end) =
            (parts.get_borrowed_item(first_end)?, parts.get_borrowed_item(first_end + 1)?);
        let (begin, end) = (named("begin", &begin, cells::word)?, named("end", &end, cells::word)?);
        if parts.len() == 2 {
            self.rows.push_pair(layout, [&begin, &end]);
            return Ok(());
        }
        let (begin, end) = (cells::end(begin)?, cells::end(end)?);
        let mut row = Row { begin, end, ..Row::default() };
        match layout.third {
            Third::Date => {
                self.rows.schedule_cells.push(vec![schedule_cell("date", &parts.get_item(0)?)?]);
            }
            Third::OwnLadder if parts.get_item(2)?.is_none() => {}
            Third::Ladder | Third::OwnLadder => row.words = cells::ladder(&parts.get_item(2)?)?,
            Third::Nothing | Third::WordList => {
                row.word_list = cells::word_list(&parts.get_item(2)?)?;
            }
        }
        self.rows.push(layout, row)
    }

    fn push_dict(&mut self, dict: &Bound<'py, PyMapping>) -> PyResult<()> {
        let keys = dict.keys()?;
        let (keys, selection) = match self.last_dict.take() {
            Some(last) if last.0.eq(&keys)? => self.last_dict.insert(last),
            _ => {
                let headings = Vec::from_iter(keys.iter().map(|key| key.to_string()));
                let selection = Selection::find(&headings, self.layout, &mut self.rows)?;
                self.last_dict.insert((keys, selection))
            }
        };
        let record = |column: usize| dict.get_item(keys.get_item(selection.positions[column])?);
        selection.push(dict.py(), &mut self.rows, self.layout, &record)
    }
}

fn form(layout: &Layout) -> &'static str {
    match layout.third {
        Third::Nothing | Third::WordList => "(begin, end)",
        Third::OwnLadder => "(begin, end) or (begin, end, ladder)",
        Third::Ladder => "(begin, end, words or text)",
        Third::Date => "(date, begin, end)",
    }
}
