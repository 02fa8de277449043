//! Words, rarities and hidden marks, each packed in a column of its own.

use super::annotations::Annotations;
use super::entry::{Entry, WordNumber, write_line};
use super::error::DictionaryError;
use super::packed::Packed;

/// Distinct words in alphabetical order, with no id yet.
#[derive(Clone, Default)]
pub(super) struct Columns {
    pub words: Packed,
    pub rarities: Vec<u32>,
    pub hidden: Vec<bool>,
    pub annotations: Annotations,
}

impl Columns {
    pub fn with_room_for(words: &Packed) -> Self {
        let mut columns = Self::default();
        columns.words.reserve_like(words);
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
        self.words.shrink_to_fit();
        self.rarities.shrink_to_fit();
        self.hidden.shrink_to_fit();
    }

    pub fn bytes(&self) -> usize {
        self.words.text_bytes() + 9 * self.words.len() + self.annotations.bytes()
    }

    #[inline]
    pub fn entry(&self, number: WordNumber) -> Entry<'_> {
        let at = number as usize;
        Entry { word: self.words.get(number), rarity: self.rarities[at], hidden: self.hidden[at] }
    }

    pub fn entries(&self) -> impl ExactSizeIterator<Item = Entry<'_>> {
        (0..self.words.len() as u32).map(|number| self.entry(number))
    }

    /// Appends a word's line of the stored format.
    #[inline]
    pub fn write_line(&self, out: &mut Vec<u8>, number: WordNumber, is_format_2: bool) {
        let cells = is_format_2.then(|| {
            let related = self.annotations.related_to(number).iter();
            (self.annotations.clue(number), related.map(|&(_, end)| self.words.get(end)))
        });
        write_line(out, self.entry(number), cells);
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
