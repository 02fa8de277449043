//! A dictionary that rungs wrote. Nothing in it is skipped.

use std::ops::ControlFlow;

use super::entries::Entries;
use crate::{
    dictionary::{
        format::{self, FormatError},
        normalize,
    },
    files::{
        error::Cause,
        fold::Fold,
        input::{Lines, Text},
    },
};

pub fn is_export(text: &str) -> bool {
    text.trim_start().starts_with(format::MARKER)
}

pub fn read(text: &str, fold: &Fold) -> Result<Entries, Cause> {
    let (mut entries, mut stated) = (Entries::default(), None);
    Lines::new(Text::of(text)).each(|line, _| {
        let damaged = || FormatError::Line(line.number as usize);
        match line.text.trim() {
            "" => {}
            marker if stated.is_none() => stated = Some(format::read_marker(marker)?),
            text => {
                let entry = format::read_line(text).ok_or_else(damaged)?;
                let folded = fold.apply(entry.word);
                // A word that folding would leave empty, or too long, stays as it is.
                let word = if folded == entry.word || normalize(&folded).is_ok() {
                    &folded
                } else {
                    entry.word
                };
                entries.push(word, entry.rarity, entry.hidden);
            }
        }
        Ok(ControlFlow::Continue(()))
    })?;
    let (stated, found) = (stated.unwrap_or(0), entries.items.len());
    if stated as usize != found {
        return Err(FormatError::Count { stated, found }.into());
    }
    Ok(entries)
}
