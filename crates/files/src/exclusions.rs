//! Files of puzzles to exclude, read whole.

use std::ops::ControlFlow;

use rungs_core::dictionary::Folding;

use crate::input::{Source, Text};
use crate::list::Content;
use crate::message::{Cause, ReadError, Tell};
use crate::rows::{RowKind, RowOptions, names_its_pairs, read_strictly};

/// About twice all the five-letter puzzles of `english`.
const MAX_PAIRS: usize = 2_000_000;

type Pairs = Vec<(String, String)>;

/// Reads pairs. A bad row fails the file, since a pair that is missed may be used again.
pub fn read_pairs(source: &Source, fold: &Folding, tell: Tell<'_>) -> Result<Pairs, ReadError> {
    source
        .open()
        .and_then(|text| pairs(text, source, fold, tell))
        .map_err(|cause| source.error(cause))
}

/// Reads a list of words, or both ends of each pair in a file of puzzles.
pub fn read_endpoints(
    source: &Source,
    fold: &Folding,
    tell: Tell<'_>,
) -> Result<Vec<String>, ReadError> {
    let ends = |pairs: Pairs| pairs.into_iter().flat_map(<[String; 2]>::from).collect();
    let mut read = || {
        let mut text = source.open()?;
        if names_its_pairs(&text.head()?) {
            return pairs(text, source, fold, tell).map(ends);
        }
        let content = Content::read(text, source)?;
        match (content.words(source, fold, tell), content.lines()) {
            // Two columns of words are pairs.
            (Err(ReadError { cause: Cause::WhichColumn, .. }), Some(text)) => {
                pairs(Text::of(text), source, fold, tell).map(ends)
            }
            (words, _) => words,
        }
    };
    read().map_err(|cause| source.error(cause))
}

fn pairs(
    text: Text<'_>,
    source: &Source,
    fold: &Folding,
    tell: Tell<'_>,
) -> Result<Pairs, ReadError> {
    let options = RowOptions { fold: fold.clone(), ..RowOptions::new(RowKind::Queries) };
    let mut pairs = Vec::new();
    read_strictly(text.limited(), source, false, &options, tell, |row| {
        pairs.push((row.begin.into(), row.end.into()));
        if pairs.len() > MAX_PAIRS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    if pairs.len() > MAX_PAIRS { Err(ReadError::too_large("2 million pairs")) } else { Ok(pairs) }
}
