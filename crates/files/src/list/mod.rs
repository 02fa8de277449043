//! Word lists: which cells are words, and how rare each word is.

mod clues;
mod columns;
mod entries;
mod export;
mod forms;
mod json;
mod options;
mod script;
mod table;
mod word_list;

pub use clues::read_clues;
pub use entries::Report;
pub use forms::{Content, read_words};
pub use options::{Capitals, Column, ListOptions, Numbers};
pub use word_list::{WordList, describe_unknown};
