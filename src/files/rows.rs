//! Streams a query or attempt file in constant memory. A bad row costs no other.

use std::{io::Read, ops::ControlFlow};

use serde_json::Value;

use super::{
    Cause, EARLY_ROWS, Kind, ReadError, Row, RowFault, Source,
    cells::{Cells, DELIMITERS},
    entries::is_letters,
    header::Header,
    lines::{Line, Lines, Step, content_lines, has_content},
};

pub struct RowOptions {
    pub kind: Kind,
    /// Tried before the usual ones.
    pub delimiter: Option<u8>,
    pub no_header: bool,
}

impl RowOptions {
    pub fn new(kind: Kind) -> Self {
        Self { kind, delimiter: None, no_header: false }
    }
}

pub enum Event<'a> {
    Row(Row<'a>),
    Bad {
        line: u64,
        fault: RowFault,
    },
    /// A decision about the file that its user should know of.
    Note(String),
    /// Nothing more has arrived, so the next event may be long in coming.
    Drained {
        bytes_read: u64,
    },
}

/// Reads until the end, or until `each` breaks.
pub fn read_rows(
    source: &Source,
    options: &RowOptions,
    each: impl FnMut(Event<'_>) -> ControlFlow<()>,
) -> Result<(), ReadError> {
    source.open().and_then(|text| read(text, options, each)).map_err(|cause| source.error(cause))
}

pub(super) fn read(
    text: impl Read,
    options: &RowOptions,
    mut each: impl FnMut(Event<'_>) -> ControlFlow<()>,
) -> Result<(), Cause> {
    let mut lines = Lines::new(text);
    let mut parser = Parser::new(options);
    for note in parser.read_header(&mut lines, options.no_header)? {
        if each(Event::Note(note)).is_break() {
            return Ok(());
        }
    }
    let (mut line, mut is_empty) = (Line::default(), true);
    loop {
        let drained = Event::Drained { bytes_read: lines.bytes_read() };
        let event = match lines.step(&mut line)? {
            Step::End if is_empty => {
                let _ = each(Event::Note("it has no rows".into()));
                return Ok(());
            }
            Step::End => return Ok(()),
            Step::Drained => drained,
            Step::Line => {
                let mut form = line.fault.take().map_or_else(|| parser.split(&line.text), Err);
                if let Ok(Form::OpenNote(at)) = form {
                    if each(drained).is_break() {
                        return Ok(());
                    }
                    if parser.cells[at].split_across(&line.text, &mut lines)? {
                        form = Ok(Form::Cells(at));
                    }
                }
                match form.and_then(|form| parser.row(form)) {
                    Ok(Some(row)) => Event::Row(row),
                    Ok(None) => continue,
                    Err(fault) => Event::Bad { line: line.number, fault },
                }
            }
        };
        is_empty &= matches!(event, Event::Drained { .. });
        if each(event).is_break() {
            return Ok(());
        }
    }
}

/// Whether some text marks itself as pairs, by a header, JSON keys or arrows.
pub(super) fn names_its_pairs(text: &str) -> bool {
    let mut parser = Parser::new(&RowOptions::new(Kind::Queries));
    content_lines(text).take(EARLY_ROWS).any(|line| match parser.split(line) {
        Ok(Form::Json) => parser.json.is_object() && parser.row(Form::Json).is_ok(),
        Ok(Form::Arrows(_)) => true,
        _ => parser.as_header(line).is_some(),
    })
}

/// What a line turned out to be. A position is one in `Parser::cells`.
enum Form<'a> {
    Nothing,
    Pair(Row<'a>),
    Arrows(Row<'a>),
    Json,
    Cells(usize),
    /// A quote is open in a column that is not read, so it may hold line breaks.
    OpenNote(usize),
}

struct Parser {
    kind: Kind,
    header: Option<Header>,
    /// One for each delimiter, in order of preference.
    cells: Vec<Cells>,
    json: Value,
}

impl Parser {
    fn new(options: &RowOptions) -> Self {
        let cells = options.delimiter.into_iter().chain(DELIMITERS).map(Cells::new).collect();
        Self { kind: options.kind, header: None, cells, json: Value::Null }
    }

    /// Looks for a header among the early lines, but never waits on a pipe once
    /// it has a row to answer. Gives notes for the user.
    fn read_header(
        &mut self,
        lines: &mut Lines<impl Read>,
        no_header: bool,
    ) -> Result<Vec<String>, Cause> {
        let mut early: Vec<Line> = Vec::new();
        let mut has_row = false;
        while early.len() < EARLY_ROWS {
            let mut line = Line::default();
            match lines.step(&mut line)? {
                Step::Drained if !has_row => continue,
                Step::Drained | Step::End => break,
                Step::Line => {}
            }
            if !has_row && starts_json_document(&line.text) {
                return Err(Cause::JsonDocument);
            }
            if !no_header
                && let Some(header) = self.as_header(&line.text)
                && !self.is_among_rows(&header, &early)
            {
                let mut notes = Vec::new();
                if early.iter().any(|title| has_content(&title.text) || title.fault.is_some()) {
                    notes.push(format!(
                        "passed over what is above the header, line {}",
                        line.number
                    ));
                }
                if self.kind == Kind::Attempts && !header.has_words() {
                    notes.push("no column is headed `words`, so no row has a move".into());
                }
                self.header = Some(header);
                return Ok(notes);
            }
            has_row |= matches!(self.split(&line.text).and_then(|f| self.row(f)), Ok(Some(_)));
            early.push(line);
        }
        lines.put_back(early);
        Ok(Vec::new())
    }

    fn as_header(&mut self, line: &str) -> Option<Header> {
        let at = match self.split(line).ok()? {
            Form::Pair(_) | Form::Cells(_) => self.split_freely(line).ok()?,
            _ => return None,
        };
        Header::of(line, &self.cells[at], self.kind)
    }

    /// Headings are words too: `source target` among queries is one more query.
    fn is_among_rows(&mut self, header: &Header, above: &[Line]) -> bool {
        let kind = self.kind;
        let mut is_typical = |line: &str| {
            let Ok(at) = self.split_freely(line) else { return false };
            let words: Vec<_> = self.cells[at].filled().collect();
            let one_move = |pair: &[&str]| strsim::levenshtein(pair[0], pair[1]) == 1;
            words.iter().all(|word| word.len() < 256 && is_letters(word))
                && match kind {
                    Kind::Queries => {
                        words.len() == 2 && self.cells[at].delimiter() == header.delimiter
                    }
                    Kind::Attempts => words.windows(2).any(one_move),
                }
        };
        let below_rows = above.iter().any(|line| is_typical(&line.text));
        match kind {
            Kind::Queries => below_rows && is_typical(&header.text),
            Kind::Attempts => below_rows || is_typical(&header.text),
        }
    }

    fn split<'a>(&mut self, line: &'a str) -> Result<Form<'a>, RowFault> {
        let header = self.header.as_ref();
        if header.is_some_and(|header| header.text == line) {
            return Ok(Form::Nothing);
        }
        if self.kind == Kind::Queries
            && let Some((row, delimiter)) = Row::of_plain_pair(line)
            && header.is_none_or(|header| header.is_plain_pair() && header.delimiter == delimiter)
        {
            return Ok(Form::Pair(row));
        }
        let is_tabular = header.is_some_and(|header| line.as_bytes().contains(&header.delimiter));
        let trimmed = line.trim();
        let inside = trimmed.strip_prefix(['{', '[']).map(str::trim_start);
        if inside.is_some_and(|inside| inside.starts_with('"') || !is_tabular) {
            match serde_json::from_str(trimmed.trim_end_matches(',')) {
                Ok(value) => {
                    self.json = value;
                    return Ok(Form::Json);
                }
                Err(error) if Row::of_arrows(line, self.kind).is_none() => {
                    return Err(RowFault::Json(error.column()));
                }
                Err(_) => {}
            }
        }
        if !is_tabular && let Some(row) = Row::of_arrows(line, self.kind) {
            return row.map(Form::Arrows);
        }
        if !has_content(line) {
            return Ok(Form::Nothing);
        }
        let Some(header) = header else { return self.split_freely(line).map(Form::Cells) };
        let at = self.cells.iter().position(|cells| cells.delimiter() == header.delimiter);
        let at = at.expect("the header was split by one of these");
        match self.cells[at].split(line) {
            Ok(()) => Ok(Form::Cells(at)),
            Err(open) if header.reads(open.column) => Err(RowFault::OpenQuote),
            Err(_) => Ok(Form::OpenNote(at)),
        }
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

    fn row<'a>(&'a mut self, form: Form<'a>) -> Result<Option<Row<'a>>, RowFault> {
        let row = match form {
            Form::Nothing => return Ok(None),
            Form::Pair(row) | Form::Arrows(row) => row,
            Form::Json => Row::of_json(&mut self.json, self.kind)?,
            Form::Cells(at) if self.cells[at].filled().next().is_none() => return Ok(None),
            Form::Cells(at) => match &self.header {
                Some(header) => header.row(&self.cells[at])?,
                None => Row::of_cells(&self.cells[at], self.kind)?,
            },
            Form::OpenNote(_) => return Err(RowFault::OpenQuote),
        };
        // An attempt's words stand in for its ends.
        let needs_ends = self.kind == Kind::Queries || row.words.is_empty();
        match (row.begin, row.end) {
            ("", _) if needs_ends => Err(RowFault::Missing("begin")),
            (_, "") if needs_ends => Err(RowFault::Missing("end")),
            _ => Ok(Some(row)),
        }
    }
}

fn starts_json_document(line: &str) -> bool {
    let inside = line.trim().strip_prefix('[').map(str::trim_start);
    line.trim() == "{" || inside.is_some_and(|rest| rest.is_empty() || rest.starts_with(['{', '[']))
}
