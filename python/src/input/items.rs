//! Rows that are Python's own tuples, lists and dicts, and what each value in them means.

use std::borrow::Cow;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyIterator, PyList, PyMapping, PyString, PyTuple};
use rungs_core::dictionary::words_of_reply;
use rungs_files::{Row, find_heading, ladder_words, word_of_letters};

use super::frames::{Frame, FrameRows, Selection, schedule_cell};
use super::reading::{collect, iterate};
use super::rows::{Extra, RowReader, Rows};
use crate::errors::{at, invalid, of_game, wrong_type};
use crate::interrupt::look_now_and_then;
use crate::keywords::{Value, is_tuple_or_list, named, text};

/// An iterable that is being read. Its items are rows or, if the first is a table, tables of rows.
pub struct ItemRows {
    iterator: Py<PyIterator>,
    /// How many items have been taken.
    taken: usize,
    /// The last item, if the items are tables.
    table: Option<FrameRows>,
}

impl ItemRows {
    pub fn start(value: &Value<'_>) -> PyResult<Self> {
        let iterator = iterate("an iterable of rows, a table or a pathlib.Path", value)?.unbind();
        Ok(Self { iterator, taken: 0, table: None })
    }

    /// Adds to `rows` until they number `most`, or the items end.
    pub fn fill(
        &mut self,
        py: Python<'_>,
        reader: &RowReader,
        rows: &mut Rows,
        most: usize,
    ) -> PyResult<()> {
        let mut iterator = self.iterator.bind(py).clone();
        let mut items = Items { reader, rows, last_dict: None };
        let in_item = |taken: usize, why| at(py, format_args!("item {}", taken - 1), why);
        loop {
            if let Some(table) = &mut self.table {
                table.fill(py, reader, items.rows, most).map_err(|why| in_item(self.taken, why))?;
            }
            if items.rows.len() == most {
                return Ok(());
            }
            look_now_and_then(py, self.taken)?;
            let Some(item) = iterator.next().transpose()? else { return Ok(()) };
            self.taken += 1;
            self.enter(&item, &mut items).map_err(|why| in_item(self.taken, why))?;
        }
    }

    #[inline]
    fn enter<'py>(&mut self, item: &Value<'py>, items: &mut Items<'_, 'py>) -> PyResult<()> {
        // A mapping is one row, since a word may be a list of its letters.
        let may_be_table =
            (self.taken == 1 || self.table.take().is_some()) && item.cast::<PyMapping>().is_err();
        if may_be_table && let Some(frame) = Frame::open(item)? {
            self.table = Some(frame.start(items.reader, items.rows)?);
            return Ok(());
        }
        items.push(item)
    }
}

struct Items<'a, 'py> {
    reader: &'a RowReader,
    rows: &'a mut Rows,
    /// The last dict's keys and their meaning. Nearly every dict has the keys of the one before.
    last_dict: Option<(Bound<'py, PyList>, Selection)>,
}

impl<'py> Items<'_, 'py> {
    #[inline]
    fn push(&mut self, item: &Value<'py>) -> PyResult<()> {
        let reader = self.reader;
        let is_whole_row = !reader.has_fixed_end();
        if is_whole_row && let Ok(parts) = item.cast::<PyTuple>() {
            self.push_parts(parts)
        } else if is_whole_row && let Ok(parts) = item.cast::<PyList>() {
            self.push_parts(&parts.to_tuple())
        } else if !item.is_instance_of::<PyString>()
            && let Ok(row) = item.cast::<PyMapping>()
        {
            self.push_dict(row)
        } else if is_whole_row {
            // Any sequence will do, such as a row of a NumPy array, but a set has no order.
            if !item.get_type().hasattr("__getitem__")? {
                return Err(wrong_type(form(reader), item));
            }
            let parts = collect(form(reader), item, |part| Ok(part.clone()))?;
            self.push_parts(&PyTuple::new(item.py(), parts)?)
        } else if reader.extra == Extra::Ladder {
            self.rows.push(reader, Row { words: ladder(item)?, ..Row::default() })
        } else {
            let given = word(item)?;
            let ends = [&reader.options.begin, &reader.options.end];
            self.rows.push_pair(reader, ends.map(|fixed| fixed.as_deref().unwrap_or(&given)));
            Ok(())
        }
    }

    #[inline]
    fn push_parts(&mut self, parts: &Bound<'py, PyTuple>) -> PyResult<()> {
        let reader = self.reader;
        let first_end = match (reader.extra, parts.len()) {
            (Extra::Nothing | Extra::WordList | Extra::OwnLadder, 2)
            | (Extra::WordList | Extra::OwnLadder | Extra::Ladder, 3) => 0,
            (Extra::Date, 3) => 1,
            (_, found) => {
                let form = form(reader);
                return Err(invalid(format_args!("give {form}, not a sequence of {found}")));
            }
        };
        let (begin, end) =
            (parts.get_borrowed_item(first_end)?, parts.get_borrowed_item(first_end + 1)?);
        let (begin, end) = (named("begin", &begin, word)?, named("end", &end, word)?);
        if parts.len() == 2 {
            self.rows.push_pair(reader, [&begin, &end]);
            return Ok(());
        }
        let (begin, end) = (filled_end(begin)?, filled_end(end)?);
        let mut row = Row { begin, end, ..Row::default() };
        match reader.extra {
            Extra::Date => {
                self.rows.schedule_cells.push(vec![schedule_cell("date", &parts.get_item(0)?)?]);
            }
            Extra::OwnLadder if parts.get_item(2)?.is_none() => {}
            Extra::Ladder | Extra::OwnLadder => row.words = ladder(&parts.get_item(2)?)?,
            Extra::Nothing | Extra::WordList => {
                row.word_list = word_list(&parts.get_item(2)?)?;
            }
        }
        self.rows.push(reader, row)
    }

    fn push_dict(&mut self, dict: &Bound<'py, PyMapping>) -> PyResult<()> {
        let keys = dict.keys()?;
        let (keys, selection) = match self.last_dict.take() {
            Some(last) if last.0.eq(&keys)? => self.last_dict.insert(last),
            _ => {
                let headings = Vec::from_iter(keys.iter().map(|key| key.to_string()));
                let selection = Selection::find(&headings, self.reader, self.rows)?;
                self.last_dict.insert((keys, selection))
            }
        };
        let record = |column: usize| dict.get_item(keys.get_item(selection.positions[column])?);
        selection.push(dict.py(), self.rows, self.reader, &record)
    }
}

fn form(reader: &RowReader) -> &'static str {
    match reader.extra {
        Extra::Nothing | Extra::WordList => "(begin, end)",
        Extra::OwnLadder => "(begin, end) or (begin, end, ladder)",
        Extra::Ladder => "(begin, end, words or text)",
        Extra::Date => "(date, begin, end)",
    }
}

type Words = Vec<Cow<'static, str>>;

/// A `str`, a list of its letters, as games often keep a word, or a dict with the key `word`.
#[inline]
pub fn word<'a>(value: &'a Value<'_>) -> PyResult<Cow<'a, str>> {
    text(value).map(Cow::Borrowed).or_else(|error| {
        if value.is_none() {
            return Err(invalid(
                "it is null; some CSV readers take the words null and nan for that",
            ));
        }
        match under_word_key(value)? {
            Some(word) if word.is_none() => Err(invalid("its word is null")),
            Some(word) => spelt(&word),
            None => joined_letters(value).unwrap_or(Err(error)),
        }
        .map(Cow::Owned)
    })
}

/// Refuses an empty end. The ladder's own would take its place, and any ladder would be solved.
pub fn filled_end(word: Cow<'_, str>) -> PyResult<Cow<'_, str>> {
    if word.is_empty() { Err(invalid("an end is empty")) } else { Ok(word) }
}

/// A `str`, or a list of its letters.
pub fn spelt(value: &Value<'_>) -> PyResult<String> {
    text(value).map(str::to_owned).or_else(|error| joined_letters(value).unwrap_or(Err(error)))
}

fn joined_letters(value: &Value<'_>) -> Option<PyResult<String>> {
    let letters = is_tuple_or_list(value).then(|| value.extract::<Vec<String>>().ok())??;
    (!letters.is_empty()).then(|| word_of_letters(&letters).map_err(of_game))
}

fn under_word_key<'py>(value: &Value<'py>) -> PyResult<Option<Value<'py>>> {
    let Ok(dict) = value.cast::<PyMapping>() else { return Ok(None) };
    let keys = dict.keys()?;
    let names = Vec::from_iter(keys.iter().map(|key| key.to_string()));
    let at = find_heading(names.iter().map(String::as_str), &["word"]);
    at.map(|at| dict.get_item(keys.get_item(at)?)).transpose()
}

/// A list of words, a reply as text, or a chat's messages, of which the last is the reply.
pub fn ladder(value: &Value<'_>) -> PyResult<Words> {
    if value.is_none() {
        return Err(invalid("it is null"));
    }
    let reply = match value.cast::<PyString>() {
        // A model's reply is judged whatever it holds, a lone surrogate included.
        Ok(reply) => reply.to_string_lossy(),
        Err(_) => {
            let items = if value.is_instance_of::<PyDict>() {
                vec![value.clone()]
            } else {
                collect("a list of words or a str", value, |item| Ok(item.clone()))?
            };
            let last = items.last().filter(|last| !last.is_instance_of::<PyString>());
            match last.and_then(|last| last.cast::<PyMapping>().ok()) {
                Some(message) if under_word_key(message)?.is_none() => content(message)?.into(),
                _ => return word_items(&PyList::new(value.py(), items)?.into_any()),
            }
        }
    };
    Ok(words_of_reply(&reply).into_iter().map(|word| word.into_owned().into()).collect())
}

/// An author's answer: a list of words, or text as a file would have it. Any other value gives
/// `None`, but a list with a null in it is an error.
pub fn own_ladder(value: &Value<'_>) -> PyResult<Option<Words>> {
    if let Ok(text) = text(value) {
        return Ok(Some(ladder_words(text).map(|word| word.to_owned().into()).collect()));
    }
    let has_null =
        is_tuple_or_list(value) && value.try_iter()?.flatten().any(|item| item.is_none());
    word_items(value).map(Some).or_else(|error| if has_null { Err(error) } else { Ok(None) })
}

/// A message's `content`: text, or parts of which some have a `text`. A tool call has none.
fn content(message: &Bound<'_, PyMapping>) -> PyResult<String> {
    if !message.contains("content")? && !message.contains("role")? {
        return Err(invalid("a dict here must be a chat message, with a \"content\""));
    }
    let field = |record: &Value<'_>, key: &str| -> PyResult<String> {
        let value = record.cast::<PyMapping>()?.call_method1("get", (key,))?;
        match value.cast::<PyString>() {
            Ok(text) => Ok(text.to_string_lossy().into_owned()),
            Err(_) if value.is_none() => Ok(String::new()),
            Err(_) => named(key, &value, text).map(str::to_owned),
        }
    };
    match message.call_method1("get", ("content",))? {
        parts if is_tuple_or_list(&parts) => {
            Ok(collect("parts", &parts, |part| field(part, "text"))?.join("\n"))
        }
        _ => field(message, "content"),
    }
}

fn word_items(value: &Value<'_>) -> PyResult<Words> {
    collect("a list of words", value, |item| Ok(word(item)?.into_owned().into()))
}

/// A query's own dictionary, if it has one.
pub fn word_list(value: &Value<'_>) -> PyResult<Option<Words>> {
    (!value.is_none()).then(|| word_items(value)).transpose()
}
