//! What a caller asks of its puzzles.

use std::ops::RangeInclusive;

use crate::dictionary::RarityLimit;
use crate::graph::Rules;

/// A range that every value is in.
pub const UNBOUNDED: RangeInclusive<u64> = 0..=u64::MAX;

/// Chooses a sequence of puzzles, which is the same in every release.
///
/// A puzzle's par is measured over all listed words, so no player can beat it.
/// Its ends, and the inner words of at least one ladder at par, are *common*:
/// listed, not hidden, and no rarer than `common_rarity`.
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
    /// The rarity of the rarest word in the solution.
    pub rarity: RangeInclusive<u64>,
    /// Where given, begin words come only from these, and may be of any rarity.
    pub begin_words: Vec<String>,
    /// The same for end words.
    pub end_words: Vec<String>,
    /// Pairs to leave out, in either direction.
    pub exclude: Vec<(String, String)>,
    /// Words that no puzzle may begin or end with.
    pub exclude_endpoints: Vec<String>,
    /// Passes over a puzzle that shares an end with an earlier one. A word that
    /// stands alone in `begin_words` or `end_words` may recur.
    pub distinct_endpoints: bool,
}

impl Default for PuzzleOptions {
    fn default() -> Self {
        Self {
            rules: Rules::default(),
            seed: 0,
            skip: 0,
            common_rarity: RarityLimit::Default,
            word_length: UNBOUNDED,
            steps: UNBOUNDED,
            ladder_count: UNBOUNDED,
            common_ladder_count: UNBOUNDED,
            detours: UNBOUNDED,
            rarity: UNBOUNDED,
            begin_words: Vec::new(),
            end_words: Vec::new(),
            exclude: Vec::new(),
            exclude_endpoints: Vec::new(),
            distinct_endpoints: false,
        }
    }
}
