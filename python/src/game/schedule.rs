//! Scheduling puzzles, and warning of what became of an earlier schedule's dates.

use jiff::ToSpan;
use jiff::civil::Date;
use pyo3::prelude::*;
use rungs::game::{ScheduleSpec, describe_changes};
use rungs::{Change, ScheduleOptions, ScheduledDay};
use rungs_files::output::columns;

use super::state::State;
use crate::errors::{MOST_NAMED, RungsWarning, ShortfallWarning, pass_on, some_of, warn};
use crate::input::{Extra, RowReader};
use crate::keywords::{Keywords, Value, date, flag, named, number};
use crate::options;
use crate::table::Table;

impl State {
    pub fn schedule(
        &self,
        start: &Value<'_>,
        days: &Value<'_>,
        keywords: Keywords<'_>,
    ) -> PyResult<Table> {
        let (py, start) = (keywords.py(), named("start", start, date)?);
        let days = named("days", days, number)?;
        let spec = self.scheduling(start, days, &keywords)?;
        keywords.finish()?;
        pass_on(py, self.backend.game(py)?.publishing_warning())?;
        let (options, _) = self.backend.prepare(py, |game, warn| spec.read(game, warn))?;
        let days = self.backend.call(py, |game| {
            game.all(rungs_core::engine::Schedule { days, options: options.clone() })
        })?;

        let date_of = |number: i64| start.saturating_add(number.days()).to_string();
        for change in summarised(describe_changes(&days, &options, date_of), &days) {
            warn::<RungsWarning>(py, &change)?;
        }
        let (mut filled, mut unfilled) = (Vec::new(), Vec::new());
        for (date, day) in (0..).map(date_of).zip(days) {
            match day.puzzle {
                Some(puzzle) => filled.push((date, puzzle)),
                None => unfilled.push(date),
            }
        }
        if !unfilled.is_empty() {
            warn::<ShortfallWarning>(py, &format!("no puzzle is left for {}", some_of(&unfilled)))?;
        }
        let has_clues = options.puzzles.clues;
        Ok(Table::of(&columns::day_columns(has_clues), filled.len(), move |row, show| {
            let (date, puzzle) = &filled[row];
            show(&columns::day(date, puzzle, has_clues));
        }))
    }

    fn scheduling(
        &self,
        start: Date,
        days: u32,
        keywords: &Keywords<'_>,
    ) -> PyResult<ScheduleSpec> {
        let (mut options, mut puzzles) =
            (ScheduleOptions::default(), self.settings.filters(keywords)?);
        keywords.set(&mut options.pattern, "pattern", options::pattern)?;
        keywords.set(&mut options.rest_days, "rest", number)?;
        keywords.set(&mut puzzles.options.clues, "clues", flag)?;
        let reader = RowReader::new(Extra::Date, &self.settings.reading).with_columns(keywords)?;
        let keep = keywords.take("keep", |rows| {
            reader.reading.input(rows, || Ok(reader.read(rows)?.into_dated()))
        })?;
        if keep.is_none() {
            keywords.refuse("frozen_before", "keep=")?;
        }
        let (keep, frozen_before) =
            (keep.unwrap_or_default(), keywords.take("frozen_before", date)?);
        Ok(ScheduleSpec {
            start,
            days,
            options,
            puzzles,
            keep,
            rows: reader.options,
            frozen_before,
        })
    }
}

/// A new rule can change most dates of a year, and nobody reads hundreds of warnings.
fn summarised(mut changes: Vec<String>, days: &[ScheduledDay]) -> Vec<String> {
    if changes.len() > MOST_NAMED {
        changes.truncate(MOST_NAMED);
        let [replaced, rerated] = [Change::Replaced, Change::Rerated]
            .map(|change| days.iter().filter(|day| day.change == change).count());
        changes
            .push(format!("more dates changed: in all, {replaced} replaced and {rerated} rerated"));
    }
    changes
}
