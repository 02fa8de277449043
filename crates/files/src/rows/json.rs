//! Rows in JSON: one value as a row, and a document that holds many.

use std::borrow::Cow;
use std::mem;
use std::ops::ControlFlow;

use rungs_core::dictionary::quoted;
use serde::de::IgnoredAny;

use super::headings::{ColumnRoles, Role, column_options, is_reply, meaning_of};
use super::notes::Notes;
use super::row::{Event, Row, RowKind, RowOptions, looks_like_ladder, word_in, words_in};
use crate::input::{
    Cell, Cells, MAX_ROW_BYTES, Part, TOO_LONG, Text, content_lines, heading_name, is_spelt_out,
    json_at, json_elements, json_text, json_word, read_document, split_array, split_object,
    word_of_letters,
};
use crate::message::{Cause, ReadError, option};

const ROLES: [Role; 4] = [Role::Begin, Role::End, Role::Ladder, Role::WordList];

/// A value with a digit is taken for no end, since a time span also has a `start` and an `end`.
fn may_be_end(text: &str) -> bool {
    !text.is_empty() && !text.contains(|c: char| c.is_ascii_digit())
}

/// Numerals may be words, but a date or a time is none.
fn is_date(text: &str) -> bool {
    !may_be_end(text) && !text.chars().all(char::is_alphanumeric)
}

/// The value that was split last.
#[derive(Default)]
pub struct JsonRow {
    /// An object's or an array's values, and after them any that were found deeper.
    cells: Cells,
    keys: Cells,
    shape: Shape,
    /// Nearly every row has the keys of the one before, so `roles` is seldom worked out again.
    earlier_keys: Cells,
    roles: ColumnRoles,
    has_new_keys: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Shape {
    #[default]
    Object,
    Array,
    Scalar,
}

impl JsonRow {
    pub fn split(&mut self, json: &str, options: &RowOptions) -> serde_json::Result<()> {
        if json.starts_with('{') {
            self.shape = Shape::Object;
            let mut keys = mem::take(&mut self.earlier_keys);
            split_object(json, &mut keys, &mut self.cells)?;
            if !keys.iter().eq(self.keys.iter()) {
                (self.roles, self.has_new_keys) = (ColumnRoles::of(&keys, options), true);
            }
            self.earlier_keys = mem::replace(&mut self.keys, keys);
        } else if json.starts_with('[') {
            self.shape = Shape::Array;
            split_array(json, &mut self.cells)?;
        } else {
            self.shape = Shape::Scalar;
            self.cells.clear();
            let text = json_text(json);
            self.cells.push(text.as_deref().map_or(Cell::Json(json), Cell::Text));
        }
        Ok(())
    }

    pub fn is_object(&self) -> bool {
        self.shape == Shape::Object
    }

    /// Whether it is an object with a value for this role, at its top or deeper.
    pub fn has(&self, role: Role, options: &RowOptions) -> bool {
        let is_deeper = || {
            // An error means that several nested objects have a value for some role.
            find_deeper(&self.roles, &self.keys, &self.cells, options)
                .map_or(true, |found| found.iter().any(|nested| nested.role == role))
        };
        self.is_object() && (self.roles.has(role) || is_deeper())
    }

    /// An object's arrays of objects or of arrays, which could be rows, each after its position.
    fn arrays(&self) -> impl Iterator<Item = (usize, &str)> {
        (0..self.keys.len()).filter_map(|at| {
            let Cell::Json(json) = self.cells.cell(at) else { return None };
            json.strip_prefix('[')?.trim_start().starts_with(['{', '[']).then_some((at, json))
        })
    }

    /// The key of an array that starts with an object whose keys are those of a row.
    fn key_of_rows(&self, options: &RowOptions) -> Option<&str> {
        let mut first = Self::default();
        let (at, _) = self.arrays().find(|&(at, json)| {
            let json = json_elements(json).ok().and_then(|mut elements| elements.next());
            !self.roles.reads(at)
                && json.is_some_and(|json| first.split(json, options).is_ok())
                && first.is_object()
                && (first.has(Role::Begin, options)
                    || first.has(Role::End, options)
                    || first.has(Role::Ladder, options) && !first.roles.is_reply)
        })?;
        Some(self.keys.get(at))
    }

    /// Whether an object is a row itself, and not just a holder for the rows in its arrays.
    fn is_one_row(&mut self, json: &str, options: &RowOptions) -> bool {
        let has_fixed_end = options.has_fixed_end();
        // Leave out the options' ends, with which any object at all would count as a row.
        let options = &RowOptions { begin: None, end: None, ..options.clone() };
        if self.split(json, options).is_err() {
            return false;
        }
        let is_end = |at: Option<usize>| match at.map(|at| word_in(self.cells.cell(at), "end")) {
            Some(Ok(word)) => may_be_end(&word),
            Some(Err(fault)) => fault.cause == Cause::LongLetter,
            None => false,
        };
        // An object with one end and a gap for the other is a bad row.
        let is_gap = |at: Option<usize>| at.is_some_and(|at| self.cells.get(at).is_empty());
        let ends = [self.roles.begin, self.roles.end];
        if ends.into_iter().any(is_end) && ends.into_iter().all(|at| is_end(at) || is_gap(at)) {
            return true;
        }
        let has_rows = self.key_of_rows(options).is_some();
        // A `text` beside rows is more likely their description than a reply.
        let ladder_key = self.roles.first(Role::Ladder).map(|at| self.keys.get(at));
        let has_reply = ladder_key.is_some_and(|key| is_reply(key) && heading_name(key) != "text");
        let has_ladder = ladder_key.is_some();
        match self.row(options, &mut Notes::default()) {
            Ok(row) if has_fixed_end && !row.words.is_empty() => false,
            Ok(row) if has_rows => has_reply || has_ladder && looks_like_ladder(&row.words),
            Ok(row) => !is_date(&row.begin),
            Err(fault) => fault.cause == Cause::LongLetter,
        }
    }

    /// Whether it is an object such as `{"puzzles": []}`.
    pub fn holds_only_empty_arrays(&self) -> bool {
        self.cells.len() > 0
            && (0..self.cells.len()).all(|at| self.cells.cell(at) == Cell::Json("[]"))
    }

    pub fn row<'a>(
        &'a mut self,
        options: &'a RowOptions,
        notes: &mut Notes,
    ) -> Result<Row<'a>, ReadError> {
        let row = match (self.shape, options.kind) {
            (Shape::Object, _) => self.object_row(options, notes)?,
            (Shape::Array, _) if self.cells.len() > 2 && is_spelt_out(self.cells.iter()) => {
                let word = word_of_letters(&Vec::from_iter(self.cells.iter().map(String::from)))?;
                match (options.has_fixed_end(), options.begin.is_some()) {
                    (true, true) => Row { end: word.into(), ..Row::default() },
                    (true, false) => Row { begin: word.into(), ..Row::default() },
                    (false, _) => {
                        return Err(ReadError::new(
                            "it is the letters of one word; put a ladder under the key `words`",
                        ));
                    }
                }
            }
            (Shape::Array, RowKind::Queries) => Row::of_cells(&self.cells, options)?,
            (Shape::Array, RowKind::Attempts) => {
                let words = (0..self.cells.len()).map(|at| match self.cells.cell(at) {
                    Cell::Text(word) => Ok(Cow::from(word)),
                    Cell::Json(json) => json_word(json, "list of words"),
                });
                Row { words: words.collect::<Result<_, _>>()?, ..Row::default() }
            }
            (Shape::Scalar, kind) => match self.cells.cell(0) {
                Cell::Json(_) => return Err(ReadError::not_text("value")),
                cell if kind == RowKind::Attempts && words_in(cell, false)?.len() < 2 => {
                    return Err(ReadError::new(
                        "it is one word of an array, where a whole ladder should be",
                    ));
                }
                Cell::Text(text) => Row::of_words(text, options)?,
            },
        };
        row.complete(options)
    }

    fn object_row(
        &mut self,
        options: &RowOptions,
        notes: &mut Notes,
    ) -> Result<Row<'_>, ReadError> {
        let is_object =
            |at| matches!(self.cells.cell(at), Cell::Json(json) if json.starts_with('{'));
        let may_nest_list = options.word_lists
            && !self.roles.has(Role::WordList)
            && (0..self.keys.len()).any(is_object);
        let is_complete = !may_nest_list
            && self.roles.has(Role::Begin)
            && self.roles.has(Role::End)
            && (options.kind == RowKind::Queries || self.roles.has(Role::Ladder));
        if self.roles.has(Role::End)
            && self.roles.has(Role::Begin)
            && mem::take(&mut self.has_new_keys)
            && let Some(key) = self.key_of_rows(options)
        {
            notes.add(format!(
                "an object with its own ends is one row, so passed over {}",
                quoted(key)
            ));
        }
        let mut roles = Cow::Borrowed(&self.roles);
        if !is_complete {
            let found = find_deeper(&self.roles, &self.keys, &self.cells, options)?;
            for Nested { role, path, value } in found {
                let roles = roles.to_mut();
                let column = self.cells.len();
                self.cells.push(value.cell(0));
                if role == Role::Ladder && options.kind == RowKind::Queries {
                    roles.own_ladder = Some(column);
                    continue;
                }
                roles.set(role, column);
                if role == Role::Ladder {
                    roles.is_reply = is_reply(&path);
                    if options.words_column.is_none() {
                        roles.notes.push(format!("took the ladder from {}", quoted(&path)).into());
                    }
                }
            }
        }
        if options.kind == RowKind::Queries && roles.has(Role::Ladder) {
            // Keys such as `path` and `answer` also hold other things, in objects that are no rows.
            let is_ladder = |row: Row<'_>| looks_like_ladder(&row.words);
            let is_meant = |fault: ReadError| fault.cause == Cause::LongLetter;
            if roles.has_ends(options)
                || !roles.row(&self.keys, &self.cells, options).map_or_else(is_meant, is_ladder)
            {
                roles.to_mut().ladder.clear();
            }
        }
        if roles.is_blank() && !roles.has_ends(options) && self.keys.len() > 0 {
            let message = message![
                format!("it has no begin or end word under the keys {}", self.keys.examples()),
                "; name the right ones with ",
                column_options()
            ];
            return Err(ReadError { message, cause: Cause::UnknownKeys });
        }
        roles.report(options, notes);
        let mut row = roles.row(&self.keys, &self.cells, options)?;
        roles.finish_row(&mut row, &self.cells, options, notes);
        Ok(row)
    }
}

/// A part of a row that is not at its top.
struct Nested {
    role: Role,
    path: String,
    /// One cell.
    value: Cells,
}

/// The parts that `top` lacks: at the paths that the user names, or in one nested object.
fn find_deeper(
    top: &ColumnRoles,
    keys: &Cells,
    cells: &Cells,
    options: &RowOptions,
) -> Result<Vec<Nested>, ReadError> {
    let mut found = Vec::new();
    for role in ROLES.into_iter().filter(|&role| !top.has(role)) {
        if let Some(path) = role.named(options)
            && let Some((key, rest)) = path.split_once('.')
            && let Some(Cell::Json(json)) = keys.position(key).map(|at| cells.cell(at))
            && let Some(value) = json_at(json, rest)
        {
            found.push(Nested { role, path: path.to_owned(), value });
        }
    }
    let (mut inner_keys, mut inner_cells) = (Cells::default(), Cells::default());
    for at in 0..keys.len() {
        let Cell::Json(json) = cells.cell(at) else { continue };
        if !json.starts_with('{') || split_object(json, &mut inner_keys, &mut inner_cells).is_err()
        {
            continue;
        }
        let inner = ColumnRoles::of(&inner_keys, options);
        let is_named = |role: Role| role.named(options).is_some();
        // A value with a digit is no end: a time span also has the keys `start` and `end`.
        let has_word = |role| {
            let has_digit = |at| inner_cells.get(at).contains(|c: char| c.is_ascii_digit());
            inner.first(role).is_some_and(|at| is_named(role) || !has_digit(at))
        };
        let has_pair = has_word(Role::Begin) && has_word(Role::End);
        let gives = |&role: &Role| match role {
            Role::Begin | Role::End if top.has_ends(options) && top.has(role) => false,
            // A nested pair wins over a lone end at the top, such as the row's `source`.
            Role::Begin | Role::End if top.has(role) => has_pair && !is_named(role),
            Role::Begin | Role::End => {
                has_pair || has_word(role) && (is_named(role) || options.kind == RowKind::Queries)
            }
            Role::Ladder if options.kind == RowKind::Queries => {
                has_pair && !top.has_ends(options) && top.own_ladder.is_none()
            }
            Role::Ladder | Role::WordList => !top.has(role),
        };
        for role in ROLES.into_iter().filter(gives) {
            let is_own_ladder = role == Role::Ladder && options.kind == RowKind::Queries;
            let column = if is_own_ladder { inner.own_ladder } else { inner.first(role) };
            let Some(column) = column else { continue };
            if found.iter().any(|earlier| earlier.role == role) {
                return Err(ReadError::new(message![
                    "several objects in it could be meant; give ",
                    option(role.option()),
                    " a dotted path"
                ]));
            }
            let mut value = Cells::default();
            value.push(inner_cells.cell(column));
            found.push(Nested {
                role,
                path: [keys.get(at), inner_keys.get(column)].join("."),
                value,
            });
        }
    }
    Ok(found)
}

fn path_of_nested_end(json: &str, options: &RowOptions) -> Option<String> {
    let mut object = JsonRow::default();
    object.split(json, options).ok()?;
    let found = find_deeper(&object.roles, &object.keys, &object.cells, options).ok()?;
    found.into_iter().find(|nested| nested.role == Role::End).map(|nested| nested.path)
}

/// After this many objects with no known key, an array is taken not to hold rows.
const MAX_UNKNOWN_ROWS: usize = 1000;

/// Whether text that starts with `head` is one document, and not a row on each line. `None` asks
/// for more, unless `is_all`. It asks seldom, since a slow pipe's first row must be answered.
pub fn is_document(head: &str, is_all: bool, options: &RowOptions) -> Option<bool> {
    let first = content_lines(head).next()?;
    let Some(inside) = first.strip_prefix(['[', '{']).map(str::trim_start) else {
        return Some(false);
    };
    let is_array = first.starts_with('[');
    if is_array && inside.starts_with(['{', '[']) {
        return Some(true);
    }
    let whole = if is_all { head } else { &head[..head.rfind(['\n', '\r'])?] };
    let mut lines = content_lines(whole);
    let (first, second) = (lines.next()?, lines.next());
    if inside.is_empty() {
        return Some(true);
    }
    if is_array && !options.has_fixed_end() && inside != "]" {
        return Some(false);
    }
    let (mut value, json) = (JsonRow::default(), first.trim_end_matches(','));
    match value.split(json, options) {
        Ok(()) if is_array || value.holds_only_empty_arrays() => {
            (second.is_some() || is_all).then_some(second.is_none())
        }
        Ok(()) => {
            let has_arrays = value.arrays().next().is_some();
            Some(has_arrays && !JsonRow::default().is_one_row(json, options))
        }
        Err(error) if !error.is_eof() => Some(false),
        // The value goes on, unless this is a row that was cut short.
        Err(_) => match second {
            Some(second) => {
                let both = serde_json::from_str::<IgnoredAny>(&[first, second].join("\n"));
                Some(both.map_or_else(|error| error.is_eof(), |_| true))
            }
            None => is_all.then(|| first.contains('[')),
        },
    }
}

pub fn read_json_rows(
    text: Text<'_>,
    options: &RowOptions,
    each: &mut impl FnMut(Event<'_>) -> ControlFlow<()>,
) -> Result<(), ReadError> {
    let mut reader =
        DocumentReader { options, each, state: RowsSeen::default(), holder: Holder::default() };
    let mut was_stopped = false;
    let result = read_document(text, |part| {
        let flow = reader.hold_or_take(part)?;
        was_stopped |= flow.is_break();
        Ok(flow)
    });
    // The rows above a fault are answered.
    if result.is_err() && !reader.holder.has_ends() {
        let _ = reader.release()?;
    }
    result?;
    match reader.state.first_unknown {
        Some((line, fault)) if !reader.state.has_rows && !was_stopped => Err(fault.on_line(line)),
        _ => Ok(()),
    }
}

struct DocumentReader<'a, F> {
    options: &'a RowOptions,
    each: &'a mut F,
    state: RowsSeen,
    holder: Holder,
}

/// An outermost object that is still being read. Its own ends may come after its arrays, so their
/// elements wait until it is over, or is too long to be a row.
#[derive(Default)]
struct Holder {
    held: Vec<Held>,
    bytes: usize,
    has_begin: bool,
    has_end: bool,
    /// The key of something that could be an end, to name if its arrays are read instead.
    key_of_end: Option<String>,
}

enum Held {
    Array(String),
    Element { line: u64, json: String },
}

impl Holder {
    fn has_ends(&self) -> bool {
        self.has_begin && self.has_end
    }

    fn see_member(&mut self, key: &str, json: &str, options: &RowOptions) {
        let named = Role::all_named(options).find(|(_, name)| name.eq_ignore_ascii_case(key));
        let role = named.map(|(role, _)| role).or_else(|| Some(meaning_of(key, options)?.role));
        let text = json_text(json);
        let sure_role = role.filter(|_| text.as_deref().is_some_and(may_be_end));
        self.has_begin |= sure_role == Some(Role::Begin);
        self.has_end |= sure_role == Some(Role::End);
        // A `source` alone says where the rows came from.
        if matches!(role, Some(Role::Begin | Role::End))
            && heading_name(key) != "source"
            && text.is_some_and(|text| !is_date(&text))
        {
            self.key_of_end = Some(key.into());
        }
    }
}

#[derive(Default)]
struct RowsSeen {
    value: JsonRow,
    notes: Notes,
    /// The key of the array that is being read, if it has one.
    key: Option<String>,
    /// Whether the document holds anything but empty arrays.
    has_values: bool,
    has_rows: bool,
    object_has_rows: bool,
    array_has_rows: bool,
    /// This array's objects with no known key. They are bad rows if it proves to hold rows.
    unknown: Vec<(u64, ReadError)>,
    first_unknown: Option<(u64, ReadError)>,
    /// An array of this object that held objects, but no rows.
    passed_over: Option<String>,
}

impl<F: FnMut(Event<'_>) -> ControlFlow<()>> DocumentReader<'_, F> {
    fn hold_or_take(&mut self, part: Part<'_>) -> Result<ControlFlow<()>, ReadError> {
        let holder = &mut self.holder;
        let is_holding = holder.bytes <= MAX_ROW_BYTES;
        match part {
            Part::Array(Some(_)) | Part::Element { .. } if holder.has_ends() => {}
            Part::Array(Some(key)) if is_holding => {
                holder.bytes += key.len() + 1;
                holder.held.push(Held::Array(key.into()));
            }
            Part::Element { line, json } if !holder.held.is_empty() => {
                holder.bytes += json.len() + 1;
                holder.held.push(Held::Element { line, json: json.into() });
            }
            Part::Member { key, json, .. } => {
                holder.see_member(key, json, self.options);
                return self.take(part);
            }
            Part::Object { line, json } => {
                let is_row = holder.has_ends()
                    || !holder.held.is_empty()
                        && json
                            .is_some_and(|json| JsonRow::default().is_one_row(json, self.options));
                if is_row {
                    let state = &mut self.state;
                    (state.object_has_rows, state.has_values, state.first_unknown) =
                        (false, true, None);
                } else if self.release()?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
                let key_of_end = mem::take(&mut self.holder).key_of_end;
                if self.state.object_has_rows
                    && let Some(key) =
                        key_of_end.or_else(|| path_of_nested_end(json?, self.options))
                {
                    let note = format!(
                        "took the rows in an object's arrays, and not its {}",
                        quoted(&key)
                    );
                    self.state.notes.add(note);
                }
                return self.take(Part::Object { line, json });
            }
            _ => return self.take(part),
        }
        if self.holder.bytes > MAX_ROW_BYTES {
            self.release()
        } else {
            Ok(ControlFlow::Continue(()))
        }
    }

    /// Reads the elements that were held as rows.
    fn release(&mut self) -> Result<ControlFlow<()>, ReadError> {
        for held in mem::take(&mut self.holder.held) {
            let flow = self.take(match &held {
                Held::Array(key) => Part::Array(Some(key)),
                Held::Element { line, json } => Part::Element { line: *line, json },
            })?;
            if flow.is_break() {
                return Ok(flow);
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn take(&mut self, part: Part<'_>) -> Result<ControlFlow<()>, ReadError> {
        let state = &mut self.state;
        state.has_values |= matches!(part, Part::Element { .. } | Part::Member { .. });
        Ok(match part {
            Part::Array(key) => {
                state.end_array();
                state.key = key.map(String::from);
                ControlFlow::Continue(())
            }
            // Beside its rows, an object may have arrays of anything.
            Part::Element { json, .. } if state.key.is_some() && !json.starts_with(['{', '[']) => {
                ControlFlow::Continue(())
            }
            Part::Element { line, json } => self.take_row(line, json)?,
            Part::Member { .. } => ControlFlow::Continue(()),
            Part::Object { line, json } => {
                state.end_array();
                let passed_over = state.passed_over.take();
                let flow = if state.object_has_rows || !state.has_values {
                    if let Some(key) = passed_over {
                        state
                            .notes
                            .add(format!("passed over {}, which holds no rows", quoted(&key)));
                    }
                    state.notes.untold().map(Event::Note).try_for_each(&mut *self.each)
                } else if let Some(json) = json {
                    // With no rows in it, the object may be one itself.
                    (state.key, state.array_has_rows) = (None, state.has_rows);
                    self.take_row(line, json)?
                } else if state.first_unknown.is_none() || state.has_rows {
                    (self.each)(Event::Bad { line, fault: ReadError::new(TOO_LONG) })
                } else {
                    ControlFlow::Continue(())
                };
                self.state.object_has_rows = false;
                flow
            }
            Part::Drained { bytes_read } => (self.each)(Event::Drained { bytes_read }),
        })
    }

    fn take_row(&mut self, line: u64, json: &str) -> Result<ControlFlow<()>, ReadError> {
        let state = &mut self.state;
        state.value.split(json, self.options)?;
        let row = state.value.row(self.options, &mut state.notes);
        if let Err(fault @ ReadError { cause: Cause::UnknownKeys, .. }) = &row
            && !state.array_has_rows
        {
            state.first_unknown.get_or_insert_with(|| (line, fault.clone()));
            if state.unknown.len() < MAX_UNKNOWN_ROWS {
                state.unknown.push((line, fault.clone()));
            } else if state.key.is_none() {
                let (line, fault) = state.unknown.swap_remove(0);
                return Err(fault.on_line(line));
            }
            return Ok(ControlFlow::Continue(()));
        }
        (state.has_rows, state.object_has_rows, state.array_has_rows) = (true, true, true);
        let earlier = state.unknown.drain(..).map(|(line, fault)| Event::Bad { line, fault });
        let notes = state.notes.untold().map(Event::Note);
        Ok(earlier.chain(notes).chain([Event::of(line, row)]).try_for_each(&mut *self.each))
    }
}

impl RowsSeen {
    fn end_array(&mut self) {
        // Unknown objects at the outermost level are kept, since a later one may prove to be a row.
        if self.key.is_some() {
            if !self.unknown.is_empty() {
                self.passed_over = self.key.take();
            }
            self.unknown.clear();
        }
        self.array_has_rows = false;
    }
}

/// JSON has no header, so this looks through the rows of the first MiB. A table passes, since the
/// search for its header makes the same check.
pub fn require_in_json(
    text: &mut Text<'_>,
    is_document: bool,
    options: &RowOptions,
) -> Result<(), ReadError> {
    if Role::all_named(options).next().is_none() {
        return Ok(());
    }
    let missing = text.look_ahead(|head, is_all| {
        let mut search = Search::new(options);
        if is_document {
            search.through_document(head);
        } else if content_lines(head).all(|line| line.starts_with(['{', '['])) {
            let _ = content_lines(head).try_for_each(|line| search.see(line.trim_end_matches(',')));
        } else {
            return Some(None);
        }
        let missing = search.missing.first().copied();
        (missing.is_none() || is_all).then_some(missing.filter(|_| search.has_rows))
    })?;
    match missing.flatten() {
        Some((role, name)) => Err(ReadError::no_such_column(role.option(), &quoted(name))),
        None => Ok(()),
    }
}

struct Search<'a> {
    options: &'a RowOptions,
    /// The named columns that no row has had so far.
    missing: Vec<(Role, &'a str)>,
    has_rows: bool,
    row: JsonRow,
}

impl<'a> Search<'a> {
    fn new(options: &'a RowOptions) -> Self {
        let missing = Role::all_named(options).collect();
        Self { options, missing, has_rows: false, row: JsonRow::default() }
    }

    fn through_document(&mut self, head: &str) {
        // The head may stop in the middle of the document, which is no fault of the file's.
        let _ = read_document(Text::of(head), |part| {
            Ok(match part {
                Part::Element { json, .. } if json.starts_with(['{', '[']) => self.see(json),
                Part::Object { json: Some(json), .. } => self.see(json),
                _ => ControlFlow::Continue(()),
            })
        });
    }

    /// Breaks once every named column has been found.
    fn see(&mut self, json: &str) -> ControlFlow<()> {
        if self.row.split(json, self.options).is_ok() && !self.row.holds_only_empty_arrays() {
            self.has_rows = true;
            self.missing.retain(|&(role, _)| !self.row.has(role, self.options));
        }
        if self.missing.is_empty() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
