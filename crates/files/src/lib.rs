//! Reads people's files: word lists whole, and queries and attempts row by row.
//!
//! | To read | Call |
//! | --- | --- |
//! | A word list | [`WordList::read`], then [`WordList::build`] or [`WordList::into_edit`] |
//! | Clues | [`read_clues`] |
//! | Queries or attempts | [`read_rows`], or [`read_arguments`] for one that was typed |
//! | Words or pairs to hide, ban or exclude | [`read_words`], [`read_pairs`], [`read_endpoints`] |
//! | An earlier schedule | [`KeptSchedule::read`], or [`KeptSchedule::add`] for rows in memory |
//! | A data frame's or a dict's headings | [`find_columns`] |
//!
//! Each gives notes on what it guessed or dropped, for the caller to show. Messages name options
//! through [`option`], so that they suit both the command and Python.
//!
//! `input` is the one path from bytes to rows of cells. The other folders say what the cells mean.

mod error;
mod exclusions;

mod input;
mod list;
mod option_names;
mod rows;
mod schedule;

pub use error::{Cause, DateFault, ReadError, RowFault};
pub use exclusions::{read_endpoints, read_pairs};
pub use input::{Cell, Source, delimiter_named, encoding_named, needs_formula_guard};
pub use list::{
    Capitals, Column, ListOptions, Numbers, Report, WordList, describe_unknown, read_clues,
    read_words,
};
pub use option_names::{name_options_as_keywords, option, option_with};
pub use rows::{
    Columns, Event, Kind, NO_OWN_LADDER, OtherCell, Row, RowOptions, clues_in_one_cell,
    find_columns, ladder_words, read_arguments, read_rows,
};
pub use schedule::{DatedRow, KeptDay, KeptSchedule, days_between, parse_date};
