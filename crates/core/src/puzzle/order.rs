//! The order of a seed's candidates: each pair of words gets a number, and a seeded permutation
//! shuffles the numbers. A pair also has a split number. No release may change any of these.

use std::ops::Range;

use crate::dictionary::WordNumber;
use crate::work::Lease;

/// Which ends of a puzzle a word may be.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum EndRole {
    Begin,
    Either,
    End,
}

/// Two words, and whether they may change places.
#[derive(Clone, Copy, Default)]
pub struct Pair {
    pub begin: WordNumber,
    pub end: WordNumber,
    pub reversible: bool,
    /// The number of the words' block, and their offsets in it.
    pub block: usize,
    pub offsets: [usize; 2],
}

impl Pair {
    #[inline]
    pub fn reversed(self) -> Self {
        Self {
            begin: self.end,
            end: self.begin,
            offsets: [self.offsets[1], self.offsets[0]],
            ..self
        }
    }
}

/// The unordered pairs within each component that allow some direction, or else some pairs that are
/// given one by one.
#[derive(Default)]
pub struct Pairs {
    /// The words of each block in turn, ordered by role and then alphabetically. If the pairs are
    /// given one by one, the two words of each pair in turn.
    words: Vec<WordNumber>,
    /// For pairs that are given one by one, which have no blocks: whether each is reversible.
    given: Option<Vec<bool>>,
    blocks: Vec<Block>,
    count: u64,
    /// The block with the most pairs, and their numbers. It usually has nearly all, so `get` tries
    /// it first.
    largest: (usize, Range<u64>),
    _held: Option<Lease>,
}

/// The words of one component. A word's *offset* is its position among them.
pub struct Block {
    first_pair: u64,
    first_word: usize,
    begins: u64,
    eithers: u64,
    ends: u64,
}

impl Block {
    fn two_way_pairs(&self) -> u64 {
        self.eithers * self.eithers.saturating_sub(1) / 2
    }

    fn pairs_from_begins(&self) -> u64 {
        self.begins * (self.eithers + self.ends)
    }

    pub fn pair_count(&self) -> u64 {
        self.two_way_pairs() + self.pairs_from_begins() + self.eithers * self.ends
    }

    pub fn begin_offsets(&self) -> Range<usize> {
        0..(self.begins + self.eithers) as usize
    }

    pub fn end_offsets(&self) -> Range<usize> {
        self.begins as usize..(self.begins + self.eithers + self.ends) as usize
    }

    /// Offsets that include at least one word of every pair: those of the words that may begin, or
    /// of those that may end, whichever are fewer.
    pub fn covering_offsets(&self) -> Range<u64> {
        let may_begin = self.begins + self.eithers;
        if self.is_covered_by_begins() { 0..may_begin } else { self.begins..may_begin + self.ends }
    }

    pub fn is_covered_by_begins(&self) -> bool {
        self.begins <= self.ends
    }

    /// The number of the pair of two different offsets, if they make one.
    pub fn number(&self, a: u64, b: u64) -> Option<u64> {
        let (low, high) = (a.min(b), a.max(b).checked_sub(self.begins)?);
        let within = match low.checked_sub(self.begins) {
            None => self.two_way_pairs() + low * (self.eithers + self.ends) + high,
            Some(low) if high < self.eithers => high * (high - 1) / 2 + low,
            Some(low) if low < self.eithers => {
                self.two_way_pairs() + self.pairs_from_begins() + low * self.ends + high
                    - self.eithers
            }
            Some(_) => return None,
        };
        Some(self.first_pair + within)
    }

    fn offsets(&self, number: u64) -> (u64, u64) {
        let within = number - self.first_pair;
        let Some(within) = within.checked_sub(self.two_way_pairs()) else {
            // A float's root is several times as quick as an integer's, and off by one at most.
            let mut high = ((2 * within) as f64).sqrt() as u64 + 1;
            while high * (high - 1) / 2 > within {
                high -= 1;
            }
            high += u64::from(high * (high + 1) / 2 <= within);
            return (self.begins + within - high * (high - 1) / 2, self.begins + high);
        };
        let may_end = self.eithers + self.ends;
        match within.checked_sub(self.pairs_from_begins()) {
            None => (within / may_end, self.begins + within % may_end),
            Some(within) => {
                (self.begins + within / self.ends, self.begins + self.eithers + within % self.ends)
            }
        }
    }
}

impl Pairs {
    /// The most memory that making pairs takes, for this many words in this many components.
    pub fn most_bytes(words: usize, components: usize) -> usize {
        // Twice, for the copy that `finish` may make.
        2 * (words * size_of::<WordNumber>() + components * size_of::<Block>())
    }

    pub fn with_capacity(words: usize, components: usize) -> Self {
        let (words, blocks) = (Vec::with_capacity(words), Vec::with_capacity(components));
        Self { words, blocks, ..Self::default() }
    }

    /// Room for this many calls of `add_pair`.
    pub fn one_by_one(pairs: usize) -> Self {
        Self { given: Some(Vec::with_capacity(pairs)), ..Self::with_capacity(2 * pairs, 0) }
    }

    pub fn add_pair(&mut self, ends: [WordNumber; 2], is_reversible: bool) {
        self.words.extend(ends);
        self.given.get_or_insert_default().push(is_reversible);
        self.count += 1;
    }

    /// Frees spare capacity, and shrinks `held` to the memory that remains.
    pub fn finish(mut self, mut held: Lease) -> Self {
        self.words.shrink_to_fit();
        self.blocks.shrink_to_fit();
        let given = self.given.as_ref().map_or(0, Vec::capacity);
        held.settle(given + Self::most_bytes(self.words.capacity(), self.blocks.capacity()) / 2);
        Self { _held: Some(held), ..self }
    }

    /// Adds the pairs of the next component.
    pub fn add_component(&mut self, words: &mut [(EndRole, WordNumber)]) {
        words.sort_unstable();
        let count = |role| words.iter().filter(|word| word.0 == role).count() as u64;
        let block = Block {
            first_pair: self.count,
            first_word: self.words.len(),
            begins: count(EndRole::Begin),
            eithers: count(EndRole::Either),
            ends: count(EndRole::End),
        };
        let pairs = block.pair_count();
        if pairs > 0 {
            if pairs > self.largest.1.end - self.largest.1.start {
                self.largest = (self.blocks.len(), self.count..self.count + pairs);
            }
            self.count += pairs;
            self.words.extend(words.iter().map(|word| word.1));
            self.blocks.push(block);
        }
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    /// Every word that is in some pair.
    pub fn words(&self) -> &[WordNumber] {
        &self.words
    }

    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    #[inline]
    pub fn get(&self, number: u64) -> Pair {
        if let Some(given) = &self.given {
            let at = number as usize;
            let (begin, end) = (self.words[2 * at], self.words[2 * at + 1]);
            return Pair { begin, end, reversible: given[at], ..Pair::default() };
        }
        let at = match self.largest.1.contains(&number) {
            true => self.largest.0,
            false => self.blocks.partition_point(|block| block.first_pair <= number) - 1,
        };
        let block = &self.blocks[at];
        let (begin, end) = block.offsets(number);
        Pair {
            begin: self.word(block, begin),
            end: self.word(block, end),
            reversible: number - block.first_pair < block.two_way_pairs(),
            block: at,
            offsets: [begin as usize, end as usize],
        }
    }

    /// A block's words, by offset.
    pub fn words_of(&self, block: &Block) -> &[WordNumber] {
        &self.words[block.first_word..][..block.end_offsets().end]
    }

    #[inline]
    pub fn word(&self, block: &Block, offset: u64) -> WordNumber {
        self.words[block.first_word + offset as usize]
    }

    pub fn offset(&self, block: &Block, word: WordNumber) -> Option<u64> {
        let mut first = 0;
        [block.begins, block.eithers, block.ends].into_iter().find_map(|count| {
            let start = first;
            first += count;
            let role = &self.words[block.first_word + start as usize..][..count as usize];
            role.binary_search(&word).ok().map(|at| start + at as u64)
        })
    }
}

/// Below this, halves are too narrow for a few rounds to mix them evenly.
const FEWEST_BITS: u32 = 8;
const ROUNDS: usize = 8;

/// The output function of SplitMix64.
#[inline]
fn mix(mut z: u64) -> u64 {
    z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ z >> 31
}

/// Every split number is below this.
pub const SPLIT_NUMBERS: u64 = 100;

/// What a word adds to the split number of each of its pairs: its 64-bit FNV-1a, mixed.
#[inline]
pub fn split_key(word: &str) -> u64 {
    let add = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    mix(word.bytes().fold(0xcbf2_9ce4_8422_2325, add))
}

/// The split number of the two words with these keys, in either order.
#[inline]
pub fn split_number([a, b]: [u64; 2]) -> u64 {
    mix(a.wrapping_add(b)) % SPLIT_NUMBERS
}

/// A permutation of `0..size`: a Feistel network over the next power of two,
/// applied again until its result is in range.
#[derive(Clone)]
pub struct Shuffle {
    size: u64,
    low_bits: u32,
    low_mask: u64,
    high_mask: u64,
    keys: [u64; ROUNDS],
    coin_key: u64,
}

impl Shuffle {
    pub fn new(size: u64, seed: u64) -> Self {
        let bits = (u64::BITS - size.saturating_sub(1).leading_zeros()).max(FEWEST_BITS);
        let low_bits = bits / 2;
        let key =
            |n: usize| mix(seed.wrapping_add(0x9e37_79b9_7f4a_7c15u64.wrapping_mul(n as u64 + 1)));
        Self {
            size,
            low_bits,
            low_mask: (1 << low_bits) - 1,
            high_mask: (1 << (bits - low_bits)) - 1,
            keys: std::array::from_fn(key),
            coin_key: key(ROUNDS),
        }
    }

    /// The item at a position.
    pub fn item(&self, position: u64) -> u64 {
        let mut item = [0];
        self.items(&[position], &mut item);
        item[0]
    }

    /// The items at up to `N` positions. One position's rounds must wait for
    /// each other, so each round is done for all of them at once.
    #[inline]
    pub fn items<const N: usize>(&self, positions: &[u64], items: &mut [u64; N]) {
        let mut count = positions.len();
        items[..count].copy_from_slice(positions);
        let mut walking: [usize; N] = std::array::from_fn(|at| at);
        while count > 0 {
            let mut halves = [(0, 0); N];
            let halves = &mut halves[..count];
            for (halves, &at) in halves.iter_mut().zip(&walking) {
                *halves = (items[at] >> self.low_bits, items[at] & self.low_mask);
            }
            for keys in self.keys.chunks_exact(2) {
                for (high, low) in &mut *halves {
                    *high = high.wrapping_add(mix(*low ^ keys[0])) & self.high_mask;
                    *low = low.wrapping_add(mix(*high ^ keys[1])) & self.low_mask;
                }
            }
            count = 0;
            for (turn, &(high, low)) in halves.iter().enumerate() {
                let at = walking[turn];
                (items[at], walking[count]) = (high << self.low_bits | low, at);
                count += usize::from(items[at] >= self.size);
            }
        }
    }

    /// The position of an item.
    pub fn position(&self, mut item: u64) -> u64 {
        loop {
            let (mut high, mut low) = (item >> self.low_bits, item & self.low_mask);
            for keys in self.keys.rchunks_exact(2) {
                low = low.wrapping_sub(mix(high ^ keys[1])) & self.low_mask;
                high = high.wrapping_sub(mix(low ^ keys[0])) & self.high_mask;
            }
            item = high << self.low_bits | low;
            if item < self.size {
                return item;
            }
        }
    }

    /// A seeded coin toss for an item, which decides the direction of a reversible pair.
    #[inline]
    pub fn coin(&self, item: u64) -> bool {
        mix(item ^ self.coin_key) & 1 == 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_pairs_match_one_to_one() {
        let roles = [EndRole::Either, EndRole::End, EndRole::Begin, EndRole::Either];
        let mut pairs = Pairs::default();
        pairs.add_component(&mut [(EndRole::Begin, 100), (EndRole::Begin, 101)]);
        pairs.add_component(
            &mut (0..11).map(|word| (roles[word as usize % 4], word)).collect::<Vec<_>>(),
        );
        // 3 may only begin, 5 may do either, and 3 may only end.
        assert_eq!(pairs.count(), 10 + 3 * 8 + 5 * 3);
        let block = &pairs.blocks()[0];
        for number in 0..pairs.count() {
            let Pair { begin, end, .. } = pairs.get(number);
            assert!(
                roles[begin as usize % 4] != EndRole::End
                    && roles[end as usize % 4] != EndRole::Begin
            );
            let offset = |word| pairs.offset(block, word).unwrap();
            assert_eq!(block.number(offset(end), offset(begin)), Some(number));
        }
    }

    #[test]
    fn every_item_has_one_position() {
        for size in [1, 2, 3, 255, 256, 257, 1000, 4097] {
            let shuffle = Shuffle::new(size, size);
            for position in 0..size {
                assert!(shuffle.item(position) < size);
                assert_eq!(shuffle.position(shuffle.item(position)), position);
            }
        }
    }

    #[test]
    fn every_item_is_as_likely_to_come_first() {
        let mut firsts = [0; 10];
        (0..10_000).for_each(|seed| firsts[Shuffle::new(10, seed).item(0) as usize] += 1);
        // Four standard deviations either side of 1,000.
        assert!(firsts.iter().all(|count| (880..=1120).contains(count)), "{firsts:?}");
    }
}
