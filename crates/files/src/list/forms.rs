//! Takes a word list into memory, and tells its forms apart.

use rungs_core::dictionary::Folding;

use super::entries::{Entries, MAX_ENTRIES, Report, TOO_MANY_ENTRIES};
use super::export;
use super::json::Document;
use super::options::{Column, ListOptions};
use super::script::{has_array_literal, is_mostly_code};
use super::table::{self, TextTable};
use crate::error::{Cause, ReadError};
use crate::input::{Lines, Source, Text, content_lines};

/// A list is held whole, since its last row may settle what its first one means.
pub struct Content {
    form: Form,
    note: Option<String>,
}

enum Form {
    Lines(String),
    Json(Box<Document>),
}

/// Reads a list of words, whatever they are made of. There may be none.
pub fn read_words(source: &Source, fold: &Folding) -> Result<(Vec<String>, Report), ReadError> {
    let read = || Content::read(source.open()?, source)?.words(source, fold);
    read().map_err(|cause| source.error(cause))
}

/// Whether a word list that starts with `head` is JSON.
fn is_json(head: &str, source: &Source) -> bool {
    // Under a comment it is still JSON, and is better refused as such than read as a table.
    let start = content_lines(head).next().and_then(|first| head.find(first)).unwrap_or(0);
    let inside = head[start..].strip_prefix(['[', '{']).map(str::trim_start);
    inside.is_some_and(|inside| {
        source.extension() == "json" || inside.starts_with(['"', '[', '{', ']', '}'])
    })
}

impl Content {
    pub fn read(text: Text<'_>, source: &Source) -> Result<Self, Cause> {
        source.check_size()?;
        let mut text = text.limited();
        let (head, note) = (text.head()?, text.note.take());
        if is_json(&head, source) && !export::is_export(&head) {
            return Ok(Self { form: Form::Json(Document::read(text)?.into()), note });
        }
        let all = Lines::new(text).join(MAX_ENTRIES, TOO_MANY_ENTRIES)?;
        Ok(Self { form: Form::Lines(all), note })
    }

    /// Its text, unless it is JSON.
    pub fn lines(&self) -> Option<&str> {
        match &self.form {
            Form::Lines(text) => Some(text),
            Form::Json(_) => None,
        }
    }

    pub fn entries(&self, source: &Source, options: &ListOptions) -> Result<Entries, Cause> {
        let mut entries = match &self.form {
            Form::Json(document) => document.entries(options)?,
            Form::Lines(text) if export::is_export(text) => {
                return export::read(text, &options.fold);
            }
            Form::Lines(text) if is_hunspell(text, source) => return Err(Cause::Hunspell),
            Form::Lines(text) => read_lines(text, source, options)?,
        };
        entries.report.notes.extend(self.note.clone());
        entries.finish(options);
        Ok(entries)
    }

    /// The words alone, for a list that picks some out of a dictionary.
    pub fn words(&self, source: &Source, fold: &Folding) -> Result<(Vec<String>, Report), Cause> {
        let mut options = ListOptions::for_selection(fold);
        let mut entries = self.entries(source, &options);
        // Blocklists often come as one long row.
        if let (Err(Cause::WhichColumn(_)), Some(text)) = (&entries, self.lines())
            && content_lines(text).count() == 1
        {
            options.column = Some(Column::All);
            entries = self.entries(source, &options);
        }
        let Entries { text, items, report, .. } = entries?;
        Ok((items.iter().map(|item| item.word(&text).to_owned()).collect(), report.naming(source)))
    }
}

fn read_lines(text: &str, source: &Source, options: &ListOptions) -> Result<Entries, Cause> {
    let (count, text) = split_off_count(text);
    let table = TextTable::new(text, source, options)?;
    let mut entries = match table::read(&table, options) {
        // Parted at its spaces, a program's keywords would pass for a column of words.
        Ok(_) if table.is_parted_by_spaces() && has_array_literal(text) => Err(Cause::SourceCode),
        Ok(entries) if is_mostly_code(text, entries.skipped_bytes()) => Err(Cause::SourceCode),
        Err(Cause::WhichColumn(_)) if has_array_literal(text) => Err(Cause::SourceCode),
        entries => entries,
    }?;
    let note = |count| format!("took the first line, {count}, as the number of entries");
    entries.report.notes.extend(count.map(note));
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
