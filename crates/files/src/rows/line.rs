//! Makes a row of each line, whichever form it has, and finds the header among the first lines.

use std::sync::Arc;

use rungs_core::dictionary::quoted;

use super::headings::{ColumnRoles, Role, meaning_of};
use super::json::JsonRow;
use super::notes::Notes;
use super::row::{
    Row, RowKind, RowOptions, is_arrow, ladder_words, looks_like_ladder, one_edit_apart,
};
use crate::input::{
    Cells, DELIMITERS, EARLY_ROWS, Line, Lines, OPEN_QUOTE, Step, has_content, is_letters,
    is_number,
};
use crate::message::ReadError;

/// The most of a line that `plain_pair` looks at.
const LONGEST_PLAIN: usize = 256;

/// What a line turned out to be. A position is one in `LineParser::cells`.
pub enum LineForm<'a> {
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
    header: Option<Arc<Header>>,
    /// One for each delimiter, in order of preference.
    cells: Vec<Cells>,
    json: JsonRow,
    expects_plain_pairs: bool,
}

impl<'o> LineParser<'o> {
    pub fn new(options: &'o RowOptions) -> Self {
        let folds_plain_words = options.fold.replacements().any(|(letter, _)| letter.is_ascii());
        Self {
            options,
            header: None,
            cells: options.delimiter.into_iter().chain(DELIMITERS).map(Cells::new).collect(),
            json: JsonRow::default(),
            expects_plain_pairs: options.kind == RowKind::Queries
                && !options.has_fixed_end()
                && !folds_plain_words,
        }
    }

    /// The lines from now on are this header's rows.
    pub fn set_header(&mut self, header: Arc<Header>) {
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
            Ok(LineForm::Json) => {
                self.json.is_object() && self.row(LineForm::Json, &mut Notes::default()).is_ok()
            }
            Ok(LineForm::Arrows(_)) => true,
            _ => self.as_header(line).is_some_and(|header| {
                header.roles.has_ends(self.options) || header.finds_ladder(next_line, self.options)
            }),
        }
    }

    /// The row at the start of some text and the bytes of its line, if that is two words of a to z
    /// around one delimiter. Nearly every line of a large file is like this.
    #[inline(always)]
    pub fn plain_pair<'a>(&self, text: &'a [u8]) -> Option<([&'a str; 2], usize)> {
        let text =
            &text[..text.len().min(if self.expects_plain_pairs { LONGEST_PLAIN } else { 0 })];
        #[inline(always)]
        fn word_end(text: &[u8], start: usize) -> Option<usize> {
            let letters = text[start..].iter().position(|byte| !byte.is_ascii_lowercase())?;
            (letters > 0).then_some(start + letters)
        }
        let middle = word_end(text, 0)?;
        let end = word_end(text, middle + 1)?;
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

    pub fn split<'a>(&mut self, line: &'a str) -> Result<LineForm<'a>, ReadError> {
        let header = self.header.as_ref();
        if header.is_some_and(|header| header.is_repeated_by(line)) {
            return Ok(LineForm::RepeatedHeader);
        }
        let is_tabular = header.is_some_and(|header| {
            header.is_reply_at(0) || line.as_bytes().contains(&header.delimiter)
        });
        let trimmed = line.trim();
        let inside = trimmed.strip_prefix(['{', '[']).map(str::trim_start);
        if inside.is_some_and(|inside| inside.starts_with('"') || !is_tabular) {
            match self.json.split(trimmed.trim_end_matches(','), self.options) {
                Ok(()) => return Ok(LineForm::Json),
                Err(error) if Row::of_arrows(line, self.options).is_none() => {
                    return Err(ReadError::new(format!(
                        "it is not valid JSON, at column {}",
                        error.column()
                    )));
                }
                Err(_) => {}
            }
        }
        if !is_tabular && let Some(row) = Row::of_arrows(line, self.options) {
            return row.map(LineForm::Arrows);
        }
        if !has_content(line) {
            return Ok(LineForm::Nothing);
        }
        let Some(header) = header else { return self.split_freely(line).map(LineForm::Cells) };
        let at = self.cells.iter().position(|cells| cells.delimiter() == header.delimiter);
        let at = at.expect("the header was split by one of these");
        match self.cells[at].split(line).map_err(|open| open.column) {
            Ok(()) => Ok(LineForm::Cells(at)),
            Err(column) if [header.roles.begin, header.roles.end].contains(&Some(column)) => {
                Err(ReadError::new(OPEN_QUOTE))
            }
            Err(column) => Ok(LineForm::OpenProse { at, column }),
        }
    }

    /// Takes the further lines of a row that is `OpenProse`, if they close its quote.
    pub fn join<'a>(
        &mut self,
        form: LineForm<'a>,
        first: &str,
        lines: &mut Lines<'_>,
    ) -> Result<LineForm<'a>, ReadError> {
        let LineForm::OpenProse { at, column } = form else { return Ok(form) };
        let is_reply = self.header.as_ref().is_some_and(|header| header.is_reply_at(column));
        Ok(if self.cells[at].split_across(first, lines, is_reply)? {
            LineForm::Cells(at)
        } else {
            form
        })
    }

    pub fn row<'a>(
        &'a mut self,
        form: LineForm<'a>,
        notes: &mut Notes,
    ) -> Result<Option<Row<'a>>, ReadError> {
        let row = match form {
            LineForm::Nothing | LineForm::RepeatedHeader => return Ok(None),
            LineForm::Arrows(row) => row,
            LineForm::Json => return self.json.row(self.options, notes).map(Some),
            LineForm::Cells(at) if self.cells[at].filled().next().is_none() => return Ok(None),
            LineForm::Cells(at) => match &self.header {
                Some(header) => {
                    let mut row = header.row(&self.cells[at], self.options)?;
                    header.roles.finish_row(&mut row, &self.cells[at], self.options, notes);
                    row
                }
                None => Row::of_cells(&self.cells[at], self.options)?,
            },
            LineForm::OpenProse { .. } => return Err(ReadError::new(OPEN_QUOTE)),
        };
        row.complete(self.options).map(Some)
    }

    pub fn as_header(&mut self, line: &str) -> Option<Header> {
        let LineForm::Cells(at) = self.split(line).ok()? else { return None };
        Header::of(line, &self.cells[at], self.options)
    }

    /// Splits at the first delimiter that parts the line. With no header, each
    /// line goes by its own, since a pipe's later lines cannot be consulted.
    fn split_freely(&mut self, line: &str) -> Result<usize, ReadError> {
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
        fallback.filter(|_| !open_quote).ok_or_else(|| ReadError::new(OPEN_QUOTE))
    }
}

pub struct Header {
    /// The line itself, which comes again where files were joined.
    text: String,
    pub delimiter: u8,
    pub roles: ColumnRoles,
    headings: Cells,
}

impl Header {
    pub fn of(line: &str, cells: &Cells, options: &RowOptions) -> Option<Self> {
        let roles = ColumnRoles::of(cells, options);
        let named = || Role::all_named(options).map(|(role, _)| role);
        let is_known =
            |&at: &usize| roles.reads(at) || meaning_of(cells.get(at), options).is_some();
        // A sentence may well hold "from" and "to", so between spaces most cells must be known.
        let known = (0..cells.len()).filter(is_known).count();
        let is_prose = cells.delimiter() == b' ' && known * 2 <= cells.len();
        let names_parts = match options.kind {
            RowKind::Queries if options.has_fixed_end() => {
                roles.has_ends(options) && !roles.is_blank() && !cells.iter().any(is_number)
            }
            _ => roles.has(Role::Begin) && roles.has(Role::End) || roles.has(Role::Ladder),
        };
        let is_header = match named().next() {
            Some(_) => named().all(|role| roles.has(role)),
            None => names_parts && !is_prose,
        };
        // A lone column of replies is split only at tabs, since replies hold spaces and commas.
        let delimiter = if roles.is_reply && cells.len() == 1 { b'\t' } else { cells.delimiter() };
        is_header.then(|| Self {
            text: line.to_owned(),
            delimiter,
            roles,
            headings: cells.iter().collect(),
        })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Under a query's lone heading, the same text again is a word.
    pub fn is_repeated_by(&self, line: &str) -> bool {
        self.text == line && (self.roles.width > 1 || self.roles.has(Role::Ladder))
    }

    /// Whether the columns are just `begin` and `end`, in that order.
    pub fn is_plain_pair(&self) -> bool {
        (self.roles.begin, self.roles.end, self.roles.width) == (Some(0), Some(1), 2)
    }

    pub fn is_reply_at(&self, column: usize) -> bool {
        self.roles.is_reply && self.roles.ladder.contains(&column)
    }

    /// Whether a line below this header has a ladder in the ladder's columns.
    pub fn finds_ladder(&self, line: &str, options: &RowOptions) -> bool {
        let mut cells = Cells::new(self.delimiter);
        cells.split(line).is_ok()
            && self.row(&cells, options).is_ok_and(|row| looks_like_ladder(&row.words))
    }

    pub fn row<'a>(&'a self, cells: &'a Cells, options: &RowOptions) -> Result<Row<'a>, ReadError> {
        let ColumnRoles { width, ladder, is_reply, .. } = &self.roles;
        let mut beyond = cells.iter().skip(*width).filter(|cell| !cell.is_empty()).peekable();
        // A ladder in the last column may run on, a word to a cell.
        let runs_on = ladder.last() == Some(&(width - 1)) && !is_reply;
        if !runs_on && beyond.peek().is_some() {
            return Err(ReadError::new(format!("it has more fields than the header's {width}")));
        }
        let mut row = self.roles.row(&self.headings, cells, options)?;
        row.words.extend(beyond.flat_map(ladder_words).map(Into::into));
        Ok(row)
    }
}

/// Looks for a header among the early lines, but never waits on a pipe once it has a row to
/// answer. `is_table` says that one is expected.
pub fn find_header(
    options: &RowOptions,
    lines: &mut Lines<'_>,
    is_table: bool,
    notes: &mut Notes,
) -> Result<Option<Header>, ReadError> {
    let named: Vec<_> = Role::all_named(options).collect();
    let mut parser = LineParser::new(options);
    let mut early: Vec<Line> = Vec::new();
    let (mut has_row, mut has_json, mut found) = (false, false, None);
    while early.len() < EARLY_ROWS {
        let mut line = Line::default();
        match lines.step(&mut line)? {
            Step::Drained if !has_row && found.is_none() => continue,
            Step::Drained | Step::End => break,
            Step::Line => {}
        }
        let header = parser.as_header(&line.text).filter(|header| {
            let has_ends = header.roles.has(Role::Begin) && header.roles.has(Role::End);
            !options.no_header
                && (found.is_none() || has_ends)
                && (!named.is_empty() || !is_among_rows(header, &early, is_table, options))
        });
        let form = parser.split(&line.text);
        has_json |= matches!(form, Ok(LineForm::Json));
        let row = form.and_then(|form| parser.row(form, &mut Notes::default()));
        has_row |= matches!(row, Ok(Some(_))) && (named.is_empty() || has_json);
        early.push(line);
        if let Some(header) = header {
            // `Solution` alone may be a title, above the true header.
            let may_be_title = header.roles.has(Role::Ladder)
                && (header.roles.width == 1 || options.kind == RowKind::Queries);
            found = Some((early.len() - 1, header));
            if !may_be_title {
                break;
            }
        }
    }
    // `path,wash` is a query, and `id,solution` a header. Only the rows below tell them apart.
    let found = found.filter(|(at, header)| {
        let has_ladders =
            || early[at + 1..].iter().any(|row| header.finds_ladder(&row.text, options));
        options.kind == RowKind::Attempts || !header.roles.has(Role::Ladder) || has_ladders()
    });
    if let Some((at, header)) = found {
        lines.put_back(early.split_off(at + 1));
        if early[..at].iter().any(|title| has_content(&title.text) || title.fault.is_some()) {
            notes.add(format!("passed over what is above the header, line {}", early[at].number));
        }
        header.roles.report(options, notes);
        return Ok(Some(header));
    }
    // The user named columns, so reading the rows by position would be wrong.
    if !named.is_empty() && !has_json && early.iter().any(|line| has_content(&line.text)) {
        let is_absent = |name: &str| {
            !early.iter().any(|line| line.text.to_lowercase().contains(&name.to_lowercase()))
        };
        let (role, name) = named.iter().find(|(_, name)| is_absent(name)).unwrap_or(&named[0]);
        return Err(ReadError::no_such_column(role.option(), &quoted(name)));
    }
    lines.put_back(early);
    Ok(None)
}

/// Whether a supposed header is really a row: `source target` among queries is one more query.
fn is_among_rows(header: &Header, above: &[Line], is_table: bool, options: &RowOptions) -> bool {
    let mut parser = LineParser::new(options);
    let (kind, has_fixed_end) = (options.kind, options.has_fixed_end());
    let mut is_typical = |line: &str| {
        let Some(cells) = parser.cells_of(line) else { return false };
        let words: Vec<_> = cells.filled().filter(|c| !has_fixed_end || !is_number(c)).collect();
        words.iter().all(|word| word.len() < 256 && is_letters(word))
            && match kind {
                RowKind::Queries if has_fixed_end => words.len() == 1,
                RowKind::Queries => words.len() == 2 && cells.delimiter() == header.delimiter,
                RowKind::Attempts => words.windows(2).any(|pair| one_edit_apart(pair[0], pair[1])),
            }
    };
    let below_rows = above.iter().any(|line| is_typical(&line.text));
    match kind {
        RowKind::Queries if header.roles.has(Role::Ladder) => below_rows,
        // In a plain list, `start` is a word even on the first line.
        RowKind::Queries => (below_rows || has_fixed_end && !is_table) && is_typical(header.text()),
        RowKind::Attempts => below_rows || is_typical(header.text()),
    }
}

/// Gives `take` the attempt that some arguments make. One argument, or several with commas or
/// arrows between them, is read as a line of a file is. Otherwise each is a word.
pub fn read_arguments<T>(
    arguments: &[String],
    options: &RowOptions,
    take: impl FnOnce(Row<'_>) -> T,
) -> Result<T, ReadError> {
    let is_punctuated = |argument: &String| argument.ends_with([',', ';']) || is_arrow(argument);
    let (line, mut parser) = (arguments.join(" "), LineParser::new(options));
    if arguments.len() == 1 || arguments.iter().any(is_punctuated) {
        let form = parser.split(&line)?;
        if let Some(row) = parser.row(form, &mut Notes::default())? {
            return Ok(take(row));
        }
    }
    Row::ladder(arguments.iter().map(String::as_str)).complete(options).map(take)
}
