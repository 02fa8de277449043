//! One query or attempt, and how it is made from cells that have no headings.

use std::borrow::Cow;
use std::mem;

use super::ladder::{is_arrow, ladder_words, looks_like_ladder};
use super::options::{Kind, RowOptions};
use crate::error::RowFault;
use crate::input::{Cell, Cells, is_number, json_word};

/// A query or an attempt. Its words are folded, but are otherwise as they were written, so they
/// may not be valid.
#[derive(Debug, Default)]
pub struct Row<'a> {
    /// The line that it starts on, from 1.
    pub line: u64,
    /// For an attempt that names none, the options' word or else its ladder's first.
    pub begin: Cow<'a, str>,
    /// For an attempt that names none, the options' word or else its ladder's last.
    pub end: Cow<'a, str>,
    /// An attempt's ladder, which is empty if no move was made. A query has the ladder that its
    /// pair was taken from, or its author's answer, if any.
    pub words: Vec<Cow<'a, str>>,
    /// A query's own dictionary, if the options ask for it.
    pub word_list: Option<Vec<Cow<'a, str>>>,
    /// Its other columns in the file's order, if the options ask for them. One with no heading
    /// is `column_N`, from 1. Rows of JSON may differ in which they have.
    pub others: Vec<(Cow<'a, str>, Cell<'a>)>,
}

/// One of a row's other columns, copied so that it outlives the row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OtherCell {
    /// The column's heading or key.
    pub heading: String,
    /// Text, or JSON as it was written.
    pub value: String,
    /// Whether `value` is JSON other than a string.
    pub is_json: bool,
}

impl OtherCell {
    /// Copies a cell and its heading.
    pub fn new(heading: &str, cell: Cell<'_>) -> Self {
        let (Cell::Text(value) | Cell::Json(value)) = cell;
        Self {
            heading: heading.into(),
            value: value.into(),
            is_json: matches!(cell, Cell::Json(_)),
        }
    }

    /// The value, as text or as JSON.
    pub fn cell(&self) -> Cell<'_> {
        if self.is_json { Cell::Json(&self.value) } else { Cell::Text(&self.value) }
    }

    /// Whether it has this heading, in any letter case.
    pub fn is_headed(&self, heading: &str) -> bool {
        self.heading.trim().eq_ignore_ascii_case(heading)
    }
}

/// What happens next in a file of rows.
pub enum Event<'a> {
    /// A row was read.
    Row(Row<'a>),
    /// A row cannot be read. Those after it still are.
    Bad {
        /// The line that it starts on, from 1.
        line: u64,
        /// What is wrong with it.
        fault: RowFault,
    },
    /// A decision about the file that its user should know of.
    Note(String),
    /// Nothing more has arrived, so the next event may be long in coming.
    Drained {
        /// How much text has been read so far.
        bytes_read: u64,
    },
}

impl<'a> Event<'a> {
    pub(super) fn of(line: u64, row: Result<Row<'a>, RowFault>) -> Self {
        match row {
            Ok(row) => Self::Row(Row { line, ..row }),
            Err(fault) => Self::Bad { line, fault },
        }
    }
}

pub fn numbered_heading(column: usize) -> Cow<'static, str> {
    format!("column_{}", column + 1).into()
}

/// A cell that should be one word. `what` names it in the error.
pub fn word_in<'a>(cell: Cell<'a>, what: &'static str) -> Result<Cow<'a, str>, RowFault> {
    match cell {
        Cell::Json(json) if json != "null" => json_word(json).ok_or(RowFault::NotText(what)),
        _ => Ok(cell.text().trim().into()),
    }
}

impl<'a> Row<'a> {
    /// The other column with this heading, in any letter case.
    pub fn other(&self, heading: &str) -> Option<Cell<'a>> {
        let found = self.others.iter().find(|(own, _)| own.trim().eq_ignore_ascii_case(heading));
        found.map(|&(_, cell)| cell)
    }

    /// Copies of its other columns.
    pub fn other_cells(&self) -> Vec<OtherCell> {
        self.others.iter().map(|(heading, cell)| OtherCell::new(heading, *cell)).collect()
    }

    #[inline]
    pub(super) fn pair(begin: &'a str, end: &'a str) -> Self {
        Self { begin: begin.into(), end: end.into(), ..Self::default() }
    }

    pub(super) fn ladder(words: impl IntoIterator<Item = &'a str>) -> Self {
        Self { words: words.into_iter().map(Cow::Borrowed).collect(), ..Self::default() }
    }

    /// Fills in the ends that the row does not give, and folds its words.
    pub fn complete(mut self, options: &'a RowOptions) -> Result<Self, RowFault> {
        if self.begin.is_empty() && self.end.is_empty() && !self.words.is_empty() {
            let has_no_ends = options.begin.is_none() && options.end.is_none();
            match options.kind {
                Kind::Queries if !looks_like_ladder(&self.words) => return Err(RowFault::NoPair),
                // A ladder written down the page would otherwise be a solved attempt on each line.
                Kind::Attempts if has_no_ends && self.words.len() == 1 => {
                    return Err(RowFault::LoneWord);
                }
                _ => {}
            }
        }
        for (word, given, played, name) in [
            (&mut self.begin, &options.begin, self.words.first(), "begin"),
            (&mut self.end, &options.end, self.words.last(), "end"),
        ] {
            if word.is_empty() {
                let found = given.as_deref().map(Cow::from).or(played.cloned());
                *word = found.ok_or(RowFault::Missing(name))?;
            }
        }
        if options.fold.is_active() {
            let lists = self.words.iter_mut().chain(self.word_list.iter_mut().flatten());
            for word in lists.chain([&mut self.begin, &mut self.end]) {
                *word = options.fold.apply(mem::take(word));
            }
        }
        Ok(self)
    }

    pub(super) fn of_cells(cells: &'a Cells, options: &RowOptions) -> Result<Self, RowFault> {
        let is_ladder = |cell: &str| cell.contains(char::is_whitespace);
        let has_own_ladder =
            || matches!(cells.filled().collect::<Vec<_>>()[..], [_, _, last] if is_ladder(last));
        if options.kind == Kind::Queries && !(options.own_ladders && has_own_ladder()) {
            return Self::query((0..cells.len()).map(|at| cells.cell(at)), options);
        }
        Ok(match cells.filled().collect::<Vec<_>>()[..] {
            [ladder] => Self::ladder(ladder_words(ladder)),
            [begin, end, ladder] if is_ladder(ladder) => {
                Self { words: Self::ladder(ladder_words(ladder)).words, ..Self::pair(begin, end) }
            }
            _ => Self::ladder(cells.filled()),
        })
    }

    /// A row that is written in one piece of text, with spaces or arrows between its words.
    pub(super) fn of_words(text: &'a str, options: &RowOptions) -> Result<Self, RowFault> {
        match options.kind {
            Kind::Queries => Self::query(ladder_words(text).map(Cell::Text), options),
            Kind::Attempts => Ok(Self::ladder(ladder_words(text))),
        }
    }

    /// `cold -> cord -> card`, or a line of our own text output:
    /// `cold -> warm  4 steps: cold cord card ward warm`.
    pub(super) fn of_arrows(line: &'a str, options: &RowOptions) -> Option<Result<Self, RowFault>> {
        let mut tokens = line.split_whitespace();
        let (begin, arrow, end) = (tokens.next()?, tokens.next()?, tokens.next()?);
        if !is_arrow(arrow) {
            return None;
        }
        Some(match tokens.clone().next() {
            Some(remark) if !is_arrow(remark) && options.has_fixed_end() => {
                Err(RowFault::NotOneWord(2))
            }
            Some(remark) if !is_arrow(remark) => {
                let mut others = Vec::new();
                // A line of a schedule has its date next, and later its par, as in `4 steps:`.
                if options.keep_columns && remark.split('-').map(str::len).eq([4, 2, 2]) {
                    let mut neighbours = tokens.clone().zip(tokens.clone().skip(1));
                    let par = neighbours.find(|(_, unit)| matches!(*unit, "step:" | "steps:"));
                    others.push(("date".into(), Cell::Text(remark)));
                    others.extend(par.map(|(steps, _)| ("steps".into(), Cell::Text(steps))));
                }
                let played = tokens.skip_while(|token| !token.ends_with(':')).skip(1);
                Ok(Self { words: Self::ladder(played).words, others, ..Self::pair(begin, end) })
            }
            _ if begin.starts_with('#') => return None,
            _ => Self::of_words(line, options),
        })
    }

    fn query(
        cells: impl Iterator<Item = Cell<'a>>,
        options: &RowOptions,
    ) -> Result<Self, RowFault> {
        let filled: Vec<_> =
            cells.enumerate().filter(|(_, cell)| !cell.text().is_empty()).collect();
        let wanted = if options.has_fixed_end() { 1 } else { 2 };
        let (mut row, mut words) = (Self::default(), Vec::with_capacity(2));
        for &(column, cell) in &filled {
            let word = word_in(cell, "list of words")?;
            // A number beside the words is their id or their expected length.
            if filled.len() <= wanted || !is_number(&word) {
                words.push(word);
            } else if options.keep_columns {
                row.others.push((numbered_heading(column), cell));
            }
        }
        match (&mut words[..], wanted) {
            ([begin, end], 2) => (row.begin, row.end) = (mem::take(begin), mem::take(end)),
            ([end], 1) if options.begin.is_some() => row.end = mem::take(end),
            ([begin], _) if filled.len() == 1 || wanted == 1 => row.begin = mem::take(begin),
            (_, 1) => return Err(RowFault::NotOneWord(filled.len())),
            (ladder, _) if looks_like_ladder(ladder) => row.words = words,
            _ => return Err(RowFault::NotAPair(filled.len())),
        }
        Ok(row)
    }
}
