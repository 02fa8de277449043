//! What the user is told of a file, each thing once.

use std::mem;

use crate::message::Message;

/// Without a limit, rows that each have different keys could fill the memory with notes.
const MAX_NOTES: usize = 20;
const REPEATED_HEADER: &str = "dropped a repeated header";

/// The note for a file that gave neither a row nor a bad one.
pub const NO_ROWS: &str = "it has no rows";

/// Each note is told once, however many rows give rise to it.
#[derive(Default)]
pub struct Notes {
    all: Vec<Message>,
    told: usize,
    has_repeated_header: bool,
}

impl Notes {
    /// Adds a note, unless it has been added before.
    pub fn add(&mut self, note: impl Into<Message>) {
        let note = note.into();
        // This note names a line, so no two are equal.
        let is_known = self.all.contains(&note)
            || note.to_string().starts_with(REPEATED_HEADER)
                && mem::replace(&mut self.has_repeated_header, true);
        if self.all.len() < MAX_NOTES && !is_known {
            self.all.push(note);
        }
    }

    pub(super) fn add_repeated_header(&mut self, line: u64) {
        self.add(format!("{REPEATED_HEADER}, line {line}, and any later one"));
    }

    /// The notes that have been added since this was last called.
    pub fn untold(&mut self) -> impl Iterator<Item = Message> {
        self.all[mem::replace(&mut self.told, self.all.len())..].iter().cloned()
    }
}
