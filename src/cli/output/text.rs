//! Lines for people. Each starts `begin -> end`, which our readers take as a pair.

use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use rungs_core::dictionary::{normalize, quoted};
use rungs_core::solver::Unsolvable;

use super::buffer::{is_plain, put_number};
use crate::cli::console::printable;

const CHANGED: Style = AnsiColor::Green.on_default().bold().underline();

pub struct Text {
    pub(super) out: Vec<u8>,
    has_color: bool,
}

impl Text {
    pub fn new() -> Self {
        Self { out: Vec::new(), has_color: AutoStream::choice(&io::stdout()) != ColorChoice::Never }
    }

    /// Our own wording, as it is.
    pub fn put(&mut self, text: &str) -> &mut Self {
        self.out.extend_from_slice(text.as_bytes());
        self
    }

    pub fn number(&mut self, number: impl Into<u64>) -> &mut Self {
        put_number(&mut self.out, number.into());
        self
    }

    pub fn count(&mut self, count: impl Into<u64>, noun: &str) -> &mut Self {
        let count = count.into();
        let floor = if count == u64::MAX { "at least " } else { "" };
        self.put(floor).number(count).put(" ").put(noun).put(if count == 1 { "" } else { "s" })
    }

    /// Someone else's text.
    pub fn word(&mut self, word: &str) -> &mut Self {
        if word.is_empty() || !is_plain(word) && word.contains(char::is_whitespace) {
            self.put(&quoted(word))
        } else if is_plain(word) {
            self.put(word)
        } else {
            self.put(&printable(word))
        }
    }

    pub fn pair(&mut self, begin: &str, end: &str) -> &mut Self {
        self.word(begin).put(" -> ").word(end).put("  ")
    }

    /// The words, with the letters that each move changed marked at a terminal.
    pub fn ladder(&mut self, words: impl IntoIterator<Item: AsRef<str>>) -> &mut Self {
        let mut words = words.into_iter();
        let Some(mut last) = words.next() else { return self };
        self.word(last.as_ref());
        for word in words {
            self.put(" ");
            if self.has_color && normalize(word.as_ref()).is_ok() {
                self.marked(last.as_ref(), word.as_ref());
            } else {
                self.word(word.as_ref());
            }
            last = word;
        }
        self
    }

    /// A line for each word that has a clue. Each is a comment to our readers.
    pub fn clues(&mut self, words: &[String], clues: &[String]) -> &mut Self {
        for (word, clue) in words.iter().zip(clues).filter(|(_, clue)| !clue.is_empty()) {
            self.put("#   ").word(word).put("  ").put(&printable(clue)).put("\n");
        }
        self
    }

    fn marked(&mut self, from: &str, to: &str) {
        let mut before = from.chars().peekable();
        let mut growth = to.chars().count() as isize - from.chars().count() as isize;
        for letter in to.chars() {
            // A deleted letter leaves nothing to mark, and an inserted one shifts the rest.
            let is_changed = growth >= 0 && before.peek() != Some(&letter);
            if is_changed && growth > 0 {
                growth -= 1;
            } else {
                before.next();
            }
            let style = if is_changed { CHANGED } else { Style::new() };
            let _ = write!(self.out, "{style}{}{style:#}", printable(&letter.to_string()));
        }
    }

    /// Says why a pair has no ladder.
    pub fn no_ladder(&mut self, cause: Unsolvable, begin: &str, end: &str) -> &mut Self {
        self.put("no ladder");
        let unlisted = match cause {
            Unsolvable::BeginUnlisted => begin,
            Unsolvable::EndUnlisted => end,
            Unsolvable::LengthMismatch => return self.put(" (the words differ in length)"),
            Unsolvable::InvalidWord => {
                let word = if normalize(begin).is_err() { begin } else { end };
                return self.put(" (").word(word).put(" is not a valid word)");
            }
            _ => return self,
        };
        self.put(" (").word(unlisted).put(" is not listed)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_what_each_kind_of_move_changes() {
        let mut text = Text { out: Vec::new(), has_color: true };
        text.ladder(["cafe", "café", "cafés", "cfés", "fcés", "fcaés"]);
        let shown = String::from_utf8(text.out).unwrap();
        let shown = shown.replace(&CHANGED.to_string(), "[").replace(&format!("{CHANGED:#}"), "]");
        assert_eq!(shown, "cafe caf[é] café[s] cfés [f][c]és fc[a]és");
    }
}
