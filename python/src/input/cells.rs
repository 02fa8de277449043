//! What one Python value in a row means: a word, a ladder or a word list.

use std::borrow::Cow;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyMapping, PyString};
use rungs_core::dictionary::words_of_reply;
use rungs_files::ladder_words;

use super::reading::collect;
use crate::errors::invalid;
use crate::keywords::{Value, is_tuple_or_list, named, text};

type Words = Vec<Cow<'static, str>>;

/// A `str`, or a list of its letters, as games often keep a word.
#[inline]
pub fn word<'a>(value: &'a Value<'_>) -> PyResult<Cow<'a, str>> {
    text(value).map(Cow::Borrowed).or_else(|error| {
        if value.is_none() {
            return Err(invalid(
                "it is null; some CSV readers take the words null and nan for that",
            ));
        }
        joined_letters(value).map(Cow::Owned).ok_or(error)
    })
}

/// Refuses an empty end. The ladder's own would take its place, and any ladder would be solved.
pub fn end(word: Cow<'_, str>) -> PyResult<Cow<'_, str>> {
    if word.is_empty() { Err(invalid("an end is empty")) } else { Ok(word) }
}

fn joined_letters(value: &Value<'_>) -> Option<String> {
    let letters = is_tuple_or_list(value).then(|| value.extract::<Vec<char>>().ok())??;
    (!letters.is_empty()).then(|| String::from_iter(letters))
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
                Some(message) => content(message)?.into(),
                None => return words(&PyList::new(value.py(), items)?.into_any()),
            }
        }
    };
    Ok(words_of_reply(&reply).into_iter().map(|word| word.to_owned().into()).collect())
}

/// An author's answer: a list of words, or text as a file would have it.
pub fn own_ladder(value: &Value<'_>) -> Option<Words> {
    match text(value) {
        Ok(text) => Some(ladder_words(text).map(|word| word.to_owned().into()).collect()),
        Err(_) => words(value).ok(),
    }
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

fn words(value: &Value<'_>) -> PyResult<Words> {
    collect("a list of words", value, |item| Ok(word(item)?.into_owned().into()))
}

/// A query's own dictionary, if it has one.
pub fn word_list(value: &Value<'_>) -> PyResult<Option<Words>> {
    (!value.is_none()).then(|| words(value)).transpose()
}
