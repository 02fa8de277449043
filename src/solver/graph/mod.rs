//! Words as nodes, and moves as links.

mod build;
mod lookup;

use std::ops::Range;
use std::sync::Arc;

use super::index::Slot;
use crate::dictionary::{Dictionary, WordNumber};
use lookup::Lookup;

/// A word or a bucket of one graph. All the words come before the buckets.
pub type Node = u32;

/// Where a word is in a graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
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
    dictionary: Arc<Dictionary>,
    words: Vec<WordNumber>,
    link_bounds: Vec<u32>,
    links: Vec<Node>,
    /// Each component's first word and first bucket, in the order of their
    /// alphabetically first words, then one entry past the end.
    component_bounds: Vec<(Node, Node)>,
    lookup: Lookup,
    /// One for each component that could gain from an index, in order.
    slots: Vec<Slot>,
}

/// The shape of one word length's graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    pub words: u32,
    pub edges: u64,
    pub components: u32,
    pub isolated_words: u32,
    pub largest_component: u32,
}

impl Graph {
    #[inline(always)]
    pub fn find(&self, word: &[u8]) -> Option<Place> {
        self.lookup.find(word, |place| self.dictionary.word(self.word(place.node)))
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

    pub fn node_count(&self) -> usize {
        self.link_bounds.len() - 1
    }

    #[inline]
    pub fn links(&self, node: Node) -> &[Node] {
        let at = node as usize;
        &self.links[self.link_bounds[at] as usize..self.link_bounds[at + 1] as usize]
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

    pub(super) fn slots(&self) -> &[Slot] {
        &self.slots
    }

    pub fn stats(&self) -> Stats {
        let mut stats = Stats { words: self.words.len() as u32, ..Stats::default() };
        for component in self.components() {
            let size = component.words.len() as u32;
            stats.components += 1;
            stats.isolated_words += u32::from(size == 1);
            stats.largest_component = stats.largest_component.max(size);
        }
        let mut edge_ends = u64::from(self.link_bounds[self.words.len()]);
        for bucket in self.words.len()..self.node_count() {
            // Each member's one link to the bucket stands for one to every other member.
            let members = self.links(bucket as Node).len() as u64;
            edge_ends += members * (members - 1) - members;
        }
        Stats { edges: edge_ends / 2, ..stats }
    }

    pub fn bytes(&self) -> usize {
        4 * (self.words.len() + self.link_bounds.len() + self.links.len())
            + size_of_val(&self.component_bounds[..])
            + size_of_val(&self.slots[..])
            + self.lookup.bytes()
    }
}
