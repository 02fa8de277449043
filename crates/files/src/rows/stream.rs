//! Streams a query or attempt file in constant memory. A bad row costs no other.

use std::ops::ControlFlow;

use super::document::{self, is_document};
use super::header_search::find_header;
use super::line::{Form, LineParser};
use super::named_columns::require_in_json;
use super::notes::Notes;
use super::options::{Kind, RowOptions};
use super::row::{Event, Row};
use crate::error::{Cause, ReadError};
use crate::input::{EARLY_ROWS, Line, Lines, Source, Step, Text, content_lines, is_number};

/// Reads until the end, or until `each` breaks.
pub fn read_rows(
    source: &Source,
    options: &RowOptions,
    each: impl FnMut(Event<'_>) -> ControlFlow<()>,
) -> Result<(), ReadError> {
    let result = source.open().and_then(|text| read_text(text, source.is_table(), options, each));
    result.map_err(|cause| source.error(cause))
}

/// `is_table` says that a header is expected.
pub fn read_text(
    mut text: Text<'_>,
    is_table: bool,
    options: &RowOptions,
    mut each: impl FnMut(Event<'_>) -> ControlFlow<()>,
) -> Result<(), Cause> {
    if text.note.take().is_some_and(|note| each(Event::Note(note)).is_break()) {
        return Ok(());
    }
    let mut is_empty = true;
    let mut watched = |event: Event<'_>| {
        is_empty &= matches!(event, Event::Drained { .. } | Event::Note(_));
        let flow = each(event);
        is_empty &= flow.is_continue();
        flow
    };
    let is_document =
        text.look_ahead(|head, is_all| is_document(head, is_all, options))? == Some(true);
    require_in_json(&mut text, is_document, options)?;
    if is_document {
        document::read(text, options, &mut watched)?;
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
) -> Result<(), Cause> {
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
                notes.add(&format!("dropped a repeated header, line {number}, and any later one"));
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
    let options = RowOptions::new(Kind::Queries);
    if is_document(head, true, &options) != Some(true) {
        let mut parser = LineParser::new(&options);
        let lines = content_lines(head).zip(content_lines(head).skip(1).chain([""]));
        return lines.take(EARLY_ROWS).any(|(line, next)| parser.names_a_pair(line, next));
    }
    let mut has_pair = false;
    // The head may stop in the middle of the document, which is no fault of the file's.
    let _ = document::read(Text::of(head), &options, &mut |event| match event {
        Event::Row(_) | Event::Bad { .. } => {
            has_pair = matches!(event, Event::Row(row) if !is_number(&row.end));
            ControlFlow::Break(())
        }
        Event::Note(_) | Event::Drained { .. } => ControlFlow::Continue(()),
    });
    has_pair
}
