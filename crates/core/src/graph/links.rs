//! Words as nodes, and moves as links.

use std::ops::Range;
use std::sync::Arc;

use super::lookup::Lookup;
use crate::dictionary::{Dictionary, WordNumber};

/// A word or a bucket of one graph. All the words come before the buckets.
pub type Node = u32;

/// Where a word is in a graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location {
    pub node: Node,
    pub component: u32,
}

/// The nodes that ladders join. Its words are in alphabetical order.
#[derive(Clone, Debug)]
pub struct Component {
    pub words: Range<Node>,
    pub buckets: Range<Node>,
}

/// The words of one length, or of all lengths where a move can change length.
///
/// A word links to its neighbours directly or, where many words are all one
/// move apart, through a *bucket* node that links to each of them. Memory thus
/// follows the letters, not the edges. No two words are joined in two ways.
pub struct Graph {
    pub(super) number: usize,
    pub(super) dictionary: Arc<Dictionary>,
    pub(super) words: Vec<WordNumber>,
    pub(super) link_bounds: Vec<u32>,
    pub(super) links: Vec<Node>,
    /// Each component's first word and first bucket, in the order of their
    /// alphabetically first words, then one entry past the end.
    pub(super) component_bounds: Vec<(Node, Node)>,
    pub(super) lookup: Lookup,
}

/// The graph that the words of one length form by replacing one letter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WordLengthStats {
    /// Letters in each word.
    pub word_length: u32,
    /// Words of that length.
    pub words: u32,
    /// Unordered pairs of words that are one move apart.
    pub edges: u64,
    /// Sets of words that ladders join.
    pub components: u32,
    /// Words with no neighbour.
    pub isolated_words: u32,
    /// Words in the largest component.
    pub largest_component: u32,
}

impl Graph {
    #[inline(always)]
    pub fn find(&self, word: &[u8]) -> Option<Location> {
        self.lookup.find(word, |location| self.dictionary.word(self.word(location.node)))
    }

    #[inline]
    pub fn word(&self, node: Node) -> WordNumber {
        self.words[node as usize]
    }

    #[inline]
    pub fn is_bucket(&self, node: Node) -> bool {
        node as usize >= self.words.len()
    }

    pub fn has_buckets(&self) -> bool {
        self.node_count() > self.words.len()
    }

    pub fn bucket_count(&self) -> usize {
        self.node_count() - self.words.len()
    }

    pub fn node_count(&self) -> usize {
        self.link_bounds.len() - 1
    }

    #[inline]
    pub fn links(&self, node: Node) -> &[Node] {
        let at = node as usize;
        &self.links[self.link_bounds[at] as usize..self.link_bounds[at + 1] as usize]
    }

    /// The members of every bucket, one bucket after another. Where the only move
    /// replaces a letter, each bucket's are in reverse alphabetical order.
    #[inline]
    pub fn bucket_members(&self) -> &[Node] {
        &self.links[self.link_bounds[self.words.len()] as usize..]
    }

    /// Where one bucket's members lie in `bucket_members`.
    pub fn member_range(&self, bucket: Node) -> Range<usize> {
        let bound =
            |node: usize| (self.link_bounds[node] - self.link_bounds[self.words.len()]) as usize;
        bound(bucket as usize)..bound(bucket as usize + 1)
    }

    /// The bucket that a position in `bucket_members` belongs to.
    pub fn bucket_at(&self, position: usize) -> Node {
        let link = self.link_bounds[self.words.len()] + position as u32;
        self.link_bounds.partition_point(|&bound| bound <= link) as Node - 1
    }

    #[inline]
    pub fn component(&self, number: u32) -> Component {
        let at = number as usize;
        let (from, to) = (self.component_bounds[at], self.component_bounds[at + 1]);
        Component { words: from.0..to.0, buckets: from.1..to.1 }
    }

    pub fn components(&self) -> impl ExactSizeIterator<Item = Component> {
        (0..self.component_bounds.len() as u32 - 1).map(|number| self.component(number))
    }

    /// The graph's position in its [`super::GraphSet`].
    #[inline]
    pub fn number(&self) -> usize {
        self.number
    }

    pub fn stats(&self) -> WordLengthStats {
        let mut stats = WordLengthStats {
            word_length: self.number as u32,
            words: self.words.len() as u32,
            ..Default::default()
        };
        for component in self.components() {
            let size = component.words.len() as u32;
            stats.components += 1;
            stats.isolated_words += u32::from(size == 1);
            stats.largest_component = stats.largest_component.max(size);
        }
        let mut edge_ends = u64::from(self.link_bounds[self.words.len()]);
        for bucket in self.words.len()..self.node_count() {
            // A member's link to the bucket stands for an edge to every other member.
            let members = self.links(bucket as Node).len() as u64;
            edge_ends += members * (members - 1) - members;
        }
        WordLengthStats { edges: edge_ends / 2, ..stats }
    }

    pub fn bytes(&self) -> usize {
        4 * (self.words.len() + self.link_bounds.len() + self.links.len())
            + size_of_val(&self.component_bounds[..])
            + self.lookup.bytes()
    }
}

/// Knows how far words are from a query's end.
pub trait DistanceToEnd {
    /// Announces the nodes that `is_at` will be called for, so that an index can prefetch them.
    fn expect<'n>(&mut self, _nodes: impl Iterator<Item = &'n [Node]> + Clone) {}

    /// Whether a word is this many steps from the end. Asked only of the begin's
    /// locations, and of neighbours of words on shortest ladders that are one farther.
    fn is_at(&mut self, word: Node, steps: u32) -> bool;

    /// The work of one `is_at`.
    fn work(&self) -> usize;
}
