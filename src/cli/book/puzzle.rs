//! What a book prints for one row, or why it prints nothing.

use rungs_core::puzzle::{Given, Level, Rating};

use super::entry::Entry;
use crate::cli::counted::counted;

/// A taller grid would have boxes too small to write in, on any usual paper.
const MOST_ROWS: usize = 40;

pub struct Puzzle {
    pub answer: Vec<String>,
    /// One for each word of the answer. It is empty for the ends, and for a word with no clue.
    pub clues: Vec<String>,
    pub givens: Vec<Given>,
    pub level: Level,
    pub title: String,
    pub date: String,
    /// Another ladder may fit the grid, and neither clues nor givens rule it out.
    pub may_have_other_answers: bool,
}

impl Puzzle {
    /// The puzzle with no givens yet, or the cause for leaving it out.
    pub fn new(entry: &Entry, rating: Rating) -> Result<Self, String> {
        let Rating { puzzle: at_par, answer, clues, .. } = rating;
        match answer.len() {
            0 => return Err("every ladder needs a rare or a hidden word".into()),
            1 | 2 => return Err("it has no word to fill in".into()),
            rows if rows > MOST_ROWS => {
                return Err(format!("its {rows} rows would not fit on a page"));
            }
            _ => {}
        }
        let above_par = (answer.len() - at_par.ladder.len()) as u32;
        let is_only_ladder = above_par == 0 && at_par.ladder_count == 1;
        if !entry.clues.is_empty() && entry.ladder.is_empty() && !is_only_ladder {
            return Err("it has clues, but not the ladder that they are for".into());
        }
        let mut puzzle = Self {
            clues: clues_to_print(&entry.clues, clues, answer.len())?,
            // A step above par is a detour too, so it counts twice.
            level: Level::of(at_par.difficulty() + 2 * above_par),
            givens: Vec::new(),
            title: entry.title.clone(),
            date: entry.date.clone(),
            may_have_other_answers: false,
            answer,
        };
        puzzle.may_have_other_answers = !is_only_ladder && !puzzle.is_fully_clued();
        Ok(puzzle)
    }

    pub fn has_clues(&self) -> bool {
        self.clues.iter().any(|clue| !clue.is_empty())
    }

    pub fn is_fully_clued(&self) -> bool {
        self.clues[1..self.clues.len() - 1].iter().all(|clue| !clue.is_empty())
    }

    /// Whether the grid prints this character of this word of the answer.
    pub fn shows(&self, word: usize, character: usize) -> bool {
        let is_here =
            |given: &Given| (given.word as usize, given.letter as usize) == (word, character);
        word == 0 || word == self.answer.len() - 1 || self.givens.iter().any(is_here)
    }
}

/// The row's own clues, and the dictionary's for the words that it leaves without one.
fn clues_to_print(
    own: &[String],
    mut clues: Vec<String>,
    words: usize,
) -> Result<Vec<String>, String> {
    let inner = words - 2;
    let own = match own.len() {
        count if count == 0 || count == inner => own,
        count if count == words => &own[1..=inner],
        count => {
            let count = counted(count as u64, "clue");
            return Err(format!("it has {count} for {words} words, {inner} of them to fill in"));
        }
    };
    clues.resize(words, String::new());
    for (clue, own) in clues[1..].iter_mut().zip(own).filter(|(_, own)| !own.is_empty()) {
        clue.clone_from(own);
    }
    clues[0].clear();
    clues[words - 1].clear();
    Ok(clues)
}
