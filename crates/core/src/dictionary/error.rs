//! Why words make no dictionary.

use super::word::InvalidWord;

/// Why a dictionary could not be built.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DictionaryError {
    /// Some text is not a word.
    #[error("{text} is not a valid word: {cause}")]
    InvalidWord {
        /// The text, quoted and shortened.
        text: String,
        /// What is wrong with it.
        cause: InvalidWord,
    },
    /// One of the dictionary's settings is wrong.
    #[error("{name}: {cause}")]
    #[non_exhaustive]
    InvalidSetting {
        /// `language`, `fold` or `keep_letters`.
        name: &'static str,
        /// What is wrong with it.
        cause: String,
    },
    /// A clue is not one short line.
    #[error("the clue for {word} cannot be used: {cause}")]
    #[non_exhaustive]
    InvalidClue {
        /// The word, quoted.
        word: String,
        /// What is wrong with its clue.
        cause: &'static str,
    },
    /// A word, which is quoted here, begins more than 1,000 related pairs.
    #[error("{0} begins more than 1,000 related pairs")]
    TooManyRelated(String),
    /// No word was given.
    #[error("there are no words")]
    Empty,
    /// The words pass 1 GiB of text.
    #[error("the words pass 1 GiB of text")]
    TooLarge,
}
