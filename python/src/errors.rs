//! Failures as Python's own exceptions, and notes as warnings.

use std::ffi::CString;
use std::fmt::Display;
use std::io;

use pyo3::exceptions::{
    PyConnectionError, PyPermissionError, PyRuntimeError, PyTimeoutError, PyTypeError,
    PyUserWarning, PyValueError,
};
use pyo3::prelude::*;
use pyo3::{PyTypeInfo, create_exception};
use rungs::game::{ErrorKind, GameError, Warning};

create_exception!(rungs, RungsWarning, PyUserWarning, "Something was guessed, dropped or changed.");
create_exception!(rungs, ShortfallWarning, RungsWarning, "There are fewer puzzles than asked for.");

pub fn invalid(cause: impl Display) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

pub fn wrong_type(wanted: &str, value: &Bound<'_, PyAny>) -> PyErr {
    let found = value.get_type().name().map(|name| name.to_string()).unwrap_or_default();
    PyTypeError::new_err(format!("give {wanted}, not {found}"))
}

/// Starts the message of a `TypeError` or `ValueError` with where the bad input was. Any other
/// exception, such as one from the caller's own iterator, passes unchanged.
pub fn at(py: Python<'_>, place: impl Display, error: PyErr) -> PyErr {
    let kind = error.get_type(py);
    if !kind.is(PyTypeError::type_object(py)) && !kind.is(PyValueError::type_object(py)) {
        return error;
    }
    let placed = PyErr::from_type(kind, format!("{place}: {}", error.value(py)));
    placed.set_traceback(py, error.traceback(py));
    placed
}

pub fn of_game(error: impl Into<GameError>) -> PyErr {
    let error = error.into();
    let message = error.message().with_keywords();
    match error.kind() {
        ErrorKind::Invalid | ErrorKind::NotFound | ErrorKind::NameTaken => invalid(message),
        ErrorKind::File(kind) => io::Error::new(kind, message).into(),
        ErrorKind::Unauthenticated | ErrorKind::Denied => PyPermissionError::new_err(message),
        ErrorKind::Unavailable => PyConnectionError::new_err(message),
        ErrorKind::Timeout => PyTimeoutError::new_err(message),
        ErrorKind::Other => PyRuntimeError::new_err(message),
    }
}

/// Fails where the user has made warnings errors.
fn warn<W: PyTypeInfo>(py: Python<'_>, message: &str) -> PyResult<()> {
    // Level 1 is a method of `Game`, and 2 is its caller.
    PyErr::warn(py, &W::type_object(py), &CString::new(message.replace('\0', "\\0"))?, 2)
}

/// One warning with a line for each of some rows, since nobody reads hundreds of warnings.
pub fn warn_of_rows<W: PyTypeInfo>(py: Python<'_>, lines: &[String]) -> PyResult<()> {
    if lines.is_empty() { Ok(()) } else { warn::<W>(py, &lines.join("\n")) }
}

pub fn pass_on(py: Python<'_>, warnings: impl IntoIterator<Item = Warning>) -> PyResult<()> {
    warnings.into_iter().try_for_each(|each| match each {
        Warning::FellShort(cause) => warn::<ShortfallWarning>(py, &cause.with_keywords()),
        other => warn::<RungsWarning>(py, &other.message().with_keywords()),
    })
}
