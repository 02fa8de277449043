//! Conversions of the messages of Generate, CountPuzzles and Rate.

use std::ops::{Bound, RangeInclusive};

use rungs_core::build;
use rungs_core::dictionary::shortened;
use rungs_core::engine::{BalanceGroup, Error, RateOptions};
use rungs_core::puzzle::{
    Attempt, Bounds, Level, Puzzle, PuzzleOptions, Rating, UNBOUNDED, Verdict,
};
use rungs_core::solver::Unsolvable;

use super::generated as wire;
use super::generated::generate_response::RanDry;
use super::ladders::{
    UnknownValue, convert_all, read_limit, read_outcome, read_rules, write_limit, write_rules,
};

fn bounds(range: Option<wire::Range>) -> Bounds {
    let wire::Range { min, max } = range.unwrap_or_default();
    [min, max].map(|bound| bound.map_or(Bound::Unbounded, Bound::Included)).into()
}

impl From<RangeInclusive<u64>> for wire::Range {
    fn from(range: RangeInclusive<u64>) -> Self {
        Self { min: Some(*range.start()), max: Some(*range.end()).filter(|&max| max < u64::MAX) }
    }
}

/// Whether the contract can carry a shard, which it takes only in place of positions.
pub fn shard_fits_request(PuzzleOptions { shard, positions, .. }: &PuzzleOptions) -> bool {
    *shard == (0, 1) || *positions == UNBOUNDED && shard.1 <= u32::MAX.into()
}

/// Converts a `GenerateRequest` each way. The fields that are listed have the same name in the
/// contract and in the options.
macro_rules! sequence_fields {
    (plain: $($plain:ident),+; ranges: $($range:ident),+; limits: $($limit:ident),+;) => {
        impl wire::GenerateRequest {
            /// The shard in `options` must fit a request.
            pub fn new(dictionary: &str, options: PuzzleOptions, count: u32) -> Self {
                debug_assert!(shard_fits_request(&options));
                let (index, shards) = (options.shard.0 as u32, options.shard.1 as u32);
                Self {
                    $($plain: options.$plain,)+
                    $($range: Some(options.$range.into()),)+
                    $($limit: write_limit(options.$limit),)+
                    dictionary: dictionary.into(),
                    count,
                    rules: write_rules(options.rules),
                    exclude: convert_all(options.exclude),
                    balance: options.balance.map_or(wire::Balance::Unspecified, Into::into).into(),
                    positions: (options.positions != UNBOUNDED).then(|| options.positions.into()),
                    shard: (shards != 1).then_some(wire::Shard { index, count: shards }),
                }
            }

            /// The `dictionary` field, the sequence, and the `count`.
            pub fn read(self) -> Result<(String, PuzzleOptions, u32), Error> {
                let Self {
                    $($plain,)+ $($range,)+ $($limit,)+
                    dictionary, count, rules, exclude, balance, positions, shard,
                } = self;
                if shard.is_some() && positions.is_some() {
                    return Err(Error::invalid("shard", "give a shard or positions, not both"));
                }
                let wire::Shard { index, count: shards } =
                    shard.unwrap_or(wire::Shard { index: 0, count: 1 });
                let options = PuzzleOptions::default()
                    $(.$plain($plain))+
                    $(.$range(bounds($range)))+
                    $(.$limit(read_limit($limit)))+
                    .balance(wire::Balance::read("balance", balance)?)
                    .rules(read_rules(rules)?)
                    .exclude(exclude.into_iter().map(<(String, String)>::from))
                    .positions(bounds(positions))
                    .shard((index.into(), shards.into()));
                Ok((dictionary, options, count))
            }
        }
    };
}

sequence_fields! {
    plain: seed, skip, begin_words, end_words, exclude_within, exclude_endpoints, distinct_endpoints,
        distinct_runs, related, clues;
    ranges: word_length, steps, ladder_count, common_ladder_count, detours, difficulty, rarity,
        split;
    limits: common_rarity, endpoint_rarity;
}

pub(super) fn write_level(level: Level) -> i32 {
    wire::PuzzleLevel::from(level).into()
}

pub(super) fn read_level(field: &'static str, value: i32) -> Result<Level, UnknownValue> {
    wire::PuzzleLevel::read(field, value)?.ok_or(UnknownValue { field, value })
}

impl From<BalanceGroup> for RanDry {
    fn from(group: BalanceGroup) -> Self {
        match group {
            BalanceGroup::Steps(steps) => Self::DrySteps(steps),
            BalanceGroup::Level(level) => Self::DryLevel(write_level(level)),
            BalanceGroup::WordLength(letters) => Self::DryWordLength(letters),
            _ => unreachable!("{group:?} is not in the contract"),
        }
    }
}

impl TryFrom<RanDry> for BalanceGroup {
    type Error = UnknownValue;

    fn try_from(group: RanDry) -> Result<Self, UnknownValue> {
        match group {
            RanDry::DrySteps(steps) => Ok(Self::Steps(steps)),
            RanDry::DryLevel(level) => read_level("dry_level", level).map(Self::Level),
            RanDry::DryWordLength(letters) => Ok(Self::WordLength(letters)),
        }
    }
}

impl From<Puzzle> for wire::Puzzle {
    fn from(puzzle: Puzzle) -> Self {
        Self {
            difficulty: puzzle.difficulty(),
            level: if puzzle.steps == 0 && puzzle.ladder.is_empty() {
                0
            } else {
                write_level(puzzle.level())
            },
            index: puzzle.index,
            begin: puzzle.begin,
            end: puzzle.end,
            steps: puzzle.steps,
            ladder_count: puzzle.ladder_count,
            common_ladder_count: puzzle.common_ladder_count,
            ladder: Some(wire::Ladder { words: puzzle.ladder }),
            rarity: puzzle.rarity,
            detours: puzzle.detours,
            position: puzzle.position.unwrap_or(0),
            clues: puzzle.clues,
        }
    }
}

impl wire::Puzzle {
    /// A position of 0 may mean none, so the caller must know whether it has one.
    pub fn read(self, has_position: bool) -> Puzzle {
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
            level: _,
            clues,
        } = self;
        let (wire::Ladder { words: ladder }, position) =
            (ladder.unwrap_or_default(), has_position.then_some(position));
        build!(Puzzle {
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
            clues,
        })
    }
}

impl wire::RateRequest {
    /// A request with no dictionary and no queries yet.
    pub fn new(options: RateOptions) -> Self {
        let RateOptions { rules, common_rarity, givens, clues, .. } = options;
        let (rules, common_rarity) = (write_rules(rules), write_limit(common_rarity));
        let (dictionary, queries, answers) = Default::default();
        Self { dictionary, rules, queries, common_rarity, givens, answers, clues }
    }

    /// The same request for these pairs, whose words are their authors' answers.
    pub fn with_pairs(&self, pairs: &[Attempt]) -> Self {
        let text = |word: &String| shortened(word).into();
        let query = |pair: &Attempt| wire::Query { begin: text(&pair.begin), end: text(&pair.end) };
        let answer = |pair: &Attempt| wire::Ladder { words: pair.words.iter().map(text).collect() };
        let has_answers = pairs.iter().any(|pair| !pair.words.is_empty());
        Self {
            queries: pairs.iter().map(query).collect(),
            answers: pairs.iter().filter(|_| has_answers).map(answer).collect(),
            ..self.clone()
        }
    }

    /// The `dictionary` field, and the rest.
    pub fn read(self) -> Result<(String, RateOptions, Vec<Attempt>), Error> {
        let Self { dictionary, rules, queries, common_rarity, givens, answers, clues } = self;
        let (rules, common_rarity) = (read_rules(rules)?, read_limit(common_rarity));
        let options = build!(RateOptions { rules, common_rarity, givens, clues });
        options.validate()?;
        if !answers.is_empty() && answers.len() != queries.len() {
            let (given, wanted) = (answers.len(), queries.len());
            let cause = format_args!("give none, or one for each query: {wanted}, and not {given}");
            return Err(Error::invalid("answers", cause));
        }
        let answers = answers.into_iter().chain(std::iter::repeat_with(Default::default));
        let pair = |(wire::Query { begin, end }, wire::Ladder { words })| {
            build!(Attempt { begin, end, words })
        };
        Ok((dictionary, options, queries.into_iter().zip(answers).map(pair).collect()))
    }
}

impl wire::Rating {
    /// `has_own_answer` tells whether the pair came with its author's.
    pub fn new(rating: Result<Rating, Unsolvable>, has_own_answer: bool) -> Self {
        let outcome = wire::Outcome::of(rating.as_ref().map_err(|&cause| cause)).into();
        let write_verdict = |verdict: Option<Verdict>| {
            verdict.map_or_else(Default::default, wire::Verdict::from).into()
        };
        let Ok(Rating { puzzle, hidden_words, givens, answer, verdict, clues, .. }) = rating else {
            let verdict = write_verdict(has_own_answer.then_some(Verdict::Unsolvable));
            return Self { outcome, verdict, ..Self::default() };
        };
        Self {
            outcome,
            puzzle: Some(puzzle.into()),
            hidden_words,
            givens: convert_all(givens),
            answer: (!answer.is_empty()).then_some(wire::Ladder { words: answer }),
            verdict: write_verdict(verdict),
            clues,
        }
    }

    pub fn read(self) -> Result<Result<Rating, Unsolvable>, UnknownValue> {
        let Self { outcome, puzzle, hidden_words, givens, answer, verdict, clues } = self;
        let givens = convert_all(givens);
        let puzzle = puzzle.unwrap_or_default().read(false);
        let (answer, verdict) =
            (answer.unwrap_or_default().words, wire::Verdict::read("verdict", verdict)?);
        let rating = build!(Rating { puzzle, hidden_words, givens, answer, verdict, clues });
        Ok(read_outcome(outcome)?.map(|()| rating))
    }
}
