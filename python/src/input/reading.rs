//! Words and pairs, from Python's values or from the files that those name.

use encoding_rs::Encoding;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyDict, PyIterator, PyMapping, PyString};
use rungs::Folding;
use rungs::game::Input;
use rungs_files::{Source, delimiter_named, encoding_named, on_one_line};

use super::frames::Frame;
use super::items::spelt;
use super::rows::{RowReader, RowSource};
use crate::errors::{at, invalid, of_game, wrong_type};
use crate::interrupt::{look_now_and_then, on_own_thread};
use crate::keywords::{Keywords, Value, is_tuple_or_list, path, string, text};

const WORDS: &str = "a list of words or a pathlib.Path";

/// A game's keywords for reading words and files.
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
        let fold = Folding::new(&rules.unwrap_or_default(), &kept).map_err(of_game)?;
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

    /// The files that a value names: a `Path`, or a list of them. A `str` is never one.
    pub fn files(&self, value: &Value<'_>) -> PyResult<Option<Vec<Source>>> {
        let is_path = |value: &Value<'_>| value.get_type().hasattr("__fspath__");
        let source = |value: &Value<'_>| Ok(Source::new(&path(value)?, self.encoding));
        if is_path(value)? {
            return Ok(Some(vec![source(value)?]));
        }
        let is_list_of_them =
            is_tuple_or_list(value) && value.len()? > 0 && is_path(&value.get_item(0)?)?;
        is_list_of_them.then(|| collect("paths", value, source)).transpose()
    }

    /// The files that a value names, or else what `given` makes of it.
    pub fn input<T>(
        &self,
        value: &Value<'_>,
        given: impl FnOnce() -> PyResult<Vec<T>>,
    ) -> PyResult<Input<T>> {
        Ok(match self.files(value)? {
            Some(files) => Input { given: Vec::new(), files },
            None => Input { given: given()?, files: Vec::new() },
        })
    }

    pub fn words(&self, value: &Value<'_>) -> PyResult<Input<String>> {
        self.input(value, || each_word(value, spelt))
    }

    /// The same, read and folded.
    pub fn read_words(&self, value: &Value<'_>) -> PyResult<Vec<String>> {
        let (input, fold) = (self.words(value)?, self.fold.clone());
        if input.files.is_empty() {
            return input.words(&fold, &mut drop).map_err(of_game);
        }
        on_own_thread(value.py(), move |warn| input.words(&fold, warn))
    }

    /// The words that puzzles may begin or end with.
    pub fn pool(&self, value: &Value<'_>) -> PyResult<Input<String>> {
        self.input(value, || match string(value) {
            Ok(word) => Ok(vec![word]),
            // To the engine, an empty pool would mean every word.
            Err(_) => Some(each_word(value, string)?)
                .filter(|pool| !pool.is_empty())
                .ok_or_else(|| invalid("it has no words")),
        })
    }

    pub fn pairs(&self, value: &Value<'_>) -> PyResult<Input<(String, String)>> {
        self.input(value, || Ok(RowReader::of_pairs().read(value)?.into_pairs().collect()))
    }

    /// A list of words, or both ends of each of some puzzles.
    pub fn endpoints(&self, value: &Value<'_>) -> PyResult<Input<String>> {
        self.input(value, || match Frame::open(value)? {
            Some(frame) => {
                let mut puzzles = RowSource::of_frame(RowReader::of_pairs(), frame)?;
                let pairs = puzzles.next(value.py(), usize::MAX)?.into_pairs();
                Ok(pairs.flat_map(<[String; 2]>::from).collect())
            }
            None => collect(WORDS, value, string),
        })
    }

    /// Words and their clues: a dict, or a table's path.
    pub fn clues(&self, value: &Value<'_>) -> PyResult<Input<(String, String)>> {
        self.input(value, || {
            let wanted = "a dict of words and their clues, or a pathlib.Path";
            let clues = value.cast::<PyMapping>().map_err(|_| wrong_type(wanted, value))?;
            collect(wanted, value, |word| {
                Ok((string(word)?, on_one_line(text(&clues.get_item(word)?)?)))
            })
        })
    }
}

/// Refuses a frame, whose items would be the names of its columns.
pub fn each_word<'py, T>(
    value: &Value<'py>,
    read: impl Fn(&Value<'py>) -> PyResult<T>,
) -> PyResult<Vec<T>> {
    match Frame::open(value)? {
        Some(_) => Err(wrong_type("one column of the table", value)),
        None => collect(WORDS, value, read),
    }
}

/// Refuses text, whose items would be its letters, and a digest, whose items would be its keys.
pub fn iterate<'py>(wanted: &str, value: &Value<'py>) -> PyResult<Bound<'py, PyIterator>> {
    if value.is_instance_of::<PyString>()
        || value.is_instance_of::<PyBytes>()
        || value.is_instance_of::<PyByteArray>()
    {
        return Err(wrong_type(wanted, value));
    }
    if value.cast::<PyDict>().is_ok_and(|dict| dict.len() == 2)
        && value.contains("count")?
        && value.contains("sha256")?
    {
        return Err(invalid("a record holds only the digest of a long list; give the list itself"));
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
pub fn collect<'py, T>(
    wanted: &str,
    value: &Value<'py>,
    read: impl Fn(&Value<'py>) -> PyResult<T>,
) -> PyResult<Vec<T>> {
    let read = |(index, item): (usize, PyResult<Value<'py>>)| {
        look_now_and_then(value.py(), index)?;
        read(&item?).map_err(|error| at(value.py(), format_args!("item {index}"), error))
    };
    iterate(wanted, value)?.enumerate().map(read).collect()
}
