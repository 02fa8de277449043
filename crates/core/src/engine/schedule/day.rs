//! One day of a schedule.

use crate::puzzle::{Level, Misfit, Puzzle};

/// How a day stands to the earlier schedule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// It had no pair.
    #[default]
    New,
    /// It has its pair still, and nothing about that has moved.
    Kept,
    /// It has its pair still, but [`ScheduledDay::doubts`] is not empty.
    Rerated,
    /// It has lost its pair, and [`ScheduledDay::displaced`] says why.
    Replaced,
}

/// One day of a schedule.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScheduledDay {
    /// What the pattern asks of this day.
    pub level: Option<Level>,
    /// `None` if no puzzle is left that suits the day. If the day is frozen and no ladder joins
    /// its pair now, the puzzle has only its ends, and an empty `ladder`.
    pub puzzle: Option<Puzzle>,
    /// How the day stands to `keep`.
    pub change: Change,
    /// Why the day lost the pair that it had in `keep`, if it did.
    pub displaced: Option<Misfit>,
    /// What has changed about a pair that stays: its par has moved, its level is not the
    /// pattern's, or only being frozen saved it.
    pub doubts: Vec<Misfit>,
}

impl ScheduledDay {
    /// Why the day was rerated or replaced, for people. Empty for any other day.
    pub fn reason(&self) -> String {
        Vec::from_iter(self.displaced.iter().chain(&self.doubts).map(Misfit::to_string)).join("; ")
    }

    /// About the memory that it takes.
    pub(super) fn bytes(&self) -> usize {
        let words = self.puzzle.iter().flat_map(Puzzle::texts);
        2 * size_of::<Self>()
            + words.map(|word| size_of::<String>() + 8 + word.len()).sum::<usize>()
    }
}
