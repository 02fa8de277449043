//! What an author gives for one puzzle, and what the book prints for it.

use rungs_core::dictionary::quoted;
use rungs_core::puzzle::{Attempt, Given, Level, Rating, Review, Verdict, answer_difficulty};

/// The most characters in a title, an author's name, a date or a clue.
pub const LONGEST_TEXT: usize = 200;
/// A taller grid would have boxes too small to write in, on any usual paper.
const MOST_ROWS: usize = 40;

/// What the author gave for one puzzle.
#[derive(Default)]
pub struct Draft {
    /// The two ends, and the author's own ladder if there is one.
    pub pair: Attempt,
    pub title: String,
    pub date: String,
    pub clues: Vec<String>,
}

impl Draft {
    /// Fails with the cause if some text is too long to print.
    pub fn checked(self) -> Result<Self, String> {
        let clues = self.clues.iter().map(|clue| ("clue", clue));
        for (what, text) in clues.chain([("title", &self.title), ("date", &self.date)]) {
            if text.chars().count() > LONGEST_TEXT {
                return Err(format!("a {what} has more than {LONGEST_TEXT} characters"));
            }
        }
        Ok(self)
    }

    /// The cause for leaving out a draft whose own ladder got this review.
    pub fn fault(&self, review: &Review) -> String {
        let ladder = &self.pair.words;
        let at = review.fault_index.map_or(ladder.len() - 1, |at| at as usize);
        let (word, before) = (quoted(&ladder[at]), quoted(&ladder[at.saturating_sub(1)]));
        let fault = match review.verdict {
            Verdict::WrongBegin => format!("it begins with {word}"),
            Verdict::PastEnd => format!("{word} comes after the end"),
            Verdict::InvalidWord => format!("{word} is not a word"),
            Verdict::UnlistedWord => format!("{word} is not listed"),
            Verdict::IllegalMove => format!("{before} to {word} is not one move"),
            Verdict::RepeatedWord => format!("it has {word} twice"),
            _ => format!("it stops at {word}"),
        };
        format!("its own ladder is not sound: {fault}")
    }
}

pub struct BookPuzzle {
    pub answer: Vec<String>,
    /// One for each word of the answer. It is empty for the ends, and for a word with no clue.
    pub clues: Vec<String>,
    pub givens: Vec<Given>,
    pub difficulty: u32,
    pub title: String,
    pub date: String,
    /// Another ladder may fit the grid, and neither clues nor givens rule it out.
    pub may_have_other_answers: bool,
}

impl BookPuzzle {
    /// The puzzle with no givens yet, or the cause for leaving it out.
    pub fn new(draft: &Draft, rating: Rating) -> Result<Self, String> {
        let difficulty = answer_difficulty(&rating);
        let Rating { puzzle: at_par, answer, clues, .. } = rating;
        match answer.len() {
            0 => return Err("every ladder needs a rare or a hidden word".into()),
            1 | 2 => return Err("it has no word to fill in".into()),
            rows if rows > MOST_ROWS => {
                return Err(format!("its {rows} rows would not fit on a page"));
            }
            _ => {}
        }
        let is_only_ladder = answer.len() == at_par.ladder.len() && at_par.ladder_count == 1;
        if !draft.clues.is_empty() && draft.pair.words.is_empty() && !is_only_ladder {
            return Err("it has clues, but not the ladder that they are for".into());
        }
        let mut puzzle = Self {
            clues: clues_to_print(&draft.clues, clues, answer.len())?,
            difficulty,
            givens: Vec::new(),
            title: draft.title.clone(),
            date: draft.date.clone(),
            may_have_other_answers: false,
            answer,
        };
        puzzle.may_have_other_answers = !is_only_ladder && !puzzle.is_fully_clued();
        Ok(puzzle)
    }

    pub fn level(&self) -> Level {
        Level::of(self.difficulty)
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

/// The author's own clues, and the dictionary's for the other words.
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
            let noun = if count == 1 { "clue" } else { "clues" };
            return Err(format!(
                "it has {count} {noun} for {words} words, {inner} of them to fill in"
            ));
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
