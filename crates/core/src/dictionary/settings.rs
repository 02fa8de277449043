//! How a dictionary is played, which is part of its content, and the limits on rarity that a
//! request may leave to it.

use std::num::ParseIntError;
use std::str::FromStr;

use super::builder::DictionaryError;
use super::folding::Folding;
use super::word::quoted;
use crate::setters;

/// The length of language tag that BCP 47 asks programs to allow for.
const LONGEST_LANGUAGE: usize = 35;

/// How a dictionary is played. They are stored and exported with its words, and its id covers them.
///
/// ```
/// use rungs_core::{DictionaryBuilder, DictionarySettings, Engine, Folding, SolveOptions};
///
/// let french = DictionarySettings::default().language("fr").folding(Folding::new("accents", "")?);
/// let mut builder = DictionaryBuilder::with_settings(french)?;
/// builder.add("côte", 0)?;
/// builder.add("cône", 0)?;
/// let answer = Engine::new(builder.build()?).solve("CÔTÉ", "cone", &SolveOptions::default())?;
/// assert_eq!(answer.steps(), Some(1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DictionarySettings {
    /// The rarest word that puzzles and hints show, unless a request says otherwise.
    pub common_rarity: Option<u32>,
    /// The rarest word that begins or ends a puzzle, unless a request says otherwise or its
    /// common rarity is lower. It does not apply to a request for related pairs.
    pub endpoint_rarity: Option<u32>,
    /// A BCP 47 tag such as `fr`, or nothing.
    pub language: String,
    /// Spellings that count as one, in the dictionary's words and in every request's.
    pub folding: Folding,
}

impl DictionarySettings {
    setters! {
        common_rarity: impl Into<Option<u32>> => Into::into,
        endpoint_rarity: impl Into<Option<u32>> => Into::into,
        language: impl Into<String> => Into::into,
        folding: Folding,
    }

    /// Whether nothing is set.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The rarest word that counts as common, for a request with this limit.
    #[inline]
    pub fn common_limit(&self, asked: RarityLimit) -> Option<u32> {
        asked.or(self.common_rarity)
    }

    /// The rarest word that may be an end, for a request with these limits and without `related`.
    pub fn endpoint_limit(&self, common: RarityLimit, asked: RarityLimit) -> Option<u32> {
        asked.or(self.common_limit(common).into_iter().chain(self.endpoint_rarity).min())
    }

    /// Checks the language, and drops limits that every rarity meets.
    pub(super) fn checked(mut self) -> Result<Self, DictionaryError> {
        for limit in [&mut self.common_rarity, &mut self.endpoint_rarity] {
            limit.take_if(|&mut rarity| rarity == u32::MAX);
        }
        let language = &self.language;
        let is_subtag = |part: &str| {
            (1..=8).contains(&part.len()) && part.bytes().all(|b| b.is_ascii_alphanumeric())
        };
        let is_tag = language.len() <= LONGEST_LANGUAGE
            && language.starts_with(|c: char| c.is_ascii_alphabetic())
            && language.split('-').all(is_subtag);
        if !language.is_empty() && !is_tag {
            let cause = format!("{} is not a language tag such as fr or pt-BR", quoted(language));
            return Err(DictionaryError::InvalidSetting { name: "language", cause });
        }
        Ok(self)
    }
}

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
