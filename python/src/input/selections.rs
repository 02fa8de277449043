//! Words and pairs to ban, hide, choose from or exclude.

use std::path::PathBuf;

use encoding_rs::Encoding;
use pyo3::prelude::*;
use pyo3::types::{PyMapping, PyString};
use rungs::Folding;
use rungs_files::{ReadError, Report, Source};

use super::frames::Frame;
use super::layout::{Layout, Third};
use super::reading::{Reading, collect, paths};
use super::sources::{noted, read_rows};
use crate::errors::{self, invalid, wrong_type};
use crate::interrupt::on_own_thread;
use crate::keywords::{Value, string};

/// Exclusions are earlier output, which is UTF-8 whatever the word list's encoding is.
const OUTPUT_ENCODING: Option<&Encoding> = None;

type ReadFile<T> = fn(&Source, &Folding) -> Result<(Vec<T>, Report), ReadError>;

pub const WORDS: &str = "a list of words or a pathlib.Path";

pub fn words(reading: &Reading, value: &Value<'_>) -> PyResult<Vec<String>> {
    match paths(value)? {
        Some(paths) => {
            read_files(value.py(), &paths, reading.encoding, reading, rungs_files::read_words)
        }
        None => refuse_frame(value).and_then(|()| collect(WORDS, value, |word| reading.word(word))),
    }
}

/// Where words are wanted, iterating over a frame would give the names of its columns.
pub fn refuse_frame(value: &Value<'_>) -> PyResult<()> {
    match Frame::open(value)? {
        Some(_) => Err(wrong_type("one column of the table", value)),
        None => Ok(()),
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
    pairs_in(OUTPUT_ENCODING, reading, value)
}

/// Words and their clues: a dict, or a table's path.
pub fn clues(reading: &Reading, value: &Value<'_>) -> PyResult<Vec<(String, String)>> {
    if let Some(paths) = paths(value)? {
        return read_files(value.py(), &paths, reading.encoding, reading, rungs_files::read_clues);
    }
    let wanted = "a dict of words and their clues, or a pathlib.Path";
    let clues = value.cast::<PyMapping>().map_err(|_| wrong_type(wanted, value))?;
    collect(wanted, value, |word| Ok((reading.word(word)?, string(&clues.get_item(word)?)?)))
}

pub fn pairs_in(
    encoding: Option<&'static Encoding>,
    reading: &Reading,
    value: &Value<'_>,
) -> PyResult<Vec<(String, String)>> {
    if let Some(paths) = paths(value)? {
        let pairs = read_files(value.py(), &paths, encoding, reading, rungs_files::read_pairs)?;
        return Ok(pairs.into_iter().map(Into::into).collect());
    }
    let rows = read_rows(&Layout::new(Third::Nothing, reading), value)?;
    Ok(rows.pairs().map(|(begin, end)| (begin.to_owned(), end.to_owned())).collect())
}

/// A list of words, or both ends of each of some puzzles.
pub fn endpoints(reading: &Reading, value: &Value<'_>) -> PyResult<Vec<String>> {
    let mut ends = match paths(value)? {
        Some(paths) => {
            read_files(value.py(), &paths, OUTPUT_ENCODING, reading, rungs_files::read_endpoints)?
        }
        None => match Frame::open(value)? {
            Some(frame) => {
                let rows = noted(value.py(), frame.read(&Layout::new(Third::Nothing, reading))?)?;
                rows.pairs().flat_map(<[&str; 2]>::from).map(str::to_owned).collect()
            }
            None => collect(WORDS, value, |word| reading.word(word))?,
        },
    };
    // Puzzles share ends, and repeats would only fill a request.
    ends.sort_unstable();
    ends.dedup();
    Ok(ends)
}

fn read_files<T: Send + 'static>(
    py: Python<'_>,
    paths: &[PathBuf],
    encoding: Option<&'static Encoding>,
    reading: &Reading,
    read: ReadFile<T>,
) -> PyResult<Vec<T>> {
    let mut all = Vec::new();
    for path in paths {
        let (source, fold) = (Source::new(path, encoding), reading.fold.clone());
        let (items, report) =
            on_own_thread(py, move |_| read(&source, &fold))?.map_err(errors::of_file)?;
        errors::pass_on(py, report.notes)?;
        all.extend(items);
    }
    Ok(all)
}
