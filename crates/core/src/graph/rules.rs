//! The game being played: its moves, its words and its ends.

use std::sync::Arc;

use crate::dictionary::{Dictionary, WordNumber};
use crate::setters;
use crate::setters::strings;

/// Which of a ladder's ends must be listed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Endpoints {
    /// The end word must be; the begin word need not be.
    #[default]
    EndListed,
    /// Neither need be.
    Any,
    /// Both must be.
    BothListed,
}

/// The game being played. Replacing one letter is always a move.
///
/// A word is *listed* if the dictionary has it and these rules do not remove it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rules {
    /// Which ends must be listed.
    pub endpoints: Endpoints,
    /// Inserting or deleting one letter is a move too.
    pub insert_delete: bool,
    /// Rearranging the letters is a move too.
    pub anagram: bool,
    /// Removes the words that are rarer than this.
    pub max_rarity: Option<u32>,
    /// Removes these words. Any that the dictionary lacks is ignored.
    pub banned_words: Vec<String>,
    /// Removes the hidden words.
    pub skip_hidden: bool,
}

impl Rules {
    setters! {
        endpoints: Endpoints,
        insert_delete: bool,
        anagram: bool,
        max_rarity: impl Into<Option<u32>> => Into::into,
        banned_words: impl IntoIterator<Item: Into<String>> => strings,
        skip_hidden: bool,
    }
}

/// The moves allowed beside replacing a letter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Moves {
    pub insert_delete: bool,
    pub anagram: bool,
}

impl Moves {
    /// Every choice has a number below this.
    pub const COUNT: usize = 4;

    pub fn of(rules: &Rules) -> Self {
        Self { insert_delete: rules.insert_delete, anagram: rules.anagram }
    }

    /// Texts of which two words share one if, and only if, a move joins them or they are the same.
    pub fn meeting_points(self, word: &str) -> Vec<String> {
        // No word holds a space, so it can stand for any letter.
        let with_gap = |from: usize, to: usize| format!("{} {}", &word[..from], &word[to..]);
        let mut points: Vec<String> =
            word.char_indices().map(|(at, c)| with_gap(at, at + c.len_utf8())).collect();
        if self.insert_delete {
            points.extend(
                word.char_indices()
                    .map(|(at, _)| at)
                    .chain([word.len()])
                    .map(|at| with_gap(at, at)),
            );
        }
        points.extend(self.anagram.then(|| String::from_iter(sorted(word.chars().collect()))));
        points
    }

    pub fn number(self) -> usize {
        usize::from(self.insert_delete) + 2 * usize::from(self.anagram)
    }

    /// Whether one move turns `from` into `to`.
    pub fn join(self, from: &str, to: &str) -> bool {
        if from.is_ascii() && to.is_ascii() {
            return self.join_letters(from.as_bytes(), to.as_bytes());
        }
        self.join_letters(&Vec::from_iter(from.chars()), &Vec::from_iter(to.chars()))
    }

    fn join_letters<L: Ord + Copy>(self, from: &[L], to: &[L]) -> bool {
        let (short, long) = if from.len() <= to.len() { (from, to) } else { (to, from) };
        let agreed = short.iter().zip(long).take_while(|(a, b)| a == b).count();
        match long.len() - short.len() {
            0 if agreed == short.len() => false,
            0 if short[agreed + 1..] == long[agreed + 1..] => true,
            0 => self.anagram && sorted(short.to_vec()) == sorted(long.to_vec()),
            1 => self.insert_delete && short[agreed..] == long[agreed + 1..],
            _ => false,
        }
    }
}

pub(super) fn sorted<L: Ord>(mut letters: Vec<L>) -> Vec<L> {
    letters.sort_unstable();
    letters
}

/// The words that some rules remove. Equal filters remove the same words.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Filter {
    pub(super) max_rarity: Option<u32>,
    pub(super) skip_hidden: bool,
    /// Sorted, and absent if empty.
    pub(super) banned: Option<Arc<[WordNumber]>>,
}

impl Filter {
    pub fn new(max_rarity: Option<u32>, skip_hidden: bool, mut banned: Vec<WordNumber>) -> Self {
        banned.sort_unstable();
        banned.dedup();
        Self { max_rarity, skip_hidden, banned: (!banned.is_empty()).then(|| banned.into()) }
    }

    #[inline]
    pub fn removes_nothing(&self) -> bool {
        self.max_rarity.is_none() && !self.skip_hidden && self.banned.is_none()
    }

    #[inline]
    pub fn keeps(&self, dictionary: &Dictionary, word: WordNumber) -> bool {
        self.keeps_unless_banned(dictionary, word)
            && self.banned.as_ref().is_none_or(|banned| banned.binary_search(&word).is_err())
    }

    #[inline]
    pub fn keeps_unless_banned(&self, dictionary: &Dictionary, word: WordNumber) -> bool {
        self.max_rarity.is_none_or(|max| dictionary.rarity(word) <= max)
            && !(self.skip_hidden && dictionary.is_hidden(word))
    }

    pub fn banned(&self) -> &[WordNumber] {
        self.banned.as_deref().unwrap_or_default()
    }

    pub fn without_bans(&self) -> Self {
        Self { banned: None, ..*self }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.banned())
    }
}
