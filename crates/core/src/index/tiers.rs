//! The index of one component: a table if the component is small, and else labels.

use std::sync::Arc;

use super::labelling;
use super::labels::{Labels, TargetLabels};
use super::scheduler::{Allowance, NoIndex};
use super::table::{Remainders, Table};
use crate::graph::{Component, DistanceToEnd, Graph, Location, Node};
use crate::work::{Lease, TaskRunner};

/// Stands for 255 steps or more; a search then gives the exact distance.
pub const FAR: u8 = u8::MAX;

/// One component, with its nodes numbered from 0: the words, then the buckets.
#[derive(Clone)]
pub struct LocalComponent {
    pub graph: Arc<Graph>,
    pub nodes: Component,
}

impl LocalComponent {
    pub fn new(graph: &Arc<Graph>, number: u32) -> Self {
        Self { graph: graph.clone(), nodes: graph.component(number) }
    }

    /// The number of words.
    #[inline]
    pub fn size(&self) -> usize {
        self.nodes.words.len()
    }

    pub fn node_count(&self) -> usize {
        self.size() + self.nodes.buckets.len()
    }

    #[inline]
    pub fn links(&self, node: usize) -> impl ExactSizeIterator<Item = usize> {
        let Component { words, buckets } = &self.nodes;
        let (word_shift, bucket_shift) = (words.start, buckets.start - words.len() as Node);
        let shift = if node < self.size() { word_shift } else { bucket_shift };
        let links = self.graph.links(node as Node + shift).iter();
        links.map(move |&link| {
            (link - if link < words.end { word_shift } else { bucket_shift }) as usize
        })
    }
}

/// A smaller component is searched about as fast as an index is read.
pub(super) const SMALLEST_INDEXED: usize = 24;
/// A table answers over twenty times as fast as labels, but grows with the square
/// of its words. Up to the first of these sizes it is used wherever it fits, and
/// up to the second if it takes at most a quarter of the memory for indexes.
const TABLE_SIZES: (usize, usize) = (8192, 32_768);
/// Labels take about as long to build as a table with this many columns.
const LABEL_COLUMNS: usize = 12_000;

/// The distances between all the words of one component.
pub struct Index {
    first: Node,
    tier: Tier,
    _memory: Lease,
}

enum Tier {
    Table(Table),
    Labels(Labels),
}

impl Index {
    /// Builds a table if the component is small and the table fits, and else labels.
    pub(super) async fn build(
        component: LocalComponent,
        mut allowance: Allowance<'_>,
        runner: &TaskRunner,
    ) -> Result<Self, NoIndex> {
        let size = component.size();
        let largest_table = (allowance.limit() / 4).isqrt().clamp(TABLE_SIZES.0, TABLE_SIZES.1);
        let mut table = None;
        if size <= largest_table {
            table = Table::build(&component, &mut allowance, runner).await.ok();
        }
        let (bytes, tier) = match table {
            Some(table) => (table.bytes(), Tier::Table(table)),
            None => {
                let labels = labelling::build(&component, &mut allowance, runner).await?;
                (labels.bytes(), Tier::Labels(labels))
            }
        };
        Ok(Self { first: component.nodes.words.start, tier, _memory: allowance.keep(bytes) })
    }

    /// The work of searching that makes an index of this many words worth
    /// building: about a tenth of the work of the build.
    pub(super) fn price(size: usize) -> u64 {
        (size * size.min(LABEL_COLUMNS) / 4) as u64 + 20_000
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
                    .for_each(|([from, to], steps)| *steps = table.distance(from, to));
            }
            Tier::Labels(labels) => labels.distances(pairs, distances, hubs),
        }
    }

    #[inline]
    pub fn distance(&self, from: Node, to: Node, hubs: &mut Vec<u8>) -> u8 {
        let (from, to) = ((from - self.first) as usize, (to - self.first) as usize);
        match &self.tier {
            Tier::Table(table) => table.distance(from, to),
            Tier::Labels(labels) => labels.distance(from, to, hubs),
        }
    }

    /// The quickest way to trace ladders, where there is one location at each end.
    #[inline]
    pub fn remainders(&self, ends: [&[Location]; 2]) -> Option<Remainders<'_>> {
        let (Tier::Table(table), [[_], [to]]) = (&self.tier, ends) else { return None };
        table.remainders((to.node - self.first) as usize, self.first)
    }

    /// Prepares to trace the ladders from some locations to others, which are `steps` apart.
    #[inline]
    pub fn toward<'a>(
        &'a self,
        [from, to]: [&[Location]; 2],
        steps: u32,
        hubs: &'a mut Vec<u8>,
    ) -> Toward<'a> {
        let word = |location: &Location| (location.node - self.first) as usize;
        let aim = match (&self.tier, to) {
            (Tier::Table(table), [only]) => Aim::Row(table.row(word(only))),
            (Tier::Table(table), _) => Aim::Rows(to.iter().map(|p| table.row(word(p))).collect()),
            (Tier::Labels(labels), _) => {
                let ends = [from, to].map(|locations| locations.iter().map(word).collect());
                Aim::Labels(labels.toward(ends, steps as u8, hubs))
            }
        };
        Toward { first: self.first, aim }
    }
}

/// Distances to the nearest location of a query's end.
pub struct Toward<'a> {
    first: Node,
    aim: Aim<'a>,
}

enum Aim<'a> {
    Row(&'a [u8]),
    Rows(Vec<&'a [u8]>),
    Labels(TargetLabels<'a>),
}

impl DistanceToEnd for Toward<'_> {
    #[inline]
    fn expect<'n>(&mut self, nodes: impl Iterator<Item = &'n [Node]> + Clone) {
        if let Aim::Labels(toward) = &self.aim {
            toward.fetch(nodes.flatten().map(|node| node.wrapping_sub(self.first) as usize));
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
