//! Why a file, or one row of it, cannot be read.

use jiff::civil::Date;
use rungs_core::dictionary::format::FormatError;

use super::option_names::{option, option_with};

/// Why a file as a whole cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {cause}")]
pub struct ReadError {
    /// Its path, or "standard input".
    pub file: String,
    /// What is wrong with it.
    pub cause: Cause,
}

/// What is wrong with a file.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what its variant means")]
pub enum Cause {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("it is named twice, but can be read only once")]
    StdinTwice,
    #[error("{} takes one list; several lists are tiers", option(.0))]
    NotForTiers(&'static str),
    #[error(
        "it is an export, whose rarities and settings would be lost among tiers; to add words to it, give its dictionary to {}",
        option("base")
    )]
    ExportAmongTiers,
    #[error(
"its numbers would become ranks from 1, on another scale than the rarities of {base}; head their column `rarity`, or give {numbers}",
base = option("base"), numbers = option("numbers")
)]
    CountsForBase,
    #[error("there are no clues in it; give a table with the columns `word` and `clue`")]
    NoClues,
    #[error("an entry cannot be read: {0}")]
    Clues(RowFault),
    #[error("it passes the limit of {0}")]
    TooLarge(&'static str),
    #[error("it is {0}")]
    Binary(&'static str),
    #[error("it is binary data, not text; if it is UTF-16, give its {}", option("encoding"))]
    NotText,
    #[error("it cannot be unpacked as gzip: {0}")]
    Gzip(std::io::Error),
    #[error("it cannot be read as a workbook: {0}")]
    Workbook(String),
    #[error("it looks like source code; save its array as JSON")]
    SourceCode,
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
    #[error("it is not valid JSON: take away the comment or the Markdown fence around it")]
    JsonBelowComment,
    #[error("line {0}: a JSON value passes 1 MiB, or is nested without end")]
    JsonTooLarge(u64),
    #[error(
        "JSON must hold an array of words or of rows, or map each word to a number or to its \
         neighbours, but it holds {0}"
    )]
    JsonShape(String),
    #[error("a rungs export must stay as it was written: {0}")]
    Export(#[from] FormatError),
    #[error(
        "{0} could hold the words; put the heading `word` over the right one or, for a \
         dictionary's own list, give {column} a heading, a number or `all`",
        column = option("column")
    )]
    WhichColumn(String),
    #[error(
        "the arrays {0} could hold the words; keep just one or, for a dictionary's own list, \
         give {column} a key or `all`",
        column = option("column")
    )]
    WhichArray(String),
    #[error("{} names {name}, but it has no such column", option(.flag))]
    NoSuchColumn { flag: &'static str, name: String },
    #[error("it has no {name:?}; {} names another", option(.flag))]
    NoColumn { name: &'static str, flag: &'static str },
    #[error("there is no schedule in it; the shell empties a file that is also the output")]
    NoSchedule,
    #[error(
        "{0} hold numbers; add a header that names `word` and one `count` or `rank`, go by the \
         order of the rows with {ranked}, or give {numbers}",
        ranked = option("ranked"),
        numbers = option_with("numbers", "ignore")
    )]
    WhichNumbers(String),
    #[error("line {line}: {text} marks its decimals or thousands unlike the numbers above it")]
    MixedNumbers { line: u64, text: String },
    #[error(
        "line {line}: the rarity {text} is not a whole number from 0 to 4294967295; if higher is \
         commoner, head the column `score` or give {}",
        option_with("numbers", "counts")
    )]
    Rarity { line: u64, text: String },
}

/// Why one row cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what its variant means")]
pub enum RowFault {
    #[error(
        "it is not UTF-8 text, or holds a NUL; save it as UTF-8, or give its {}",
        option("encoding")
    )]
    Encoding,
    #[error(
        "it does not fit the encoding {0}; save it as UTF-8, or give its true {encoding}",
        encoding = option("encoding")
    )]
    NotInEncoding(&'static str),
    #[error("it is longer than 1 MiB")]
    TooLong,
    #[error("it opens a quote and does not close it")]
    OpenQuote,
    #[error("it has no {0} word")]
    Missing(&'static str),
    #[error(
        "it has {0} fields, not 2; a header can name the `begin` and `end` columns, as can \
         {begin_column} and {end_column}",
        begin_column = option("begin-column"),
        end_column = option("end-column")
    )]
    NotAPair(usize),
    #[error(
        "it has {0} fields, but {begin} and {end} leave a row one word; a header can name its \
         column",
        begin = option("begin"),
        end = option("end")
    )]
    NotOneWord(usize),
    #[error("it is one word of an array, where a whole ladder should be")]
    NotALadder,
    #[error(
        "it has one word and no ends; write a ladder along one row, or give {} for one just begun",
        option("end")
    )]
    LoneWord,
    #[error("it has no pair, and no ladder to take one from")]
    NoPair,
    #[error("it has more fields than the header's {0}")]
    WiderThanHeader(usize),
    #[error("it is not valid JSON, at column {0}")]
    Json(usize),
    #[error("its {0} is not text")]
    NotText(&'static str),
    #[error(
        "it has no begin or end word under the keys {0}; name the right ones with {begin_column} \
         and {end_column}",
        begin_column = option("begin-column"),
        end_column = option("end-column")
    )]
    UnknownKeys(String),
    #[error("several objects in it could be meant; give {} a dotted path", option(.0))]
    WhichObject(&'static str),
    #[error("{0} is not a word")]
    NotAWord(String),
    #[error("it is not a word with its clue")]
    NotAClue,
    #[error("the clue for {0} cannot be used: {1}")]
    Clue(String, &'static str),
    #[error("it has more than {0} fields; put quotes around a clue that holds the delimiter")]
    UnquotedClue(usize),
    #[error("it has no `date`")]
    NoDate,
    #[error("{0}: {1}")]
    Date(String, DateFault),
    #[error("{date} already has {pair}")]
    DateTaken { date: Date, pair: String },
}

/// Why some text cannot be read as a date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what its variant means")]
pub enum DateFault {
    #[error("it is not a date; write one like 2027-01-31")]
    NotADate,
    #[error("it looks like a spreadsheet's number for a day; format the column as dates")]
    DayNumber,
    #[error(
        "write the year first, as in 2027-01-31, since nothing shows which number is the day and \
         which the month"
    )]
    EitherOrder,
    #[error(
        "its day and month are not in the order of the dates above it; write the year first, as \
         in 2027-01-31"
    )]
    MixedOrders,
}
