//! Words, rarities and hidden marks, each packed in a column of its own.

use super::entry::{Entry, WordNumber};
use super::error::DictionaryError;
use super::word::leading_bytes;

/// Strings packed end to end, at four bytes each beside their text.
#[derive(Clone)]
pub(super) struct Packed {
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

    #[inline]
    pub fn push(&mut self, word: &str) -> Result<(), DictionaryError> {
        if self.text.len() + word.len() > Self::MAX_BYTES {
            return Err(DictionaryError::TooLarge);
        }
        self.text.push_str(word);
        self.bounds.push(self.text.len() as u32);
        Ok(())
    }

    #[inline]
    pub fn get(&self, number: u32) -> &str {
        &self.text[self.bounds[number as usize] as usize..self.bounds[number as usize + 1] as usize]
    }

    /// The eight bytes from a string's start, which may run on into the next.
    #[inline]
    pub fn eight_bytes(&self, number: u32) -> Option<[u8; 8]> {
        self.text.as_bytes()[self.bounds[number as usize] as usize..].first_chunk().copied()
    }

    /// A string's first eight bytes, as a number that sorts like them.
    #[inline]
    pub fn sort_key(&self, number: u32) -> u64 {
        let at = number as usize;
        let past_end = u64::MAX.unbounded_shr(8 * (self.bounds[at + 1] - self.bounds[at]));
        self.eight_bytes(number).map_or_else(
            || leading_bytes(self.get(number).as_bytes()),
            |bytes| u64::from_be_bytes(bytes) & !past_end,
        )
    }

    pub fn is_ascii(&self) -> bool {
        self.text.is_ascii()
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }
}

/// Distinct words in alphabetical order, with no id yet.
#[derive(Clone, Default)]
pub(super) struct Columns {
    pub words: Packed,
    pub rarities: Vec<u32>,
    pub hidden: Vec<bool>,
}

impl Columns {
    pub fn with_room_for(words: &Packed) -> Self {
        let mut columns = Self::default();
        columns.words.text.reserve_exact(words.text.len());
        columns.words.bounds.reserve_exact(words.len());
        columns.rarities.reserve_exact(words.len());
        columns.hidden.reserve_exact(words.len());
        columns
    }

    #[inline]
    pub fn push(&mut self, entry: Entry<'_>) -> Result<(), DictionaryError> {
        self.words.push(entry.word)?;
        self.rarities.push(entry.rarity);
        self.hidden.push(entry.hidden);
        Ok(())
    }

    pub fn shrink_to_fit(&mut self) {
        self.words.text.shrink_to_fit();
        self.words.bounds.shrink_to_fit();
        self.rarities.shrink_to_fit();
        self.hidden.shrink_to_fit();
    }

    pub fn bytes(&self) -> usize {
        self.words.text.len() + 9 * self.words.len()
    }

    #[inline]
    pub fn entry(&self, number: WordNumber) -> Entry<'_> {
        let at = number as usize;
        Entry { word: self.words.get(number), rarity: self.rarities[at], hidden: self.hidden[at] }
    }

    pub fn entries(&self) -> impl ExactSizeIterator<Item = Entry<'_>> {
        (0..self.words.len() as u32).map(|number| self.entry(number))
    }

    pub fn find(&self, word: &str) -> Option<WordNumber> {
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
