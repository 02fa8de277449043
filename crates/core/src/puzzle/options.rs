//! What a caller asks of its puzzles.

use std::ops::{Bound, Range, RangeBounds, RangeInclusive};

use crate::dictionary::{DictionarySettings, RarityLimit};
use crate::graph::Rules;
use crate::setters;
use crate::setters::{inclusive, strings};

/// A range that every value is in.
pub const UNBOUNDED: RangeInclusive<u64> = 0..=u64::MAX;

/// Positions that no sequence has.
pub const NO_POSITIONS: RangeInclusive<u64> = u64::MAX..=u64::MAX;

/// A puzzle of one step leaves nothing to find, so it is made only if asked for.
const USUAL_FEWEST_STEPS: u64 = 2;

/// The values in both ranges.
pub fn overlap(a: &RangeInclusive<u64>, b: &RangeInclusive<u64>) -> RangeInclusive<u64> {
    *a.start().max(b.start())..=*a.end().min(b.end())
}

/// What a balanced set has equally many of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Balance {
    /// Each value of `steps`, which must have at most 64.
    Steps,
    /// Each level that `difficulty` allows.
    Level,
    /// Each value of `word_length`, which must have a min and a max.
    WordLength,
}

/// Chooses a sequence of puzzles, which is the same in every release.
///
/// A puzzle's par is measured over all listed words, so no ladder through them is shorter.
/// Its ends, and the inner words of at least one ladder at par, are *common*:
/// listed, not hidden, and no rarer than `endpoint_rarity` and `common_rarity`.
///
/// The default has seed 0 and at least two steps, and leaves every other range open.
///
/// ```
/// let options = rungs_core::PuzzleOptions::default().seed(7).word_length(4..=5).steps(..=6);
/// assert_eq!(options.steps, 2..=6);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PuzzleOptions {
    /// The game. Its `endpoints` has no effect here.
    pub rules: Rules,
    /// Chooses the order. Two seeds may share pairs.
    pub seed: u64,
    /// Puzzles to pass over first. They are still examined, so this takes time.
    pub skip: u64,
    /// What counts as common. The default is in the dictionary's settings.
    pub common_rarity: RarityLimit,
    /// Takes its place for the ends. The default is the dictionary's, or the common rarity
    /// if that is lower. With `related`, it is the common rarity.
    pub endpoint_rarity: RarityLimit,
    /// Letters in each end.
    pub word_length: RangeInclusive<u64>,
    /// Par. Where its setter is given no min, that is 2, or the max if that is lower.
    pub steps: RangeInclusive<u64>,
    /// Ladders at par. `1..=1` asks for a unique solution.
    pub ladder_count: RangeInclusive<u64>,
    /// Ladders at par whose inner words are all common.
    pub common_ladder_count: RangeInclusive<u64>,
    /// Steps beyond what the ends alone suggest.
    pub detours: RangeInclusive<u64>,
    /// Steps plus detours. [`Level::difficulty`](crate::Level::difficulty) gives named ranges.
    pub difficulty: RangeInclusive<u64>,
    /// The rarity of the rarest word in the solution.
    pub rarity: RangeInclusive<u64>,
    /// Every pair has a *split number* from 0 to 99, which comes from its two words alone, in either
    /// order. Ranges that do not overlap share no pair, whatever the seeds, the other filters and
    /// the dictionaries, so `..10` and `10..` keep a test set apart from a training set.
    pub split: RangeInclusive<u64>,
    /// Where given, begin words come only from these, and may be of any rarity.
    pub begin_words: Vec<String>,
    /// The same for end words.
    pub end_words: Vec<String>,
    /// Pairs to leave out, in either direction.
    pub exclude: Vec<(String, String)>,
    /// Also leaves out a puzzle whose ladder holds both words of an excluded pair, and so gives
    /// that pair's answer away. The puzzle's other ladders at par are not looked at.
    pub exclude_within: bool,
    /// Words that no puzzle may begin or end with.
    pub exclude_endpoints: Vec<String>,
    /// Passes over a puzzle that shares an end with an earlier one. A word may recur if it is
    /// the only one of `begin_words`, or of `end_words`, that is listed and not hidden.
    pub distinct_endpoints: bool,
    /// Passes over a puzzle whose ladder shares three words in a row, in either direction, with
    /// that of an earlier one. It is applied with `distinct_endpoints`.
    pub distinct_runs: bool,
    /// Looks only at the dictionary's related pairs, each in its own direction.
    pub related: bool,
    /// Looks only at these positions of the seeded order, as if there were no others:
    /// indexes, `skip` and `distinct_endpoints` start afresh. This takes no time.
    pub positions: RangeInclusive<u64>,
    /// `(i, n)` narrows `positions` to the `i`th of `n` equal shares, from 0, to share out work.
    /// Joined in order, shards are the whole sequence. Under other filters they hold other pairs, so
    /// keep sets apart with `split`.
    pub shard: (u64, u64),
    /// Takes a puzzle from each group in turn, and ends where one runs dry. `skip`, indexes
    /// and `distinct_endpoints` apply to the set as a whole.
    pub balance: Option<Balance>,
    /// Asks for [`Puzzle::clues`](crate::Puzzle::clues).
    pub clues: bool,
}

impl Default for PuzzleOptions {
    fn default() -> Self {
        Self {
            rules: Rules::default(),
            seed: 0,
            skip: 0,
            common_rarity: RarityLimit::Default,
            endpoint_rarity: RarityLimit::Default,
            difficulty: UNBOUNDED,
            word_length: UNBOUNDED,
            steps: steps_within(..),
            ladder_count: UNBOUNDED,
            common_ladder_count: UNBOUNDED,
            detours: UNBOUNDED,
            rarity: UNBOUNDED,
            split: UNBOUNDED,
            begin_words: Vec::new(),
            end_words: Vec::new(),
            exclude: Vec::new(),
            exclude_within: false,
            exclude_endpoints: Vec::new(),
            distinct_endpoints: false,
            distinct_runs: false,
            related: false,
            positions: UNBOUNDED,
            shard: (0, 1),
            balance: None,
            clues: false,
        }
    }
}

fn steps_within(range: impl RangeBounds<u64>) -> RangeInclusive<u64> {
    let has_min = range.start_bound() != Bound::Unbounded;
    let (min, max) = inclusive(range).into_inner();
    (if has_min { min } else { USUAL_FEWEST_STEPS.min(max) })..=max
}

fn pairs(
    pairs: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
) -> Vec<(String, String)> {
    pairs.into_iter().map(|(begin, end)| (begin.into(), end.into())).collect()
}

/// A range as a caller gave it, with either end open.
pub type Bounds = (Bound<u64>, Bound<u64>);

/// A filter that keeps the puzzles whose figure is in a range. The command's flags, Python's
/// keywords and the checks of a request are all made from [`RANGE_FILTERS`].
pub struct RangeFilter {
    /// Its field, here and in the contract.
    pub name: &'static str,
    /// What a sentence calls the figure.
    pub noun: &'static str,
    /// A line for `--help`.
    pub help: &'static str,
    /// Its range in some options.
    pub get: fn(&PuzzleOptions) -> &RangeInclusive<u64>,
    /// Its setter.
    pub set: fn(PuzzleOptions, Bounds) -> PuzzleOptions,
}

macro_rules! range_filters {
    ($($name:ident, $noun:literal, $help:literal;)*) => {
        &[$(RangeFilter {
            name: stringify!($name),
            noun: $noun,
            help: $help,
            get: |options| &options.$name,
            set: |options, bounds| options.$name(bounds),
        }),*]
    };
}

/// Every filter on a puzzle's figures.
pub const RANGE_FILTERS: &[RangeFilter] = range_filters! {
    word_length, "word length", "Letters in each end";
    steps, "par", "Par: the fewest moves that solve the puzzle [default: 2..]";
    ladder_count, "count of ladders", "Ladders at par";
    common_ladder_count, "count of common ladders", "Ladders at par that keep to common words";
    detours, "count of detours", "Steps beyond what the two ends suggest";
    difficulty, "difficulty", "Steps plus detours, or a level: easy, medium, hard or expert";
    rarity, "rarity", "The rarity of the rarest word in the solution";
    split, "split number", "A number from 0 to 99 that comes from the two ends alone. Sets made with 0..9 and 10..99 never share a pair";
};

impl PuzzleOptions {
    setters! {
        rules: Rules,
        seed: u64,
        skip: u64,
        common_rarity: impl Into<RarityLimit> => Into::into,
        endpoint_rarity: impl Into<RarityLimit> => Into::into,
        word_length: impl RangeBounds<u64> => inclusive,
        steps: impl RangeBounds<u64> => steps_within,
        ladder_count: impl RangeBounds<u64> => inclusive,
        common_ladder_count: impl RangeBounds<u64> => inclusive,
        detours: impl RangeBounds<u64> => inclusive,
        difficulty: impl RangeBounds<u64> => inclusive,
        rarity: impl RangeBounds<u64> => inclusive,
        split: impl RangeBounds<u64> => inclusive,
        begin_words: impl IntoIterator<Item: Into<String>> => strings,
        end_words: impl IntoIterator<Item: Into<String>> => strings,
        exclude: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)> => pairs,
        exclude_within: bool,
        exclude_endpoints: impl IntoIterator<Item: Into<String>> => strings,
        distinct_endpoints: bool,
        distinct_runs: bool,
        related: bool,
        positions: impl RangeBounds<u64> => inclusive,
        shard: (u64, u64),
        balance: impl Into<Option<Balance>> => Into::into,
        clues: bool,
    }

    /// Whether a puzzle depends on the puzzles before it. Such a sequence cannot be shared out by
    /// positions, nor resumed from one.
    pub fn depends_on_earlier(&self) -> bool {
        self.distinct_endpoints || self.distinct_runs || self.balance.is_some()
    }

    /// The positions that `positions` and `shard` leave, in an order of this many.
    pub fn positions_among(&self, position_count: u64) -> RangeInclusive<u64> {
        let positions = overlap(&self.positions, &equal_part(0..position_count, self.shard));
        if positions.is_empty() { NO_POSITIONS } else { positions }
    }

    /// Whether a pair's two ends and its par say if it is a puzzle, given that some ladder at par is
    /// common. With no `..`, so that a new option must be thought of here.
    pub(crate) fn needs_no_ladder(&self) -> bool {
        let Self {
            rules: _,
            seed: _,
            skip: _,
            common_rarity: _,
            endpoint_rarity: _,
            word_length: _,
            steps: _,
            detours: _,
            difficulty: _,
            split: _,
            begin_words: _,
            end_words: _,
            exclude_endpoints: _,
            clues: _,
            exclude_within: _,
            ladder_count,
            common_ladder_count,
            rarity,
            exclude,
            distinct_endpoints,
            distinct_runs,
            related,
            positions,
            shard,
            balance,
        } = self;
        let allows_any_count =
            |range: &RangeInclusive<u64>| *range.start() <= 1 && *range.end() == u64::MAX;
        allows_any_count(ladder_count)
            && allows_any_count(common_ladder_count)
            && [rarity, positions] == [&UNBOUNDED; 2]
            && *shard == (0, 1)
            && exclude.is_empty()
            && !(*distinct_endpoints || *distinct_runs || *related || balance.is_some())
    }
}

/// The rarest inner word and the rarest end that some options allow, on a dictionary with these
/// settings.
pub fn rarity_limits(options: &PuzzleOptions, settings: &DictionarySettings) -> [Option<u32>; 2] {
    let common = settings.common_limit(options.common_rarity);
    // Someone chose each related pair, so it may have words that make poor ends of a random pair.
    let ends = if options.related {
        options.endpoint_rarity.or(common)
    } else {
        settings.endpoint_limit(options.common_rarity, options.endpoint_rarity)
    };
    [common, ends]
}

/// Cuts some positions into equal parts, and gives the one with this number.
pub fn equal_part(
    Range { start, end }: Range<u64>,
    (number, parts): (u64, u64),
) -> RangeInclusive<u64> {
    let count = u128::from(end.saturating_sub(start));
    let bound = |number: u64| start + (count * u128::from(number) / u128::from(parts)) as u64;
    let (start, end) = (bound(number), bound(number + 1));
    if start < end { start..=end - 1 } else { NO_POSITIONS }
}
