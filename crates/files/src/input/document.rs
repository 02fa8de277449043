//! Streams a JSON document, of any length and on any number of lines, in constant memory.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::{fmt, io};

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::text::{MAX_ROW_BYTES, Text};
use crate::error::Cause;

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

type Visit<'a> = dyn FnMut(Part<'_>) -> Result<ControlFlow<()>, Cause> + 'a;

/// Reads until the end, or until `visit` breaks or fails.
pub fn read_document(
    text: Text<'_>,
    mut visit: impl FnMut(Part<'_>) -> Result<ControlFlow<()>, Cause>,
) -> Result<(), Cause> {
    if let [b'#' | b'/' | b'`', ..] = text.arrived().trim_ascii_start() {
        return Err(Cause::JsonBelowComment);
    }
    let progress = RefCell::new(Progress {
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
        None => progress.check_encoding().and(result.map_err(Cause::Json)),
    }
}

/// What serde's reader and its visitors share. They run by turns.
struct Progress<'a, 'v> {
    text: Text<'a>,
    visit: &'v mut Visit<'v>,
    line: u64,
    /// The bytes since the last part.
    recent: Vec<u8>,
    /// The outermost object up to `recent`, while it is short enough for a row.
    object: Option<Vec<u8>>,
    /// Why reading was stopped, which serde's errors cannot carry.
    outcome: Option<Result<(), Cause>>,
}

/// Reading must stop, for the reason in `Progress::outcome`.
struct Stopped;

fn stopped<E: de::Error>(_: Stopped) -> E {
    E::custom("stopped")
}

fn line_ends(text: &[u8]) -> u64 {
    text.iter().filter(|&&byte| byte == b'\n').count() as u64
}

impl Progress<'_, '_> {
    fn stop(&mut self, outcome: Result<(), Cause>) -> Stopped {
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
            return Err(self.stop(Err(Cause::JsonTooLarge(self.line))));
        }
        let Some(&byte) = self.text.arrived().first() else { return Ok(None) };
        self.text.consume(1);
        self.recent.push(byte);
        Ok(Some(byte))
    }

    fn check_encoding(&self) -> Result<(), Cause> {
        match str::from_utf8(&self.recent) {
            Err(error) if error.error_len().is_some() => {
                let line = self.line + line_ends(&self.recent[..error.valid_up_to()]);
                Err(Cause::Row { line, fault: self.text.encoding_fault() })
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

type Shared<'s, 'a, 'v> = &'s RefCell<Progress<'a, 'v>>;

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
