//! Breadth-first search from one word: the words at each distance from it.

use std::sync::Arc;

use foldhash::HashSet;

use super::graph::{Graph, Node};
use super::pace::Pace;
use super::route::{End, Unsolvable};
use super::rules::Endpoints;
use super::view::View;
use crate::dictionary::{WordNumber, letter_count, normalize};

/// The listed words at 1 step from a word, then at 2, and so on. Its memory
/// follows the words reached, so a caller may keep it as long as it likes.
pub struct Levels<'v> {
    view: &'v View,
    graph: &'v Arc<Graph>,
    seen: HashSet<Node>,
    level: Vec<Node>,
    /// `level` holds an unlisted word's neighbours, which are not yet given.
    is_ahead: bool,
}

impl<'v> Levels<'v> {
    /// Starts from `end`, if the view's rules allow it as an end word.
    pub async fn new(view: &'v View, end: &str, pace: &mut Pace) -> Result<Self, Unsolvable> {
        let word = normalize(end).map_err(|_| Unsolvable::InvalidWord)?;
        let graph = view.graph(letter_count(word.as_bytes())).await;
        let end = End::locate(view, graph, word, pace);
        let is_ahead = end.unlisted_word().is_some();
        if is_ahead && view.endpoints() != Endpoints::Any {
            return Err(Unsolvable::EndUnlisted);
        }
        let level: Vec<Node> = end.places().iter().map(|place| place.node).collect();
        Ok(Self { view, graph, seen: level.iter().copied().collect(), level, is_ahead })
    }

    /// The next level's words in no order, or none when all are given.
    pub async fn next(&mut self, pace: &mut Pace) -> Vec<WordNumber> {
        const VISIT: usize = 4;
        if !std::mem::take(&mut self.is_ahead) {
            let mut growing = std::mem::take(&mut self.level);
            while let Some(node) = growing.pop() {
                let links = self.graph.links(node);
                for &link in links {
                    if self.view.admits(self.graph, link) && self.seen.insert(link) {
                        if self.graph.is_bucket(link) { &mut growing } else { &mut self.level }
                            .push(link);
                    }
                }
                pace.breathe(VISIT * (1 + links.len())).await;
            }
        }
        self.level.iter().map(|&node| self.graph.word(node)).collect()
    }
}
