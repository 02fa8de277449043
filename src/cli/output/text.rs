//! Lines for people. Each starts `begin -> end`, which our readers take as a pair.

use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use rungs_core::dictionary::{normalize, quoted};
use rungs_core::engine::AnswerPart;
use rungs_core::{Output, Unsolvable};
use rungs_files::output::{is_plain, put_number};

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

    /// An empty text like this one.
    pub(super) fn fork(&self) -> Self {
        Self { out: Vec::with_capacity(super::PIECE_BYTES), has_color: self.has_color }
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

    /// An answer, or a part of a list of ladders.
    pub fn answer(&mut self, [begin, end]: [&str; 2], answer: AnswerPart<'_>) {
        let AnswerPart { output, figures, text, lines_before, continues, .. } = answer;
        if lines_before == 0 {
            self.pair(begin, end);
            match figures.length {
                Ok(length) => self.count(length.saturating_sub(1), "step").summarise(answer),
                Err(cause) => self.no_ladder(cause, begin, end),
            }
            .put("\n");
        }
        if output == Output::Levels {
            for (steps, words) in (0u32..).zip(text.lines()) {
                let line = self.put("  ").number(steps).put(":");
                words.split(' ').fold(line, |line, word| line.put(" ").word(word)).put("\n");
            }
        }
        if output.lists_ladders() {
            for ladder in text.lines() {
                self.put("  ").ladder(ladder.split(' ')).put("\n");
            }
            if figures.truncated && !continues {
                self.put("  (and more, past --max-ladders)\n");
            }
        }
    }

    /// The rest of an answer's first line.
    fn summarise(&mut self, AnswerPart { output, figures, text, .. }: AnswerPart<'_>) -> &mut Self {
        let ladder = text.lines().next().unwrap_or_default();
        let (words, steps) = (ladder.split_terminator(' '), || ladder.matches(' ').count() as u64);
        match output {
            Output::Length => self.put(", length ").number(figures.length.unwrap_or(0)),
            Output::FirstLadder | Output::CommonestLadder => self.put(": ").ladder(words),
            Output::Count | Output::AllLadders | Output::Levels => {
                self.put(", ").count(figures.ladder_count, "ladder")
            }
            Output::CommonLadders if ladder.is_empty() => self.put(" at par, and no common ladder"),
            Output::CommonLadders => {
                self.put(" at par, ").count(figures.ladder_count, "common ladder").put(" of ");
                self.count(steps(), "step")
            }
            Output::LaddersInRange if ladder.is_empty() => {
                self.put(" at par, and no ladder in range")
            }
            Output::LaddersInRange => self.put(" at par"),
            _ => {
                self.put(" at par, least cost ").number(figures.cost).put(" in ");
                self.count(steps(), "step").put(": ").ladder(words)
            }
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
