//! How a graph numbers its words.

use std::ops::Range;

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
