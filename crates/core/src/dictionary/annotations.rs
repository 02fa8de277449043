//! The clues and the related pairs of a dictionary. Few words have any, so only those take room.

use super::entry::WordNumber;
use super::error::DictionaryError;
use super::packed::Packed;

/// The most pairs that begin with one word. It keeps the word's line, and its message, small.
pub const MOST_RELATED: usize = 1000;

pub type Pair = (WordNumber, WordNumber);

#[derive(Clone, Default)]
pub(super) struct Annotations {
    /// The words that have a clue, in order.
    clued: Vec<WordNumber>,
    clues: Packed,
    related: Vec<Pair>,
}

impl Annotations {
    pub fn is_empty(&self) -> bool {
        self.clued.is_empty() && self.related.is_empty()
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
    pub fn set_related(&mut self, mut pairs: Vec<Pair>) -> Result<(), WordNumber> {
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

    pub fn related(&self) -> &[Pair] {
        &self.related
    }

    pub fn related_to(&self, begin: WordNumber) -> &[Pair] {
        let rest = &self.related[self.related.partition_point(|pair| pair.0 < begin)..];
        &rest[..rest.partition_point(|pair| pair.0 == begin)]
    }

    pub fn bytes(&self) -> usize {
        self.clues.text_bytes() + 8 * (self.clued.len() + self.related.len())
    }
}
