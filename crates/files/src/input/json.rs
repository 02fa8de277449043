//! JSON: a value split into cells that keep their spelling, and a document of any length streamed
//! in constant memory.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::ControlFlow;
use std::{fmt, io};

use rungs_core::dictionary::quoted;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;
use unicode_normalization::char::is_combining_mark;

use super::cells::{Cell, Cells, is_letters};
use super::heading::find_heading;
use super::source::{MAX_ROW_BYTES, Text};
use crate::message::{Cause, ReadError};

/// What a string holds, or a number as it is written: ladders of primes have no quotes.
pub fn json_text(json: &str) -> Option<Cow<'_, str>> {
    match json.as_bytes().first()? {
        b'"' if !json.contains('\\') => Some(json[1..json.len() - 1].into()),
        b'"' => serde_json::from_str(json).ok().map(Cow::Owned),
        b'-' | b'0'..=b'9' => Some(json.into()),
        _ => None,
    }
}

/// A word: a string, a numeral, an array of its letters, as a game with tiles may keep it, or an
/// object with the key `word`. `what` names the value in an error.
pub fn json_word<'a>(json: &'a str, what: &str) -> Result<Cow<'a, str>, ReadError> {
    let (mut keys, mut cells) = (Cells::default(), Cells::default());
    let of_letters = |json: &str| match serde_json::from_str::<Vec<String>>(json) {
        Ok(letters) => word_of_letters(&letters),
        Err(_) => Err(ReadError::not_text(what)),
    };
    if let Some(text) = json_text(json) {
        return Ok(text);
    }
    let key = split_object(json, &mut keys, &mut cells).ok();
    match key.and_then(|()| find_heading(keys.iter(), &["word"])).map(|at| cells.cell(at)) {
        Some(Cell::Text(word)) => Ok(word.trim().to_owned().into()),
        Some(Cell::Json(letters)) => of_letters(letters).map(Cow::Owned),
        None => of_letters(json).map(Cow::Owned),
    }
}

fn is_one_letter(text: &str) -> bool {
    text.chars().filter(|&c| !is_combining_mark(c)).count() == 1
}

/// Joins a word's letters. A tile such as `sz` is refused, since a move changes one character and
/// the game's moves would not be those of rungs.
pub fn word_of_letters(letters: &[String]) -> Result<String, ReadError> {
    let Some(long) = letters.iter().find(|letter| !is_one_letter(letter)) else {
        return Ok(letters.concat());
    };
    let fault =
        format!("a word is a list of letters, in which {} is not one character", quoted(long));
    let is_word = is_spelt_out(letters.iter().map(String::as_str));
    Err(ReadError {
        message: fault.into(),
        cause: if is_word { Cause::LongLetter } else { Cause::Other },
    })
}

/// Whether an array's values are a word's letters, and not a row of words: most are one character.
pub fn is_spelt_out<'a>(values: impl IntoIterator<Item = &'a str>) -> bool {
    let mut balance = 0;
    for value in values {
        if !is_letters(value) || value.chars().count() > 4 {
            return false;
        }
        balance += if is_one_letter(value) { 1 } else { -1 };
    }
    balance > 0
}

pub fn json_elements(array: &str) -> serde_json::Result<impl Iterator<Item = &str>> {
    Ok(serde_json::from_str::<Vec<&RawValue>>(array)?.into_iter().map(RawValue::get))
}

pub fn split_array(array: &str, cells: &mut Cells) -> serde_json::Result<()> {
    cells.clear();
    json_elements(array)?.for_each(|element| push(cells, element));
    Ok(())
}

pub fn split_object(object: &str, keys: &mut Cells, cells: &mut Cells) -> serde_json::Result<()> {
    keys.clear();
    cells.clear();
    let mut json = serde_json::Deserializer::from_str(object);
    json.deserialize_map(Members { keys, cells })?;
    json.end()
}

/// The value at a dotted path of keys, and of positions from 0, as the only one of some cells.
pub fn json_at(json: &str, path: &str) -> Option<Cells> {
    let (mut keys, mut cells, mut found) = (Cells::default(), Cells::default(), Cells::default());
    found.push(Cell::Json(json));
    for step in path.split('.') {
        let Cell::Json(json) = found.cell(0) else { return None };
        let at = match split_object(json, &mut keys, &mut cells) {
            Ok(()) => keys.position(step)?,
            Err(_) => split_array(json, &mut cells).ok().and(step.parse().ok())?,
        };
        found.clear();
        found.push((at < cells.len()).then(|| cells.cell(at))?);
    }
    Some(found)
}

fn push(cells: &mut Cells, json: &str) {
    match json.starts_with('"').then(|| json_text(json)).flatten() {
        Some(text) => cells.push(Cell::Text(&text)),
        // No string holds a bare line end, so this drops only the indentation.
        None if json.contains('\n') || json.contains('\r') => {
            cells.push(Cell::Json(&json.split(['\n', '\r']).map(str::trim).collect::<String>()));
        }
        None => cells.push(Cell::Json(json)),
    }
}

struct Members<'a> {
    keys: &'a mut Cells,
    cells: &'a mut Cells,
}

impl<'de> Visitor<'de> for Members<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some((key, value)) = members.next_entry::<&RawValue, &RawValue>()? {
            push(self.keys, key.get());
            push(self.cells, value.get());
        }
        Ok(())
    }
}

pub const JSON_BELOW_COMMENT: &str =
    "it is not valid JSON: take away the comment or the Markdown fence around it";

pub fn json_too_large(line: u64) -> ReadError {
    ReadError::new("a JSON value passes 1 MiB, or is nested without end").on_line(line)
}

/// A piece of a document, whose outermost value is an array, an object or a run of objects.
pub enum Part<'a> {
    /// An array starts: the outermost one, or the one under this key of the outermost object.
    Array(Option<&'a str>),
    /// The next value of that array.
    Element { line: u64, json: &'a str },
    /// A member of the outermost object that is no array. An object is given as `{}`.
    Member { line: u64, key: &'a str, json: &'a str },
    /// The outermost object is over. This is all of it, unless it is too long for a row.
    Object { line: u64, json: Option<&'a str> },
    /// All that has arrived is read, so the next part may wait for a pipe.
    Drained { bytes_read: u64 },
}

type Visit<'a> = dyn FnMut(Part<'_>) -> Result<ControlFlow<()>, ReadError> + 'a;

/// Reads until the end, or until `visit` breaks or fails.
pub fn read_document(
    text: Text<'_>,
    mut visit: impl FnMut(Part<'_>) -> Result<ControlFlow<()>, ReadError>,
) -> Result<(), ReadError> {
    if let [b'#' | b'/' | b'`', ..] = text.arrived().trim_ascii_start() {
        return Err(ReadError::new(JSON_BELOW_COMMENT));
    }
    let progress = RefCell::new(DocumentCursor {
        text,
        visit: &mut visit,
        line: 1,
        recent: Vec::new(),
        object: None,
        outcome: None,
    });
    let mut json = serde_json::Deserializer::from_reader(Bytes(&progress));
    let result = loop {
        match json.deserialize_any(Outermost(&progress)).map(|shape| (shape, json.end())) {
            // `jq` writes one object after another.
            Ok((Shape::Object, Err(more))) if more.is_syntax() => {}
            result => break result.and_then(|(_, end)| end),
        }
    };
    let mut progress = progress.borrow_mut();
    match progress.outcome.take() {
        Some(outcome) => outcome,
        None => progress.check_encoding().and(result.map_err(ReadError::from)),
    }
}

/// What serde's reader and its visitors share. Only one of them runs at a time.
struct DocumentCursor<'a, 'v> {
    text: Text<'a>,
    visit: &'v mut Visit<'v>,
    line: u64,
    /// The bytes since the last part.
    recent: Vec<u8>,
    /// The outermost object up to `recent`, while it is short enough for a row.
    object: Option<Vec<u8>>,
    /// Why reading was stopped, which serde's errors cannot carry.
    outcome: Option<Result<(), ReadError>>,
}

/// Reading must stop, for the reason in `Progress::outcome`.
struct Stopped;

fn stopped<E: de::Error>(_: Stopped) -> E {
    E::custom("stopped")
}

fn line_ends(text: &[u8]) -> u64 {
    text.iter().filter(|&&byte| byte == b'\n').count() as u64
}

impl DocumentCursor<'_, '_> {
    fn stop(&mut self, outcome: Result<(), ReadError>) -> Stopped {
        self.outcome.get_or_insert(outcome);
        Stopped
    }

    #[inline]
    fn next_byte(&mut self) -> Result<Option<u8>, Stopped> {
        if self.text.arrived().is_empty() && self.outcome.is_none() {
            self.tell(Part::Drained { bytes_read: self.text.bytes_consumed() })?;
            self.text.read_more().map_err(|cause| self.stop(Err(cause)))?;
        }
        if self.recent.len() > MAX_ROW_BYTES {
            return Err(self.stop(Err(json_too_large(self.line))));
        }
        let Some(&byte) = self.text.arrived().first() else { return Ok(None) };
        self.text.consume(1);
        self.recent.push(byte);
        Ok(Some(byte))
    }

    fn check_encoding(&self) -> Result<(), ReadError> {
        match str::from_utf8(&self.recent) {
            Err(error) if error.error_len().is_some() => {
                let line = self.line + line_ends(&self.recent[..error.valid_up_to()]);
                Err(self.text.encoding_fault().on_line(line))
            }
            _ => Ok(()),
        }
    }

    /// Closes the part that was just read, and gives the line that it ends on.
    fn end_part(&mut self) -> Result<u64, Stopped> {
        self.check_encoding().map_err(|cause| self.stop(Err(cause)))?;
        // A number's end is known only from the byte after it.
        let last_line = self.line + line_ends(self.recent.trim_ascii_end());
        self.line += line_ends(&self.recent);
        self.object.take_if(|object| object.len() + self.recent.len() > MAX_ROW_BYTES);
        if let Some(object) = &mut self.object {
            object.extend_from_slice(&self.recent);
        }
        self.recent.clear();
        Ok(last_line)
    }

    fn tell(&mut self, part: Part<'_>) -> Result<(), Stopped> {
        match (self.visit)(part) {
            Ok(ControlFlow::Continue(())) => Ok(()),
            outcome => Err(self.stop(outcome.map(drop))),
        }
    }
}

type Shared<'s, 'a, 'v> = &'s RefCell<DocumentCursor<'a, 'v>>;

struct Bytes<'s, 'a, 'v>(Shared<'s, 'a, 'v>);

impl io::Read for Bytes<'_, '_, '_> {
    /// serde asks for one byte at a time, so what it has taken is known exactly.
    #[inline]
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let byte = self.0.borrow_mut().next_byte().map_err(|Stopped| io::ErrorKind::Other)?;
        Ok(byte.map_or(0, |byte| {
            out[0] = byte;
            1
        }))
    }
}

fn stream_array<'de, A: SeqAccess<'de>>(
    progress: Shared<'_, '_, '_>,
    key: Option<&str>,
    mut elements: A,
) -> Result<(), A::Error> {
    progress.borrow_mut().tell(Part::Array(key)).map_err(stopped)?;
    while let Some(element) = elements.next_element::<Box<RawValue>>()? {
        let (mut progress, json) = (progress.borrow_mut(), element.get());
        let line = progress.end_part().map_err(stopped)? - line_ends(json.as_bytes());
        progress.tell(Part::Element { line, json }).map_err(stopped)?;
    }
    Ok(())
}

enum Shape {
    Array,
    Object,
}

struct Outermost<'s, 'a, 'v>(Shared<'s, 'a, 'v>);

impl<'de> Visitor<'de> for Outermost<'_, '_, '_> {
    type Value = Shape;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array or an object")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, elements: A) -> Result<Shape, A::Error> {
        stream_array(self.0, None, elements).map(|()| Shape::Array)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Shape, A::Error> {
        let first_line = self.0.borrow_mut().end_part().map_err(stopped)?;
        self.0.borrow_mut().object = Some(b"{".to_vec());
        while let Some(key) = members.next_key::<String>()? {
            let value = members.next_value_seed(MemberValue { progress: self.0, key: &key })?;
            let mut progress = self.0.borrow_mut();
            let line = progress.end_part().map_err(stopped)?;
            if let Some(value) = value {
                let json = &value.to_string();
                progress.tell(Part::Member { line, key: &key, json }).map_err(stopped)?;
            }
        }
        let mut progress = self.0.borrow_mut();
        progress.end_part().map_err(stopped)?;
        let object = progress.object.take().and_then(|object| String::from_utf8(object).ok());
        progress
            .tell(Part::Object { line: first_line, json: object.as_deref() })
            .map_err(stopped)?;
        Ok(Shape::Object)
    }
}

/// Streams an array, and gives any other value.
struct MemberValue<'s, 'a, 'v> {
    progress: Shared<'s, 'a, 'v>,
    key: &'s str,
}

impl<'de> DeserializeSeed<'de> for MemberValue<'_, '_, '_> {
    type Value = Option<Value>;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Self::Value, D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for MemberValue<'_, '_, '_> {
    type Value = Option<Value>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, elements: A) -> Result<Self::Value, A::Error> {
        stream_array(self.progress, Some(self.key), elements).map(|()| None)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self::Value, A::Error> {
        while members.next_entry::<IgnoredAny, IgnoredAny>()?.is_some() {
            self.progress.borrow_mut().end_part().map_err(stopped)?;
        }
        Ok(Some(Value::Object(Default::default())))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Some(text.into()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self::Value, E> {
        Ok(Some(number.into()))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self::Value, E> {
        Ok(Some(number.into()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self::Value, E> {
        Ok(Some(number.into()))
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Self::Value, E> {
        Ok(Some(flag.into()))
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Some(Value::Null))
    }
}
