//! Conversions of PuzzleService's messages.

use std::ops::RangeInclusive;

use super::generated as wire;
use super::ladders::{UnknownValue, convert_all, read_outcome, read_rules, write_rules};
use crate::dictionary::{RarityDefaults, RarityLimit};
use crate::engine::{CheckOptions, Error};
use crate::puzzle::{Attempt, Hint, Puzzle, PuzzleOptions, Review, UNBOUNDED, Verdict};

fn read_range(range: Option<wire::Range>) -> RangeInclusive<u64> {
    let wire::Range { min, max } = range.unwrap_or_default();
    min.unwrap_or(*UNBOUNDED.start())..=max.unwrap_or(*UNBOUNDED.end())
}

fn write_range(range: RangeInclusive<u64>) -> Option<wire::Range> {
    (range != UNBOUNDED).then(|| wire::Range { min: Some(*range.start()), max: Some(*range.end()) })
}

impl wire::GenerateRequest {
    /// The contract has no defaults by dictionary, so those are settled here.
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
        } = options;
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
        };
        Ok((dictionary, options, count))
    }
}

impl From<Puzzle> for wire::Puzzle {
    fn from(puzzle: Puzzle) -> Self {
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
        } = puzzle;
        let ladder = Some(wire::Ladder { words: ladder });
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
        }
    }
}

impl From<wire::Puzzle> for Puzzle {
    fn from(puzzle: wire::Puzzle) -> Self {
        let wire::Puzzle {
            index,
            begin,
            end,
            steps,
            ladder_count,
            common_ladder_count,
            ladder,
            rarity,
            detours,
        } = puzzle;
        let wire::Ladder { words: ladder } = ladder.unwrap_or_default();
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
        }
    }
}

impl wire::CheckRequest {
    /// A request with no attempts yet.
    pub(crate) fn new(dictionary: &str, options: CheckOptions) -> Self {
        let CheckOptions { rules, forbid_repeats } = options;
        Self {
            dictionary: dictionary.into(),
            rules: write_rules(rules),
            attempts: Vec::new(),
            forbid_repeats,
        }
    }

    /// The `dictionary` field, and the rest.
    pub(crate) fn read(self) -> Result<(String, CheckOptions, Vec<Attempt>), Error> {
        let Self { dictionary, rules, attempts, forbid_repeats } = self;
        let options = CheckOptions { rules: read_rules(rules)?, forbid_repeats };
        Ok((dictionary, options, convert_all(attempts)))
    }
}

impl From<Attempt> for wire::Attempt {
    fn from(Attempt { begin, end, words }: Attempt) -> Self {
        Self { begin, end, words }
    }
}

impl From<wire::Attempt> for Attempt {
    fn from(wire::Attempt { begin, end, words }: wire::Attempt) -> Self {
        Self { begin, end, words }
    }
}

impl From<Review> for wire::Review {
    fn from(review: Review) -> Self {
        let Review { verdict, fault_index, outcome, par_steps, steps_taken, steps_left, hint } =
            review;
        let verdict = match verdict {
            Verdict::Solved => wire::Verdict::Solved,
            Verdict::Unfinished => wire::Verdict::Unfinished,
            Verdict::Unsolvable => wire::Verdict::Unsolvable,
            Verdict::WrongBegin => wire::Verdict::WrongBegin,
            Verdict::PastEnd => wire::Verdict::PastEnd,
            Verdict::InvalidWord => wire::Verdict::InvalidWord,
            Verdict::UnlistedWord => wire::Verdict::UnlistedWord,
            Verdict::IllegalMove => wire::Verdict::IllegalMove,
            Verdict::RepeatedWord => wire::Verdict::RepeatedWord,
        };
        let (hint, hint_steps) = hint.map(|Hint { word, steps }| (word, steps)).unwrap_or_default();
        Self {
            verdict: verdict.into(),
            fault_index,
            outcome: wire::Outcome::of(outcome).into(),
            par_steps: par_steps.unwrap_or(0),
            steps_taken,
            steps_left,
            hint,
            hint_steps,
        }
    }
}

impl TryFrom<wire::Review> for Review {
    type Error = UnknownValue;

    fn try_from(review: wire::Review) -> Result<Self, UnknownValue> {
        let wire::Review {
            verdict,
            fault_index,
            outcome,
            par_steps,
            steps_taken,
            steps_left,
            hint,
            hint_steps,
        } = review;
        let verdict = match UnknownValue::check("verdict", verdict)? {
            wire::Verdict::Unspecified => {
                return Err(UnknownValue { field: "verdict", value: verdict });
            }
            wire::Verdict::Solved => Verdict::Solved,
            wire::Verdict::Unfinished => Verdict::Unfinished,
            wire::Verdict::Unsolvable => Verdict::Unsolvable,
            wire::Verdict::WrongBegin => Verdict::WrongBegin,
            wire::Verdict::PastEnd => Verdict::PastEnd,
            wire::Verdict::InvalidWord => Verdict::InvalidWord,
            wire::Verdict::UnlistedWord => Verdict::UnlistedWord,
            wire::Verdict::IllegalMove => Verdict::IllegalMove,
            wire::Verdict::RepeatedWord => Verdict::RepeatedWord,
        };
        let outcome = read_outcome(outcome)?;
        let par_steps = outcome.is_ok().then_some(par_steps);
        let hint = (!hint.is_empty()).then_some(Hint { word: hint, steps: hint_steps });
        Ok(Self { verdict, fault_index, outcome, par_steps, steps_taken, steps_left, hint })
    }
}
