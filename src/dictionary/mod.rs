//! Words, their rarities, the content id and the built-in lists.

mod builder;
mod built_in;
mod columns;
mod entry;
mod error;
pub mod format;
mod id;
mod rarity;
mod reach;
mod reply;
mod word;
mod words;

pub use builder::DictionaryBuilder;
pub use built_in::BuiltIn;
pub use entry::{Entry, WordNumber};
pub use error::DictionaryError;
pub use id::DictionaryId;
pub use rarity::{RarityDefaults, RarityLimit};
pub use reply::words_of_reply;
pub use word::{InvalidWord, MAX_LETTERS, letter_count, normalize, quoted, tidy};
pub use words::{Dictionary, FIND_WORK};
