//! Generating and counting puzzles.

use pyo3::prelude::*;
use rungs::PuzzleOptions;
use rungs_core::engine::columns;

use super::state::State;
use crate::backend::appending_to;
use crate::errors::{RungsWarning, ShortfallWarning, some_of, warn};
use crate::keywords::{Keywords, Value, flag, named, number};
use crate::options;
use crate::table::Table;

impl State {
    pub fn generate(&self, count: &Value<'_>, keywords: Keywords<'_>) -> PyResult<Table> {
        let py = keywords.py();
        let wanted: Option<u32> =
            (!count.is_none()).then(|| named("count", count, number)).transpose()?;
        let mut options = self.settings.filters(&keywords)?;
        keywords.set(&mut options.skip, "skip", number)?;
        keywords.set(&mut options.clues, "clues", flag)?;
        options.balance = keywords.take("balance", options::balance)?;
        keywords.finish()?;
        self.report_unknown_exclusions(py, &options)?;
        let mut puzzles = Vec::new();
        let ran_dry = self.backend.call(py, |game| {
            let mut keep = appending_to(&mut puzzles);
            game.generate(wanted.unwrap_or(u32::MAX), &options, |more| keep(more.into_vec()))
        })?;
        if let Some(count) = wanted
            && puzzles.len() < count as usize
        {
            let what = ran_dry.map_or("puzzles".to_owned(), |group| group.to_string());
            let message =
                format!("made {} of {count}: no more {what} pass the filters", puzzles.len());
            warn::<ShortfallWarning>(py, &message)?;
        }
        let columns = columns::puzzle_columns(options.clues);
        Ok(Table::of(columns, puzzles.len(), move |row, show| {
            show(&columns::puzzle(&puzzles[row])[..columns.len()])
        }))
    }

    pub fn count(&self, keywords: Keywords<'_>) -> PyResult<Table> {
        let (py, options) = (keywords.py(), self.settings.filters(&keywords)?);
        keywords.finish()?;
        self.report_unknown_exclusions(py, &options)?;
        let counts = self.backend.call(py, |game| game.count_puzzles(&options, |_, _| {}))?;
        Ok(Table::of(&columns::COUNT, counts.len(), move |row, show| {
            show(&columns::count(&counts[row]))
        }))
    }

    /// A misspelt word would otherwise exclude nothing, and silently.
    pub(super) fn report_unknown_exclusions(
        &self,
        py: Python<'_>,
        options: &PuzzleOptions,
    ) -> PyResult<()> {
        let ends = options.exclude.iter().flat_map(|(begin, end)| [begin, end]);
        self.report_unknown(py, "excluded", ends.chain(&options.exclude_endpoints).collect())
    }

    pub(super) fn report_unknown(
        &self,
        py: Python<'_>,
        role: &str,
        words: Vec<&String>,
    ) -> PyResult<()> {
        if words.is_empty() {
            return Ok(());
        }
        let unknown =
            self.backend.call(py, |game| game.lacking(words.iter().map(|word| word.as_str())))?;
        if unknown.is_empty() {
            return Ok(());
        }
        let unknown = Vec::from_iter(unknown.iter().map(|word| format!("{word:?}")));
        warn::<RungsWarning>(
            py,
            &format!("{role}, but not in the dictionary: {}", some_of(&unknown)),
        )
    }
}
