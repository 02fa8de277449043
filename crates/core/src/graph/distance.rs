//! What tracing ladders needs of a search or an index.

use super::node::Node;

/// Knows how far words are from a query's end.
pub trait DistanceToEnd {
    /// Hears which nodes are about to be asked after.
    fn expect<'n>(&mut self, _nodes: impl Iterator<Item = &'n [Node]> + Clone) {}

    /// Whether a word is this many steps from the end. Asked only of the begin's
    /// locations, and of neighbours of words on shortest ladders that are one farther.
    fn is_at(&mut self, word: Node, steps: u32) -> bool;

    /// The work of one `is_at`.
    fn work(&self) -> usize;
}
