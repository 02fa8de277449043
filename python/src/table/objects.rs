//! Fields as Python's objects, and back.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyString};
use rungs_files::output::columns::{Field, Kind};

#[inline]
pub fn object<'py>(py: Python<'py>, field: Field<'_>) -> PyResult<Bound<'py, PyAny>> {
    match field {
        Field::Text(text) => text.into_bound_py_any(py),
        Field::Number(number) => number.into_bound_py_any(py),
        Field::Flag(flag) => flag.into_bound_py_any(py),
        Field::Words(words) | Field::Clues(words) => words.into_bound_py_any(py),
        Field::SpacedWords(words) => spaced(words).into_bound_py_any(py),
        Field::Levels(lines) | Field::Ladders { lines, .. } => {
            Vec::from_iter(lines.lines().map(spaced)).into_bound_py_any(py)
        }
        Field::Missing => Ok(py.None().into_bound(py)),
    }
}

fn spaced(words: &str) -> Vec<&str> {
    words.split_terminator(' ').collect()
}

/// Makes rows as dicts. Making their keys anew would cost more than answering a query does.
pub struct RowMaker {
    keys: Vec<Py<PyString>>,
    /// Has every key already, so that a copy never grows.
    blank: Py<PyDict>,
}

impl RowMaker {
    pub fn new(py: Python<'_>, names: &[impl AsRef<str>]) -> PyResult<Self> {
        let keys = Vec::from_iter(names.iter().map(|name| PyString::intern(py, name.as_ref())));
        let blank = keys.iter().map(|key| (key, py.None())).into_py_dict(py)?.unbind();
        Ok(Self { keys: keys.into_iter().map(Bound::unbind).collect(), blank })
    }

    pub fn dict<'py>(&self, py: Python<'py>, fields: &[Field<'_>]) -> PyResult<Bound<'py, PyDict>> {
        let row = self.blank.bind(py).copy()?;
        for (key, &field) in self.keys.iter().zip(fields) {
            row.set_item(key, object(py, field)?)?;
        }
        Ok(row)
    }
}

/// A field of a table that was unpickled.
pub enum OwnedField {
    Text(String),
    Number(u64),
    Flag(bool),
    Words(Vec<String>),
    /// A line of spaced words for each.
    WordLists(String),
    Missing,
}

impl OwnedField {
    pub fn read(kind: Kind, value: &Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(match kind {
            _ if value.is_none() => Self::Missing,
            Kind::Text => Self::Text(value.extract()?),
            Kind::Number | Kind::LargeCount => Self::Number(value.extract()?),
            Kind::Flag => Self::Flag(value.extract()?),
            Kind::Words => Self::Words(value.extract()?),
            Kind::WordLists => {
                let lists: Vec<Vec<String>> = value.extract()?;
                Self::WordLists(lists.iter().map(|words| words.join(" ") + "\n").collect())
            }
        })
    }

    pub fn as_field(&self) -> Field<'_> {
        match self {
            Self::Text(text) => Field::Text(text),
            Self::Number(number) => Field::Number(*number),
            Self::Flag(flag) => Field::Flag(*flag),
            Self::Words(words) => Field::Words(words),
            Self::WordLists(lists) => Field::Levels(lists),
            Self::Missing => Field::Missing,
        }
    }
}
