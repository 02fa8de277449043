//! A player's attempt, and what is said of it.

use crate::solver::Unsolvable;

/// What a player has so far.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attempt {
    /// The puzzle's begin word.
    pub begin: String,
    /// The puzzle's end word.
    pub end: String,
    /// From the begin word on. None at all means that no move has been made.
    pub words: Vec<String>,
}

impl Attempt {
    /// An attempt at the puzzle from `begin` to `end`.
    pub fn new<W: Into<String>>(
        begin: impl Into<String>,
        end: impl Into<String>,
        words: impl IntoIterator<Item = W>,
    ) -> Self {
        let words = words.into_iter().map(Into::into).collect();
        Self { begin: begin.into(), end: end.into(), words }
    }

    /// A pair with no words.
    pub fn of_pair((begin, end): (impl Into<String>, impl Into<String>)) -> Self {
        Self { begin: begin.into(), end: end.into(), words: Vec::new() }
    }
}

/// How an attempt stands. Where one word has several faults, the first is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It reaches the end word.
    Solved,
    /// It is sound so far, but short of the end.
    Unfinished,
    /// The puzzle has no ladder, so no word is judged.
    Unsolvable,
    /// Its first word is not the begin word.
    WrongBegin,
    /// A word follows the end word.
    PastEnd,
    /// Some text is not a word.
    InvalidWord,
    /// A word is not listed.
    UnlistedWord,
    /// A word is not one move from the one before.
    IllegalMove,
    /// A word is played twice, where that is forbidden.
    RepeatedWord,
}

impl Verdict {
    /// Its name in the contract, without the prefix and in lower case.
    #[inline]
    pub fn name(self) -> &'static str {
        match self {
            Self::Solved => "solved",
            Self::Unfinished => "unfinished",
            Self::Unsolvable => "unsolvable",
            Self::WrongBegin => "wrong_begin",
            Self::PastEnd => "past_end",
            Self::InvalidWord => "invalid_word",
            Self::UnlistedWord => "unlisted_word",
            Self::IllegalMove => "illegal_move",
            Self::RepeatedWord => "repeated_word",
        }
    }
}

/// A next word to offer a player.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hint {
    /// The next word of the commonest shortest way on that may be shown.
    pub word: String,
    /// The moves along that way.
    pub steps: u32,
}

/// What is said of one attempt.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Review {
    /// How it stands.
    pub verdict: Verdict,
    /// Where in its words the first fault is, from 0.
    pub fault_index: Option<u32>,
    /// Whether the puzzle has a ladder.
    pub outcome: Result<(), Unsolvable>,
    /// The fewest moves that solve the puzzle.
    pub par_steps: Option<u32>,
    /// Sound moves made, up to the first fault.
    pub steps_taken: u32,
    /// The fewest moves from the last sound word to the end. `None` at a dead end.
    pub steps_left: Option<u32>,
    /// `None` if nothing is left to play, or no way on may be shown.
    pub hint: Option<Hint>,
}

impl Review {
    pub(super) fn unsolvable(cause: Unsolvable) -> Self {
        Self {
            verdict: Verdict::Unsolvable,
            fault_index: None,
            outcome: Err(cause),
            par_steps: None,
            steps_taken: 0,
            steps_left: None,
            hint: None,
        }
    }
}

impl Default for Review {
    fn default() -> Self {
        Self::unsolvable(Unsolvable::NoLadder)
    }
}
