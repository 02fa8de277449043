//! Some words and some moves: what one request's rules make of a dictionary.

use std::sync::Arc;

use super::links::{Graph, Location, Node};
use super::on_demand::{DictionaryGraphs, GraphSet};
use super::rules::{Endpoints, Filter, Moves, Rules};
use super::words_of_length::WordsOfLength;
use crate::dictionary::{Dictionary, WordNumber, letter_count};
use crate::work::{Executor, WorkMeter};

/// The most masked words with which an index is still used. Asking an index about more would cost
/// as much as a search.
pub const FEW_MASKED: usize = 64;

/// A dictionary under some rules. Cheap to clone.
///
/// Removed words are either left out of the graphs or *masked*: still there,
/// and passed over by each search. Masking costs nothing to set up, but an
/// index helps only where the masked words are few.
#[derive(Clone)]
pub struct View {
    all_graphs: Arc<DictionaryGraphs>,
    graphs: Arc<GraphSet>,
    /// Builds the graphs that are missing.
    executor: Arc<dyn Executor>,
    endpoints: Endpoints,
    /// What the rules remove, unless the graphs leave it out already.
    mask: Filter,
    /// What one query removes besides.
    extra_mask: Filter,
}

impl View {
    /// A view that masks what `rules` remove.
    pub fn new(
        all_graphs: &Arc<DictionaryGraphs>,
        rules: &Rules,
        executor: Arc<dyn Executor>,
    ) -> Self {
        let dictionary = all_graphs.dictionary();
        let banned = rules.banned_words.iter().filter_map(|word| dictionary.find_raw(word));
        Self::with_banned(all_graphs, rules, banned.collect(), executor)
    }

    /// As `new`, where the banned words have been looked up already.
    pub fn with_banned(
        all_graphs: &Arc<DictionaryGraphs>,
        rules: &Rules,
        banned: Vec<WordNumber>,
        executor: Arc<dyn Executor>,
    ) -> Self {
        let moves = Moves::of(rules);
        Self {
            graphs: all_graphs.unfiltered(moves).clone(),
            endpoints: rules.endpoints,
            mask: all_graphs.filter(rules, banned),
            executor,
            extra_mask: Filter::default(),
            all_graphs: all_graphs.clone(),
        }
    }

    /// The same view over graphs that leave out some or all of what its rules remove.
    pub fn over(&self, graphs: Arc<GraphSet>) -> Self {
        debug_assert!(graphs.moves() == self.moves());
        let mask = Some(self.filter()).filter(|&filter| filter != graphs.filter());
        Self { mask: mask.cloned().unwrap_or_default(), graphs, ..self.clone() }
    }

    /// The same game without the hidden words, or any that is rarer than `max_rarity`.
    pub fn among_common(&self, max_rarity: Option<u32>) -> Self {
        let filter = self.filter();
        let max_rarity = max_rarity.into_iter().chain(filter.max_rarity).min();
        let rules = Rules { max_rarity, skip_hidden: true, ..Rules::default() };
        let mask =
            Filter { banned: filter.banned.clone(), ..self.all_graphs.filter(&rules, Vec::new()) };
        Self { mask, graphs: self.all_graphs.unfiltered(self.moves()).clone(), ..self.clone() }
    }

    /// The same game without some more words, and with any ends allowed.
    pub fn without(&self, extra_mask: Filter) -> Self {
        Self { extra_mask, endpoints: Endpoints::Any, ..self.clone() }
    }

    pub fn executor(&self) -> &dyn Executor {
        &*self.executor
    }

    pub fn all_graphs(&self) -> &Arc<DictionaryGraphs> {
        &self.all_graphs
    }

    #[inline]
    pub fn dictionary(&self) -> &Dictionary {
        self.all_graphs.dictionary()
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

    /// The words that it masks, if they are few enough to ask an index about each.
    #[inline]
    pub fn few_masked(&self) -> Option<impl Iterator<Item = WordNumber>> {
        let only_bans = |mask: &Filter| {
            let rest = mask.without_bans();
            rest.removes_nothing() || rest == *self.graphs.filter()
        };
        let [first, second] = [&self.mask, &self.extra_mask];
        let are_few = first.banned().len() + second.banned().len() <= FEW_MASKED;
        (are_few && only_bans(first) && only_bans(second))
            .then(|| first.banned().iter().chain(second.banned()).copied())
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
    pub fn admits(&self, graph: &Graph, node: Node) -> bool {
        graph.is_bucket(node) || self.unmasks(graph.word(node))
    }

    /// The graph that holds words of this valid length.
    pub async fn graph(&self, letters: usize) -> &Arc<Graph> {
        self.graphs.get(&self.all_graphs, letters, &*self.executor).await
    }

    /// The graph that would hold a word, if it is built.
    #[inline]
    pub fn built_graph_for(&self, word: &[u8]) -> Option<&Arc<Graph>> {
        self.graphs.built(letter_count(word))
    }

    /// The graph of the same moves over all the dictionary's words.
    pub async fn unfiltered_graph(&self, letters: usize) -> &Arc<Graph> {
        self.all_graphs
            .unfiltered(self.moves())
            .get(&self.all_graphs, letters, &*self.executor)
            .await
    }

    /// The location of a listed word in normal form.
    #[inline]
    pub fn location(&self, graph: &Graph, word: &[u8]) -> Option<Location> {
        graph
            .find(word)
            .filter(|location| !self.is_masked() || self.unmasks(graph.word(location.node)))
    }

    /// The number of a word in normal form, whether or not the rules remove it.
    pub fn number_of(&self, word: &str) -> Option<WordNumber> {
        let in_graph = |graph: &Arc<Graph>| Some(graph.word(graph.find(word.as_bytes())?.node));
        self.built_graph_for(word.as_bytes())
            .and_then(in_graph)
            .or_else(|| self.dictionary().find(word))
    }

    /// The usual query: two listed words in normal form, in a graph that is built.
    #[inline]
    pub fn locations(&self, begin: &[u8], end: &[u8]) -> Option<(&Arc<Graph>, Location, Location)> {
        let graph = self.built_graph_for(begin)?;
        Some((graph, self.location(graph, begin)?, self.location(graph, end)?))
    }

    /// The listed words one move from an unlisted word, ordered by node. Gives up as soon
    /// as it has met more than `most` words.
    pub fn neighbours(
        &self,
        graph: &Graph,
        word: &str,
        most: usize,
        meter: &mut WorkMeter,
    ) -> Option<Vec<Location>> {
        const BINARY_SEARCHES: usize = 200;
        let letters = letter_count(word.as_bytes());
        let cuts = || word.char_indices().map(|(at, c)| (&word[..at], &word[at + c.len_utf8()..]));
        let mut found = Vec::new();
        let mut fill_gap = |words: &WordsOfLength, (prefix, suffix), found: &mut Vec<_>| {
            meter.spend(BINARY_SEARCHES + 4 * words.fill_gap(prefix, suffix, found));
            (found.len() <= most).then_some(())
        };
        if let Some(words) = self.all_graphs.built_words(letters) {
            cuts().try_for_each(|cut| fill_gap(words, cut, &mut found))?;
            if self.moves().anagram && !words.words().is_empty() {
                words.anagrams_of(word, &mut found);
            }
        }
        let mut locations = Vec::new();
        if self.moves().insert_delete {
            if let Some(words) = self.all_graphs.built_words(letters + 1) {
                for at in word.char_indices().map(|(at, _)| at).chain([word.len()]) {
                    fill_gap(words, word.split_at(at), &mut found)?;
                }
            }
            let shorter = cuts().map(|(prefix, suffix)| [prefix, suffix].concat());
            locations.extend(shorter.filter_map(|text| self.location(graph, text.as_bytes())));
        }
        if found.len() > most {
            return None;
        }
        meter.spend(20 * found.len());
        let texts = found.into_iter().map(|number| self.dictionary().word(number));
        locations.extend(texts.filter_map(|text| self.location(graph, text.as_bytes())));
        locations.sort_unstable_by_key(|location| location.node);
        locations.dedup();
        Some(locations)
    }
}
