//! Tables of words and their clues.

use std::ops::ControlFlow;

use rungs_core::dictionary::{Folding, checked_clue, normalize, quoted};
use serde_json::Value;

use crate::input::{
    Cells, EARLY_ROWS, JSON_BELOW_COMMENT, Lines, OPEN_QUOTE, Source, Text, content_lines,
    has_content,
};
use crate::message::{Message, ReadError, Tell};

const WORD_HEADINGS: [&str; 3] = ["word", "words", "answer"];
const CLUE_HEADINGS: [&str; 4] = ["clue", "clues", "definition", "hint"];
/// A space is no delimiter here, since clues are full of them.
const DELIMITERS: [u8; 3] = *b"\t;,";

const NO_CLUES: &str = "there are no clues in it; give a table with the columns `word` and `clue`";

type Clues = Vec<(String, String)>;

/// Reads words and their clues: a table, or JSON. A bad row fails the file.
pub fn read_clues(source: &Source, fold: &Folding, tell: Tell<'_>) -> Result<Clues, ReadError> {
    let mut read = || {
        source.check_size()?;
        let mut opened = source.open()?.limited();
        opened.head()?;
        let mut notes = Vec::from_iter(opened.note.take());
        let text = Lines::new(opened).join()?;
        let mut clues = Clues::new();
        let mut add = |word: &str, clue: &str| {
            let clue = checked_clue(clue).map_err(|cause| {
                ReadError::new(format!("the clue for {} cannot be used: {cause}", quoted(word)))
            })?;
            if !clue.is_empty() {
                let folded = fold.apply(word);
                let word = normalize(&folded).map_err(|_| not_a_word(word))?;
                clues.push((word.into(), clue.into()));
            }
            Ok(())
        };
        let is_json = |text: &str| text.trim_start().starts_with(['{', '[']);
        if is_json(&text) {
            let values = serde_json::Deserializer::from_str(&text).into_iter();
            let values: Vec<Value> = values.collect::<Result<_, _>>()?;
            values
                .iter()
                .try_for_each(|value| read_json(value, values.len() == 1, &mut add))
                .map_err(|error| error.at("an entry cannot be read"))?;
        } else if content_lines(&text).next().is_some_and(is_json) {
            return Err(ReadError::new(JSON_BELOW_COMMENT));
        } else {
            read_table(&text, &mut notes, &mut add)?;
        }
        if clues.is_empty() {
            return Err(ReadError::new(NO_CLUES));
        }
        notes.into_iter().for_each(|note| tell(source.note(note)));
        Ok(clues)
    };
    read().map_err(|cause| source.error(cause))
}

type Add<'a> = dyn FnMut(&str, &str) -> Result<(), ReadError> + 'a;

fn not_a_word(text: &str) -> ReadError {
    ReadError::new(format!("{} is not a word", quoted(text)))
}

/// The columns of the word and of the clue.
fn find_columns(headings: &Cells) -> Option<(usize, usize)> {
    find(headings, &WORD_HEADINGS).zip(find(headings, &CLUE_HEADINGS))
}

fn find(headings: &Cells, names: &[&str]) -> Option<usize> {
    names.iter().find_map(|name| headings.position(name))
}

fn read_table(text: &str, notes: &mut Vec<Message>, add: &mut Add<'_>) -> Result<(), ReadError> {
    let header = content_lines(text).take(EARLY_ROWS).find_map(|line| {
        DELIMITERS.into_iter().find_map(|delimiter| {
            let mut cells = Cells::new(delimiter);
            cells.split(line).ok().and(find_columns(&cells)).map(|_| delimiter)
        })
    });
    // With no header, the first mark in the file is the one after the first word.
    let first_mark = || content_lines(text).next()?.bytes().find(|byte| DELIMITERS.contains(byte));
    let mut cells = Cells::new(header.or_else(first_mark).ok_or_else(|| ReadError::new(NO_CLUES))?);
    let mut roles = header.is_none().then_some((0, 1, 2));
    if header.is_none() {
        notes.push("it has no header `word,clue`, so took each row as a word and its clue".into());
    }
    Lines::new(Text::of(text)).each(|line, below| {
        let at_fault = |fault: ReadError| fault.on_line(line.number);
        if !has_content(&line.text) {
            return Ok(ControlFlow::Continue(()));
        }
        if cells.split(&line.text).is_err() && !cells.split_across(&line.text, below, false)? {
            return Err(at_fault(ReadError::new(OPEN_QUOTE)));
        }
        // Files that were joined end to end have a header each.
        match (find_columns(&cells), roles) {
            (Some((word, clue)), _) => roles = Some((word, clue, cells.len())),
            (None, Some((.., width))) if cells.iter().skip(width).any(|cell| !cell.is_empty()) => {
                let advice = "put quotes around a clue that holds the delimiter";
                return Err(at_fault(ReadError::new(format!(
                    "it has more than {width} fields; {advice}"
                ))));
            }
            (None, Some(_)) if cells.len() == 1 && cells.get(0).contains(' ') => {
                return Err(at_fault(not_a_word(cells.get(0))));
            }
            (None, Some((word, clue, _))) => {
                add(cells.get(word), cells.get(clue)).map_err(at_fault)?
            }
            (None, None) => {}
        }
        Ok(ControlFlow::Continue(()))
    })
}

/// Takes rows with the keys `word` and `clue`, pairs, maps from words to clues, and arrays of these.
fn read_json(value: &Value, is_whole_file: bool, add: &mut Add<'_>) -> Result<(), ReadError> {
    let mut add_values = |word: Option<&str>, clue: &Value| match (word, clue) {
        (_, Value::Null) => Ok(()),
        (Some(word), Value::String(clue)) => add(word, clue),
        (None, _) => Err(ReadError::not_text("word")),
        _ => Err(ReadError::not_text("clue")),
    };
    match value {
        Value::Object(members) => {
            let keys: Cells = members.keys().map(String::as_str).collect();
            let value_of = |names: &[&str]| members.values().nth(find(&keys, names)?);
            // A map of many words may well have a clue for `word`.
            let may_be_row = !is_whole_file || members.len() == 2 && find_columns(&keys).is_some();
            match value_of(&WORD_HEADINGS).filter(|_| may_be_row) {
                Some(word) => {
                    add_values(word.as_str(), value_of(&CLUE_HEADINGS).unwrap_or(&Value::Null))
                }
                None => members.iter().try_for_each(|(word, clue)| add_values(Some(word), clue)),
            }
        }
        Value::Array(elements) => match &elements[..] {
            [Value::String(word), clue] => add_values(Some(word), clue),
            _ => elements.iter().try_for_each(|element| read_json(element, false, add)),
        },
        _ => Err(ReadError::new("it is not a word with its clue")),
    }
}
