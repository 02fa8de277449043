//! Streams a query or attempt file in constant memory, and goes on after a bad row.
//!
//! The reader cuts a file of lines into blocks, which other threads may turn into rows. It parses only
//! what cannot be cut blindly: the header, a row that may span lines, and a single JSON document.

use std::ops::ControlFlow;
use std::sync::Arc;

use rungs_core::work::piece_size;

use super::json::{is_document, read_json_rows, require_in_json};
use super::line::{Header, LineForm, LineParser, find_header};
use super::notes::{NO_ROWS, Notes};
use super::row::{EMPTY_DATES, Event, Row, RowKind, RowOptions};
use crate::input::{
    EARLY_ROWS, Line, LineBlock, Lines, Source, Step, Text, content_lines, is_number,
    lines_with_closed_quotes,
};
use crate::message::{ReadError, Tell};

/// A block of this size is under a millisecond of parsing.
const BLOCK_BYTES: usize = 128 << 10;
/// A block below this share of a full one is parsed by the reader, so that its rows share a batch with
/// their neighbours.
const LEAST_SHARE: usize = 32;

/// What the reader of a file gives next.
pub enum Arrival<'a> {
    /// What it has parsed itself.
    Event(Event<'a>),
    /// Lines that it has not looked into.
    Block(RowBlock),
}

/// Lines of a file, in which each row ends on the line that it starts on.
pub struct RowBlock {
    lines: LineBlock,
    header: Option<Arc<Header>>,
}

impl RowBlock {
    /// Gives the block's rows, bad rows and notes, until `each` breaks.
    #[inline]
    pub fn read(
        self,
        options: &RowOptions,
        mut each: impl FnMut(Event<'_>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        const IN_MEMORY: &str = "a block is in memory, and its lines are short";
        let (mut lines, mut line) = (self.lines.into_lines(), Line::default());
        let mut rows = LineRows::new(options, self.header);
        loop {
            let (ahead, number) = lines.ahead();
            if let Some(([begin, end], bytes)) = rows.parser.plain_pair(ahead) {
                each(Event::Row(Row { line: number, ..Row::pair(begin, end) }))?;
                lines.pass(bytes);
                continue;
            }
            match lines.step(&mut line).expect(IN_MEMORY) {
                Step::Line => rows.read(&mut line, &mut lines, &mut each).expect(IN_MEMORY)?,
                Step::Drained => {}
                Step::End => return ControlFlow::Continue(()),
            }
        }
    }
}

/// Reads until the end, or until `each` breaks. Several blocks may give the same note.
pub fn read_blocks(
    source: &Source,
    options: &RowOptions,
    each: impl FnMut(Arrival<'_>) -> ControlFlow<()>,
) -> Result<(), ReadError> {
    let result = source.open().and_then(|text| cut_text(text, source.is_table(), options, each));
    result.map_err(|cause| source.error(cause))
}

/// The same with every block parsed on this thread, and each note given once.
pub fn read_rows(
    source: &Source,
    options: &RowOptions,
    each: impl FnMut(Event<'_>) -> ControlFlow<()>,
) -> Result<(), ReadError> {
    let result = source.open().and_then(|text| read_text(text, source.is_table(), options, each));
    result.map_err(|cause| source.error(cause))
}

/// Reads a file in which one bad row fails the whole, until `each` breaks.
pub fn read_all_rows(
    source: &Source,
    options: &RowOptions,
    tell: Tell<'_>,
    each: impl FnMut(Row<'_>) -> ControlFlow<()>,
) -> Result<(), ReadError> {
    let text = source.open();
    text.and_then(|text| read_strictly(text, source, source.is_table(), options, tell, each))
        .map_err(|cause| source.error(cause))
}

pub fn read_strictly(
    text: Text<'_>,
    source: &Source,
    is_table: bool,
    options: &RowOptions,
    tell: Tell<'_>,
    mut each: impl FnMut(Row<'_>) -> ControlFlow<()>,
) -> Result<(), ReadError> {
    let mut result = Ok(());
    read_text(text, is_table, options, |event| {
        match event {
            Event::Row(row) => return each(row),
            Event::Bad { line, fault } => result = Err(fault.on_line(line)),
            Event::Note(note) => tell(source.note(note)),
            Event::Drained { .. } => {}
        }
        if result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    result
}

fn read_text(
    text: Text<'_>,
    is_table: bool,
    options: &RowOptions,
    mut each: impl FnMut(Event<'_>) -> ControlFlow<()>,
) -> Result<(), ReadError> {
    let (mut notes, mut is_empty) = (Notes::default(), true);
    let mut take = |event: Event<'_>| {
        is_empty &= matches!(event, Event::Drained { .. } | Event::Note(_));
        let flow = match event {
            Event::Note(note) => {
                notes.add(note);
                notes.untold().map(Event::Note).try_for_each(&mut each)
            }
            event => each(event),
        };
        is_empty &= flow.is_continue();
        flow
    };
    cut_text(text, is_table, options, |arrival| match arrival {
        Arrival::Event(event) => take(event),
        Arrival::Block(block) => block.read(options, &mut take),
    })?;
    if is_empty {
        let _ = each(Event::Note(NO_ROWS.into()));
    }
    Ok(())
}

/// `is_table` says that a header is expected.
fn cut_text(
    mut text: Text<'_>,
    is_table: bool,
    options: &RowOptions,
    mut each: impl FnMut(Arrival<'_>) -> ControlFlow<()>,
) -> Result<(), ReadError> {
    if text.note.take().is_some_and(|note| each(Arrival::Event(Event::Note(note))).is_break()) {
        return Ok(());
    }
    let is_document =
        text.look_ahead(|head, is_all| is_document(head, is_all, options))? == Some(true);
    require_in_json(&mut text, is_document, options)?;
    if is_document {
        let mut each = |event: Event<'_>| each(Arrival::Event(unless_empty_date(event, options)));
        read_json_rows(text, options, &mut each)
    } else {
        cut_lines(Lines::new(text), is_table, options, piece_size(BLOCK_BYTES), &mut each)
    }
}

fn unless_empty_date<'a>(event: Event<'a>, options: &RowOptions) -> Event<'a> {
    let is_passed_over =
        matches!(&event, Event::Row(row) if row.is_empty_date) && !options.kept_schedule;
    if is_passed_over { Event::Note(EMPTY_DATES.into()) } else { event }
}

/// A block is handed on once it has `full` bytes, or sooner if the next line is not there for it.
fn cut_lines(
    mut lines: Lines<'_>,
    is_table: bool,
    options: &RowOptions,
    full: usize,
    each: &mut impl FnMut(Arrival<'_>) -> ControlFlow<()>,
) -> Result<(), ReadError> {
    let mut notes = Notes::default();
    let header = find_header(options, &mut lines, is_table, &mut notes)?.map(Arc::new);
    let mut flow = notes.untold().try_for_each(|note| each(Arrival::Event(Event::Note(note))));
    // Only below a header may a quoted cell span lines.
    let whole_rows = |text: &[u8]| match &header {
        Some(header) => lines_with_closed_quotes(text, header.delimiter),
        None => text.len(),
    };
    let (mut rows, mut line) = (LineRows::new(options, header.clone()), Line::default());
    let mut block = None::<LineBlock>;
    while flow.is_continue() {
        let step = lines.step(&mut line);
        let mut is_in_block = false;
        if matches!(step, Ok(Step::Line)) && line.fault.is_none() {
            line.text.push('\n');
            is_in_block = whole_rows(line.text.as_bytes()) == line.text.len();
            if is_in_block {
                let block = block.get_or_insert_with(|| lines.block_from(&line));
                block.bytes.extend_from_slice(line.text.as_bytes());
                lines.fill(block, full.saturating_sub(block.bytes.len()), whole_rows);
            }
            line.text.pop();
        }
        if let Some(lines) = block.take_if(|block| !is_in_block || block.bytes.len() >= full) {
            let is_small = lines.bytes.len() < full / LEAST_SHARE;
            let block = RowBlock { lines, header: header.clone() };
            flow = match is_small {
                true => block.read(options, |event| each(Arrival::Event(event))),
                false => each(Arrival::Block(block)),
            };
        }
        if is_in_block || flow.is_break() {
            continue;
        }
        let mut each = |event: Event<'_>| each(Arrival::Event(event));
        flow = match step? {
            Step::Line => rows.read(&mut line, &mut lines, &mut each)?,
            Step::Drained => each(Event::Drained { bytes_read: lines.bytes_read() }),
            Step::End => break,
        };
    }
    Ok(())
}

/// Makes rows of the lines below any header.
struct LineRows<'o> {
    options: &'o RowOptions,
    parser: LineParser<'o>,
    notes: Notes,
}

impl<'o> LineRows<'o> {
    fn new(options: &'o RowOptions, header: Option<Arc<Header>>) -> Self {
        let mut parser = LineParser::new(options);
        header.into_iter().for_each(|header| parser.set_header(header));
        Self { options, parser, notes: Notes::default() }
    }

    /// Reads the row that starts at `line`, and takes any further lines of it from `lines`.
    fn read(
        &mut self,
        line: &mut Line,
        lines: &mut Lines<'_>,
        each: &mut dyn FnMut(Event<'_>) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>, ReadError> {
        let Self { options, parser, notes } = self;
        if options.kept_schedule
            && let Some(row) =
                Row::of_clue_line(&line.text).or_else(|| Row::of_empty_date_line(&line.text))
        {
            return Ok(each(Event::of(line.number, Ok(row))));
        }
        let form = match line.fault.take().map_or_else(|| parser.split(&line.text), Err) {
            Ok(form @ LineForm::OpenProse { .. }) => {
                if each(Event::Drained { bytes_read: lines.bytes_read() }).is_break() {
                    return Ok(ControlFlow::Break(()));
                }
                Ok(parser.join(form, &line.text, lines)?)
            }
            Ok(LineForm::RepeatedHeader) => {
                notes.add_repeated_header(line.number);
                Ok(LineForm::Nothing)
            }
            form => form,
        };
        let row = form.and_then(|form| parser.row(form, notes)).transpose();
        let row = row.map(|row| unless_empty_date(Event::of(line.number, row), options));
        Ok(notes.untold().map(Event::Note).chain(row).try_for_each(each))
    }
}

/// Whether text that starts with `head` marks itself as pairs, by a header, JSON keys or arrows.
pub fn names_its_pairs(head: &str) -> bool {
    let options = RowOptions::new(RowKind::Queries);
    if is_document(head, true, &options) != Some(true) {
        let mut parser = LineParser::new(&options);
        let lines = content_lines(head).zip(content_lines(head).skip(1).chain([""]));
        return lines.take(EARLY_ROWS).any(|(line, next)| parser.names_a_pair(line, next));
    }
    let mut has_pair = false;
    // The head may stop in the middle of the document, which is no fault of the file's.
    let _ = read_json_rows(Text::of(head), &options, &mut |event| match event {
        Event::Row(_) | Event::Bad { .. } => {
            has_pair =
                matches!(event, Event::Row(row) if row.is_empty_date || !is_number(&row.end));
            ControlFlow::Break(())
        }
        Event::Note(_) | Event::Drained { .. } => ControlFlow::Continue(()),
    });
    has_pair
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use fastrand::Rng;

    use super::*;

    const HEADERS: [&str; 4] = ["", "begin,end", "begin,end,note", "note\tbegin\tend"];
    const LINES: [&[u8]; 18] = [
        b"cold,warm",
        b"hit\tcog",
        b"Cold, WARM",
        b"cold,warm,plain",
        b"\"cold\",\"warm\",\"a \"\"b\"\", c\"",
        b"cold,warm,\"opens",
        b"cold,warm, \"opens after a space",
        b"\"opens\thit\tcog",
        b"closes\"",
        b"closes\"\thit\tcog",
        b"cold,warm,5\" nail,\"opens",
        b"cold,w\xffrm",
        b"{\"begin\": \"hit\", \"end\": \"cog\", \"note\": 1}",
        b"hit -> cog",
        b"begin,end",
        b"# a comment",
        b"\xef\xbb\xbfcold,warm",
        b"",
    ];

    /// Gives a few bytes at a time, as a pipe may.
    struct Trickle<'a>(&'a [u8], Rng);

    impl Read for Trickle<'_> {
        fn read(&mut self, out: &mut [u8]) -> std::io::Result<usize> {
            self.0.read(&mut out[..self.1.usize(1..200)])
        }
    }

    fn describe(event: Event<'_>, seen: &mut Vec<String>) -> ControlFlow<()> {
        match event {
            Event::Row(row) => {
                seen.push(format!("{}: {} {} {:?}", row.line, row.begin, row.end, row.others))
            }
            Event::Bad { line, fault } => seen.push(format!("{line}: {fault}")),
            Event::Note(_) | Event::Drained { .. } => {}
        }
        ControlFlow::Continue(())
    }

    #[test]
    fn blocks_of_any_size_give_the_rows_of_one_line_after_another() {
        let options = RowOptions { keep_columns: true, ..RowOptions::default() };
        let mut blocks = 0;
        for seed in 0..400 {
            let mut random = Rng::with_seed(seed);
            let mut file = Vec::from(HEADERS[seed as usize % HEADERS.len()]);
            for _ in 0..60 {
                file.extend(random.choice(["\n", "\n", "\r\n", "\r"]).unwrap().as_bytes());
                let choices = if random.bool() { 2 } else { LINES.len() };
                file.extend(LINES[random.usize(..choices)]);
            }
            let lines = || Lines::new(Text::new(Trickle(&file, Rng::with_seed(seed)), None));

            let (mut whole, mut expected) = (lines(), Vec::new());
            let header = find_header(&options, &mut whole, true, &mut Notes::default()).unwrap();
            let mut rows = LineRows::new(&options, header.map(Arc::new));
            while let Some(mut line) = whole.wait().unwrap() {
                let mut each = |event: Event<'_>| describe(event, &mut expected);
                assert!(rows.read(&mut line, &mut whole, &mut each).unwrap().is_continue());
            }

            let mut seen = Vec::new();
            let mut each = |arrival: Arrival<'_>| match arrival {
                Arrival::Event(event) => describe(event, &mut seen),
                Arrival::Block(block) => {
                    blocks += 1;
                    block.read(&options, |event| describe(event, &mut seen))
                }
            };
            cut_lines(lines(), true, &options, random.usize(1..900), &mut each).unwrap();
            assert_eq!(seen, expected, "seed {seed}");
        }
        assert!(blocks > 1000, "only {blocks} blocks were cut");
    }
}
