//! The groups that take turns in a balanced set.

use std::fmt;

use super::error::Error;
use crate::dictionary::MAX_LETTERS;
use crate::graph::View;
use crate::puzzle::{Balance, Level, Plan, PuzzleOptions, UNBOUNDED, overlap};

/// Each group has a search of its own.
const MOST_GROUPS: u64 = 64;

/// One of the groups that take turns in a balanced set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BalanceGroup {
    /// The puzzles with this par.
    Steps(u64),
    /// The puzzles of this level.
    Level(Level),
    /// The puzzles whose ends have this many letters.
    WordLength(u64),
}

impl fmt::Display for BalanceGroup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Steps(1) => f.write_str("puzzles of 1 step"),
            Self::Steps(steps) => write!(f, "puzzles of {steps} steps"),
            Self::Level(level) => write!(f, "{level} puzzles"),
            Self::WordLength(1) => f.write_str("puzzles of 1 letter"),
            Self::WordLength(letters) => write!(f, "puzzles of {letters} letters"),
        }
    }
}

impl Balance {
    pub(super) fn groups(self, options: &PuzzleOptions) -> Result<Vec<BalanceGroup>, Error> {
        let (groups, need): (Vec<_>, _) = match self {
            Self::Steps => {
                let steps = overlap(&options.steps, &(1..=u64::MAX));
                let is_bounded = steps.end().saturating_sub(*steps.start()) < MOST_GROUPS;
                let groups =
                    is_bounded.then_some(steps).into_iter().flatten().map(BalanceGroup::Steps);
                (
                    groups.collect(),
                    format!("a range of steps with 1 to {MOST_GROUPS} values, such as 4..7"),
                )
            }
            Self::WordLength => {
                let lengths = options.word_length.clone();
                let is_bounded = *lengths.start() > 0 && *lengths.end() <= MAX_LETTERS as u64;
                let groups = is_bounded
                    .then_some(lengths)
                    .into_iter()
                    .flatten()
                    .map(BalanceGroup::WordLength);
                (
                    groups.collect(),
                    format!("a range of word lengths within 1..{MAX_LETTERS}, such as 4..5"),
                )
            }
            Self::Level => {
                let is_allowed =
                    |level: &Level| !overlap(&level.difficulty(), &options.difficulty).is_empty();
                let groups = Level::ALL.into_iter().filter(is_allowed).map(BalanceGroup::Level);
                (groups.collect(), "a range of difficulty that some level is in".to_owned())
            }
        };
        if groups.is_empty() {
            Err(Error::invalid("balance", format_args!("it needs {need}")))
        } else {
            Ok(groups)
        }
    }
}

impl BalanceGroup {
    /// The part of a plan that is in this group.
    pub(super) fn part_of(self, plan: Plan, view: &View) -> Plan {
        match self {
            Self::Steps(steps) => plan.narrowed(view, &(steps..=steps), &UNBOUNDED),
            Self::Level(level) => plan.narrowed(view, &UNBOUNDED, &level.difficulty()),
            Self::WordLength(letters) => plan.of_length(view, letters),
        }
    }
}
