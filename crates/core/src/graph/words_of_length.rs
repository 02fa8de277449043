//! The words of one length, in the orders that put neighbours side by side.

use std::sync::{Arc, OnceLock};

use super::rules::sorted;
use crate::dictionary::{Dictionary, WordNumber, letter_count};

/// The words of one length. Words that agree but for one position share a
/// prefix and a suffix, so two sorted orders find them in any alphabet, at
/// nine bytes a word.
pub struct WordsOfLength {
    dictionary: Arc<Dictionary>,
    letters: usize,
    /// Alphabetical. A word's position here is its *rank*.
    words: Vec<WordNumber>,
    /// Ranks, ordered by their words read backwards.
    by_suffix: Vec<u32>,
    /// How many last letters each word in `by_suffix` shares with the next.
    shared_suffix: Vec<u8>,
    /// Ranks, ordered by their words' sorted letters.
    by_letters: OnceLock<Vec<u32>>,
}

impl WordsOfLength {
    pub fn new(dictionary: Arc<Dictionary>, letters: usize, words: Vec<WordNumber>) -> Self {
        // Sorting reads the dictionary only where these sixteen bytes tie.
        let text = |rank: u32| dictionary.word(words[rank as usize]);
        let mut keyed: Vec<([u64; 2], u32)> =
            (0..words.len() as u32).map(|rank| (trailing_bytes(text(rank)), rank)).collect();
        let wide = |[high, low]: [u64; 2]| u128::from(high) << 64 | u128::from(low);
        keyed.sort_unstable_by_key(|&(key, _)| wide(key));
        for tied in keyed.chunk_by_mut(|a, b| a.0 == b.0) {
            tied.sort_unstable_by(|a, b| text(a.1).bytes().rev().cmp(text(b.1).bytes().rev()));
        }
        let shared_suffix = |two: &[([u64; 2], u32)]| {
            let [a, b] = [two[0].0, two[1].0].map(wide);
            if a == b {
                return shared(text(two[0].1).chars().rev(), text(two[1].1).chars().rev());
            }
            letter_count(&a.to_be_bytes()[..(a ^ b).leading_zeros() as usize / 8]) as u8
        };
        let shared_suffix = keyed.windows(2).map(shared_suffix).collect();
        let by_suffix = keyed.iter().map(|&(_, rank)| rank).collect();
        Self { dictionary, letters, words, by_suffix, shared_suffix, by_letters: OnceLock::new() }
    }

    pub fn words(&self) -> &[WordNumber] {
        &self.words
    }

    fn text(&self, rank: u32) -> &str {
        self.dictionary.word(self.words[rank as usize])
    }

    /// Calls `found` with each set of two or more ranks that agree but for one position.
    pub fn for_each_bucket(&self, mut found: impl FnMut(&[u32])) {
        let ranks = 0..self.words.len() as u32;
        let shared_prefix: Vec<u8> = (ranks.clone().skip(1))
            .map(|rank| shared(self.text(rank - 1).chars(), self.text(rank).chars()))
            .collect();
        let mut prefix_class = vec![0u32; ranks.len()];
        let mut run = Vec::new();
        for position in 0..self.letters as u8 {
            for (at, &shared) in shared_prefix.iter().enumerate() {
                prefix_class[at + 1] = prefix_class[at] + u32::from(shared < position);
            }
            let suffix = self.letters as u8 - 1 - position;
            let mut start = 0;
            for joined in self.shared_suffix.split(|&shared| shared < suffix) {
                if !joined.is_empty() {
                    run.clear();
                    run.extend_from_slice(&self.by_suffix[start..=start + joined.len()]);
                    run.sort_unstable();
                    run.chunk_by(|&a, &b| prefix_class[a as usize] == prefix_class[b as usize])
                        .filter(|bucket| bucket.len() > 1)
                        .for_each(&mut found);
                }
                start += joined.len() + 1;
            }
        }
    }

    /// Calls `found` with each set of two or more ranks that are anagrams.
    pub fn for_each_anagram_set(&self, found: impl FnMut(&[u32])) {
        let sets = self.by_letters().chunk_by(|&a, &b| self.signature(a) == self.signature(b));
        sets.filter(|set| set.len() > 1).for_each(found);
    }

    /// Adds the words that are `prefix`, any one letter, then `suffix`, and
    /// returns how many it looked at.
    pub fn fill_gap(&self, prefix: &str, suffix: &str, found: &mut Vec<WordNumber>) -> usize {
        debug_assert!(
            letter_count(prefix.as_bytes()) + 1 + letter_count(suffix.as_bytes()) == self.letters
        );
        let word = |&number: &WordNumber| self.dictionary.word(number);
        let starting = &self.words[self.words.partition_point(|w| word(w) < prefix)..];
        let starting = &starting[..starting.partition_point(|w| word(w).starts_with(prefix))];
        if starting.len() > 16 {
            let before = |&rank: &u32| self.text(rank).bytes().rev().lt(suffix.bytes().rev());
            let ending = &self.by_suffix[self.by_suffix.partition_point(before)..];
            let ending = &ending[..ending.partition_point(|&s| self.text(s).ends_with(suffix))];
            if ending.len() < starting.len() {
                let ending = ending.iter().map(|&rank| self.words[rank as usize]);
                found.extend(ending.clone().filter(|w| word(w).starts_with(prefix)));
                return ending.len();
            }
        }
        found.extend(starting.iter().filter(|w| word(w).ends_with(suffix)));
        starting.len()
    }

    /// Adds the words that have the letters of `text`.
    pub fn anagrams_of(&self, text: &str, found: &mut Vec<WordNumber>) {
        let wanted = sorted(text.chars().collect());
        let order = self.by_letters();
        let from = &order[order.partition_point(|&rank| self.signature(rank) < wanted)..];
        let set = &from[..from.partition_point(|&rank| self.signature(rank) == wanted)];
        found.extend(set.iter().map(|&rank| self.words[rank as usize]));
    }

    fn signature(&self, rank: u32) -> Vec<char> {
        sorted(self.text(rank).chars().collect())
    }

    fn by_letters(&self) -> &[u32] {
        self.by_letters.get_or_init(|| {
            let mut order: Vec<u32> = (0..self.words.len() as u32).collect();
            order.sort_by_cached_key(|&rank| String::from_iter(self.signature(rank)));
            order
        })
    }

    /// Counts the anagram order whether or not it is built yet.
    pub fn bytes(&self) -> usize {
        13 * self.words.len()
    }
}

/// A word's last sixteen bytes, backwards, as numbers that sort like them.
fn trailing_bytes(word: &str) -> [u64; 2] {
    let tail = &word.as_bytes()[word.len().saturating_sub(16)..];
    let mut bytes = [0; 16];
    bytes[16 - tail.len()..].copy_from_slice(tail);
    let key = u128::from_le_bytes(bytes);
    [(key >> 64) as u64, key as u64]
}

fn shared(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> u8 {
    a.zip(b).take_while(|(a, b)| a == b).count() as u8
}
