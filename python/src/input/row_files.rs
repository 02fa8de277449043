//! Rows of files, by the command's readers.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use rungs_files::Event;

use super::layout::Layout;
use super::rows::Rows;
use crate::errors::{self, invalid};
use crate::interrupt::{Abandoned, on_own_thread};

pub fn read_files(py: Python<'_>, layout: &Layout, paths: Vec<PathBuf>) -> PyResult<Rows> {
    let layout = layout.clone();
    on_own_thread(py, move |abandoned| {
        let mut rows = Rows::default();
        paths.iter().try_for_each(|path| push_file(&mut rows, &layout, path, abandoned))?;
        Ok(rows)
    })?
}

/// A bad row fails the call, since a table that lacked it would not line up with the file.
fn push_file(rows: &mut Rows, layout: &Layout, path: &Path, abandoned: &Abandoned) -> PyResult<()> {
    let source = layout.reading.source(path);
    let (file, mut result) = (source.name(), Ok(()));
    let each = |event: Event<'_>| {
        match event {
            Event::Row(row) => rows.push_complete(layout, &row),
            Event::Bad { line, fault } => {
                result = Err(invalid(format_args!("{file}: line {line}: {fault}")));
            }
            Event::Note(note) => _ = rows.notes.insert(format!("{file}: {note}")),
            Event::Drained { .. } => {}
        }
        let should_stop = result.is_err() || abandoned.is_set();
        if should_stop { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    rungs_files::read_rows(&source, &layout.options, each).map_err(errors::of_file)?;
    result
}
