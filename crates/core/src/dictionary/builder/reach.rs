//! Cuts a short list down to what a few queries can reach, before it is sorted or linked.

use super::DictionaryBuilder;
use crate::dictionary::word::{leading_bytes, normalize};

/// Past this many comparisons for each word, linking the whole list is quicker.
const MOST_COMPARISONS: usize = 100;

impl DictionaryBuilder {
    /// A builder with at least the words that replacing letters joins to one of `ends`, or `None`
    /// if those are not quick to find. It is for plain words, with no rarities or settings.
    pub(crate) fn within_reach_of<'e>(&self, ends: impl Iterator<Item = &'e str>) -> Option<Self> {
        let (ends, words): (Vec<_>, _) = (ends.flat_map(normalize).collect(), &self.words);
        // Then a move changes one byte, and so at most one of a word's first eight.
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
}
