//! Keyword arguments, and the kinds of value that they take.

use std::fmt::Display;
use std::ops::Bound::{Included, Unbounded};
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use jiff::civil::Date;
use pyo3::exceptions::{PyOverflowError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyRange, PyString, PyTuple};
use rungs::RarityLimit;
use rungs::game::Choice;
use rungs_core::puzzle::Bounds;
use rungs_files::{parse_date, parse_frozen_before};

use crate::errors::{at, invalid, wrong_type};

/// Longer times are cut to a year, so that they cannot overflow a clock.
const LONGEST_SECONDS: f64 = 365.0 * 24.0 * 60.0 * 60.0;

pub type Value<'py> = Bound<'py, PyAny>;

/// A call's keywords, which are used up as they are read. `None` means the default.
pub struct Keywords<'py>(Bound<'py, PyDict>);

impl<'py> FromPyObject<'_, 'py> for Keywords<'py> {
    type Error = PyErr;

    fn extract(dict: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self(dict.cast::<PyDict>()?.to_owned()))
    }
}

impl<'py> Keywords<'py> {
    pub fn py(&self) -> Python<'py> {
        self.0.py()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn take<T>(
        &self,
        name: &str,
        read: impl FnOnce(&Value<'py>) -> PyResult<T>,
    ) -> PyResult<Option<T>> {
        let value = if self.is_empty() { None } else { self.0.get_item(name)? };
        let Some(value) = value else { return Ok(None) };
        self.0.del_item(name)?;
        (!value.is_none()).then(|| named(name, &value, read)).transpose()
    }

    /// Leaves `field` as it is unless the keyword was given.
    pub fn set<T>(
        &self,
        field: &mut T,
        name: &str,
        read: impl FnOnce(&Value<'py>) -> PyResult<T>,
    ) -> PyResult<()> {
        if let Some(value) = self.take(name, read)? {
            *field = value;
        }
        Ok(())
    }

    /// Refuses a keyword that was given, but would do nothing.
    pub fn refuse(&self, name: &str, need: &str) -> PyResult<()> {
        self.take(name, |_| Err::<(), _>(invalid(format_args!("it needs {need}")))).map(drop)
    }

    /// Refuses every remaining keyword that was given, in the same way.
    pub fn refuse_all(self, need: &str) -> PyResult<()> {
        self.0.keys().iter().try_for_each(|name| self.refuse(text(&name)?, need))
    }

    /// Refuses any keyword that nothing has read.
    pub fn finish(self) -> PyResult<()> {
        match self.0.iter().next() {
            Some((name, _)) => {
                Err(PyTypeError::new_err(format!("unexpected keyword argument '{name}'")))
            }
            None => Ok(()),
        }
    }
}

/// Reads an argument, whose name starts any error.
pub fn named<'a, 'py, T>(
    name: &str,
    value: &'a Value<'py>,
    read: impl FnOnce(&'a Value<'py>) -> PyResult<T>,
) -> PyResult<T> {
    read(value).map_err(|error| at(value.py(), name, error))
}

#[inline]
pub fn text<'a>(value: &'a Value<'_>) -> PyResult<&'a str> {
    let text = value.cast::<PyString>().map_err(|_| wrong_type("a str", value))?;
    text.to_str().map_err(|_| invalid("it holds a lone surrogate, so it is not text"))
}

pub fn string(value: &Value<'_>) -> PyResult<String> {
    text(value).map(str::to_owned)
}

pub fn parsed<T: FromStr<Err: Display>>(value: &Value<'_>) -> PyResult<T> {
    text(value)?.parse().map_err(invalid)
}

pub fn choice<T: Copy>(choices: &[Choice<T>], value: &Value<'_>) -> PyResult<T> {
    let given = text(value)?;
    // The command writes a hyphen where the contract has an underscore.
    let spelling = || given.bytes().map(|byte| if byte == b'_' { b'-' } else { byte });
    let found = choices.iter().find(|(name, ..)| name.bytes().eq(spelling()));
    found.map(|&(_, chosen, _)| chosen).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|&(name, ..)| name).collect();
        invalid(format_args!("{given:?} is not one of {}", names.join(", ")))
    })
}

pub fn flag(value: &Value<'_>) -> PyResult<bool> {
    value.extract().map_err(|_| wrong_type("True or False", value))
}

pub fn number<T: TryFrom<u64>>(value: &Value<'_>) -> PyResult<T> {
    let bits = 8 * size_of::<T>();
    let out_of_range = || invalid(format_args!("it must be from 0 to 2**{bits} - 1"));
    match value.extract::<u64>() {
        Ok(number) => number.try_into().map_err(|_| out_of_range()),
        Err(error) if error.is_instance_of::<PyOverflowError>(value.py()) => Err(out_of_range()),
        Err(_) => Err(wrong_type("an int", value)),
    }
}

pub fn seconds(value: &Value<'_>) -> PyResult<Duration> {
    match value.extract::<f64>().map_err(|_| wrong_type("a number of seconds", value))? {
        seconds if seconds >= 0.0 => Ok(Duration::from_secs_f64(seconds.min(LONGEST_SECONDS))),
        _ => Err(invalid("it must be 0 seconds or more")),
    }
}

pub fn path(value: &Value<'_>) -> PyResult<PathBuf> {
    value.extract().map_err(|_| wrong_type("a path", value))
}

pub fn is_tuple_or_list(value: &Value<'_>) -> bool {
    value.is_instance_of::<PyTuple>() || value.is_instance_of::<PyList>()
}

pub fn two<'py>(wanted: &str, value: &Value<'py>) -> PyResult<[Value<'py>; 2]> {
    if !is_tuple_or_list(value) {
        return Err(wrong_type(wanted, value));
    }
    match value.len()? {
        2 => Ok([value.get_item(0)?, value.get_item(1)?]),
        found => Err(invalid(format_args!("give {wanted}, not a sequence of {found}"))),
    }
}

/// `4`, `(4, 6)` with both included, `(4, None)`, or `range(4, 7)`. An open end stays open, since
/// only the engine knows what it means.
pub fn range(value: &Value<'_>) -> PyResult<Bounds> {
    let bound =
        |end: &Value<'_>| if end.is_none() { Ok(Unbounded) } else { number(end).map(Included) };
    let [min, max] = if let Ok(range) = value.cast::<PyRange>() {
        if !range.getattr("step")?.eq(1)? || !range.is_truthy()? {
            return Err(invalid("a range must hold some value, and have a step of 1"));
        }
        [range.get_item(0)?, range.get_item(-1)?]
    } else if value.hasattr("__index__")? {
        [value.clone(), value.clone()]
    } else {
        two("an int or (min, max)", value)?
    };
    Ok((bound(&min)?, bound(&max)?))
}

/// A `datetime.date`, or text that spells a date.
pub fn date(value: &Value<'_>) -> PyResult<Date> {
    date_by(parse_date, value)
}

/// The same, or `"now"`.
pub fn first_open_date(value: &Value<'_>) -> PyResult<Date> {
    date_by(parse_frozen_before, value)
}

fn date_by(parse: fn(&str) -> Result<Date, &'static str>, value: &Value<'_>) -> PyResult<Date> {
    let text = value.str()?;
    let text = text.to_string_lossy();
    parse(&text).map_err(|fault| invalid(format_args!("{text:?}: {fault}")))
}

pub fn rarity_limit(value: &Value<'_>) -> PyResult<RarityLimit> {
    match text(value) {
        Ok(text) => text.parse().map_err(|_| invalid("give an int or \"any\"")),
        Err(_) => number(value).map(RarityLimit::AtMost),
    }
}
