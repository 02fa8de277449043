//! Files that pick words or pairs out of a dictionary: to hide, ban, choose or exclude.

use std::{io::Read, ops::ControlFlow};

use super::{
    Cause, Column, Event, Kind, ListOptions, ReadError, Report, RowOptions, Source,
    entries::Entries, lines::content_lines, list::parse, rows,
};

/// Reads a list of words, whatever they are made of. There may be none.
pub fn read_words(source: &Source) -> Result<(Vec<String>, Report), ReadError> {
    source.read_all().and_then(|text| words(&text, source)).map_err(|cause| source.error(cause))
}

/// Reads pairs. A bad row fails the file, since a pair that is missed may be used again.
pub fn read_pairs(source: &Source) -> Result<(Vec<[String; 2]>, Report), ReadError> {
    source.open().and_then(pairs).map_err(|cause| source.error(cause))
}

/// Reads a list of words, or both ends of each pair in a file of puzzles.
pub fn read_endpoints(source: &Source) -> Result<(Vec<String>, Report), ReadError> {
    source.read_all().and_then(|text| endpoints(&text, source)).map_err(|cause| source.error(cause))
}

fn words(text: &str, source: &Source) -> Result<(Vec<String>, Report), Cause> {
    let mut options =
        ListOptions { keep_symbols: true, ignore_numbers: true, ..Default::default() };
    let mut entries = parse(text, source, &options);
    // Blocklists often come as one long row.
    if matches!(entries, Err(Cause::WhichColumn(_))) && content_lines(text).count() == 1 {
        options.column = Some(Column::All);
        entries = parse(text, source, &options);
    }
    let Entries { text, items, report, .. } = entries?;
    Ok((items.iter().map(|item| item.word(&text).to_owned()).collect(), report))
}

fn pairs(text: impl Read) -> Result<(Vec<[String; 2]>, Report), Cause> {
    let (mut pairs, mut report, mut failure) = (Vec::new(), Report::default(), None);
    rows::read(text, &RowOptions::new(Kind::Queries), |event| {
        match event {
            Event::Row(row) => pairs.push([row.begin, row.end].map(String::from)),
            Event::Bad { line, fault } => failure = Some(Cause::Row { line, fault }),
            Event::Note(note) => report.notes.push(note),
            Event::Drained { .. } => {}
        }
        if failure.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    failure.map_or(Ok((pairs, report)), Err)
}

fn endpoints(text: &str, source: &Source) -> Result<(Vec<String>, Report), Cause> {
    if !rows::names_its_pairs(text) {
        match words(text, source) {
            // Two columns of words are pairs.
            Err(Cause::WhichColumn(_)) => {}
            words => return words,
        }
    }
    pairs(text.as_bytes()).map(|(pairs, report)| (pairs.into_flattened(), report))
}
