//! Queries or attempts that have been read, folded and put in normal form.

use std::borrow::Cow;
use std::collections::BTreeSet;

use pyo3::prelude::*;
use rungs::Attempt;
use rungs_core::dictionary::tidy;
use rungs_files::{DatedRow, OtherCell, Row};

use super::layout::{Layout, Third};
use crate::errors::invalid;

#[derive(Default)]
pub struct Rows {
    /// All the ends, one after another, so that a pair needs no allocation.
    text: String,
    /// Where in `text` each row's begin word stops, and where its end word does.
    bounds: Vec<[usize; 2]>,
    /// Each ladder or own word list, after the number of its row.
    pub lists: Vec<(usize, Vec<String>)>,
    /// The date and par of each row of a kept schedule.
    pub(super) schedule_cells: Vec<Vec<OtherCell>>,
    /// Guesses about the input, for the caller to pass on as warnings.
    pub notes: BTreeSet<String>,
}

impl Rows {
    /// Adds a row that is only its two ends, as they were written.
    #[inline]
    pub(super) fn push_pair(&mut self, layout: &Layout, [begin, end]: [&str; 2]) {
        let fold = &layout.options.fold;
        let bounds = [self.push_end(&fold.apply(begin)), self.push_end(&fold.apply(end))];
        self.bounds.push(bounds);
    }

    /// Adds a row as it was written. Ends that it lacks are filled in as they are in a file.
    pub(super) fn push(&mut self, layout: &Layout, row: Row<'_>) -> PyResult<()> {
        self.push_complete(layout, &row.complete(&layout.options).map_err(invalid)?);
        Ok(())
    }

    /// Adds a row that has both its ends, and whose words are folded.
    pub(super) fn push_complete(&mut self, layout: &Layout, row: &Row<'_>) {
        let list = match layout.third {
            Third::Ladder | Third::OwnLadder => Some(&row.words),
            _ => row.word_list.as_ref(),
        };
        if let Some(words) = list {
            let normal = |word: &Cow<'_, str>| tidy(word).into_owned();
            self.lists.push((self.len(), words.iter().map(normal).collect()));
        }
        let bounds = [&row.begin, &row.end].map(|word| self.push_end(word));
        self.bounds.push(bounds);
    }

    #[inline]
    fn push_end(&mut self, folded: &str) -> usize {
        self.text.push_str(&tidy(folded));
        self.text.len()
    }

    pub fn len(&self) -> usize {
        self.bounds.len()
    }

    #[inline]
    pub fn pair(&self, row: usize) -> [&str; 2] {
        let start = row.checked_sub(1).map_or(0, |before| self.bounds[before][1]);
        let [middle, end] = self.bounds[row];
        [&self.text[start..middle], &self.text[middle..end]]
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> + Send {
        (0..self.len()).map(|row| self.pair(row).into())
    }

    pub fn into_attempts(mut self) -> Vec<Attempt> {
        let mut ladders = std::mem::take(&mut self.lists).into_iter().peekable();
        let attempt = |(row, (begin, end))| {
            let words = ladders.next_if(|&(at, _)| at == row).map(|(_, words)| words);
            Attempt::new(begin, end, words.unwrap_or_default())
        };
        self.pairs().enumerate().map(attempt).collect()
    }

    /// Each row's `line` is its position, from 0.
    pub fn into_dated(mut self) -> Vec<DatedRow> {
        let cells = std::mem::take(&mut self.schedule_cells);
        let dated = |(row, others): (usize, Vec<OtherCell>)| {
            let [begin, end] = self.pair(row).map(str::to_owned);
            DatedRow { line: row as u64, begin, end, others }
        };
        cells.into_iter().enumerate().map(dated).collect()
    }
}
