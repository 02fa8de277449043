//! Conversions of the messages of Generate, CountPuzzles and Rate.

use std::ops::RangeInclusive;

use super::generated as wire;
use super::ladders::{UnknownValue, convert_all, read_outcome, read_rules, write_rules};
use crate::dictionary::{RarityDefaults, RarityLimit};
use crate::engine::{Error, PuzzleCount, RateOptions};
use crate::puzzle::{Given, Puzzle, PuzzleOptions, Rating, UNBOUNDED};
use crate::solver::Unsolvable;

fn read_range(range: Option<wire::Range>) -> RangeInclusive<u64> {
    let wire::Range { min, max } = range.unwrap_or_default();
    min.unwrap_or(*UNBOUNDED.start())..=max.unwrap_or(*UNBOUNDED.end())
}

fn write_range(range: RangeInclusive<u64>) -> Option<wire::Range> {
    (range != UNBOUNDED).then(|| wire::Range { min: Some(*range.start()), max: Some(*range.end()) })
}

impl wire::GenerateRequest {
    /// The contract has no defaults by dictionary, so those are settled here.
    /// It has no shards either, which must be positions already.
    pub(crate) fn new(dictionary: &str, mut options: PuzzleOptions, count: u32) -> Self {
        options.settle(RarityDefaults::of(dictionary));
        let PuzzleOptions {
            rules,
            seed,
            skip,
            common_rarity,
            word_length,
            steps,
            ladder_count,
            common_ladder_count,
            detours,
            rarity,
            begin_words,
            end_words,
            exclude,
            exclude_endpoints,
            distinct_endpoints,
            endpoint_rarity,
            difficulty,
            exclude_within,
            positions,
            shard,
        } = options;
        debug_assert_eq!(shard, (0, 1));
        Self {
            dictionary: dictionary.into(),
            rules: write_rules(rules),
            count,
            seed,
            skip,
            common_rarity: common_rarity.or(None),
            word_length: write_range(word_length),
            steps: write_range(steps),
            ladder_count: write_range(ladder_count),
            detours: write_range(detours),
            common_ladder_count: write_range(common_ladder_count),
            rarity: write_range(rarity),
            begin_words,
            end_words,
            exclude: convert_all(exclude),
            exclude_endpoints,
            distinct_endpoints,
            endpoint_rarity: (endpoint_rarity != common_rarity)
                .then(|| endpoint_rarity.or(None).unwrap_or(u32::MAX)),
            difficulty: write_range(difficulty),
            positions: write_range(positions),
            exclude_within,
        }
    }

    /// The `dictionary` field, the sequence, and the `count`.
    pub(crate) fn read(self) -> Result<(String, PuzzleOptions, u32), Error> {
        let Self {
            dictionary,
            rules,
            count,
            seed,
            skip,
            common_rarity,
            word_length,
            steps,
            ladder_count,
            detours,
            common_ladder_count,
            rarity,
            begin_words,
            end_words,
            exclude,
            exclude_endpoints,
            distinct_endpoints,
            endpoint_rarity,
            difficulty,
            positions,
            exclude_within,
        } = self;
        let options = PuzzleOptions {
            rules: read_rules(rules)?,
            seed,
            skip,
            common_rarity: RarityLimit::exactly(common_rarity),
            word_length: read_range(word_length),
            steps: read_range(steps),
            ladder_count: read_range(ladder_count),
            common_ladder_count: read_range(common_ladder_count),
            detours: read_range(detours),
            rarity: read_range(rarity),
            begin_words,
            end_words,
            exclude: convert_all(exclude),
            exclude_endpoints,
            distinct_endpoints,
            endpoint_rarity: RarityLimit::exactly(endpoint_rarity.or(common_rarity)),
            difficulty: read_range(difficulty),
            positions: read_range(positions),
            shard: (0, 1),
            exclude_within,
        };
        Ok((dictionary, options, count))
    }
}

impl From<Puzzle> for wire::Puzzle {
    fn from(puzzle: Puzzle) -> Self {
        let difficulty = puzzle.difficulty();
        let Puzzle {
            index,
            begin,
            end,
            steps,
            ladder_count,
            common_ladder_count,
            ladder,
            rarity,
            detours,
            position,
        } = puzzle;
        let (ladder, position) = (Some(wire::Ladder { words: ladder }), position.unwrap_or(0));
        Self {
            index,
            begin,
            end,
            steps,
            ladder_count,
            common_ladder_count,
            ladder,
            rarity,
            detours,
            difficulty,
            position,
        }
    }
}

impl wire::Puzzle {
    /// A position of 0 may mean none, so the caller must know whether it has one.
    pub(crate) fn read(self, has_position: bool) -> Puzzle {
        let Self {
            index,
            begin,
            end,
            steps,
            ladder_count,
            common_ladder_count,
            ladder,
            rarity,
            detours,
            difficulty: _,
            position,
        } = self;
        let (wire::Ladder { words: ladder }, position) =
            (ladder.unwrap_or_default(), has_position.then_some(position));
        Puzzle {
            index,
            begin,
            end,
            steps,
            ladder_count,
            common_ladder_count,
            ladder,
            rarity,
            detours,
            position,
        }
    }
}

impl From<PuzzleCount> for wire::PuzzleCount {
    fn from(PuzzleCount { steps, detours, puzzles }: PuzzleCount) -> Self {
        Self { steps, detours, puzzles }
    }
}

impl From<wire::PuzzleCount> for PuzzleCount {
    fn from(wire::PuzzleCount { steps, detours, puzzles }: wire::PuzzleCount) -> Self {
        Self { steps, detours, puzzles }
    }
}

type Pairs = Vec<(String, String)>;

impl wire::RateRequest {
    /// A request with no queries yet.
    pub(crate) fn new(dictionary: &str, mut options: RateOptions) -> Self {
        options.settle(RarityDefaults::of(dictionary));
        let RateOptions { rules, common_rarity, givens } = options;
        let (rules, common_rarity) = (write_rules(rules), common_rarity.or(None));
        Self { dictionary: dictionary.into(), rules, queries: Vec::new(), common_rarity, givens }
    }

    /// The `dictionary` field, and the rest.
    pub(crate) fn read(self) -> Result<(String, RateOptions, Pairs), Error> {
        let Self { dictionary, rules, queries, common_rarity, givens } = self;
        let options = RateOptions {
            rules: read_rules(rules)?,
            common_rarity: RarityLimit::exactly(common_rarity),
            givens,
        };
        options.validate()?;
        Ok((dictionary, options, convert_all(queries)))
    }
}

impl From<Result<Rating, Unsolvable>> for wire::Rating {
    fn from(rating: Result<Rating, Unsolvable>) -> Self {
        let outcome = wire::Outcome::of(rating.as_ref().map_err(|&cause| cause)).into();
        let (puzzle, hidden_words, givens) = match rating {
            Ok(Rating { puzzle, hidden_words, givens }) => {
                (Some(puzzle.into()), hidden_words, givens)
            }
            Err(_) => (None, Vec::new(), Vec::new()),
        };
        let givens = givens.into_iter().map(|Given { word, letter }| wire::Given { word, letter });
        Self { outcome, puzzle, hidden_words, givens: givens.collect() }
    }
}

impl wire::Rating {
    pub(crate) fn read(self) -> Result<Result<Rating, Unsolvable>, UnknownValue> {
        let Self { outcome, puzzle, hidden_words, givens } = self;
        let givens =
            givens.into_iter().map(|wire::Given { word, letter }| Given { word, letter }).collect();
        let puzzle = puzzle.unwrap_or_default().read(false);
        Ok(read_outcome(outcome)?.map(|()| Rating { puzzle, hidden_words, givens }))
    }
}
