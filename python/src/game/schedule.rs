//! Scheduling puzzles, and warning of what became of an earlier schedule's dates.

use jiff::ToSpan;
use jiff::civil::Date;
use pyo3::prelude::*;
use rungs::game::describe_changes;
use rungs::{Change, ScheduleOptions, ScheduledDay};
use rungs_core::engine::columns;
use rungs_files::days_between;

use super::state::State;
use crate::errors::{MOST_NAMED, ShortfallWarning, invalid, pass_on, some_of, warn};
use crate::input::{Layout, Third, read_kept};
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
        let days: u32 = named("days", days, number)?;
        if i64::from(days) - 1 > days_between(start, Date::MAX) {
            return Err(invalid("days: they run past the year 9999"));
        }
        let options = self.scheduling(start, days, &keywords)?;
        keywords.finish()?;
        self.report_unknown_exclusions(py, &options.puzzles)?;
        let days = self.backend.call(py, |game| game.schedule(days, &options))?;

        let date_of = |number: i64| start.saturating_add(number.days()).to_string();
        pass_on(py, summarised(describe_changes(&days, &options, date_of), &days))?;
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
    ) -> PyResult<ScheduleOptions> {
        let mut options = ScheduleOptions::default().puzzles(self.settings.filters(keywords)?);
        keywords.set(&mut options.pattern, "pattern", options::pattern)?;
        keywords.set(&mut options.rest_days, "rest", number)?;
        keywords.set(&mut options.puzzles.clues, "clues", flag)?;
        let layout = Layout::new(Third::Date, &self.settings.reading).with_columns(keywords)?;
        let Some(kept) = keywords.take("keep", |rows| read_kept(&layout, start, rows))? else {
            return keywords.refuse("frozen_before", "keep=").map(|()| options);
        };
        // The engine itself reports the pairs within the period that cannot stay.
        let published =
            kept.days.iter().filter(|(number, _)| !(0..i64::from(days)).contains(number));
        let words = published.flat_map(|(_, day)| [&day.begin, &day.end]);
        self.report_unknown(keywords.py(), "kept", words.collect())?;
        let frozen_before = keywords.take("frozen_before", date)?;
        Ok(options
            .keep(kept.pairs())
            .kept_steps(kept.days.iter().filter_map(|(&number, day)| Some((number, day.steps?))))
            .frozen_before(frozen_before.map(|date| days_between(start, date))))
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
