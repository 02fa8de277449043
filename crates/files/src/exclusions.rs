//! Files of puzzles to exclude, read whole.

use std::ops::ControlFlow;

use rungs_core::dictionary::Folding;

use super::error::{Cause, ReadError};
use super::input::{Source, Text};
use super::list::{Content, Report};
use super::rows::{Event, Kind, RowOptions, names_its_pairs, read_text};

/// About twice all the five-letter puzzles of `english`.
const MAX_PAIRS: usize = 2_000_000;

/// Reads pairs. A bad row fails the file, since a pair that is missed may be used again.
pub fn read_pairs(
    source: &Source,
    fold: &Folding,
) -> Result<(Vec<[String; 2]>, Report), ReadError> {
    source.open().and_then(|text| pairs(text, source, fold)).map_err(|cause| source.error(cause))
}

/// Reads a list of words, or both ends of each pair in a file of puzzles.
pub fn read_endpoints(source: &Source, fold: &Folding) -> Result<(Vec<String>, Report), ReadError> {
    endpoints(source, fold).map_err(|cause| source.error(cause))
}

fn pairs(
    text: Text<'_>,
    source: &Source,
    fold: &Folding,
) -> Result<(Vec<[String; 2]>, Report), Cause> {
    let options = RowOptions { fold: fold.clone(), ..RowOptions::new(Kind::Queries) };
    let (mut pairs, mut report, mut failure) = (Vec::new(), Report::default(), None);
    read_text(text.limited(), false, &options, |event| {
        match event {
            Event::Row(_) if pairs.len() == MAX_PAIRS => {
                failure = Some(Cause::TooLarge("2 million pairs"));
            }
            Event::Row(row) => pairs.push([row.begin, row.end].map(String::from)),
            Event::Bad { line, fault } => failure = Some(Cause::Row { line, fault }),
            Event::Note(note) => report.notes.push(note),
            Event::Drained { .. } => {}
        }
        if failure.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    failure.map_or(Ok((pairs, report.naming(source))), Err)
}

fn endpoints(source: &Source, fold: &Folding) -> Result<(Vec<String>, Report), Cause> {
    let ends =
        |text| pairs(text, source, fold).map(|(pairs, report)| (pairs.into_flattened(), report));
    let mut text = source.open()?;
    if names_its_pairs(&text.head()?) {
        return ends(text);
    }
    let content = Content::read(text, source)?;
    match (content.words(source, fold), content.lines()) {
        // Two columns of words are pairs.
        (Err(Cause::WhichColumn(_)), Some(text)) => ends(Text::of(text)),
        (words, _) => words,
    }
}
