//! Reads people's files: word lists whole, and query and attempt files row by row.

mod cells;
mod columns;
mod entries;
mod header;
mod lines;
mod list;
mod numbers;
mod row;
mod rows;
mod selection;
mod source;
mod table;

pub use cells::needs_formula_guard;
pub use columns::Column;
pub use entries::Report;
pub use list::{Capitals, ListOptions, WordList};
pub use row::{Kind, Row, RowFault};
pub use rows::{Event, RowOptions, read_rows};
pub use selection::{read_endpoints, read_pairs, read_words};
pub use source::Source;

use crate::dictionary::format::FormatError;

/// How far down a file its header may stand.
const EARLY_ROWS: usize = 20;

/// Why a file as a whole cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {cause}")]
pub struct ReadError {
    pub file: String,
    pub cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("it is named twice, but can be read only once")]
    StdinTwice,
    #[error("it passes 1 GiB, which is too large for a word list")]
    TooLarge,
    #[error("line {line}: {fault}")]
    Row { line: u64, fault: RowFault },
    #[error("there are no words in it{}", .0.as_ref().map_or(String::new(), |why| format!(": {why}")))]
    NoWords(Option<String>),
    #[error(
        "this is a Hunspell dictionary, which holds stems and not words; it must be expanded \
         first, with `unmunch` for example"
    )]
    Hunspell,
    #[error("it is not valid JSON: {0}")]
    Json(#[from] serde_json::Error),
    #[error("JSON must be an array of words or an object from word to number, but it holds {0}")]
    JsonShape(String),
    #[error("this is one JSON document, not JSON Lines; convert it with `jq -c '.[]'`")]
    JsonDocument,
    #[error("a rungs export must stay as it was written: {0}")]
    Export(#[from] FormatError),
    #[error(
        "{0} could hold the words; put the heading `word` over the right one or, for a \
         dictionary's own list, give --column a heading, a number or `all`"
    )]
    WhichColumn(String),
    #[error("--column names {0}, but it has no such column")]
    NoSuchColumn(String),
    #[error(
        "{0} hold numbers; add a header that names `word` and one `count` or `rank`, or go by \
         the order of the rows with --ranked"
    )]
    WhichNumbers(String),
    #[error("line {line}: {text} marks its decimals or thousands unlike the numbers above it")]
    MixedNumbers { line: u64, text: String },
    #[error(
        "line {line}: the rarity {text} is not a whole number from 0 to 4294967295; head the \
         column `score` if higher is commoner"
    )]
    Rarity { line: u64, text: String },
}
