//! What a call's rows hold, and the keywords that say how to read them.

use pyo3::prelude::*;
use rungs_files::{Kind, RowOptions};

use super::reading::Reading;
use crate::errors::invalid;
use crate::keywords::{Keywords, flag, string};

/// What a row holds beside its two ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Third {
    Nothing,
    /// A dictionary of its own, if it has one.
    WordList,
    /// Its author's answer, if it has one.
    OwnLadder,
    Ladder,
    /// A kept schedule's date, and perhaps its par.
    Date,
}

#[derive(Clone)]
pub struct Layout {
    pub third: Third,
    pub reading: Reading,
    /// Tables and dicts follow these as files do.
    pub options: RowOptions,
}

impl Layout {
    pub fn new(third: Third, reading: &Reading) -> Self {
        let mut options =
            RowOptions::new(if third == Third::Ladder { Kind::Attempts } else { Kind::Queries });
        options.fold = reading.fold.clone();
        options.word_lists = third == Third::WordList;
        options.own_ladders = third == Third::OwnLadder;
        Self { third, reading: reading.clone(), options }
    }

    /// Reads `begin=` and `end=`, which supply an end that rows leave out.
    pub fn with_ends(mut self, keywords: &Keywords<'_>) -> PyResult<Self> {
        self.options.begin = keywords.take("begin", string)?;
        self.options.end = keywords.take("end", string)?;
        if self.third != Third::Ladder && self.options.begin.is_some() && self.options.end.is_some()
        {
            return Err(invalid("give begin or end, not both: each row is the other word"));
        }
        Ok(self)
    }

    pub fn with_columns(mut self, keywords: &Keywords<'_>) -> PyResult<Self> {
        self.reading.read_file_form(keywords)?;
        self.options.delimiter = self.reading.delimiter;
        keywords.set(&mut self.options.no_header, "no_header", flag)?;
        self.options.begin_column = keywords.take("begin_column", string)?;
        self.options.end_column = keywords.take("end_column", string)?;
        if self.third == Third::Ladder {
            self.options.words_column = keywords.take("words_column", string)?;
        }
        Ok(self)
    }

    pub fn has_fixed_end(&self) -> bool {
        self.options.begin.is_some() || self.options.end.is_some()
    }
}
