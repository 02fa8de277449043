//! A component as an index sees it.

use std::sync::Arc;

use crate::graph::{Component, Graph, Node};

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
