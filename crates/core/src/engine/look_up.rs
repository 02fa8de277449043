//! What a dictionary holds for a word.

use std::sync::Arc;

use futures::{Stream, stream};

use super::batches::in_batches;
use super::error::Error;
use super::library::Engine;
use super::loaded::LoadedDictionary;
use super::request::Request;
use crate::dictionary::{Dictionary, shortened, tidy};
use crate::work::Workers;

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

impl Engine {
    /// Says what the dictionary holds for each word, in order.
    ///
    /// ```
    /// let found = rungs_core::Engine::new(rungs_core::Dictionary::english_games()).look_up(["COLD", "qqq"]);
    /// assert_eq!((&found[0].word[..], found[0].rarity, found[1].rarity), ("cold", Some(10), None));
    /// ```
    pub fn look_up(&self, words: impl IntoIterator<Item: AsRef<str>>) -> Vec<WordInfo> {
        words.into_iter().map(|word| look_up(self.dictionary(), word.as_ref())).collect()
    }
}

/// Says what the dictionary holds for each word of some batches.
pub struct LookUp<I> {
    pub batches: I,
}

impl LookUp<()> {
    pub fn of(
        words: impl IntoIterator<Item: AsRef<str>>,
    ) -> LookUp<impl Iterator<Item = Vec<String>>> {
        let words = words.into_iter().map(|word| shortened(word.as_ref()).into_owned());
        LookUp { batches: in_batches(words) }
    }
}

impl<I: Iterator<Item = Vec<String>>> Request for LookUp<I> {
    type Group = Vec<WordInfo>;

    fn answer(
        self,
        dictionary: Arc<LoadedDictionary>,
        _: Workers,
    ) -> impl Stream<Item = Result<Self::Group, Error>> {
        stream::iter(self.batches.map(move |words| {
            Ok(words.iter().map(|word| look_up(dictionary.dictionary(), word)).collect())
        }))
    }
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
