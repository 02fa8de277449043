//! How a game reads words and files, and how to tell a file from data.

use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyIterator, PyString};
use rungs::Folding;
use rungs_files::{Source, delimiter_named, encoding_named};

use crate::errors::{at, invalid, wrong_type};
use crate::interrupt::look_now_and_then;
use crate::keywords::{Keywords, Value, is_tuple_or_list, path, string, text};

#[derive(Clone, Default)]
pub struct Reading {
    pub fold: Folding,
    pub delimiter: Option<u8>,
    pub encoding: Option<&'static Encoding>,
}

impl Reading {
    pub fn read(keywords: &Keywords<'_>) -> PyResult<Self> {
        let rules = keywords.take("fold", |value| match string(value) {
            Ok(rules) => Ok(rules),
            Err(_) => Ok(collect("a str or a list of them", value, string)?.join(",")),
        })?;
        let kept = keywords.take("keep_letters", string)?.unwrap_or_default();
        let fold = Folding::new(&rules.unwrap_or_default(), &kept).map_err(invalid)?;
        let mut reading = Self { fold, ..Self::default() };
        reading.read_file_form(keywords)?;
        Ok(reading)
    }

    /// These may differ between a game's word list and the files of its calls.
    pub fn read_file_form(&mut self, keywords: &Keywords<'_>) -> PyResult<()> {
        keywords.set(&mut self.delimiter, "delimiter", |value| {
            delimiter_named(text(value)?).map(Some).map_err(invalid)
        })?;
        keywords.set(&mut self.encoding, "encoding", |value| {
            encoding_named(text(value)?).map(Some).map_err(invalid)
        })
    }

    pub fn source(&self, path: &Path) -> Source {
        Source::new(path, self.encoding)
    }

    pub fn word(&self, value: &Value<'_>) -> PyResult<String> {
        Ok(self.fold.apply(text(value)?).into_owned())
    }
}

/// The files that a value names: a `Path`, or a list of them. A `str` is never one.
pub fn paths(value: &Value<'_>) -> PyResult<Option<Vec<PathBuf>>> {
    let is_path = |value: &Value<'_>| value.get_type().hasattr("__fspath__");
    if is_path(value)? {
        return Ok(Some(vec![path(value)?]));
    }
    let is_list_of_them =
        is_tuple_or_list(value) && value.len()? > 0 && is_path(&value.get_item(0)?)?;
    is_list_of_them.then(|| collect("paths", value, path)).transpose()
}

/// Refuses text, whose items would be its letters.
pub fn iterate<'py>(wanted: &str, value: &Value<'py>) -> PyResult<Bound<'py, PyIterator>> {
    if value.is_instance_of::<PyString>()
        || value.is_instance_of::<PyBytes>()
        || value.is_instance_of::<PyByteArray>()
    {
        return Err(wrong_type(wanted, value));
    }
    // The items of a pyarrow array are scalars of its own.
    if !is_tuple_or_list(value) && value.hasattr("to_pylist")? {
        return value.call_method0("to_pylist")?.try_iter();
    }
    let kind = value.get_type();
    value.try_iter().map_err(|error| match kind.hasattr("__iter__") {
        Ok(true) => error,
        _ => wrong_type(wanted, value),
    })
}

/// Reads each item of an iterable, and names the one at fault.
#[inline]
pub fn for_each<'py>(
    wanted: &str,
    value: &Value<'py>,
    mut read: impl FnMut(&Value<'py>) -> PyResult<()>,
) -> PyResult<()> {
    for (index, item) in iterate(wanted, value)?.enumerate() {
        look_now_and_then(value.py(), index)?;
        read(&item?).map_err(|error| at(value.py(), format_args!("item {index}"), error))?;
    }
    Ok(())
}

pub fn collect<'py, T>(
    wanted: &str,
    value: &Value<'py>,
    read: impl Fn(&Value<'py>) -> PyResult<T>,
) -> PyResult<Vec<T>> {
    let mut all = Vec::new();
    for_each(wanted, value, |item| read(item).map(|item| all.push(item)))?;
    Ok(all)
}
