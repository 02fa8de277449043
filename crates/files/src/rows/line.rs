//! Makes a row of each line, whichever form it has.

use super::header::Header;
use super::json_row::JsonRow;
use super::notes::Notes;
use super::options::{Kind, RowOptions};
use super::row::Row;
use crate::error::{Cause, RowFault};
use crate::input::{Cells, DELIMITERS, Lines, has_content};

/// The most of a line that `plain_pair` looks at.
const LONGEST_PLAIN: usize = 256;

/// What a line turned out to be. A position is one in `LineParser::cells`.
pub enum Form<'a> {
    Nothing,
    RepeatedHeader,
    Arrows(Row<'a>),
    Json,
    Cells(usize),
    /// A quote is open in this column, which holds more than one word and so may hold line breaks.
    OpenProse {
        at: usize,
        column: usize,
    },
}

pub struct LineParser<'o> {
    options: &'o RowOptions,
    header: Option<Header>,
    /// One for each delimiter, in order of preference.
    cells: Vec<Cells>,
    json: JsonRow,
    expects_plain_pairs: bool,
}

impl<'o> LineParser<'o> {
    pub fn new(options: &'o RowOptions) -> Self {
        Self {
            options,
            header: None,
            cells: options.delimiter.into_iter().chain(DELIMITERS).map(Cells::new).collect(),
            json: JsonRow::default(),
            expects_plain_pairs: options.kind == Kind::Queries && !options.has_fixed_end(),
        }
    }

    /// The lines from now on are this header's rows.
    pub fn set_header(&mut self, header: Header) {
        self.expects_plain_pairs &= header.is_plain_pair();
        self.header = Some(header);
    }

    /// The cells of a line, as if there were no header.
    pub fn cells_of(&mut self, line: &str) -> Option<&Cells> {
        self.split_freely(line).ok().map(|at| &self.cells[at])
    }

    /// Whether a line marks its file as pairs: by a header, by JSON keys or by arrows.
    pub fn names_a_pair(&mut self, line: &str, next_line: &str) -> bool {
        match self.split(line) {
            Ok(Form::Json) => {
                self.json.is_object() && self.row(Form::Json, &mut Notes::default()).is_ok()
            }
            Ok(Form::Arrows(_)) => true,
            _ => self.as_header(line).is_some_and(|header| {
                header.layout.has_ends(self.options) || header.finds_ladder(next_line, self.options)
            }),
        }
    }

    /// The row at the start of some text and the bytes of its line, if that is two words of a to z
    /// around one delimiter. Nearly every line of a large file is like this.
    #[inline]
    pub fn plain_pair<'a>(&self, text: &'a [u8]) -> Option<([&'a str; 2], usize)> {
        let text =
            &text[..text.len().min(if self.expects_plain_pairs { LONGEST_PLAIN } else { 0 })];
        let word_end = |start: usize| {
            let letters = text[start..].iter().position(|byte| !byte.is_ascii_lowercase())?;
            (letters > 0).then_some(start + letters)
        };
        let middle = word_end(0)?;
        let end = word_end(middle + 1)?;
        let line_end = match text[end..] {
            [b'\n', ..] => 1,
            [b'\r', b'\n', ..] => 2,
            _ => return None,
        };
        let line = str::from_utf8(&text[..end]).ok()?;
        let fits = match &self.header {
            Some(header) => header.delimiter == text[middle] && header.text() != line,
            None => DELIMITERS.contains(&text[middle]),
        };
        fits.then(|| ([&line[..middle], &line[middle + 1..]], end + line_end))
    }

    pub fn split<'a>(&mut self, line: &'a str) -> Result<Form<'a>, RowFault> {
        let header = self.header.as_ref();
        if header.is_some_and(|header| header.is_repeated_by(line)) {
            return Ok(Form::RepeatedHeader);
        }
        let is_tabular = header.is_some_and(|header| {
            header.is_reply_at(0) || line.as_bytes().contains(&header.delimiter)
        });
        let trimmed = line.trim();
        let inside = trimmed.strip_prefix(['{', '[']).map(str::trim_start);
        if inside.is_some_and(|inside| inside.starts_with('"') || !is_tabular) {
            match self.json.split(trimmed.trim_end_matches(','), self.options) {
                Ok(()) => return Ok(Form::Json),
                Err(error) if Row::of_arrows(line, self.options).is_none() => {
                    return Err(RowFault::Json(error.column()));
                }
                Err(_) => {}
            }
        }
        if !is_tabular && let Some(row) = Row::of_arrows(line, self.options) {
            return row.map(Form::Arrows);
        }
        if !has_content(line) {
            return Ok(Form::Nothing);
        }
        let Some(header) = header else { return self.split_freely(line).map(Form::Cells) };
        let at = self.cells.iter().position(|cells| cells.delimiter() == header.delimiter);
        let at = at.expect("the header was split by one of these");
        match self.cells[at].split(line).map_err(|open| open.column) {
            Ok(()) => Ok(Form::Cells(at)),
            Err(column) if [header.layout.begin, header.layout.end].contains(&Some(column)) => {
                Err(RowFault::OpenQuote)
            }
            Err(column) => Ok(Form::OpenProse { at, column }),
        }
    }

    /// Takes the further lines of a row that is `OpenProse`, if they close its quote.
    pub fn join<'a>(
        &mut self,
        form: Form<'a>,
        first: &str,
        lines: &mut Lines<'_>,
    ) -> Result<Form<'a>, Cause> {
        let Form::OpenProse { at, column } = form else { return Ok(form) };
        let is_reply = self.header.as_ref().is_some_and(|header| header.is_reply_at(column));
        Ok(if self.cells[at].split_across(first, lines, is_reply)? {
            Form::Cells(at)
        } else {
            form
        })
    }

    pub fn row<'a>(
        &'a mut self,
        form: Form<'a>,
        notes: &mut Notes,
    ) -> Result<Option<Row<'a>>, RowFault> {
        let row = match form {
            Form::Nothing | Form::RepeatedHeader => return Ok(None),
            Form::Arrows(row) => row,
            Form::Json => return self.json.row(self.options, notes).map(Some),
            Form::Cells(at) if self.cells[at].filled().next().is_none() => return Ok(None),
            Form::Cells(at) => match &self.header {
                Some(header) => {
                    let mut row = header.row(&self.cells[at], self.options)?;
                    header.layout.finish_row(&mut row, &self.cells[at], self.options, notes);
                    row
                }
                None => Row::of_cells(&self.cells[at], self.options)?,
            },
            Form::OpenProse { .. } => return Err(RowFault::OpenQuote),
        };
        row.complete(self.options).map(Some)
    }

    pub fn as_header(&mut self, line: &str) -> Option<Header> {
        let Form::Cells(at) = self.split(line).ok()? else { return None };
        Header::of(line, &self.cells[at], self.options)
    }

    /// Splits at the first delimiter that parts the line. With no header, each
    /// line goes by its own, since a pipe's later lines cannot be consulted.
    fn split_freely(&mut self, line: &str) -> Result<usize, RowFault> {
        let (mut fallback, mut open_quote) = (None, false);
        for (at, cells) in self.cells.iter_mut().enumerate() {
            let applies = match cells.delimiter() {
                // In `Spring pairs,,` the space is within a cell.
                b' ' => !line.trim_end().ends_with([',', ';']),
                delimiter => line.as_bytes().contains(&delimiter),
            };
            match applies.then(|| cells.split(line)) {
                Some(Ok(())) if cells.filled().count() > 1 => return Ok(at),
                Some(Ok(())) => fallback = fallback.or(Some(at)),
                Some(Err(_)) => open_quote = true,
                None => {}
            }
        }
        fallback.filter(|_| !open_quote).ok_or(RowFault::OpenQuote)
    }
}
