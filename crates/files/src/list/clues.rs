//! Words and their clues: a table, lines that each start with a word, or JSON.

use std::ops::ControlFlow;

use rungs_core::dictionary::{Folding, checked_clue, normalize, quoted};
use serde_json::{Map, Value};

use super::entries::{EntryCount, nothing_in_it};
use super::json::MAX_ROW_KEYS;
use crate::input::{
    CLUE_HEADINGS, Cells, EARLY_ROWS, JSON_BELOW_COMMENT, Lines, OPEN_QUOTE, Source, Text,
    WORD_HEADINGS, content_lines, find_heading, has_content, json_word, on_one_line,
};
use crate::message::{Message, ReadError, Tell};

/// What may stand between a word and its clue, in order of preference.
const SEPARATORS: [&str; 10] = ["\t", ";", ",", "|", ":", " - ", " – ", " — ", " = ", " "];
/// These separate cells, which may be quoted. After any other, the rest of the line is the clue.
const DELIMITERS: &[&str] = SEPARATORS.split_at(4).0;

const ADVICE: &str = "give a table with the columns `word` and `clue`";

/// Reads words and their clues. A row that cannot be used is skipped and counted, and an empty
/// clue is kept, since it takes the word's clue away.
pub fn read_clues(
    source: &Source,
    fold: &Folding,
    tell: Tell<'_>,
) -> Result<Vec<(String, String)>, ReadError> {
    let mut read = || {
        source.check_size()?;
        let mut opened = source.open()?.limited();
        opened.head()?;
        let mut clues = Clues { fold: fold.clone(), ..Clues::default() };
        clues.notes.extend(opened.note.take());
        let text = Lines::new(opened).join()?;
        let is_json = |text: &str| text.trim_start().starts_with(['{', '[']);
        if is_json(&text) {
            // One at a time, since a value takes many times the memory of its text.
            let mut values =
                serde_json::Deserializer::from_str(&text).into_iter().enumerate().peekable();
            while let Some((at, value)) = values.next() {
                let read = clues.read_json(&value?, at == 0 && values.peek().is_none());
                read.map_err(|error| error.at("an entry cannot be read"))?;
            }
        } else if content_lines(&text).next().is_some_and(is_json) {
            return Err(ReadError::new(JSON_BELOW_COMMENT));
        } else {
            clues.read_lines(&text, source.is_workbook())?;
        }
        let Clues { found, mut notes, not_words, unusable, clueless, emptied, .. } = clues;
        notes.extend(not_words.describe("skipped", "other than single words"));
        notes.extend(unusable.describe("skipped", "whose clue passes 200 bytes or is not text"));
        notes.extend(clueless.describe("skipped", "with nothing after the word"));
        notes.extend(emptied.describe("left", "without a clue, for an empty cell"));
        if found.is_empty() {
            notes.push(ADVICE.into());
            return Err(nothing_in_it("clues", notes));
        }
        notes.into_iter().for_each(|note| tell(source.note(note)));
        Ok(found)
    };
    read().map_err(|cause| source.error(cause))
}

#[derive(Default)]
struct Clues {
    fold: Folding,
    found: Vec<(String, String)>,
    notes: Vec<Message>,
    not_words: EntryCount,
    unusable: EntryCount,
    clueless: EntryCount,
    emptied: EntryCount,
    /// The keys of the last JSON object that was read as a map from words to clues.
    last_keys: Vec<String>,
}

/// The columns of the word and of the clue.
fn find_columns<'a>(headings: impl Iterator<Item = &'a str>) -> Option<(usize, usize)> {
    // Every row is tried as a header, so long cells are ruled out cheaply.
    let short = Vec::from_iter(headings.map(|cell| if cell.len() < 20 { cell } else { "" }));
    let find = |names| find_heading(short.iter().copied(), names);
    Some((find(&WORD_HEADINGS)?, find(&CLUE_HEADINGS)?))
}

/// Splits a line into `cells`, and tells whether all its quotes are closed.
fn split(line: &str, separator: &str, cells: &mut Cells) -> bool {
    if DELIMITERS.contains(&separator) {
        return cells.split(line).is_ok();
    }
    *cells = match separator {
        " " => line.trim().splitn(2, char::is_whitespace).map(str::trim).collect(),
        _ => line.splitn(2, separator).map(str::trim).collect(),
    };
    true
}

/// The separator of a file with no header: the one that follows the first word of most lines.
fn find_separator(text: &str) -> &'static str {
    let mut counts = [0; SEPARATORS.len()];
    for line in content_lines(text) {
        let after = line.trim_start_matches(|c: char| !c.is_whitespace() && !";,|:".contains(c));
        let follows = |mark: &&str| {
            after.starts_with(mark) || after.trim_start_matches([' ', '\u{a0}']).starts_with(mark)
        };
        // Prose has a space after its commas, so a bare one ends a cell that holds a phrase.
        let is_bare = |mark: &&str| {
            line.split(mark)
                .skip(1)
                .any(|next| !next.starts_with(|c| c == ' ' || char::is_numeric(c)))
        };
        let at = SEPARATORS.iter().position(follows).map(|at| match SEPARATORS[at] {
            " " => DELIMITERS.iter().position(is_bare).unwrap_or(at),
            _ => at,
        });
        at.into_iter().for_each(|at| counts[at] += 1);
    }
    let most = counts.iter().max();
    SEPARATORS[counts.iter().position(|count| Some(count) == most).unwrap_or(0)]
}

impl Clues {
    fn add(&mut self, word: &str, clue: &str) {
        let (folded, clue) = (self.fold.apply(word), on_one_line(clue));
        match (normalize(&folded), checked_clue(&clue)) {
            (Ok(word), Ok(clue)) => {
                if clue.is_empty() {
                    self.emptied.add(&word);
                }
                self.found.push((word.into(), clue.into()));
            }
            (Ok(_), Err(_)) => self.unusable.add(word),
            (Err(_), _) => self.not_words.add(if word.is_empty() { &clue } else { word }),
        }
    }

    fn read_lines(&mut self, text: &str, is_workbook: bool) -> Result<(), ReadError> {
        let header = content_lines(text).take(EARLY_ROWS).find_map(|line| {
            SEPARATORS.into_iter().find(|separator| {
                let mut cells = Cells::new(separator.as_bytes()[0]);
                split(line, separator, &mut cells) && find_columns(cells.iter()).is_some()
            })
        });
        let separator = header.or(is_workbook.then_some("\t"));
        let separator = separator.unwrap_or_else(|| find_separator(text));
        let mut cells = Cells::new(separator.as_bytes()[0]);
        let (mut roles, mut has_title) = (header.is_none().then_some((0, 1, 2)), false);
        let (mut first_header, mut other_headers) = (None, EntryCount::default());
        Lines::new(Text::of(text)).each(|line, below| {
            let at_fault = |fault: &str| ReadError::new(fault).on_line(line.number);
            if !has_content(&line.text) {
                return Ok(ControlFlow::Continue(()));
            }
            if !split(&line.text, separator, &mut cells)
                && !cells.split_across(&line.text, below, false)?
            {
                return Err(at_fault(OPEN_QUOTE));
            }
            // Files that were joined end to end have a header each, but `hint,Answer` is a row.
            let is_first =
                first_header.as_ref().map_or(roles.is_none(), |first| *first == line.text);
            let has_capital = |at| cells.get(at).starts_with(char::is_uppercase);
            let columns = find_columns(cells.iter())
                .filter(|&(word, clue)| is_first || has_capital(word) == has_capital(clue));
            match (columns, roles) {
                (Some((word, clue)), _) => {
                    roles = Some((word, clue, cells.len()));
                    if is_first {
                        first_header = Some(line.text.clone());
                    } else {
                        other_headers.add(&line.text);
                    }
                }
                _ if cells.filled().next().is_none() => {}
                (None, None) => has_title = true,
                (None, Some((.., width))) if cells.iter().skip(width).any(|c| !c.is_empty()) => {
                    let advice = match header {
                        Some(_) => "put quotes around a clue that holds the delimiter",
                        None => "add a header with `word` and `clue`, or put quotes around a clue",
                    };
                    return Err(at_fault(&format!("it has more than {width} fields; {advice}")));
                }
                // A stray line must not take a clue away. A workbook stores no empty last cell.
                (None, Some((_, clue, _))) if cells.len() <= clue && !is_workbook => {
                    self.clueless.add(line.text.trim());
                }
                (None, Some((word, clue, _))) => self.add(cells.get(word), cells.get(clue)),
            }
            Ok(ControlFlow::Continue(()))
        })?;
        self.notes.extend(other_headers.describe("took", "for another header"));
        self.notes.extend(has_title.then(|| "passed over what is above the header".into()));
        if let (None, Some((word, clue))) = (header, self.found.first()) {
            if self.not_words.count > self.found.len() {
                return Err(ReadError::new(format!("most rows start with no word; {ADVICE}")));
            }
            self.notes.push(message![
                "it has no header `word,clue`, so took each row as a word and its clue",
                format!(", starting with {} and {}", quoted(word), quoted(clue))
            ]);
        }
        Ok(())
    }

    /// Takes rows with the keys `word` and `clue`, pairs, maps from words to clues, and arrays of
    /// these, which may stand under a key.
    fn read_json(&mut self, value: &Value, is_whole_file: bool) -> Result<(), ReadError> {
        match value {
            Value::Object(members) => self.read_object(members, is_whole_file),
            Value::Array(elements) => match &elements[..] {
                [Value::String(word), Value::String(clue)]
                    if self.found.is_empty()
                        && find_columns([word, clue].into_iter().map(|text| &text[..]))
                            .is_some() =>
                {
                    Ok(())
                }
                [Value::String(word), clue] => {
                    self.add_json(word, clue);
                    Ok(())
                }
                _ => elements.iter().try_for_each(|element| self.read_json(element, false)),
            },
            Value::Null => Ok(()),
            _ => Err(ReadError::new("it is not a word with its clue")),
        }
    }

    fn read_object(
        &mut self,
        members: &Map<String, Value>,
        is_whole_file: bool,
    ) -> Result<(), ReadError> {
        let value_of = |names: &[&str]| {
            members.values().nth(find_heading(members.keys().map(String::as_str), names)?)
        };
        let (word, clue) = (value_of(&WORD_HEADINGS), value_of(&CLUE_HEADINGS));
        match (word, clue) {
            // A table's blank row.
            (Some(Value::Null), Some(Value::Null)) => return Ok(()),
            (Some(Value::Null), Some(clue)) => {
                self.add_json("", clue);
                return Ok(());
            }
            // Columns, as pandas writes them by default.
            (Some(Value::Object(words)), Some(Value::Object(clues)))
                if words.keys().eq(clues.keys()) =>
            {
                for (word, clue) in words.values().zip(clues.values()) {
                    self.add_json(word.as_str().unwrap_or_default(), clue);
                }
                return Ok(());
            }
            _ => {}
        }
        let word =
            word.and_then(|word| Some(json_word(&word.to_string(), "word").ok()?.into_owned()));
        if let Some(word) = word {
            // A map of many words may well have clues for `word` and `clue`.
            let reads_as_clue = word.contains(' ')
                || word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
            let is_doubtful = is_whole_file && clue.is_some() && members.len() > 2;
            let is_map = is_doubtful && (reads_as_clue || members.len() > MAX_ROW_KEYS)
                || is_whole_file && clue.is_none();
            if is_doubtful && members.len() <= MAX_ROW_KEYS {
                let form = if is_map { "a map from words to clues" } else { "one row" };
                self.notes.push(format!("took the object as {form}; rows go in an array").into());
            }
            if !is_map {
                match clue {
                    Some(clue) => self.add_json(&word, clue),
                    None => self.clueless.add(&word),
                }
                return Ok(());
            }
        }
        let holds_rows = |value: &&Value| {
            value[0].is_object() || value[0].is_array() || value.is_object() && clue == Some(value)
        };
        if members.values().any(|value| holds_rows(&value)) {
            let mut groups = members.values().filter(holds_rows);
            return groups.try_for_each(|rows| self.read_json(rows, true));
        }
        // Objects that repeat their keys are rows, and those keys are not words to give clues to.
        if members.len() > 1 && members.keys().eq(&self.last_keys) {
            let keys = members.keys().map(String::as_str).collect::<Cells>().examples();
            return Err(ReadError::new(format!("it has no `word` under the keys {keys}")));
        }
        self.last_keys = members.keys().cloned().collect();
        members.iter().for_each(|(word, clue)| self.add_json(word, clue));
        Ok(())
    }

    fn add_json(&mut self, word: &str, clue: &Value) {
        match clue {
            Value::Null => self.add(word, ""),
            Value::String(clue) => self.add(word, clue),
            Value::Number(clue) => self.add(word, &clue.to_string()),
            _ => self.unusable.add(word),
        }
    }
}
