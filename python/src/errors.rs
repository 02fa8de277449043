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
use rungs::client::ClientError;
use rungs::game::GameError;
use rungs_files::{Cause, ReadError};

create_exception!(rungs, RungsWarning, PyUserWarning, "Something was guessed, dropped or changed.");
create_exception!(rungs, ShortfallWarning, RungsWarning, "There are fewer puzzles than asked for.");

/// A call's warnings name no more words or dates than this.
pub const MOST_NAMED: usize = 10;

/// gRPC's PERMISSION_DENIED and UNAUTHENTICATED.
const ACCESS_CODES: [i32; 2] = [7, 16];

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

pub fn of_game(error: GameError) -> PyErr {
    match error {
        GameError::Engine(rungs::Error::Invalid { .. } | rungs::Error::NoRelatedPairs) => {
            invalid(error)
        }
        GameError::Client(error) => of_client(error),
        GameError::Timeout => PyTimeoutError::new_err(error.to_string()),
        GameError::Engine(_) | GameError::Thread(_) => PyRuntimeError::new_err(error.to_string()),
    }
}

fn of_client(error: ClientError) -> PyErr {
    let message = error.to_string();
    match error {
        ClientError::File { cause, .. } => io::Error::new(cause.kind(), message).into(),
        ClientError::Unreachable { .. } | ClientError::GaveUp { .. } => {
            PyConnectionError::new_err(message)
        }
        ClientError::Refused { code, .. } if ACCESS_CODES.contains(&code) => {
            PyPermissionError::new_err(message)
        }
        _ if error.is_callers_fault() => invalid(message),
        _ => PyRuntimeError::new_err(message),
    }
}

pub fn of_file(ReadError { file, cause }: ReadError) -> PyErr {
    let message = format!("{file}: {cause}");
    match cause {
        Cause::Io(cause) => io::Error::new(cause.kind(), message).into(),
        _ => invalid(message),
    }
}

/// Fails where the user has made warnings errors.
pub fn warn<W: PyTypeInfo>(py: Python<'_>, message: &str) -> PyResult<()> {
    // Level 1 is a method of `Game`, and 2 is its caller.
    PyErr::warn(py, &W::type_object(py), &CString::new(message.replace('\0', "\\0"))?, 2)
}

pub fn pass_on(py: Python<'_>, notes: impl IntoIterator<Item = String>) -> PyResult<()> {
    notes.into_iter().try_for_each(|note| warn::<RungsWarning>(py, &note))
}

/// The first few items, and how many more there are.
pub fn some_of(all: &[String]) -> String {
    match all.split_at_checked(MOST_NAMED) {
        Some((named, rest @ [_, ..])) => format!("{} and {} more", named.join(", "), rest.len()),
        _ => all.join(", "),
    }
}
