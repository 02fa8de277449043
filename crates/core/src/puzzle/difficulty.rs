//! Names for ranges of difficulty. `docs/editors/schedules.md` has the evidence for them.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

/// A band of [`Puzzle::difficulty`](crate::Puzzle::difficulty). Displays as, and
/// parses from, its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Level {
    /// Up to 4.
    Easy,
    /// 5 or 6.
    Medium,
    /// 7 or 8.
    Hard,
    /// 9 or more.
    Expert,
}

/// Some text that names no [`Level`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a level is easy, medium, hard or expert")]
#[non_exhaustive]
pub struct UnknownLevel;

impl Level {
    /// Every level, the easiest first.
    pub const ALL: [Self; 4] = [Self::Easy, Self::Medium, Self::Hard, Self::Expert];

    /// The difficulties that asking for this level means. One or two steps make no puzzle.
    pub fn difficulty(self) -> RangeInclusive<u64> {
        match self {
            Self::Easy => 3..=4,
            Self::Medium => 5..=6,
            Self::Hard => 7..=8,
            Self::Expert => 9..=u64::MAX,
        }
    }

    /// The level of a difficulty.
    pub fn of(difficulty: u32) -> Self {
        let reaches = |level: &Self| u64::from(difficulty) <= *level.difficulty().end();
        Self::ALL.into_iter().find(reaches).unwrap_or(Self::Expert)
    }

    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Easy => "easy",
            Self::Medium => "medium",
            Self::Hard => "hard",
            Self::Expert => "expert",
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Level {
    type Err = UnknownLevel;

    fn from_str(text: &str) -> Result<Self, UnknownLevel> {
        let is_named = |level: &Self| level.name().eq_ignore_ascii_case(text.trim());
        Self::ALL.into_iter().find(is_named).ok_or(UnknownLevel)
    }
}
