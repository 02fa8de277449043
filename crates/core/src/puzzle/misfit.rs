//! Why an earlier schedule's pair no longer suits its day.

use super::difficulty::Level;
use super::filters::Flaw;
use super::options::RANGE_FILTERS;
use crate::dictionary::Dictionary;
use crate::solver::Unsolvable;

/// Why a kept pair lost its day, or deserves a second look. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Misfit {
    /// An end is no longer listed, or nothing joins the two.
    #[error(transparent)]
    Unsolvable(Unsolvable),
    /// This end is hidden, too rare, excluded, or not among the words asked for.
    #[error("{0} may no longer be an end")]
    UnfitEnd(String),
    /// Every ladder at par has a hidden or a rare word.
    #[error("no ladder at par keeps to common words")]
    NoCommonLadder,
    /// The figure with this name has this value, which is out of range.
    #[error("its {0}, {1}, is outside the range asked for")]
    OutOfRange(&'static str, u64),
    /// The par was this when the pair was scheduled, and is now another.
    #[error("its par is no longer {0}")]
    ParMoved(u32),
    /// The day asks for this level.
    #[error("the day asks for a puzzle that is {0}")]
    WrongLevel(Level),
    /// The pair, or one within its ladder, is excluded.
    #[error("it is excluded")]
    Excluded,
    /// Another day has the same pair.
    #[error("another day has the same pair")]
    Repeated,
    /// This word is an end on another day that is too near.
    #[error("{0} is an end again too soon")]
    TooSoon(String),
    /// Related ends are asked for, and the dictionary relates these in neither direction.
    #[error("its ends are not related")]
    Unrelated,
    /// The ladder of another day has these three words in a row.
    #[error("another day's ladder has the run {}", .0.join(" "))]
    SharedRun(Vec<String>),
}

impl Misfit {
    pub(crate) fn of(flaw: Flaw, dictionary: &Dictionary) -> Self {
        match flaw {
            Flaw::UnfitEnd(word) => Self::UnfitEnd(dictionary.word(word).into()),
            Flaw::NoCommonLadder => Self::NoCommonLadder,
            Flaw::OutOfRange(name, figure) => out_of_range(name, figure),
            Flaw::Excluded => Self::Excluded,
            Flaw::Unrelated => Self::Unrelated,
        }
    }
}

/// The misfit for the range filter whose field has this name.
pub fn out_of_range(name: &str, figure: u64) -> Misfit {
    let filter = RANGE_FILTERS.iter().find(|filter| filter.name == name);
    Misfit::OutOfRange(filter.map_or("figure", |filter| filter.noun), figure)
}
