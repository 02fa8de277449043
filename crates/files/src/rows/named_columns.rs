//! Refuses JSON in which no row has a column that the user names, before any row is answered.

use std::ops::ControlFlow;

use rungs_core::dictionary::quoted;

use super::headings::Role;
use super::json_row::JsonRow;
use super::options::RowOptions;
use crate::error::Cause;
use crate::input::{Part, Text, content_lines, read_document};

/// JSON has no header, so this looks through the rows of the first MiB. A table passes, since the
/// search for its header makes the same check.
pub fn require_in_json(
    text: &mut Text<'_>,
    is_document: bool,
    options: &RowOptions,
) -> Result<(), Cause> {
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
        Some((role, name)) => Err(Cause::NoSuchColumn { flag: role.option(), name: quoted(name) }),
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
