//! Words, their rarities, clues, settings, the content id and the built-in lists.

mod annotations;
mod builder;
mod built_in;
mod columns;
mod edit;
mod entry;
mod error;
mod folding;
pub mod format;
mod id;
mod identity;
pub mod marker;
mod packed;
mod rarity;

mod reply;
mod settings;
mod unpack;
mod word;
mod words;

pub use builder::{DictionaryBuilder, Edited, MOST_UNKNOWN};
pub use built_in::BuiltIn;
pub use edit::DictionaryEdit;
pub use entry::{Entry, WordNumber, checked_clue};
pub use error::DictionaryError;
pub use folding::Folding;
pub use id::DictionaryId;
pub use rarity::RarityLimit;
pub use reply::words_of_reply;
pub use settings::DictionarySettings;
pub use word::{
    InvalidWord, MAX_LETTERS, letter_count, normalize, printable, quoted, shortened, tidy,
};
pub use words::{Dictionary, FIND_WORK, annotated_entry};
