//! Queries or attempts that have been read, folded and put in normal form.

use std::borrow::Cow;

use pyo3::prelude::*;
use rungs::{Attempt, tidy, words_of_reply};

use super::layout::{Layout, Third};
use crate::errors::invalid;

/// The part of a row that is not an end.
pub enum Cell {
    Text(String),
    Words(Vec<String>),
}

#[derive(Default)]
pub struct Rows {
    /// All the ends, one after another, so that a pair needs no allocation.
    text: String,
    /// Where each row's begin word stops, and where its end word does.
    bounds: Vec<[usize; 2]>,
    /// Each ladder or own word list, after the number of its row.
    pub lists: Vec<(usize, Vec<String>)>,
    /// One for each row of a schedule.
    pub dates: Vec<String>,
}

impl Rows {
    /// An end that is left out is the layout's own, or else the ladder's first or last word.
    #[inline]
    pub(super) fn push(
        &mut self,
        layout: &Layout,
        [begin, end]: [Option<&str>; 2],
        cell: Option<Cell>,
    ) -> PyResult<()> {
        let (options, fold) = (&layout.options, &layout.reading.fold);
        let normal = |word: &str| tidy(&fold.apply(word)).into_owned();
        let list: Option<Vec<String>> = match (layout.third, cell) {
            (_, None) | (Third::Nothing, _) => None,
            (Third::Ladder, Some(Cell::Text(reply))) => {
                Some(words_of_reply(&reply).into_iter().map(normal).collect())
            }
            (Third::Ladder | Third::WordList, Some(Cell::Words(words))) => {
                Some(words.iter().map(|word| normal(word)).collect())
            }
            (Third::Date, Some(Cell::Text(date))) => {
                self.dates.push(date);
                None
            }
            (Third::WordList, _) => return Err(invalid("its word list is text, and not a list")),
            (Third::Date, _) => return Err(invalid("its date is a list")),
        };
        let played = list.as_deref().filter(|_| layout.third == Third::Ladder).unwrap_or_default();
        let mut bounds = [0; 2];
        let ends = [
            ("begin", begin.or(options.begin.as_deref()), played.first()),
            ("end", end.or(options.end.as_deref()), played.last()),
        ];
        for (bound, (role, given, played)) in bounds.iter_mut().zip(ends) {
            let word = given.map(|word| fold.apply(word)).or(played.map(Cow::from));
            let lack = || invalid(format_args!("it has no words, so give {role}="));
            self.text.push_str(&tidy(&word.ok_or_else(lack)?));
            *bound = self.text.len();
        }
        self.lists.extend(list.map(|list| (self.bounds.len(), list)));
        self.bounds.push(bounds);
        Ok(())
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
        let ladders = std::mem::take(&mut self.lists);
        let attempt = |(row, words): (usize, Vec<String>)| {
            let [begin, end] = self.pair(row);
            Attempt::new(begin, end, words)
        };
        ladders.into_iter().map(attempt).collect()
    }
}
