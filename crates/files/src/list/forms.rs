//! Takes a word list into memory, and tells its forms apart: JSON, a table, an export of rungs, or
//! something to refuse, such as source code.

use std::ops::ControlFlow;

use rungs_core::dictionary::format::{self, FormatError};
use rungs_core::dictionary::{BuiltIn, DictionaryEdit, DictionarySettings, Folding, marker};

use super::entries::{Action, Entries};
use super::json::Document;
use super::table::{self, TextTable};
use super::word_list::{ListOptions, WordColumn};
use crate::input::{Lines, SOURCE_CODE, Source, Text, content_lines};
use crate::message::{Cause, Message, ReadError, Tell, option};

/// A list is held whole, since its last row may settle what its first one means.
pub struct Content {
    form: ListForm,
    note: Option<Message>,
}

enum ListForm {
    Lines(String),
    Json(Box<Document>),
}

/// Reads a list of words, whatever they are made of. There may be none.
pub fn read_words(
    source: &Source,
    fold: &Folding,
    tell: Tell<'_>,
) -> Result<Vec<String>, ReadError> {
    let mut read = || Content::read(source.open()?, source)?.words(source, fold, tell);
    read().map_err(|cause| source.error(cause))
}

/// Whether a word list that starts with `head` is JSON.
fn is_json(head: &str, source: &Source) -> bool {
    // JSON below a comment counts too, so that it gets a clear error and is not read as a table.
    let start = content_lines(head).next().and_then(|first| head.find(first)).unwrap_or(0);
    let inside = head[start..].strip_prefix(['[', '{']).map(str::trim_start);
    inside.is_some_and(|inside| {
        source.extension() == "json" || inside.starts_with(['"', '[', '{', ']', '}'])
    })
}

impl Content {
    pub fn read(text: Text<'_>, source: &Source) -> Result<Self, ReadError> {
        source.check_size()?;
        let mut text = text.limited();
        let (head, note) = (text.head()?, text.note.take());
        if is_json(&head, source) && !is_export(&head) {
            return Ok(Self { form: ListForm::Json(Document::read(text)?.into()), note });
        }
        let all = Lines::new(text).join()?;
        Ok(Self { form: ListForm::Lines(all), note })
    }

    /// Its text, unless it is JSON.
    pub fn lines(&self) -> Option<&str> {
        match &self.form {
            ListForm::Lines(text) => Some(text),
            ListForm::Json(_) => None,
        }
    }

    pub fn entries(&self, source: &Source, options: &ListOptions) -> Result<Entries, ReadError> {
        let mut entries = match &self.form {
            ListForm::Json(document) => document.entries(options)?,
            ListForm::Lines(text) if is_export(text) => {
                return read_export(text, &options.fold);
            }
            ListForm::Lines(text) if is_hunspell(text, source) => {
                return Err(ReadError::new(
                    "this is a Hunspell dictionary, which holds stems and not words; it must be \
                     expanded first, with `unmunch` for example",
                ));
            }
            ListForm::Lines(text) => read_lines(text, source, options)?,
        };
        entries.notes.extend(self.note.clone());
        entries.finish(options);
        Ok(entries)
    }

    /// The words alone, for a list that picks some out of a dictionary.
    pub fn words(
        &self,
        source: &Source,
        fold: &Folding,
        tell: Tell<'_>,
    ) -> Result<Vec<String>, ReadError> {
        let mut options = ListOptions::for_selection(fold);
        let mut entries = self.entries(source, &options);
        // Blocklists often come as one long row.
        if let (Err(ReadError { cause: Cause::WhichColumn, .. }), Some(text)) =
            (&entries, self.lines())
            && content_lines(text).count() == 1
        {
            options.column = Some(WordColumn::All);
            entries = self.entries(source, &options);
        }
        let Entries { text, items, mut notes, action_fault, has_mixed_actions, .. } = entries?;
        if has_mixed_actions {
            return Err(ReadError::new(message![
                "its rows have different actions; give it to ",
                option("words"),
                " beside ",
                option("base")
            ]));
        }
        if items.first().is_some_and(|item| item.action != Action::Add || action_fault.is_some()) {
            notes.push("took its words, and did not use their action".into());
        }
        notes.extend(items.is_empty().then(|| "it has no words".into()));
        notes.into_iter().for_each(|note| tell(source.note(note)));
        Ok(items.iter().map(|item| item.word(&text).to_owned()).collect())
    }
}

fn read_lines(text: &str, source: &Source, options: &ListOptions) -> Result<Entries, ReadError> {
    let (count, text) = split_off_count(text);
    let table = TextTable::new(text, source, options)?;
    let mut entries = match table::read(&table, options) {
        // Parted at its spaces, a program's keywords would pass for a column of words.
        Ok(_) if table.is_parted_by_spaces() && has_array_literal(text) => {
            Err(ReadError::new(SOURCE_CODE))
        }
        Ok(entries) if is_mostly_code(text, entries.skipped_bytes()) => {
            Err(ReadError::new(SOURCE_CODE))
        }
        Err(ReadError { cause: Cause::WhichColumn, .. }) if has_array_literal(text) => {
            Err(ReadError::new(SOURCE_CODE))
        }
        entries => entries,
    }?;
    let note = |count| format!("took the first line, {count}, as the number of entries").into();
    entries.notes.extend(count.map(note));
    Ok(entries)
}

/// Takes off a first line that only counts the others, but not its line end.
fn split_off_count(text: &str) -> (Option<usize>, &str) {
    let (first, rest) = text.split_at(text.find('\n').unwrap_or(0));
    match first.trim().parse::<usize>() {
        Ok(count) if count == content_lines(rest).count() => (Some(count), rest),
        _ => (None, text),
    }
}

fn is_hunspell(text: &str, source: &Source) -> bool {
    let counted = content_lines(text).next().is_some_and(|first| first.parse::<u64>().is_ok());
    let flagged = || {
        let with_flags = content_lines(text).filter(|line| line.contains('/')).count();
        with_flags * 5 > content_lines(text).count()
    };
    if source.extension() == "dic" { counted || flagged() } else { counted && flagged() }
}

fn is_export(text: &str) -> bool {
    text.trim_start().starts_with(marker::MARKER)
}

/// A built-in list has its settings even in an export of format 1, which cannot state them.
fn implied_settings(export: &str, word_count: u32) -> Option<DictionarySettings> {
    BuiltIn::known_by_words().find(|list| list.word_count == word_count)?;
    Some(format::read(export.as_bytes()).ok()?.settings().clone())
}

/// An active `fold` takes the place of the export's own.
fn read_export(text: &str, fold: &Folding) -> Result<Entries, ReadError> {
    let changed = |error: FormatError| {
        ReadError::new(format!("a rungs export must stay as it was written: {error}"))
    };
    let (mut entries, mut stated) = (Entries::default(), None);
    let (mut own, mut rest) = (DictionarySettings::default(), DictionaryEdit::default());
    Lines::new(Text::of(text)).each(|line, _| {
        let damaged = || changed(FormatError::Line(line.number as usize));
        match line.text.trim() {
            "" => {}
            first if stated.is_none() => {
                let (count, settings) =
                    marker::read(first).map_err(|error| changed(error.into()))?;
                let settings = if settings.is_empty() {
                    implied_settings(text, count).unwrap_or(settings)
                } else {
                    settings
                };
                stated = Some(count);
                own = if fold.is_active() { settings.folding(fold.clone()) } else { settings };
            }
            text => {
                let line = format::read_line(text).ok_or_else(damaged)?;
                let word = own.folding.normalize(line.entry.word).map_err(|_| damaged())?;
                entries.push(&word, line.entry.rarity, line.entry.hidden);
                if !line.clue.is_empty() {
                    rest.clues.push((word.to_string(), line.clue.into()));
                }
                rest.related.extend(line.related().map(|end| (word.to_string(), end.into())));
            }
        }
        Ok(ControlFlow::Continue(()))
    })?;
    let (stated, found) = (stated.unwrap_or(0), entries.items.len());
    if stated as usize != found {
        return Err(changed(FormatError::Count { stated, found }));
    }
    entries.export = Some(rest.settings(own));
    Ok(entries)
}

/// Whether the entries that were skipped are nearly all of the text, and are punctuated as code.
fn is_mostly_code(text: &str, skipped_bytes: usize) -> bool {
    let is_punctuated = |line: &str| line.contains(['=', '[', '{']) || line.ends_with("',");
    skipped_bytes > 0
        && skipped_bytes * 10 >= content_lines(text).map(str::len).sum::<usize>() * 9
        && content_lines(text).any(is_punctuated)
}

/// Whether an array of strings is assigned or passed, and not on every line as in a table.
fn has_array_literal(text: &str) -> bool {
    let opens_one = |line: &str| {
        line.match_indices(['[', '{']).any(|(at, _)| {
            let inside = line[at + 1..].trim_start();
            line[..at].trim_end().ends_with(['=', '('])
                && (inside.is_empty() || inside.starts_with(['"', '\'']))
        })
    };
    let literals = content_lines(text).filter(|line| opens_one(line)).count();
    literals == 1 || literals > 0 && literals * 2 < content_lines(text).count()
}
