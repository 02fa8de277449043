//! Finds a word's location in a graph from its bytes.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;

use super::links::Location;

/// Words up to this long are their own key, so finding one reads no text.
const INLINE_BYTES: usize = 7;
const EMPTY: u64 = 0;
/// A second probe is a mispredicted branch, so small tables get more room.
const SPARE_BINS: usize = 1 << 14;

#[derive(Clone, Copy, Default)]
struct Bin {
    key: u64,
    location: Location,
}

/// An open-addressed table, at most half full, whose bins hold the whole answer.
pub struct Lookup {
    bins: Vec<Bin>,
    /// Seeded at random, so that nobody can craft a word list whose hashes collide.
    hasher: RandomState,
}

impl Lookup {
    pub fn with_room_for(words: usize) -> Self {
        let bins = 2 * words + (2 * words).min(SPARE_BINS) + 1;
        Self { bins: vec![Bin::default(); bins], hasher: RandomState::default() }
    }

    pub fn insert(&mut self, word: &[u8], location: Location) {
        let key = self.key(word);
        let mut at = self.home(key);
        while self.bins[at].key != EMPTY {
            at = self.after(at);
        }
        self.bins[at] = Bin { key, location };
    }

    /// `text_at` gives the word at a location, to confirm a match of hashes.
    #[inline(always)]
    pub fn find<'a>(&self, word: &[u8], text_at: impl Fn(Location) -> &'a str) -> Option<Location> {
        let key = self.key(word);
        let mut at = self.home(key);
        loop {
            let bin = self.bins[at];
            if bin.key == key
                && (word.len() <= INLINE_BYTES || text_at(bin.location).as_bytes() == word)
            {
                return Some(bin.location);
            }
            if bin.key == EMPTY {
                return None;
            }
            at = self.after(at);
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.bins[..])
    }

    /// The top byte tells short words by their length, and long ones by its top bit.
    #[inline(always)]
    fn key(&self, word: &[u8]) -> u64 {
        let length = word.len();
        if length > INLINE_BYTES {
            return self.long_key(word);
        }
        let packed = match (word.first_chunk(), word.last_chunk()) {
            (Some(&first), Some(&last)) => {
                let (first, last) = (u32::from_le_bytes(first), u32::from_le_bytes(last));
                u64::from(first) | u64::from(last) << (8 * (length - 4))
            }
            _ => word.iter().fold(0, |packed, &byte| packed << 8 | u64::from(byte)),
        };
        packed | (length as u64 + 1) << 56
    }

    #[inline(never)]
    fn long_key(&self, word: &[u8]) -> u64 {
        self.hasher.hash_one(word) | 1 << 63
    }

    #[inline]
    fn home(&self, key: u64) -> usize {
        // One round of the hasher leaves similar words in runs of neighbouring bins.
        let hash = self.hasher.hash_one(key).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((u128::from(hash) * self.bins.len() as u128) >> 64) as usize
    }

    #[inline]
    fn after(&self, at: usize) -> usize {
        if at + 1 == self.bins.len() { 0 } else { at + 1 }
    }
}
