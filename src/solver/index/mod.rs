//! Exact distances within one component, without a search.

mod demand;
mod flood;
mod labels;
mod machine;
mod ranking;
mod trial;

pub use demand::{Pins, Slot, Wanted};
pub use trial::{Trial, Way};

use super::graph::{Component, Graph, Node, Place};
use super::host::{Host, Lease};
use super::pace::Pace;
use super::trace::Compass;
use labels::Labels;

/// Stands for 255 steps or more; a search then gives the exact distance.
pub const FAR: u8 = u8::MAX;
/// A smaller component is searched about as fast as an index is read.
const SMALLEST_INDEXED: usize = 24;
/// A table answers over twenty times as fast as labels, but grows with the square
/// of its words. Up to the first of these sizes it is used wherever it fits, and
/// up to the second if it takes at most a quarter of the memory for indexes.
const TABLE_SIZES: (usize, usize) = (8192, 32_768);
/// Labels take about as long to build as a table with this many columns.
const LABEL_COLUMNS: usize = 12_000;

/// The distances between all the words of one component.
pub struct Index {
    first: Node,
    size: usize,
    tier: Tier,
    trial: Trial,
    _memory: Lease,
}

enum Tier {
    /// One byte for each ordered pair of words.
    Table(Vec<u8>),
    Labels(Labels),
}

/// Why a component gets no index.
#[derive(Debug, PartialEq, Eq)]
pub enum Declined {
    /// It does not fit in the memory for indexes, as things stand.
    NoRoom,
    /// Its labels would be so long that the search is the better way.
    NoGain,
}

/// The memory of one index, taken before it is allocated.
struct Allowance<'h> {
    host: &'h dyn Host,
    lease: Lease,
}

impl Allowance<'_> {
    fn limit(&self) -> usize {
        self.host.index_memory().limit()
    }

    fn take(&mut self, bytes: usize) -> Result<(), Declined> {
        // Evicting is no use to an index that would not fit alone.
        let could_fit = self.lease.bytes() + bytes <= self.limit();
        while !self.lease.try_grow(bytes) {
            if !(could_fit && self.host.evict_an_index()) {
                return Err(Declined::NoRoom);
            }
        }
        Ok(())
    }
}

impl Index {
    /// Builds a table if the component is small and the table fits, and else labels.
    async fn build(graph: &Graph, component: Component, host: &dyn Host) -> Result<Self, Declined> {
        let part = Part { graph, component };
        let (size, pace) = (part.size(), &mut Pace::default());
        let mut allowance = Allowance { host, lease: host.index_memory().lease() };
        let largest_table = (allowance.limit() / 4).isqrt().clamp(TABLE_SIZES.0, TABLE_SIZES.1);
        let table_bytes = size.saturating_mul(size);
        let (tier, bytes) =
            if size <= largest_table && allowance.take(table_bytes + flood::bytes(&part)).is_ok() {
                let words: Vec<u32> = (0..size as u32).collect();
                (Tier::Table(flood::distances(&part, &words, pace).await), table_bytes)
            } else {
                let labels = Labels::build(&part, &mut allowance, pace).await?;
                let bytes = labels.bytes();
                (Tier::Labels(labels), bytes)
            };
        allowance.lease.shrink_to(bytes);
        Ok(Self {
            first: part.component.words.start,
            size,
            tier,
            trial: Trial::default(),
            _memory: allowance.lease,
        })
    }

    /// The work of searching that makes an index of this many words worth
    /// building: about a tenth of the work of the build.
    fn price(size: usize) -> u64 {
        (size * size.min(LABEL_COLUMNS) / 4) as u64 + 20_000
    }

    /// Present where the search might trace ladders quicker than this index.
    #[inline]
    pub fn trial(&self) -> Option<&Trial> {
        matches!(self.tier, Tier::Labels(_)).then_some(&self.trial)
    }

    /// The work of reading one distance.
    #[inline]
    pub fn work(&self) -> usize {
        match self.tier {
            Tier::Table(_) => 8,
            Tier::Labels(_) => 500,
        }
    }

    /// The distances of many pairs. Reading an index is mostly waiting for
    /// memory, and this lets those waits overlap.
    #[inline]
    pub fn distances(&self, pairs: &[[Node; 2]], distances: &mut [u8], hubs: &mut Vec<u8>) {
        let pairs = pairs.iter().map(|pair| pair.map(|node| (node - self.first) as usize));
        match &self.tier {
            Tier::Table(table) => {
                pairs
                    .zip(distances)
                    .for_each(|([from, to], steps)| *steps = table[to * self.size + from]);
            }
            Tier::Labels(labels) => labels.distances(pairs, distances, hubs),
        }
    }

    #[inline]
    pub fn distance(&self, from: Node, to: Node, hubs: &mut Vec<u8>) -> u8 {
        let (from, to) = ((from - self.first) as usize, (to - self.first) as usize);
        match &self.tier {
            Tier::Table(table) => table[to * self.size + from],
            Tier::Labels(labels) => labels.distance(from, to, hubs),
        }
    }

    /// Prepares to trace the ladders from some places to others, which are `steps` apart.
    #[inline]
    pub fn toward<'a>(
        &'a self,
        [from, to]: [&[Place]; 2],
        steps: u32,
        hubs: &'a mut Vec<u8>,
    ) -> Toward<'a> {
        let word = |place: &Place| (place.node - self.first) as usize;
        let aim = match (&self.tier, to) {
            (Tier::Table(table), [only]) => Aim::Row(self.row(table, word(only))),
            (Tier::Table(table), _) => {
                Aim::Rows(to.iter().map(|p| self.row(table, word(p))).collect())
            }
            (Tier::Labels(labels), _) => {
                let ends = [from, to].map(|places| places.iter().map(word).collect());
                Aim::Labels(labels.toward(ends, steps as u8, hubs))
            }
        };
        Toward { first: self.first, aim }
    }

    /// Also fetches the row: a trace would miss the cache once for each level.
    #[inline]
    fn row<'a>(&self, table: &'a [u8], word: usize) -> &'a [u8] {
        let row = &table[word * self.size..][..self.size];
        machine::prefetch(row);
        row
    }
}

/// Distances to the nearest place of a route's end.
pub struct Toward<'a> {
    first: Node,
    aim: Aim<'a>,
}

enum Aim<'a> {
    Row(&'a [u8]),
    Rows(Vec<&'a [u8]>),
    Labels(labels::Toward<'a>),
}

impl Compass for Toward<'_> {
    #[inline]
    fn expect(&mut self, nodes: &[Node]) {
        if let Aim::Labels(toward) = &self.aim {
            toward.fetch(nodes.iter().map(|node| node.wrapping_sub(self.first) as usize));
        }
    }

    #[inline]
    fn is_at(&mut self, word: Node, steps: u32) -> bool {
        let from = (word - self.first) as usize;
        let distance = match &mut self.aim {
            Aim::Row(row) => row[from],
            Aim::Rows(rows) => rows.iter().map(|row| row[from]).fold(FAR, u8::min),
            Aim::Labels(toward) => toward.distance(from),
        };
        u32::from(distance) == steps
    }

    #[inline]
    fn work(&self) -> usize {
        match &self.aim {
            Aim::Row(_) => 2,
            Aim::Rows(rows) => 2 * rows.len(),
            Aim::Labels(_) => 45,
        }
    }
}

/// One component, with its nodes numbered from 0: the words, then the buckets.
struct Part<'g> {
    graph: &'g Graph,
    component: Component,
}

impl Part<'_> {
    /// The number of words.
    #[inline]
    fn size(&self) -> usize {
        self.component.words.len()
    }

    fn node_count(&self) -> usize {
        self.size() + self.component.buckets.len()
    }

    #[inline]
    fn links(&self, node: usize) -> impl ExactSizeIterator<Item = usize> {
        let Component { words, buckets } = &self.component;
        let (word_shift, bucket_shift) = (words.start, buckets.start - words.len() as Node);
        let shift = if node < self.size() { word_shift } else { bucket_shift };
        let links = self.graph.links(node as Node + shift).iter();
        links.map(move |&link| {
            (link - if link < words.end { word_shift } else { bucket_shift }) as usize
        })
    }
}
