//! The answer and the clues that a puzzle's author wrote beside its pair.

use std::borrow::Cow;

use rungs_core::dictionary::tidy;

use super::ladder::looks_like_ladder;
use super::row::Row;
use crate::error::RowFault;
use crate::input::Cell;

/// For a row that `Row::offer_ladder` turns down.
pub const NO_OWN_LADDER: &str =
    "a row has something other than a ladder where its answer would be, so rungs finds one";

impl<'a> Row<'a> {
    /// Takes some words as the author's answer, sound or not, unless they are plainly something
    /// else, such as a count of steps. Tells whether it did. No words at all mean no answer.
    pub fn offer_ladder(&mut self, words: Vec<Cow<'a, str>>) -> bool {
        let is_same = |word: &str, end: &str| tidy(word) == tidy(end);
        let is_ladder = match &words[..] {
            [] => true,
            [_] => false,
            [first, .., last] => {
                is_same(first, &self.begin) || is_same(last, &self.end) || looks_like_ladder(&words)
            }
        };
        if is_ladder {
            self.words = words;
        }
        is_ladder
    }

    /// Its other column `clues`: an array, or a cell as [`clues_in_one_cell`] writes it.
    pub fn clues(&self) -> Result<Vec<String>, RowFault> {
        let Some(cell) = self.other("clues").filter(|cell| !cell.text().is_empty()) else {
            return Ok(Vec::new());
        };
        // A table's cell holds an array too, once `--keep-columns` has copied one into it.
        match (serde_json::from_str::<Vec<Option<String>>>(cell.text()), cell) {
            (Ok(clues), _) => Ok(clues.into_iter().map(Option::unwrap_or_default).collect()),
            (Err(_), Cell::Text(text)) => Ok(clues_in(text)),
            (Err(_), Cell::Json(_)) => Err(RowFault::NotText("list of clues")),
        }
    }
}

/// Clues with `|` between them. Within a clue, `|` and `\` have a `\` before them.
pub fn clues_in_one_cell(clues: &[String]) -> String {
    let escaped = clues.iter().map(|clue| clue.replace('\\', r"\\").replace('|', r"\|"));
    Vec::from_iter(escaped).join("|")
}

fn clues_in(cell: &str) -> Vec<String> {
    let (mut clues, mut clue, mut letters) = (Vec::new(), String::new(), cell.chars().peekable());
    loop {
        match letters.next() {
            Some('\\') => clue.push(letters.next_if(|c| matches!(c, '\\' | '|')).unwrap_or('\\')),
            Some('|') => clues.push(std::mem::take(&mut clue)),
            Some(letter) => clue.push(letter),
            None => break,
        }
    }
    clues.iter().chain([&clue]).map(|clue| clue.trim().to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clues_come_back_from_their_cell() {
        let clues = ["", "a|b", r"c\", r"\|", "=1", ""].map(String::from);
        assert_eq!(clues_in(&clues_in_one_cell(&clues)), clues);
        assert_eq!(clues_in(r"Either\or | Main point"), [r"Either\or", "Main point"]);
    }
}
