//! Fields as Python's objects, and back.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use rungs::columns::Field;

use super::kind::Kind;

#[inline]
pub fn object<'py>(py: Python<'py>, field: Field<'_>) -> PyResult<Bound<'py, PyAny>> {
    match field {
        Field::Text(text) => text.into_bound_py_any(py),
        Field::Number(number) => number.into_bound_py_any(py),
        Field::Flag(flag) => flag.into_bound_py_any(py),
        Field::Words(words) => words.into_bound_py_any(py),
        Field::WordLists(lists) => lists.into_bound_py_any(py),
        Field::Missing => Ok(py.None().into_bound(py)),
    }
}

pub fn row_dict<'py>(
    py: Python<'py>,
    names: &[impl AsRef<str>],
    fields: &[Field<'_>],
) -> PyResult<Bound<'py, PyDict>> {
    let row = PyDict::new(py);
    for (name, &field) in names.iter().zip(fields) {
        row.set_item(PyString::intern(py, name.as_ref()), object(py, field)?)?;
    }
    Ok(row)
}

/// A field of a table that was unpickled.
pub enum OwnedField {
    Text(String),
    Number(u64),
    Flag(bool),
    Words(Vec<String>),
    WordLists(Vec<Vec<String>>),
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
            Kind::WordLists => Self::WordLists(value.extract()?),
        })
    }

    pub fn as_field(&self) -> Field<'_> {
        match self {
            Self::Text(text) => Field::Text(text),
            Self::Number(number) => Field::Number(*number),
            Self::Flag(flag) => Field::Flag(*flag),
            Self::Words(words) => Field::Words(words),
            Self::WordLists(lists) => Field::WordLists(lists),
            Self::Missing => Field::Missing,
        }
    }
}
