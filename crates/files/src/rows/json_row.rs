//! A row that is one JSON value.

use std::borrow::Cow;
use std::mem;

use rungs_core::dictionary::quoted;

use super::headings::{Role, is_reply};
use super::ladder::{looks_like_ladder, words_in};
use super::layout::Layout;
use super::notes::Notes;
use super::options::{Kind, RowOptions};
use super::row::Row;
use crate::error::RowFault;
use crate::input::{Cell, Cells, json_at, json_text, json_word, split_array, split_object};

const ROLES: [Role; 4] = [Role::Begin, Role::End, Role::Ladder, Role::WordList];

/// The value that was split last.
#[derive(Default)]
pub struct JsonRow {
    /// An object's or an array's values, and after them any that were found deeper.
    cells: Cells,
    keys: Cells,
    shape: Shape,
    /// Nearly every row has the keys of the one before, and so its layout.
    earlier_keys: Cells,
    layout: Layout,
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
                self.layout = Layout::of(&keys, options);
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
            find_deeper(&self.layout, &self.keys, &self.cells, options)
                .map_or(true, |found| found.iter().any(|nested| nested.role == role))
        };
        self.is_object() && (self.layout.has(role) || is_deeper())
    }

    /// Whether it is an object with an array of objects or of arrays, which could be rows.
    pub fn holds_rows(&self) -> bool {
        let is_rows = |json: &str| {
            json.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', '[']))
        };
        (0..self.cells.len()).any(|at| matches!(self.cells.cell(at), Cell::Json(j) if is_rows(j)))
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
    ) -> Result<Row<'a>, RowFault> {
        let row = match (self.shape, options.kind) {
            (Shape::Object, _) => self.object_row(options, notes)?,
            (Shape::Array, Kind::Queries) => Row::of_cells(&self.cells, options)?,
            (Shape::Array, Kind::Attempts) => {
                let words = (0..self.cells.len()).map(|at| match self.cells.cell(at) {
                    Cell::Text(word) => Some(Cow::from(word)),
                    Cell::Json(json) => json_word(json),
                });
                let words = words.collect::<Option<_>>();
                Row { words: words.ok_or(RowFault::NotText("list of words"))?, ..Row::default() }
            }
            (Shape::Scalar, kind) => match self.cells.cell(0) {
                Cell::Json(_) => return Err(RowFault::NotText("value")),
                cell if kind == Kind::Attempts && words_in(cell, false)?.len() < 2 => {
                    return Err(RowFault::NotALadder);
                }
                Cell::Text(text) => Row::of_words(text, options)?,
            },
        };
        row.complete(options)
    }

    fn object_row(&mut self, options: &RowOptions, notes: &mut Notes) -> Result<Row<'_>, RowFault> {
        let mut layout = Cow::Borrowed(&self.layout);
        let is_complete = self.layout.has(Role::Begin)
            && self.layout.has(Role::End)
            && (options.kind == Kind::Queries || self.layout.has(Role::Ladder));
        if !is_complete {
            let found = find_deeper(&self.layout, &self.keys, &self.cells, options)?;
            for Nested { role, path, value } in found {
                let layout = layout.to_mut();
                let column = self.cells.len();
                self.cells.push(value.cell(0));
                if role == Role::Ladder && options.kind == Kind::Queries {
                    layout.own_ladder = Some(column);
                    continue;
                }
                layout.set(role, column);
                if role == Role::Ladder {
                    layout.is_reply = is_reply(&path);
                    if options.words_column.is_none() {
                        layout.notes.push(format!("took the ladder from {}", quoted(&path)));
                    }
                }
            }
        }
        if options.kind == Kind::Queries && layout.has(Role::Ladder) {
            // Keys such as `path` and `answer` also hold other things, in objects that are no rows.
            let is_ladder = |row: Row<'_>| looks_like_ladder(&row.words);
            if layout.has_ends(options)
                || !layout.row(&self.keys, &self.cells, options).is_ok_and(is_ladder)
            {
                layout.to_mut().ladder.clear();
            }
        }
        if layout.is_blank() && !layout.has_ends(options) && self.keys.len() > 0 {
            return Err(RowFault::UnknownKeys(self.keys.examples()));
        }
        layout.report(options, notes);
        let mut row = layout.row(&self.keys, &self.cells, options)?;
        layout.finish_row(&mut row, &self.cells, options, notes);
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
    top: &Layout,
    keys: &Cells,
    cells: &Cells,
    options: &RowOptions,
) -> Result<Vec<Nested>, RowFault> {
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
        let inner = Layout::of(&inner_keys, options);
        let is_named = |role: Role| role.named(options).is_some();
        // Times have a `start` and an `end` too.
        let has_word = |role| {
            let has_digit = |at| inner_cells.get(at).contains(|c: char| c.is_ascii_digit());
            inner.first(role).is_some_and(|at| is_named(role) || !has_digit(at))
        };
        let has_pair = has_word(Role::Begin) && has_word(Role::End);
        let gives = |&role: &Role| match role {
            Role::Begin | Role::End if top.has_ends(options) && top.has(role) => false,
            // A pair beats half of one, such as a `source` that says where the row came from.
            Role::Begin | Role::End if top.has(role) => has_pair && !is_named(role),
            Role::Begin | Role::End => {
                has_pair || has_word(role) && (is_named(role) || options.kind == Kind::Queries)
            }
            Role::Ladder if options.kind == Kind::Queries => {
                has_pair && !top.has_ends(options) && top.own_ladder.is_none()
            }
            Role::Ladder | Role::WordList => !top.has(role),
        };
        for role in ROLES.into_iter().filter(gives) {
            let is_own_ladder = role == Role::Ladder && options.kind == Kind::Queries;
            let column = if is_own_ladder { inner.own_ladder } else { inner.first(role) };
            let Some(column) = column else { continue };
            if found.iter().any(|earlier| earlier.role == role) {
                return Err(RowFault::WhichObject(role.option()));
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
