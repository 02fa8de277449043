//! Words, their rarities, the content id and the built-in list.

mod builder;
pub mod english;
pub mod format;
mod id;
mod word;

pub use builder::DictionaryBuilder;
pub use id::DictionaryId;
pub use word::{InvalidWord, MAX_LETTERS, letter_count, normalize, quoted};

/// A word's position in its dictionary, which is alphabetical.
pub type WordNumber = u32;

/// One word of a dictionary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry<'a> {
    /// The word, in normal form.
    pub word: &'a str,
    /// Lower is more common.
    pub rarity: u32,
    /// A player may use the word, but no puzzle or hint offers it.
    pub hidden: bool,
}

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
    /// No word was given.
    #[error("there are no words")]
    Empty,
    /// The words pass 1 GiB of text.
    #[error("the words pass 1 GiB of text")]
    TooLarge,
}

/// Strings packed end to end, at four bytes each beside their text.
#[derive(Clone)]
struct Packed {
    text: String,
    bounds: Vec<u32>,
}

impl Default for Packed {
    fn default() -> Self {
        Self { text: String::new(), bounds: vec![0] }
    }
}

impl Packed {
    /// Keeps every count of letters or words within a `u32`.
    const MAX_BYTES: usize = 1 << 30;

    fn push(&mut self, word: &str) -> Result<(), DictionaryError> {
        if self.text.len() + word.len() > Self::MAX_BYTES {
            return Err(DictionaryError::TooLarge);
        }
        self.text.push_str(word);
        self.bounds.push(self.text.len() as u32);
        Ok(())
    }

    #[inline]
    fn get(&self, number: u32) -> &str {
        &self.text[self.bounds[number as usize] as usize..self.bounds[number as usize + 1] as usize]
    }

    fn len(&self) -> usize {
        self.bounds.len() - 1
    }
}

/// Distinct words in alphabetical order, with no id yet.
#[derive(Clone, Default)]
struct Columns {
    words: Packed,
    rarities: Vec<u32>,
    hidden: Vec<bool>,
}

impl Columns {
    fn push(&mut self, entry: Entry<'_>) -> Result<(), DictionaryError> {
        self.words.push(entry.word)?;
        self.rarities.push(entry.rarity);
        self.hidden.push(entry.hidden);
        Ok(())
    }

    fn entry(&self, number: WordNumber) -> Entry<'_> {
        let at = number as usize;
        Entry { word: self.words.get(number), rarity: self.rarities[at], hidden: self.hidden[at] }
    }

    fn entries(&self) -> impl ExactSizeIterator<Item = Entry<'_>> {
        (0..self.words.len() as u32).map(|number| self.entry(number))
    }

    fn find(&self, word: &str) -> Option<WordNumber> {
        let (mut low, mut high) = (0, self.words.len() as u32);
        while low < high {
            let middle = low.midpoint(high);
            match self.words.get(middle).cmp(word) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Some(middle),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        None
    }
}

/// A word list that never changes: at least one word, each distinct and in
/// normal form. Takes nine bytes a word beside the text.
#[derive(Clone)]
pub struct Dictionary {
    id: DictionaryId,
    columns: Columns,
}

impl Dictionary {
    /// The built-in list: SCOWL's American words, with its levels as rarities.
    pub fn english() -> Self {
        english::build()
    }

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

    fn new(id: DictionaryId, mut columns: Columns) -> Self {
        columns.words.text.shrink_to_fit();
        columns.words.bounds.shrink_to_fit();
        columns.rarities.shrink_to_fit();
        columns.hidden.shrink_to_fit();
        Self { id, columns }
    }

    /// `sha256:` and the digest of the content, as the service reports it.
    pub fn id(&self) -> String {
        self.id.to_string()
    }

    /// How many words there are.
    pub fn word_count(&self) -> usize {
        self.columns.words.len()
    }

    /// Every word, alphabetically.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = Entry<'_>> {
        self.columns.entries()
    }

    pub(crate) fn content_id(&self) -> DictionaryId {
        self.id
    }

    #[inline]
    pub(crate) fn word(&self, number: WordNumber) -> &str {
        self.columns.words.get(number)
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

    /// The number of a word as a caller wrote it.
    pub(crate) fn find_raw(&self, text: &str) -> Option<WordNumber> {
        self.find(&normalize(text).ok()?)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.columns.words.text.len() + 9 * self.word_count()
    }
}

impl std::fmt::Debug for Dictionary {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Dictionary({}, {} words)", self.id, self.word_count())
    }
}
