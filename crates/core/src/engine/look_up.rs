//! What a dictionary holds for a word.

use crate::dictionary::{Dictionary, tidy};

/// What a dictionary holds for one word that a caller asked about.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WordInfo {
    /// The word in normal form. Text that is no word stays as it was, cut short if it is long.
    pub word: String,
    /// `None` if the dictionary lacks the word.
    pub rarity: Option<u32>,
    /// A player may use the word, but no puzzle or hint offers it.
    pub hidden: bool,
    /// A crossword's clue for the word.
    pub clue: Option<String>,
}

pub fn normal_form(dictionary: &Dictionary, text: &str) -> String {
    dictionary.normalize(text).unwrap_or_else(|_| tidy(text)).into_owned()
}

pub fn look_up(dictionary: &Dictionary, text: &str) -> WordInfo {
    let word = normal_form(dictionary, text);
    let number = dictionary.find(&word);
    let hidden = number.is_some_and(|number| dictionary.is_hidden(number));
    let clue = number.map(|number| dictionary.clue_of(number)).filter(|clue| !clue.is_empty());
    WordInfo {
        rarity: number.map(|number| dictionary.rarity(number)),
        hidden,
        clue: clue.map(String::from),
        word,
    }
}
