//! Words, their rarities, clues, settings, the content id and the built-in lists.

mod builder;
mod built_in;
mod columns;
mod edit;
mod folding;
pub mod format;
mod id;
pub mod marker;
mod reply;
mod settings;
mod word;
mod words;

pub use builder::{DictionaryBuilder, DictionaryError, Edited, MOST_UNKNOWN};
pub use built_in::BuiltIn;
pub use edit::DictionaryEdit;
pub use folding::Folding;
pub use format::checked_clue;
pub use id::DictionaryId;
pub use reply::words_of_reply;
pub use settings::{DictionarySettings, RarityLimit};
pub(crate) use word::MAX_RAW_BYTES;
pub use word::{
    InvalidWord, MAX_LETTERS, letter_count, normalize, printable, quoted, shortened, tidy,
};
pub use words::{Dictionary, Entry, FIND_WORK, WordNumber, annotated_entry};
