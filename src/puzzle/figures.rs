//! A puzzle and its figures.

use crate::dictionary::{Dictionary, WordNumber};

/// A pair of words, with a solution and what makes it hard.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Puzzle {
    /// Its number in its sequence, from 0.
    pub index: u64,
    /// The word to start from.
    pub begin: String,
    /// The word to reach.
    pub end: String,
    /// Par: the fewest moves that solve it.
    pub steps: u32,
    /// Ladders at par. `u64::MAX` means that many or more.
    pub ladder_count: u64,
    /// Those of them whose inner words are all common.
    pub common_ladder_count: u64,
    /// The commonest of those.
    pub ladder: Vec<String>,
    /// The rarity of the rarest word in `ladder`.
    pub rarity: u32,
    /// Steps beyond what the ends alone suggest.
    pub detours: u32,
}

/// A puzzle whose words are still numbers.
pub struct FoundPuzzle {
    /// The commonest ladder at par whose inner words are all common.
    pub ladder: Vec<WordNumber>,
    pub ladder_count: u64,
    pub common_ladder_count: u64,
    pub rarity: u32,
    pub detours: u32,
}

impl FoundPuzzle {
    pub fn ends(&self) -> [WordNumber; 2] {
        [self.ladder[0], self.ladder[self.ladder.len() - 1]]
    }

    pub fn spell(&self, dictionary: &Dictionary, index: u64) -> Puzzle {
        let Self { ref ladder, ladder_count, common_ladder_count, rarity, detours } = *self;
        let spell = |word: WordNumber| dictionary.word(word).to_owned();
        let [begin, end] = self.ends().map(spell);
        let steps = ladder.len() as u32 - 1;
        let ladder = ladder.iter().copied().map(spell).collect();
        Puzzle {
            index,
            begin,
            end,
            steps,
            ladder_count,
            common_ladder_count,
            ladder,
            rarity,
            detours,
        }
    }
}
