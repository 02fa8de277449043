//! Numbers the pairs of words that could be a puzzle. Promised for good.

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
    /// The number of their block, and their seats in it.
    pub block: usize,
    pub seats: [usize; 2],
}

impl Pair {
    #[inline]
    pub fn reversed(self) -> Self {
        Self { begin: self.end, end: self.begin, seats: [self.seats[1], self.seats[0]], ..self }
    }
}

/// The unordered pairs within each component that allow some direction, or else some pairs that are
/// given one by one.
#[derive(Default)]
pub struct Pairs {
    /// Block by block, and in each by role and then alphabetically. Or else pair by pair.
    words: Vec<WordNumber>,
    /// For pairs that are given one by one, which have no blocks: whether each is reversible.
    given: Option<Vec<bool>>,
    blocks: Vec<Block>,
    count: u64,
    /// The block with the most pairs, which is mostly nearly all of them, and their numbers.
    largest: (usize, Range<u64>),
    _held: Option<Lease>,
}

/// The words of one component. A word's *seat* is its position among them.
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

    pub fn begin_seats(&self) -> Range<usize> {
        0..(self.begins + self.eithers) as usize
    }

    pub fn end_seats(&self) -> Range<usize> {
        self.begins as usize..(self.begins + self.eithers + self.ends) as usize
    }

    /// Seats of which every pair has at least one: the fewer of those that may
    /// begin and those that may end.
    pub fn covering_seats(&self) -> Range<u64> {
        let may_begin = self.begins + self.eithers;
        if self.is_covered_by_begins() { 0..may_begin } else { self.begins..may_begin + self.ends }
    }

    pub fn is_covered_by_begins(&self) -> bool {
        self.begins <= self.ends
    }

    /// The number of the pair of two different seats, if they make one.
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

    fn seats(&self, number: u64) -> (u64, u64) {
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

    /// Gives back the room that was not needed, and keeps the rest of `held`.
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
        let (begin, end) = block.seats(number);
        Pair {
            begin: self.word(block, begin),
            end: self.word(block, end),
            reversible: number - block.first_pair < block.two_way_pairs(),
            block: at,
            seats: [begin as usize, end as usize],
        }
    }

    /// A block's words, by seat.
    pub fn words_of(&self, block: &Block) -> &[WordNumber] {
        &self.words[block.first_word..][..block.end_seats().end]
    }

    #[inline]
    pub fn word(&self, block: &Block, seat: u64) -> WordNumber {
        self.words[block.first_word + seat as usize]
    }

    pub fn seat(&self, block: &Block, word: WordNumber) -> Option<u64> {
        let mut first = 0;
        [block.begins, block.eithers, block.ends].into_iter().find_map(|count| {
            let start = first;
            first += count;
            let role = &self.words[block.first_word + start as usize..][..count as usize];
            role.binary_search(&word).ok().map(|at| start + at as u64)
        })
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
            let seat = |word| pairs.seat(block, word).unwrap();
            assert_eq!(block.number(seat(end), seat(begin)), Some(number));
        }
    }
}
