//! Keywords as the engine's options. Whatever is not given keeps the engine's default.

use std::ops::Bound::Included;

use pyo3::prelude::*;
use rungs::game::{BALANCES, ENDPOINTS, OUTPUTS, PuzzleSpec};
use rungs::{
    Balance, CheckOptions, DistanceOptions, Level, Output, PuzzleOptions, RateOptions, Rules,
    SolveOptions,
};
use rungs_core::engine::ALL_PUZZLES;
use rungs_core::puzzle::{Bounds, RANGE_FILTERS};

use crate::errors::invalid;
use crate::input::{self, Reading};
use crate::keywords::{
    Keywords, Value, choice, flag, named, number, parsed, range, rarity_limit, text, two,
};

/// What every call of a game starts from.
#[derive(Default)]
pub struct Settings {
    pub reading: Reading,
    pub rules: Rules,
}

impl Settings {
    /// The game's rules, but for any that these keywords replace.
    pub fn rules(&self, keywords: &Keywords<'_>) -> PyResult<Rules> {
        let mut rules = self.rules.clone();
        if keywords.is_empty() {
            return Ok(rules);
        }
        keywords.set(&mut rules.endpoints, "endpoints", |value| choice(&ENDPOINTS, value))?;
        keywords.set(&mut rules.insert_delete, "insert_delete", flag)?;
        keywords.set(&mut rules.anagram, "anagram", flag)?;
        keywords.set(&mut rules.max_rarity, "max_rarity", |value| number(value).map(Some))?;
        keywords.set(&mut rules.skip_hidden, "skip_hidden", flag)?;
        keywords
            .set(&mut rules.banned_words, "banned_words", |value| self.reading.read_words(value))?;
        Ok(rules)
    }

    pub fn solving(&self, output: &Value<'_>, keywords: &Keywords<'_>) -> PyResult<SolveOptions> {
        let mut options =
            SolveOptions::from(named("output", output, |name| choice(&OUTPUTS, name))?);
        options.rules = self.rules(keywords)?;
        keywords.set(&mut options.max_ladders, "max_ladders", number)?;
        if options.output == Output::LaddersInRange {
            let lack = || invalid("output=\"range\" needs steps=, such as (4, 6)");
            options = options.steps(keywords.take("steps", range)?.ok_or_else(lack)?);
        }
        if options.output == Output::LeastRarity {
            keywords.set(&mut options.step_cost, "step_cost", number)?;
        }
        if options.output == Output::CommonLadders {
            keywords.set(&mut options.common_rarity, "common_rarity", rarity_limit)?;
        }
        keywords.refuse("common_rarity", "output=\"common\"")?;
        keywords.refuse("steps", "output=\"range\"")?;
        keywords.refuse("step_cost", "output=\"least-rarity\"")?;
        Ok(options)
    }

    pub fn rating(&self, keywords: &Keywords<'_>) -> PyResult<RateOptions> {
        let mut options = RateOptions::default();
        options.rules = self.rules(keywords)?;
        keywords.set(&mut options.common_rarity, "common_rarity", rarity_limit)?;
        keywords.set(&mut options.givens, "givens", flag)?;
        keywords.set(&mut options.clues, "clues", flag)?;
        Ok(options)
    }

    pub fn checking(&self, keywords: &Keywords<'_>) -> PyResult<CheckOptions> {
        let mut options = CheckOptions::default();
        options.rules = self.rules(keywords)?;
        keywords.set(&mut options.common_rarity, "common_rarity", rarity_limit)?;
        keywords.set(&mut options.forbid_repeats, "forbid_repeats", flag)?;
        Ok(options)
    }

    pub fn mapping(&self, keywords: &Keywords<'_>) -> PyResult<DistanceOptions> {
        let mut options = DistanceOptions::default();
        options.rules = self.rules(keywords)?;
        options.max_steps = keywords.take("max_steps", number)?;
        Ok(options)
    }

    pub fn filters(&self, keywords: &Keywords<'_>) -> PyResult<PuzzleSpec> {
        let (mut options, reading) = (PuzzleOptions::default(), &self.reading);
        options.rules = self.rules(keywords)?;
        keywords.set(&mut options.common_rarity, "common_rarity", rarity_limit)?;
        keywords.set(&mut options.endpoint_rarity, "endpoint_rarity", rarity_limit)?;
        if keywords.take("unique", flag)? == Some(true) {
            keywords.refuse("ladder_count", "unique= to be left out")?;
            options = options.ladder_count(..=1);
        }
        for filter in RANGE_FILTERS {
            let read = if filter.name == "difficulty" { range_or_level } else { range };
            options = keywords.take(filter.name, read)?.into_iter().fold(options, filter.set);
        }
        options =
            keywords.take("positions", range)?.into_iter().fold(options, PuzzleOptions::positions);
        keywords.set(&mut options.seed, "seed", number)?;
        keywords.set(&mut options.shard, "shard", |value| {
            let [index, count] = two("(number, count)", value)?;
            Ok((number(&index)?, number(&count)?))
        })?;
        keywords.set(&mut options.exclude_within, "exclude_within", flag)?;
        keywords.set(&mut options.distinct_endpoints, "distinct_endpoints", flag)?;
        keywords.set(&mut options.distinct_runs, "distinct_runs", flag)?;
        keywords.set(&mut options.related, "related", flag)?;
        let mut spec = PuzzleSpec { options, ..PuzzleSpec::default() };
        keywords.set(&mut spec.begin, "begin", |value| reading.pool(value))?;
        keywords.set(&mut spec.end, "end", |value| reading.pool(value))?;
        keywords.set(&mut spec.exclude, "exclude", |value| reading.pairs(value))?;
        keywords.set(&mut spec.exclude_endpoints, "exclude_endpoints", |value| {
            reading.endpoints(value)
        })?;
        Ok(spec)
    }
}

/// A number of puzzles, or all of them for `"all"` or `None`.
pub fn count(value: &Value<'_>) -> PyResult<u32> {
    match text(value) {
        Ok("all") => Ok(ALL_PUZZLES),
        Ok(_) => Err(invalid("give an int or \"all\"")),
        Err(_) if value.is_none() => Ok(ALL_PUZZLES),
        Err(_) => number(value),
    }
}

pub fn balance(value: &Value<'_>) -> PyResult<Balance> {
    choice(&BALANCES, value)
}

pub fn pattern(value: &Value<'_>) -> PyResult<Vec<Level>> {
    match text(value) {
        Ok(levels) => levels.split(',').map(|level| level.parse().map_err(invalid)).collect(),
        Err(_) => input::collect("a list of levels", value, parsed),
    }
}

fn range_or_level(value: &Value<'_>) -> PyResult<Bounds> {
    if text(value).is_err() {
        return range(value);
    }
    let (min, max) = parsed(value).map(Level::difficulty)?.into_inner();
    Ok((Included(min), Included(max)))
}
