//! The line that names a table's columns.

use super::headings::{Role, meaning_of};
use super::ladder::{ladder_words, looks_like_ladder};
use super::layout::Layout;
use super::options::{Kind, RowOptions};
use super::row::Row;
use crate::error::RowFault;
use crate::input::{Cells, is_number};

pub struct Header {
    /// The line itself, which comes again where files were joined.
    text: String,
    pub delimiter: u8,
    pub layout: Layout,
    headings: Cells,
}

impl Header {
    pub fn of(line: &str, cells: &Cells, options: &RowOptions) -> Option<Self> {
        let layout = Layout::of(cells, options);
        let named = || Role::all_named(options).map(|(role, _)| role);
        let is_known =
            |&at: &usize| layout.reads(at) || meaning_of(cells.get(at), options).is_some();
        // A sentence may well hold "from" and "to", so between spaces most cells must be known.
        let known = (0..cells.len()).filter(is_known).count();
        let is_prose = cells.delimiter() == b' ' && known * 2 <= cells.len();
        let names_parts = match options.kind {
            Kind::Queries if options.has_fixed_end() => {
                layout.has_ends(options) && !layout.is_blank() && !cells.iter().any(is_number)
            }
            _ => layout.has(Role::Begin) && layout.has(Role::End) || layout.has(Role::Ladder),
        };
        let is_header = match named().next() {
            Some(_) => named().all(|role| layout.has(role)),
            None => names_parts && !is_prose,
        };
        // Replies have spaces and commas of their own.
        let delimiter = if layout.is_reply && cells.len() == 1 { b'\t' } else { cells.delimiter() };
        is_header.then(|| Self {
            text: line.to_owned(),
            delimiter,
            layout,
            headings: cells.iter().collect(),
        })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Under a query's lone heading, the same text again is a word.
    pub fn is_repeated_by(&self, line: &str) -> bool {
        self.text == line && (self.layout.width > 1 || self.layout.has(Role::Ladder))
    }

    /// Whether the columns are just `begin` and `end`, in that order.
    pub fn is_plain_pair(&self) -> bool {
        (self.layout.begin, self.layout.end, self.layout.width) == (Some(0), Some(1), 2)
    }

    pub fn is_reply_at(&self, column: usize) -> bool {
        self.layout.is_reply && self.layout.ladder.contains(&column)
    }

    /// Whether a line below this header has a ladder in the ladder's columns.
    pub fn finds_ladder(&self, line: &str, options: &RowOptions) -> bool {
        let mut cells = Cells::new(self.delimiter);
        cells.split(line).is_ok()
            && self.row(&cells, options).is_ok_and(|row| looks_like_ladder(&row.words))
    }

    pub fn row<'a>(&'a self, cells: &'a Cells, options: &RowOptions) -> Result<Row<'a>, RowFault> {
        let Layout { width, ladder, is_reply, .. } = &self.layout;
        let mut beyond = cells.iter().skip(*width).filter(|cell| !cell.is_empty()).peekable();
        // A ladder in the last column may run on, a word to a cell.
        let runs_on = ladder.last() == Some(&(width - 1)) && !is_reply;
        if !runs_on && beyond.peek().is_some() {
            return Err(RowFault::WiderThanHeader(*width));
        }
        let mut row = self.layout.row(&self.headings, cells, options)?;
        row.words.extend(beyond.flat_map(ladder_words).map(Into::into));
        Ok(row)
    }
}
