//! Splits a JSON value into cells, one level at a time, so that each keeps its own spelling.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use unicode_normalization::char::is_combining_mark;

use super::cells::{Cell, Cells};

/// What a string holds, or a number as it is written: ladders of primes have no quotes.
pub fn json_text(json: &str) -> Option<Cow<'_, str>> {
    match json.as_bytes().first()? {
        b'"' if !json.contains('\\') => Some(json[1..json.len() - 1].into()),
        b'"' => serde_json::from_str(json).ok().map(Cow::Owned),
        b'-' | b'0'..=b'9' => Some(json.into()),
        _ => None,
    }
}

/// A word: a string, a numeral, or an array of its letters, as a game with tiles may keep it.
pub fn json_word(json: &str) -> Option<Cow<'_, str>> {
    json_text(json).or_else(|| {
        let letters: Vec<String> = serde_json::from_str(json).ok()?;
        let is_letter =
            |text: &String| text.chars().filter(|&c| !is_combining_mark(c)).count() == 1;
        letters.iter().all(is_letter).then(|| letters.concat().into())
    })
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
