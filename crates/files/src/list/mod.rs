//! Word lists: which cells are words, and how rare each word is.

mod clues;
mod entries;
mod forms;
mod json;
mod table;
mod word_list;

pub use clues::read_clues;
pub use forms::{Content, read_words};
pub use word_list::{Capitals, ListOptions, Numbers, WordColumn, WordList};
