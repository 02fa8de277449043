//! A finished dictionary.

use std::borrow::Cow;

use super::columns::Columns;
use super::id::DictionaryId;
use super::settings::DictionarySettings;
use super::word::InvalidWord;

/// The work of finding one word in a dictionary, as a `WorkMeter` counts it.
pub const FIND_WORK: usize = 100;

/// A word's position in its dictionary, which is alphabetical.
pub type WordNumber = u32;

/// One word of a dictionary.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry<'a> {
    /// The word, in normal form.
    pub word: &'a str,
    /// Lower is more common.
    pub rarity: u32,
    /// A player may use the word, but no puzzle or hint offers it.
    pub hidden: bool,
}

/// A word list that never changes: at least one word, each distinct and in
/// normal form. Takes nine bytes a word beside the text.
#[derive(Clone)]
pub struct Dictionary {
    id: DictionaryId,
    columns: Columns,
    settings: DictionarySettings,
}

impl Dictionary {
    pub(super) fn new(
        id: DictionaryId,
        mut columns: Columns,
        settings: DictionarySettings,
    ) -> Self {
        columns.shrink_to_fit();
        Self { id, columns, settings }
    }

    /// `sha256:` and the digest of the content, as the service reports it.
    pub fn id(&self) -> String {
        self.id.to_string()
    }

    /// How the dictionary is played.
    #[inline]
    pub fn settings(&self) -> &DictionarySettings {
        &self.settings
    }

    /// How many words there are.
    pub fn word_count(&self) -> usize {
        self.columns.words.len()
    }

    /// Every word, alphabetically.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = Entry<'_>> {
        (0..self.word_count() as u32).map(|number| self.columns.entry(number))
    }

    /// The clue for a word, however the word is written.
    pub fn clue(&self, word: &str) -> Option<&str> {
        Some(self.clue_of(self.find_raw(word)?)).filter(|clue| !clue.is_empty())
    }

    /// Whether any word has a clue. If none has, asking for clues gives only empty ones.
    pub fn has_clues(&self) -> bool {
        self.columns.has_clues()
    }

    /// The pairs of words that belong together, alphabetically, each in its own direction.
    pub fn related_pairs(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.related_numbers().iter().map(|&(begin, end)| (self.word(begin), self.word(end)))
    }

    /// A word's clue, which is empty if it has none.
    pub(crate) fn clue_of(&self, number: WordNumber) -> &str {
        self.columns.clue(number)
    }

    /// The related pairs, sorted and distinct.
    pub(crate) fn related_numbers(&self) -> &[(WordNumber, WordNumber)] {
        &self.columns.related
    }

    /// The second word of each pair that begins with this one.
    pub(crate) fn related_to(&self, begin: WordNumber) -> impl Iterator<Item = &str> {
        self.columns.related_to(begin)
    }

    pub(super) fn columns(&self) -> &Columns {
        &self.columns
    }

    #[inline]
    pub(crate) fn word(&self, number: WordNumber) -> &str {
        self.columns.words.get(number)
    }

    /// The eight bytes from a word's start, which may run on into the next.
    #[inline]
    pub(crate) fn eight_bytes(&self, number: WordNumber) -> Option<[u8; 8]> {
        self.columns.words.eight_bytes(number)
    }

    #[inline]
    pub(crate) fn rarity(&self, number: WordNumber) -> u32 {
        self.columns.rarities[number as usize]
    }

    #[inline]
    pub(crate) fn is_hidden(&self, number: WordNumber) -> bool {
        self.columns.hidden[number as usize]
    }

    /// The number of a word that is in normal form, by binary search.
    pub(crate) fn find(&self, word: &str) -> Option<WordNumber> {
        self.columns.find(word)
    }

    /// The form in which this dictionary would hold a word that a caller wrote.
    #[inline]
    pub(crate) fn normalize<'a>(&self, text: &'a str) -> Result<Cow<'a, str>, InvalidWord> {
        self.settings.folding.normalize(text)
    }

    /// The number of a word as a caller wrote it.
    pub(crate) fn find_raw(&self, text: &str) -> Option<WordNumber> {
        self.find(&self.normalize(text).ok()?)
    }

    /// The memory that the dictionary takes.
    pub fn bytes(&self) -> usize {
        self.columns.bytes()
    }
}

impl std::fmt::Debug for Dictionary {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Dictionary({}, {} words)", self.id, self.word_count())
    }
}

/// The word at a position of the alphabetical order, with its clue and the words related to it.
pub fn annotated_entry(
    dictionary: &Dictionary,
    number: WordNumber,
) -> (Entry<'_>, &str, impl Iterator<Item = &str>) {
    (dictionary.columns.entry(number), dictionary.clue_of(number), dictionary.related_to(number))
}

impl From<&Dictionary> for DictionaryId {
    fn from(dictionary: &Dictionary) -> Self {
        dictionary.id
    }
}
