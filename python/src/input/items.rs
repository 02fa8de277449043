//! Rows that are Python's own objects: tuples, lists and dicts.

use pyo3::prelude::*;
use pyo3::types::{PyList, PyMapping, PyString, PyTuple};

use super::layout::{Layout, Third};
use super::reading::collect;
use super::rows::{Cell, Rows};
use crate::errors::{invalid, wrong_type};
use crate::keywords::{Value, named, string, text};

#[inline]
pub fn push_item(rows: &mut Rows, layout: &Layout, item: &Value<'_>) -> PyResult<()> {
    let is_whole_row = !layout.has_fixed_end();
    if is_whole_row && let Ok(parts) = item.cast::<PyTuple>() {
        push_parts(rows, layout, parts)
    } else if is_whole_row && let Ok(parts) = item.cast::<PyList>() {
        push_parts(rows, layout, &parts.to_tuple())
    } else if !item.is_instance_of::<PyString>()
        && let Ok(row) = item.cast::<PyMapping>()
    {
        push_mapping(rows, layout, row)
    } else if is_whole_row {
        // Such as a row of a NumPy array. A set has no order.
        if !item.get_type().hasattr("__getitem__")? {
            return Err(wrong_type(form(layout), item));
        }
        let parts = collect(form(layout), item, |part| Ok(part.clone()))?;
        push_parts(rows, layout, &PyTuple::new(item.py(), parts)?)
    } else if layout.third == Third::Ladder {
        push_ladder(rows, layout, item)
    } else {
        let word = Some(text(item)?);
        rows.push(
            layout,
            if layout.options.end.is_some() { [word, None] } else { [None, word] },
            None,
        )
    }
}

pub fn push_ladder(rows: &mut Rows, layout: &Layout, ladder: &Value<'_>) -> PyResult<()> {
    rows.push(layout, [None, None], cell(layout, ladder)?)
}

fn form(layout: &Layout) -> &'static str {
    match layout.third {
        Third::Nothing | Third::WordList => "(begin, end)",
        Third::Ladder => "(begin, end, words or text)",
        Third::Date => "(date, begin, end)",
    }
}

#[inline]
fn push_parts(rows: &mut Rows, layout: &Layout, parts: &Bound<'_, PyTuple>) -> PyResult<()> {
    let (first_end, third) = match (layout.third, parts.len()) {
        (Third::Nothing | Third::WordList, 2) => (0, None),
        (Third::WordList | Third::Ladder, 3) => (0, cell(layout, &parts.get_item(2)?)?),
        (Third::Date, 3) => (1, cell(layout, &parts.get_item(0)?)?),
        (_, found) => {
            return Err(invalid(format_args!("give {}, not a sequence of {found}", form(layout))));
        }
    };
    let (begin, end) =
        (parts.get_borrowed_item(first_end)?, parts.get_borrowed_item(first_end + 1)?);
    rows.push(layout, [Some(named("begin", &begin, text)?), Some(named("end", &end, text)?)], third)
}

fn push_mapping(rows: &mut Rows, layout: &Layout, row: &Bound<'_, PyMapping>) -> PyResult<()> {
    let keys = layout.columns(|key| row.contains(key).unwrap_or(false))?;
    let word =
        |key: Option<&str>| key.map(|key| named(key, &row.get_item(key)?, string)).transpose();
    let third = keys.third.map(|key| named(key, &row.get_item(key)?, |value| cell(layout, value)));
    let ends = [word(keys.begin)?, word(keys.end)?];
    rows.push(layout, ends.each_ref().map(Option::as_deref), third.transpose()?.flatten())
}

fn cell(layout: &Layout, value: &Value<'_>) -> PyResult<Option<Cell>> {
    Ok(Some(match (layout.third, value.cast::<PyString>()) {
        (Third::WordList, _) if value.is_none() => return Ok(None),
        (Third::Date, _) => Cell::Text(value.str()?.to_string()),
        // A model's reply is judged whatever it holds, a lone surrogate included.
        (Third::Ladder, Ok(reply)) => Cell::Text(reply.to_string_lossy().into_owned()),
        (Third::Ladder, _) => Cell::Words(collect("a list of words or a str", value, string)?),
        _ => Cell::Words(collect("a list of words", value, string)?),
    }))
}
