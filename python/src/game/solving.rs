//! The calls that take words or rows.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use rungs_core::dictionary::{RarityLimit, tidy};
use rungs_files::output::columns;

use super::answer::Answer;
use super::opening::Origin;
use super::state::State;
use crate::errors::{RungsWarning, pass_on, some_of, warn};
use crate::input::{Extra, RowReader, Rows};
use crate::keywords::{Keywords, Value, named, text};
use crate::table::Table;

impl State {
    pub fn solve(
        &self,
        [begin, end]: [&Value<'_>; 2],
        output: &Value<'_>,
        keywords: Keywords<'_>,
    ) -> PyResult<Answer> {
        let (py, options) = (keywords.py(), self.settings.solving(output, &keywords)?);
        keywords.finish()?;
        self.warn_of_rarity(py, options.common_rarity)?;
        let ends = [self.end("begin", begin)?, self.end("end", end)?];
        let (begin, end) = (ends[0].to_str(py)?, ends[1].to_str(py)?);
        let answer = self.backend.call(py, |game| game.solve(begin, end, &options))?;
        Ok(Answer::found(ends, answer))
    }

    /// A word folded and in normal form, which is most often the caller's own string.
    fn end(&self, name: &str, word: &Value<'_>) -> PyResult<Py<PyString>> {
        let given = named(name, word, text)?;
        Ok(match &*tidy(&self.settings.reading.fold.apply(given)) {
            normal if normal == given => word.cast::<PyString>()?.clone().unbind(),
            normal => PyString::new(word.py(), normal).unbind(),
        })
    }

    pub fn solve_many(
        &self,
        pairs: &Value<'_>,
        output: &Value<'_>,
        keywords: Keywords<'_>,
    ) -> PyResult<Table> {
        let options = self.settings.solving(output, &keywords)?;
        self.warn_of_rarity(pairs.py(), options.common_rarity)?;
        // As with the command, a file's lists give way to a dictionary that the user has named.
        let ignores_lists = self.origin != Origin::Default
            && named("pairs", pairs, |pairs| self.settings.reading.files(pairs))?.is_some();
        let extra = if ignores_lists { Extra::Nothing } else { Extra::WordList };
        let rows = self.rows("pairs", pairs, extra, keywords)?;
        let mut lists = rows.lists.iter().peekable();
        let queries = (0..rows.len()).map(|row| {
            let [begin, end] = rows.pair(row);
            (begin, end, lists.next_if(|(own, _)| *own == row).map(|(_, words)| words))
        });
        let answers = self.backend.call(pairs.py(), |game| game.solve_many(queries, &options))?;
        Ok(Table::of(&columns::answer_columns(options.output), rows.len(), move |row, show| {
            columns::answer(row as u64, rows.pair(row), answers.get(row), show);
        }))
    }

    pub fn rate_many(&self, pairs: &Value<'_>, keywords: Keywords<'_>) -> PyResult<Table> {
        let options = self.settings.rating(&keywords)?;
        let py = pairs.py();
        self.warn_of_rarity(py, options.common_rarity)?;
        let pairs = self.rows("pairs", pairs, Extra::OwnLadder, keywords)?.into_attempts();
        let ratings = self
            .backend
            .call(py, |game| game.rate_with_answers(pairs.iter().cloned(), &options))?;
        let unsound = pairs.iter().zip(&ratings).filter_map(|(pair, rating)| {
            let fault = columns::unsound_answer(rating.as_ref().ok()?)?;
            Some(format!("{} -> {}, since {fault}", pair.begin, pair.end))
        });
        if let unsound @ [_, ..] = &Vec::from_iter(unsound)[..] {
            warn::<RungsWarning>(py, &format!("there is no answer for {}", some_of(unsound)))?;
        }
        Ok(Table::of(&columns::rating_columns(&options), pairs.len(), move |row, show| {
            let ends = [&pairs[row].begin[..], &pairs[row].end];
            columns::rating(row as u64, ends, &ratings[row], &options, show);
        }))
    }

    pub fn check<'py>(
        &self,
        words: &Value<'py>,
        keywords: Keywords<'py>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let reader = RowReader::new(Extra::Ladder, &self.settings.reading).with_ends(&keywords)?;
        self.review(keywords, || named("words", words, |words| reader.read_attempt(words)))?
            .row(words.py(), 0)
    }

    pub fn check_many(&self, attempts: &Value<'_>, keywords: Keywords<'_>) -> PyResult<Table> {
        let reader = self.reader(Extra::Ladder, &keywords)?;
        self.review(keywords, || named("attempts", attempts, |rows| reader.read(rows)))
    }

    fn review(
        &self,
        keywords: Keywords<'_>,
        read: impl FnOnce() -> PyResult<Rows>,
    ) -> PyResult<Table> {
        let (py, options) = (keywords.py(), self.settings.checking(&keywords)?);
        keywords.finish()?;
        self.warn_of_rarity(py, options.common_rarity)?;
        let attempts = read()?.into_attempts();
        let reviews =
            self.backend.call(py, |game| game.check_many(attempts.iter().cloned(), &options))?;
        Ok(Table::of(&columns::REVIEW, attempts.len(), move |row, show| {
            show(&columns::review(row as u64, &attempts[row], &reviews[row]));
        }))
    }

    pub fn distances(&self, end: &Value<'_>, keywords: Keywords<'_>) -> PyResult<Table> {
        let (py, options) = (keywords.py(), self.settings.mapping(&keywords)?);
        keywords.finish()?;
        let end = self.settings.reading.fold.apply(named("end", end, text)?);
        let words = self.backend.call(py, |game| {
            game.all(rungs_core::engine::MapDistances {
                end: end.to_string(),
                options: options.clone(),
            })
        })?;
        Ok(Table::of(&columns::DISTANCE, words.len(), move |row, show| {
            show(&columns::distance(&words[row]));
        }))
    }

    pub fn look_up(&self, words: &Value<'_>) -> PyResult<Table> {
        let asked = named("words", words, |words| self.settings.reading.read_words(words))?;
        let found = self.backend.call(words.py(), |game| game.look_up(&asked))?;
        Ok(Table::of(&columns::WORD_INFO, found.len(), move |row, show| {
            show(&columns::word_info(&found[row]));
        }))
    }

    #[inline]
    fn warn_of_rarity(&self, py: Python<'_>, limit: RarityLimit) -> PyResult<()> {
        if limit == RarityLimit::Default {
            return Ok(());
        }
        pass_on(py, self.backend.game(py)?.rarity_warning(limit))
    }

    fn reader(&self, extra: Extra, keywords: &Keywords<'_>) -> PyResult<RowReader> {
        RowReader::new(extra, &self.settings.reading).with_ends(keywords)?.with_columns(keywords)
    }

    /// Reads the remaining keywords first, so that a wrong one is refused before an iterator of
    /// rows is used up.
    fn rows(
        &self,
        name: &str,
        rows: &Value<'_>,
        extra: Extra,
        keywords: Keywords<'_>,
    ) -> PyResult<Rows> {
        let reader = self.reader(extra, &keywords)?;
        keywords.finish()?;
        named(name, rows, |rows| reader.read(rows))
    }
}
