//! The record of how some rows were made, which Parquet files and Arrow schemas carry.
//!
//! It is made from the engine's options and names them as Python's keywords do. Two calls that mean
//! the same therefore have the same record, whoever makes them and wherever they run. Where words
//! came from and how servers were reached never enter it.

use std::fmt;
use std::ops::RangeInclusive;

use jiff::ToSpan;
use jiff::civil::Date;
use rungs_core::dictionary::{RarityLimit, tidy};
use rungs_core::engine::{Count, Generate, MapDistances, Schedule, puzzles_wanted};
use rungs_core::puzzle::{RANGE_FILTERS, rarity_limits};
use rungs_core::{CheckOptions, Output, PuzzleOptions, RateOptions, Rules, SolveOptions};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::choices::{BALANCES, ENDPOINTS, OUTPUTS, name_in};
use super::handle::Game;

/// A longer list is recorded as a count and a digest, so that a record stays small.
const MOST_LISTED: usize = 100;

/// The release, the dictionary's id, the call, its rules and its options. It displays as JSON.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record(Value);

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Record {
    fn new(call: &str, dictionary_id: Option<&str>, rules: Value, options: Value) -> Self {
        let mut record = json!({
            "release": env!("CARGO_PKG_VERSION"),
            "dictionary_id": dictionary_id,
            "call": call,
        });
        (record["rules"], record["options"]) = (rules, options);
        Self(record)
    }

    fn of(call: &str, game: &Game, rules: &Rules, options: Value) -> Self {
        Self::new(call, Some(game.id()), rules_as_keywords(rules), options)
    }

    /// For a call that only describes dictionaries or words, and so has no rules and no options.
    pub fn plain(call: &str, dictionary_id: Option<&str>) -> Self {
        Self::new(call, dictionary_id, json!({}), json!({}))
    }

    /// An option that does not bear on the output is null.
    pub fn solve(game: &Game, options: &SolveOptions) -> Self {
        let SolveOptions { output, rules, max_ladders, steps, step_cost, common_rarity, .. } =
            options;
        let keywords = json!({
            "output": name_in(&OUTPUTS, *output),
            "max_ladders": output.lists_ladders().then_some(max_ladders),
            "steps": (*output == Output::LaddersInRange).then(|| range(steps)),
            "step_cost": (*output == Output::LeastRarity).then_some(step_cost),
            "common_rarity": (*output == Output::CommonLadders).then(|| common(game, *common_rarity)),
        });
        Self::of("solve", game, rules, keywords)
    }

    /// For ratings.
    pub fn rate(game: &Game, options: &RateOptions) -> Self {
        let keywords = json!({
            "common_rarity": common(game, options.common_rarity),
            "givens": options.givens,
            "clues": options.clues,
        });
        Self::of("rate", game, &options.rules, keywords)
    }

    /// For reviews.
    pub fn check(game: &Game, options: &CheckOptions) -> Self {
        let keywords = json!({
            "forbid_repeats": options.forbid_repeats,
            "common_rarity": common(game, options.common_rarity),
        });
        Self::of("check", game, &options.rules, keywords)
    }

    /// For the words that can reach an end word.
    pub fn distances(game: &Game, MapDistances { end, options }: &MapDistances) -> Self {
        let keywords = json!({ "end": tidy(end), "max_steps": options.max_steps });
        Self::of("distances", game, &options.rules, keywords)
    }

    /// A call for every puzzle has a null `count`.
    pub fn generate(game: &Game, Generate { count, options }: &Generate) -> Self {
        let own = json!({
            "count": puzzles_wanted(*count),
            "skip": options.skip,
            "balance": options.balance.map(|balance| name_in(&BALANCES, balance)),
            "clues": options.clues,
        });
        Self::of("generate", game, &options.rules, with_filters(own, game, options))
    }

    /// For counts of puzzles.
    pub fn count(game: &Game, Count { options }: &Count) -> Self {
        Self::of("count", game, &options.rules, with_filters(json!({}), game, options))
    }

    /// `start` is the date of day 0.
    pub(super) fn schedule(
        game: &Game,
        start: Date,
        Schedule { days, options }: &Schedule,
    ) -> Self {
        let date = |day: i64| start.saturating_add(day.days()).to_string();
        let kept = options.kept_days.iter().map(|(&number, day)| {
            let puzzle = day.puzzle.as_ref().map(|puzzle| {
                json!([puzzle.begin, puzzle.end, puzzle.steps, puzzle.ladder, puzzle.clues])
            });
            json!([date(number), puzzle, day.dictionary_id, day.retired_pairs]).to_string()
        });
        let own = json!({
            "start": date(0),
            "days": days,
            "pattern": Vec::from_iter(options.pattern.iter().map(|level| level.name())),
            "rest": options.rest_days,
            "keep": (!options.kept_days.is_empty()).then(|| digest(kept.map(|line| [line]))),
            "frozen_before": options.frozen_before.map(date),
            "clues": options.puzzles.clues,
        });
        let puzzles = &options.puzzles;
        Self::of("schedule", game, &puzzles.rules, with_filters(own, game, puzzles))
    }
}

/// A record's `rules`: an object with every rule, under its keyword.
pub fn rules_as_keywords(rules: &Rules) -> Value {
    json!({
        "endpoints": name_in(&ENDPOINTS, rules.endpoints),
        "insert_delete": rules.insert_delete,
        "anagram": rules.anagram,
        "max_rarity": rules.max_rarity,
        "banned_words": words(&rules.banned_words),
        "skip_hidden": rules.skip_hidden,
    })
}

/// Adds the options that generating, counting and scheduling share.
fn with_filters(mut keywords: Value, game: &Game, options: &PuzzleOptions) -> Value {
    let [common_rarity, endpoint_rarity] = rarity_limits(options, game.settings()).map(limit);
    // A pair is excluded in both directions.
    let pairs = options.exclude.iter().map(|(begin, end)| {
        let (begin, end) = (tidy(begin), tidy(end));
        if begin <= end { [begin, end] } else { [end, begin] }
    });
    let others = [
        ("common_rarity", common_rarity),
        ("endpoint_rarity", endpoint_rarity),
        ("begin", words(&options.begin_words)),
        ("end", words(&options.end_words)),
        ("exclude", set(pairs, |pair| json!(pair))),
        ("exclude_within", options.exclude_within.into()),
        ("exclude_endpoints", words(&options.exclude_endpoints)),
        ("distinct_endpoints", options.distinct_endpoints.into()),
        ("distinct_runs", options.distinct_runs.into()),
        ("related", options.related.into()),
        ("shard", json!(options.shard)),
        ("positions", range(&options.positions)),
    ];
    keywords["seed"] = options.seed.into();
    let ranges = RANGE_FILTERS.iter().map(|filter| (filter.name, range((filter.get)(options))));
    for (name, value) in ranges.chain(others) {
        keywords[name] = value;
    }
    keywords
}

/// Both ends are included, and an open max is null.
fn range(range: &RangeInclusive<u64>) -> Value {
    json!([range.start(), (*range.end() < u64::MAX).then_some(range.end())])
}

fn limit(highest: Option<u32>) -> Value {
    highest.map_or("any".into(), Value::from)
}

fn common(game: &Game, asked: RarityLimit) -> Value {
    limit(game.settings().common_limit(asked))
}

fn words(words: &[String]) -> Value {
    set(words.iter().map(|word| [tidy(word)]), |[word]| json!(word))
}

/// Words or pairs, whose order and repeats mean nothing to the engine. None at all is null.
fn set<W: AsRef<str> + Ord, const N: usize>(
    items: impl Iterator<Item = [W; N]>,
    show: impl Fn(&[W; N]) -> Value,
) -> Value {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items.dedup();
    match items.len() {
        0 => Value::Null,
        1..=MOST_LISTED => items.iter().map(show).collect(),
        _ => digest(items.into_iter()),
    }
}

/// The count of some lines, and their SHA-256 with a space between a line's words.
fn digest<const N: usize>(lines: impl ExactSizeIterator<Item = [impl AsRef<str>; N]>) -> Value {
    let (count, mut sha256) = (lines.len(), Sha256::new());
    for (at, word) in lines.flat_map(|line| line.into_iter().enumerate()) {
        sha256.update(word.as_ref());
        sha256.update(if at + 1 < N { " " } else { "\n" });
    }
    json!({ "count": count, "sha256": hex::encode(sha256.finalize()) })
}

#[cfg(test)]
mod tests {
    use rungs_core::{Dictionary, DistanceOptions, Engine, ScheduleOptions};

    use super::*;

    fn game() -> Game {
        Game::local(Engine::new(Dictionary::english_games()))
    }

    fn generate(options: PuzzleOptions) -> Record {
        Record::generate(&game(), &Generate { count: 5, options })
    }

    /// The options are closed to patterns in this crate, so `Debug` lists their fields.
    #[test]
    fn every_field_of_the_options_is_recorded() {
        fn check(options: &impl fmt::Debug, keywords: &Value) {
            let fields = format!("{options:#?}");
            let fields =
                fields.lines().filter_map(|line| line.strip_prefix("    ")?.split_once(':'));
            let fields = Vec::from_iter(fields.filter(|(name, _)| !name.starts_with(' ')));
            assert!(fields.len() > 1);
            for (field, _) in fields {
                let keyword = match field {
                    "rules" | "puzzles" => continue,
                    "begin_words" => "begin",
                    "end_words" => "end",
                    "rest_days" => "rest",
                    "kept_days" | "kept_steps" => "keep",
                    same => same,
                };
                assert!(keywords.get(keyword).is_some(), "the record lacks {field}");
            }
        }
        let (game, options) = (&game(), |record: Record| record.0["options"].clone());
        check(&Rules::default(), &rules_as_keywords(&Rules::default()));
        check(&SolveOptions::default(), &options(Record::solve(game, &Default::default())));
        check(&RateOptions::default(), &options(Record::rate(game, &Default::default())));
        check(&CheckOptions::default(), &options(Record::check(game, &Default::default())));
        check(&PuzzleOptions::default(), &options(generate(Default::default())));
        let map = MapDistances { end: "warm".into(), options: DistanceOptions::default() };
        check(&map.options, &options(Record::distances(game, &map)));
        let year = Schedule { days: 365, options: ScheduleOptions::default() };
        check(&year.options, &options(Record::schedule(game, Date::ZERO, &year)));
    }

    #[test]
    fn calls_that_mean_the_same_have_the_same_record() {
        let plain = PuzzleOptions::default().exclude([("cold", "warm"), ("head", "tail")]);
        let spelt_out = PuzzleOptions::default()
            .exclude([("TAIL", "head"), ("warm", "cold"), ("cold", "warm")])
            .common_rarity(35)
            .endpoint_rarity(30)
            .steps(2..);
        assert_eq!(generate(plain.clone()), generate(spelt_out));
        assert_ne!(generate(plain.clone()), generate(plain.seed(1)));
    }

    #[test]
    fn a_long_list_is_a_count_and_the_digest_of_its_sorted_lines() {
        let pairs = Vec::from_iter((1000..9000).map(|n| (format!("a{n}"), format!("b{n}"))));
        let lines = String::from_iter(pairs.iter().map(|(begin, end)| format!("{begin} {end}\n")));
        let record = generate(PuzzleOptions::default().exclude(pairs.into_iter().rev()));
        let wanted = json!({ "count": 8000, "sha256": hex::encode(Sha256::digest(lines)) });
        assert_eq!(record.0["options"]["exclude"], wanted);
        assert!(record.to_string().len() < 1000);
    }
}
