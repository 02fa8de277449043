//! A seeded permutation that can be run backwards. Promised for good.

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

    /// A seeded toss for an item.
    #[inline]
    pub fn coin(&self, item: u64) -> bool {
        mix(item ^ self.coin_key) & 1 == 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
