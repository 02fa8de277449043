//! What the user says about a file of queries or attempts.

use rungs_core::dictionary::Folding;

/// What a file's rows are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Pairs of words.
    Queries,
    /// Ladders, with or without their puzzles' ends.
    Attempts,
}

/// How to read rows.
#[derive(Clone)]
pub struct RowOptions {
    /// What the rows are.
    pub kind: Kind,
    /// Tried before the usual ones.
    pub delimiter: Option<u8>,
    /// A row that reads like a header is a row all the same.
    pub no_header: bool,
    /// The heading, key or dotted path of the begin word, if it is not a known one.
    pub begin_column: Option<String>,
    /// The same for the end word.
    pub end_column: Option<String>,
    /// The same for an attempt's ladder.
    pub words_column: Option<String>,
    /// The begin word of every query, or of each attempt that does not name its own.
    pub begin: Option<String>,
    /// The same for the end word.
    pub end: Option<String>,
    /// Gives each row its `word_list`. Without this, a note says that such lists are not used.
    pub word_lists: bool,
    /// Gives each query, as its `words`, any ladder that its author wrote beside the pair.
    pub own_ladders: bool,
    /// Gives each row its `others`.
    pub keep_columns: bool,
    /// Applied to every word.
    pub fold: Folding,
}

impl RowOptions {
    /// Those of the command with no flags, but with no `word_lists`.
    pub fn new(kind: Kind) -> Self {
        Self {
            kind,
            delimiter: None,
            no_header: false,
            begin_column: None,
            end_column: None,
            words_column: None,
            begin: None,
            end: None,
            word_lists: false,
            own_ladders: false,
            keep_columns: false,
            fold: Folding::default(),
        }
    }

    /// Whether a row is a query's one word, as the other is given.
    pub(super) fn has_fixed_end(&self) -> bool {
        self.kind == Kind::Queries && (self.begin.is_some() || self.end.is_some())
    }
}
