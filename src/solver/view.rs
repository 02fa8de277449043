//! Some words and some moves: what one request's rules make of a dictionary.

use std::sync::Arc;

use super::atlas::{Atlas, Graphs};
use super::graph::{Graph, Node, Place};
use super::pace::Pace;
use super::rules::{Endpoints, Filter, Moves, Rules};
use crate::dictionary::{Dictionary, WordNumber, letter_count};

/// A dictionary under some rules. Cheap to clone.
///
/// Removed words are either left out of the graphs or *masked*: still there,
/// and passed over by each search. Masking costs nothing to set up, but no
/// index applies to it.
#[derive(Clone)]
pub struct View {
    atlas: Arc<Atlas>,
    graphs: Arc<Graphs>,
    endpoints: Endpoints,
    /// What the rules remove, unless the graphs leave it out already.
    mask: Filter,
    /// What one query removes besides.
    extra_mask: Filter,
}

impl View {
    /// A view that masks what `rules` remove.
    pub fn new(atlas: &Arc<Atlas>, rules: &Rules) -> Self {
        let moves = Moves { insert_delete: rules.insert_delete, anagram: rules.anagram };
        Self {
            graphs: atlas.unfiltered(moves).clone(),
            endpoints: rules.endpoints,
            mask: atlas.filter(rules),
            extra_mask: Filter::default(),
            atlas: atlas.clone(),
        }
    }

    /// The same view over graphs that leave out what it masks.
    pub fn over(&self, graphs: Arc<Graphs>) -> Self {
        debug_assert!(graphs.moves() == self.moves() && graphs.filter() == self.filter());
        Self { graphs, mask: Filter::default(), ..self.clone() }
    }

    /// The same game without some more words, and with any ends allowed.
    pub fn without(&self, extra_mask: Filter) -> Self {
        Self { extra_mask, endpoints: Endpoints::Any, ..self.clone() }
    }

    pub fn atlas(&self) -> &Arc<Atlas> {
        &self.atlas
    }

    #[inline]
    pub fn dictionary(&self) -> &Dictionary {
        self.atlas.dictionary()
    }

    #[inline]
    pub fn moves(&self) -> Moves {
        self.graphs.moves()
    }

    pub fn endpoints(&self) -> Endpoints {
        self.endpoints
    }

    /// What the rules remove.
    pub fn filter(&self) -> &Filter {
        if self.mask.removes_nothing() { self.graphs.filter() } else { &self.mask }
    }

    #[inline]
    pub fn is_masked(&self) -> bool {
        !(self.mask.removes_nothing() && self.extra_mask.removes_nothing())
    }

    pub fn lists(&self, word: WordNumber) -> bool {
        self.graphs.filter().keeps(self.dictionary(), word) && self.unmasks(word)
    }

    #[inline]
    fn unmasks(&self, word: WordNumber) -> bool {
        self.mask.keeps(self.dictionary(), word) && self.extra_mask.keeps(self.dictionary(), word)
    }

    /// Whether a search may pass through a node.
    #[inline]
    pub(super) fn admits(&self, graph: &Graph, node: Node) -> bool {
        graph.is_bucket(node) || self.unmasks(graph.word(node))
    }

    /// The graph that holds words of this valid length.
    pub async fn graph(&self, letters: usize) -> &Arc<Graph> {
        self.graphs.get(&self.atlas, letters).await
    }

    /// The graph that would hold a word, if it is built.
    #[inline]
    pub(super) fn built_graph_for(&self, word: &[u8]) -> Option<&Arc<Graph>> {
        self.graphs.built(letter_count(word))
    }

    /// The graph of the same moves over all the dictionary's words.
    pub async fn unfiltered_graph(&self, letters: usize) -> &Arc<Graph> {
        self.atlas.unfiltered(self.moves()).get(&self.atlas, letters).await
    }

    /// The place of a listed word in normal form.
    #[inline]
    pub(super) fn place(&self, graph: &Graph, word: &[u8]) -> Option<Place> {
        graph.find(word).filter(|place| !self.is_masked() || self.unmasks(graph.word(place.node)))
    }

    /// The usual query: two listed words in normal form, in a graph that is built.
    #[inline]
    pub(super) fn places(&self, begin: &[u8], end: &[u8]) -> Option<(&Arc<Graph>, Place, Place)> {
        let graph = self.built_graph_for(begin)?;
        Some((graph, self.place(graph, begin)?, self.place(graph, end)?))
    }

    /// The listed words one move from an unlisted word, ordered by node.
    pub(super) fn neighbours(&self, graph: &Graph, word: &str, pace: &mut Pace) -> Vec<Place> {
        const BINARY_SEARCHES: usize = 200;
        let letters = letter_count(word.as_bytes());
        let cuts = || word.char_indices().map(|(at, c)| (&word[..at], &word[at + c.len_utf8()..]));
        let mut found = Vec::new();
        if let Some(shelf) = self.atlas.built_shelf(letters) {
            for (prefix, suffix) in cuts() {
                pace.spend(BINARY_SEARCHES + 4 * shelf.fill_gap(prefix, suffix, &mut found));
            }
            if self.moves().anagram && !shelf.words().is_empty() {
                shelf.anagrams_of(word, &mut found);
            }
        }
        let mut places = Vec::new();
        if self.moves().insert_delete {
            if let Some(shelf) = self.atlas.built_shelf(letters + 1) {
                for at in word.char_indices().map(|(at, _)| at).chain([word.len()]) {
                    let (prefix, suffix) = word.split_at(at);
                    pace.spend(BINARY_SEARCHES + 4 * shelf.fill_gap(prefix, suffix, &mut found));
                }
            }
            let shorter = cuts().map(|(prefix, suffix)| [prefix, suffix].concat());
            places.extend(shorter.filter_map(|text| self.place(graph, text.as_bytes())));
        }
        pace.spend(20 * found.len());
        let texts = found.into_iter().map(|number| self.dictionary().word(number));
        places.extend(texts.filter_map(|text| self.place(graph, text.as_bytes())));
        places.sort_unstable_by_key(|place| place.node);
        places.dedup();
        places
    }
}
