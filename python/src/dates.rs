//! A schedule's dates, by Python's own calendar.

use std::collections::BTreeMap;

use pyo3::prelude::*;
use pyo3::types::PyDate;

use crate::errors::invalid;
use crate::input::Rows;
use crate::keywords::Value;

/// Numbers days from a schedule's start, as the engine does.
pub struct Dates<'py> {
    class: Value<'py>,
    start: i64,
}

impl<'py> Dates<'py> {
    /// `start` is a date, or text that spells one.
    pub fn starting(start: &Value<'py>) -> PyResult<Self> {
        let mut dates = Self { class: start.py().get_type::<PyDate>().into_any(), start: 0 };
        dates.start = dates.day(&start.str()?.to_string_lossy())?;
        Ok(dates)
    }

    fn day(&self, text: &str) -> PyResult<i64> {
        // Spreadsheets and timestamps add a time of day.
        let date =
            text.trim().split([' ', 'T']).next().unwrap_or_default().replace(['/', '.'], "-");
        let datetime = self.class.py().import("datetime")?.getattr("datetime")?;
        let date = datetime
            .call_method1("strptime", (date, "%Y-%m-%d"))
            .map_err(|_| invalid(format_args!("{text:?} is not a date such as 2027-01-31")))?;
        Ok(date.call_method0("toordinal")?.extract::<i64>()? - self.start)
    }

    pub fn text(&self, day: i64) -> PyResult<String> {
        self.class.call_method1("fromordinal", (self.start + day,))?.str()?.extract()
    }

    /// An earlier schedule's pairs, by day.
    pub fn kept(&self, rows: &Rows) -> PyResult<BTreeMap<i64, (String, String)>> {
        let mut kept = BTreeMap::new();
        for (date, (begin, end)) in rows.dates.iter().zip(rows.pairs()) {
            let pair = (begin.to_owned(), end.to_owned());
            let first = kept.entry(self.day(date)?).or_insert_with(|| pair.clone());
            if *first != pair {
                return Err(invalid(format_args!("{date} already has {} -> {}", first.0, first.1)));
            }
        }
        Ok(kept)
    }
}
