//! Breadth-first search from many words at once, one bit for each.

use super::component::{FAR, LocalComponent};
use crate::work::WorkMeter;

const LANES: usize = 4;
const SOURCES: usize = 64 * LANES;
/// Nodes visited between chances to pause.
const NODES_PER_PAUSE: usize = 512;

type Bits = [u64; LANES];
const NONE: Bits = [0; LANES];

/// The working memory of `distances`.
pub(super) fn bytes(component: &LocalComponent<'_>) -> usize {
    3 * component.node_count() * size_of::<Bits>()
}

/// A row for each word, holding its distance to each of `sources`.
pub(super) async fn distances(
    component: &LocalComponent<'_>,
    sources: &[u32],
    meter: &mut WorkMeter,
) -> Vec<u8> {
    let (size, width) = (component.size(), sources.len());
    let mut rows = Vec::with_capacity(size * width);
    for _ in 0..size {
        rows.resize(rows.len() + width, FAR);
        meter.pause_if_due(width / 4).await;
    }
    let blank = || vec![NONE; component.node_count()];
    let mut flood =
        Flood { component, rows, width, missing: blank(), frontier: blank(), next: blank() };
    for (batch, sources) in sources.chunks(SOURCES).enumerate() {
        let column = batch * SOURCES;
        flood.start(sources, column);
        for steps in 1..FAR {
            for bucket in size..component.node_count() {
                flood.frontier[bucket] = flood.gather(bucket);
                meter.pause_if_due(component.links(bucket).len()).await;
            }
            let mut reached = 0;
            for start in (0..size).step_by(NODES_PER_PAUSE) {
                let (count, work) =
                    flood.spread(start..size.min(start + NODES_PER_PAUSE), column, steps);
                reached += count;
                meter.pause_if_due(work).await;
            }
            if reached == 0 {
                break;
            }
            std::mem::swap(&mut flood.frontier, &mut flood.next);
        }
    }
    flood.rows
}

struct Flood<'p> {
    component: &'p LocalComponent<'p>,
    rows: Vec<u8>,
    width: usize,
    /// For each node, the sources that have yet to reach it, that reached it at
    /// the last level, and that reach it at this one.
    missing: Vec<Bits>,
    frontier: Vec<Bits>,
    next: Vec<Bits>,
}

impl Flood<'_> {
    fn start(&mut self, sources: &[u32], column: usize) {
        let mut all = NONE;
        self.frontier.fill(NONE);
        (0..sources.len()).for_each(|bit| all[bit / 64] |= 1 << (bit % 64));
        self.missing.fill(all);
        for (bit, word) in sources.iter().map(|&word| word as usize).enumerate() {
            self.frontier[word][bit / 64] |= 1 << (bit % 64);
            self.missing[word][bit / 64] ^= 1 << (bit % 64);
            self.rows[word * self.width + column + bit] = 0;
        }
    }

    #[inline]
    fn gather(&self, node: usize) -> Bits {
        let linked = self.component.links(node).map(|link| self.frontier[link]);
        linked.fold(NONE, |all, bits| std::array::from_fn(|lane| all[lane] | bits[lane]))
    }

    /// Takes some words one level on. Returns the distances found and the work done.
    fn spread(
        &mut self,
        words: std::ops::Range<usize>,
        column: usize,
        steps: u8,
    ) -> (usize, usize) {
        let (mut reached, mut work) = (0, words.len());
        for word in words {
            let missing = self.missing[word];
            if missing == NONE {
                self.next[word] = NONE;
                continue;
            }
            let near = self.gather(word);
            work += self.component.links(word).len();
            self.next[word] = std::array::from_fn(|lane| near[lane] & missing[lane]);
            self.missing[word] = std::array::from_fn(|lane| missing[lane] & !near[lane]);
            let row = &mut self.rows[word * self.width + column..];
            for (lane, mut bits) in self.next[word].into_iter().enumerate() {
                while bits != 0 {
                    row[64 * lane + bits.trailing_zeros() as usize] = steps;
                    bits &= bits - 1;
                    reached += 1;
                }
            }
        }
        (reached, work + reached)
    }
}
