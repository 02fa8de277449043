//! A dictionary's graphs, each built when it is first needed.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use super::links::Graph;
use super::rules::{Filter, Moves, Rules};
use super::words_of_length::WordsOfLength;
use crate::dictionary::{Dictionary, MAX_LETTERS, WordNumber, letter_count};
use crate::work::{Executor, pause};

/// A dictionary, with what the graphs of all rules share.
pub struct DictionaryGraphs {
    dictionary: Arc<Dictionary>,
    letter_counts: Vec<u8>,
    word_lengths: Vec<usize>,
    highest_rarity: u32,
    has_hidden: bool,
    by_length: [OnceLock<WordsOfLength>; MAX_LETTERS + 1],
    /// The graphs of all the words, for each choice of moves.
    unfiltered: [OnceLock<Arc<GraphSet>>; Moves::COUNT],
}

impl DictionaryGraphs {
    pub fn new(dictionary: Dictionary) -> Arc<Self> {
        let dictionary = Arc::new(dictionary);
        let entries = || dictionary.entries();
        let letter_counts: Vec<u8> =
            entries().map(|e| letter_count(e.word.as_bytes()) as u8).collect();
        Arc::new(Self {
            word_lengths: (1..=MAX_LETTERS)
                .filter(|&n| letter_counts.contains(&(n as u8)))
                .collect(),
            letter_counts,
            highest_rarity: entries().map(|entry| entry.rarity).max().unwrap_or(0),
            has_hidden: entries().any(|entry| entry.hidden),
            by_length: std::array::from_fn(|_| OnceLock::new()),
            unfiltered: Default::default(),
            dictionary: dictionary.clone(),
        })
    }

    #[inline]
    pub fn dictionary(&self) -> &Dictionary {
        &self.dictionary
    }

    /// The words that `rules` remove, given the numbers of its banned words. A
    /// rule that removes none is left out, so that it costs nothing.
    pub fn filter(&self, rules: &Rules, banned: Vec<WordNumber>) -> Filter {
        Filter::new(
            rules.max_rarity.filter(|&max| max < self.highest_rarity),
            rules.skip_hidden && self.has_hidden,
            banned,
        )
    }

    pub fn unfiltered(&self, moves: Moves) -> &Arc<GraphSet> {
        self.unfiltered[moves.number()].get_or_init(|| GraphSet::new(moves, Filter::default()))
    }

    pub fn highest_rarity(&self) -> u32 {
        self.highest_rarity
    }

    pub fn letters_in(&self, word: u32) -> usize {
        self.letter_counts[word as usize].into()
    }

    /// The word lengths that occur, in order.
    pub fn word_lengths(&self) -> &[usize] {
        &self.word_lengths
    }

    /// The words of a length that some graph has been built from.
    pub fn built_words(&self, letters: usize) -> Option<&WordsOfLength> {
        self.by_length.get(letters)?.get()
    }

    fn words_of_length(&self, letters: usize) -> &WordsOfLength {
        self.by_length[letters].get_or_init(|| {
            let words = (0..).zip(&self.letter_counts).filter(|&(_, &n)| usize::from(n) == letters);
            WordsOfLength::new(
                self.dictionary.clone(),
                letters,
                words.map(|(word, _)| word).collect(),
            )
        })
    }

    /// The memory held now, indexes and filtered graphs aside.
    pub fn bytes(&self) -> usize {
        let by_length: usize =
            self.by_length.iter().filter_map(OnceLock::get).map(WordsOfLength::bytes).sum();
        let graphs: usize =
            self.unfiltered.iter().filter_map(OnceLock::get).map(|graphs| graphs.bytes()).sum();
        size_of::<Self>() + self.dictionary.bytes() + self.letter_counts.len() + by_length + graphs
    }
}

/// The graphs of one choice of moves and words.
pub struct GraphSet {
    moves: Moves,
    filter: Filter,
    /// By word length; where moves join the lengths, the one graph is at 0.
    cells: [Cell; MAX_LETTERS + 1],
    bytes: AtomicUsize,
}

#[derive(Default)]
struct Cell {
    graph: OnceLock<Arc<Graph>>,
    /// Lets callers wait for a build without each taking a thread. The build
    /// holds it, since the caller that started it may give up.
    turn: OnceLock<Arc<async_lock::Mutex<()>>>,
}

impl GraphSet {
    pub fn new(moves: Moves, filter: Filter) -> Arc<Self> {
        let bytes = AtomicUsize::new(size_of::<Self>() + filter.bytes());
        Arc::new(Self { moves, filter, cells: std::array::from_fn(|_| Cell::default()), bytes })
    }

    #[inline]
    pub fn moves(&self) -> Moves {
        self.moves
    }

    pub fn filter(&self) -> &Filter {
        &self.filter
    }

    pub fn bytes(&self) -> usize {
        self.bytes.load(Ordering::Relaxed)
    }

    #[inline]
    fn graph_number(&self, letters: usize) -> usize {
        if self.moves.insert_delete { 0 } else { letters }
    }

    /// The graph that holds words of this length, if it is built.
    #[inline]
    pub(super) fn built(&self, letters: usize) -> Option<&Arc<Graph>> {
        self.cells.get(self.graph_number(letters))?.graph.get()
    }

    /// The graph that holds words of this valid length.
    pub(super) async fn get(
        self: &Arc<Self>,
        all_graphs: &Arc<DictionaryGraphs>,
        letters: usize,
        executor: &dyn Executor,
    ) -> &Arc<Graph> {
        let cell = &self.cells[self.graph_number(letters)];
        loop {
            if let Some(graph) = cell.graph.get() {
                return graph;
            }
            let turn = cell.turn.get_or_init(Arc::default).lock_arc().await;
            if cell.graph.get().is_none() {
                let (graphs, all_graphs) = (self.clone(), all_graphs.clone());
                let build = move |should_stop: &dyn Fn() -> bool| {
                    graphs.build(&all_graphs, letters, should_stop);
                    drop(turn);
                };
                executor.run_blocking(Box::new(build)).await;
            }
            if cell.graph.get().is_none() {
                // The build gave up, so this call is about to be dropped.
                pause().await;
            }
        }
    }

    fn build(&self, all_graphs: &DictionaryGraphs, letters: usize, should_stop: &dyn Fn() -> bool) {
        let number = self.graph_number(letters);
        let lengths = if self.moves.insert_delete { all_graphs.word_lengths() } else { &[letters] };
        let words = lengths.iter().map(|&letters| all_graphs.words_of_length(letters));
        let rules = (self.moves, &self.filter);
        if let Some(graph) = Graph::build(number, &all_graphs.dictionary, words, rules, should_stop)
        {
            self.bytes.fetch_add(graph.bytes(), Ordering::Relaxed);
            self.cells[number].graph.get_or_init(|| Arc::new(graph));
        }
    }
}
