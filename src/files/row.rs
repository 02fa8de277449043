//! One query or attempt, in the forms that need no header.

use serde_json::{Map, Value};

use super::{
    cells::{Cells, DELIMITERS},
    header::{Role, is_own_name, role_of},
    numbers::is_number,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Queries,
    Attempts,
}

/// A query has both ends. An attempt has whichever parts its row gives, and
/// the others are empty.
#[derive(Default)]
pub struct Row<'a> {
    pub begin: &'a str,
    pub end: &'a str,
    pub words: Vec<&'a str>,
}

/// Why one row cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RowFault {
    #[error("it is not UTF-8 text, or holds a NUL; save it as UTF-8, or give its --encoding")]
    Encoding,
    #[error("it is longer than 1 MiB")]
    TooLong,
    #[error("it opens a quote and does not close it")]
    OpenQuote,
    #[error("it has no {0} word")]
    Missing(&'static str),
    #[error("it has {0} fields, not 2; a header can name the `begin` and `end` columns")]
    NotAPair(usize),
    #[error("it has more fields than the header's {0}")]
    WiderThanHeader(usize),
    #[error("it is not valid JSON, at column {0}")]
    Json(usize),
    #[error("its {0} is not text")]
    NotText(&'static str),
}

fn is_arrow(token: &str) -> bool {
    matches!(token, "->" | "→" | "=>")
}

/// The words of a ladder that is written in one cell.
pub fn ladder_words(text: &str) -> impl Iterator<Item = &str> {
    let commas = !text.contains(char::is_whitespace);
    let tokens = text.split(move |c: char| c.is_whitespace() || commas && matches!(c, ',' | ';'));
    tokens.map(|token| token.trim_end_matches(',')).filter(|t| !t.is_empty() && !is_arrow(t))
}

impl<'a> Row<'a> {
    fn pair(begin: &'a str, end: &'a str) -> Self {
        Self { begin, end, words: Vec::new() }
    }

    fn of_words(mut words: Vec<&'a str>, kind: Kind) -> Result<Self, RowFault> {
        if kind == Kind::Attempts {
            return Ok(Self { words, ..Self::default() });
        }
        // A number beside a pair is its id or its expected length.
        let fields = words.len();
        if fields > 2 {
            words.retain(|word| !is_number(word));
        }
        match words[..] {
            [begin, end] => Ok(Self::pair(begin, end)),
            [_] if fields == 1 => Err(RowFault::Missing("end")),
            _ => Err(RowFault::NotAPair(fields)),
        }
    }

    /// Two words of a to z around one delimiter, which it also gives. Nearly
    /// every line of a large file is like this.
    pub(super) fn of_plain_pair(line: &'a str) -> Option<(Self, u8)> {
        let at = line.bytes().position(|byte| !byte.is_ascii_lowercase())?;
        let (delimiter, end) = line.as_bytes()[at..].split_first()?;
        let plain = at > 0 && !end.is_empty() && end.iter().all(u8::is_ascii_lowercase);
        (plain && DELIMITERS.contains(delimiter))
            .then(|| (Self::pair(&line[..at], &line[at + 1..]), *delimiter))
    }

    pub(super) fn of_cells(cells: &'a Cells, kind: Kind) -> Result<Self, RowFault> {
        let cells: Vec<_> = cells.filled().collect();
        match (&cells[..], kind) {
            ([ladder], Kind::Attempts) => Self::of_words(ladder_words(ladder).collect(), kind),
            (&[begin, end, ladder], Kind::Attempts) if ladder.contains(char::is_whitespace) => {
                Ok(Self { begin, end, words: ladder_words(ladder).collect() })
            }
            _ => Self::of_words(cells, kind),
        }
    }

    /// `cold -> cord -> card`, or a line of our own text output:
    /// `cold -> warm  4 steps: cold cord card ward warm`.
    pub(super) fn of_arrows(line: &'a str, kind: Kind) -> Option<Result<Self, RowFault>> {
        let mut tokens = line.split_whitespace();
        let (begin, arrow, end) = (tokens.next()?, tokens.next()?, tokens.next()?);
        if !is_arrow(arrow) {
            return None;
        }
        Some(match tokens.clone().next() {
            Some(remark) if !is_arrow(remark) => {
                let words = tokens.skip_while(|token| !token.ends_with(':')).skip(1).collect();
                Ok(Self { begin, end, words })
            }
            _ if begin.starts_with('#') => return None,
            _ => Self::of_words(ladder_words(line).collect(), kind),
        })
    }

    pub(super) fn of_json(value: &'a mut Value, kind: Kind) -> Result<Self, RowFault> {
        spell_numbers(value);
        match value {
            Value::Object(fields) => Self::of_object(fields, kind),
            _ => Self::of_words(json_words(value)?, kind),
        }
    }

    fn of_object(fields: &'a Map<String, Value>, kind: Kind) -> Result<Self, RowFault> {
        let field = |name: &str, role| {
            let synonym = || {
                let named = fields.iter().filter(|(key, _)| role_of(key, kind) == Some(role));
                named.min_by_key(|(key, _)| !is_own_name(key)).map(|(_, value)| value)
            };
            fields.get(name).or_else(synonym).filter(|value| !value.is_null())
        };
        let word = |name: &'static str, role| match field(name, role) {
            Some(value) => value.as_str().map(str::trim).ok_or(RowFault::NotText(name)),
            None => Ok(""),
        };
        let mut row = Self::pair(word("begin", Role::Begin)?, word("end", Role::End)?);
        if kind == Kind::Attempts {
            row.words = field("words", Role::Words).map_or(Ok(Vec::new()), json_words)?;
        }
        Ok(row)
    }
}

/// Ladders of numerals, such as primes, are written without quotes.
fn spell_numbers(value: &mut Value) {
    match value {
        Value::Number(number) => *value = Value::String(number.to_string()),
        Value::Array(values) => values.iter_mut().for_each(spell_numbers),
        Value::Object(fields) => fields.values_mut().for_each(spell_numbers),
        _ => {}
    }
}

fn json_words(value: &Value) -> Result<Vec<&str>, RowFault> {
    let words = match value {
        Value::String(text) => Some(ladder_words(text).collect()),
        Value::Array(values) => values.iter().map(Value::as_str).collect(),
        _ => None,
    };
    words.ok_or(RowFault::NotText("list of words"))
}
