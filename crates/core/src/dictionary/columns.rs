//! How a dictionary's words, rarities, hidden marks, clues and related pairs are packed in memory.

use super::builder::DictionaryError;
use super::format::write_line;
use super::word::leading_bytes;
use super::words::{Entry, WordNumber};

/// The most pairs that begin with one word. The limit keeps a word's line in a file, and its gRPC
/// message, small.
const MOST_RELATED: usize = 1000;

/// Distinct words in alphabetical order, with no id yet.
#[derive(Clone, Default)]
pub(super) struct Columns {
    pub words: Packed,
    pub rarities: Vec<u32>,
    pub hidden: Vec<bool>,
    /// The words that have a clue, in order. Few do, so only those take room in `clues`.
    clued: Vec<WordNumber>,
    clues: Packed,
    /// Sorted and distinct.
    pub related: Vec<(WordNumber, WordNumber)>,
}

impl Columns {
    pub fn with_room_for(words: &Packed) -> Self {
        let (rarities, hidden) = (Vec::with_capacity(words.len()), Vec::with_capacity(words.len()));
        let words = Packed::with_capacity(words.len(), words.text_bytes());
        Self { words, rarities, hidden, ..Self::default() }
    }

    #[inline]
    pub fn push(&mut self, entry: Entry<'_>) -> Result<(), DictionaryError> {
        self.words.push(entry.word)?;
        self.rarities.push(entry.rarity);
        self.hidden.push(entry.hidden);
        Ok(())
    }

    pub fn has_clues(&self) -> bool {
        !self.clued.is_empty()
    }

    pub fn has_clues_or_related(&self) -> bool {
        self.has_clues() || !self.related.is_empty()
    }

    /// Words must come in order, each once. An empty clue is no clue.
    pub fn push_clue(&mut self, word: WordNumber, clue: &str) -> Result<(), DictionaryError> {
        if !clue.is_empty() {
            self.clues.push(clue)?;
            self.clued.push(word);
        }
        Ok(())
    }

    /// Drops repeats, and pairs of a word with itself. Fails with a word that begins too many.
    pub fn set_related(
        &mut self,
        mut pairs: Vec<(WordNumber, WordNumber)>,
    ) -> Result<(), WordNumber> {
        pairs.retain(|(begin, end)| begin != end);
        pairs.sort_unstable();
        pairs.dedup();
        pairs.shrink_to_fit();
        self.related = pairs;
        let mut groups = self.related.chunk_by(|a, b| a.0 == b.0);
        groups.find(|group| group.len() > MOST_RELATED).map_or(Ok(()), |group| Err(group[0].0))
    }

    pub fn clue(&self, word: WordNumber) -> &str {
        self.clued.binary_search(&word).map_or("", |at| self.clues.get(at as u32))
    }

    pub fn clues(&self) -> impl Iterator<Item = (WordNumber, &str)> {
        self.clued.iter().copied().zip(self.clues.iter())
    }

    /// The second word of each pair that begins with this one.
    pub fn related_to(&self, begin: WordNumber) -> impl Iterator<Item = &str> {
        let rest = &self.related[self.related.partition_point(|pair| pair.0 < begin)..];
        rest.iter().take_while(move |pair| pair.0 == begin).map(|pair| self.words.get(pair.1))
    }

    pub fn shrink_to_fit(&mut self) {
        self.words.shrink_to_fit();
        self.rarities.shrink_to_fit();
        self.hidden.shrink_to_fit();
    }

    pub fn bytes(&self) -> usize {
        let numbers = 9 * self.words.len() + 8 * (self.clued.len() + self.related.len());
        self.words.text_bytes() + self.clues.text_bytes() + numbers
    }

    #[inline]
    pub fn entry(&self, number: WordNumber) -> Entry<'_> {
        let at = number as usize;
        Entry { word: self.words.get(number), rarity: self.rarities[at], hidden: self.hidden[at] }
    }

    /// Appends a word's line of the stored format.
    #[inline]
    pub fn write_line(&self, out: &mut Vec<u8>, number: WordNumber, is_format_2: bool) {
        let cells = is_format_2.then(|| (self.clue(number), self.related_to(number)));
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

    pub fn with_capacity(strings: usize, bytes: usize) -> Self {
        let mut bounds = Vec::with_capacity(strings + 1);
        bounds.push(0);
        Self { text: String::with_capacity(bytes), bounds }
    }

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

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len() as u32).map(|number| self.get(number))
    }

    pub fn text_bytes(&self) -> usize {
        self.text.len()
    }

    pub fn shrink_to_fit(&mut self) {
        self.text.shrink_to_fit();
        self.bounds.shrink_to_fit();
    }

    pub fn is_ascii(&self) -> bool {
        self.text.is_ascii()
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }
}
