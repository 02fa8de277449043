//! The distance between every two words of a component.

use super::flood;
use super::machine::prefetch;
use super::scheduler::{Allowance, NoIndex};
use super::tiers::LocalComponent;
use crate::graph::{DistanceToEnd, Node};
use crate::work::{TaskRunner, WorkMeter};

/// A smaller table stays in the processor's cache.
const SMALLEST_WITH_REMAINDERS: usize = 2048;

pub(super) struct Table {
    size: usize,
    /// A row for each word, with one byte for each.
    distances: Vec<u8>,
    /// The distances modulo 3, in two bits each, for a large table. They are enough for tracing,
    /// which mostly waits for memory and so is quicker with smaller rows.
    remainders: Vec<u8>,
}

impl Table {
    pub async fn build(
        component: &LocalComponent,
        allowance: &mut Allowance<'_>,
        runner: &TaskRunner,
    ) -> Result<Self, NoIndex> {
        let size = component.size();
        allowance.take(size * size)?;
        let words: Vec<u32> = (0..size as u32).collect();
        let distances = flood::distances(component, &words, allowance, runner).await;
        let distances = distances.inspect_err(|_| allowance.give_back(size * size))?;
        let (mut remainders, meter) = (Vec::new(), &mut WorkMeter::default());
        let width = size.div_ceil(4);
        if size >= SMALLEST_WITH_REMAINDERS && allowance.take_spare(size * width) {
            remainders = vec![0; size * width];
            let mut spread = vec![0; 4 * width];
            for (packed, row) in remainders.chunks_mut(width).zip(distances.chunks(size)) {
                spread.iter_mut().zip(row).for_each(|(remainder, steps)| *remainder = steps % 3);
                for (packed, &four) in packed.iter_mut().zip(spread.as_chunks().0) {
                    let four = u32::from_le_bytes(four);
                    *packed = (four | four >> 6 | four >> 12 | four >> 18) as u8;
                }
                meter.pause_if_due(size / 8).await;
            }
        }
        Ok(Self { size, distances, remainders })
    }

    pub fn bytes(&self) -> usize {
        self.distances.len() + self.remainders.len()
    }

    #[inline]
    pub fn distance(&self, from: usize, to: usize) -> u8 {
        self.distances[to * self.size + from]
    }

    /// Also fetches the row: a trace would miss the cache once for each level.
    #[inline]
    pub fn row(&self, word: usize) -> &[u8] {
        let row = &self.distances[word * self.size..][..self.size];
        prefetch(row);
        row
    }

    /// Starts to fetch a word's remainders. `first` is the component's first node.
    #[inline]
    pub fn remainders(&self, word: usize, first: Node) -> Option<Remainders<'_>> {
        let width = self.size.div_ceil(4);
        let row = self.remainders.get(word * width..(word + 1) * width)?;
        prefetch(row);
        Some(Remainders { first, row })
    }
}

/// The distances to one end, modulo 3. They are enough to trace ladders, since the distances of
/// neighbours differ by at most one.
pub struct Remainders<'a> {
    first: Node,
    row: &'a [u8],
}

impl DistanceToEnd for Remainders<'_> {
    #[inline]
    fn is_at(&mut self, word: Node, steps: u32) -> bool {
        let at = (word - self.first) as usize;
        u32::from(self.row[at / 4]) >> (at % 4 * 2) & 3 == steps % 3
    }

    fn work(&self) -> usize {
        2
    }
}
