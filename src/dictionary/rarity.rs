//! Limits on rarity, which a caller may leave to the dictionary.

use std::num::ParseIntError;
use std::str::FromStr;

/// How rare a word may be. Parses from a number or `any`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RarityLimit {
    /// What suits the dictionary: everyday words on a built-in one, and else any.
    #[default]
    Default,
    /// There is no limit.
    Any,
    /// No rarer than this.
    AtMost(u32),
}

impl RarityLimit {
    /// The highest rarity allowed, if there is one.
    pub(crate) fn or(self, default: Option<u32>) -> Option<u32> {
        match self {
            Self::Default => default,
            Self::Any => None,
            Self::AtMost(rarity) => Some(rarity),
        }
    }

    pub(crate) fn exactly(highest: Option<u32>) -> Self {
        highest.map_or(Self::Any, Self::AtMost)
    }
}

impl FromStr for RarityLimit {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(if text == "any" { Self::Any } else { Self::AtMost(text.parse()?) })
    }
}

/// What [`RarityLimit::Default`] means on one dictionary.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RarityDefaults {
    /// For the inner words of a puzzle's ladder.
    pub common: Option<u32>,
    /// For a puzzle's ends, unless its inner words are held to less.
    pub endpoint: Option<u32>,
    /// For hints.
    pub hint: Option<u32>,
}
