//! Reads people's files: word lists whole, and queries and attempts row by row.
//!
//! | To read | Call |
//! | --- | --- |
//! | A word list | [`WordList::read`], then [`WordList::build`] or [`WordList::into_edit`] |
//! | Clues | [`read_clues`] |
//! | Queries or attempts | [`read_rows`], [`read_all_rows`], [`read_blocks`] for many threads, or [`read_arguments`] for a typed one |
//! | Words or pairs to hide, ban or exclude | [`read_words`], [`read_pairs`], [`read_endpoints`] |
//! | An earlier schedule | [`KeptSchedule::read`], or [`KeptSchedule::add`] for rows in memory |
//! | Prose, such as a book's imprint | [`read_prose`] |
//! | A data frame's or a dict's headings | [`find_columns`] |
//!
//! Each gives notes on what it guessed or dropped, as [`Message`]s for the caller to show.
//!
//! `input` is the one path from bytes to rows of cells. The other modules say what the cells mean.

#[macro_use]
mod message;

mod dates;
mod exclusions;
mod input;
mod list;
pub mod output;
mod prose;
mod rows;
mod schedule;

pub use dates::{days_between, parse_date, parse_frozen_before};
pub use exclusions::{read_endpoints, read_pairs};
pub use input::{
    Cell, Source, delimiter_named, encoding_named, find_heading, needs_formula_guard, on_one_line,
    word_of_letters,
};
pub use list::{Capitals, ListOptions, Numbers, WordColumn, WordList, read_clues, read_words};
pub use message::{Message, ReadError, Tell, counted, option, option_with};
pub use prose::read_prose;
pub use rows::{
    Arrival, ColumnRoles, EMPTY_DATES, Event, NO_OWN_LADDER, NO_ROWS, Notes, OtherCell, Row,
    RowBlock, RowKind, RowOptions, StepsColumn, clues_in_one_cell, find_columns, ladder_words,
    read_all_rows, read_arguments, read_blocks, read_rows,
};
pub use schedule::{DatedRow, KeptDay, KeptSchedule, is_schedule_column};
