//! Chooses how to read an argument that holds rows.

use pyo3::prelude::*;

use super::frames::{is_frame, push_frame};
use super::items::{push_item, push_ladder};
use super::layout::Layout;
use super::reading::{for_each, paths};
use super::row_files::push_file;
use super::rows::Rows;
use crate::keywords::Value;

pub fn read_rows(layout: &Layout, value: &Value<'_>) -> PyResult<Rows> {
    let mut rows = Rows::default();
    if let Some(paths) = paths(value)? {
        paths.iter().try_for_each(|path| push_file(value.py(), &mut rows, layout, path))?;
    } else if is_frame(value)? {
        push_frame(&mut rows, layout, value)?;
    } else {
        let wanted = "an iterable of rows, a table or a pathlib.Path";
        for_each(wanted, value, |item| push_item(&mut rows, layout, item))?;
    }
    Ok(rows)
}

/// One ladder, as words or as a reply.
pub fn read_attempt(layout: &Layout, ladder: &Value<'_>) -> PyResult<Rows> {
    let mut rows = Rows::default();
    push_ladder(&mut rows, layout, ladder)?;
    Ok(rows)
}
