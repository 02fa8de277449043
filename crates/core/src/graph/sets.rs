//! Finds the sets of words that are all one move apart.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;

use super::control::{GoOn, for_each};
use super::words_of_length::WordsOfLength;
use crate::dictionary::{Dictionary, MAX_LETTERS, WordNumber};

/// The numbers in the first chunk of some sets, and in the largest usual one.
const CHUNK_SIZES: (usize, usize) = (1 << 8, 1 << 16);
const REMOVED: u32 = u32::MAX;

/// Sets of words, by their *position* among the kept words. A set is stored as its size and then
/// its members, in chunks that are never reallocated.
#[derive(Default)]
pub(super) struct Sets {
    chunks: Vec<Vec<u32>>,
}

impl Sets {
    /// Keeps the members that are not `REMOVED`, if they are two or more. Calls `go_on` before
    /// allocating.
    #[inline]
    fn push(&mut self, members: impl ExactSizeIterator<Item = u32>, go_on: GoOn<'_>) -> Option<()> {
        let (used, room) = self.chunks.last().map_or((0, 0), |last| (last.len(), last.capacity()));
        if used + 1 + members.len() > room {
            let size = (2 * room).clamp(CHUNK_SIZES.0, CHUNK_SIZES.1).max(1 + members.len());
            go_on(size * size_of::<u32>())?;
            self.chunks.push(Vec::with_capacity(size));
        }
        let chunk = self.chunks.last_mut()?;
        let start = chunk.len();
        chunk.push(0);
        chunk.extend(members.filter(|&member| member != REMOVED));
        match chunk.len() - start - 1 {
            0 | 1 => chunk.truncate(start),
            size => chunk[start] = size as u32,
        }
        Some(())
    }

    pub fn joined(parts: Vec<Self>) -> Self {
        Self { chunks: parts.into_iter().flat_map(|part| part.chunks).collect() }
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        let (mut chunks, mut rest) = (self.chunks.iter(), &[][..]);
        std::iter::from_fn(move || {
            while rest.is_empty() {
                rest = chunks.next()?;
            }
            let size = *rest.split_off_first()?;
            rest.split_off(..size as usize)
        })
    }
}

/// The words of one length, each with its position, or else `REMOVED`.
pub(super) struct Positioned<'w> {
    words: &'w WordsOfLength,
    positions: Vec<u32>,
}

impl<'w> Positioned<'w> {
    /// `kept` is in order.
    pub fn new(words: &'w WordsOfLength, kept: &[WordNumber]) -> Self {
        let mut at = 0;
        let position = |word: &WordNumber| {
            let mut stride = 1;
            while kept.get(at + stride).is_some_and(|ahead| ahead < word) {
                (at, stride) = (at + stride, 2 * stride);
            }
            at += kept[at..kept.len().min(at + stride)].partition_point(|other| other < word);
            if kept.get(at) == Some(word) { at as u32 } else { REMOVED }
        };
        Self { words, positions: words.words().iter().map(position).collect() }
    }

    /// The sets that replacing a letter joins and, if asked for, those of anagrams.
    pub fn same_length_sets(&self, anagram: bool, go_on: GoOn<'_>) -> Option<Sets> {
        // Once `go_on` refuses memory for a set, no more sets are added.
        let (mut sets, mut added) = (Sets::default(), Some(()));
        let mut add = |ranks: &[u32]| {
            let members = ranks.iter().map(|&rank| self.positions[rank as usize]);
            added = added.and_then(|()| sets.push(members, go_on));
        };
        self.words.for_each_bucket(&mut add);
        if anagram {
            go_on(0)?;
            self.words.for_each_anagram_set(&mut add);
        }
        added.map(|()| sets)
    }

    /// Pairs each word with those of `shorter` that it becomes by losing a letter.
    pub fn deletions(
        &self,
        shorter: &Self,
        dictionary: &Dictionary,
        go_on: GoOn<'_>,
    ) -> Option<Sets> {
        let text_at = |rank: usize| dictionary.word(shorter.words.words()[rank]);
        let mut table = HashedWords::with_room_for(shorter.positions.len());
        for_each(0..shorter.positions.len(), go_on, |rank| table.insert(text_at(rank), rank))?;

        let (mut sets, mut added) = (Sets::default(), Some(()));
        for_each(self.words.words().iter().zip(&self.positions), go_on, |(&word, &position)| {
            let text = dictionary.word(word);
            table.for_each_deletion(text, |before, after, rank| {
                if text_at(rank).strip_prefix(before) == Some(after) {
                    let pair = [position, shorter.positions[rank]];
                    added = added.and_then(|()| sets.push(pair.into_iter(), go_on));
                }
            });
        })?;
        added.map(|()| sets)
    }
}

/// Words of one length, hashed so that each deletion of a longer word costs one step.
struct HashedWords {
    /// A word's hash is the sum of each letter times its weight. They are random, so that nobody
    /// can craft a word list whose hashes collide.
    weights: [u64; MAX_LETTERS + 1],
    /// A Bloom filter, in which each word sets three bits of one entry. Most deletions are no word,
    /// and the filter is small enough to say so from the cache.
    filter: Vec<u64>,
    /// Each bin holds some bits of a hash, and a word's rank plus one. At most half are in use.
    bins: Vec<(u32, u32)>,
}

impl HashedWords {
    fn with_room_for(words: usize) -> Self {
        let random = RandomState::default();
        let weights = std::array::from_fn(|at| random.hash_one(random.hash_one(at)));
        Self { weights, filter: vec![0; words / 4 + 1], bins: vec![(0, 0); 2 * words + 1] }
    }

    /// A hash's entry and bits in the filter, its first bin, and the bits that a bin keeps.
    #[inline]
    fn locate(&self, hash: u64) -> (usize, u64, usize, u32) {
        let hash = (hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let among = |count: usize| ((u128::from(hash) * count as u128) >> 64) as usize;
        let bits = 1 << (hash >> 14 & 63) | 1 << (hash >> 20 & 63) | 1 << (hash >> 26 & 63);
        (among(self.filter.len()), bits, among(self.bins.len()), hash as u32)
    }

    #[inline]
    fn after(&self, bin: usize) -> usize {
        if bin + 1 == self.bins.len() { 0 } else { bin + 1 }
    }

    #[inline]
    fn hash(&self, letters: impl Iterator<Item = char>) -> u64 {
        let terms = letters.zip(&self.weights).map(|(c, weight)| weight.wrapping_mul(c.into()));
        terms.fold(0, u64::wrapping_add)
    }

    fn insert(&mut self, text: &str, rank: usize) {
        let (filter_at, bits, mut bin, tag) = self.locate(self.hash(text.chars()));
        self.filter[filter_at] |= bits;
        while self.bins[bin].1 != 0 {
            bin = self.after(bin);
        }
        self.bins[bin] = (tag, rank as u32 + 1);
    }

    /// For each letter that `text` could lose, gives the text before and after it, and the rank of
    /// any word whose hash matches. The caller must compare the letters.
    #[inline]
    fn for_each_deletion(&self, text: &str, mut found: impl FnMut(&str, &str, usize)) {
        let (mut hash, mut previous) = (self.hash(text.chars().skip(1)), None);
        for (number, (at, letter)) in text.char_indices().enumerate() {
            match previous.replace(letter) {
                // Either letter of a doubled pair leaves the same word.
                Some(previous) if previous == letter => continue,
                Some(previous) => {
                    let change = u64::from(previous).wrapping_sub(letter.into());
                    hash = hash.wrapping_add(change.wrapping_mul(self.weights[number - 1]));
                }
                None => {}
            }
            let (filter_at, bits, mut bin, tag) = self.locate(hash);
            while self.filter[filter_at] & bits == bits && self.bins[bin].1 != 0 {
                if self.bins[bin].0 == tag {
                    let rank = self.bins[bin].1 as usize - 1;
                    found(&text[..at], &text[at + letter.len_utf8()..], rank);
                }
                bin = self.after(bin);
            }
        }
    }
}
