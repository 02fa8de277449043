//! Where a row's parts are.

use pyo3::prelude::*;
use rungs::files::{Kind, RowOptions};

use super::reading::Reading;
use crate::errors::invalid;
use crate::keywords::{Keywords, flag, string};

const LADDER_COLUMNS: [&str; 6] =
    ["ladder", "answer", "solution", "text", "response", "completion"];

/// What a row holds beside its two ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Third {
    Nothing,
    /// A dictionary of its own, if it has one.
    WordList,
    Ladder,
    Date,
}

pub struct Layout {
    pub third: Third,
    pub reading: Reading,
    /// Tables and dicts follow these as files do.
    pub options: RowOptions,
}

/// Which of a table's columns, or of a dict's keys, to read.
pub struct Columns<'a> {
    pub begin: Option<&'a str>,
    pub end: Option<&'a str>,
    pub third: Option<&'a str>,
}

impl Layout {
    pub fn new(third: Third, reading: &Reading) -> Self {
        let mut options =
            RowOptions::new(if third == Third::Ladder { Kind::Attempts } else { Kind::Queries });
        options.fold = reading.fold.clone();
        (options.word_lists, options.keep_columns) =
            (third == Third::WordList, third == Third::Date);
        Self { third, reading: reading.clone(), options }
    }

    /// Reads the words that stand in for those that rows leave out.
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

    pub fn columns<'a>(&'a self, has: impl Fn(&str) -> bool) -> PyResult<Columns<'a>> {
        let require = |name: &'a str, keyword: &str| {
            let advice = format!("; {keyword}_column= names another");
            let advice = if keyword.is_empty() { "" } else { &advice };
            has(name)
                .then_some(name)
                .ok_or_else(|| invalid(format_args!("it has no {name:?}{advice}")))
        };
        let RowOptions { begin, end, begin_column, end_column, words_column, .. } = &self.options;
        let end_column_of = |role: &'a str, column: &'a Option<String>, fixed: &Option<String>| {
            match (column, fixed) {
                // An attempt's own end wins over the keyword, and a query's does not.
                (None, Some(_)) => Ok((self.third == Third::Ladder && has(role)).then_some(role)),
                (column, _) => require(column.as_deref().unwrap_or(role), role).map(Some),
            }
        };
        let third = match (self.third, words_column) {
            (Third::Nothing, _) => None,
            (Third::WordList, _) => ["word_list", "wordList"].into_iter().find(|name| has(name)),
            (Third::Date, _) => Some(require("date", "")?),
            (Third::Ladder, Some(name)) => Some(require(name, "words")?),
            (Third::Ladder, None) => Some(
                match Vec::from_iter(LADDER_COLUMNS.into_iter().filter(|name| has(name)))[..] {
                    _ if has("words") => "words",
                    [] => require("words", "words")?,
                    [only] => only,
                    // One is likely the expected answer, which would always be judged right.
                    ref several => {
                        let several = several.join(" or ");
                        return Err(invalid(format_args!(
                            "{several} could hold the attempt; words_column= says which"
                        )));
                    }
                },
            ),
        };
        Ok(Columns {
            begin: end_column_of("begin", begin_column, begin)?,
            end: end_column_of("end", end_column, end)?,
            third,
        })
    }
}
