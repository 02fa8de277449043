//! Decisions about a file that its user should know of.

use std::mem;

/// Rows that each have other keys could otherwise fill the memory, and the screen.
const MAX_NOTES: usize = 20;

/// Each note is told once, however many rows give rise to it.
#[derive(Default)]
pub struct Notes {
    all: Vec<String>,
    told: usize,
}

impl Notes {
    pub fn add(&mut self, note: &str) {
        if self.all.len() < MAX_NOTES && !self.all.iter().any(|earlier| earlier == note) {
            self.all.push(note.to_owned());
        }
    }

    pub fn untold(&mut self) -> impl Iterator<Item = String> {
        self.all[mem::replace(&mut self.told, self.all.len())..].iter().cloned()
    }
}
