//! Collects words in any order, with any base that they change, and makes a dictionary of them.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::columns::{Columns, Packed};
use super::format::checked_clue;
use super::id::identify;
use super::word::{InvalidWord, leading_bytes, normalize};
use super::{Dictionary, DictionarySettings, Entry, quoted, tidy};

/// Why a dictionary could not be built.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DictionaryError {
    /// Some text is not a word.
    #[error("{text} is not a valid word: {cause}")]
    InvalidWord {
        /// The text, quoted and shortened.
        text: String,
        /// What is wrong with it.
        cause: InvalidWord,
    },
    /// One of the dictionary's settings is wrong.
    #[error("{name}: {cause}")]
    #[non_exhaustive]
    InvalidSetting {
        /// `language`, `fold` or `keep_letters`.
        name: &'static str,
        /// What is wrong with it.
        cause: String,
    },
    /// A clue is not one short line.
    #[error("the clue for {word} cannot be used: {cause}")]
    #[non_exhaustive]
    InvalidClue {
        /// The word, quoted.
        word: String,
        /// What is wrong with its clue.
        cause: &'static str,
    },
    /// A word, which is quoted here, begins more than 1,000 related pairs.
    #[error("{0} begins more than 1,000 related pairs")]
    TooManyRelated(String),
    /// No word was given.
    #[error("there are no words")]
    Empty,
    /// The words pass 1 GiB of text.
    #[error("the words pass 1 GiB of text")]
    TooLarge,
}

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
    /// Likewise, for the base's pairs to leave out.
    unrelated: Packed,
    settings: DictionarySettings,
}

/// A new dictionary, and what could not be done in making it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Edited {
    /// The new dictionary.
    pub dictionary: Dictionary,
    /// The first 100 words that were to be removed, hidden, unhidden, clued or related, but that
    /// the dictionary lacks. They are most likely misspelt. A pair to leave out that the base does
    /// not relate is here as its two words, with a space between them.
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

    /// With no rarity, a word is rated as in [`DictionaryEdit::words`](super::DictionaryEdit), or
    /// has 0 if there is no base.
    #[inline]
    pub fn add_maybe_rated(
        &mut self,
        word: &str,
        rarity: Option<u32>,
    ) -> Result<(), DictionaryError> {
        self.words.push(&normal_form(&self.settings, word)?)?;
        self.rarities.push(rarity.unwrap_or(0));
        self.is_rated.push(rarity.is_some());
        Ok(())
    }

    /// Marks a word as hidden. One that is never added is ignored.
    pub fn hide(&mut self, word: &str) -> Result<(), DictionaryError> {
        self.hidden.push(&self.spell(word))
    }

    /// Gives a word a clue: one line of up to 200 bytes. Of several, the last counts. An empty
    /// clue takes the word's clue away. One for a word that is never added is ignored.
    pub fn set_clue(&mut self, word: &str, clue: &str) -> Result<(), DictionaryError> {
        let invalid = |cause| DictionaryError::InvalidClue { word: quoted(word), cause };
        let clue = checked_clue(clue).map_err(invalid)?;
        self.clues.push(&self.spell(word))?;
        self.clues.push(clue)
    }

    /// Says that two words belong together, in the direction in which a puzzle should run. A pair
    /// with a word that is never added is ignored.
    pub fn relate(&mut self, begin: &str, end: &str) -> Result<(), DictionaryError> {
        self.related.push(&self.spell(begin))?;
        self.related.push(&self.spell(end))
    }

    /// Leaves out a related pair of the base, in this direction.
    pub fn unrelate(&mut self, begin: &str, end: &str) -> Result<(), DictionaryError> {
        self.unrelated.push(&self.spell(begin))?;
        self.unrelated.push(&self.spell(end))
    }

    /// Leaves out a word of the base.
    pub fn remove(&mut self, word: &str) -> Result<(), DictionaryError> {
        self.removed.push(&self.spell(word))
    }

    /// Drops a hidden mark of the base.
    pub fn unhide(&mut self, word: &str) -> Result<(), DictionaryError> {
        self.unhidden.push(&self.spell(word))
    }

    /// A word's normal form. Text that is no word is only tidied, so that it can be named among the
    /// unknown words.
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

    /// Adds what is kept of a base, and gives the words and pairs to leave out that the base lacks.
    pub(super) fn inherit(&mut self, base: &Dictionary) -> Result<Vec<String>, DictionaryError> {
        let empty = Self { settings: self.settings.clone(), ..Self::default() };
        let edit = std::mem::replace(self, empty);
        let (removed, unhidden): (HashSet<_>, HashSet<_>) =
            (edit.removed.iter().collect(), edit.unhidden.iter().collect());
        let given = || edit.words.iter().zip(&edit.rarities).zip(&edit.is_rated);
        let rated: HashSet<_> =
            given().filter(|(_, is_rated)| **is_rated).map(|((word, _), _)| word).collect();
        // Stored words are not normalised again without need, so a newer Unicode cannot change them.
        let is_refolded = edit.settings.folding != base.settings().folding;
        let spell = |word| match is_refolded {
            true => normal_form(&edit.settings, word),
            false => Ok(Cow::Borrowed(word)),
        };

        // A new word is not to be shown, even where all the base's words are common.
        let common = base.settings().common_rarity.max(edit.settings.common_rarity);
        let mut new_rarity = common.map_or(0, |common| common.saturating_add(1));
        let mut unmet = removed.clone();
        for Entry { word, rarity, hidden } in base.entries() {
            let word = spell(word)?;
            new_rarity = new_rarity.max(rarity);
            if removed.contains(&*word) {
                unmet.remove(&*word);
                continue;
            }
            if !rated.contains(&*word) {
                self.words.push(&word)?;
                self.rarities.push(rarity);
            }
            if hidden && !unhidden.contains(&*word) {
                self.hidden.push(&word)?;
            }
        }
        for (word, clue) in base.columns().clues() {
            let word = spell(base.word(word))?;
            if !removed.contains(&*word) {
                self.clues.push(&word).and_then(|()| self.clues.push(clue))?;
            }
        }
        // Each pair to leave out, as it would be named, and whether the base has it.
        let name = |(begin, end): (&str, &str)| format!("{begin} {end}");
        let mut unrelated: HashMap<_, _> =
            in_twos(&edit.unrelated).map(|pair| (name(pair), false)).collect();
        for (begin, end) in base.related_pairs() {
            let pair = [spell(begin)?, spell(end)?];
            if let Some(is_met) = unrelated.get_mut(&name((&pair[0], &pair[1]))) {
                *is_met = true;
            } else if !pair.iter().any(|word| removed.contains(&**word)) {
                pair.iter().try_for_each(|word| self.related.push(word))?;
            }
        }

        // A word of the base that is given no rarity keeps its own, since merging takes the lowest.
        for ((word, &rarity), &is_rated) in given() {
            if is_rated || !rated.contains(word) {
                self.words.push(word)?;
                self.rarities.push(if is_rated { rarity } else { new_rarity });
            }
        }
        for (all, more) in [
            (&mut self.hidden, &edit.hidden),
            (&mut self.unhidden, &edit.unhidden),
            (&mut self.clues, &edit.clues),
            (&mut self.related, &edit.related),
        ] {
            more.iter().try_for_each(|text| all.push(text))?;
        }
        let mut unknown = Vec::new();
        edit.removed
            .iter()
            .filter(|word| unmet.contains(word))
            .for_each(|word| note(&mut unknown, word));
        in_twos(&edit.unrelated)
            .map(name)
            .filter(|pair| !unrelated[pair])
            .for_each(|pair| note(&mut unknown, &pair));
        Ok(unknown)
    }

    /// Cuts a short list down before it is sorted or linked. The result has at least the words that
    /// replacing letters joins to one of `ends`, or is `None` if those are slow to find. Rarities
    /// and settings are not kept.
    pub(crate) fn within_reach_of<'e>(&self, ends: impl Iterator<Item = &'e str>) -> Option<Self> {
        /// Past this many comparisons for each word, linking the whole list is quicker.
        const MOST_COMPARISONS: usize = 100;
        let (ends, words): (Vec<_>, _) = (ends.flat_map(normalize).collect(), &self.words);
        // In ASCII a move changes one byte, so the sort keys of neighbours differ in at most one
        // byte.
        if !(words.is_ascii() && ends.iter().all(|end| end.is_ascii())) {
            return None;
        }
        let mut pending: Vec<u64> = ends.iter().map(|end| leading_bytes(end.as_bytes())).collect();
        let mut unreached: Vec<(u64, u32)> =
            (0..words.len() as u32).map(|word| (words.sort_key(word), word)).collect();
        let (mut reached, mut comparisons) = (Self::new(), 0);
        while let Some(key) = pending.pop() {
            comparisons += unreached.len();
            if comparisons > MOST_COMPARISONS * words.len() {
                return None;
            }
            let is_near = |&(other, _): &(u64, u32)| {
                let change = key ^ other;
                change >> (change.trailing_zeros() & 56) <= u8::MAX.into()
            };
            let mut at = 0;
            while let Some(more) = unreached[at..].iter().position(is_near) {
                at += more;
                let (key, word) = unreached.swap_remove(at);
                pending.push(key);
                reached.add(words.get(word), 0).ok()?;
            }
        }
        Some(reached)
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
        clues.into_iter().try_for_each(|(word, clue)| columns.push_clue(word, clue))?;
        if let Err(word) = columns.set_related(related) {
            return Err(DictionaryError::TooManyRelated(quoted(columns.words.get(word))));
        }
        Ok(identify(columns, self.settings))
    }
}

#[inline]
fn normal_form<'a>(
    settings: &DictionarySettings,
    text: &'a str,
) -> Result<Cow<'a, str>, DictionaryError> {
    let invalid = |cause| DictionaryError::InvalidWord { text: quoted(text), cause };
    settings.folding.normalize(text).map_err(invalid)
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
