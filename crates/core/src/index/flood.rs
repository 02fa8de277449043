//! Breadth-first search from many words at once, one bit for each.

use super::scheduler::{Allowance, NoIndex};
use super::tiers::{FAR, LocalComponent};
use crate::work::{TaskRunner, WorkMeter};

/// The most sources of one flood, in units of 64.
const WIDE: usize = 8;
/// Nodes visited between chances to pause.
const NODES_PER_PAUSE: usize = 256;
const LOW_BIT_OF_EACH_BYTE: u64 = u64::from_le_bytes([1; 8]);

/// A row for each word, holding its distance to each of `sources`. The rows'
/// own memory must be taken already.
pub(super) async fn distances(
    component: &LocalComponent,
    sources: &[u32],
    allowance: &mut Allowance<'_>,
    runner: &TaskRunner,
) -> Result<Vec<u8>, NoIndex> {
    // A wide flood is quicker, and a narrow one needs less memory.
    let is_wide = sources.len() > 128 && Flood::<WIDE>::bytes(component) < allowance.limit() / 8;
    if is_wide {
        in_batches::<WIDE>(component, sources, allowance, runner).await
    } else {
        in_batches::<1>(component, sources, allowance, runner).await
    }
}

async fn in_batches<const LANES: usize>(
    component: &LocalComponent,
    sources: &[u32],
    allowance: &mut Allowance<'_>,
    runner: &TaskRunner,
) -> Result<Vec<u8>, NoIndex> {
    let (width, batch, bytes) = (sources.len(), 64 * LANES, Flood::<LANES>::bytes(component));
    let parts = allowance.take_parts(runner.workers().min(width.div_ceil(batch)), bytes)?;
    let mut floods: Vec<Flood<LANES>> = (0..parts).map(|_| Flood::new(component)).collect();
    let (mut rows, meter) = (vec![0; component.size() * width], &mut WorkMeter::default());
    for (wave, sources) in sources.chunks(parts * batch).enumerate() {
        let runs = floods.into_iter().zip(sources.chunks(batch));
        floods = runner
            .run_all(runs.map(|(flood, sources)| flood.run(sources.to_vec())).collect())
            .await;
        for (word, row) in rows.chunks_mut(width).enumerate() {
            for (flood, cells) in floods.iter().zip(row[wave * parts * batch..].chunks_mut(batch)) {
                cells.copy_from_slice(&flood.distances(word).as_flattened()[..cells.len()]);
            }
            meter.pause_if_due(sources.len() / 4).await;
        }
    }
    allowance.give_back(parts * bytes);
    Ok(rows)
}

type Bits<const LANES: usize> = [u64; LANES];

/// A distance is the number of levels at which its source was still missing.
/// Those are counted in Gray code, so that each level changes one bit of each count.
struct Flood<const LANES: usize> {
    component: LocalComponent,
    /// For each node, the sources that have yet to reach it: now, and after this level.
    missing: Vec<Bits<LANES>>,
    next: Vec<Bits<LANES>>,
    /// For each bit of the counts, lowest first, that bit for each word and source.
    planes: Vec<Vec<Bits<LANES>>>,
}

impl<const LANES: usize> Flood<LANES> {
    const NONE: Bits<LANES> = [0; LANES];

    fn bytes(component: &LocalComponent) -> usize {
        (2 + u8::BITS as usize) * component.node_count() * size_of::<Bits<LANES>>()
    }

    fn new(component: &LocalComponent) -> Self {
        let blank = || vec![Self::NONE; component.node_count()];
        Self { component: component.clone(), missing: blank(), next: blank(), planes: Vec::new() }
    }

    async fn run(mut self, sources: Vec<u32>) -> Self {
        let (size, meter) = (self.component.size(), &mut WorkMeter::default());
        self.start(&sources);
        for level in 1..=FAR {
            for bucket in size..self.component.node_count() {
                self.missing[bucket] = self.gather(bucket, [u64::MAX; LANES]);
                meter.pause_if_due(self.component.links(bucket).len()).await;
            }
            let plane = level.trailing_zeros() as usize;
            if plane == self.planes.len() {
                self.planes.push(vec![Self::NONE; size]);
            }
            let mut is_done = true;
            for start in (0..size).step_by(NODES_PER_PAUSE) {
                let links = self.spread(start..size.min(start + NODES_PER_PAUSE), plane);
                is_done &= links == 0;
                meter.pause_if_due(NODES_PER_PAUSE + 2 * links).await;
            }
            if is_done {
                break;
            }
            std::mem::swap(&mut self.missing, &mut self.next);
        }
        self
    }

    fn start(&mut self, sources: &[u32]) {
        // The sources' bits are interleaved, in the order that `distances` unpacks most quickly.
        let bit = |source: usize| 1 << (source % 8 * 8 + source / 8 % 8);
        let mut all = Self::NONE;
        (0..sources.len()).for_each(|source| all[source / 64] |= bit(source));
        self.missing.fill(all);
        for (source, &word) in sources.iter().enumerate() {
            self.missing[word as usize][source / 64] ^= bit(source);
        }
        self.planes.iter_mut().for_each(|plane| plane.fill(Self::NONE));
    }

    /// Those of some sources that have reached none of a node's links.
    #[inline(always)]
    fn gather(&self, node: usize, sources: Bits<LANES>) -> Bits<LANES> {
        let linked = self.component.links(node).map(|link| &self.missing[link]);
        linked.fold(sources, |all, bits| std::array::from_fn(|lane| all[lane] & bits[lane]))
    }

    /// Advances some words by one level. Returns the work: the links of the words that some source
    /// had yet to reach.
    fn spread(&mut self, words: std::ops::Range<usize>, plane: usize) -> usize {
        let mut links = 0;
        for word in words {
            let missing = self.missing[word];
            if missing.iter().fold(0, |any, lane| any | lane) == 0 {
                self.next[word] = Self::NONE;
                continue;
            }
            let counts = &mut self.planes[plane][word];
            *counts = std::array::from_fn(|lane| counts[lane] ^ missing[lane]);
            self.next[word] = self.gather(word, missing);
            links += self.component.links(word).len();
        }
        links
    }

    /// A word's distance to each source, in order.
    #[inline]
    fn distances(&self, word: usize) -> [[u8; 64]; LANES] {
        let (mut binary, mut eights) = (Self::NONE, [Self::NONE; 8]);
        for plane in self.planes.iter().rev() {
            binary = std::array::from_fn(|lane| binary[lane] ^ plane[word][lane]);
            for (shift, eight) in eights.iter_mut().enumerate() {
                let bits = |lane: usize| binary[lane] >> shift & LOW_BIT_OF_EACH_BYTE;
                *eight = std::array::from_fn(|lane| eight[lane] << 1 | bits(lane));
            }
        }
        let mut distances = [[0; 64]; LANES];
        for (lane, distances) in distances.iter_mut().enumerate() {
            for (bytes, eight) in distances.as_chunks_mut().0.iter_mut().zip(&eights) {
                *bytes = eight[lane].to_le_bytes();
            }
        }
        distances
    }
}
