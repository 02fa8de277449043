//! Chooses how to read an argument that holds rows.

use jiff::civil::Date;
use pyo3::prelude::*;
use rungs_files::{KeptSchedule, Row};

use super::cells;
use super::frames::Frame;
use super::items::read_items;
use super::layout::Layout;
use super::reading::paths;
use super::row_files::read_files;
use super::rows::Rows;
use crate::errors::{self, invalid};
use crate::interrupt::on_own_thread;
use crate::keywords::Value;

pub fn read_rows(layout: &Layout, value: &Value<'_>) -> PyResult<Rows> {
    let rows = if let Some(paths) = paths(value)? {
        read_files(value.py(), layout, paths)
    } else if let Some(frame) = Frame::open(value)? {
        frame.read(layout)
    } else {
        read_items(layout, value)
    };
    noted(value.py(), rows?)
}

/// Warns of each guess that was made in reading the rows.
pub fn noted(py: Python<'_>, mut rows: Rows) -> PyResult<Rows> {
    errors::pass_on(py, std::mem::take(&mut rows.notes)).map(|()| rows)
}

/// One ladder, as words or as a reply.
pub fn read_attempt(layout: &Layout, ladder: &Value<'_>) -> PyResult<Rows> {
    let mut rows = Rows::default();
    rows.push(layout, Row { words: cells::ladder(ladder)?, ..Row::default() })?;
    Ok(rows)
}

/// An earlier schedule, with its days counted from `start`.
pub fn read_kept(layout: &Layout, start: Date, value: &Value<'_>) -> PyResult<KeptSchedule> {
    let (py, mut kept) = (value.py(), KeptSchedule::new(start));
    let Some(paths) = paths(value)? else {
        kept.add(read_rows(layout, value)?.into_dated())
            .map_err(|(row, fault)| invalid(format_args!("row {row}: {fault}")))?;
        return Ok(kept);
    };
    let layout = layout.clone();
    let read = on_own_thread(py, move |_| {
        let notes =
            paths.iter().map(|path| kept.read(&layout.reading.source(path), &layout.options));
        notes.collect::<Result<Vec<_>, _>>().map(|notes| (kept, notes.concat()))
    })?;
    let (kept, notes) = read.map_err(errors::of_file)?;
    errors::pass_on(py, notes).map(|()| kept)
}
