//! Collects words in any order and makes a dictionary of them.

mod inherit;
mod reach;

use std::borrow::Cow;

use super::columns::Columns;
use super::entry::checked_clue;
use super::identity::identify;
use super::packed::Packed;
use super::{Dictionary, DictionaryError, DictionarySettings, Entry, quoted, tidy};

/// The most unknown words that are named.
pub const MOST_UNKNOWN: usize = 100;

/// Collects the words of a [`Dictionary`], in any order and any letter case.
#[derive(Default)]
pub struct DictionaryBuilder {
    words: Packed,
    /// 0 where none was given.
    rarities: Vec<u32>,
    is_rated: Vec<bool>,
    hidden: Packed,
    unhidden: Packed,
    removed: Packed,
    /// Words and their clues, in turn.
    clues: Packed,
    /// Each pair's first and second word, in turn.
    related: Packed,
    settings: DictionarySettings,
}

/// A new dictionary, and what could not be done in making it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Edited {
    /// The new dictionary.
    pub dictionary: Dictionary,
    /// The first 100 words that were to be removed, hidden, unhidden, clued or related, but that
    /// the dictionary lacks. They are most likely misspelt.
    pub unknown_words: Vec<String>,
}

impl DictionaryBuilder {
    /// A builder with no words.
    pub fn new() -> Self {
        Self::default()
    }

    /// A builder of a dictionary with these settings. Words are folded as they are added.
    pub fn with_settings(settings: DictionarySettings) -> Result<Self, DictionaryError> {
        Ok(Self { settings: settings.checked()?, ..Self::default() })
    }

    /// A builder to [finish](Self::finish) with this base, whose settings it has if none are given.
    pub fn over(
        base: Option<&Dictionary>,
        settings: Option<DictionarySettings>,
    ) -> Result<Self, DictionaryError> {
        Self::with_settings(settings.or_else(|| Some(base?.settings().clone())).unwrap_or_default())
    }

    /// A builder of plain words, with room for this many of the usual length.
    pub(crate) fn with_capacity(words: usize) -> Self {
        let (rarities, is_rated) = (Vec::with_capacity(words), Vec::with_capacity(words));
        Self {
            words: Packed::with_capacity(words, 8 * words),
            rarities,
            is_rated,
            ..Self::default()
        }
    }

    /// Adds an entry of another dictionary, with its rarity and its hidden mark.
    pub fn add_entry(&mut self, entry: Entry<'_>) -> Result<(), DictionaryError> {
        self.add(entry.word, entry.rarity)?;
        if entry.hidden { self.hide(entry.word) } else { Ok(()) }
    }

    /// Adds a word. One that is added twice keeps its lowest rarity.
    #[inline]
    pub fn add(&mut self, word: &str, rarity: u32) -> Result<(), DictionaryError> {
        self.add_maybe_rated(word, Some(rarity))
    }

    /// With no rarity, a word has the base's, or else that of the base's rarest word, or else 0.
    #[inline]
    pub fn add_maybe_rated(
        &mut self,
        word: &str,
        rarity: Option<u32>,
    ) -> Result<(), DictionaryError> {
        let word = self
            .settings
            .folding
            .normalize(word)
            .map_err(|cause| DictionaryError::InvalidWord { text: quoted(word), cause })?;
        self.words.push(&word)?;
        self.rarities.push(rarity.unwrap_or(0));
        self.is_rated.push(rarity.is_some());
        Ok(())
    }

    /// Marks a word as hidden. One that is never added is ignored.
    pub fn hide(&mut self, word: &str) -> Result<(), DictionaryError> {
        self.hidden.push(&self.spell(word))
    }

    /// Gives a word a clue: one line of up to 200 bytes. Of several, the last counts. An empty
    /// clue, or one for a word that is never added, is ignored.
    pub fn set_clue(&mut self, word: &str, clue: &str) -> Result<(), DictionaryError> {
        let invalid = |cause| DictionaryError::InvalidClue { word: quoted(word), cause };
        match checked_clue(clue).map_err(invalid)? {
            "" => Ok(()),
            clue => self.clues.push(&self.spell(word)).and_then(|()| self.clues.push(clue)),
        }
    }

    /// Says that two words belong together, in the direction in which a puzzle should run. A pair
    /// with a word that is never added is ignored.
    pub fn relate(&mut self, begin: &str, end: &str) -> Result<(), DictionaryError> {
        self.related.push(&self.spell(begin))?;
        self.related.push(&self.spell(end))
    }

    /// Leaves out a word of the base.
    pub fn remove(&mut self, word: &str) -> Result<(), DictionaryError> {
        self.removed.push(&self.spell(word))
    }

    /// Drops a hidden mark of the base.
    pub fn unhide(&mut self, word: &str) -> Result<(), DictionaryError> {
        self.unhidden.push(&self.spell(word))
    }

    /// Text that is no word stays much as it is, to be named among the unknown words.
    fn spell<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.settings.folding.normalize(text).unwrap_or_else(|_| tidy(text))
    }

    /// Sorts and merges the words.
    pub fn build(self) -> Result<Dictionary, DictionaryError> {
        Ok(self.finish(None)?.dictionary)
    }

    /// Builds the dictionary, with all of `base` that the builder was not told to change.
    pub fn finish(mut self, base: Option<&Dictionary>) -> Result<Edited, DictionaryError> {
        let mut unknown = Vec::new();
        if let Some(base) = base {
            unknown = self.inherit(base)?;
        }
        if self.rarities.is_empty() {
            return Err(DictionaryError::Empty);
        }
        Ok(Edited { dictionary: self.merge(&mut unknown)?, unknown_words: unknown })
    }

    /// Only a query's own list may be empty, since it is never stored.
    pub(crate) fn build_even_if_empty(self) -> Result<Dictionary, DictionaryError> {
        self.merge(&mut Vec::new())
    }

    /// The words' positions, alphabetically and then by rarity.
    fn sorted(&self) -> Vec<u32> {
        /// Keys sort three times as fast as words, and take four times the memory.
        const MOST_KEYED: usize = 1 << 16;
        let (positions, entry) = (0..self.words.len() as u32, |at: u32| {
            (self.words.get(at), self.rarities[at as usize])
        });
        if positions.len() > MOST_KEYED {
            let mut order: Vec<u32> = positions.collect();
            // The stable sort is quick on lists that come nearly sorted, as most long ones do.
            order.sort_by_key(|&at| entry(at));
            return order;
        }
        let mut keyed: Vec<(u64, u32)> =
            positions.map(|at| (self.words.sort_key(at), at)).collect();
        keyed.sort_unstable_by_key(|&(key, _)| key);
        keyed
            .chunk_by_mut(|a, b| a.0 == b.0)
            .for_each(|tied| tied.sort_unstable_by_key(|&(_, at)| entry(at)));
        keyed.into_iter().map(|(_, at)| at).collect()
    }

    fn merge(self, unknown: &mut Vec<String>) -> Result<Dictionary, DictionaryError> {
        let mut order = self.sorted();
        order.dedup_by_key(|at| self.words.get(*at));
        let mut columns = Columns::with_room_for(&self.words);
        for at in order {
            let rarity = self.rarities[at as usize];
            columns.push(Entry { word: self.words.get(at), rarity, hidden: false })?;
        }
        let mut find = |word| {
            let number = columns.find(word);
            number.is_none().then(|| note(unknown, word));
            number
        };
        let hidden: Vec<_> = self.hidden.iter().filter_map(&mut find).collect();
        self.unhidden.iter().for_each(|word| _ = find(word));
        let related =
            in_twos(&self.related).filter_map(|(begin, end)| find(begin).zip(find(end))).collect();
        let mut clues: Vec<_> = in_twos(&self.clues)
            .rev()
            .filter_map(|(word, clue)| Some((find(word)?, clue)))
            .collect();
        clues.sort_by_key(|&(word, _)| word);
        clues.dedup_by_key(|&mut (word, _)| word);

        hidden.into_iter().for_each(|word| columns.hidden[word as usize] = true);
        clues.into_iter().try_for_each(|(word, clue)| columns.annotations.push_clue(word, clue))?;
        if let Err(word) = columns.annotations.set_related(related) {
            return Err(DictionaryError::TooManyRelated(quoted(columns.words.get(word))));
        }
        Ok(identify(columns, self.settings))
    }
}

fn in_twos(texts: &Packed) -> impl DoubleEndedIterator<Item = (&str, &str)> {
    (0..texts.len() as u32 / 2).map(|at| (texts.get(2 * at), texts.get(2 * at + 1)))
}

fn note(unknown: &mut Vec<String>, word: &str) {
    if unknown.len() < MOST_UNKNOWN && !unknown.iter().any(|named| named == word) {
        unknown.push(word.into());
    }
}

impl Dictionary {
    /// A dictionary of these words, all of rarity 0 and none hidden.
    pub fn from_words<W: AsRef<str>>(
        words: impl IntoIterator<Item = W>,
    ) -> Result<Self, DictionaryError> {
        let mut builder = DictionaryBuilder::new();
        for word in words {
            builder.add(word.as_ref(), 0)?;
        }
        builder.build()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_id_is_the_digest_of_the_merged_sorted_lines() {
        let mut builder = DictionaryBuilder::new();
        builder.hide("DOG").unwrap();
        builder.hide("not there").unwrap();
        for (word, rarity) in [("dog", 7), ("Cat", 9), ("cat", 2)] {
            builder.add(word, rarity).unwrap();
        }
        let digest =
            aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, b"cat\t2\t0\ndog\t7\t1\n");
        assert_eq!(builder.build().unwrap().id(), format!("sha256:{}", hex::encode(digest)));
    }

    #[test]
    fn refuses_no_words_and_bad_words() {
        assert_eq!(DictionaryBuilder::new().build().unwrap_err(), DictionaryError::Empty);
        let error = Dictionary::from_words(["ice cream"]).unwrap_err();
        assert!(error.to_string().starts_with("\"ice cream\" is not a valid word"));
    }
}
