//! Generating and counting puzzles.

use pyo3::prelude::*;
use rungs::PuzzleOptions;
use rungs::game::PuzzleSpec;
use rungs_files::output::columns;

use super::state::State;
use crate::errors::{ShortfallWarning, pass_on, warn};
use crate::keywords::{Keywords, Value, flag, named, number};
use crate::options;
use crate::table::Table;

impl State {
    pub fn generate(&self, count: &Value<'_>, keywords: Keywords<'_>) -> PyResult<Table> {
        let py = keywords.py();
        let wanted: Option<u32> =
            (!count.is_none()).then(|| named("count", count, number)).transpose()?;
        let mut spec = self.settings.filters(&keywords)?;
        keywords.set(&mut spec.options.skip, "skip", number)?;
        keywords.set(&mut spec.options.clues, "clues", flag)?;
        spec.options.balance = keywords.take("balance", options::balance)?;
        keywords.finish()?;
        pass_on(py, self.backend.game(py)?.publishing_warning())?;
        let options = self.read_filters(py, spec)?;
        let mut puzzles = Vec::new();
        let ran_dry = self.backend.call(py, |game| {
            let (count, options) = (wanted.unwrap_or(u32::MAX), options.clone());
            game.call(rungs_core::engine::Generate { count, options })?.try_fold(
                None,
                |_, group| {
                    let group = group?;
                    let ran_dry = group.ran_dry;
                    puzzles.extend(group);
                    Ok(ran_dry)
                },
            )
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
        let (py, spec) = (keywords.py(), self.settings.filters(&keywords)?);
        keywords.finish()?;
        let options = self.read_filters(py, spec)?;
        let counts = self
            .backend
            .call(py, |game| game.all(rungs_core::engine::Count { options: options.clone() }))?;
        Ok(Table::of(&columns::COUNT, counts.len(), move |row, show| {
            show(&columns::count(&counts[row]))
        }))
    }

    fn read_filters(&self, py: Python<'_>, spec: PuzzleSpec) -> PyResult<PuzzleOptions> {
        let fold = self.settings.reading.fold.clone();
        self.backend.prepare(py, move |game, warn| spec.read(game, &fold, warn))
    }
}
