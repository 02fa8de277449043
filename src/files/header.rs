//! The headings and JSON keys of query and attempt files.

use super::{Kind, Row, RowFault, cells::Cells, row::ladder_words};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Begin,
    End,
    Words,
}

/// What a heading stands for, however it is spaced or capitalised.
pub fn role_of(heading: &str, kind: Kind) -> Option<Role> {
    let name: String =
        heading.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase()).collect();
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let numbered = stem.len() < name.len() && matches!(stem, "word" | "step" | "guess" | "move");
    match (name.strip_suffix("word").unwrap_or(&name), kind) {
        ("begin" | "start" | "from" | "source", _) => Some(Role::Begin),
        ("end" | "target" | "to" | "goal" | "finish", _) => Some(Role::End),
        ("first" | "word1", Kind::Queries) => Some(Role::Begin),
        ("second" | "last" | "word2", Kind::Queries) => Some(Role::End),
        ("words" | "ladder" | "attempt" | "guesses" | "path", Kind::Attempts) => Some(Role::Words),
        (_, Kind::Attempts) if numbered => Some(Role::Words),
        _ => None,
    }
}

/// The contract's own names win over their synonyms, such as a `source` that
/// says where a row came from.
pub fn is_own_name(heading: &str) -> bool {
    ["begin", "end", "words"].iter().any(|name| heading.trim().eq_ignore_ascii_case(name))
}

pub struct Header {
    /// The line itself, which comes again where files were joined.
    pub text: String,
    pub delimiter: u8,
    begin: Option<usize>,
    end: Option<usize>,
    words: Vec<usize>,
    width: usize,
}

impl Header {
    pub fn of(line: &str, cells: &Cells, kind: Kind) -> Option<Self> {
        let columns = |role| {
            let mut found: Vec<_> =
                (0..cells.len()).filter(|&at| role_of(cells.get(at), kind) == Some(role)).collect();
            if let Some(&own) = found.iter().find(|&&at| is_own_name(cells.get(at))) {
                found = vec![own];
            }
            found
        };
        let header = Self {
            text: line.to_owned(),
            delimiter: cells.delimiter(),
            begin: columns(Role::Begin).first().copied(),
            end: columns(Role::End).first().copied(),
            words: columns(Role::Words),
            width: (0..cells.len()).rfind(|&at| !cells.get(at).is_empty())? + 1,
        };
        // A sentence may well hold "from" and "to", so between spaces most cells must be known.
        let known = cells.iter().filter(|cell| role_of(cell, kind).is_some()).count();
        let is_prose = header.delimiter == b' ' && known * 2 <= cells.len();
        let has_ends = header.begin.is_some() && header.end.is_some();
        ((has_ends || header.has_words()) && !is_prose).then_some(header)
    }

    pub fn has_words(&self) -> bool {
        !self.words.is_empty()
    }

    /// Whether the columns are just `begin` and `end`, in that order.
    pub fn is_plain_pair(&self) -> bool {
        (self.begin, self.end, self.width) == (Some(0), Some(1), 2)
    }

    pub fn reads(&self, column: usize) -> bool {
        [self.begin, self.end].contains(&Some(column)) || self.words.contains(&column)
    }

    pub fn row<'a>(&self, cells: &'a Cells) -> Result<Row<'a>, RowFault> {
        // A ladder in the last column may run on, a word to a cell.
        let runs_on = self.words.last() == Some(&(self.width - 1));
        let beyond = self.width..cells.len();
        if !runs_on && beyond.clone().any(|at| !cells.get(at).is_empty()) {
            return Err(RowFault::WiderThanHeader(self.width));
        }
        let words = self.words.iter().copied().chain(beyond);
        let cell = |column: Option<usize>| column.map_or("", |at| cells.get(at));
        Ok(Row {
            begin: cell(self.begin),
            end: cell(self.end),
            words: words.flat_map(|at| ladder_words(cells.get(at))).collect(),
        })
    }
}
