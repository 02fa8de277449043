//! A puzzle, its figures, and the levels that name its difficulty.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::dictionary::{Dictionary, WordNumber};
use crate::graph::Moves;

/// A pair of words, with a solution and what makes it hard.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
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
    /// Ladders at par whose inner words are all common.
    pub common_ladder_count: u64,
    /// The commonest ladder at par whose inner words are all common.
    pub ladder: Vec<String>,
    /// The rarity of the rarest word in `ladder`.
    pub rarity: u32,
    /// Steps beyond what the ends alone suggest.
    pub detours: u32,
    /// Its place in the seeded order, which rises with `index`. `None` for a pair
    /// that was rated, or kept from an earlier schedule and worked out again.
    pub position: Option<u64>,
    /// If asked for, one for each word of `ladder`, empty where the dictionary has none.
    pub clues: Vec<String>,
}

impl Puzzle {
    /// The words and clues of its lists, which are most of its size.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &String> {
        self.ladder.iter().chain(&self.clues)
    }

    /// Steps plus detours: a move that the ends do not suggest counts twice.
    pub fn difficulty(&self) -> u32 {
        difficulty(self.steps, self.detours)
    }

    /// The band of its difficulty.
    pub fn level(&self) -> Level {
        Level::of(self.difficulty())
    }
}

pub fn difficulty(steps: u32, detours: u32) -> u32 {
    steps.saturating_add(detours)
}

/// Steps beyond the positions where the ends differ, or beyond their edit distance.
pub fn detours(moves: Moves, [begin, end]: [&str; 2], steps: u32) -> u32 {
    let apparent = if moves.insert_delete {
        strsim::levenshtein(begin, end)
    } else {
        begin.chars().zip(end.chars()).filter(|(a, b)| a != b).count()
    };
    steps.saturating_sub(apparent as u32)
}

/// Whether a listed word may be shown.
#[inline]
pub fn is_common(dictionary: &Dictionary, highest_rarity: Option<u32>, word: WordNumber) -> bool {
    !dictionary.is_hidden(word) && highest_rarity.is_none_or(|max| dictionary.rarity(word) <= max)
}

pub fn spelled<'w>(
    dictionary: &Dictionary,
    words: impl IntoIterator<Item = &'w WordNumber>,
) -> Vec<String> {
    words.into_iter().map(|&word| dictionary.word(word).to_owned()).collect()
}

pub fn clues_of(dictionary: &Dictionary, words: &[WordNumber]) -> Vec<String> {
    words.iter().map(|&word| dictionary.clue_of(word).to_owned()).collect()
}

/// A puzzle whose words are still numbers.
pub struct FoundPuzzle {
    /// The commonest ladder at par whose inner words are all common.
    pub ladder: Vec<WordNumber>,
    pub ladder_count: u64,
    pub common_ladder_count: u64,
    pub rarity: u32,
    pub detours: u32,
    pub position: Option<u64>,
}

impl FoundPuzzle {
    pub fn ends(&self) -> [WordNumber; 2] {
        [self.ladder[0], self.ladder[self.ladder.len() - 1]]
    }

    pub fn steps(&self) -> u32 {
        self.ladder.len() as u32 - 1
    }

    pub fn difficulty(&self) -> u32 {
        difficulty(self.steps(), self.detours)
    }

    /// The same puzzle, with another of its ladders at par as the solution.
    pub fn with_ladder(self, ladder: Vec<WordNumber>, dictionary: &Dictionary) -> Self {
        let rarity = ladder.iter().map(|&word| dictionary.rarity(word)).max().unwrap_or(0);
        Self { ladder, rarity, ..self }
    }

    pub fn spell(&self, dictionary: &Dictionary, index: u64, with_clues: bool) -> Puzzle {
        let mut puzzle = Puzzle::default();
        self.spell_into(&mut puzzle, dictionary, index, with_clues);
        puzzle
    }

    /// As `spell`, but reuses the strings of an earlier puzzle to save allocating.
    #[inline]
    pub fn spell_into(
        &self,
        puzzle: &mut Puzzle,
        dictionary: &Dictionary,
        index: u64,
        with_clues: bool,
    ) {
        let Self { ref ladder, ladder_count, common_ladder_count, rarity, detours, position } =
            *self;
        let overwrite = |text: &mut String, word| dictionary.word(word).clone_into(text);
        let [begin, end] = self.ends();
        overwrite(&mut puzzle.begin, begin);
        overwrite(&mut puzzle.end, end);
        puzzle.ladder.resize_with(ladder.len(), String::new);
        puzzle.ladder.iter_mut().zip(ladder).for_each(|(text, &word)| overwrite(text, word));
        if with_clues {
            puzzle.clues = clues_of(dictionary, ladder);
        }
        (puzzle.index, puzzle.steps, puzzle.position) = (index, self.steps(), position);
        (puzzle.ladder_count, puzzle.common_ladder_count) = (ladder_count, common_ladder_count);
        (puzzle.rarity, puzzle.detours) = (rarity, detours);
    }
}

/// A band of [`Puzzle::difficulty`]. Displays as, and parses from, its name in lower case.
// `docs/editors/schedules.md` has the evidence for the bands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Level {
    /// Up to 4.
    Easy,
    /// 5 or 6.
    Medium,
    /// 7 or 8.
    Hard,
    /// 9 or more.
    Expert,
}

/// Some text that names no [`Level`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a level is easy, medium, hard or expert")]
#[non_exhaustive]
pub struct UnknownLevel;

impl Level {
    /// Every level, the easiest first.
    pub const ALL: [Self; 4] = [Self::Easy, Self::Medium, Self::Hard, Self::Expert];

    /// The difficulties that asking for this level means. One or two steps make no puzzle.
    pub fn difficulty(self) -> RangeInclusive<u64> {
        match self {
            Self::Easy => 3..=4,
            Self::Medium => 5..=6,
            Self::Hard => 7..=8,
            Self::Expert => 9..=u64::MAX,
        }
    }

    /// The level of a difficulty.
    pub fn of(difficulty: u32) -> Self {
        let reaches = |level: &Self| u64::from(difficulty) <= *level.difficulty().end();
        Self::ALL.into_iter().find(reaches).unwrap_or(Self::Expert)
    }

    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Easy => "easy",
            Self::Medium => "medium",
            Self::Hard => "hard",
            Self::Expert => "expert",
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Level {
    type Err = UnknownLevel;

    fn from_str(text: &str) -> Result<Self, UnknownLevel> {
        let is_named = |level: &Self| level.name().eq_ignore_ascii_case(text.trim());
        Self::ALL.into_iter().find(is_named).ok_or(UnknownLevel)
    }
}
