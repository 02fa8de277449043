//! Where a row's parts are, among a table's headings or an object's keys.

use rungs_core::dictionary::quoted;

use super::headings::{Role, is_reply, meaning_of, own_ladder_rank};
use super::ladder::words_in;
use super::notes::Notes;
use super::options::{Kind, RowOptions};
use super::own_ladder::NO_OWN_LADDER;
use super::row::{Row, numbered_heading, word_in};
use crate::error::RowFault;
use crate::input::{Cell, Cells};
use crate::option_names::option;

#[derive(Clone, Default)]
pub struct Layout {
    pub begin: Option<usize>,
    pub end: Option<usize>,
    /// In order. There are several where each move has its own column.
    pub ladder: Vec<usize>,
    pub is_reply: bool,
    pub word_list: Option<usize>,
    /// Where a query may have its author's answer. It counts as one of the other columns too,
    /// since it may hold something else.
    pub own_ladder: Option<usize>,
    /// The columns up to the last that has a heading.
    pub width: usize,
    /// What was chosen or left unused.
    pub notes: Vec<String>,
}

impl Layout {
    pub fn of(headings: &Cells, options: &RowOptions) -> Self {
        let width = (0..headings.len()).rfind(|&at| !headings.get(at).is_empty());
        let mut layout = Self { width: width.map_or(0, |last| last + 1), ..Self::default() };
        let named = [Role::Begin, Role::End, Role::Ladder]
            .map(|role| role.named(options).and_then(|name| headings.position(name)));
        let meanings: Vec<_> = (0..headings.len())
            .filter(|&at| !named.contains(&Some(at)))
            .filter_map(|at| Some((at, meaning_of(headings.get(at), options)?)))
            .collect();
        let mut columns = |role: Role| -> Vec<usize> {
            if let Some(name) = role.named(options) {
                return headings.position(name).into_iter().collect();
            }
            let found = || meanings.iter().filter(|(_, meaning)| meaning.role == role);
            let Some(&(first, best)) = found().min_by_key(|(_, meaning)| meaning.rank) else {
                return Vec::new();
            };
            if best.rank == 0 {
                return vec![first];
            }
            if let Some(&(rival, _)) = found().find(|(_, meaning)| meaning.rank != best.rank) {
                let [first, rival] = [first, rival].map(|at| quoted(headings.get(at)));
                let flag = option(role.option());
                layout.notes.push(format!("read {first}, not {rival}; {flag} chooses the column"));
            }
            found().filter(|(_, meaning)| meaning.rank == best.rank).map(|&(at, _)| at).collect()
        };
        let [begin, end, word_list] =
            [Role::Begin, Role::End, Role::WordList].map(|role| columns(role).first().copied());
        layout.ladder = columns(Role::Ladder);
        layout.is_reply = layout.ladder.first().is_some_and(|&at| is_reply(headings.get(at)));

        let mut unless = |is_unused: bool, column: Option<usize>, why: &str| {
            let unused = column.filter(|_| is_unused).map(|at| quoted(headings.get(at)));
            layout.notes.extend(unused.map(|heading| format!("did not use {heading}: {why}")));
            column.filter(|_| !is_unused)
        };
        let given = |name| format!("{} is given", option(name));
        let is_query = options.kind == Kind::Queries;
        layout.begin = unless(is_query && options.begin.is_some(), begin, &given("begin"));
        layout.end = unless(is_query && options.end.is_some(), end, &given("end"));
        layout.word_list = unless(!options.word_lists, word_list, "one dictionary serves all rows");
        if is_query && !options.has_fixed_end() && Role::all_named(options).next().is_none() {
            layout.use_ladder_for_pair(headings, options);
        }
        if is_query && options.own_ladders {
            let unread = (0..layout.width).filter(|&at| ![begin, end].contains(&Some(at)));
            let ranked = unread.filter_map(|at| Some((own_ladder_rank(headings.get(at))?, at)));
            layout.own_ladder = ranked.min().map(|(_, at)| at);
        }
        layout
    }

    /// Reads a ladder in place of a query's pair, where the headings name only a ladder.
    fn use_ladder_for_pair(&mut self, headings: &Cells, options: &RowOptions) {
        let attempt = Self::of(headings, &RowOptions { kind: Kind::Attempts, ..options.clone() });
        // `word1` and `word2` are a pair, unless a `word3` follows.
        let is_in_ladder = |at| attempt.ladder.len() > 2 && attempt.ladder.contains(&at);
        if !attempt.is_reply && self.begin.into_iter().chain(self.end).all(is_in_ladder) {
            (self.begin, self.end, self.ladder) = (None, None, attempt.ladder);
        }
    }

    /// Whether rows will have both ends, from their columns or from the options.
    pub fn has_ends(&self, options: &RowOptions) -> bool {
        (self.begin.is_some() || options.begin.is_some())
            && (self.end.is_some() || options.end.is_some())
    }

    /// Whether no column is an end or a ladder.
    pub fn is_blank(&self) -> bool {
        self.begin.is_none() && self.end.is_none() && self.ladder.is_empty()
    }

    pub fn has(&self, role: Role) -> bool {
        self.first(role).is_some()
    }

    pub fn first(&self, role: Role) -> Option<usize> {
        match role {
            Role::Begin => self.begin,
            Role::End => self.end,
            Role::Ladder => self.ladder.first().copied(),
            Role::WordList => self.word_list,
        }
    }

    pub fn set(&mut self, role: Role, column: usize) {
        match role {
            Role::Begin => self.begin = Some(column),
            Role::End => self.end = Some(column),
            Role::Ladder => self.ladder = vec![column],
            Role::WordList => self.word_list = Some(column),
        }
    }

    pub fn reads(&self, column: usize) -> bool {
        [self.begin, self.end, self.word_list].contains(&Some(column))
            || self.ladder.binary_search(&column).is_ok()
    }

    /// Gives a query its author's answer, and tells of an attempt whose cell for its end is empty.
    pub fn finish_row<'a>(
        &self,
        row: &mut Row<'a>,
        cells: &'a Cells,
        options: &RowOptions,
        notes: &mut Notes,
    ) {
        if let Some(column) = self.own_ladder.filter(|_| row.words.is_empty())
            && !words_in(cells.cell(column), false).is_ok_and(|words| row.offer_ladder(words))
        {
            notes.add(NO_OWN_LADDER);
        }
        let takes_last_word = row.end.is_empty() && options.end.is_none() && !row.words.is_empty();
        if takes_last_word && self.has(Role::End) {
            notes.add(&end_from_ladder(options));
        }
    }

    /// Tells what was chosen, and whether a ladder or an end may have been overlooked.
    pub fn report(&self, options: &RowOptions, notes: &mut Notes) {
        self.notes.iter().for_each(|note| notes.add(note));
        let has_others = || (0..self.width).any(|column| !self.reads(column));
        if self.has(Role::Ladder) && !self.has(Role::End) && options.end.is_none() && has_others() {
            notes.add(&end_from_ladder(options));
        }
        if options.kind == Kind::Attempts && self.ladder.is_empty() && self.has_ends(options) {
            match &options.words_column {
                Some(name) => notes.add(&format!(
                    "a row that lacks {}, which {} names, has no move",
                    quoted(name),
                    option("words-column")
                )),
                None if has_others() => notes.add(&format!(
                    "no column is headed `words`, so the row has no move; name its ladder with {}",
                    option("words-column")
                )),
                None => {}
            }
        }
    }

    pub fn row<'a>(
        &self,
        headings: &'a Cells,
        cells: &'a Cells,
        options: &RowOptions,
    ) -> Result<Row<'a>, RowFault> {
        let word =
            |at: Option<usize>, what| word_in(at.map_or(Cell::Text(""), |at| cells.cell(at)), what);
        let (begin, end) = (word(self.begin, "begin")?, word(self.end, "end")?);
        let mut row = Row { begin, end, ..Row::default() };
        for &column in &self.ladder {
            row.words.append(&mut words_in(cells.cell(column), self.is_reply)?);
        }
        let list = self.word_list.map(|at| cells.cell(at)).filter(|cell| !cell.text().is_empty());
        row.word_list = list.map(|cell| words_in(cell, false)).transpose()?;
        if options.keep_columns {
            let other = |at: usize| -> (_, Cell<'a>) {
                let heading = headings.get(at);
                let heading =
                    if heading.is_empty() { numbered_heading(at) } else { heading.into() };
                (heading, cells.cell(at))
            };
            row.others = (0..self.width).filter(|&at| !self.reads(at)).map(other).collect();
        }
        Ok(row)
    }
}

/// The true ends may be under headings that rungs does not know, and an unfinished ladder would
/// then pass for a solved one.
fn end_from_ladder(options: &RowOptions) -> String {
    let [begin, end] = ["begin-column", "end-column"].map(option);
    match options.kind {
        Kind::Attempts => {
            format!("a row names no end, so its last word is the end; {end} names another column")
        }
        Kind::Queries => format!(
            "a row names no pair, so its ladder's ends are the pair; {begin} and {end} name other \
             columns"
        ),
    }
}
