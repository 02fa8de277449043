//! Streams a query or attempt file in constant memory, and goes on after a bad row.

use std::mem;
use std::ops::ControlFlow;

use super::json::{is_document, read_json_rows, require_in_json};
use super::line::{Form, LineParser, find_header};
use super::row::{EMPTY_DATES, Event, Row, RowKind, RowOptions};
use crate::input::{EARLY_ROWS, Line, Lines, Source, Step, Text, content_lines, is_number};
use crate::message::{Message, ReadError, Tell};

/// Reads until the end, or until `each` breaks.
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

/// `is_table` says that a header is expected.
fn read_text(
    mut text: Text<'_>,
    is_table: bool,
    options: &RowOptions,
    mut each: impl FnMut(Event<'_>) -> ControlFlow<()>,
) -> Result<(), ReadError> {
    if text.note.take().is_some_and(|note| each(Event::Note(note)).is_break()) {
        return Ok(());
    }
    let (mut is_empty, mut has_empty_date) = (true, false);
    let mut watched = |mut event: Event<'_>| {
        if matches!(&event, Event::Row(row) if row.is_empty_date) && !options.kept_schedule {
            if mem::replace(&mut has_empty_date, true) {
                return ControlFlow::Continue(());
            }
            event = Event::Note(EMPTY_DATES.into());
        }
        is_empty &= matches!(event, Event::Drained { .. } | Event::Note(_));
        let flow = each(event);
        is_empty &= flow.is_continue();
        flow
    };
    let is_document =
        text.look_ahead(|head, is_all| is_document(head, is_all, options))? == Some(true);
    require_in_json(&mut text, is_document, options)?;
    if is_document {
        read_json_rows(text, options, &mut watched)?;
    } else {
        read_lines(Lines::new(text), is_table, options, &mut watched)?;
    }
    if is_empty {
        let _ = each(Event::Note("it has no rows".into()));
    }
    Ok(())
}

fn read_lines(
    mut lines: Lines<'_>,
    is_table: bool,
    options: &RowOptions,
    each: &mut impl FnMut(Event<'_>) -> ControlFlow<()>,
) -> Result<(), ReadError> {
    let (mut parser, mut notes) = (LineParser::new(options), Notes::default());
    if let Some(header) = find_header(options, &mut lines, is_table, &mut notes)? {
        parser.set_header(header);
    }
    let (mut line, mut has_repeated_header) = (Line::default(), false);
    let mut flow = notes.untold().map(Event::Note).try_for_each(&mut *each);
    while flow.is_continue() {
        let (ahead, number) = lines.ahead();
        if let Some(([begin, end], bytes)) = parser.plain_pair(ahead) {
            flow = each(Event::Row(Row { line: number, ..Row::pair(begin, end) }));
            lines.pass(bytes);
            continue;
        }
        match lines.step(&mut line)? {
            Step::End => break,
            Step::Drained => {
                flow = each(Event::Drained { bytes_read: lines.bytes_read() });
                continue;
            }
            Step::Line => {}
        }
        if options.kept_schedule
            && let Some(row) =
                Row::of_clue_line(&line.text).or_else(|| Row::of_empty_date_line(&line.text))
        {
            flow = each(Event::of(line.number, Ok(row)));
            continue;
        }
        let form = match line.fault.take().map_or_else(|| parser.split(&line.text), Err) {
            Ok(form @ Form::OpenProse { .. }) => {
                if each(Event::Drained { bytes_read: lines.bytes_read() }).is_break() {
                    break;
                }
                Ok(parser.join(form, &line.text, &mut lines)?)
            }
            Ok(Form::RepeatedHeader) if !has_repeated_header => {
                has_repeated_header = true;
                let number = line.number;
                notes.add(format!("dropped a repeated header, line {number}, and any later one"));
                Ok(Form::Nothing)
            }
            form => form,
        };
        let row = form.and_then(|form| parser.row(form, &mut notes)).transpose();
        let row = row.map(|row| Event::of(line.number, row));
        flow = notes.untold().map(Event::Note).chain(row).try_for_each(&mut *each);
    }
    Ok(())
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

/// Without a limit, rows that each have different keys could fill the memory with notes.
const MAX_NOTES: usize = 20;

/// Each note is told once, however many rows give rise to it.
#[derive(Default)]
pub struct Notes {
    all: Vec<Message>,
    told: usize,
}

impl Notes {
    pub fn add(&mut self, note: impl Into<Message>) {
        let note = note.into();
        if self.all.len() < MAX_NOTES && !self.all.contains(&note) {
            self.all.push(note);
        }
    }

    pub fn untold(&mut self) -> impl Iterator<Item = Message> {
        self.all[mem::replace(&mut self.told, self.all.len())..].iter().cloned()
    }
}
