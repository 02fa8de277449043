//! The class that `rungs.Game` wraps. Each method uses up the dicts of keywords that it is given.

use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::answer::Answer;
use super::opening::{self, Saved};
use super::state::State;
use crate::keywords::{Keywords, Value, named, text};
use crate::table::Table;

#[pyclass(module = "rungs._native", frozen)]
pub struct NativeGame(State);

#[pymethods]
impl NativeGame {
    #[staticmethod]
    fn open(
        name: Option<&Value<'_>>,
        listing: Keywords<'_>,
        keywords: Keywords<'_>,
    ) -> PyResult<Self> {
        let name = name.map(|name| named("dictionary", name, text)).transpose()?;
        opening::open(name, listing, keywords).map(Self)
    }

    #[staticmethod]
    fn restore(saved: Saved, keywords: Keywords<'_>) -> PyResult<Self> {
        opening::restore(saved, keywords).map(Self)
    }

    fn save(&self, py: Python<'_>) -> Saved {
        opening::save(py, &self.0)
    }

    #[getter]
    fn dictionary_id(&self) -> &str {
        &self.0.backend.id
    }

    #[getter]
    fn banned_words(&self) -> &[String] {
        &self.0.settings.rules.banned_words
    }

    /// The `fold` and `keep_letters` that apply to input, which may be the dictionary's own.
    #[getter]
    fn folding(&self) -> (String, &str) {
        let fold = &self.0.settings.reading.fold;
        (fold.rules(), fold.keep_letters())
    }

    fn solve(
        &self,
        begin: &Value<'_>,
        end: &Value<'_>,
        output: &Value<'_>,
        keywords: Keywords<'_>,
    ) -> PyResult<Answer> {
        self.0.solve([begin, end], output, keywords)
    }

    fn solve_many(
        &self,
        pairs: &Value<'_>,
        output: &Value<'_>,
        keywords: Keywords<'_>,
    ) -> PyResult<Table> {
        self.0.solve_many(pairs, output, keywords)
    }

    fn rate_many(&self, pairs: &Value<'_>, keywords: Keywords<'_>) -> PyResult<Table> {
        self.0.rate_many(pairs, keywords)
    }

    fn check<'py>(
        &self,
        words: &Value<'py>,
        keywords: Keywords<'py>,
    ) -> PyResult<Bound<'py, PyDict>> {
        self.0.check(words, keywords)
    }

    fn check_many(&self, attempts: &Value<'_>, keywords: Keywords<'_>) -> PyResult<Table> {
        self.0.check_many(attempts, keywords)
    }

    fn distances(&self, end: &Value<'_>, keywords: Keywords<'_>) -> PyResult<Table> {
        self.0.distances(end, keywords)
    }

    fn look_up(&self, words: &Value<'_>) -> PyResult<Table> {
        self.0.look_up(words)
    }

    fn generate(&self, count: &Value<'_>, keywords: Keywords<'_>) -> PyResult<Table> {
        self.0.generate(count, keywords)
    }

    fn count(&self, keywords: Keywords<'_>) -> PyResult<Table> {
        self.0.count(keywords)
    }

    fn schedule(
        &self,
        start: &Value<'_>,
        days: &Value<'_>,
        keywords: Keywords<'_>,
    ) -> PyResult<Table> {
        self.0.schedule(start, days, keywords)
    }
}
