//! What a caller asks of its puzzles.

use std::ops::RangeInclusive;

use crate::dictionary::{RarityLimit, tidy};
use crate::graph::Rules;

/// A range that every value is in.
pub const UNBOUNDED: RangeInclusive<u64> = 0..=u64::MAX;

/// Positions that no sequence has.
pub const NO_POSITIONS: RangeInclusive<u64> = u64::MAX..=u64::MAX;

/// The values in both ranges.
pub fn overlap(a: &RangeInclusive<u64>, b: &RangeInclusive<u64>) -> RangeInclusive<u64> {
    *a.start().max(b.start())..=*a.end().min(b.end())
}

/// Chooses a sequence of puzzles, which is the same in every release.
///
/// A puzzle's par is measured over all listed words, so no player can beat it.
/// Its ends, and the inner words of at least one ladder at par, are *common*:
/// listed, not hidden, and no rarer than `endpoint_rarity` and `common_rarity`.
///
/// The default has seed 0, and leaves every range open.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PuzzleOptions {
    /// The game. Its `endpoints` has no effect here.
    pub rules: Rules,
    /// Chooses the order. Two seeds may share pairs.
    pub seed: u64,
    /// Puzzles to pass over first. They are still examined, so this takes time.
    pub skip: u64,
    /// What counts as common. The default is everyday words on a built-in dictionary.
    pub common_rarity: RarityLimit,
    /// Takes its place for the ends. The default is the same limit, and on
    /// `english:games` base forms only.
    pub endpoint_rarity: RarityLimit,
    /// Letters in each end.
    pub word_length: RangeInclusive<u64>,
    /// Par.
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
    /// Where given, begin words come only from these, and may be of any rarity.
    pub begin_words: Vec<String>,
    /// The same for end words.
    pub end_words: Vec<String>,
    /// Pairs to leave out, in either direction.
    pub exclude: Vec<(String, String)>,
    /// Also leaves out a puzzle whose ladder holds both words of an excluded pair,
    /// and so gives that pair's answer away.
    pub exclude_within: bool,
    /// Words that no puzzle may begin or end with.
    pub exclude_endpoints: Vec<String>,
    /// Passes over a puzzle that shares an end with an earlier one. A word that
    /// stands alone in `begin_words` or `end_words` may recur.
    pub distinct_endpoints: bool,
    /// Looks only at these positions of the seeded order, as if there were no others:
    /// indexes, `skip` and `distinct_endpoints` start afresh. This takes no time.
    pub positions: RangeInclusive<u64>,
    /// `(i, n)` narrows `positions` to the `i`th of `n` equal shares, from 0. Shards
    /// share no pair, and joined in order they are the whole sequence.
    pub shard: (u64, u64),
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
            steps: UNBOUNDED,
            ladder_count: UNBOUNDED,
            common_ladder_count: UNBOUNDED,
            detours: UNBOUNDED,
            rarity: UNBOUNDED,
            begin_words: Vec::new(),
            end_words: Vec::new(),
            exclude: Vec::new(),
            exclude_within: false,
            exclude_endpoints: Vec::new(),
            distinct_endpoints: false,
            positions: UNBOUNDED,
            shard: (0, 1),
        }
    }
}

impl PuzzleOptions {
    /// Turns `shard` into the `positions` that it means in an order of this many.
    pub(crate) fn settle_shard(&mut self, position_count: u64) {
        let (number, shards) = std::mem::replace(&mut self.shard, (0, 1));
        let bound = |number: u64| {
            (u128::from(number) * u128::from(position_count) / u128::from(shards)) as u64
        };
        let share = bound(number + 1).checked_sub(1).map(|last| bound(number)..=last);
        let positions = share.map(|share| overlap(&self.positions, &share));
        self.positions =
            positions.filter(|positions| !positions.is_empty()).unwrap_or(NO_POSITIONS);
    }

    /// The only begin word and the only end word asked for, which may recur.
    pub(crate) fn lone_words(&self) -> impl Iterator<Item = String> {
        [&self.begin_words, &self.end_words].into_iter().filter_map(|pool| {
            let mut words = pool.iter().map(|word| tidy(word));
            let first = words.next()?;
            words.all(|word| word == first).then(|| first.into_owned())
        })
    }
}
