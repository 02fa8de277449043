//! Reads people's files: word lists whole, and queries and attempts row by row.
//!
//! | To read | Call |
//! | --- | --- |
//! | A word list | [`WordList::read`], then [`WordList::to_dictionary`] |
//! | Queries or attempts | [`read_rows`], or [`read_arguments`] for one that was typed |
//! | Words or pairs to hide, ban or exclude | [`read_words`], [`read_pairs`], [`read_endpoints`] |
//!
//! Each takes a [`Source`], and gives notes on what it guessed or dropped, for the caller to show.
//!
//! `input` is the one path from bytes to rows of cells. `list` and `rows` say what the cells mean.

mod error;
mod exclusions;
mod fold;
mod input;
mod list;
mod rows;

pub use error::{Cause, ReadError, RowFault};
pub use exclusions::{read_endpoints, read_pairs};
pub use fold::{Fold, FoldRule};
pub use input::{Cell, Source, delimiter_named, encoding_named, needs_formula_guard};
pub use list::{Capitals, Column, ListOptions, Numbers, Report, WordList, read_words};
pub use rows::{Event, Kind, Row, RowOptions, read_arguments, read_rows};
