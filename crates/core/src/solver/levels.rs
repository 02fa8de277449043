//! Breadth-first search from one word: the words at each distance from it.

use std::sync::Arc;

use foldhash::HashSet;

use super::query::{End, Unsolvable};
use crate::dictionary::{WordNumber, letter_count};
use crate::graph::{Endpoints, Graph, Node, View};
use crate::work::{Budget, Lease, WorkMeter};

/// The most memory for one node: its entry in a set that is doubling, and in three lists.
const NODE_BYTES: usize = 32;

/// The listed words at 1 step from a word, then at 2, and so on. Its memory
/// follows the words reached, so a caller may keep it as long as it likes.
pub struct Levels<'v> {
    view: &'v View,
    graph: &'v Arc<Graph>,
    seen: HashSet<Node>,
    level: Vec<Node>,
    /// `level` holds an unlisted word's neighbours, which are not yet given.
    is_ahead: bool,
    held: Lease,
}

impl<'v> Levels<'v> {
    /// Starts from `end`, if the view's rules allow it as an end word.
    pub async fn new(
        view: &'v View,
        end: &str,
        memory: &Arc<Budget>,
        meter: &mut WorkMeter,
    ) -> Result<Self, Unsolvable> {
        let word = view.dictionary().normalize(end).map_err(|_| Unsolvable::InvalidWord)?;
        let graph = view.graph(letter_count(word.as_bytes())).await;
        let end = End::locate(view, graph, word, meter).await;
        let is_ahead = end.unlisted_word().is_some();
        if is_ahead && view.endpoints() != Endpoints::Any {
            return Err(Unsolvable::EndUnlisted);
        }
        let mut held = memory.lease();
        view.executor().reserve(&mut held, NODE_BYTES * end.locations().len()).await;
        let level: Vec<Node> = end.locations().iter().map(|location| location.node).collect();
        Ok(Self { view, graph, seen: level.iter().copied().collect(), level, is_ahead, held })
    }

    /// The next level's words in no order, or none when all are given.
    pub async fn next(&mut self, meter: &mut WorkMeter) -> Vec<WordNumber> {
        const VISIT: usize = 4;
        if !std::mem::take(&mut self.is_ahead) {
            let mut growing = std::mem::take(&mut self.level);
            while let Some(node) = growing.pop() {
                let links = self.graph.links(node);
                let size = NODE_BYTES * (self.seen.len() + links.len());
                if size > self.held.bytes() {
                    self.view.executor().reserve(&mut self.held, size + size / 2).await;
                }
                for &link in links {
                    if self.view.admits(self.graph, link) && self.seen.insert(link) {
                        if self.graph.is_bucket(link) { &mut growing } else { &mut self.level }
                            .push(link);
                    }
                }
                meter.pause_if_due(VISIT * (1 + links.len())).await;
            }
        }
        self.level.iter().map(|&node| self.graph.word(node)).collect()
    }
}
