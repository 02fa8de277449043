//! Exact distances within one component, without a search.

mod demand;
mod flood;
mod labels;
mod ranking;

use std::borrow::Cow;

pub use demand::{Pins, Slot, Wanted};

use super::graph::{Component, Graph, Node, Place};
use super::host::{Host, Lease};
use super::pace::Pace;
use labels::Labels;

/// Stands for 255 steps or more; a search then gives the exact distance.
pub const FAR: u8 = u8::MAX;
/// A smaller component is searched about as fast as an index is read.
const SMALLEST_INDEXED: usize = 24;
/// Up to here a table takes about as long to build as labels, and answers ten
/// times as fast. Beyond, its square outgrows both time and memory.
const LARGEST_TABLE: usize = 12_000;

/// The distances between all the words of one component.
pub struct Index {
    first: Node,
    size: usize,
    tier: Tier,
    _memory: Lease,
}

enum Tier {
    /// One byte for each ordered pair of words.
    Table(Vec<u8>),
    Labels(Labels),
}

/// The index does not fit in the memory for indexes.
#[derive(Debug, PartialEq, Eq)]
pub struct NoRoom;

/// The memory of one index, taken before it is allocated.
struct Allowance<'h> {
    host: &'h dyn Host,
    lease: Lease,
}

impl Allowance<'_> {
    fn take(&mut self, bytes: usize) -> Result<(), NoRoom> {
        // Evicting is no use to an index that would not fit alone.
        let could_fit = self.lease.bytes() + bytes <= self.host.index_memory().limit();
        while !self.lease.try_grow(bytes) {
            if !(could_fit && self.host.evict_an_index()) {
                return Err(NoRoom);
            }
        }
        Ok(())
    }
}

impl Index {
    /// Builds a table if the component is small and the table fits, and else labels.
    async fn build(graph: &Graph, component: Component, host: &dyn Host) -> Result<Self, NoRoom> {
        let part = Part { graph, component };
        let (size, pace) = (part.size(), &mut Pace::default());
        let mut allowance = Allowance { host, lease: host.index_memory().lease() };
        let table_bytes = size.saturating_mul(size);
        let (tier, bytes) =
            if size <= LARGEST_TABLE && allowance.take(table_bytes + flood::bytes(&part)).is_ok() {
                let words: Vec<u32> = (0..size as u32).collect();
                (Tier::Table(flood::distances(&part, &words, pace).await), table_bytes)
            } else {
                let labels = Labels::build(&part, &mut allowance, pace).await?;
                let bytes = labels.bytes();
                (Tier::Labels(labels), bytes)
            };
        allowance.lease.shrink_to(bytes);
        Ok(Self { first: part.component.words.start, size, tier, _memory: allowance.lease })
    }

    /// The work of searching that makes an index of this many words worth
    /// building: about a quarter of the work of the build.
    fn price(size: usize) -> u64 {
        (size * size.min(LARGEST_TABLE) / 4) as u64 + 20_000
    }

    /// The work of reading one distance.
    #[inline]
    pub fn work(&self) -> usize {
        match self.tier {
            Tier::Table(_) => 8,
            Tier::Labels(_) => 200,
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

    /// Prepares to give many words' distances to the nearest of `targets`.
    #[inline]
    pub fn toward<'a>(&'a self, targets: &[Place], hubs: &'a mut Vec<u8>) -> Toward<'a> {
        let targets = targets.iter().map(|place| (place.node - self.first) as usize);
        let aim = match &self.tier {
            Tier::Table(table) => {
                Aim::Row(nearest(targets.map(|at| &table[at * self.size..][..self.size])))
            }
            Tier::Labels(labels) => Aim::Labels(labels.toward(targets.collect(), hubs)),
        };
        Toward { first: self.first, aim }
    }
}

/// The least of some rows of distances, column by column.
#[inline]
fn nearest<'a>(mut rows: impl Iterator<Item = &'a [u8]>) -> Cow<'a, [u8]> {
    let mut least = Cow::Borrowed(rows.next().unwrap_or_default());
    for row in rows {
        least.to_mut().iter_mut().zip(row).for_each(|(least, &other)| *least = other.min(*least));
    }
    least
}

/// Distances to one set of targets.
pub struct Toward<'a> {
    first: Node,
    aim: Aim<'a>,
}

enum Aim<'a> {
    Row(Cow<'a, [u8]>),
    Labels(labels::Toward<'a>),
}

impl Toward<'_> {
    #[inline]
    pub fn distance(&self, from: Node) -> u8 {
        let from = (from - self.first) as usize;
        match &self.aim {
            Aim::Row(row) => row[from],
            Aim::Labels(toward) => toward.distance(from),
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
