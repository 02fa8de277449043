//! What makes a pair a puzzle of a plan. Generating applies these tests as each figure becomes
//! known, and a schedule applies them to a pair that it is asked to keep.

use std::ops::RangeInclusive;

use super::figures::{FoundPuzzle, difficulty};
use super::plan::Plan;
use super::related::relates;
use crate::dictionary::WordNumber;
use crate::graph::View;

/// The test that a pair fails. It owns no text, since most candidates fail one.
#[derive(Clone, Copy)]
pub enum Flaw {
    UnfitEnd(WordNumber),
    NoCommonLadder,
    /// The name of a range filter, and the pair's figure.
    OutOfRange(&'static str, u64),
    Excluded,
    Unrelated,
}

#[inline]
fn require(holds: bool, flaw: Flaw) -> Result<(), Flaw> {
    if holds { Ok(()) } else { Err(flaw) }
}

#[inline]
fn within(name: &'static str, range: &RangeInclusive<u64>, figure: u64) -> Result<(), Flaw> {
    require(range.contains(&figure), Flaw::OutOfRange(name, figure))
}

impl Plan {
    /// Every test, for a pair that need not be one of the plan's candidates.
    pub fn test(&self, view: &View, puzzle: &FoundPuzzle) -> Result<(), Flaw> {
        for (pool, end) in self.pools.iter().zip(puzzle.ends()) {
            require(pool.allows(view, &self.options, end), Flaw::UnfitEnd(end))?;
        }
        let [begin, end] = puzzle.ends();
        let is_related = |pair| relates(view.dictionary(), pair);
        require(
            !self.options.related || is_related((begin, end)) || is_related((end, begin)),
            Flaw::Unrelated,
        )?;
        self.test_ends(view, puzzle.ends())?;
        self.test_steps(puzzle.steps())?;
        self.test_detours(puzzle.steps(), puzzle.detours)?;
        self.test_counts([puzzle.ladder_count, puzzle.common_ladder_count])?;
        self.test_solution(puzzle)
    }

    #[inline]
    pub(super) fn test_ends(&self, view: &View, ends: [WordNumber; 2]) -> Result<(), Flaw> {
        let most_rarity = *self.options.rarity.end();
        for end in ends {
            let is_usable = !self.is_spent(end)
                && view.lists(end)
                && self
                    .only_length
                    .is_none_or(|only| view.all_graphs().letters_in(end) as u64 == only)
                && (most_rarity == u64::MAX || most_rarity >= view.dictionary().rarity(end).into());
            require(is_usable, Flaw::UnfitEnd(end))?;
        }
        require(!self.excluded.contains(ends[0], ends[1]), Flaw::Excluded)
    }

    #[inline]
    pub(super) fn test_steps(&self, steps: u32) -> Result<(), Flaw> {
        within("steps", &self.options.steps, steps.into())
    }

    #[inline]
    pub(super) fn test_detours(&self, steps: u32, detours: u32) -> Result<(), Flaw> {
        within("detours", &self.options.detours, detours.into())?;
        within("difficulty", &self.options.difficulty, difficulty(steps, detours).into())
    }

    /// With no early return, since a branch here is too hard to predict.
    #[inline]
    pub(super) fn test_counts(&self, [all, common]: [u64; 2]) -> Result<(), Flaw> {
        require(common > 0, Flaw::NoCommonLadder)
            .and(within("ladder_count", &self.options.ladder_count, all))
            .and(within("common_ladder_count", &self.options.common_ladder_count, common))
    }

    #[inline]
    pub(super) fn test_solution(&self, puzzle: &FoundPuzzle) -> Result<(), Flaw> {
        within("rarity", &self.options.rarity, puzzle.rarity.into())?;
        let gives_away = self.options.exclude_within && self.excluded.any_within(&puzzle.ladder);
        require(!gives_away, Flaw::Excluded)
    }
}
