//! What a caller asks of each query.

use std::ops::{RangeBounds, RangeInclusive};

use crate::dictionary::RarityLimit;
use crate::engine::error::Error;
use crate::graph::Rules;
use crate::setters;
use crate::setters::inclusive;
use crate::solver::MOST_RANGE_STEPS;

/// What an [`Answer`](crate::Answer) holds besides its outcome and length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Output {
    /// Nothing more.
    #[default]
    Length,
    /// The number of shortest ladders.
    Count,
    /// The alphabetically first shortest ladder.
    FirstLadder,
    /// The shortest ladder with the fewest hidden words; of several, the one with
    /// the lowest sum of rarities; of several still, the alphabetically first.
    CommonestLadder,
    /// The number of shortest ladders, and the ladders in alphabetical order.
    AllLadders,
    /// The number of shortest ladders, and all of them at once as levels.
    Levels,
    /// The ladders with a number of steps in [`SolveOptions::steps`] that hold no word
    /// twice: shorter first, then alphabetically. There may be none though the query
    /// has a ladder. Far above par this can take exponential time.
    LaddersInRange,
    /// The ladder of least cost, however long, where a move costs
    /// [`SolveOptions::step_cost`] and the rarity of the word that it makes. Of
    /// several, the shortest; of several still, the alphabetically first.
    LeastRarity,
    /// The same, where a move costs the distance between the code points of its two
    /// letters. The rules must allow no other kind of move.
    LeastLetterDistance,
    /// The answers that a game may show: as [`Output::AllLadders`], but the shortest of the ladders
    /// whose inner words are all common. They are above par if each ladder at par needs a rare or a
    /// hidden word, and there may be none.
    CommonLadders,
}

impl Output {
    /// Whether its answers have a `ladder_count`.
    #[inline]
    pub fn counts_ladders(self) -> bool {
        matches!(self, Self::Count | Self::AllLadders | Self::CommonLadders | Self::Levels)
    }

    /// Whether its answers have any number of `ladders`, and so may be `truncated`.
    #[inline]
    pub fn lists_ladders(self) -> bool {
        matches!(self, Self::AllLadders | Self::CommonLadders | Self::LaddersInRange)
    }

    /// Whether its answers have a `cost`.
    #[inline]
    pub fn has_cost(self) -> bool {
        matches!(self, Self::LeastRarity | Self::LeastLetterDistance)
    }

    /// Whether its answers have `ladders` or `levels`.
    #[inline]
    pub fn has_words(self) -> bool {
        !matches!(self, Self::Length | Self::Count)
    }
}

/// How to solve. The default gives lengths under the default rules.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SolveOptions {
    /// What to find.
    pub output: Output,
    /// The game.
    pub rules: Rules,
    /// The most ladders listed for one query: 1,000 by default, and at least 1.
    pub max_ladders: u32,
    /// For [`Output::LaddersInRange`]. It must end at 1 to 64.
    pub steps: RangeInclusive<u64>,
    /// What each move costs with [`Output::LeastRarity`], beside the rarity.
    pub step_cost: u32,
    /// The rarest inner word of [`Output::CommonLadders`]. The default is in the dictionary's settings.
    pub common_rarity: RarityLimit,
}

impl Default for SolveOptions {
    fn default() -> Self {
        Self {
            output: Output::default(),
            rules: Rules::default(),
            max_ladders: 1000,
            steps: 0..=0,
            step_cost: 0,
            common_rarity: RarityLimit::Default,
        }
    }
}

impl From<Output> for SolveOptions {
    fn from(output: Output) -> Self {
        Self { output, ..Self::default() }
    }
}

impl SolveOptions {
    setters! {
        output: Output,
        rules: Rules,
        max_ladders: u32,
        steps: impl RangeBounds<u64> => inclusive,
        step_cost: u32,
        common_rarity: impl Into<RarityLimit> => Into::into,
    }

    /// Fails as a call with these options would, whatever its dictionary.
    pub fn validate(&self) -> Result<(), Error> {
        if self.max_ladders == 0 {
            return Err(Error::invalid("max_ladders", "it must be at least 1"));
        }
        let ((min, max), rules) = (self.steps.clone().into_inner(), &self.rules);
        match self.output {
            Output::LaddersInRange if !(1..=MOST_RANGE_STEPS).contains(&max) => {
                Err(Error::invalid(
                    "max_steps",
                    format_args!("a range of steps must end at 1 to {MOST_RANGE_STEPS}"),
                ))
            }
            Output::LaddersInRange if min > max => {
                Err(Error::invalid("min_steps", format_args!("{min} is above max_steps, {max}")))
            }
            Output::LeastLetterDistance if rules.insert_delete || rules.anagram => {
                let rule = if rules.insert_delete { "insert_delete" } else { "anagram" };
                Err(Error::invalid(
                    "output",
                    format_args!("a move by {rule} has no letter distance"),
                ))
            }
            _ => Ok(()),
        }
    }
}
