//! Limits on rarity, which a caller may leave to the dictionary.

use std::num::ParseIntError;
use std::str::FromStr;

/// How rare a word may be. Parses from a number or `any`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RarityLimit {
    /// What the dictionary's [settings](crate::DictionarySettings) say.
    #[default]
    Default,
    /// There is no limit.
    Any,
    /// No rarer than this.
    AtMost(u32),
}

impl RarityLimit {
    /// The highest rarity allowed, if there is one.
    pub fn or(self, default: Option<u32>) -> Option<u32> {
        match self {
            Self::Default => default,
            Self::Any | Self::AtMost(u32::MAX) => None,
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

impl From<u32> for RarityLimit {
    fn from(rarity: u32) -> Self {
        Self::AtMost(rarity)
    }
}
