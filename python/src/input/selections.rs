//! Words and pairs to ban, hide, choose from or exclude.

use std::path::PathBuf;

use encoding_rs::Encoding;
use pyo3::prelude::*;
use pyo3::types::PyString;
use rungs::files::{self, Fold, ReadError, Report, Source};

use super::frames::is_frame;
use super::layout::{Layout, Third};
use super::reading::{Reading, collect, paths};
use super::sources::read_rows;
use crate::errors::{self, invalid, wrong_type};
use crate::keywords::Value;

/// Exclusions are earlier output, which is UTF-8 whatever the word list's encoding is.
const OUTPUT_ENCODING: Option<&Encoding> = None;

pub const WORDS: &str = "a list of words or a pathlib.Path";

pub fn words(reading: &Reading, value: &Value<'_>) -> PyResult<Vec<String>> {
    match paths(value)? {
        Some(paths) => read_files(value.py(), &paths, reading.encoding, reading, files::read_words),
        // Iterating would give the names of its columns.
        None if is_frame(value)? => Err(wrong_type("one column of the table", value)),
        None => collect(WORDS, value, |word| reading.word(word)),
    }
}

/// The words that puzzles may begin or end with.
pub fn pool(reading: &Reading, value: &Value<'_>) -> PyResult<Vec<String>> {
    if value.is_instance_of::<PyString>() {
        return Ok(vec![reading.word(value)?]);
    }
    // To the engine, an empty pool would mean every word.
    Some(words(reading, value)?)
        .filter(|pool| !pool.is_empty())
        .ok_or_else(|| invalid("it has no words"))
}

pub fn pairs(reading: &Reading, value: &Value<'_>) -> PyResult<Vec<(String, String)>> {
    if let Some(paths) = paths(value)? {
        let pairs = read_files(value.py(), &paths, OUTPUT_ENCODING, reading, files::read_pairs)?;
        return Ok(pairs.into_iter().map(Into::into).collect());
    }
    let rows = read_rows(&Layout::new(Third::Nothing, reading), value)?;
    Ok(rows.pairs().map(|(begin, end)| (begin.to_owned(), end.to_owned())).collect())
}

/// A list of words, or both ends of each of some puzzles.
pub fn endpoints(reading: &Reading, value: &Value<'_>) -> PyResult<Vec<String>> {
    let mut ends = match paths(value)? {
        Some(paths) => {
            read_files(value.py(), &paths, OUTPUT_ENCODING, reading, files::read_endpoints)?
        }
        None if is_frame(value)? => {
            pairs(reading, value)?.into_iter().flat_map(<[String; 2]>::from).collect()
        }
        None => words(reading, value)?,
    };
    // Puzzles share ends, and repeats would only fill a request.
    ends.sort_unstable();
    ends.dedup();
    Ok(ends)
}

fn read_files<T: Send>(
    py: Python<'_>,
    paths: &[PathBuf],
    encoding: Option<&'static Encoding>,
    reading: &Reading,
    read: impl Fn(&Source, &Fold) -> Result<(Vec<T>, Report), ReadError> + Sync,
) -> PyResult<Vec<T>> {
    let mut all = Vec::new();
    for path in paths {
        let read = || read(&Source::new(path, encoding), &reading.fold);
        let (items, report) = py.detach(read).map_err(errors::of_file)?;
        errors::pass_on(py, report.notes)?;
        all.extend(items);
    }
    Ok(all)
}
