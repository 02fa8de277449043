//! The class that `rungs.Game` wraps. Each method uses up the dicts of keywords that it is given.

use jiff::civil::Date;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use rungs::game::{ParWatch, PuzzleSpec, Record, ScheduleSpec, Unclued, Warning, unsound_answers};
use rungs::{PuzzleOptions, ScheduleOptions};
use rungs_core::dictionary::{RarityLimit, tidy};
use rungs_core::engine::{Count, Generate, MapDistances};
use rungs_files::RowOptions;
use rungs_files::output::columns;

use super::answer::Answer;
use super::batches::{Answers, Batches, Pending, Puzzles};
use super::opening::{self, Origin, Saved};
use crate::backend::Backend;
use crate::errors::{RungsWarning, ShortfallWarning, of_game, pass_on, warn_of_rows};
use crate::input::{Extra, RowReader, RowSource, Rows};
use crate::keywords::{Keywords, Value, date, first_open_date, flag, named, number, text};
use crate::options::{self, Settings};
use crate::table::Table;

#[pyclass(module = "rungs._native", frozen)]
pub struct NativeGame {
    pub backend: Backend,
    pub settings: Settings,
    pub origin: Origin,
}

#[pymethods]
impl NativeGame {
    #[staticmethod]
    fn open(
        name: Option<&Value<'_>>,
        listing: Keywords<'_>,
        keywords: Keywords<'_>,
    ) -> PyResult<Self> {
        let name = name.map(|name| named("dictionary", name, text)).transpose()?;
        opening::open(name, listing, keywords)
    }

    #[staticmethod]
    fn restore(saved: Saved, keywords: Keywords<'_>) -> PyResult<Self> {
        opening::restore(saved, keywords)
    }

    fn save(&self, py: Python<'_>) -> Saved {
        opening::save(py, self)
    }

    #[getter]
    fn dictionary_id(&self) -> &str {
        &self.backend.id
    }

    #[getter]
    fn banned_words(&self) -> &[String] {
        &self.settings.rules.banned_words
    }

    /// The `fold` and `keep_letters` that apply to input, which may be the dictionary's own.
    #[getter]
    fn folding(&self) -> (String, &str) {
        let fold = &self.settings.reading.fold;
        (fold.rules(), fold.keep_letters())
    }

    fn solve(
        &self,
        begin: &Value<'_>,
        end: &Value<'_>,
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

    fn solve_many(
        &self,
        pairs: &Value<'_>,
        output: &Value<'_>,
        keywords: Keywords<'_>,
    ) -> PyResult<Table> {
        self.answers(pairs, output, keywords)?.next(pairs.py(), &self.backend, usize::MAX)
    }

    fn solve_batches(
        &self,
        pairs: &Value<'_>,
        output: &Value<'_>,
        batch_size: &Value<'_>,
        keywords: Keywords<'_>,
    ) -> PyResult<Batches> {
        Batches::new(&self.backend, batch_size, || self.answers(pairs, output, keywords))
    }

    fn rate_many(&self, pairs: &Value<'_>, keywords: Keywords<'_>) -> PyResult<Table> {
        let options = self.settings.rating(&keywords)?;
        let py = pairs.py();
        self.warn_of_rarity(py, options.common_rarity)?;
        let reader = self.reader(Extra::OwnLadder, &keywords)?;
        // A wrong keyword is refused before an iterator of rows is used up.
        keywords.finish()?;
        let pairs = named("pairs", pairs, |pairs| reader.read(pairs))?.into_attempts();
        let ratings = self
            .backend
            .call(py, |game| game.rate_with_answers(pairs.iter().cloned(), &options))?;
        pass_on(py, ParWatch::default().see(&pairs, &ratings))?;
        warn_of_rows::<RungsWarning>(py, &unsound_answers(&pairs, &ratings))?;
        let mut unclued = Unclued::default();
        ratings.iter().flatten().for_each(|rating| unclued.add(&rating.answer, &rating.clues));
        pass_on(py, self.backend.game(py)?.clue_warning(unclued))?;
        let record = Record::rate(&*self.backend.game(py)?, &options);
        Ok(Table::of(
            &columns::rating_columns(&options),
            Some(record),
            pairs.len(),
            move |row, show| {
                let ends = [&pairs[row].begin[..], &pairs[row].end];
                columns::rating(row as u64, ends, &ratings[row], &options, show);
            },
        ))
    }

    fn check<'py>(
        &self,
        words: &Value<'py>,
        keywords: Keywords<'py>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let reader = RowReader::new(Extra::Ladder, &self.settings.reading).with_ends(&keywords)?;
        self.review(keywords, false, || named("words", words, |words| reader.read_attempt(words)))?
            .row(words.py(), 0)
    }

    fn check_many(&self, attempts: &Value<'_>, keywords: Keywords<'_>) -> PyResult<Table> {
        let reader = self.reader(Extra::Ladder, &keywords)?;
        self.review(keywords, true, || named("attempts", attempts, |rows| reader.read(rows)))
    }

    fn distances(&self, end: &Value<'_>, keywords: Keywords<'_>) -> PyResult<Table> {
        let (py, options) = (keywords.py(), self.settings.mapping(&keywords)?);
        keywords.finish()?;
        let end = self.settings.reading.fold.apply(named("end", end, text)?);
        let request = MapDistances { end: end.into(), options };
        let (record, words) = self
            .backend
            .call(py, |game| Ok((Record::distances(game, &request), game.all(request)?)))?;
        Ok(Table::of(&columns::DISTANCE, Some(record), words.len(), move |row, show| {
            show(&columns::distance(&words[row]));
        }))
    }

    fn look_up(&self, words: &Value<'_>) -> PyResult<Table> {
        let asked = named("words", words, |words| self.settings.reading.read_words(words))?;
        let found = self.backend.call(words.py(), |game| game.look_up(&asked))?;
        let record = Record::plain("look_up", Some(&self.backend.id));
        Ok(Table::of(&columns::WORD_INFO, Some(record), found.len(), move |row, show| {
            show(&columns::word_info(&found[row]));
        }))
    }

    fn generate(&self, count: &Value<'_>, keywords: Keywords<'_>) -> PyResult<Table> {
        self.puzzles(count, keywords)?.next(count.py(), &self.backend, usize::MAX)
    }

    fn generate_batches(
        &self,
        count: &Value<'_>,
        batch_size: &Value<'_>,
        keywords: Keywords<'_>,
    ) -> PyResult<Batches> {
        Batches::new(&self.backend, batch_size, || self.puzzles(count, keywords))
    }

    fn count(&self, keywords: Keywords<'_>) -> PyResult<Table> {
        let (py, spec) = (keywords.py(), self.settings.filters(&keywords)?);
        keywords.finish()?;
        let request = Count { options: self.read_filters(py, spec)? };
        let (record, counts) = self
            .backend
            .call(py, |game| Ok((Record::count(game, &request), game.all(request)?)))?;
        Ok(Table::of(&columns::COUNT, Some(record), counts.len(), move |row, show| {
            show(&columns::count(&counts[row]))
        }))
    }

    fn schedule(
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
        let scheduled = self.backend.prepare(py, |game, warn| spec.run(game, warn))?;

        warn_of_rows::<RungsWarning>(py, &scheduled.changes())?;
        pass_on(py, scheduled.remarks.iter().map(|remark| Warning::Note(remark.into())))?;
        warn_of_rows::<ShortfallWarning>(py, &scheduled.unfilled())?;
        let days = Vec::from_iter(scheduled.rows().map(|(date, day, _)| (date, day.clone())));
        let has_clues = scheduled.has_clues;
        Ok(Table::of(
            &columns::day_columns(has_clues),
            Some(scheduled.record),
            days.len(),
            move |row, show| {
                let (date, day) = (days[row].0.to_string(), &days[row].1);
                show(&columns::day(&date, day, has_clues));
            },
        ))
    }
}

impl NativeGame {
    fn answers(
        &self,
        pairs: &Value<'_>,
        output: &Value<'_>,
        keywords: Keywords<'_>,
    ) -> PyResult<Answers> {
        let options = self.settings.solving(output, &keywords)?;
        self.warn_of_rarity(pairs.py(), options.common_rarity)?;
        // As with the command, a file's lists give way to a dictionary that the user has named.
        let ignores_lists = self.origin != Origin::Default
            && named("pairs", pairs, |pairs| self.settings.reading.files(pairs))?.is_some();
        let extra = if ignores_lists { Extra::Nothing } else { Extra::WordList };
        let reader = self.reader(extra, &keywords)?;
        keywords.finish()?;
        options.validate().map_err(of_game)?;
        let game = self.backend.game(pairs.py())?;
        let pairs = named("pairs", pairs, |pairs| RowSource::open(reader, pairs))?;
        Ok(Answers::new(&game, pairs, options))
    }

    fn puzzles(&self, count: &Value<'_>, keywords: Keywords<'_>) -> PyResult<Puzzles> {
        let py = keywords.py();
        let count = named("count", count, options::count)?;
        let mut spec = self.settings.filters(&keywords)?;
        keywords.set(&mut spec.options.skip, "skip", number)?;
        keywords.set(&mut spec.options.clues, "clues", flag)?;
        spec.options.balance = keywords.take("balance", options::balance)?;
        keywords.finish()?;
        pass_on(py, self.backend.game(py)?.publishing_warning())?;
        let options = self.read_filters(py, spec)?;
        self.backend.call(py, |game| Puzzles::new(game, Generate { count, options }))
    }

    /// A word folded and in normal form, which is most often the caller's own string.
    fn end(&self, name: &str, word: &Value<'_>) -> PyResult<Py<PyString>> {
        let given = named(name, word, text)?;
        Ok(match &*tidy(&self.settings.reading.fold.apply(given)) {
            normal if normal == given => word.cast::<PyString>()?.clone().unbind(),
            normal => PyString::new(word.py(), normal).unbind(),
        })
    }

    fn review(
        &self,
        keywords: Keywords<'_>,
        has_record: bool,
        read: impl FnOnce() -> PyResult<Rows>,
    ) -> PyResult<Table> {
        let (py, options) = (keywords.py(), self.settings.checking(&keywords)?);
        keywords.finish()?;
        self.warn_of_rarity(py, options.common_rarity)?;
        let attempts = read()?.into_attempts();
        let reviews =
            self.backend.call(py, |game| game.check_many(attempts.iter().cloned(), &options))?;
        pass_on(py, ParWatch::default().see(&attempts, &reviews))?;
        let record =
            if has_record { Some(Record::check(&*self.backend.game(py)?, &options)) } else { None };
        Ok(Table::of(&columns::REVIEW, record, attempts.len(), move |row, show| {
            show(&columns::review(row as u64, &attempts[row], &reviews[row]));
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

    fn read_filters(&self, py: Python<'_>, spec: PuzzleSpec) -> PyResult<PuzzleOptions> {
        let fold = self.settings.reading.fold.clone();
        self.backend.prepare(py, move |game, warn| spec.read(game, &fold, warn))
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
            (keep.unwrap_or_default(), keywords.take("frozen_before", first_open_date)?);
        Ok(ScheduleSpec {
            start,
            days,
            options,
            puzzles,
            keep,
            rows: RowOptions { fold: self.settings.reading.fold.clone(), ..reader.options },
            frozen_before,
        })
    }
}
