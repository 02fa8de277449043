//! A dictionary that rungs wrote. Nothing in it is skipped.

use std::ops::ControlFlow;

use rungs_core::dictionary::format::{self, FormatError};
use rungs_core::dictionary::{BuiltIn, DictionaryEdit, DictionarySettings, Folding, marker};

use super::entries::Entries;
use crate::error::Cause;
use crate::input::{Lines, Text};

pub fn is_export(text: &str) -> bool {
    text.trim_start().starts_with(marker::MARKER)
}

/// A built-in list has its settings even in an export of format 1, which cannot state them.
fn implied_settings(export: &str, word_count: u32) -> Option<DictionarySettings> {
    BuiltIn::KNOWN_BY_WORDS.iter().find(|list| list.word_count == word_count)?;
    Some(format::read(export.as_bytes()).ok()?.settings().clone())
}

/// An active `fold` takes the place of the export's own.
pub fn read(text: &str, fold: &Folding) -> Result<Entries, Cause> {
    let (mut entries, mut stated) = (Entries::default(), None);
    let (mut own, mut rest) = (DictionarySettings::default(), DictionaryEdit::default());
    Lines::new(Text::of(text)).each(|line, _| {
        let damaged = || FormatError::Line(line.number as usize);
        match line.text.trim() {
            "" => {}
            first if stated.is_none() => {
                let (count, settings) = marker::read(first).map_err(FormatError::from)?;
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
        return Err(FormatError::Count { stated, found }.into());
    }
    entries.export = Some(rest.settings(own));
    Ok(entries)
}
